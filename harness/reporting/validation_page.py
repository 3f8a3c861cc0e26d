"""The page and the methods text for a saved model on a new cohort."""

import math
from collections.abc import Iterator

import pandas as pd

from harness.outcomes import METRICS
from harness.reporting import listing, markdown, words
from harness.reporting.figures.genes import importance
from harness.reporting.figures.shift import shift
from harness.reporting.gallery import Gallery
from harness.reporting.kinds import kind_of
from harness.reporting.markdown import name, plain
from harness.reporting.methods import algorithm_list, data_sentences
from harness.reporting.page import Answer, Block, Page, Section
from harness.reporting.patients import patients_listing
from harness.reporting.validation import Validation
from harness.reporting.words import counted, interval, number


def validation_page(validation: Validation, gallery: Gallery) -> Page:
    cohort, model, kind = validation.cohort, validation.model, kind_of(validation.cohort)
    distance = Block("Distance from the training data", pictures=gallery.draw(shift(validation.table("shift"))))
    raised = kind.raised(cohort) if cohort["scored"] else ""
    genes = Block("Genes", pictures=gallery.draw(importance(validation.table("importance"), validation.label, raised)))
    trained, features = counted(model["samples"], "sample"), counted(model["features"], "feature")
    about = f"The model was trained on {trained}, and uses {features}."
    far = [
        picture.finding + " Aligning removed that before the model saw them." * cohort["aligned"]
        for picture in distance.pictures
    ]
    if cohort["scored"]:
        predictions = validation.predictions(*kind.columns(cohort))
        pictures = gallery.draw(kind.validation_figures(validation, predictions))
        scores = validation.table("scores").set_index("metric").reindex(kind.VALIDATION_METRICS)
        answer = _answer(validation, scores, [*(picture.finding for picture in pictures), *far])
        blocks = [
            Block("Patients", patients_listing(validation.table("patients"), cohort)),
            Block("Scores", _scores_listing(scores.dropna(subset="value"))),
            Block("Predictions", pictures=pictures),
            genes,
            distance,
        ]
        title, tally = f"Validation of a model of {kind.subject(cohort)}", kind.tally(cohort)
        about = f"{counted(cohort['scored'], 'sample')} with an outcome{f' ({tally})' * bool(tally)}. {about}"
    else:
        headline = f"{validation.label} predicted {counted(cohort['samples'], 'sample')}; see predictions.tsv."
        answer = Answer(headline, ["No outcomes were given, so nothing is scored. Add them with --clinical.", *far])
        title, blocks = "Predictions for a new cohort", [genes, distance]
    section = Section(
        answer=answer, blocks=blocks, folded=[Block("How the input was read", notes=validation.record["notices"])]
    )
    footer = [f"omics-harness {validation.record['harness_version']}, {validation.record['runtime']} runtime."]
    warnings = [*validation.record["warnings"], *(f"In training: {text}" for text in model["warnings"])]
    return Page("omics-harness report", title, about, warnings, [section], footer)


def validation_methods(validation: Validation) -> str:
    cohort, model = validation.cohort, validation.model
    libraries = words.libraries(model["versions"])
    software = f"omics-harness {plain(model['harness_version'])}"
    software += f", using {plain(libraries)}" * bool(libraries)
    trained = [
        f"The model was {name(validation.label)}, trained on {counted(model['samples'], 'sample')} with {software}.",
        f"It used {counted(model['features'], 'feature')}"
        + (f", selected by {name(model['ranker']['id'])}." if model["ranker"] else "."),
        *map(plain, validation.record["preprocessing"]),
    ]
    if shares := [f"{name(one['algorithm'])} ({one['weight']:.0%})" for one in model.get("members", ())]:
        trained.append(f"It averaged {words.series(shares)}, with weights learned from held-out training samples.")
    applied = [f"The model was applied without refitting to {counted(cohort['samples'], 'new sample')}."]
    if cohort["aligned"]:
        applied.append(
            "Their values were first aligned to those of the training samples by ComBat (Johnson et al. 2007), which "
            "used all new samples' values together, and no outcome."
        )
    if cohort["scored"] < cohort["samples"]:
        applied.append(f"Of these, {cohort['scored']:,} had an outcome that could be scored.")
    if cohort["scored"]:
        applied += data_sentences(cohort, validation.table("patients"))
    return markdown.document(
        {
            "Model": [" ".join(trained)],
            "Validation cohort": [" ".join(applied)],
            "Statistics": [" ".join(_statistics(validation))] if cohort["scored"] else [],
            "Algorithms": [algorithm_list(validation.record["algorithms"])],
        }
    )


def _statistics(validation: Validation) -> Iterator[str]:
    units = "whole groups" if validation.cohort["groups"] else "samples"
    yield f"Scores have 95% percentile intervals from {validation.record['resamples']:,} bootstrap draws of {units}."
    yield "The interval of a proportion or a concordance was never taken to be narrower than Wilson's."
    yield from kind_of(validation.cohort).validation_methods(validation)


def _answer(validation: Validation, scores: pd.DataFrame, findings: list[str]) -> Answer:
    chance, lead, title = kind_of(validation.cohort).CHANCE, scores.iloc[0], _title(scores.index[0])
    if math.isnan(lead["value"]):
        headline = f"The {title} of {validation.label} is undefined here, as the outcomes do not vary enough."
    else:
        verdict = "is not shown to do better than chance"
        if lead["ci_low"] > chance or lead["ci_high"] < chance:
            verdict = f"does {'better' if lead['value'] > chance else 'worse'} than chance"
        headline = f"In this cohort, {validation.label} {verdict}: {title} {_with_interval(lead)}."
    others = [
        f"{_title(metric)} is {_with_interval(row)}"
        for metric, row in scores.iloc[1:3].dropna(subset="value").iterrows()
    ]
    return Answer(
        headline, [words.capitalised(f"{words.series(others)}.")] * bool(others) + [text for text in findings if text]
    )


def _scores_listing(scores: pd.DataFrame) -> listing.Listing:
    columns = {
        "": listing.texts(words.capitalised(_title(metric)) for metric in scores.index),
        "Value": listing.numbers(scores["value"]),
        "95% interval": listing.intervals(scores["ci_low"], scores["ci_high"]),
        "Without predictors": listing.numbers(scores["baseline"]),
    }
    note = "The last column gives every patient this cohort's average prediction. scores.tsv has every metric."
    return listing.Listing(columns, note, sortable=False)


def _with_interval(row: pd.Series) -> str:
    spread = f" (95% interval {interval(row['ci_low'], row['ci_high'])})"
    return number(row["value"]) + spread * (not math.isnan(row["ci_low"]))


def _title(metric: object) -> str:
    return METRICS[str(metric)].title
