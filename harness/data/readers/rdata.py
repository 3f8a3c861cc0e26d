"""R's .rds and .RData files: matrices, data frames, ExpressionSet, SummarizedExperiment, DGEList and EList.

The rdata package parses the file. Its own conversion fails on a workspace that holds a function, so the few objects
that matter are taken from the parsed tree here.
"""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness.data import limits
from harness.data.layout import LayoutFlags
from harness.data.readers.containers import read_container
from harness.data.readers.frames import read_frame
from harness.data.readers.measures import choose_measure, take_measure
from harness.data.readers.text import read_unpacked
from harness.data.table import Contents
from harness.errors import InputError, did_you_mean, listing

SUFFIXES = (".rds", ".rda", ".rdata")
_DAMAGED = (ValueError, LookupError, TypeError, AttributeError, AssertionError, RuntimeError, OverflowError)
_REMEDY = "Save a matrix, data frame, ExpressionSet or SummarizedExperiment with saveRDS()."


class _Object:
    """An R object. `slots` are its attributes, and `items` its elements by name."""

    def __init__(self, parsed: Any) -> None:
        while parsed.referenced_object is not None:
            parsed = parsed.referenced_object
        self.type, self.value = parsed.info.type.name, parsed.value
        self._parsed = parsed

    @property
    def slots(self) -> dict[str, "_Object"]:
        return _Object(self._parsed.attributes).items if self._parsed.attributes else {}

    @property
    def items(self) -> dict[str, "_Object"]:
        if self.type == "VEC":
            names = self.texts("names") or [None] * len(self.value)
            return {name or str(at + 1): _Object(self.value[at]) for at, name in enumerate(names)}
        if self.type == "ENV":
            lists = [self.value.frame, *(self.value.hash_table.value or ())]
            return {name: item for pairs in lists for name, item in _Object(pairs).items.items()}
        found, pair = {}, self
        while pair.type == "LIST":
            found[_text(_Object(pair._parsed.tag).value)] = _Object(pair.value[0])
            pair = _Object(pair.value[1])
        return found

    @property
    def strings(self) -> list[Any]:
        return list(map(_text, self.value)) if self.type == "STR" else []

    def texts(self, slot: str) -> list[Any]:
        return self.slots[slot].strings if slot in self.slots else []

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(int, dim.value)) if (dim := self.slots.get("dim") or self.slots.get("Dim")) else ()

    @property
    def kind(self) -> str | None:
        classes = self.texts("class")
        if {"assayData", "phenoData"} <= self.slots.keys() or {"assays", "colData"} <= self.slots.keys():
            return "container"
        if {"DGEList", "EList"} & set(classes):
            return "container"
        if {"data.frame", "DFrame", "DataFrame"} & set(classes):
            return "frame"
        return "matrix" if len(self.shape) == 2 and (self.type != "S4" or classes == ["dgCMatrix"]) else None


def read_r(path: Path, wanted: str | None, flags: LayoutFlags) -> Contents:
    from rdata.parser import parse_data

    packed = read_unpacked(path, limits.MAX_R_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):  # about the file's ending
            top = _Object(parse_data(packed).object)
        del packed
        found = {"": top} if top.kind else _tables(top)
        name = _choose(path, found, wanted, flags.clinical)
        label = f"{path}#{name}" if len(found) > 1 else str(path)
        contents = _contents(label, found[name], flags)
    except _DAMAGED as error:
        remedy = f"{_REMEDY} Pass an object from before Bioconductor 3.10 through updateObject() first."
        raise InputError(f"{path} is cut short, damaged or holds what cannot be read: {error!r}.", remedy) from None
    if wanted is None and len(found) > 1:
        notice = f"Of the objects in {path} ({listing(found)}), {name!r} was read; name another as FILE#NAME."
        which = "table" if contents.table else "annotations"
        return replace(contents, **{which: replace(getattr(contents, which), notices=(notice,))})
    return contents


def _tables(holder: _Object) -> dict[str, _Object]:
    """The tables of a workspace or a list, and those in its plain lists, named as in `data$x`."""
    found = {}
    for name, item in holder.items.items():
        if item.kind:
            found[name] = item
        elif item.type == "VEC" and not item.texts("class"):
            found |= {f"{name}${inner}": table for inner, table in _tables(item).items()}
    return found


def _choose(path: Path, found: dict[str, _Object], wanted: str | None, clinical: bool) -> str:
    """Values come from a container or else the largest table. Annotations come from a data frame that fits it."""
    if not found:
        raise InputError(f"{path} holds no table of a kind that is read.", _REMEDY)
    if wanted is not None and wanted not in found:
        raise InputError(f"{path} has no table {wanted!r}.", f"{did_you_mean(wanted, found)}It has {listing(found)}.")

    shapes = {name: _frame(item).shape if item.kind == "frame" else item.shape for name, item in found.items()}
    # tximport has counts beside abundances and lengths, all of one size.
    values = max(found, key=lambda name: (found[name].kind == "container", np.prod(shapes[name]), "count" in name))
    frames = [name for name, item in found.items() if item.kind == "frame" and name != values]
    if wanted or not (clinical and frames) or found[values].kind == "container":
        return wanted or values
    rows = {name: shapes[name][0] for name in frames}
    fitting = [name for name in frames if rows[name] in (*shapes[values], shapes[values][1] - 1)]
    return min(fitting or frames, key=rows.__getitem__)


