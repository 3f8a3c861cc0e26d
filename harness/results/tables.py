"""Result tables as TSV files. Names stay text both ways, and numbers keep every digit."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import pandas as pd

from harness.results.columns import PREDICTION_TABLES, RUN_TABLES, Table

# A table that is not declared, such as a figure's, takes its text columns from those that are.
_TEXT_COLUMNS = {"group", "assay"} | {
    name
    for table in (*RUN_TABLES.values(), *PREDICTION_TABLES.values())
    for name, kind in table.columns.items()
    if kind is str
}
# From 3.1, pandas reads numbers exactly by default, and warns of this option.
_EXACT_NUMBERS = {"float_precision": "round_trip"} if [*map(int, pd.__version__.split(".")[:2])] < [3, 1] else {}
# A spreadsheet runs such a cell as a formula, unless an apostrophe stands before it. Bare signs, as in +/-, are safe.
_FORMULA = re.compile(r"'*\s*([=@]|[+-].*\w)", re.DOTALL)
_NUMBER = re.compile(r"\s*[+-](\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?%?")


def append_table(path: Path, table: pd.DataFrame) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    is_new = not path.exists()
    with path.open("a", encoding="utf-8", newline="") as file:
        write_table(file, table, header=is_new)


def write_table(file: TextIO, table: pd.DataFrame, header: bool = True) -> None:
    _with_text(table, _escaped).to_csv(file, sep="\t", index=False, header=header, lineterminator="\n")


def read_table(path: Path, declared: Table | None = None) -> pd.DataFrame:
    """An empty text cell is "", and an empty number is NaN."""
    columns = pd.read_csv(path, sep="\t", nrows=0).columns
    kinds = dict.fromkeys(_TEXT_COLUMNS, str) | dict(declared.columns if declared else {})
    text = {name for name, kind in kinds.items() if kind is str}
    if any(name.startswith("prob_") for name in columns):  # Beside probabilities, these two are class labels.
        text |= {"truth", "predicted"}
    table = pd.read_csv(
        path,
        sep="\t",
        dtype={column: str for column in columns if column in text},
        keep_default_na=False,
        na_values={column: [""] for column in columns if column not in text},
        **_EXACT_NUMBERS,
    )
    return _with_text(table, lambda cell: cell[1:] if cell.startswith("'") and _is_formula(cell) else cell)


def _is_formula(cell: str) -> bool:
    """Apostrophes in front are passed over, so that a name which already has one comes back unchanged too."""
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell.lstrip("'"))


def _escaped(cell: str) -> str:
    return f"'{cell}" if _is_formula(cell) else cell


def _with_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    """Apply a change, which leaves nearly every text alone, to the header and the text cells."""
    table = table.rename(columns=change)
    for name in (name for name, dtype in table.dtypes.items() if dtype.kind == "O"):
        cells = (cell for cell in table[name].unique().tolist() if isinstance(cell, str) and not cell[:1].isalnum())
        if changed := {cell: new for cell in cells if (new := change(cell)) != cell}:
            table[name] = table[name].map(lambda cell, changed=changed: changed.get(cell, cell))
    return table
