"""A table as the page shows it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from harness.reporting import words


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # A number sorts by this, with NaN last. It is None for text.
    link: str = ""
    indented: bool = False


@dataclass(frozen=True)
class Listing:
    columns: dict[str, list[Cell]]
    note: str = ""
    marked: int | None = None  # This row is set in bold.
    sortable: bool = True

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*self.columns.values(), strict=True))


def texts(values: Iterable[str]) -> list[Cell]:
    return [Cell(value) for value in values]


def numbers(values: Iterable[float], write: Callable[[float], str] = words.number) -> list[Cell]:
    return [Cell(words.MISSING if math.isnan(value) else write(value), float(value)) for value in values]


def counts(values: Iterable[float]) -> list[Cell]:
    return numbers(values, "{:,.0f}".format)


def intervals(low: Iterable[float], high: Iterable[float]) -> list[Cell]:
    return [Cell(words.interval(*ends), ends[0]) for ends in zip(low, high, strict=True)]
