"""How far a new cohort lies from a model's training data."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from harness.reporting import drawing
from harness.reporting.drawing import BLUE, Figure


def shift(table: pd.DataFrame) -> Iterator[Figure]:
    table = table.dropna()
    if table.empty:
        return
    distances, many = table["shift"].abs(), len(table) > drawing.MOST_DOTS
    axes = drawing.panel("mean in the training data", "mean in this cohort", 3.1, 3.1)
    drawing.diagonal(axes, table[["training_mean", "cohort_mean"]])
    style: Any = {"markersize": 2 if many else 5, "alpha": 0.3 if many else 0.8, "markeredgewidth": 0}
    axes.plot(table["training_mean"], table["cohort_mean"], "o", color=BLUE, rasterized=many, **style)
    caption = (
        "A dot for each gene that the model uses, before any aligning. In a cohort like the training data, they follow "
        f"the diagonal. The median gene lies {distances.median():.2f} standard deviations from its training mean."
    )
    yield Figure("shift", "Gene means, here and in training", caption, table, axes)
