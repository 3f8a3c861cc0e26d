"""A finished run, as its folder holds it."""

import html
import json
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from harness.errors import InputError, listing
from harness.option_types import as_path
from harness.reporting.folder import RunFolder
from harness.results.columns import RUN_TABLES
from harness.results.leaderboard import ranked
from harness.results.record import RunRecord
from harness.results.tables import read_table


@dataclass(init=False, unsafe_hash=True)
class Results:
    folder: Path

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = as_path(folder, "folder")

    def __fspath__(self) -> str:
        return str(self.folder)

    @cached_property
    def record(self) -> dict[str, Any]:
        """The content of run.json."""
        return json.loads(self.file("run.json").read_bytes())

    @cached_property
    def details(self) -> RunRecord:
        """The same, with fields."""
        return RunFolder(self.folder).record

    def table(self, name: str, task: str | None = None) -> pd.DataFrame:
        """Any table by its name, such as "timings" or "tuning". Name the task if there are several of a kind."""
        per_task = (self.folder / name).is_dir()
        file = self.file(f"{name}/{self.task_name(task)}.tsv" if per_task else f"{name}.tsv")
        return read_table(file, RUN_TABLES.get(name))

    @cached_property
    def summary(self) -> pd.DataFrame:
        return self.table("summary")

    @property
    def metrics(self) -> pd.DataFrame:
        return self.table("metrics")

    @property
    def failures(self) -> pd.DataFrame:
        return self.table("failures")

    def predictions(self, task: str | None = None) -> pd.DataFrame:
        return self.table("predictions", task)

    def leaderboard(self, task: str | None = None, metric: str | None = None) -> pd.DataFrame:
        """A task's models, best first."""
        task = self.task_name(task)
        analyses = list(self.details.tasks[task].analyses)  # the technical model is in none of them
        summary = self.summary[(self.summary["task"] == task) & self.summary["analysis"].isin(analyses)]
        if metric and metric not in (scored := list(summary["metric"].unique())):
            raise InputError(
                f"The run in {self.folder} has no metric '{metric}'.", f"Choose from {listing(scored, 40)}."
            )
        return ranked(summary, metric or self.details.tasks[task].metric)

    def _repr_html_(self) -> str:
        """A notebook shows each task's leaderboard."""
        boards = (
            self.leaderboard(task).to_html(index=False, float_format="{:.3f}".format) for task in self.details.tasks
        )
        warnings = (f"<p><b>Warning:</b> {html.escape(text)}</p>" for text in self.details.warnings)
        return "".join([*warnings, *boards])

    def task_name(self, task: str | None) -> str:
        tasks = list(self.details.tasks)
        if task in tasks or (task is None and len(tasks) == 1):
            return task or tasks[0]
        raise InputError(
            f"The run in {self.folder} has the tasks {listing(tasks)}.", "Name one of them, as with --task."
        )

    def file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise InputError(f"{self.folder} has no {name}.", "Name the output folder of a run that makes it.")
        return self.folder / name
