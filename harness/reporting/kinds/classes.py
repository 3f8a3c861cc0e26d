"""The words and figures for a class outcome."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import pandas as pd

from harness.outcomes.survival.time_points import in_words
from harness.reporting import drawing, markdown
from harness.reporting.drawing import INK, Figure, cut_note
from harness.reporting.figures import calibration
from harness.reporting.figures.decision_curve import benefit_table, decision_curve
from harness.reporting.kinds.survival import survival_columns
from harness.reporting.predictions import Predictions
from harness.reporting.task import TaskView
from harness.reporting.validation import Validation
from harness.reporting.words import series
from harness.results.diagnostics import classes as statistics
from harness.results.diagnostics.patients import calibration_groups, each_patient
from harness.results.record import OutcomeRecord

STRATA = "class"
BASELINE_PREDICTS = "class frequencies"
_MOST_TALLIED = 4  # More classes are counted in the table of each class alone.
_MOST_CLASSES = 18  # More lines cannot be told apart by colour and dash.


def subject(record: OutcomeRecord) -> str:
    if record.horizon is not None:
        return f"the event by {in_words(record.horizon, record.time_unit)}"
    classes = sorted(record.classes, key=lambda name: name != record.positive)
    detail = " against ".join(classes) if len(classes) == 2 else f"{len(classes)} classes"
    return f"{record.target} ({detail})" if record.target else detail


def raised(record: OutcomeRecord) -> str:
    return f"in '{record.positive}'" if len(record.classes) == 2 else ""


def tally(record: OutcomeRecord) -> str:
    sizes = record.classes.values()
    if len(sizes) > _MOST_TALLIED:
        return f"{len(sizes)} classes of {min(sizes):,} to {max(sizes):,}"
    return series(f"{count:,} '{name}'" for name, count in record.classes.items())


def columns(record: OutcomeRecord) -> tuple[list[str], list[str]]:
    return ["truth", "predicted"], [f"prob_{name}" for name in record.classes]


def ordering(record: OutcomeRecord) -> list[str]:
    return columns(record)[1] if record.positive is None else [f"prob_{record.positive}"]


def main_figures(task: TaskView, predictions: Predictions) -> Iterator[Figure]:
    yield from _roc(predictions)
    yield _calibration(predictions)
    yield from _decision_curve(predictions)
    if task.record.positive is None:  # Two classes need only a sensitivity and a specificity.
        yield _confusion_over_splits(predictions)


def further_figures(task: TaskView, predictions: Predictions) -> Iterator[Figure]:
    if task.record.positive is not None:
        yield _confusion_over_splits(predictions)


def validation_figures(validation: Validation, predictions: Predictions) -> Iterator[Figure]:
    yield from _roc(predictions)
    yield _confusion(predictions, " ".join(_rule(validation, "'{}'".format)))
    yield _calibration(predictions)
    yield from _decision_curve(predictions)


def outcome_methods(record: OutcomeRecord, patients: pd.DataFrame) -> Iterator[str]:
    source = markdown.name(record.target or "Class")
    if record.horizon is not None:
        source = f"the state at {in_words(record.horizon, record.time_unit)} ({survival_columns(record)})"
    classes = series(f"{markdown.name(label)} (n = {count:,})" for label, count in record.classes.items())
    positive = "" if record.positive is None else f"; {markdown.name(record.positive)} was the positive class"
    yield f"The outcome was {source}, with the classes {classes}{positive}."


def run_methods(record: OutcomeRecord) -> Iterator[str]:
    yield (
        "ROC curves were averaged over the test sets. Calibration was assessed on all test predictions together, by "
        "the slope and intercept of a logistic regression on the predicted log odds (Van Calster et al. 2019)."
    )
    if record.positive is not None:
        yield "The same predictions gave the decision curve (Vickers and Elkin 2006)."


def validation_methods(validation: Validation) -> Iterator[str]:
    yield from _rule(validation, markdown.name)
    yield (
        "The calibration slope came from a logistic regression of the outcome on the predicted log odds, and the "
        "intercept from one with that slope held at 1, both with Wald intervals (Van Calster et al. 2019)."
    )
    if validation.cohort.positive is None:
        yield "Each class was set against the rest."
    else:
        yield "Net benefit was assessed by a decision curve (Vickers and Elkin 2006)."


def _rule(validation: Validation, quote: Callable[[str], str]) -> Iterator[str]:
    if validation.threshold is None:
        yield "Each sample was given the class that the model itself called; no threshold was tuned."
    else:
        yield (
            f"A sample was called {quote(validation.cohort.positive or '')} at a probability of "
            f"{validation.threshold:.3g} or more, a threshold that was fixed on the training data."
        )


def _against_the_rest(predictions: Predictions, label: str, name: str) -> pd.DataFrame:
    rows = predictions.of(label)
    return rows.assign(is_class=rows["truth"] == name, chance=rows[f"prob_{name}"])


def _one_versus_rest(predictions: Predictions) -> tuple[dict[str, pd.DataFrame], str]:
    """The rows of each line, and a note on what they are: with two classes the models, else the best one's classes."""

    line = partial(_against_the_rest, predictions)
    if (positive := predictions.record.positive) is not None:
        return {label: line(label, positive) for label in predictions.labels}, f"The positive class is '{positive}'."
    best, classes = predictions.labels[0], list(predictions.record.classes)
    note = f"Each class against the rest, for {best}.{cut_note(len(classes), _MOST_CLASSES)}"
    return {name: line(best, name) for name in classes[:_MOST_CLASSES]}, note


