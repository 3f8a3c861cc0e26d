"""The few kinds of plot that all figures are made of, and their SVG."""

import contextlib
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.figure
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from harness.options import BASELINE
from harness.outcomes.metric import Metric
from harness.reporting.listing import Listing
from harness.reporting.task import MOST_ROWS

# Okabe and Ito's colours, which stay distinct with every common kind of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
BLUE, RED = COLOURS[:2]
PALE, GREY, INK = "#B5D3E7", "#999999", "#222222"
_MARKERS = "os^Dv*"
_DASHES = ("-", "-.", ":")
MOST_DOTS = 600  # More are drawn as an image, which keeps the page small.
_LONGEST_LABEL = 72
_MOST_ANNOTATED = 260  # A heat map with more cells has no room for numbers.
_UNSTAMPED: dict[str, Any] = {".pdf": {"CreationDate": None}, ".png": {}, ".svg": {"Date": None}}
_STYLE: Any = {
    "svg.fonttype": "none",  # Text stays text, in any script, and the browser draws it.
    "pdf.fonttype": 42,  # Journals ask for TrueType fonts.
    "savefig.bbox": "tight",
    "savefig.pad_inches": 0.06,
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#E8E8E8",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "lines.linewidth": 1.5,
    "lines.markersize": 5,
    "legend.frameon": False,
}


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    table: pd.DataFrame  # It holds the numbers that are drawn.
    axes: Axes
    statistics: pd.DataFrame | None = None  # These go with the figure, and `listing` shows them under it.
    listing: Listing | None = None

    def save(self, path: Path) -> None:
        """In the format that the name ends in."""
        self.axes.figure.figure.savefig(path, dpi=300, metadata=_UNSTAMPED[path.suffix.lower()])

    def svg(self, salt: str) -> str:
        """The same text for the same figure. The salt keeps its ids apart from those of others in a page."""
        text, unstamped = io.StringIO(), dict.fromkeys(("Date", "Creator", "Format", "Type"))
        with matplotlib.rc_context({"svg.hashsalt": salt}):
            canvas = self.axes.figure.figure
            canvas.savefig(text, format="svg", dpi=150, metadata=unstamped)
        svg = text.getvalue()
        return re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])


@contextlib.contextmanager
def house_style() -> Iterator[None]:
    """Draws in the report's style, whatever matplotlib settings the caller has."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def cut_note(rows: int, most: int = MOST_ROWS) -> str:
    return f" The first {most} of {rows:,} are shown." if rows > most else ""


def axis_title(metric: Metric, prefix: str = "") -> str:
    return f"{prefix}{metric.title} ({'higher' if metric.higher_is_better else 'lower'} is better)"


def panel(x_title: str = "", y_title: str = "", width: float = 4.2, height: float = 2.9) -> Axes:
    """The plotting area has this size in inches, and the picture grows to take in the labels around it."""
    axes = matplotlib.figure.Figure(figsize=(width, height)).add_axes((0, 0, 1, 1))
    axes.set(xlabel=_fitted(x_title), ylabel=_fitted(y_title))
    axes.locator_params(nbins=6)
    axes.grid(True)
    return axes


def unit_square(x_title: str, y_title: str, top: float = 1.0) -> Axes:
    axes = panel(x_title, y_title, 3.1, 3.1)
    axes.set(xlim=(-0.02 * top, 1.02 * top), ylim=(-0.02 * top, 1.02 * top))
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    return axes


def diagonal(axes: Axes, values: pd.DataFrame) -> None:
    """The line y = x, over the range of the values."""
    ends = [values.min(axis=None), values.max(axis=None)]
    axes.plot(ends, ends, color=GREY, linewidth=0.8)


def row_panel(labels: Sequence[str], x_title: str) -> Axes:
    """A row for each label, from 0 at the top."""
    count = len(labels)
    axes = panel(x_title, width=3.4, height=max(count * (0.26 if count <= 12 else 0.175), 0.6))
    axes.set(ylim=(count - 0.5, -0.5), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.tick_params(labeltop=count > 25)
    axes.hlines(range(count), 0, 1, transform=axes.get_yaxis_transform(), color="#F0F0F0", linewidth=0.8, zorder=0)
    _label_rows(axes, labels)
    return axes


def annotate_rows(axes: Axes, texts: Iterable[str]) -> None:
    """Writes a text at the right of each row."""
    for row, text in enumerate(texts):
        axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center", size=8)


def intervals(axes: Axes, middle: Any, low: Any, high: Any, colours: Any = BLUE) -> None:
    rows = np.arange(len(middle))
    axes.hlines(rows, low, high, color=colours, linewidth=1.5)
    axes.scatter(middle, rows, color=colours, s=24, zorder=3)


def strips(values: pd.Series, x_title: str) -> Axes:
    """A row for each label of the index, in order of first appearance: a tick for each value, and a dot at the mean."""
    rows, labels = pd.factorize(values.index)
    axes = row_panel(labels, x_title)
    ticks = pd.DataFrame({"x": values.to_numpy(), "y": rows}).drop_duplicates()
    axes.plot(ticks["x"], ticks["y"], "|", color=COLOURS[5], markersize=8)
    axes.plot(values.groupby(rows).mean(), range(len(labels)), "o", color=INK)
    return axes


def line_style(label: str, named: Sequence[str], markers: bool = False) -> dict[str, Any]:
    """A line's style, by the place of its label among those in the legend."""
    if label not in named:
        if label == BASELINE:
            return {"color": INK, "linestyle": "--", "linewidth": 1}
        return {"color": "#CCCCCC", "zorder": 1}
    turn, place = divmod(list(named).index(label), len(COLOURS))
    style = {"color": COLOURS[place], "linestyle": _DASHES[turn % len(_DASHES)], "zorder": 3 - place / 10}
    return style | ({"marker": _MARKERS[place]} if markers else {})


