"""What a plugin's functions get and give."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Algorithm:
    id: str
    role: str  # "learner" or "ranker"
    implementation: Any  # the manifest entry's `implementation`, untouched


@dataclass(frozen=True, eq=False)
class Features:
    """The features that a request selects from a features file. No value is missing."""

    source: str  # the file's name: within one worker's life, the same name means the same content
    values: np.ndarray  # the whole file, features x samples, read-only
    is_covariate: np.ndarray  # for each row of `values`
    selection: np.ndarray  # the selected rows of `values`, best ranked first

    @cached_property
    def rows(self) -> np.ndarray:
        """For each column of `matrix`, its row of `values`. File order, so that rank cannot sway a learner."""
        return np.sort(self.selection)

    @cached_property
    def matrix(self) -> np.ndarray:
        """Samples x selected features, column-major and possibly read-only."""
        return self.values.T if len(self.selection) == len(self.values) else self.values[self.rows].T

    @property
    def covariate(self) -> np.ndarray:
        """For each column of `matrix`, whether it is a clinical covariate."""
        return self.is_covariate[self.rows]

    @property
    def names(self) -> list[str]:
        """For each column of `matrix`, a name that is safe in any language."""
        return [f"f{row}" for row in self.rows]


@dataclass(frozen=True, eq=False)
class Classes:
    names: tuple[str, ...]  # safe names; each occurs in the training rows
    codes: np.ndarray  # per sample, an index into `names`


@dataclass(frozen=True, eq=False)
class Survival:
    time: np.ndarray  # may hold 0
    event: np.ndarray  # bool


@dataclass(frozen=True, eq=False)
class Fit:
    """A request to train or to rank."""

    algorithm: Algorithm
    parameters: dict[str, Any]  # every declared parameter, defaults filled in
    seed: int  # 1 to 2**31 - 1
    features: Features
    outcome: Classes | Survival
    depth: int | None = None  # rank only: how many features a greedy ranker must pick


@dataclass(frozen=True, eq=False)
class Query:
    """A request to predict. Its features are those of training, in the same order."""

    algorithm: Algorithm
    features: Features
    classes: tuple[str, ...] = ()  # class outcomes: the training classes
    times: np.ndarray | None = None  # survival outcomes: where to evaluate the curves, ascending


@dataclass(frozen=True, eq=False)
class ClassPrediction:
    probabilities: np.ndarray  # samples x classes, in the order of `Classes.names`
    codes: np.ndarray | None = None  # the library's own labels; by default the most probable class


@dataclass(frozen=True, eq=False)
class SurvivalPrediction:
    risk: np.ndarray  # higher is earlier
    curves: np.ndarray  # samples x `Query.times`: the probability of being event-free


@dataclass(frozen=True, eq=False)
class Ranking:
    """Columns of `Features.matrix`, best first. Scores never rise; the harness shuffles equal ones."""

    columns: np.ndarray
    scores: np.ndarray

    @classmethod
    def by_score(cls, scores: np.ndarray) -> "Ranking":
        """From one score per column: larger is better, and NaN is no score."""
        scores = np.asarray(scores, dtype=np.float64)
        scored = np.flatnonzero(~np.isnan(scores))
        columns = scored[np.argsort(-scores[scored], kind="stable")]
        return cls(columns, np.nan_to_num(scores[columns]))

    @classmethod
    def in_order(cls, columns: np.ndarray) -> "Ranking":
        """From an order of selection. The scores are 1, 1/2, 1/3 and so on, whatever the depth."""
        return cls(np.asarray(columns), 1.0 / np.arange(1, len(columns) + 1))
