"""Whether the models of a task put the test samples in the same order."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from harness.numerics import unit_rows
from harness.reporting import drawing
from harness.reporting.drawing import MOST_ROWS, Figure, cut_note
from harness.reporting.task import TaskView


def agreement(task: TaskView, predictions: pd.DataFrame, columns: list[str]) -> Iterator[Figure]:
    labels = sorted(task.learners.dropna(subset="mean")["label"].head(MOST_ROWS))  # which puts a library's together
    if len(labels) < 2:
        return
    rows = predictions[predictions["label"].isin(labels)]
    values = rows.groupby(["split", "sample", "label"])[columns].first()
    total, count = np.zeros((2, len(labels), len(labels)))
    for column in columns:
        by_split = values[column].unstack().reindex(columns=labels).groupby("split")
        ranks = by_split.rank()
        for members in by_split.indices.values():
            centred = ranks.to_numpy()[members] - (len(members) + 1) / 2
            units = unit_rows(np.nan_to_num(centred.T))  # all 0 for a model that failed, or gave one value
            total += units @ units.T
            count += np.outer(units.any(axis=1), units.any(axis=1))
    if not count.any():
        return
    table = pd.DataFrame(total / np.where(count, count, np.nan), pd.Index(labels, name="label"), labels).round(6)
    axes = drawing.square_map(table, "rank correlation of predictions", (min(table.min(axis=None), 0.5), 1), ".2f")
    caption = "Whether models put the test samples in the same order: Spearman's correlation, averaged over splits."
    yield Figure(
        "agreement", "Agreement of predictions", caption + cut_note(len(task.learners)), table.reset_index(), axes
    )
