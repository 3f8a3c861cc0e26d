"""The samples on their first two principal components, before and after preprocessing."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from harness.reporting import drawing
from harness.reporting.drawing import Figure

_SIDE, _GAP = 2.3, 0.45  # These are inches.
_MOST_LEVELS = 18  # More cannot be told apart by colour and shape.


def components(table: pd.DataFrame, classes: Sequence[str] = ()) -> Iterator[Figure]:
    """A row of panels coloured by the outcome and another by the batch, with a column for each stage."""
    if table.empty:
        return
    colourings = [name for name in ("outcome", "batch") if 1 < table[name].nunique() <= _MOST_LEVELS] or [""]
    first = drawing.panel(width=_SIDE, height=_SIDE)
    step = 1 + _GAP / _SIDE
    for row, colouring in enumerate(colourings):
        for column, (stage, samples) in enumerate(table.groupby("stage", sort=False)):
            axes = first.figure.add_axes((column * step, -row * step, 1, 1)) if row or column else first
            dots = _scatter(axes, samples, colouring, classes if colouring == "outcome" else ())
            axes.set_title(str(stage) if row == 0 and table["stage"].nunique() > 1 else "", size=9, weight="bold")
        if colouring:
            drawing.side_legend(axes, dots, colouring)
    caption = "Each dot is a sample, placed by the most variable features."
    if "batch" in colourings:
        caption += " Samples that cluster by batch probably differ for technical reasons."
    if table["stage"].nunique() > 1:
        caption += " This view preprocesses all samples together; each model used its own training samples only."
    yield Figure("components", "Principal components", caption, table, first)


def _scatter(axes: Axes, samples: pd.DataFrame, colouring: str, classes: Sequence[str]) -> dict[str, object]:
    """Classes keep their order, and so their colours."""
    shares = samples.iloc[0]
    axes.set(xlabel=f"PC1 ({shares['pc1_share']:.0%})", ylabel=f"PC2 ({shares['pc2_share']:.0%})", xticks=[], yticks=[])
    levels = samples[colouring] if colouring else pd.Series("", samples.index)
    style: Any = {
        "linestyle": "",
        "markersize": 4,
        "alpha": 0.75,
        "markeredgewidth": 0,
        "rasterized": len(samples) > drawing.MOST_DOTS,
    }
    return {
        str(level): axes.plot("pc1", "pc2", data=samples[levels == level], **style, **drawing.dot_style(place))[0]
        for place, level in enumerate(classes or sorted(levels.unique()))
    }
