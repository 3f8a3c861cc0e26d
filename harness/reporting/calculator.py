"""calculator.html: a small linear model as one page that works offline."""

import json
import math

from harness.model.formula import Formula
from harness.model.record import ModelRecord
from harness.outcomes import METRICS
from harness.outcomes.survival.time_points import in_words, unit_in_names
from harness.reporting import words
from harness.reporting.findings.finding import with_interval
from harness.reporting.page import rendered
from harness.tasks.kinds import VALUE_KINDS


def calculator_page(formula: Formula, record: ModelRecord, trained_on: str) -> str:
    """`trained_on` sums up the training samples' outcome."""
    times = {time: in_words(float(time), formula.time_unit) for time in formula.log_hazards}
    inputs = [(len(formula.genes), "feature"), (len(formula.covariates), "clinical predictor")]
    used = words.series(words.counted(count, noun) for count, noun in inputs if count)
    samples = words.counted(record.samples, "sample")
    return rendered(
        "calculator",
        title=f"Calculator: {_subject(record)}",
        about=[
            f"It predicts {_subject(record)} from {used}, for patients like those of its training: {samples} "
            f"({trained_on}). The model is {record.algorithm}.",
            _score(record),
        ],
        units=_units(formula, record),
        version=record.harness_version,
        formula=json.dumps({**formula.model_dump(mode="json"), "times": times}),
    )


def _subject(record: ModelRecord) -> str:
    given, classes = record.input, record.outcome.get("classes", ())
    if given.horizon:
        return f"{given.event} by {in_words(given.horizon, given.time_unit or unit_in_names(given.time))}"
    if given.event:
        return f"the time to the event ({given.event})"
    return f"{given.target or 'the class'}" + (f" ({words.series(classes, 5, 'or')})" if classes else "")


def _score(record: ModelRecord) -> str:
    if not (score := record.score):
        return "Its accuracy has not been measured. `harness run`, followed by `harness train RUN`, adds that here."
    value = with_interval(score.value, *(score.interval or (math.nan, math.nan)))
    return (
        f"On samples held out from training, over {words.counted(score.splits, 'split')}, its "
        f"{METRICS[score.metric].title} was {value}. In another hospital or on another platform it may do worse."
    )


def _units(formula: Formula, record: ModelRecord) -> str:
    used = [assay for assay in record.assays if assay.name in {gene.assay for gene in formula.genes}]
    kinds = [f"{assay.name}: {VALUE_KINDS[assay.kind].described}" for assay in used if not formula.log2_first]
    return (
        f"Give each value in the unit of the training file{f' ({words.series(kinds)})' if kinds else ''}. "
        "Its range in training stands under its name."
    )
