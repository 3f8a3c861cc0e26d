"""Small made-up tasks with a planted signal, and one algorithm on trial against them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from harness.conformance.bench import Bench, classes
from harness.outcomes.base import Outcome, Prediction
from harness.outcomes.classes.outcome import ClassPrediction
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.workers.calls import FeatureOrder
from harness.workers.manifest import Algorithm

TRAIN, TEST, FEATURES = 90, 60, 12
PLANTED = (3, 7, 10)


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

    def with_columns(self, columns: list[int]) -> "Toy":
        return replace(self, train=self.train[:, columns], test=self.test[:, columns])

    def with_constant_column(self) -> "Toy":
        return replace(self, train=np.c_[self.train, np.full(TRAIN, 2.0)], test=np.c_[self.test, np.full(TEST, 2.0)])

    def scores(self, prediction: Prediction) -> dict[str, float]:
        truth = replace(self.truth, training=self.outcome)
        return {name: truth.score(name, prediction) for name in truth.metrics}

    def concordance(self, prediction: Prediction) -> float:
        return self.scores(prediction)["auroc" if isinstance(prediction, ClassPrediction) else "c_index"]


def toy(kind: str, levels: int = 2, seed: int = 0) -> Toy:
    random = np.random.RandomState(seed)
    values = random.normal(size=(TRAIN + TEST, FEATURES))
    outcome: Outcome
    if kind == "class":
        # The first row is not of the first class, which catches columns in order of appearance.
        codes = levels - 1 - np.arange(TRAIN + TEST) % levels
        for place, column in enumerate(PLANTED):
            values[:, column] += 3 * (codes if levels == 2 else codes == place)
        outcome = classes(codes)
    else:
        hazard = random.normal(size=TRAIN + TEST)
        values[:, PLANTED] = hazard[:, None] + 0.4 * values[:, PLANTED]
        event_time = random.exponential(size=TRAIN + TEST) ** 0.25 * np.exp(-0.6 * hazard)
        censoring_time = random.uniform(0.3, 6, TRAIN + TEST)
        outcome = SurvivalOutcome(np.minimum(event_time, censoring_time), event_time <= censoring_time)
    train, test = np.arange(TRAIN), np.arange(TRAIN, TRAIN + TEST)
    outcome = outcome.fixed_by(train)
    return Toy(values[train], outcome.take(train), values[test], outcome.take(test))


@dataclass(eq=False)
class Trial:
    bench: Bench
    algorithm: Algorithm  # as it is for this kind of outcome
    kind: str

    @cached_property
    def toy(self) -> Toy:
        return toy(self.kind)

    @cached_property
    def first(self) -> Any:
        """The answer to the plain task, which most checks compare with."""
        return self.run(self.toy)

    def run(self, task: Toy, **options: Any) -> Any:
        options = {"setting": self.algorithm.check.get("parameters"), "covariates": task.covariates, **options}
        if self.algorithm.role == "ranker":
            return self.bench.rank(self.algorithm, task.train, task.outcome, **options)
        return self.bench.predict(self.algorithm, task.train, task.outcome, task.test, **options)


def numbers(answer: Prediction | FeatureOrder) -> np.ndarray:
    """An answer as one array, with a prediction's samples in rows."""
    if isinstance(answer, FeatureOrder):
        return np.concatenate([answer.order, answer.scores])
    return answer.probabilities if isinstance(answer, ClassPrediction) else np.column_stack([*vars(answer).values()])
