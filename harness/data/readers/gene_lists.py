"""Lists of gene names, and GMT files of gene sets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.data.cells import MISSING_WORDS
from harness.data.genes import stem
from harness.data.ids import is_row_numbers
from harness.data.names import GENE_ID, GENE_SYMBOL, UNNAMED, is_like
from harness.data.readers import lines_of
from harness.errors import InputError

_CELL = re.compile(r' *(?:"([^"]*)"(?: *[\t,;]| +|$)|([^\t,;]*)(?:[\t,;]|$))')


def read_gene_list(path: Path, across: bool = False) -> tuple[str, ...]:
    """The names of a file that has one a line, or a column of them in a table, or all of them on one line.

    `across` takes them from a table's header instead.
    """
    texts = [text.strip("\n ") for _, text in lines_of(path) if text.strip("\t,; \n") and not text.startswith("#")]
    texts = texts[:1] if across else texts
    rows = [[(quoted or plain).strip() for quoted, plain in _CELL.findall(text)[:-1]] for text in texts]
    if across:
        return _distinct(rows[0][1:])
    if len(rows) == 1:
        rows = [[name] for cell in rows[0] for name in cell.split()]
    if len(rows) > 1 and len(rows[0]) == len(rows[1]) - 1 and rows[1][0].isdecimal():
        rows[0].insert(0, "")  # R gives the row numbers no heading
    heading = f"{GENE_ID}|{GENE_SYMBOL}|^id$"
    top = next((position for position, row in enumerate(rows[:5]) if any(is_like(cell, heading) for cell in row)), 0)
    header, *body = rows[top:] or [[""]]
    column = next((position for position, cell in enumerate(header) if is_like(cell, heading)), 0)
    if (
        len(header) > 1
        and body
        and not column
        and is_row_numbers(header[0], [row[0] for row in body], has_named_ids=True)
    ):
        column = 1
    names = [row[column] for row in [header, *body] if len(row) > column]
    if is_like(names[0], f"{heading}|{UNNAMED}"):
        names = names[1:]
    if not (found := _distinct(names)):
        raise InputError(f"{path} names no gene.", "Write one name on each line.")
    return found


def read_gmt(path: Path) -> dict[str, tuple[str, ...]]:
    """Each line has a set's name, a description and its genes, with tabs between them."""
    sets: dict[str, tuple[str, ...]] = {}
    for number, text in lines_of(path):
        name, *cells = (cell.strip().strip('"') for cell in text.split("\t"))
        if not (name or any(cells)) or name.startswith("#"):
            continue
        if not name or len(cells) < 2:
            raise InputError(
                f"{path} is no GMT file: line {number} lacks a set's name, its description or its genes.",
                "Give each set a line with those three, and tabs between all cells.",
            )
        # Enrichr writes a weight after each gene, as in TP53,1.0.
        genes = _distinct(re.sub(r",[\d.]+$", "", cell) for cell in cells[1:])
        if set(sets.setdefault(name, genes)) != set(genes):
            raise InputError(f"{path} has a second set called {name!r}, on line {number}.", "Rename one of them.")
    if not sets:
        raise InputError(f"{path} holds no gene set.", "Check the path, or copy the file again.")
    return sets


def find_listed(names: Iterable[str], features: Sequence[str]) -> dict[str, list[int]]:
    """For each listed name that the features have, its positions: all its repeats, in any Ensembl version."""
    exact = {name: position for position, name in enumerate(features)}
    by_stem = defaultdict(list)
    for position, name in enumerate(features):
        by_stem[stem(name)].append(position)
    found = {name: [exact[name]] if "#" in name and name in exact else by_stem.get(stem(name), []) for name in names}
    return {name: positions for name, positions in found.items() if positions}


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name in names if name.casefold() not in MISSING_WORDS))