def _contents(label: str, item: _Object, flags: LayoutFlags) -> Contents:
    if item.kind != "container":
        frame = _frame(item) if item.kind == "frame" else _matrix(label, item)
        return Contents(take_measure(read_frame(label, frame), flags))
    slots, names = item.slots, []
    if "assayData" in slots:
        assays = slots["assayData"].items
        assays = dict(sorted(assays.items(), key=lambda assay: assay[0] != "exprs"))
        samples, genes = slots["phenoData"].slots["data"], slots["featureData"].slots["data"]
    elif "assays" in slots:
        assays = slots["assays"].slots["data"].slots["listData"].items
        rows = slots.get("rowRanges", item).slots
        samples, genes = slots["colData"], rows["elementMetadata"]
        names = (rows.get("ranges") or rows.get("partitioning") or item).texts("NAMES")
    else:
        parts = item.items
        assays = {name: parts[name] for name in ("counts", "E") if name in parts}
        samples, genes = parts.get("samples") or parts.get("targets") or item, parts.get("genes", item)
    measures = choose_measure(label, list(assays), flags.measure or ("exprs" if "exprs" in assays else None))
    if assays[measures[0]].kind != "matrix":
        raise InputError(f"The assay {measures[0]!r} of {label} is not held in the file as a matrix.", _REMEDY)
    values = _matrix(label, assays[measures[0]])
    if names:
        values.index = pd.Index(names)

    def side(table: _Object, index: pd.Index) -> pd.DataFrame:
        frame = _frame(table) if table.kind == "frame" else pd.DataFrame()
        if len(frame) != len(index):
            return pd.DataFrame(index=index)
        return frame if frame.index.dtype.kind == "O" and table is samples else frame.set_axis(index)

    def load() -> tuple[np.ndarray, pd.DataFrame]:
        return values.to_numpy(), side(genes, values.index)

    return read_container(label, measures, load, side(samples, values.columns), flags)


def _matrix(label: str, item: _Object) -> pd.DataFrame:
    (rows, columns), slots = item.shape, item.slots
    limits.check_limit(label, rows * columns, limits.MAX_CELLS, "cells")
    if item.type == "S4":
        from scipy.sparse import csc_array

        packed = csc_array(tuple(slots[part].value for part in "xip"), shape=item.shape)
        packed.check_format(full_check=True)
        values = packed.toarray()
    else:
        values = _vector(item).reshape(columns, rows).T
    sides = slots.get("dimnames") or slots.get("Dimnames")
    index, header = (_Object(side).strings or None for side in sides.value) if sides and sides.value else (None, None)
    return pd.DataFrame(values, index, header or [f"V{at + 1}" for at in range(columns)], copy=False)


def _frame(item: _Object) -> pd.DataFrame:
    """Columns that hold lists or tables are left out."""
    slots = item.slots
    holder = slots.get("listData", item)
    columns = zip(holder.texts("names"), map(_Object, holder.value), strict=True)
    plain = [(name, column) for name, column in columns if column.type in ("REAL", "INT", "LGL", "STR")]
    plain = [(name, column) for name, column in plain if column.shape[1:] in ((), (1,))]
    index = item.texts("row.names") or item.texts("rownames") or None
    if index is None and "row.names" in slots and not np.ma.is_masked(slots["row.names"].value):
        index = slots["row.names"].value.tolist()
    frame = pd.DataFrame({at: _vector(column) for at, (_, column) in enumerate(plain)}, index)
    return frame.set_axis([name or "" for name, _ in plain], axis=1)


def _vector(item: _Object) -> np.ndarray:
    if item.type == "STR":
        return np.array(item.strings, object)
    if labels := ["FALSE", "TRUE"] if item.type == "LGL" else item.texts("levels"):
        codes = np.ma.filled(item.value.astype(int) - (item.type != "LGL"), -1)
        return np.array([*labels, None], object)[codes]
    numbers = np.ma.filled(item.value.astype(float, copy=False), np.nan)
    if unit := {"Date": "D", "POSIXct": "s"}.get(next(iter(item.texts("class")), "")):
        return pd.to_datetime(numbers, unit=unit).strftime("%Y-%m-%d").to_numpy(object)
    return numbers


def _text(character: Any) -> Any:
    from rdata.conversion import convert_char

    return convert_char(character, default_encoding="utf-8")
