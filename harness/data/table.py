"""The one table type that every reader gives."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data import limits
from harness.data.cells import WORD, matches, number_text, parse_block, split_block
from harness.data.layout import Layout, LayoutFlags
from harness.data.names import ANY_ID, GENE_ID

# A line's number and its cells, joined by a separator. A separator inside a cell is replaced by HELD_SEPARATOR.
Line: TypeAlias = tuple[int, str]
HELD_SEPARATOR = "\x1f"

LEADING_COLUMNS = 8  # where ids are looked for
_BLOCK_CHARACTERS = 2 << 20
_THREADS = 3


@dataclass(frozen=True, eq=False)
class Table:
    """A header and rows. Only words, ids and labels keep their text, so a matrix costs 9 bytes a cell."""

    label: str  # names the file in messages
    header: tuple[str, ...]
    numbers: np.ndarray  # rows x columns, NaN where a cell holds no number
    kinds: np.ndarray  # rows x columns, of the kinds in `cells`
    text_at: np.ndarray  # sorted flat indices of the cells in `text`
    text: pa.Array
    lines: np.ndarray  # each row's line in the file
    layout: Layout  # as far as the format settles it
    notices: tuple[str, ...] = ()
    # Vectors that an R list holds beside the matrix, as text. Those along the samples become clinical columns.
    row_vectors: Mapping[str, np.ndarray] = field(default_factory=dict)
    column_vectors: Mapping[str, np.ndarray] = field(default_factory=dict)

    def settled(self, **parts: Any) -> "Table":
        return replace(self, layout=replace(self.layout, **parts))

    def cells(self, flat: np.ndarray) -> np.ndarray:
        found = np.searchsorted(self.text_at, flat)
        kept = found < len(self.text_at)
        kept[kept] = self.text_at[found[kept]] == flat[kept]
        cells = np.empty(flat.shape, object)
        cells[kept] = self.text.take(found[kept]).to_numpy(zero_copy_only=False)
        cells[~kept] = [number_text(value) for value in self.numbers.flat[flat[~kept]].tolist()]
        return cells

    def block(self, rows: Sequence[int], columns: Sequence[int]) -> np.ndarray:
        return self.cells(np.add.outer(np.asarray(rows, int) * len(self.header), np.asarray(columns, int)))

    def column(self, index: int) -> tuple[str, ...]:
        return tuple(self.cells(np.arange(len(self.lines)) * len(self.header) + index))

    def describe(self, row: int, column: int) -> str:
        cell = self.block([row], [column])[0, 0]
        if self.layout.sample_column is not None:  # its lines are not those of the file
            return f"{self.label} has {cell!r} for {self.block([row], [0])[0, 0]!r} in {self.header[column]!r}"
        return f"{self.label} has {cell[:60]!r} on line {self.lines[row]}, in column {self.header[column]!r}"

    @cached_property
    def folded_header(self) -> frozenset[str]:
        return frozenset(map(str.casefold, self.header))

    @cached_property
    def folded_first_column(self) -> frozenset[str]:
        return frozenset(map(str.casefold, self.column(0)))


@dataclass(frozen=True)
class Contents:
    """What a file holds. Some formats annotate the samples of their own matrix."""

    table: Table | None
    annotations: Table | None = None
    by_position: bool = False  # the annotations have no ids
    sample_files: tuple[Path, ...] = ()  # the file of each column of values, where each sample has its own


class _Parsed(NamedTuple):
    lines: list[int]
    numbers: np.ndarray
    kinds: np.ndarray
    text_at: np.ndarray
    text: pa.Array


def join_cells(cells: Iterable[str], separator: str = "\t") -> str:
    return separator.join(cell.replace(separator, HELD_SEPARATOR) for cell in cells)


def split_cells(text: str, separator: str) -> list[str]:
    return [cell.replace(HELD_SEPARATOR, separator).strip() for cell in text.split(separator)]


def table_from_rows(label: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    return build_table(label, header, enumerate(map(join_cells, rows), 1), "\t", Layout(), LayoutFlags(clinical=True))


def build_table(
    label: str, header: Sequence[str], rows: Iterable[Line], separator: str, layout: Layout, flags: LayoutFlags
) -> Table:
    """Parse rows that are as wide as the header, a block at a time, so that the file is never held as text."""
    width = len(header)
    # Ids and the task's columns keep their spelling even where they are numbers: 01 is not 1.
    spelled = matches(header, f"{ANY_ID}|{GENE_ID}") | [name.casefold() in flags.named for name in header]
    spelled[: width if flags.clinical else LEADING_COLUMNS] = True
    spelled[[column for column, name in enumerate(header) if name in flags.id_column]] = True
    doubtful = np.arange(width) == 0  # columns where words are expected; a wrong guess costs only time

    def parse(block: list[Line]) -> _Parsed:
        texts = [text for _, text in block]
        cells = split_block(texts, separator)
        if separator == "," and any(HELD_SEPARATOR in text for text in texts):  # perhaps a quoted decimal comma
            cells = _release(cells, separator)
        numbers, kinds = parse_block(cells, np.tile(doubtful, len(texts)))
        keep = kinds.reshape(-1, width) == WORD
        doubtful[1:] = keep[0, 1:] & keep[-1, 1:]
        keep |= spelled
        keep[[text[: text.find(separator)].strip().casefold() in flags.named for text in texts]] = True
        text_at = np.flatnonzero(keep)
        kept = pc.utf8_trim_whitespace(_release(cells.take(2 * text_at), separator)).cast(pa.large_string())
        return _Parsed([number for number, _ in block], numbers, kinds, text_at, kept)

    numbers, kinds = np.empty(0), np.empty(0, np.uint8)
    text_at, text = [np.empty(0, int)], [pa.array([], pa.large_string())]
    lines: list[int] = []
    for parsed in _in_threads(parse, _blocks(rows)):
        filled = len(lines) * width
        limits.check_limit(label, filled + len(parsed.kinds), limits.MAX_CELLS, "cells")
        numbers, kinds = _append(numbers, filled, parsed.numbers), _append(kinds, filled, parsed.kinds)
        text_at.append(parsed.text_at + filled)
        text.append(parsed.text)
        lines += parsed.lines
    size = len(lines) * width
    return Table(
        label=label,
        header=tuple(header),
        numbers=numbers[:size].reshape(-1, width),
        kinds=kinds[:size].reshape(-1, width),
        text_at=np.concatenate(text_at),
        text=pa.concat_arrays(text),
        lines=np.array(lines, int),
        layout=layout,
    )


def _in_threads(parse: Callable[[list[Line]], _Parsed], blocks: Iterable[list[Line]]) -> Iterator[_Parsed]:
    """Parse in threads, which Arrow allows. `Executor.map` would read the whole file ahead; this reads a few blocks."""
    pending: deque[Future[_Parsed]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for block in blocks:
            pending.append(pool.submit(parse, block))
            if len(pending) > _THREADS:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _append(store: np.ndarray, filled: int, values: np.ndarray) -> np.ndarray:
    """Add values to the store. It grows in large steps, as pages that are never written take no memory."""
    if filled + len(values) > len(store):
        larger = np.empty(min(16 * (filled + len(values)), limits.MAX_CELLS), store.dtype)
        larger[:filled] = store[:filled]
        store = larger
    store[filled : filled + len(values)] = values
    return store


def _release(cells: pa.Array, separator: str) -> pa.Array:
    return pc.replace_substring(cells, HELD_SEPARATOR, separator)


def _blocks(lines: Iterable[Line]) -> Iterator[list[Line]]:
    block: list[Line] = []
    size = 0
    for line in lines:
        block.append(line)
        size += len(line[1])
        if size >= _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block
