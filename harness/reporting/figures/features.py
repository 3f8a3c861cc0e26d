"""Figures of how alike and how stable the rankers are."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from harness.reporting import drawing
from harness.reporting.drawing import MOST_ROWS, Figure, cut_note
from harness.reporting.task import TaskGroup


def similarity(group: TaskGroup) -> Iterator[Figure]:
    if not _has_rankers(group):
        return
    rows = group.run.table("similarity")
    rows = rows[rows["task"].isin([task.name for task in group.tasks])]
    if rows.empty:
        return
    mirrored = pd.concat([rows, rows.rename(columns={"ranker": "other_ranker", "other_ranker": "ranker"})])
    table = mirrored.groupby(["ranker", "other_ranker"])["ordered_list"].mean().unstack()
    order = _clustered(table.fillna(0).to_numpy())
    table = table.iloc[order, order]
    axes = drawing.square_map(table, "ordered-list score", (0, 1), ".2f")
    caption = (
        "How alike two rankers' top 100 lists are, the top counting most: 1 is the same list. Alike ones are together."
    )
    yield Figure("similarity", "Similarity of rankers", caption, table.reset_index(), axes)


def stability(group: TaskGroup) -> Iterator[Figure]:
    if not _has_rankers(group):
        return
    rows = pd.concat(task.rows("stability") for task in group.tasks).dropna(subset="sma_count")
    if rows.empty:
        return
    unit = "split" if len(group.tasks) == 1 else "task"
    table = rows.groupby(["ranker", unit], dropna=False)["sma_count"].mean().reset_index(unit)
    order = table.groupby("ranker")["sma_count"].mean().sort_values(ascending=False, kind="stable").index
    axes = drawing.strips(table.loc[order[:MOST_ROWS], "sma_count"], "SMA-Count (1 is stable, 0 is chance)")
    axes.set_xlim(min(table["sma_count"].min(), 0) - 0.03, 1.03)
    caption = (
        "How alike the features are that different training sets select, counting close correlates as the same. "
        f"A tick for each {unit}, and a dot at their mean.{cut_note(len(order))}"
    )
    yield Figure("stability", "Stability of the selection", caption, table.loc[order].reset_index(), axes)


def _has_rankers(group: TaskGroup) -> bool:
    return any(analysis.num_features for task in group.tasks for analysis in task.analyses.values())


def _clustered(similarities: np.ndarray) -> np.ndarray:
    from scipy.cluster.hierarchy import leaves_list, linkage

    return leaves_list(linkage(1 - similarities[np.triu_indices(len(similarities), 1)], "average"))
