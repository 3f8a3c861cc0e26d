"""The figure of signatures and panels among random sets of genes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from harness.reporting import drawing, words
from harness.reporting.drawing import BLUE, GREY, MOST_ROWS, Figure, axis_title, cut_note
from harness.reporting.task import TaskView

_SPREAD = 0.3  # of a row's height, on each side


def random_genes(task: TaskView) -> Iterator[Figure]:
    tests = task.rows("random_genes")
    if tests.empty:
        return
    shown, sets = tests.head(MOST_ROWS), task.task_table("random_sets")
    names = shown["analysis"].where(shown["label"].isin(task.signatures["label"]), shown["label"])
    rows = [f"{name}, {words.counted(size, 'gene')}" for name, size in zip(names, shown["genes"], strict=True)]
    axes = drawing.row_panel(rows, axis_title(task.metric))
    for place, label in enumerate(shown["label"]):
        values = sets.loc[sets["label"] == label, "value"]
        heights = place + np.linspace(-_SPREAD, _SPREAD, len(values))
        axes.plot(values, heights, "o", color=GREY, markersize=2, alpha=0.6, markeredgewidth=0)
    axes.plot(shown["observed"], range(len(shown)), "D", color=BLUE, markersize=7, markeredgecolor="white")
    drawing.annotate_rows(axes, map(words.p_clause, shown["p_adjusted"]))
    caption = (
        f"The diamond is the signature or panel, and each grey dot a random set of as many genes. All are means over "
        f"the first {words.counted(shown['splits'].max(), 'split')}.{cut_note(len(tests))}"
    )
    observed = shown[["label"]].assign(set="observed", value=shown["observed"])
    table = pd.concat([observed, sets[["label", "set", "value"]]])
    yield Figure("random_genes", "Against random genes", caption, table, axes)
