"""A folder of results, read with care: users open these tables in spreadsheets, and copy some of them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import pandas as pd
from pydantic import ValidationError

from harness.errors import InputError, listing
from harness.reporting import migration
from harness.results.columns import RUN_TABLES, Table
from harness.results.record import Record, RunRecord
from harness.results.tables import read_table

R = TypeVar("R", bound=Record)


class Folder:
    def __init__(self, path: Path, declared: Mapping[str, Table], remedy: str) -> None:
        self.path, self._declared, self._remedy = path, declared, remedy
        self._tables: dict[str, pd.DataFrame] = {}

    def table(self, name: str) -> pd.DataFrame:
        """A table that all tasks share."""
        if name not in self._tables:
            self._tables[name] = self.read(name)
        return self._tables[name]

    def read(self, name: str, task: str = "", texts: Sequence[str] = (), numbers: Sequence[str] = ()) -> pd.DataFrame:
        """A table, or the task's own file of it. It must have the further columns named, too."""
        file = f"{name}/{task}.tsv" if task else f"{name}.tsv"
        declared = self._declared[name]
        kinds = {**declared.columns, **dict.fromkeys(texts, str), **dict.fromkeys(numbers, float)}
        if declared.optional and not (self.path / file).exists():
            return pd.DataFrame(columns=list(kinds))
        try:
            table = read_table(self.path / file, declared)
        except (OSError, ValueError) as error:
            raise self.damaged(file, _cause(error)) from None
        table = table.assign(**{column: value for column, value in declared.added.items() if column not in table})
        table = table.assign(
            **{new: table.get(new, table[old]) for new, old in declared.formerly.items() if old in table}
        )
        if absent := [column for column in kinds if column not in table]:
            raise self.damaged(file, f"it lacks the columns {listing(absent)}")
        for column in (column for column, kind in kinds.items() if kind is float):
            try:
                table[column] = pd.to_numeric(table[column])
            except ValueError:
                raise self.damaged(file, f"its column '{column}' holds something other than numbers") from None
        if "assay" in table and "feature" in table:  # on a page, the same gene in two assays needs two names
            table["feature"] = table["feature"].where(
                table["assay"] == "", table["feature"] + " (" + table["assay"] + ")"
            )
        return table

    def document(self, file: str, record: type[R]) -> R:
        try:
            return record.model_validate_json((self.path / file).read_bytes())
        except OSError as error:
            raise self.damaged(file, _cause(error)) from None
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            raise self.damaged(file, f"{problem['msg']} (at {place})" if place else problem["msg"]) from None

    def damaged(self, file: str, cause: str) -> InputError:
        return InputError(f"Cannot read {self.path / file}: {cause}.", self._remedy)


class RunFolder(Folder):
    def __init__(self, path: Path) -> None:
        if not (path / "run.json").is_file():
            raise InputError(f"{path} is no run: it has no run.json.", "Name the output folder of `harness run`.")
        super().__init__(
            path,
            RUN_TABLES,
            "Run the study again with the same -o: stored fits are reused, and the tables are written anew.",
        )
        self.record = migration.complete_run(self.document("run.json", RunRecord))


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", error)).strip().rstrip(".")
