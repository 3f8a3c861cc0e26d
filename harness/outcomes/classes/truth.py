"""A class for each sample, and predictions of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from harness.outcomes.metric import Metric
from harness.outcomes.prediction import Arrays, Prediction
from harness.outcomes.truth import Truth


@dataclass(frozen=True, eq=False)
class ClassPrediction(Prediction):
    probabilities: np.ndarray  # samples x the task's classes
    predicted: np.ndarray  # the library's own label, as a class code

    @classmethod
    def average(cls, predictions: Sequence[Self], weights: Sequence[float]) -> Self:
        probabilities = super().average(predictions, weights).probabilities
        return cls(probabilities, probabilities.argmax(axis=1))

    @classmethod
    def unpacked(cls, arrays: Arrays) -> Self:
        return cls(arrays["probabilities"].reshape(len(arrays["predicted"]), -1), arrays["predicted"])


@dataclass(frozen=True, eq=False)
class ClassTruth(Truth):
    per_sample = ("codes",)
    prediction_type = ClassPrediction

    labels: tuple[str, ...]  # as the user wrote them, sorted
    codes: np.ndarray  # per sample, an index into `labels`
    positive: int | None = None  # an index into `labels`; None unless there are two classes

    @cached_property
    def indicators(self) -> np.ndarray:
        """Samples x classes: whether the sample is of the class."""
        return self.codes[:, None] == np.arange(len(self.labels))

    @property
    def scored_codes(self) -> list[int]:
        """The classes that a metric of one class is computed for."""
        return list(range(len(self.labels))) if self.positive is None else [self.positive]

    def metric_range(self, metric: Metric) -> tuple[float, float]:
        return metric.low, 1.0 if metric.name == "brier" and self.positive is not None else metric.high

    @property
    def strata(self) -> np.ndarray:
        return self.codes

    @property
    def required_strata(self) -> dict[int, str]:
        return {code: f"class '{label}'" for code, label in enumerate(self.labels)}

    @property
    def is_informative(self) -> bool:
        return len(self._present) > 1

    @property
    def smallest_group(self) -> float:
        return float(self.indicators.sum(axis=0)[self._present].min())

    @property
    def effective_sample_size(self) -> float:
        """The samples outside the largest class, for each other class."""
        return float(len(self) - self.indicators.sum(axis=0).max()) / max(len(self._present) - 1, 1)

    @cached_property
    def _present(self) -> np.ndarray:
        return np.unique(self.codes)

    def targets(self) -> dict[str, np.ndarray]:
        return {self.labels[code]: self.indicators[:, code] for code in self.scored_codes}

    @property
    def direction_note(self) -> str:
        return f" in {self.labels[self.scored_codes[0]]!r}" if len(self.scored_codes) == 1 else ""
