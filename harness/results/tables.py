"""Result tables as TSV files. Names stay text both ways, and numbers keep every digit."""

from pathlib import Path

import pandas as pd

NAME = ["analysis", "algorithm", "ranker"]  # of a model within its task
MODEL = ["task", *NAME]
OTHER = [f"other_{column}" for column in NAME]  # of the model that it is compared with
TEXT_COLUMNS = {
    *MODEL,
    *("sample", "feature", "truth", "predicted", "role", "metric", "parameters", "status", "message", "log"),
    *(*OTHER, "against", "group"),
}
# From 3.1, pandas reads numbers exactly by default, and warns of this option.
_EXACT_NUMBERS = {"float_precision": "round_trip"} if [*map(int, pd.__version__.split(".")[:2])] < [3, 1] else {}


def append_table(path: Path, table: pd.DataFrame) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path, sep="\t", index=False, mode="a", header=not path.exists(), lineterminator="\n", encoding="utf-8")


def read_table(path: Path) -> pd.DataFrame:
    """An empty text cell is "", and an empty number is NaN."""
    columns = pd.read_csv(path, sep="\t", nrows=0).columns
    return pd.read_csv(
        path,
        sep="\t",
        dtype={column: str for column in columns if column in TEXT_COLUMNS},
        keep_default_na=False,
        na_values={column: [""] for column in columns if column not in TEXT_COLUMNS},
        **_EXACT_NUMBERS,
    )
