"""The observed outcome of some samples: what splits are balanced by, and what predictions are scored against."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from harness.outcomes.metric import Metric
from harness.outcomes.prediction import Prediction

# Values of predictions, times sets of weights, that are scored at once. More would leave the processor's cache.
_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True, eq=False)
class Truth(ABC):
    """The methods that take a prediction take this kind's own `prediction_type`."""

    kind: ClassVar[str]
    per_sample: ClassVar[tuple[str, ...]]  # the fields that hold a value for each sample
    prediction_type: ClassVar[type[Prediction]]
    metrics: ClassVar[dict[str, Metric]]  # the first is the default
    noun: ClassVar[str]  # what messages call the thing that `strata` tells apart

    # For test rows: the outcome of the training rows, which some metrics are relative to.
    training: Self | None = field(default=None, kw_only=True)

    def __len__(self) -> int:
        return len(getattr(self, self.per_sample[0]))

    @property
    def values(self) -> np.ndarray:
        """Samples x the fields `per_sample`."""
        return np.column_stack([getattr(self, name) for name in self.per_sample]).astype(np.float64)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in self.per_sample})

    def truth(self, train: np.ndarray, test: np.ndarray) -> Self:
        """What the predictions for the test rows are scored against."""
        return replace(self.take(test), training=self.take(train))

    def with_time_grid(self, train: np.ndarray) -> Self:
        """With the settings that an outer training set decides for all the fits of its split."""
        return self

    @property
    def grid_settings(self) -> Any:
        """The user's settings that bear on that, and so belong in the key of a stored fit."""
        return None

    def scores(
        self, metric: Metric, predictions: Sequence[Prediction], weights: np.ndarray | None = None
    ) -> np.ndarray:
        """Each prediction's score; NaN where it is undefined. With weights (samples x draws), models x draws."""
        if not predictions:
            return np.empty((0,) if weights is None else (0, weights.shape[1]))
        given = np.ones((len(self), 1)) if weights is None else weights
        cells = max(given.size, *(values.size for values in vars(predictions[0]).values()))
        step = max(_CELLS_AT_ONCE // cells, 1)
        parts = (predictions[start : start + step] for start in range(0, len(predictions), step))
        with np.errstate(invalid="ignore", divide="ignore"):
            scores = [metric.function(self, self.prediction_type.joined(part, np.stack), given) for part in parts]
        return np.concatenate(scores)[:, 0] if weights is None else np.concatenate(scores)

    def score(self, metric: str, prediction: Prediction) -> float:
        return float(self.scores(self.metrics[metric], [prediction])[0])

    def metric_range(self, metric: Metric) -> tuple[float, float]:
        return metric.low, metric.high

    # Splitting

    @property
    @abstractmethod
    def strata(self) -> np.ndarray:
        """A small whole number for each sample, by which splits are balanced."""

    @property
    def required_strata(self) -> dict[int, str]:
        """The strata that must be both trained on and tested, with their names for messages."""
        return {}

    @property
    @abstractmethod
    def is_informative(self) -> bool:
        """Whether these samples differ enough for a model to learn from them, or to be ranked by one."""

    @property
    def smallest_group(self) -> float:
        """The fewest samples whose difference from the others could be the signal. A gene filter must spare those."""
        return len(self) / 5

    @property
    def effective_sample_size(self) -> float:
        """What limits the number of predictors of a regression (Harrell 2015, section 4.4)."""
        return len(self)

    @property
    def continuous_part(self) -> np.ndarray | None:
        """The continuous part of the outcome, if it has one, which a predictor might copy in other units."""
        return None

    # Relating features to the outcome

    @abstractmethod
    def targets(self) -> dict[str, np.ndarray]:
        """The outcome as numbers that a feature can be correlated with: one unnamed, or one for each class."""

    def correlations(self, values: np.ndarray) -> np.ndarray:
        """Features x `targets`, from features x samples; 0 where either is constant."""
        targets = np.array([*self.targets().values()], float)
        features = values - values.mean(axis=1, keepdims=True)
        targets = targets - targets.mean(axis=1, keepdims=True)
        lengths = np.outer(np.linalg.norm(features, axis=1), np.linalg.norm(targets, axis=1))
        return np.divide(features @ targets.T, lengths, out=np.zeros_like(lengths), where=lengths > 0)

    def directions(self, effects: np.ndarray) -> np.ndarray:
        """From features x `targets`: which way each feature points, in words."""
        names = np.array([f"up in {name}" for name in self.targets()], dtype=object)
        words = names[effects.argmax(axis=1)] if len(names) > 1 else np.where(effects[:, 0] > 0, "up", "down")
        return np.where(effects.any(axis=1), words, "")

    @property
    def direction_note(self) -> str:
        """What a bare "up" or "down" refers to. It follows the word "direction"."""
        return ""