def _curves(lines: dict[str, pd.DataFrame], curve: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
    return pd.concat({label: curve(rows) for label, rows in lines.items()}, names=["label", None]).reset_index("label")


def _roc(predictions: Predictions) -> Iterator[Figure]:
    lines, note = _one_versus_rest(predictions)
    table = _curves(lines, statistics.roc_curve)
    if table.empty:
        return
    axes = drawing.unit_square("1 \N{MINUS SIGN} specificity", "sensitivity")
    legend = {label: f"{label} (AUROC {statistics.roc_area(rows):.2f})" for label, rows in lines.items()}
    named = table.assign(label=table["label"].map(legend))
    drawing.lines(axes, named, "false_positive_rate", "true_positive_rate", list(legend.values()))
    if predictions.resampled:
        note = f"The mean of the test sets' curves. {note}"
    elif (positive := predictions.record.positive) is not None:
        [rows] = lines.values()
        axes.plot(*(rows["predicted"] == positive).groupby(rows["is_class"]).mean(), "o", color=INK, zorder=4)
        note += " The dot marks the model's own calls."
    title = "ROC curves" if len(lines) > 1 else "ROC curve"
    yield Figure(
        "roc", title, f"{note} The diagonal is chance.{predictions.untested_note(predictions.labels[0])}", table, axes
    )


def _calibration(predictions: Predictions) -> Figure:
    lines, note = _one_versus_rest(predictions)
    if not predictions.resampled:
        lines = {label: each_patient(rows, ["is_class"], ["chance"]) for label, rows in lines.items()}
    groups = calibration_groups(predictions.table["sample"].nunique())
    # Many models' curves would hide the first one's. The table below has them all.
    drawn = lines if predictions.record.positive is None else dict(islice(lines.items(), 2))
    table = _curves(drawn, lambda rows: statistics.calibration_curve(rows, groups))
    if predictions.resampled:
        table = table.drop(columns=["ci_low", "ci_high"])
    caption = f"{'All test predictions' if predictions.resampled else 'Patients'} in {groups} groups of equal size."
    figure = calibration.calibration(table, "predicted probability", "observed share", f"{caption} {note}")
    fitted = {label: statistics.calibration_line(rows) for label, rows in lines.items()}
    return calibration.with_lines(figure, fitted, with_intervals=not predictions.resampled)


def _decision_curve(predictions: Predictions) -> Iterator[Figure]:
    if (positive := predictions.record.positive) is not None:
        models = {role: _against_the_rest(predictions, label, positive) for role, label in predictions.rivals.items()}
        caption = f"The worth of acting on the probability of '{positive}' that {predictions.rivals['model']} predicts."
        yield decision_curve({"": benefit_table(statistics.net_benefit, models)}, caption)


def _confusion_over_splits(predictions: Predictions) -> Figure:
    best = predictions.labels[0]
    return _confusion(predictions, f"What {best} called each class, over all splits.{predictions.untested_note(best)}")


def _confusion(predictions: Predictions, caption: str) -> Figure:
    rows, classes = predictions.of(predictions.labels[0]), list(predictions.record.classes)
    counts = pd.crosstab(rows["truth"], rows["predicted"]).reindex(index=classes, columns=classes, fill_value=0)
    shares = counts.div(counts.sum(axis=1), axis=0).add_prefix("true ", axis=0).add_prefix("called ")
    if predictions.resampled:
        axes = drawing.heat_map(shares, "share of the true class", (0, 1), ".0%")
    else:
        axes = drawing.heat_map(
            shares, "samples, shaded by their share of the true class", (0, 1), ",d", written=counts
        )
    table = counts.melt(ignore_index=False, value_name="predictions").reset_index()
    return Figure("confusion", "Confusion matrix", caption, table, axes)
