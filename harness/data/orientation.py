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
    """The table's layout with `genes_in` and `id_column` settled. `known` are the sample ids of the other files.

    The side of the genes is told by the flag, the format, a model's genes, the known ids, the headings, or its length.
    """
    given = position_of(flags.id_column, table.header)
    given = table.layout.id_column if given is None else given
    candidates = _row_names(table) if given is None else {given: table.column(given)}

    gene_shares = {column: _share_of_genes(ids, flags.genes) for column, ids in candidates.items()}
    by_genes = _side_with_more(max(gene_shares.values(), default=0), _share_of_genes(table.header, flags.genes))
    genes_in = flags.genes_in or table.layout.genes_in or by_genes
    if genes_in == "columns" and given is None:  # a first gene with whole numbers can look like ids
        candidates = {
            column: ids
            for column, ids in candidates.items()
            if without_version(table.header[column]) not in flags.genes
        }
    across, *down = _shares_known([table.header[1:], *candidates.values()], known)
    genes_in = genes_in or _by_ids(table, across, max(down, default=0)) or _by_names(table, flags.named)
    if not genes_in:
        genes_in = "rows" if len(table.lines) >= len(table.header) else "columns"
        log.notice(f"The genes of {table.label} were taken to be its {genes_in}, the longer side (--genes-in).")

    if given is not None:
        return replace(table.layout, genes_in=genes_in, id_column=given)
    if genes_in == "rows":
        what, id_column = "genes", _gene_id_column(table.header, candidates, gene_shares)
    else:
        known_shares = dict(zip(candidates, down, strict=True))
        what, id_column = "samples", _sample_id_column(table.header, candidates, known_shares, flags.named)
    if id_column is None:
        log.notice(f"No column of {table.label} names its {what}: they are numbered (--id-column).")
    else:
        heading = table.header[id_column]
        if id_column != min(candidates) or (what == "samples" and not is_like(heading, f"{ANY_ID}|^$")):
            log.notice(f"The {what} of {table.label} are named by the column {heading!r} (--id-column).")
    return replace(table.layout, genes_in=genes_in, id_column=id_column)


def _gene_id_column(
    header: Sequence[str], candidates: dict[int, tuple[str, ...]], gene_shares: dict[int, float]
) -> int | None:
    """The column with most of a model's genes, or else the first whose names are nearly unique."""

    def fitness(column: int) -> tuple[float, bool, bool, int]:
        if counts_up(candidates[column]) or is_like(header[column], "description|title"):
            return 0, False, False, -column
        distinct = _distinct_share(candidates[column])
        return gene_shares[column], distinct >= _NEARLY_UNIQUE, distinct > 1 - _NEARLY_UNIQUE, -column

    return max(candidates, key=fitness, default=None)


def _sample_id_column(
    header: Sequence[str], candidates: dict[int, tuple[str, ...]], known_shares: dict[int, float], named: frozenset[str]
) -> int | None:
    """The column that has the ids of the other files, has no repeats, or is headed as one of ids."""

    def is_eligible(column: int) -> bool:
        is_first = column == min(candidates) and header[column].casefold() not in named
        return is_first or known_shares[column] > 0 or is_like(header[column], ANY_ID)

    def fitness(column: int) -> tuple[bool, bool, float, int, int]:
        share, is_unique = known_shares[column], _distinct_share(candidates[column]) == 1
        return share > 0, is_unique, share, -id_rank(header[column]), -column

    return max(filter(is_eligible, candidates), key=fitness, default=None)


def _distinct_share(cells: Sequence[str]) -> float:
    return len(set(cells) - {""}) / len(cells)


def _row_names(table: Table) -> dict[int, tuple[str, ...]]:
    """The columns that could name the rows, from left to right."""
    header = table.header
    id_like = np.flatnonzero(matches(header, f"{ANY_ID}|{GENE_ID}"))[:_MOST_ID_COLUMNS].tolist()
    leading = range(min(LEADING_COLUMNS, len(header)))
    has_named_ids = any(is_like(header[column], f"{PERSON_ID}|{GENE_ID}|{GENE_SYMBOL}|^id$") for column in leading)
    found: dict[int, tuple[str, ...]] = {}
    for column in sorted({*leading, *id_like, len(header) - 1}):
        kinds, numbers = table.kinds[:, column], table.numbers[:, column]
        headed = column in id_like or (column == 0 and is_like(header[column], UNNAMED))
        whole = column == 0 and (numbers == np.floor(numbers)).all() and len(set(numbers)) == len(numbers)
        if (kinds != MISSING).any() and ((kinds == WORD).mean() > 0.5 or headed or whole):
            cells = table.column(column)
            varied = column == 0 or headed or 2 * len(set(cells)) > len(cells)
            if varied and not is_row_numbers(header[column], cells, has_named_ids):
                found[column] = cells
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
    if for_rows > 2 * for_columns:
        return "rows"
    return "columns" if for_columns > 2 * for_rows else None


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
    if is_like(corner, GENE_ID):
        return "rows"
    return "columns" if is_like(corner, PERSON_ID) else None
