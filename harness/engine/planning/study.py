"""A study: tasks x analyses, with one resampling design."""

from dataclasses import dataclass, field
from typing import Any

from harness.data.spec import TaskSpec

BASELINE = "baseline"
NO_RANKER = "none"

# Algorithm id or glob -> parameter -> values
Parameters = dict[str, dict[str, list[Any]]]


@dataclass(frozen=True)
class Analysis:
    name: str = "main"
    predictors: str | None = None  # None: `both` where a task names covariates, otherwise `genes`
    algorithms: tuple[str, ...] = ()
    param: Parameters = field(default_factory=dict)
    tune: bool = False
    tune_budget: int | None = None
    metric: str | None = None
    rankers: tuple[str, ...] = ()
    ranker_param: Parameters = field(default_factory=dict)
    num_features: tuple[str, ...] = ("10", "100", "1000")
    rank_covariates: bool = False
    scale: str = "none"
    iterations: int | None = None
    inner_iterations: int | None = None
    inner_folds: int | None = None


@dataclass(frozen=True)
class Study:
    name: str
    tasks: tuple[TaskSpec, ...]
    analyses: tuple[Analysis, ...]
    seed: int = 1
    train_proportion: float = 2 / 3
    folds: int | None = None
    control: str = BASELINE
    permutations: int = 0


def outcome_kind(spec: TaskSpec) -> str:
    return "survival" if (spec.time or spec.event) and spec.horizon is None else "class"
