"""What the text of a cell means: a number, a missing value or a word."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError

# The kinds of cell. COMMA has a decimal comma. UNCLEAR is like 1,234, read as 1.234 unless `check_marks` objects.
NUMBER, MISSING, WORD, COMMA, UNCLEAR = range(5)

_PHRASES = ("not available", "not applicable", "not evaluated", "not reported", "unknown", "missing")
MISSING_WORDS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "<na>", "null", "?", ".", "--", "'--", "---", "[discrepancy]", "[pending]"}
    | {"#n/a", "#na", "#value!", "#div/0!", "#num!", "#ref!", "#null!", "#name?"}
    | {form for phrase in _PHRASES for form in (phrase, f"[{phrase}]")}
)
DASHES = frozenset("-\N{EN DASH}\N{EM DASH}")
# These can be real labels (treatment: none), but never numbers.
_NO_NUMBER = sorted(MISSING_WORDS | DASHES | {"none", "nd", "n.d.", "-nan", "[completed]"})

_NEARLY_ALL = 0.95  # if this share of the numbers has a point, it marks decimals
_PLAIN = r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
_WITH_COMMA = r"^[-+]?\d*,\d+(e[-+]?\d+)?$"
_LIKE_THOUSANDS = r"^[-+]?[1-9]\d{0,2},\d{3}$"
# A number with marks around or within it: 1,234.5 or (0.5) or <0.1 or 12%.
DRESSED_NUMBER = r"^[-+<>=(]*\s?\d+([.,'\x{2019}\x{a0}\x{202f} ]\d+)*\s?[-+)%]?"


def number_text(value: float) -> str:
    return "" if math.isnan(value) else repr(value).removesuffix(".0")


def cell_text(value: object) -> str:
    """A cell of a DataFrame or of an Arrow table as text, which is empty if the value is missing."""
    if isinstance(value, float):
        return number_text(float(value))
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value).strip()


def matches(cells: "pa.Array | Sequence[str] | np.ndarray", pattern: str) -> np.ndarray:
    cells = cells if isinstance(cells, pa.Array) else strings(cells)
    return pc.match_substring_regex(cells, pattern, ignore_case=True).to_numpy(zero_copy_only=False)


def strings(cells: Iterable[str | None]) -> pa.Array:
    return pa.array(cells, pa.string())


def parse_cells(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The number in each cell (NaN if there is none), and its kind."""
    cells = pc.utf8_trim_whitespace(pc.ascii_lower(cells.fill_null("")))
    cells = pc.replace_substring(cells, "\N{MINUS SIGN}", "-")
    kinds = np.where(matches(cells, _PLAIN), NUMBER, WORD).astype(np.uint8)
    rest = np.flatnonzero(kinds)
    others = cells.take(rest)
    kinds[rest[pc.is_in(others, strings(_NO_NUMBER)).to_numpy(zero_copy_only=False)]] = MISSING
    if (commas := matches(others, _WITH_COMMA)).any():
        kinds[rest[commas]] = COMMA
        kinds[rest[matches(others, _LIKE_THOUSANDS)]] = UNCLEAR
        cells = pc.replace_substring(cells, ",", ".")
    numbers = np.full(len(cells), np.nan)
    numeric = is_number(kinds)
    numbers[numeric] = cells.filter(numeric).cast(pa.float64()).to_numpy()
    return numbers, kinds


def split_block(rows: list[str], separator: str) -> pa.Array:
    """An array of the cells, with cell `i` at `2 * i`. The separators stay between them, so the text is not copied."""
    text = separator.join([*rows, ""]).encode()
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord(separator))
    offsets = np.zeros(2 * len(ends) + 1, np.int32)
    offsets[1::2] = ends
    np.add(offsets[1::2], 1, out=offsets[2::2])
    return pa.StringArray.from_buffers(2 * len(ends), pa.py_buffer(offsets), pa.py_buffer(text))


def parse_block(block: pa.Array, doubtful: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`parse_cells` for a `split_block`, and much faster where nearly all but the `doubtful` are plain numbers."""
    _, offsets, characters = block.buffers()
    ends = np.frombuffer(offsets, np.int32, len(block))[1::2]
    # An empty cell seems to end in the separator before it.
    last = np.frombuffer(characters, np.uint8).take(ends - 1, mode="clip")
    plain = (last - np.uint8(ord("0")) < 10) & ~doubtful  # it ends in a digit; lower bytes wrap round
    # Arrow casts only the valid entries: each plain cell, and none of the separators between them.
    valid = np.packbits(plain.astype("<u2").view(np.uint8), bitorder="little")
    masked = pa.StringArray.from_buffers(len(block), offsets, characters, pa.py_buffer(valid))
    try:
        masked[:512].cast(pa.float64())  # a cast that fails on every cell is slow, so try a few first
        numbers = np.frombuffer(masked.cast(pa.float64()).buffers()[1], np.float64, len(block))[::2]
    except pa.ArrowInvalid:
        return parse_cells(block.take(np.arange(0, len(block), 2)))
    kinds = np.zeros(len(plain), np.uint8)
    rest = np.flatnonzero(~plain)
    numbers[rest], kinds[rest] = parse_cells(block.take(2 * rest))
    return numbers, kinds


def is_number(kinds: np.ndarray) -> np.ndarray:
    return (kinds != MISSING) & (kinds != WORD)


def check_marks(numbers: np.ndarray, kinds: np.ndarray, semicolons: bool, describe: Callable[[int], str]) -> None:
    """Refuse numbers whose commas or points could separate thousands. `describe` says where a flat index lies."""
    commas = kinds >= COMMA
    points = (kinds == NUMBER) & (numbers != np.floor(numbers))
    if commas.any() and points.any():
        first, second = describe(int(commas.argmax())), describe(int(points.argmax()))
        refuse_marks(f"{first}, but {second}.")
    if commas.any() and not semicolons and not (kinds == COMMA).any():
        refuse_marks(f"{describe(int(commas.argmax()))}, where the comma may mark decimals or thousands.")
    if semicolons and points.any():
        # Counts and days saved in a European locale: whole numbers up to 999, then 1.000, 1.001 and so on.
        sizes = np.abs(numbers[(kinds == NUMBER) & (numbers != 0)])
        thousands = sizes[sizes != np.floor(sizes)] * 1000
        is_in_range = sizes.min() >= 1 and sizes.max() < 1000
        grouped = is_in_range and np.allclose(thousands, thousands.round(), rtol=0, atol=1e-6)
        if grouped and len(thousands) < _NEARLY_ALL * len(sizes) and (thousands.round() % 10 != 0).mean() > 0.5:
            refuse_marks(f"{describe(int(points.argmax()))}, where the point may mark decimals or thousands.")


def refuse_marks(cause: str) -> None:
    raise InputError(
        f"The numbers are unclear: {cause}",
        "Save the numbers without thousands separators, and with a point as the decimal mark.",
    )
