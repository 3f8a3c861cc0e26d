"""The clinical columns of the samples, merged from all rows and files that have them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from harness.data.cells import (
    DASHES,
    DRESSED_NUMBER,
    MISSING_WORDS,
    WORD,
    check_marks,
    is_number,
    matches,
    parse_cells,
    refuse_marks,
    strings,
)
from harness.data.join import Joined
from harness.data.missing import refuse_code, suspected_code
from harness.data.read_log import ReadLog
from harness.errors import InputError, did_you_mean, listing

_MOST_LEVELS = 10  # of a column that mixes numbers and words and still holds categories


@lru_cache(maxsize=4096)
def spelling_key(value: str) -> str:
    """A key that `Tumor` and `tumor` share, as do `1` and `1.0`. The genotypes `AA` and `Aa` stay apart."""
    folded = " ".join(unicodedata.normalize("NFKC", value).casefold().split())
    if folded.isalpha() and len(folded) > 1 and folded[::2] == folded[1::2]:
        return value
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", folded)


def find_level(wanted: str, levels: list[str]) -> str | None:
    if wanted in levels:
        return wanted
    return next((level for level in levels if spelling_key(level) == spelling_key(wanted)), None)


def require_level(wanted: str, levels: list[str], flag: str, where: object) -> str:
    if found := find_level(wanted, levels):
        return found
    raise InputError(
        f"No sample has {wanted!r} ({flag}) in {where}.",
        f"{did_you_mean(wanted, levels)}The values are {listing(levels, 20) or 'all missing'}.",
    )


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    label: str  # of its files
    samples: np.ndarray
    values: np.ndarray  # per sample, text or None
    semicolons: bool
    has_no_codes: bool = False  # the user says that a number like -999 is a measurement

    def __str__(self) -> str:
        return f"column {self.name!r} of {self.label}"

    @property
    def present(self) -> np.ndarray:
        return np.array([value is not None for value in self.values], bool)

    @property
    def levels(self) -> dict[str, int]:
        return dict(sorted(Counter(self.values[self.present]).items()))

    def take(self, rows: np.ndarray) -> "Column":
        return replace(self, samples=self.samples[rows], values=self.values[rows])

    def describe(self, row: int) -> str:
        return f"sample {self.samples[row]!r} has {self.values[row]!r} in {self}"

    def is_numeric(self) -> bool:
        """Whether the column is meant as numbers. Ages are, even with a `>89`; grades 1, 2 and `2b` are not."""
        values = strings(self.values[self.present])
        _, kinds = parse_cells(values)
        numeric = is_number(kinds) | matches(values, rf"{DRESSED_NUMBER}(\s?[a-z]{{2,}})?$")
        if not (kinds == WORD).any():
            return bool(numeric.any())
        return len(values.filter(numeric).unique()) > _MOST_LEVELS and numeric.mean() > 0.5

    def numbers(self) -> np.ndarray:
        numbers, kinds = parse_cells(strings(self.values))
        if (bad := (kinds == WORD) | np.isinf(numbers)).any():
            raise InputError(
                f"A finite number is needed, but {self.describe(int(bad.argmax()))}.",
                "Write a plain number, without units or thousands separators. "
                "If it means that the value is missing, name it with --missing.",
            )
        self.refuse_missing_codes()
        cells = strings(self.values).fill_null("")
        points, grouped = matches(cells, r"\."), matches(cells, r"^-?[1-9]\d{0,2}\.\d{3}$")
        if grouped.any() and (grouped == points)[is_number(kinds)].all() and (np.abs(numbers[~points]) > 0).any():
            refuse_marks(f"{self.describe(int(grouped.argmax()))}, where the point may mark decimals or thousands.")
        check_marks(numbers, kinds, self.semicolons, self.describe)
        return numbers

    def refuse_missing_codes(self) -> None:
        numbers, _ = parse_cells(strings(self.values))
        if not self.has_no_codes and (code := suspected_code(numbers)) is not None:
            refuse_code(code, self.describe(int((numbers == code).argmax())), scope=self.name)

    def categories(self, log: ReadLog) -> np.ndarray:
        """The values, with other spellings of one replaced by its commonest."""
        levels = self.levels
        spellings = defaultdict(list)
        for level in sorted(levels, key=lambda level: -levels[level]):
            spellings[spelling_key(level)].append(level)
        usual = {other: first for first, *others in spellings.values() for other in others}
        if usual:
            changes = ", ".join(f"{other!r} as {first!r}" for other, first in sorted(usual.items())[:6])
            log.notice(f"In {self}, other spellings were merged: {changes}.")
        return np.array([usual.get(value, value) for value in self.values], object)


@dataclass(frozen=True, eq=False)
class Clinical:
    samples: np.ndarray  # of str
    tables: Sequence[Joined]
    _merged: dict[str, tuple[Column, dict[str, list[str]]]] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for table in self.tables for name in table.sheet.names if name))

    @property
    def overview(self) -> str:
        if self.names:
            return f"The columns are {listing(self.names, 60)}."
        return "Add annotations with --clinical, which may name another table of the same workbook or R file."

    def take(self, rows: np.ndarray) -> "Clinical":
        tables = [Joined(table.sheet, [table.rows[row] for row in rows]) for table in self.tables]
        return Clinical(self.samples[rows], tables)

    def find(self, name: str) -> str | None:
        """The column of that name, or else the only one that differs from it in letter case alone."""
        alike = [known for known in self.names if known.casefold() == name.strip().casefold()]
        if name in alike:
            return name
        return alike[0] if len(alike) == 1 else None

    def require(self, name: str, flag: str) -> str:
        if found := self.find(name):
            return found
        sheets = [table.sheet for table in self.tables]
        labels = " or ".join(dict.fromkeys(sheet.label for sheet in sheets if sheet.label and sheet.names))
        raise InputError(
            f"There is no column {name!r} ({flag}) in {labels or 'the data'}.",
            did_you_mean(name, self.names) + self.overview,
        )

    def merge(self, name: str) -> tuple[Column, dict[str, list[str]]]:
        """A column, and the samples whose rows disagree on it, with their values. Those are missing in the column."""
        found: list[set[str]] = [set() for _ in self.samples]
        tables = [table for table in self.tables if name in table.sheet.names]
        for table in tables:
            for position in (position for position, other in enumerate(table.sheet.names) if other == name):
                cells = table.sheet.cells[:, position].tolist()
                absent = _missing_among(set(cells))
                for values, rows in zip(found, table.rows, strict=True):
                    values.update(cells[row] for row in rows if cells[row] not in absent)
        conflicts = {
            sample: sorted(values)
            for sample, values in zip(self.samples, found, strict=True)
            if len(values) > 1 and len(set(map(spelling_key, values))) > 1
        }
        merged = [
            None if sample in conflicts else min(values, default=None)
            for sample, values in zip(self.samples, found, strict=True)
        ]
        label = " and ".join(dict.fromkeys(table.sheet.label or "the samples" for table in tables))
        semicolons = all(table.sheet.layout.separator == "semicolon" for table in tables)
        has_no_codes = any(table.sheet.layout.has_no_codes for table in tables)
        column = Column(
            name, label, self.samples, np.array(merged, object), semicolons=semicolons, has_no_codes=has_no_codes
        )
        return column, conflicts

    def columns(self, names: Sequence[str]) -> dict[str, Column]:
        """The columns that a task uses. A sample whose rows disagree on one of them is refused."""
        self._merged.update({name: self.merge(name) for name in names if name not in self._merged})
        merged = {name: self._merged[name] for name in names}
        if samples := sorted({sample for _, conflicts in merged.values() for sample in conflicts}):
            first = samples[0]
            clashes = [f"{column} ({listing(found[first])})" for column, found in merged.values() if first in found]
            others = f" So do those of {listing(samples[1:], 5)}." if len(samples) > 1 else ""
            raise InputError(
                f"The rows of sample {first!r} disagree in {' and in '.join(clashes)}.{others}",
                "Keep one value for each sample, or rename columns that mean different things.",
            )
        return {name: column for name, (column, _) in merged.items()}


def _missing_among(values: set[str]) -> set[str]:
    signs = any("+" in value for value in values)  # beside a plus, a dash means negative
    return {value for value in values if value.casefold() in MISSING_WORDS or (value in DASHES and not signs)}
