"""A run's folder, read with care: users open these tables in spreadsheets, and copy some of them."""

import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from harness.errors import InputError, listing
from harness.results.record import FORMAT_VERSION
from harness.results.tables import MODEL, TEXT_COLUMNS, read_table

_REMEDY = "Run the study again with the same -o: stored fits are reused, and the tables are written anew."


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        if not (path / "run.json").is_file():
            raise InputError(f"{path} is no run: it has no run.json.", "Name the output folder of `harness run`.")

    @cached_property
    def record(self) -> dict[str, Any]:
        try:
            record = json.loads((self.path / "run.json").read_bytes())
        except (OSError, ValueError) as error:
            raise self.damaged("run.json", str(error)) from None
        if not isinstance(record, dict) or record.get("format_version") != FORMAT_VERSION:
            raise self.damaged("run.json", f"its format_version is not {FORMAT_VERSION}")
        return record

    @cached_property
    def summary(self) -> pd.DataFrame:
        return self.table("summary.tsv", [*MODEL, "metric", "mean", "ci_low", "ci_high", "splits", "failed"])

    def table(self, name: str, columns: Iterable[str]) -> pd.DataFrame:
        try:
            table = read_table(self.path / name)
        except (OSError, ValueError) as error:
            raise self.damaged(name, str(getattr(error, "strerror", error)).strip()) from None
        if absent := [column for column in columns if column not in table]:
            raise self.damaged(name, f"it lacks the columns {listing(absent)}")
        for column in set(columns) - TEXT_COLUMNS:
            if len(table) and not pd.api.types.is_numeric_dtype(table[column]):
                raise self.damaged(name, f"its column '{column}' holds something other than numbers")
        return table

    def damaged(self, name: str, cause: str) -> InputError:
        return InputError(f"Cannot read {self.path / name}: {cause}.", _REMEDY)
