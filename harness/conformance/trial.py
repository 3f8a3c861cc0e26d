"""Small made-up tasks with a planted signal, and one algorithm on trial against them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from harness.conformance.bench import Bench
from harness.outcomes.base import Outcome, Prediction
from harness.workers.calls import FeatureOrder
from harness.workers.manifest import Algorithm

TRAIN, TEST, FEATURES = 90, 60, 12
PLANTED = (3, 7, 10)
_LEAST_EASY_SCORE = 0.7


class CheckFailed(Exception):
    pass


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise CheckFailed(otherwise)


@dataclass(frozen=True, eq=False)
class Toy:
    train: np.ndarray
    outcome: Outcome
    test: np.ndarray
    truth: Outcome
    covariates: int = 0

    @classmethod
    def of(cls, values: np.ndarray, outcome: Outcome) -> "Toy":
        """The last rows are the test rows."""
        train, test = np.split(np.arange(len(values)), [len(values) - TEST])
        outcome = outcome.with_time_grid(train)
        return cls(values[train], outcome.take(train), values[test], outcome.truth(train, test))

    def changed(self, change: Callable[[np.ndarray], np.ndarray]) -> "Toy":
        return replace(self, train=change(self.train), test=change(self.test))

    def widened(self, samples: int, features: int) -> "Toy":
        """Its first training rows, among many features of noise. As in real expression, the features' means differ."""
        random = np.random.RandomState(0)
        means = random.normal(8, 2, features)
        wide = self.changed(lambda x: means + 0.3 * np.c_[x, random.normal(size=(len(x), features - x.shape[1]))])
        return replace(wide, train=wide.train[:samples], outcome=self.outcome.take(np.arange(samples)))


@dataclass(frozen=True)
class Check:
    test: Callable[["Trial"], None]
    role: str | None = None
    needs: Callable[[Algorithm], bool] = lambda algorithm: True

    @property
    def name(self) -> str:
        return self.test.__name__

    def applies(self, algorithm: Algorithm) -> bool:
        return self.role in (None, algorithm.role) and self.needs(algorithm)


@dataclass(frozen=True)
class KindChecks:
    """What the checks need to know about a kind of outcome."""

    toy: Callable[[int], Toy]  # from a seed. The planted features rise with the second class, the risk or the value
    metric: str  # one that nears 1 on the toy
    # Whether a prediction is what follows from the samples' sums of coefficients and intercepts.
    follows_sums: Callable[[Any, np.ndarray], bool]
    checks: tuple[Check, ...]


@dataclass(eq=False)
class Trial:
    bench: Bench
    algorithm: Algorithm  # as it is for this kind of outcome
    kind: KindChecks

    @cached_property
    def toy(self) -> Toy:
        return self.kind.toy(0)

    @cached_property
    def toy_answer(self) -> Any:
        """The answer to the plain task, which most checks compare with."""
        return self.run(self.toy)

    @property
    def setting(self) -> dict[str, Any]:
        return self.algorithm.check.get("parameters", {})

    def run(self, task: Toy, **options: Any) -> Any:
        options = {"setting": self.setting, "covariates": task.covariates, **options}
        if self.algorithm.role == "ranker":
            return self.bench.rank(self.algorithm, task.train, task.outcome, **options)
        return self.bench.predict(self.algorithm, task.train, task.outcome, task.test, **options)

    def score(self, task: Toy) -> float:
        return task.truth.score(self.kind.metric, self.toy_answer if task is self.toy else self.run(task))

    def require_learned(self, task: Toy) -> None:
        score = self.score(task)
        require(score > _LEAST_EASY_SCORE, f"its {self.kind.metric} on an easy task is {score:.2f}")

    def require_explained(self, task: Toy) -> None:
        model = self.bench.save(self.algorithm, task.train, task.outcome, setting=self.setting)
        if (explanation := model.explain()) is None:
            return
        if explanation.coefficients is not None:
            sums = task.test @ explanation.coefficients + explanation.intercepts
            reproduced = self.kind.follows_sums(model.predict(task.test), sums)
            require(reproduced, "its coefficients do not reproduce its predictions")
        if explanation.importance is not None:
            top = np.abs(explanation.importance).argmax()
            require(top in PLANTED, "a feature of pure noise is the most important")
            require(task is not self.toy or explanation.importance[top] > 0, "its importances have the wrong sign")


def agree(first: np.ndarray, second: np.ndarray) -> bool:
    return first.shape == second.shape and np.allclose(first, second, rtol=0, atol=1e-6)


def numbers(answer: Prediction | FeatureOrder) -> np.ndarray:
    """An answer as one array, with a prediction's samples in rows. Labels, which rounding can flip, are left out."""
    if isinstance(answer, FeatureOrder):
        return np.concatenate([answer.order, answer.scores])
    return np.column_stack([values for values in vars(answer).values() if values.dtype.kind == "f"])
