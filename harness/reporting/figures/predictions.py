"""Figures of one task's predictions. Curves come from each test set alone, since pooling splits biases them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from harness.options import BASELINE
from harness.outcomes.classes.metrics import threshold_counts
from harness.outcomes.quantiles import equal_groups
from harness.outcomes.survival.metrics import kaplan_meier
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.reporting import drawing
from harness.reporting.drawing import Figure
from harness.reporting.figures.scores import cut_note
from harness.reporting.task import MOST_ROWS, TaskView

_GRID = np.arange(101) / 100
_BINS = 5
_MOST_CLASSES = 18
_RISK_GROUPS = ("low risk", "middle risk", "high risk")


def all_figures(task: TaskView) -> Iterator[Figure]:
    if task.leaders:
        predictions = _predictions(task)
        kinds = (
            (_roc, _precision_recall, _class_calibration, _confusion)
            if _classes(task)
            else (_risk_groups, _brier, _survival_calibration)
        )
        for kind in (*kinds, _agreement):
            yield from kind(task, predictions)


def main_figure(task: TaskView) -> Iterator[Figure]:
    if task.leaders:
        yield from (_roc if _classes(task) else _risk_groups)(task, _predictions(task))


def _classes(task: TaskView) -> list[str]:
    return list(task.record.get("classes", ()))


def _predictions(task: TaskView) -> pd.DataFrame:
    classes = _classes(task)
    columns = ["truth", "predicted", *(f"prob_{name}" for name in classes)] if classes else ["time", "event", "risk"]
    table = task.own_table("predictions", columns)
    sizes = table.groupby("label")["split"].nunique().reindex(task.board["label"], fill_value=0).to_numpy()
    if table.isna().any(axis=None) or (sizes < task.board["splits"]).any():
        raise task.run.damaged(f"predictions/{task.name}.tsv", "some of its rows or values are missing")
    return table


def _one_versus_rest(task: TaskView, predictions: pd.DataFrame) -> tuple[dict[str, pd.DataFrame], str]:
    """The lines to draw, and what they are: with two classes the leading models, else the best one's classes."""

    def line(label: str, name: str) -> pd.DataFrame:
        rows = predictions[predictions["label"] == label]
        return pd.DataFrame({"split": rows["split"], "is_class": rows["truth"] == name, "chance": rows[f"prob_{name}"]})

    if (positive := task.record["positive"]) is not None:
        return {label: line(label, positive) for label in task.leaders}, f"The positive class is '{positive}'."
    best, classes = task.leaders[0], _classes(task)
    note = f"Each class against the rest, for {best}.{cut_note(len(classes), _MOST_CLASSES)}"
    return {name: line(best, name) for name in classes[:_MOST_CLASSES]}, note


