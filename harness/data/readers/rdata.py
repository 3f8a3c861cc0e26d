"""R's .rds and .RData files: matrices, data frames, lists, ExpressionSet, SummarizedExperiment, DGEList and EList."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from harness.data import limits
from harness.data.cells import cell_text
from harness.data.layout import LayoutFlags
from harness.data.readers.containers import read_container
from harness.data.readers.frame_files import frame_contents
from harness.data.readers.measures import choose_measure, is_measure
from harness.data.readers.r_objects import Node, as_columns, as_frame, as_matrix
from harness.data.readers.r_parser import parse
from harness.data.readers.text import is_packed, read_unpacked
from harness.data.table import Contents, Table
from harness.errors import InputError, did_you_mean, listing

_UNREADABLE = (
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    AssertionError,
    RuntimeError,
    OverflowError,
)
_REMEDY = (
    "In R, save the values and the samples alone: saveRDS(list(values = as.matrix(assay(x)), samples = "
    "as.data.frame(colData(x))), 'plain.rds'). Give that as --data and as --clinical."
)
_BOOTSTRAPS = "infReps"  # tximport's list of a matrix for each sample, which can be larger than its counts


@dataclass(frozen=True, eq=False)
class _Found:
    node: Node
    beside: dict[str, Node]  # the items of the list or workspace that holds it


def read_r(path: Path, wanted: str | None, flags: LayoutFlags) -> Contents:
    try:
        top = Node(parse(read_unpacked(path, limits.MAX_R_BYTES)))
        found = {"": _Found(top, {})} if top.kind else _tables(top)
        name = _choose(path, {name: table.node for name, table in found.items()}, wanted, flags)
        label = f"{path}#{name}" if len(found) > 1 else str(path)
        if found[name].node.kind == "container":
            contents = _container(label, found[name].node, flags)
        else:
            contents = _plain(label, name.rpartition("$")[2], found[name], flags)
    except _UNREADABLE as error:
        if isinstance(error, EOFError) and not is_packed(path):  # a packed file has passed its checksum
            raise InputError(f"{path} is cut short or damaged: {error}.", "Download or copy it again.") from None
        raise InputError(
            f"{path} holds something that cannot be read outside R ({str(error)[:100] or type(error).__name__}).",
            f"{_REMEDY} If R cannot load it either, copy it again.",
        ) from None
    if wanted is None and len(found) > 1:
        return _with_notices(
            contents, f"Of the objects in {path} ({listing(found)}), {name!r} was read; name another as FILE#NAME."
        )
    return contents


def _with_notices(contents: Contents, *notices: str) -> Contents:
    which = "table" if contents.table else "annotations"
    table = getattr(contents, which)
    return replace(contents, **{which: replace(table, notices=(*table.notices, *notices))})


def _unread_notices(label: str, columns: Sequence[str]) -> list[str]:
    if not columns:
        return []
    return [f"In {label}, these columns hold lists or objects, and were not read: {listing(columns)}."]


def _tables(holder: Node) -> dict[str, _Found]:
    """The tables of a workspace or a list, and those in its plain lists, named as in `data$x`."""
    found, items = {}, holder.items
    for name, item in items.items():
        if item.kind:
            found[name] = _Found(item, items)
        elif item.type == "VEC" and not item.texts("class") and name != _BOOTSTRAPS:
            found |= {f"{name}${inner}": table for inner, table in _tables(item).items()}
    return found


def _choose(path: Path, found: dict[str, Node], wanted: str | None, flags: LayoutFlags) -> str:
    """Values come from a container or else the largest table. Annotations come from a data frame that fits it."""
    if not found:
        raise InputError(f"{path} holds no table of a kind that is read.", _REMEDY)
    if wanted is not None and wanted not in found:
        raise InputError(f"{path} has no table {wanted!r}.", f"{did_you_mean(wanted, found)}It has {listing(found)}.")
    if wanted is not None or len(found) == 1:
        return wanted or next(iter(found))
    shapes = {name: as_frame(node)[0].shape if node.kind == "frame" else node.shape for name, node in found.items()}

    def fitness(name: str) -> tuple[object, ...]:
        # tximport has counts beside abundances and lengths, all of one size.
        is_asked = name.rpartition("$")[2] == flags.measure
        return is_asked, found[name].kind == "container", np.prod(shapes[name]), "count" in name

    values = max(found, key=fitness)
    frames = [name for name, node in found.items() if node.kind == "frame" and name != values]
    if not (flags.clinical and frames) or found[values].kind == "container":
        return values
    rows = {name: shapes[name][0] for name in frames}
    fitting = [name for name in frames if rows[name] in (*shapes[values], shapes[values][1] - 1)]
    return min(fitting or frames, key=rows.__getitem__)


def _plain(label: str, name: str, found: _Found, flags: LayoutFlags) -> Contents:
    """A matrix or a data frame, with the vectors beside it that are as long as one of its sides."""
    frame, unread = as_frame(found.node) if found.node.kind == "frame" else (as_matrix(label, found.node), [])
    contents = _with_notices(frame_contents(label, frame, flags), *_unread_notices(label, unread))
    table = contents.table
    assert table is not None
    if flags.clinical or table.layout.sample_column is not None:
        return contents
    if (is_measure(name) or name == flags.measure) and not table.layout.measures:
        table = table.settled(measures=(name,))
    names_first = [""] * (len(table.header) - frame.shape[1])  # the column of row names belongs to no sample
    table = replace(
        table,
        row_vectors=_vectors_along(frame.index, found.beside, table),
        column_vectors={
            heading: np.array([*names_first, *cells], object)
            for heading, cells in _vectors_along(frame.columns, found.beside, table).items()
        },
    )
    return replace(contents, table=table)


def _vectors_along(side: pd.Index, items: dict[str, Node], table: Table) -> dict[str, np.ndarray]:
    """The vectors that fit a side of a matrix, as text: by their names if they have those of the side."""
    vectors = {}
    ids = side.astype(str)
    for name, item in items.items():
        names = pd.Index(item.texts("names"), dtype=object)
        for heading, values in as_columns(name, item).items():
            cells = pd.Series(values)
            if names.is_unique and names.isin(ids).any():
                cells = cells.set_axis(names).reindex(ids)
            if len(cells) == len(side) > 1 and heading not in table.header:
                vectors[heading] = np.array(list(map(cell_text, cells.tolist())), object)
    return vectors


def _container(label: str, node: Node, flags: LayoutFlags) -> Contents:
    slots, gene_names = node.slots, []
    if "assayData" in slots:
        assays = slots["assayData"].items
        assays = dict(sorted(assays.items(), key=lambda assay: assay[0] != "exprs"))
        samples, genes = slots["phenoData"].slots["data"], slots["featureData"].slots["data"]
    elif "assays" in slots:
        assays = slots["assays"].slots["data"].slots["listData"].items
        rows = slots.get("rowRanges", node).slots
        samples, genes = slots["colData"], rows["elementMetadata"]
        gene_names = (rows.get("ranges") or rows.get("partitioning") or node).texts("NAMES")
    else:
        parts = node.items
        assays = {name: parts[name] for name in ("counts", "E") if name in parts}
        samples, genes = parts.get("samples") or parts.get("targets") or node, parts.get("genes", node)
    measures = choose_measure(label, list(assays), flags.measure or ("exprs" if "exprs" in assays else None))
    assay = assays[measures[0]]
    if assay.kind not in ("matrix", "frame"):
        raise InputError(f"The assay {measures[0]!r} of {label} is not held in the file as a matrix.", _REMEDY)
    values = as_matrix(label, assay) if assay.kind == "matrix" else as_frame(assay)[0]  # nf-core saves data frames
    if gene_names:
        values.index = pd.Index(gene_names)
    sample_frame, unread = as_frame(samples) if samples.kind == "frame" else (pd.DataFrame(), [])
    if len(sample_frame) != values.shape[1] or sample_frame.index.dtype.kind != "O":
        sample_frame = _along(sample_frame, values.columns)

    def load() -> tuple[np.ndarray, pd.DataFrame]:
        return values.to_numpy(), _along(as_frame(genes)[0] if genes.kind == "frame" else pd.DataFrame(), values.index)

    return _with_notices(read_container(label, measures, load, sample_frame, flags), *_unread_notices(label, unread))


def _along(frame: pd.DataFrame, index: pd.Index) -> pd.DataFrame:
    return frame.set_axis(index) if len(frame) == len(index) else pd.DataFrame(index=index)
