"""The one table type that every reader gives."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data import limits
from harness.data.cells import WORD, matches, number_text, parse_block, split_block, strings
from harness.data.names import ANY_ID, GENE_ID

# A line's number and its cells, joined by a separator. A separator inside a cell is replaced by HELD_SEPARATOR.
Record: TypeAlias = tuple[int, str]
HELD_SEPARATOR = "\x1f"
# The rows and columns, by casefolded name, whose numbers are labels and must keep their spelling; None for all.
Verbatim: TypeAlias = frozenset[str] | None

LEADING_COLUMNS = 8  # where ids are looked for
_BLOCK_CHARACTERS = 2 << 20
_THREADS = 3


@dataclass(frozen=True, eq=False)
class Table:
    """A header and rows. Text is kept for words, ids and verbatim cells only, so a matrix costs 9 bytes a cell."""

    label: str  # names the file in messages
    header: tuple[str, ...]
    numbers: np.ndarray  # rows x columns, NaN where a cell holds no number
    kinds: np.ndarray  # rows x columns, of the kinds in `cells`
    text_at: np.ndarray  # sorted flat indices of the cells in `text`
    text: pa.Array
    lines: np.ndarray  # each row's line in the file
    semicolons: bool = False  # the sign of a locale that writes decimal commas
    notices: tuple[str, ...] = ()
    genes_in: str | None = None  # where the format settles it
    descriptive: tuple[int, ...] = ()  # columns that the format says are no measurements
    memo: dict[object, Any] = field(default_factory=dict)  # what was worked out from it, for the next task

    def cells(self, flat: np.ndarray) -> np.ndarray:
        found = np.searchsorted(self.text_at, flat)
        kept = found < len(self.text_at)
        kept[kept] = self.text_at[found[kept]] == flat[kept]
        cells = np.empty(flat.shape, object)
        cells[kept] = self.text.take(found[kept]).to_numpy(zero_copy_only=False)
        cells[~kept] = [number_text(value) for value in self.numbers.flat[flat[~kept]].tolist()]
        return cells

    def block(self, rows: Sequence[int] | np.ndarray, columns: Sequence[int] | np.ndarray) -> np.ndarray:
        return self.cells(np.add.outer(np.asarray(rows, int) * len(self.header), np.asarray(columns, int)))

    def column(self, index: int) -> tuple[str, ...]:
        return tuple(self.block(np.arange(len(self.lines)), [index])[:, 0])

    def describe(self, row: int, column: int) -> str:
        cell = self.block([row], [column])[0, 0]
        return f"{self.label} has {cell[:60]!r} on line {self.lines[row]}, in column {self.header[column]!r}"

    @cached_property
    def folded_header(self) -> frozenset[str]:
        return frozenset(map(str.casefold, self.header))

    @cached_property
    def folded_first_column(self) -> frozenset[str]:
        return frozenset(map(str.casefold, self.column(0)))


@dataclass(frozen=True)
class Contents:
    """What a file holds. GEO and GCT files can annotate the samples of their own matrix."""

    table: Table | None
    annotations: Table | None = None
    by_position: bool = False  # the annotations have no ids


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


def verbatim_columns(header: Sequence[str], verbatim: Verbatim) -> np.ndarray:
    if verbatim is None:
        return np.ones(len(header), bool)
    wanted = matches(strings(header), f"{ANY_ID}|{GENE_ID}") | np.array(
        [name.casefold() in verbatim for name in header], bool
    )
    wanted[:LEADING_COLUMNS] = True
    return wanted


def table_from_rows(label: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    return build_table(label, header, enumerate(map(join_cells, rows), 1), "\t", None)


def build_table(
    label: str, header: Sequence[str], records: Iterable[Record], separator: str, verbatim: Verbatim
) -> Table:
    """Parse records that are as wide as the header, a block at a time, so that the file is never held as text."""
    width = len(header)
    wanted = verbatim_columns(header, verbatim)
    doubtful = np.arange(width) == 0  # columns where words are expected; a wrong guess costs only time

    def parse(block: list[Record]) -> _Parsed:
        rows = [row for _, row in block]
        cells = split_block(rows, separator)
        if separator == "," and any(HELD_SEPARATOR in row for row in rows):  # perhaps a quoted decimal comma
            cells = _release(cells, separator)
        numbers, kinds = parse_block(cells, np.tile(doubtful, len(rows)))
        keep = kinds.reshape(-1, width) == WORD
        doubtful[1:] = keep[0, 1:] & keep[-1, 1:]
        keep |= wanted
        if verbatim:
            keep[[row[: row.find(separator)].strip().casefold() in verbatim for row in rows]] = True
        text_at = np.flatnonzero(keep)
        text = pc.utf8_trim_whitespace(_release(cells.take(2 * text_at), separator)).cast(pa.large_string())
        return _Parsed([number for number, _ in block], numbers, kinds, text_at, text)

    numbers, kinds = np.empty(0), np.empty(0, np.uint8)
    text_at, text = [np.empty(0, int)], [pa.array([], pa.large_string())]
    lines: list[int] = []
    for parsed in _in_threads(parse, _blocks(records)):
        filled = len(lines) * width
        limits.check_limit(label, filled + len(parsed.kinds), limits.MAX_CELLS, "cells")
        numbers, kinds = _append(numbers, filled, parsed.numbers), _append(kinds, filled, parsed.kinds)
        text_at.append(parsed.text_at + filled)
        text.append(parsed.text)
        lines += parsed.lines
    return Table(
        label,
        tuple(header),
        numbers[: len(lines) * width].reshape(-1, width),
        kinds[: len(lines) * width].reshape(-1, width),
        np.concatenate(text_at),
        pa.concat_arrays(text),
        np.array(lines, int),
        semicolons=separator == ";",
    )


def _in_threads(parse: Callable[[list[Record]], _Parsed], blocks: Iterable[list[Record]]) -> Iterator[_Parsed]:
    """Arrow parses outside the interpreter's lock. Unlike `Executor.map`, this reads only a few blocks ahead."""
    pending: deque[Future[_Parsed]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for block in blocks:
            pending.append(pool.submit(parse, block))
            if len(pending) > _THREADS:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _append(store: np.ndarray, filled: int, values: np.ndarray) -> np.ndarray:
    """Room that is never written to takes no memory, so the store can grow in large steps."""
    if filled + len(values) > len(store):
        larger = np.empty(min(16 * (filled + len(values)), limits.MAX_CELLS), store.dtype)
        larger[:filled] = store[:filled]
        store = larger
    store[filled : filled + len(values)] = values
    return store


def _release(cells: pa.Array, separator: str) -> pa.Array:
    return pc.replace_substring(cells, HELD_SEPARATOR, separator)


def _blocks(records: Iterable[Record]) -> Iterator[list[Record]]:
    block: list[Record] = []
    size = 0
    for record in records:
        block.append(record)
        size += len(record[1])
        if size >= _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block
