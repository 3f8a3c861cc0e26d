"""What the user says about a task: the task flags, or one entry under `tasks` in a study file."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "Path | pd.DataFrame"


@dataclass(frozen=True, eq=False)
class TaskSpec:
    name: str = "main"
    data: tuple[Source, ...] = ()  # a path may hold wildcards
    cohorts: dict[str, Source] = field(default_factory=dict)
    clinical: tuple[Source, ...] = ()
    genes_in: str | None = None  # "rows" or "columns"; None tells from the sample ids
    target: str | None = None
    positive: str | None = None
    time: tuple[str, ...] = ()  # one column, or the time for events and then the time for the censored
    event: str | None = None
    event_value: str | None = None
    horizon: float | None = None
    covariates: tuple[str, ...] = ()
    group: str | None = None
    test_by: str | None = None
    keep: dict[str, tuple[str, ...]] = field(default_factory=dict)
    min_class_size: int | None = None
    log2: bool = False
    feature_map: Source | None = None
    categorical: tuple[str, ...] = ()  # covariates to read as text even if they hold numbers, as a model was trained
