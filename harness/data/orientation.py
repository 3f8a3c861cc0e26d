"""Which side of a table holds the samples, and which column names its rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harness.data.cells import MISSING, WORD, matches
from harness.data.genes import without_version
from harness.data.ids import barcode, counts_up, is_row_numbers, rough_keys
from harness.data.layout import Layout, LayoutFlags
from harness.data.names import ANY_ID, GENE_ID, GENE_SYMBOL, PERSON_ID, UNNAMED, id_rank, is_like, position_of
from harness.data.read_log import ReadLog
from harness.data.table import LEADING_COLUMNS, Table
from harness.errors import InputError

_SAMPLED = 1500  # ids enough to tell whether a side holds samples
_MOST_ID_COLUMNS = 50
_NEARLY_UNIQUE = 0.9  # gene symbols with this share of distinct values still name their genes


def orient(table: Table, flags: LayoutFlags, known: set[str], log: ReadLog) -> Layout:
    """The table's layout with `genes_in` and `id_column` settled. `known` are the sample ids of the other files."""
    given = position_of(flags.id_column, table.header)
    given = table.layout.id_column if given is None else given
    candidates = _row_names(table) if given is None else {given: table.column(given)}
    in_header, *in_columns = (_share_of_genes(side, flags.genes) for side in (table.header, *candidates.values()))
    genes_in = flags.genes_in or table.layout.genes_in or _side_with_more(max(in_columns, default=0), in_header)
    gene_shares = dict(zip(candidates, in_columns, strict=True))
    if genes_in == "columns" and given is None:  # a first gene with whole numbers can look like ids
        candidates = {at: ids for at, ids in candidates.items() if without_version(table.header[at]) not in flags.genes}
    across, *down = _shares_known([table.header[1:], *candidates.values()], known)
    genes_in = genes_in or _by_ids(table, across, max(down, default=0))
    if not (genes_in := genes_in or _by_names(table, flags.named)):
        genes_in = "rows" if len(table.lines) >= len(table.header) else "columns"
        log.notice(f"The genes of {table.label} were taken to be its {genes_in}, the longer side (--genes-in).")
    distinct = {at: len(set(cells) - {""}) / len(cells) for at, cells in candidates.items()}
    shares = dict(zip(candidates, down, strict=True))

    def as_gene_ids(at: int) -> tuple[object, ...]:
        named = not counts_up(candidates[at]) and not is_like(table.header[at], "description|title")
        unique, varied = distinct[at] >= _NEARLY_UNIQUE, distinct[at] > 1 - _NEARLY_UNIQUE
        return named * gene_shares[at], named and unique, named and varied, -at

    def as_sample_ids(at: int) -> tuple[object, ...]:
        return shares[at] > 0, distinct[at] == 1, shares[at], -id_rank(table.header[at]), -at

    def could_name_samples(at: int) -> bool:
        first = at == min(candidates) and table.header[at].casefold() not in flags.named
        return at == given or first or shares[at] > 0 or is_like(table.header[at], ANY_ID)

    if genes_in == "rows":
        at = max(candidates, key=as_gene_ids, default=None)
    else:
        at = max(filter(could_name_samples, candidates), key=as_sample_ids, default=None)
    what = "genes" if genes_in == "rows" else "samples"
    if at is None:
        log.notice(f"No column of {table.label} names its {what}: they are numbered (--id-column).")
    elif given is None and (
        at != min(candidates) or (what == "samples" and not is_like(table.header[at], f"{ANY_ID}|^$"))
    ):
        log.notice(f"The {what} of {table.label} are named by the column {table.header[at]!r} (--id-column).")
    return replace(table.layout, genes_in=genes_in, id_column=at)


def _row_names(table: Table) -> dict[int, tuple[str, ...]]:
    """The columns that could name the rows, from left to right."""
    header = table.header
    id_like = np.flatnonzero(matches(header, f"{ANY_ID}|{GENE_ID}"))[:_MOST_ID_COLUMNS].tolist()
    leading = range(min(LEADING_COLUMNS, len(header)))
    has_named_ids = any(is_like(header[at], f"{PERSON_ID}|{GENE_ID}|{GENE_SYMBOL}|^id$") for at in leading)
    found: dict[int, tuple[str, ...]] = {}
    for at in sorted({*leading, *id_like, len(header) - 1}):
        kinds, numbers = table.kinds[:, at], table.numbers[:, at]
        headed = at in id_like or (at == 0 and is_like(header[at], UNNAMED))
        whole = at == 0 and (numbers == np.floor(numbers)).all() and len(set(numbers)) == len(numbers)
        if (kinds != MISSING).any() and ((kinds == WORD).mean() > 0.5 or headed or whole):
            cells = table.column(at)
            varied = at == 0 or headed or 2 * len(set(cells)) > len(cells)
            if varied and not is_row_numbers(header[at], cells, has_named_ids):
                found[at] = cells
    return found


def _shares_known(sides: list[Sequence[str]], known: set[str]) -> list[float]:
    """For each list of names, the share that are known sample ids; loosely matched if none is mostly known."""
    shares = [len(known.intersection(side)) / max(len(side), 1) for side in sides]
    if not known or max(shares) > 0.5:
        return shares
    keys = rough_keys(known)
    sampled = [rough_keys(side[:_SAMPLED]) for side in sides]
    return [max(share, len(keys & side) / max(len(side), 1)) for share, side in zip(shares, sampled, strict=True)]


def _share_of_genes(names: Sequence[str], genes: frozenset[str]) -> float:
    return len(genes.intersection(map(without_version, names))) / len(names) if genes else 0


def _side_with_more(for_rows: float, for_columns: float) -> str | None:
    return "rows" if for_rows > 2 * for_columns else "columns" if for_columns > 2 * for_rows else None


def _by_ids(table: Table, across: float, down: float) -> str | None:
    if across == down == 0:
        return None
    if settled := _side_with_more(across, down) or _by_names(table, frozenset()):
        return settled
    raise InputError(
        f"Both the header and the row names of {table.label} look like sample ids.",
        "Say where the genes are with --genes-in rows or --genes-in columns.",
    )


def _by_names(table: Table, named: frozenset[str]) -> str | None:
    if named & table.folded_header.union(map(str.casefold, table.row_vectors)):
        return "columns"
    if named & table.folded_first_column.union(map(str.casefold, table.column_vectors)):
        return "rows"
    for side, name in (("rows", table.header[-1]), ("columns", table.block([0], [0])[0, 0])):
        if barcode(name) or is_like(name, r"^(GSM|[SE]RR)\d+"):
            return side
    corner = next(filter(None, table.header[:2]), "")
    return "rows" if is_like(corner, GENE_ID) else "columns" if is_like(corner, PERSON_ID) else None
