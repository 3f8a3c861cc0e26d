"""Whether a model's predictions mean what they say, and whether its risk groups differ in a new cohort."""

import math
from collections.abc import Iterator, Mapping

from harness.outcomes.survival.time_points import in_words
from harness.reporting import words
from harness.reporting.findings.finding import Finding, Prominence
from harness.reporting.task import TaskView
from harness.reporting.validation import Validation
from harness.results.diagnostics import classes, regression, risk_groups, survival
from harness.results.diagnostics.models import Coefficient
from harness.results.diagnostics.patients import each_patient
from harness.results.intervals import LEVEL
from harness.results.overview import MOST_TASKS

# In a run, predictions overlap and the slope has no interval. Beyond these, it is plainly not 1.
_TOO_EXTREME, _TOO_CAUTIOUS = 0.7, 1.4


def of_task(task: TaskView) -> Iterator[Finding]:
    if len(task.run.record.tasks) > MOST_TASKS:  # Reading every task's predictions would be slow.
        return
    slopes = {when: slope for when, slope in _slopes(task).items() if not math.isnan(slope)}
    if slopes:
        values = words.series(f"{slope:.2f}{when}" for when, slope in slopes.items())
        text = f"The calibration slope is {values}, where 1 is ideal."
        if max(slopes.values()) < _TOO_EXTREME:
            text += " The predicted risks are too extreme."
        elif min(slopes.values()) > _TOO_CAUTIOUS:
            text += " The predicted risks are too cautious."
        yield Finding(text)


def _slopes(task: TaskView) -> dict[str, float]:
    """The featured model's calibration slopes, by the words that say when each holds."""
    record, label = task.record, task.featured["label"]
    if record.positive is not None:
        rows = task.predictions(["truth"], [f"prob_{record.positive}"]).of(label)
        rows = rows.assign(is_class=rows["truth"] == record.positive, chance=rows[f"prob_{record.positive}"])
        return {"": classes.calibration_line(rows)["slope"].value}
    if record.outcome != "survival":
        return {}
    predictions = task.predictions([], ["time", "event", "risk"])
    lines = {
        time: survival.calibration_line(predictions.at(time, label), time) for time in predictions.followed_times()
    }
    return {f" at {in_words(time, record.time_unit)}": line["slope"].value for time, line in lines.items()}


def of_validation(validation: Validation) -> Iterator[Finding]:
    by_kind = {"class": _of_classes, "survival": _of_survival, "regression": _of_numbers}
    return by_kind[validation.cohort.outcome](validation)


def _of_classes(validation: Validation) -> Iterator[Finding]:
    if (positive := validation.cohort.positive) is None:
        return
    rows = validation.predictions(["truth"], [f"prob_{positive}"]).table
    rows = rows.assign(is_class=rows["truth"] == positive, chance=rows[f"prob_{positive}"])
    patients = each_patient(rows, ["is_class"], ["chance"])
    line = classes.calibration_line(patients)
    comparison = (
        f"the mean predicted probability of '{positive}' is {patients['chance'].mean():.0%}, and the observed share is "
        f"{patients['is_class'].mean():.0%}"
    )
    yield from _calibration(line, comparison)


def _of_numbers(validation: Validation) -> Iterator[Finding]:
    patients = each_patient(validation.predictions([], ["truth", "predicted"]).table, ["truth"], ["predicted"])
    predicted, observed = (words.quantity(patients[column].mean()) for column in ("predicted", "truth"))
    comparison = f"the mean prediction is {predicted}, and the observed mean is {observed}"
    yield from _calibration(regression.calibration_line(patients), comparison)


def _of_survival(validation: Validation) -> Iterator[Finding]:
    predictions = validation.predictions([], ["time", "event", "risk"])
    for time in predictions.followed_times()[-1:]:
        patients, when = predictions.at(time, validation.label), in_words(time, validation.cohort.time_unit)
        comparison = (
            f"the mean predicted risk of the event by {when} is {patients['chance'].mean():.0%}, and the observed "
            f"risk is {survival.event_share(patients, time)[0]:.0%}"
        )
        yield from _calibration(survival.calibration_line(patients, time), comparison)

    rows = predictions.until_max_time(validation.label)
    patients, names = risk_groups.risk_groups_at(rows, validation.risk_cutpoints)
    ratios, log_rank = risk_groups.hazard_ratios(patients), risk_groups.log_rank(patients)
    if len(ratios) == 1 < len(patients):
        yield Finding(f"All patients fall in the {names[ratios['risk_group'][0]]} group, so no groups can be compared.")
    elif not math.isnan(log_rank):
        verdict = "differ" if log_rank < LEVEL else "are not shown to differ"
        text = f"The risk groups {verdict} (log-rank {words.p_clause(log_rank)})."
        for row in ratios.dropna(subset="ci_low").tail(1).itertuples():
            reference = names[ratios.dropna(subset="hazard_ratio")["risk_group"].iloc[0]]
            ratio = words.estimate((row.hazard_ratio, row.ci_low, row.ci_high), named=True)
            text += f" The hazard ratio of {names[row.risk_group]} against {reference} is {ratio}."
        yield Finding(text)


def _calibration(line: Mapping[str, Coefficient], comparison: str) -> Iterator[Finding]:
    """Predictions that are clearly off on average are a caution, however well they put patients in order."""
    intercept, slope = line["intercept"], line["slope"]
    if math.isnan(intercept.standard_error):
        return
    text, prominence = f"{words.capitalised(comparison)}.", Prominence.POINT
    if intercept.p_value < LEVEL:
        text = f"The predictions are too {'low' if intercept.value > 0 else 'high'} for this cohort: {comparison}."
        prominence = Prominence.CAUTION
    if not math.isnan(slope.value):
        text += f" The calibration slope is {words.estimate(slope.with_interval, named=True)}, and 1 is ideal."
    yield Finding(text, prominence)