def lines(
    axes: Axes,
    table: pd.DataFrame,
    x: str,
    y: str,
    named: Sequence[str],
    by: str = "label",
    markers: bool = False,
    **style: Any,
) -> Axes:
    """A line for each value of `by`. Those named, and the baseline, are in the legend; the others are grey."""
    drawn = {
        label: axes.plot(rows[x], rows[y], **line_style(label, named, markers) | style)[0]
        for label, rows in table.groupby(by, sort=False)
    }
    legend(axes, {label: drawn[label] for label in dict.fromkeys([*named, BASELINE]) if label in drawn})
    return axes


def legend(axes: Axes, entries: dict[str, Any]) -> None:
    below = -0.52 / axes.figure.figure.get_figheight()
    names = [_fitted(name) for name in entries]
    axes.legend(
        list(entries.values()), names, loc="upper left", bbox_to_anchor=(0, below), borderaxespad=0, borderpad=0
    )


def side_legend(axes: Axes, entries: dict[str, Any], title: str) -> None:
    place: Any = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "alignment": "left", "borderaxespad": 0}
    axes.legend(list(entries.values()), [_fitted(name) for name in entries], title=title, handletextpad=0, **place)


def dot_style(place: int) -> dict[str, Any]:
    """The colour and shape of the dots of a group. Each of the first 36 has its own."""
    turn, colour = divmod(place, len(COLOURS))
    return {"color": COLOURS[colour], "marker": _MARKERS[(colour + turn) % len(_MARKERS)]}


def log_axis(axes: Axes, values: pd.Series) -> None:
    """Make x logarithmic, with plain numbers and room for at least two of them."""
    axes.set_xscale("log")
    low, high = values.min() / 1.6, values.max() * 1.6
    steps = (1, 1.5, 2, 3, 5, 7) if high / low < 8 else (1, 2, 5) if high / low < 300 else (1,)
    ticks = [step * 10.0**power for power in range(-7, 9) for step in steps if low <= step * 10.0**power <= high]
    axes.set_xticks(ticks, [np.format_float_positional(tick, 7, trim="-") for tick in ticks])
    axes.set_xlim(low, high)
    axes.minorticks_off()


def heat_map(
    table: pd.DataFrame,
    scale: str,
    limits: tuple[float, float],
    digits: str,
    more_is_darker: bool = True,
    written: pd.DataFrame | None = None,
) -> Axes:
    """Rows x columns, as labelled. A small one has its numbers, or those `written`, in the cells.

    A large one has a colour bar.
    """
    rows, columns = table.shape
    annotated = table.size <= _MOST_ANNOTATED and columns <= 17
    cell_width, cell_height = (0.16 if columns > 20 else 0.3), 0.16
    if annotated:
        cell_width, cell_height = min(max(3.6 / columns, 0.4), 1.2), min(max(2.2 / rows, 0.2), 0.45)
    axes = panel(width=columns * cell_width, height=rows * cell_height)
    axes.set(xticks=[], yticks=[], frame_on=False)
    colours = matplotlib.colormaps["Blues" if more_is_darker else "Blues_r"].with_extremes(bad="#E6E6E6")
    values = table.to_numpy(dtype=float)
    image = axes.imshow(values, colours, vmin=limits[0], vmax=limits[1], aspect="auto", interpolation="none")
    _label_rows(axes, table.index)
    turned = {"rotation": 45 if annotated else 90, "ha": "left", "va": "center", "rotation_mode": "anchor"}
    is_horizontal = max(len(str(name)) for name in table.columns) * 0.075 < cell_width - 0.04
    for place, name in enumerate(table.columns):
        style: Any = {"ha": "center", "va": "bottom"} if is_horizontal else turned
        axes.text(place, -0.5 - 0.07 / cell_height, _fitted(name), **style)
    if annotated:
        for row, column in np.argwhere(~np.isnan(values)):
            is_dark = sum(colours(image.norm(values[row, column]))[:3]) < 1.6
            text = format((table if written is None else written).iat[row, column], digits)
            axes.text(column, row, text, ha="center", va="center", size=8, color="white" if is_dark else INK)
        axes.set_xlabel(scale)
    else:
        bar = axes.inset_axes(
            (0, -0.3 / (rows * cell_height), min(2.5 / (columns * cell_width), 1), 0.1 / (rows * cell_height))
        )
        axes.figure.colorbar(image, bar, orientation="horizontal", label=scale)
    return axes


def square_map(table: pd.DataFrame, scale: str, limits: tuple[float, float], digits: str) -> Axes:
    """A heat map whose columns are its rows again. They are numbered, so that long names are written once."""
    numbers = range(1, len(table) + 1)
    rows = [f"{label} [{number}]" for label, number in zip(table.index, numbers, strict=True)]
    return heat_map(pd.DataFrame(table.to_numpy(), rows, numbers), scale, limits, digits)


def _label_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Rows are labelled with plain text, which is several times quicker to make than tick labels."""
    left = -0.08 / axes.figure.figure.get_figwidth()
    for row, label in enumerate(labels):
        axes.text(left, row, _fitted(label), transform=axes.get_yaxis_transform(), ha="right", va="center")


def _fitted(label: object) -> str:
    """XML cannot hold control characters, and a very long name would squeeze the plot."""
    text = "".join(character if character.isprintable() else " " for character in str(label))
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}\N{HORIZONTAL ELLIPSIS}{text[-half:]}"
