"""A published gene signature: a list of genes, or genes with their weights."""

import csv
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.data.names import GENE_ID, GENE_SYMBOL, is_like, repeated
from harness.data.readers import lines_of
from harness.data.readers.gene_lists import read_gene_list
from harness.errors import InputError, listing

_WEIGHT = r"^(?!mol).*weight|coef|^(betas?|w|estimates?|loadings?)$"
_GENE = f"{GENE_ID}|{GENE_SYMBOL}|^id$"
_INTERCEPT = r"^\(?(intercept|constant)\)?$"
_MOST_POINTS = 100  # a score may give each gene whole points, but larger whole numbers are ids, such as Entrez's


@dataclass(frozen=True)
class ListedGenes:
    names: tuple[str, ...]
    weights: tuple[float, ...] = ()  # none, or one for each name
    other_numbers: tuple[str, ...] = ()  # the headings of columns of numbers that were not taken for weights


def read_signature(source: Path | Sequence[str] | Mapping[str, float]) -> ListedGenes:
    if isinstance(source, Mapping):
        return ListedGenes(tuple(source), tuple(source.values()))
    if not isinstance(source, Path):
        return ListedGenes(tuple(dict.fromkeys(source)))
    header, rows = _table(source)
    numeric = [
        column for column in range(len(header)) if rows and all(_number(row[column]) is not None for row in rows)
    ]
    columns = [
        column for column, heading in enumerate(header) if is_like(heading, _WEIGHT) and not is_like(heading, _GENE)
    ]
    # Without a heading for the genes, as R and pandas write a named vector, a second column of numbers is the weights.
    if not columns and len(header) == 2 and not header[0] and _could_be_weights([row[1] for row in rows]):
        columns = [1]
    if len(header) < 2 or not columns:
        unused = (header[column] for column in numeric if header[column] and not is_like(header[column], _GENE))
        return ListedGenes(read_gene_list(source), other_numbers=tuple(unused))
    if len(columns) > 1:
        raise InputError(
            f"{source} has several columns of weights: {listing([header[column] for column in columns])}.", "Keep one."
        )
    others = [column for column in range(len(header)) if column != columns[0]]
    name_column = min(others, key=lambda column: (not is_like(header[column], _GENE), column in numeric))
    return _weighted(source, [(row[name_column], row[columns[0]]) for row in rows])


def _table(path: Path) -> tuple[list[str], list[list[str]]]:
    """The header, which is blank if the file has none, and the rows, all of one length."""
    texts = [text.strip("\r\n ") for _, text in lines_of(path) if text.strip("\t,; \r\n") and not text.startswith("#")]
    separator = next((mark for mark in "\t;," if mark in "".join(texts[:2])), " ")
    rows = [[cell.strip() for cell in row] for row in csv.reader(texts, delimiter=separator, skipinitialspace=True)]
    if len(rows) > 1 and len(rows[0]) == len(rows[1]) - 1:
        rows[0].insert(0, "")  # R gives the row names no heading
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows]
    if not rows or (rows[0][0] and _number(rows[0][-1]) is not None):
        return [""] * width, rows
    return rows[0], rows[1:]


def _weighted(path: Path, cells: list[tuple[str, str]]) -> ListedGenes:
    cells = [(name, text) for name, text in cells if name and not is_like(name, _INTERCEPT)]
    if twice := repeated([name for name, _ in cells]):
        raise InputError(f"{path} has more than one weight for {listing(twice, 3)}.", "Give each gene one row.")
    weights = {}
    for name, text in cells:
        if (weight := _number(text)) is None:
            raise InputError(
                f"In {path}, the weight of {name} is {text!r}, which is no number.",
                "Give every gene a weight, or remove the column to have the genes refitted.",
            )
        if weight:
            weights[name] = weight
    if not weights:
        raise InputError(f"{path} gives no gene a weight other than 0.", "Check the column of weights.")
    return ListedGenes(tuple(weights), tuple(weights.values()))


def _number(text: str) -> float | None:
    """Weights are often copied from a paper, with its minus signs, or saved with decimal commas."""
    try:
        value = float(text.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-").replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _could_be_weights(texts: list[str]) -> bool:
    numbers = [text for text in texts if _number(text) is not None]
    are_ids = all(text.isdecimal() for text in numbers) and any(int(text) > _MOST_POINTS for text in numbers)
    return bool(numbers) and not are_ids
