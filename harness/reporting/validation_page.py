"""The page for a saved model on a new cohort."""

import pandas as pd

from harness.outcomes import METRICS
from harness.reporting import listing, words
from harness.reporting.class_table import class_listing
from harness.reporting.each_patient import patient_results
from harness.reporting.figures import added_value
from harness.reporting.figures.each_patient import positions, results_listing
from harness.reporting.figures.genes import importance
from harness.reporting.figures.shift import shift
from harness.reporting.figures.subgroups import subgroups
from harness.reporting.findings import likeness, validation_answer
from harness.reporting.gallery import Gallery
from harness.reporting.kinds import kind_of
from harness.reporting.page import Block, Page, Section
from harness.reporting.patients import patients_listing
from harness.reporting.validation import Validation
from harness.reporting.words import counted

_MOST_UNUSUAL = 10
_MARKERS = "the genes that the model relies on most for each class"


def validation_page(validation: Validation, gallery: Gallery) -> Page:
    cohort, model, kind = validation.cohort, validation.model, kind_of(validation.cohort)
    title = f"{words.capitalised(words.outcome_name(cohort))}, predicted for {counted(cohort.samples, 'new sample')}"
    blocks = []
    about = f"The model, {model.algorithm}, was trained on {counted(model.samples, 'sample')}."
    if cohort.scored:
        title = (
            f"Validation: predicting {kind.subject(cohort)} from {words.sources_name(cohort, validation.predictors)}"
        )
        tally = f" ({tally})" if (tally := kind.tally(cohort)) else ""
        about = f"{counted(cohort.scored, 'sample')} with an outcome{tally}. {about}"
        blocks = _scored_blocks(validation, gallery)
    results = patient_results(validation)
    blocks = [
        Block("Each sample", results_listing(results), gallery.draw(positions(results, model))),
        *blocks,
        Block(
            "What the model uses",
            pictures=gallery.draw(importance(validation.table("importance"), "the model", cohort)),
        ),
        Block(
            "Distance from the training data",
            _unusual_listing(validation.unusual),
            gallery.draw(shift(validation.table("shift"))),
        ),
    ]
    folded = [Block("How the input was read", notes=validation.record.notices)]
    section = Section(answer=validation_answer(validation), blocks=blocks, folded=folded)
    footer = [f"omics-harness {validation.record.harness_version}, {validation.record.runtime} runtime."]
    warnings = [*validation.record.warnings, *(f"In training: {text}" for text in model.warnings)]
    return Page(
        genre="omics-harness report", title=title, about=about, warnings=warnings, sections=[section], footer=footer
    )


def _scored_blocks(validation: Validation, gallery: Gallery) -> list[Block]:
    cohort, kind = validation.cohort, kind_of(validation.cohort)
    figures = kind.validation_figures(validation, validation.predictions(*kind.columns(cohort)))
    return [
        Block("Patients", patients_listing(validation.table("patients"), cohort)),
        Block("Scores", _scores_listing(validation.scores.dropna(subset="value"))),
        Block(
            "Added value",
            added_value.comparison_listing(validation.table("comparisons")),
            gallery.draw(added_value.adjusted(validation.table("adjusted"))),
        ),
        Block("Each class", class_listing(validation.breakdowns, validation.table("importance"), _MARKERS)),
        Block(
            "Discrimination and calibration",
            pictures=gallery.draw(figures),
            notes=[*filter(None, [likeness.assumption(validation)])],
        ),
        Block("Subgroups", pictures=gallery.draw(subgroups(validation.breakdowns))),
    ]


def _unusual_listing(unusual: pd.DataFrame) -> listing.Listing | None:
    if unusual.empty:
        return None
    furthest = unusual.head(_MOST_UNUSUAL)
    columns = {
        "Unusual sample": listing.texts(furthest["sample"]),
        "Distance": listing.numbers(furthest["distance"], "{:,.1f}".format),
    }
    note = "A typical training sample has a distance of 1, and about 1 in 40 is unusual."
    if len(unusual) > _MOST_UNUSUAL:
        note += f" These are the furthest of {len(unusual):,}, which predictions.tsv marks."
    return listing.Listing(columns, note)


def _scores_listing(scores: pd.DataFrame) -> listing.Listing:
    columns = {
        "": listing.texts(words.capitalised(_title(metric)) for metric in scores.index),
        "Value": listing.numbers(scores["value"]),
        "95% interval": listing.intervals(scores["ci_low"], scores["ci_high"]),
        "Without predictors": listing.numbers(scores["baseline"]),
    }
    note = "The last column gives every patient this cohort's average prediction. scores.tsv has every metric."
    return listing.Listing(columns, note, sortable=False)


def _title(metric: object) -> str:
    return METRICS[str(metric)].title
