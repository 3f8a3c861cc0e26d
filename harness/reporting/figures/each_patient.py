"""A few new samples beside the training samples: a table of their results, and a figure of where they lie."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from harness.model.performance import PERCENTILES
from harness.model.record import ModelRecord
from harness.reporting import drawing, listing
from harness.reporting.drawing import Figure
from harness.reporting.each_patient import PatientResult
from harness.reporting.words import capitalised


def results_listing(results: Sequence[PatientResult]) -> listing.Listing | None:
    if not results:
        return None
    columns = {
        "Sample": [patient.sample for patient in results],
        "Result": [patient.result for patient in results],
        "": [capitalised(patient.detail) for patient in results],
        "Among the training samples": [patient.position for patient in results],
        "Largest contributions": [patient.contributors for patient in results],
    }
    filled = {heading: listing.texts(texts) for heading, texts in columns.items() if any(texts)}
    note = "A contribution is what a feature adds to the score, beside a typical training sample."
    return listing.Listing(filled, note if "Largest contributions" in filled else "", sortable=False)


def positions(results: Sequence[PatientResult], model: ModelRecord) -> Iterator[Figure]:
    positive, kind = model.outcome.get("positive"), model.outcome["kind"]
    if not results or not model.percentiles or (kind == "class" and not positive):
        return
    groups = [f"training: {name or 'all samples'}" for name in model.percentiles]
    boxes = np.array(list(model.percentiles.values()))[:, np.isin(PERCENTILES, (5, 25, 50, 75, 95))]
    scale = {"class": f"probability of {positive}", "survival": "risk score", "regression": "predicted value"}[kind]
    axes = drawing.row_panel([*groups, *(patient.sample for patient in results)], scale)
    rows, values = np.arange(len(groups)), [patient.value for patient in results]
    axes.hlines(rows, boxes[:, 0], boxes[:, 4], color=drawing.GREY, linewidth=1)
    axes.hlines(rows, boxes[:, 1], boxes[:, 3], color=drawing.PALE, linewidth=9)
    axes.plot(boxes[:, 2], rows, "|", color=drawing.INK, markersize=9)
    axes.plot(values, len(groups) + np.arange(len(results)), "o", color=drawing.INK)
    if kind == "class":
        axes.set_xlim(-0.02, 1.02)
        axes.axvline(model.decision.get("threshold", 0.5), color=drawing.INK, linestyle="--", linewidth=1)
    source = (
        "when they were held out from training."
        if model.percentiles_are_held_out
        else "by the model that was fitted to them, which parts them more sharply than it will part new samples."
    )
    caption = f"Boxes hold the middle half of the training samples, and lines 90% of them, as predicted {source}"
    drawn = pd.DataFrame({"sample": [patient.sample for patient in results], "result": values})
    yield Figure("each_sample", "Where each sample lies", caption, drawn, axes)
