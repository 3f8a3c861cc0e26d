"""A run's folder, read with care: users open these tables in spreadsheets, and copy some of them."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from harness.documents import schema_problem
from harness.errors import InputError, listing
from harness.results.tables import MODEL, NAME, OTHER, TEXT_COLUMNS, read_table

# What the report uses of each table. Those with no `task` column have a file for each task, or span the tasks.
_COLUMNS = {
    "summary": [*MODEL, "metric", "mean", "ci_low", "ci_high", "splits", "failed"],
    "metrics": [*MODEL, "split", "metric", "value"],
    "winner": [*MODEL, "apparent", "corrected", "ci_low", "ci_high", "candidates", "splits"],
    "gains": [*MODEL, *OTHER, "gain", "metric", "difference", "ci_low", "ci_high", "splits"],
    "comparisons": [*MODEL, "against", *OTHER, "difference", "ci_low", "ci_high", "p_holm", "splits", "failed"],
    "permutations": [*MODEL, "metric", "observed", "null_mean", "permutations", "p_value", "p_adjusted"],
    "timings": [*MODEL, "tune_seconds", "rank_seconds", "train_seconds", "predict_seconds"],
    "failures": [*MODEL, "inner_split", "status", "message"],
    "stability": [*MODEL, "split", "sma_count"],
    "similarity": ["task", "ranker", "other_ranker", "ordered_list"],
    "mean_ranks": [
        *NAME,
        *OTHER,
        "metric",
        "mean_rank",
        "tasks",
        "datasets",
        "wins",
        "ties",
        "losses",
        "median_difference",
        "p_holm",
    ],
    "wins": [*NAME, *OTHER, "metric", "wins", "ties"],
    "friedman": ["metric", "p_value"],
    "predictions": [*NAME, "split", "sample"],
    "tuning": [*NAME, "parameters", "num_features", "inner_score"],
    "rankings": ["analysis", "ranker", "rank", "feature", "mean_rank", "parameters"],
    "selected": [*NAME, "feature", "times_selected"],
    "brier": [*NAME, "time", "brier"],
    "calibration": [*NAME, "time", "quarter", "expected", "observed"],
}


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._tables: dict[str, pd.DataFrame] = {}
        if not (path / "run.json").is_file():
            raise InputError(f"{path} is no run: it has no run.json.", "Name the output folder of `harness run`.")
        try:
            self.record: dict[str, Any] = json.loads((path / "run.json").read_bytes())
        except (OSError, ValueError) as error:
            raise self.damaged("run.json", _cause(error)) from None
        if problem := schema_problem(self.record, "run"):
            raise self.damaged("run.json", problem)

    def has(self, name: str) -> bool:
        return (self.path / f"{name}.tsv").exists()

    def table(self, name: str) -> pd.DataFrame:
        """A table that all tasks share."""
        if name not in self._tables:
            self._tables[name] = self._read(f"{name}.tsv", _COLUMNS[name])
        return self._tables[name]

    def task_table(self, name: str, task: str, more_columns: Iterable[str] = ()) -> pd.DataFrame:
        return self._read(f"{name}/{task}.tsv", [*_COLUMNS[name], *more_columns])

    def damaged(self, file: str, cause: str) -> InputError:
        return InputError(
            f"Cannot read {self.path / file}: {cause}.",
            "Run the study again with the same -o: stored fits are reused, and the tables are written anew.",
        )

    def _read(self, file: str, columns: list[str]) -> pd.DataFrame:
        try:
            table = read_table(self.path / file)
        except (OSError, ValueError) as error:
            raise self.damaged(file, _cause(error)) from None
        if absent := [column for column in columns if column not in table]:
            raise self.damaged(file, f"it lacks the columns {listing(absent)}")
        for column in (column for column in columns if column not in TEXT_COLUMNS):
            try:
                table[column] = pd.to_numeric(table[column])
            except ValueError:
                raise self.damaged(file, f"its column '{column}' holds something other than numbers") from None
        return table[columns]


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", error)).strip().rstrip(".")
