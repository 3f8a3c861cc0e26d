"""What a plugin's functions get and give."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

_serial = itertools.count()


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
    all_labels: Sequence[str] | None = None  # for each row of `values`, if the manifest has `feature_names`
    all_assays: np.ndarray | None = None  # for each row of `values`; None if there is one assay
    all_relative: np.ndarray | None = None  # for each row of `values`; None if no row is relative

    @classmethod
    def of_matrix(cls, matrix: np.ndarray, covariate: np.ndarray | None = None) -> "Features":
        """Features made in the worker from samples x columns. Each gets a `source` of its own."""
        count = matrix.shape[1]
        flags = np.zeros(count, dtype=bool) if covariate is None else covariate
        return cls(f"made-{next(_serial)}", np.ascontiguousarray(matrix.T), flags, np.arange(count, dtype=np.int32))

    def take(self, samples: np.ndarray) -> "Features":
        """The selected features of some samples."""
        labels = None if self.all_labels is None else self.labels
        made = Features.of_matrix(self.matrix[samples], self.covariate)
        return replace(made, all_labels=labels, all_assays=self.assay, all_relative=self.relative)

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
    def assay(self) -> np.ndarray:
        """For each column of `matrix`, the number of its assay, from 0. A covariate has -1."""
        return np.where(self.covariate, -1, 0) if self.all_assays is None else self.all_assays[self.rows]

    @property
    def relative(self) -> np.ndarray:
        """For each column of `matrix`, whether it is a logarithm from which the sample's size factor was removed.

        Weights that sum to 0 over such columns of one assay cancel the size factor, and so need no other feature.
        """
        return np.zeros(len(self.rows), dtype=bool) if self.all_relative is None else self.all_relative[self.rows]

    @property
    def names(self) -> list[str]:
        """For each column of `matrix`, a name that is safe in any language."""
        return [f"f{row}" for row in self.rows]

    @property
    def labels(self) -> list[str]:
        """For each column of `matrix`, the user's name for it, such as a gene symbol."""
        if self.all_labels is None:
            raise ValueError("the features' names are sent only to algorithms with `feature_names: true`")
        return [self.all_labels[row] for row in self.rows]


@dataclass(frozen=True, eq=False)
class Classes:
    kind: ClassVar[str] = "class"
    names: tuple[str, ...]  # safe names; each occurs in the training rows
    codes: np.ndarray  # per sample, an index into `names`

    def take(self, samples: np.ndarray) -> "Classes":
        """The outcome of some samples. Classes that they lack are dropped, so codes may change."""
        present, codes = np.unique(self.codes[samples], return_inverse=True)
        return Classes(tuple(self.names[code] for code in present), codes.astype(np.int32))


@dataclass(frozen=True, eq=False)
class Survival:
    kind: ClassVar[str] = "survival"
    time: np.ndarray  # may hold 0
    event: np.ndarray  # bool

    def take(self, samples: np.ndarray) -> "Survival":
        return Survival(self.time[samples], self.event[samples])


@dataclass(frozen=True, eq=False)
class Regression:
    kind: ClassVar[str] = "regression"
    values: np.ndarray

    def take(self, samples: np.ndarray) -> "Regression":
        return Regression(self.values[samples])


Outcome = Classes | Survival | Regression


@dataclass(frozen=True, eq=False)
class Fit:
    """A request to train or to rank."""

    algorithm: Algorithm
    parameters: dict[str, Any]  # every declared parameter, defaults filled in
    seed: int  # 1 to 2**31 - 1
    features: Features
    outcome: Outcome
    depth: int | None = None  # rank only: how many features a greedy ranker must pick
    groups: np.ndarray | None = None  # per sample; samples with the same number, such as a patient's, share a fold
    preselected: bool = False  # a ranker chose `features.selection` from all of `features.values`, by this outcome

    def take(self, samples: np.ndarray) -> "Fit":
        """The same request on some of its samples."""
        groups = None if self.groups is None else self.groups[samples]
        features, outcome = self.features.take(samples), self.outcome.take(samples)
        return replace(self, features=features, outcome=outcome, groups=groups, preselected=False)


@dataclass(frozen=True, eq=False)
class Uncalibrated:
    """What `train` returns for a model that has decision values but no probabilities, such as an SVM.

    The SDK then calls `train` on folds and `decide` in place of `predict`. All other functions get `model` itself.
    """

    model: Any
    keeps_labels: bool = False  # never move the library's boundary between classes, even where another is better


@dataclass(frozen=True, eq=False)
class Query:
    """A request to predict. Its features are those of training, in the same order."""

    algorithm: Algorithm
    features: Features
    classes: tuple[str, ...] = ()  # class outcomes: the training classes
    times: np.ndarray | None = None  # survival outcomes: where to evaluate the curves, ascending

    @property
    def kind(self) -> str:
        return "class" if self.classes else "regression" if self.times is None else "survival"


@dataclass(frozen=True, eq=False)
class ClassPrediction:
    probabilities: np.ndarray  # samples x classes, in the order of `Classes.names`
    codes: np.ndarray | None = None  # the library's own labels; by default the most probable class


@dataclass(frozen=True, eq=False)
class SurvivalPrediction:
    risk: np.ndarray  # higher is earlier
    curves: np.ndarray  # samples x `Query.times`: the probability of being event-free


@dataclass(frozen=True, eq=False)
class RegressionPrediction:
    values: np.ndarray


Prediction = ClassPrediction | SurvivalPrediction | RegressionPrediction


@dataclass(frozen=True, eq=False)
class Explanation:
    """What a model uses, for each column of the training matrix.

    Give `coefficients` only if `matrix @ coefficients + intercepts` reproduces `predict`: as the log odds of the second
    class, the logits of several classes, the risk, or the predicted value.
    """

    importance: np.ndarray | None = None  # a larger size is more important; a sign, if any, is the direction
    coefficients: np.ndarray | None = None  # columns x 1, or columns x classes if there are over two
    intercepts: np.ndarray | None = None  # one for each column of `coefficients`


@dataclass(frozen=True, eq=False)
class Ranking:
    """Columns of `Features.matrix`, best first. Scores never rise; the harness shuffles equal ones."""

    columns: np.ndarray
    scores: np.ndarray
    p_values: np.ndarray | None = None  # of a ranker that is a test, in the order of `columns`

    @classmethod
    def by_score(cls, scores: np.ndarray, p_values: np.ndarray | None = None) -> "Ranking":
        """From one score per column: larger is better, and NaN is no score."""
        scores = np.asarray(scores, dtype=np.float64)
        scored = np.flatnonzero(~np.isnan(scores))
        columns = scored[np.argsort(-scores[scored], kind="stable")]
        return cls(columns, np.nan_to_num(scores[columns]), None if p_values is None else np.asarray(p_values)[columns])

    @classmethod
    def in_order(cls, columns: np.ndarray) -> "Ranking":
        """From an order of selection. The scores are 1, 1/2, 1/3 and so on, whatever the depth."""
        return cls(np.asarray(columns), 1.0 / np.arange(1, len(columns) + 1))
