"""Which side of a table holds the samples, and which column names its rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harness.data.cells import MISSING, WORD, matches, strings
from harness.data.ids import barcode, is_row_numbers, rough_keys
from harness.data.names import ANY_ID, GENE_ID, GENE_SYMBOL, PATIENT_ID, SAMPLE_ID, UNNAMED, is_like
from harness.data.sheet import id_rank
from harness.data.table import LEADING_COLUMNS, Table
from harness.errors import InputError

_SAMPLED = 1500  # ids enough to tell whether a side holds samples


@dataclass(frozen=True)
class Orientation:
    genes_in: str
    id_column: int | None  # names the rows; None if they have no names
    guessed: bool = False


def orient(table: Table, genes_in: str | None, named: frozenset[str], known: set[str]) -> Orientation:
    """`named` are the casefolded columns that the task uses, and `known` the sample ids of its other files."""
    if "row names" not in table.memo:
        table.memo["row names"] = _row_names(table)
    candidates: dict[int, tuple[str, ...]] = table.memo["row names"]
    across, *down = _shares_known([table.header[1:], *candidates.values()], known)
    shares = dict(zip(candidates, down, strict=True))
    genes_in = genes_in or table.genes_in or _by_ids(table, across, max(down, default=0)) or _by_names(table, named)
    guessed = genes_in is None
    if genes_in is None:
        genes_in = "rows" if len(table.lines) >= len(table.header) else "columns"
    if genes_in == "rows":
        return Orientation(genes_in, next(iter(candidates), None), guessed)

    def signed(at: int) -> tuple[object, ...]:
        unique = len(set(candidates[at])) == len(candidates[at])
        return shares[at] > 0, unique, shares[at], -id_rank(table.header[at]), -at

    def could_name_samples(at: int) -> bool:
        name = table.header[at]
        return shares[at] > 0 or is_like(name, ANY_ID) or (name.casefold() not in named and at == min(candidates))

    return Orientation(genes_in, max(filter(could_name_samples, candidates), key=signed, default=None), guessed)


def _row_names(table: Table) -> dict[int, tuple[str, ...]]:
    """The columns that could name the rows, from left to right."""
    header = table.header
    id_like = np.flatnonzero(matches(strings(header), f"{ANY_ID}|{GENE_ID}"))[:50].tolist()
    leading = range(min(LEADING_COLUMNS, len(header)))
    has_named_ids = any(is_like(header[at], f"{SAMPLE_ID}|{PATIENT_ID}|{GENE_ID}|{GENE_SYMBOL}|^id$") for at in leading)
    found: dict[int, tuple[str, ...]] = {}
    for at in sorted({*leading, *id_like, len(header) - 1}):
        kinds, numbers = table.kinds[:, at], table.numbers[:, at]
        words = (kinds == WORD).mean() > 0.5
        headed = at in id_like or (at == 0 and is_like(header[at], UNNAMED))
        whole = not found and at == 0 and (numbers == np.floor(numbers)).all() and len(set(numbers)) == len(numbers)
        if (kinds != MISSING).any() and (words or headed or whole):
            cells = table.column(at)
            if at > 0 and not headed and 2 * len(set(cells)) <= len(cells):
                continue
            if not is_row_numbers(header[at], cells, has_named_ids):
                found[at] = cells
    return found


def _shares_known(sides: list[Sequence[str]], known: set[str]) -> list[float]:
    shares = [len(known.intersection(side)) / max(len(side), 1) for side in sides]
    if not known or max(shares) > 0.5:
        return shares
    keys = rough_keys(known)
    sampled = [rough_keys(side[:_SAMPLED]) for side in sides]
    return [max(share, len(keys & side) / max(len(side), 1)) for share, side in zip(shares, sampled, strict=True)]


def _by_ids(table: Table, across: float, down: float) -> str | None:
    if min(across, down) > 0.5 * max(across, down):
        if settled := _by_names(table, frozenset()):
            return settled
        raise InputError(
            f"Both the header and the row names of {table.label} look like sample ids.",
            "Say where the genes are with --genes-in rows or --genes-in columns.",
        )
    return None if across == down else "rows" if across > down else "columns"


def _by_names(table: Table, named: frozenset[str]) -> str | None:
    if named & table.folded_header:
        return "columns"
    if named & table.folded_first_column:
        return "rows"
    for side, name in (("rows", table.header[-1]), ("columns", table.block([0], [0])[0, 0])):
        if barcode(name) or is_like(name, r"^(GSM|[SE]RR)\d+"):
            return side
    corner = next(filter(None, table.header[:2]), "")
    if is_like(corner, GENE_ID):
        return "rows"
    return "columns" if is_like(corner, f"{SAMPLE_ID}|{PATIENT_ID}") else None
