"""The objects in a file that R saved, and their values as arrays and DataFrames.

The rdata package parses the file. Its conversion fails on a workspace that holds a function, so the few objects that
matter are taken from the parsed tree here.
"""

import re
from typing import Any

import numpy as np
import pandas as pd
from rdata.conversion import convert_char

from harness.data import limits

_MATRIX_CLASSES = ("dgCMatrix", "dgRMatrix", "dgTMatrix", "dgeMatrix")
_SCIENTIFIC = re.compile(r"\d(\.\d+)?e\+(0[5-9]|1[0-5])")  # as R turns the id 100000 into text
_NA_INTEGER64 = np.iinfo(np.int64).min


class Node:
    """An R object. `slots` are its attributes, and `items` its elements by name."""

    def __init__(self, parsed: Any) -> None:
        while parsed.referenced_object is not None:
            parsed = parsed.referenced_object
        self.type, self.value = parsed.info.type.name, parsed.value
        self._parsed = parsed

    @property
    def slots(self) -> dict[str, "Node"]:
        return Node(self._parsed.attributes).items if self._parsed.attributes else {}

    @property
    def items(self) -> dict[str, "Node"]:
        if self.type == "VEC":
            names = self.texts("names") or [None] * len(self.value)
            return {name or str(at + 1): Node(self.value[at]) for at, name in enumerate(names)}
        if self.type == "ENV":
            lists = [self.value.frame, *(self.value.hash_table.value or ())]
            return {name: item for pairs in lists for name, item in Node(pairs).items.items()}
        found, pair = {}, self
        while pair.type == "LIST":
            found[_text(Node(pair._parsed.tag).value)] = Node(pair.value[0])
            pair = Node(pair.value[1])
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
        """Which kind of table it is, if any: a container, a frame or a matrix."""
        classes, slots = set(self.texts("class")), self.slots.keys()
        if {"assayData", "phenoData"} <= slots or {"assays", "colData"} <= slots or {"DGEList", "EList"} & classes:
            return "container"
        if {"data.frame", "DFrame", "DataFrame"} & classes:
            return "frame"
        is_plain = self.type in ("REAL", "INT", "LGL", "STR") and "Surv" not in classes
        return "matrix" if len(self.shape) == 2 and (is_plain or classes.intersection(_MATRIX_CLASSES)) else None


def as_matrix(label: str, node: Node) -> pd.DataFrame:
    (rows, columns), slots = node.shape, node.slots
    limits.check_limit(label, rows * columns, limits.MAX_CELLS, "cells")
    if node.type != "S4" or not {"i", "j"} & slots.keys():
        values = _vector(slots["x"] if node.type == "S4" else node).reshape(columns, rows).T
    else:
        values = _from_sparse({name: slots[name].value for name in "xijp" if name in slots}, node.shape)
    sides = slots.get("dimnames") or slots.get("Dimnames")
    index, header = (Node(side).strings or None for side in sides.value) if sides and sides.value else (None, None)
    return pd.DataFrame(values, index, header or [f"V{at + 1}" for at in range(columns)], copy=False)


def _from_sparse(parts: dict[str, np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    from scipy import sparse

    if "p" not in parts:
        return sparse.coo_array((parts["x"], (parts["i"], parts["j"])), shape=shape).toarray()
    form, indices = (sparse.csc_array, parts["i"]) if "i" in parts else (sparse.csr_array, parts["j"])
    packed = form((parts["x"], indices, parts["p"]), shape=shape)
    packed.check_format(full_check=True)
    return packed.toarray()


def as_frame(node: Node) -> tuple[pd.DataFrame, list[str]]:
    """The frame, and the names of the columns that it lacks because they hold lists or other objects."""
    slots = node.slots
    holder = slots.get("listData", node)
    columns: list[tuple[str, np.ndarray]] = []
    unread = []
    for name, column in zip(holder.texts("names"), map(Node, holder.value), strict=True):
        if found := as_columns(name or "", column):
            columns += found.items()
        else:
            unread.append(name)
    index = node.texts("row.names") or node.texts("rownames") or None
    if index is None and "row.names" in slots and not np.ma.is_masked(slots["row.names"].value):
        index = slots["row.names"].value.tolist()
    frame = pd.DataFrame({at: values for at, (_, values) in enumerate(columns)}, index)
    return frame.set_axis([name for name, _ in columns], axis=1), unread


def as_columns(name: str, node: Node) -> dict[str, np.ndarray]:
    """A vector as one column, and a Surv as its columns, such as `os.time` and `os.status`. Nothing for the rest."""
    classes, slots = node.texts("class"), node.slots
    if "Rle" in classes:
        lengths = slots["lengths"].value
        limits.check_limit(f"The column {name!r}", int(lengths.sum()), limits.MAX_LONG_ROWS, "rows")
        return {name: np.repeat(_vector(slots["values"]), lengths)}
    if "Surv" in classes:
        return {f"{name}.{part}": values.to_numpy() for part, values in as_matrix(name, node).items()}
    is_vector = node.type in ("REAL", "INT", "LGL", "STR") and node.shape[1:] in ((), (1,))
    return {name: _vector(node)} if is_vector else {}


def _vector(node: Node) -> np.ndarray:
    if node.type == "STR":
        return np.array(node.strings, object)
    if node.type == "LGL":
        return np.array(["FALSE", "TRUE", None], object)[np.ma.filled(node.value.astype(int), -1)]
    if levels := node.texts("levels"):
        return np.array([None, *levels], object)[np.ma.filled(node.value.astype(int), 0)]
    classes = node.texts("class")
    if "integer64" in classes:  # bit64 keeps its integers in the bits of doubles
        integers = node.value.view(np.int64)
        return np.where(integers == _NA_INTEGER64, np.array(None), integers.astype(str).astype(object))
    numbers = np.ma.filled(node.value.astype(float, copy=False), np.nan)
    if unit := next((unit for name, unit in (("Date", "D"), ("POSIXct", "s")) if name in classes), None):
        return pd.to_datetime(numbers, unit=unit).strftime("%Y-%m-%d").to_numpy(object)
    return numbers


def _text(character: Any) -> Any:
    text = convert_char(character, default_encoding="utf-8")
    return f"{float(text):.0f}" if isinstance(text, str) and "e+" in text and _SCIENTIFIC.fullmatch(text) else text
