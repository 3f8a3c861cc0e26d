"""Codes such as -999 that stand for a missing value: those that --missing names, and those that it should have."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.cells import MISSING, matches, number_text, parse_cells, strings
from harness.data.layout import LayoutFlags
from harness.data.names import ANY_ID, GENE_ID
from harness.data.read_log import counted
from harness.data.table import Table
from harness.errors import InputError

NO_CODES = "none"  # as a value of --missing: every number is meant as it stands

_SIZES = [float("9" * nines + last) for nines in range(1, 8) for last in "987"] + [77, 777, 7777, 88, 888, 8888]
_USUAL_CODES = np.array([-9, -666, -99.9, -999.9, 999.9, *_SIZES, *(-size for size in _SIZES)])
_TIMES_FURTHER = 5  # a code lies this many times further from zero than any measurement on its side
_LEAST_OTHERS = 10  # beside fewer values, 99 or 999 may well be a measurement


def split_code(given: str) -> tuple[str, str]:
    """A value of --missing as the column or assay that it is for, which may be empty, and its code."""
    scoped = re.fullmatch(r"(.*[^<>=])=(.+)", given)
    return (scoped[1].strip(), scoped[2].strip()) if scoped else ("", given.strip())


def blank_codes(table: Table, flags: LayoutFlags, assay: str | None) -> Table:
    """The table with the cells that --missing names made blank. `assay` is None for clinical columns."""
    for given in flags.missing:
        if given == NO_CODES:
            table = table.settled(has_no_codes=True)
            continue
        scope, code = split_code(given)
        [number], _ = parse_cells(strings([code]))
        found = table.numbers == number
        same_text = pc.equal(pc.utf8_lower(table.text), code.lower()).to_numpy(zero_copy_only=False)
        found.flat[table.text_at[same_text]] = True
        if scope and scope.casefold() != (assay or "").casefold():
            found &= _cells_under(table, frozenset({scope.casefold()}))
        elif number >= 0:  # a sample or a gene can have the id 999
            found[:, 0] = found[:, matches(table.header, f"{ANY_ID}|{GENE_ID}")] = False
            if number == 0:  # it means "not detected" in an assay, but "no" or "censored" in a clinical column
                found &= ~((assay is None) | _cells_under(table, flags.named))
        if count := int(found.sum()):
            numbers, kinds = np.where(found, np.nan, table.numbers), np.where(found, np.uint8(MISSING), table.kinds)
            text = pc.if_else(pa.array(found.flat[table.text_at]), "", table.text)
            notice = f"In {table.label}, {code!r} was taken as missing in {counted(count, 'cell')} (--missing)."
            table = replace(table, numbers=numbers, kinds=kinds, text=text, notices=(*table.notices, notice))
    return table


def _cells_under(table: Table, names: frozenset[str]) -> np.ndarray:
    """Which cells stand in a column or a row with one of the casefolded names."""
    columns, rows = ([name.casefold() in names for name in side] for side in (table.header, table.column(0)))
    return np.logical_or.outer(rows, columns)


def suspected_code(numbers: np.ndarray) -> float | None:
    """The lowest or highest value, if it is a usual code and lies far beyond all the measurements.

    So -999 passes among the negative intensities of an old microarray, and 999 among counts or days.
    """
    for extreme in (np.fmin, np.fmax) if numbers.size else ():
        code = float(extreme.reduce(numbers, axis=None))
        if code not in _USUAL_CODES:
            continue
        others = numbers[~np.isin(numbers, _USUAL_CODES) & ~np.isnan(numbers)]
        is_far = (others / code < 1 / _TIMES_FURTHER).all()
        # One -9 can be a change in weight. One 99 in a single patient's row can be an age.
        has_evidence = (numbers == code).sum() > 1 if code == -9 else (code < 0 or len(others) >= _LEAST_OTHERS)
        if is_far and has_evidence:
            return code
    return None


def refuse_code(code: float, place: str, scope: str) -> NoReturn:
    """`place` says where the code stands, and `scope` names its column or assay."""
    text = number_text(code)
    given = text if code < -9 else f"{scope}={text}"  # elsewhere, a small or positive number may be real
    raise InputError(
        f"{text} looks like a code for a missing value, as it lies far from all other values: {place}.",
        f"If it is one, add --missing {shlex.quote(given)}. If it was measured, add --missing {NO_CODES}.",
    )


def word_codes(given: Sequence[str]) -> list[str]:
    """The codes in lower case, whatever column or assay they are for."""
    return [split_code(entry)[1].lower() for entry in given if entry != NO_CODES]


def require_assays(codes: Sequence[str], trained: Sequence[str], found: Sequence[str]) -> None:
    """A model's code for one assay must not go unused because the new file has another name."""
    for assay, code in map(split_code, codes):
        if assay in trained and assay not in found:
            raise InputError(
                f"In training, {code!r} meant missing in the assay {assay!r}, but no new file has that name.",
                f"Name it with --data {assay}=FILE, or say what is missing now with --missing.",
            )
