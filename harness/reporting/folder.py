"""A folder of results, read with care: users open these tables in spreadsheets, and copy some of them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from harness.documents import schema_problem
from harness.errors import InputError, listing
from harness.reporting import migration
from harness.results.tables import MODEL, NAME, OTHER, TEXT_COLUMNS, read_table

Record = dict[str, Any]

_INTERVAL = ["ci_low", "ci_high"]
# What the report uses of each table. Those with no `task` column have a file for each task, or span the tasks.
_COLUMNS = {
    "summary": [*MODEL, "metric", "mean", *_INTERVAL, "splits", "failed"],
    "metrics": [*MODEL, "split", "metric", "value"],
    "winner": [
        *MODEL,
        "apparent",
        "corrected",
        *_INTERVAL,
        "splits",
        "beats_baseline",
        "corrected_note",
        "baseline_note",
    ],
    "comparisons": [*MODEL, "against", *OTHER, "difference", *_INTERVAL, "p_holm", "splits", "failed", "verdict"],
    "permutations": [*MODEL, "metric", "observed", "null_mean", "permutations", "p_value", "p_adjusted"],
    "timings": [*MODEL, "tune_seconds", "rank_seconds", "train_seconds", "predict_seconds"],
    "failures": [*MODEL, "inner_split", "status", "message"],
    "stability": [*MODEL, "split", "sma_count"],
    "similarity": ["task", "ranker", "other_ranker", "ordered_list"],
    "wins": [*NAME, *OTHER, "metric", "wins", "ties"],
    "predictions": ["sample"],
    "tuning": [*NAME, "parameters", "num_features", "inner_score"],
    "rankings": ["analysis", "ranker", "rank", "feature", "mean_rank", "parameters"],
    "selected": [*NAME, "feature", "times_selected"],
    "brier": [*NAME, "time", "brier"],
    "calibration": [*NAME, "time", "quarter", "expected", "observed"],
    "curves": ["sample", "time", "survival"],
}
# Only some runs have these. One that is absent reads as empty.
_OPTIONAL = {
    "mean_ranks": [
        *(*NAME, *OTHER, "metric", "mean_rank", "tasks", "datasets"),
        *("wins", "ties", "losses", "p_holm", "dataset_rank", "verdict"),
    ],
    "friedman": ["metric", "p_value", "critical_difference"],
    "gains": [*MODEL, *OTHER, "gain", "metric", "difference", *_INTERVAL, "splits"],
    "fit_warnings": [*MODEL, "warning", "fits"],
    "patients": ["subgroup", "variable", "statistic", "level", "count", "share", "quartile_1", "median", "quartile_3"],
    "importance": ["feature", "importance", "direction"],
    "associations": ["feature", "correlation", "direction"],
    "gene_sets": ["gene_set", "size", "overlap", "p_value", "fdr", "genes"],
    "cohorts": [*NAME, "cohort", "samples", "metric", "value", *_INTERVAL],
    "components": ["stage", "sample", "outcome", "batch", "pc1", "pc2", "pc1_share", "pc2_share"],
    "scores": ["metric", "value", *_INTERVAL, "samples", "baseline"],
    "shift": ["feature", "training_mean", "cohort_mean", "shift"],
}


class Folder:
    def __init__(self, path: Path, remedy: str) -> None:
        self.path, self._remedy = path, remedy
        self._tables: dict[str, pd.DataFrame] = {}

    def table(self, name: str) -> pd.DataFrame:
        """A table that all tasks share."""
        if name not in self._tables:
            self._tables[name] = self.read(name)
        return self._tables[name]

    def read(self, name: str, task: str = "", texts: Sequence[str] = (), numbers: Sequence[str] = ()) -> pd.DataFrame:
        """A table, or the task's own file of it. It must have the further columns named, too."""
        file = f"{name}/{task}.tsv" if task else f"{name}.tsv"
        columns = [*(_COLUMNS | _OPTIONAL)[name], *texts, *numbers]
        if name in _OPTIONAL and not (self.path / file).exists():
            return pd.DataFrame(columns=columns)
        try:
            table = read_table(self.path / file)
        except (OSError, ValueError) as error:
            raise self.damaged(file, _cause(error)) from None
        table = table.assign(**{key: old for key, old in migration.COLUMNS.get(name, {}).items() if key not in table})
        if absent := [column for column in columns if column not in table]:
            raise self.damaged(file, f"it lacks the columns {listing(absent)}")
        for column in (column for column in columns if column in numbers or column not in TEXT_COLUMNS):
            try:
                table[column] = pd.to_numeric(table[column])
            except ValueError:
                raise self.damaged(file, f"its column '{column}' holds something other than numbers") from None
        return table[columns + ["group"] * ("group" in table)]

    def document(self, name: str) -> Record:
        """A JSON record, checked against the schema of its name."""
        try:
            record = json.loads((self.path / f"{name}.json").read_bytes())
        except (OSError, ValueError) as error:
            raise self.damaged(f"{name}.json", _cause(error)) from None
        if problem := schema_problem(record, name):
            raise self.damaged(f"{name}.json", problem)
        return record

    def damaged(self, file: str, cause: str) -> InputError:
        return InputError(f"Cannot read {self.path / file}: {cause}.", self._remedy)


class RunFolder(Folder):
    def __init__(self, path: Path) -> None:
        if not (path / "run.json").is_file():
            raise InputError(f"{path} is no run: it has no run.json.", "Name the output folder of `harness run`.")
        super().__init__(
            path, "Run the study again with the same -o: stored fits are reused, and the tables are written anew."
        )
        self.record = migration.complete_run(self.document("run"))


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", error)).strip().rstrip(".")