def _counts(rows: pd.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """True and false positives at each threshold, for each split that tests both sides."""
    is_class, chance = rows["is_class"].to_numpy(), rows["chance"].to_numpy()
    for members in rows.groupby("split").indices.values():
        true, false = threshold_counts(is_class[members], chance[members])
        if true[-1] and false[-1]:
            yield true, false


def _roc(task: TaskView, predictions: pd.DataFrame) -> Iterator[Figure]:
    lines, note = _one_versus_rest(task, predictions)
    parts = []
    for label, rows in lines.items():
        if curves := [np.interp(_GRID, false / false[-1], true / true[-1]) for true, false in _counts(rows)]:
            rates = {"false_positive_rate": [0, *_GRID], "true_positive_rate": [0, *np.mean(curves, axis=0)]}
            parts.append(pd.DataFrame({"label": label, **rates}))
    if parts:
        table, axes = pd.concat(parts), drawing.unit_square("false positive rate", "true positive rate")
        drawing.lines(axes, table, "false_positive_rate", "true_positive_rate", list(lines))
        yield Figure(
            "roc", "ROC curves", f"The mean of the splits' curves. The diagonal is chance. {note}", table, axes
        )


def _precision_recall(task: TaskView, predictions: pd.DataFrame) -> Iterator[Figure]:
    lines, note = _one_versus_rest(task, predictions)
    parts = []
    for label, rows in lines.items():
        reached = ((true, false, (true / true[-1]).searchsorted(_GRID[1:])) for true, false in _counts(rows))
        if curves := [true[at] / (true[at] + false[at]) for true, false, at in reached]:
            parts.append(pd.DataFrame({"label": label, "recall": _GRID[1:], "precision": np.mean(curves, axis=0)}))
    if parts:
        table, axes = pd.concat(parts), drawing.unit_square("recall", "precision", diagonal=False)
        drawing.lines(axes, table, "recall", "precision", list(lines))
        if task.record["positive"] is not None:
            axes.axhline(lines[task.leaders[0]]["is_class"].mean(), color=drawing.GREY, linewidth=0.8)
            note = f"The level line is chance. {note}"
        yield Figure("precision_recall", "Precision and recall", f"The mean of the splits' curves. {note}", table, axes)


def _class_calibration(task: TaskView, predictions: pd.DataFrame) -> Iterator[Figure]:
    lines, note = _one_versus_rest(task, predictions)
    rows = pd.concat(lines, names=["label", None]).reset_index("label").sort_values("chance", kind="stable")
    rows["bin"] = np.minimum(rows["chance"] * _BINS, _BINS - 1).astype(int) + 1
    summaries = {"predictions": ("chance", "size"), "expected": ("chance", "mean"), "observed": ("is_class", "mean")}
    table = rows.groupby(["label", "bin"]).agg(**summaries).reset_index()
    axes = drawing.unit_square("predicted probability", "observed share")
    drawing.lines(axes, table, "expected", "observed", list(lines), markers=True)
    caption = f"All test predictions in {_BINS} bins of equal width. On the diagonal, probabilities mean what they say."
    yield Figure("calibration", "Calibration", f"{caption} {note}", table, axes)


def _confusion(task: TaskView, predictions: pd.DataFrame) -> Iterator[Figure]:
    rows, classes = predictions[predictions["label"] == task.leaders[0]], _classes(task)
    counts = (
        rows.groupby(["truth", "predicted"])
        .size()
        .unstack(fill_value=0)
        .reindex(index=classes, columns=classes, fill_value=0)
    )
    shares = counts.div(counts.sum(axis=1), axis=0)
    axes = drawing.heat_map(
        shares.add_prefix("true ", axis=0).add_prefix("called "), "share of the true class", (0, 1), ".0%"
    )
    table = counts.melt(ignore_index=False, value_name="predictions").reset_index()
    yield Figure(
        "confusion", "Confusion matrix", f"What {task.leaders[0]} called each class, over all splits.", table, axes
    )


def _risk_groups(task: TaskView, predictions: pd.DataFrame) -> Iterator[Figure]:
    rows = predictions[predictions["label"] == task.leaders[0]]
    thirds = rows.groupby("split")["risk"].transform(lambda risk: equal_groups(risk.to_numpy(), len(_RISK_GROUPS)))
    end, parts = max(task.record["cutoffs"]), []
    for third, members in rows.groupby(thirds):
        outcome = SurvivalOutcome(members["time"].to_numpy(), members["event"].to_numpy() == 1)
        last = min(end, outcome.time.max())
        times = np.unique([0, *outcome.time[outcome.event & (outcome.time < last)], last])
        parts.append(
            pd.DataFrame(
                {
                    "risk": _RISK_GROUPS[int(third)],
                    "time": times,
                    "event_free": kaplan_meier(outcome.time, outcome.event, times),
                }
            )
        )
    table, axes = pd.concat(parts), drawing.panel(_time_title(task), "share free of the event")
    drawing.lines(axes, table, "time", "event_free", _RISK_GROUPS, by="risk", drawstyle="steps-post")
    axes.set_ylim(0, 1.02)
    caption = (
        f"Each test set is cut into thirds by the risk that {task.leaders[0]} predicted, and the thirds are pooled. "
        "A sample counts once for each split that tests it, so there is no log-rank test."
    )
    yield Figure("risk_groups", "Kaplan-Meier curves by predicted risk", caption, table, axes)


def _brier(task: TaskView, _: pd.DataFrame) -> Iterator[Figure]:
    table = task.own_table("brier")
    table = table[table["label"].isin([*task.leaders, BASELINE])][["label", "time", "brier"]]
    axes = drawing.lines(
        drawing.panel(_time_title(task), "Brier score (lower is better)"), table, "time", "brier", task.leaders
    )
    caption = "The mean over the splits. A model helps at those times where it lies below the baseline."
    yield Figure("brier", "Brier score over time", caption, table, axes)


def _survival_calibration(task: TaskView, _: pd.DataFrame) -> Iterator[Figure]:
    table = task.own_table("calibration")
    table = table[table["label"].isin(task.leaders)][["label", "time", "quarter", "expected", "observed"]]
    if len(table):
        top = min(table[["expected", "observed"]].max(axis=None) + 0.05, 1.0)
        axes = drawing.unit_square("predicted chance of the event", "observed share (Kaplan-Meier)", top=top)
        drawing.lines(axes, table, "expected", "observed", task.leaders, markers=True)
        caption = (
            f"Events by time {table['time'].iloc[0]:.4g}, the median time of the scored events, in quarters of each "
            "test set by predicted chance. On the diagonal, the chances mean what they say."
        )
        yield Figure("calibration", "Calibration", caption, table, axes)


def _agreement(task: TaskView, predictions: pd.DataFrame) -> Iterator[Figure]:
    labels = sorted(task.learners.dropna(subset="mean")["label"].head(MOST_ROWS))  # which puts a library's together
    if len(labels) < 2:
        return
    rows, positive = predictions[predictions["label"].isin(labels)], task.record.get("positive")
    columns = [f"prob_{name}" for name in (_classes(task) if positive is None else [positive])] or ["risk"]
    values = rows.groupby(["split", "sample", "label"])[columns].first()
    total, count = np.zeros((2, len(labels), len(labels)))
    for column in columns:
        by_split = values[column].unstack().reindex(columns=labels).groupby("split")
        ranks = by_split.rank()
        for members in by_split.indices.values():
            centred = ranks.to_numpy()[members] - (len(members) + 1) / 2
            lengths = np.linalg.norm(centred, axis=0)
            units = np.divide(centred, lengths, out=np.zeros_like(centred), where=lengths > 0)
            total += units.T @ units
            count += np.outer(lengths > 0, lengths > 0)
    if not count.any():
        return
    table = pd.DataFrame(total / np.where(count, count, np.nan), pd.Index(labels, name="label"), labels).round(6)
    axes = drawing.square_map(table, "rank correlation of predictions", (min(table.min(axis=None), 0.5), 1), ".2f")
    caption = "Whether models put the test samples in the same order: Spearman's correlation, averaged over splits."
    yield Figure(
        "agreement", "Agreement of predictions", caption + cut_note(len(task.learners)), table.reset_index(), axes
    )


def _time_title(task: TaskView) -> str:
    columns = task.record["time"]
    return "time" if columns == ["time"] else f"time ({', '.join(columns)})"
