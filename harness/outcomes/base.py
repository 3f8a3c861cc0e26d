"""What every kind of outcome, and its predictions, must provide."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd

from harness.errors import InputError
from harness.options import Analysis
from harness.outcomes.metric import Metric
from harness.progress import Progress

Arrays = dict[str, np.ndarray]

# Allows for libraries that work in single precision.
OUTPUT_TOLERANCE = 1e-4
# Values of predictions, times sets of weights, that are scored at once. More would leave the processor's cache.
_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's answers. Every field is an array with a row for each sample."""

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(**{name: values[rows] for name, values in vars(self).items()})

    @classmethod
    def joined(cls, predictions: Sequence[Self], join: Any = np.concatenate) -> Self:
        """One after another; or with `np.stack`, along a new first axis of models."""
        return cls(**{name: join([vars(one)[name] for one in predictions]) for name in vars(predictions[0])})

    @classmethod
    def average(cls, predictions: Sequence[Self], weights: Sequence[float]) -> Self:
        return cls.joined(predictions, lambda arrays: np.tensordot(weights, arrays, 1))

    @property
    def is_constant(self) -> bool:
        return all(np.allclose(values, values[:1], rtol=1e-12, atol=0) for values in vars(self).values())

    def packed(self) -> Arrays:
        """Flat arrays, for the store."""
        return {name: values.ravel() for name, values in vars(self).items()}

    @classmethod
    def unpacked(cls, arrays: Arrays) -> Self:
        return cls(**arrays)


class WorkerOutput(Protocol):
    """A worker's answer to `predict`. Each reader checks its column, and fails the fit if it is malformed."""

    def numbers(self, column: str) -> np.ndarray: ...
    def indices(self, column: str, count: int) -> np.ndarray: ...
    def lists(self, column: str, length: int) -> np.ndarray: ...
    def invalid(self, reason: str) -> Exception: ...


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """The outcome of some samples. The methods that take a prediction take this kind's own `prediction_type`."""

    kind: ClassVar[str]
    title: ClassVar[str]
    per_sample: ClassVar[tuple[str, ...]]  # the fields that hold a value for each sample
    prediction_type: ClassVar[type[Prediction]]
    metrics: ClassVar[dict[str, Metric]]  # the first is the default
    shown_metrics: ClassVar[tuple[str, ...]]  # those that a leaderboard shows
    default_learners: ClassVar[tuple[str, ...]]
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

    def fixed_by(self, train: np.ndarray) -> Self:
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
    def measure(self) -> np.ndarray | None:
        """The continuous part of the outcome, if it has one, which a predictor might copy in other units."""
        return None

    @abstractmethod
    def targets(self) -> dict[str, np.ndarray]:
        """The outcome as numbers that a feature can be correlated with: one unnamed, or one for each class."""

    def correlations(self, values: np.ndarray) -> np.ndarray:
        """Features x `targets`, from features x samples; 0 where either is constant."""
        sides = [one - one.mean(axis=1, keepdims=True) for one in (values, np.array([*self.targets().values()], float))]
        lengths = np.outer(*(np.linalg.norm(side, axis=1) for side in sides))
        return np.divide(sides[0] @ sides[1].T, lengths, out=np.zeros_like(lengths), where=lengths > 0)

    def directions(self, effects: np.ndarray) -> np.ndarray:
        """From features x `targets`: which way each feature points, in words."""
        names = np.array([f"up in {name}" for name in self.targets()], dtype=object)
        words = names[effects.argmax(axis=1)] if names[1:].size else np.where(effects[:, 0] > 0, "up", "down")
        return np.where(effects.any(axis=1), words, "")

    @property
    def direction_note(self) -> str:
        """What a bare "up" or "down" refers to. It follows the word "direction"."""
        return ""

    # The contract. These are asked of the training rows' outcome.

    @abstractmethod
    def contract_columns(self) -> Arrays:
        """The columns of the outcome file."""

    def train_fields(self) -> dict[str, Any]:
        """What a request says of the outcome, beside its kind and file."""
        return {}

    def predict_fields(self) -> dict[str, Any]:
        """What a predict request says of the answer that it wants."""
        return {}

    @abstractmethod
    def read_prediction(self, output: WorkerOutput) -> Prediction:
        """Check a worker's answer, and make it a prediction."""

    @abstractmethod
    def baseline(self, samples: int) -> Prediction:
        """What can be predicted from these outcomes without any predictor."""

    @abstractmethod
    def residuals(self, prediction: Any) -> np.ndarray:
        """Errors that are linear in the prediction, and whose sum of squares is a proper loss."""

    # Turning predictions into decisions. A decision rule is plain data, learned from predictions for held-out rows.

    def needs_held_out(self, options: Analysis, final: bool) -> bool:
        """Whether a model needs an inner loop for its decision rule. Refuses options that do not suit the outcome."""
        if options.sensitivity or options.specificity:
            raise InputError(
                f"--sensitivity and --specificity are for two classes, but the outcome has {self.summary()}.",
                "Leave them out, or make two classes with --keep or --horizon.",
            )
        return False

    def decision(self, options: Analysis, held_out: Sequence[tuple[Any, Any]], fitted: Any = None) -> dict[str, Any]:
        """`fitted` is a final model's prediction for these, its training samples."""
        return {}

    def decided(self, prediction: Any, decision: dict[str, Any]) -> Prediction:
        return prediction

    def decision_columns(self, prediction: Any, decision: dict[str, Any]) -> Arrays:
        return {}

    def reached(self, prediction: Any, decision: dict[str, Any]) -> dict[str, float]:
        """What a decision rule achieves on these test rows."""
        return {}

    # Linear models. A worker's coefficients have one column, or one for each class if there are over two.

    def toward_targets(self, coefficients: np.ndarray) -> np.ndarray:
        """With a column for each of `targets`, in which a positive number raises that target."""
        return coefficients

    def coefficient_columns(self, coefficients: np.ndarray) -> Arrays:
        """The columns of coefficients.tsv. The first row is the intercept."""
        return {"coefficient": coefficients[:, 0]}

    # Tables and records

    @abstractmethod
    def summary(self) -> str:
        """The outcome in a few words, such as "12 events in 40 samples"."""

    @abstractmethod
    def truth_columns(self) -> Arrays:
        """The columns of a predictions table that hold the outcome."""

    @abstractmethod
    def prediction_columns(self, prediction: Any) -> Arrays:
        """The columns of a predictions table that hold the prediction."""

    def prediction_tables(self, samples: Sequence[str], prediction: Any) -> dict[str, pd.DataFrame]:
        """The parts of a prediction that do not fit in one row for each sample, by the name of their table."""
        return {}

    @abstractmethod
    def record(self, every_truth: Sequence[Any]) -> dict[str, Any]:
        """What run.json says of a task's outcome."""

    # Saved models

    @abstractmethod
    def saved(self) -> dict[str, Any]:
        """What model.json says of the outcome: all that is needed to predict, and no sample's own outcome."""

    @classmethod
    @abstractmethod
    def from_saved(cls, saved: dict[str, Any]) -> Self:
        """An outcome that asks for and reads predictions as the training rows' did."""

    @abstractmethod
    def as_truth(self, observed: Any, progress: Progress) -> tuple[Self, np.ndarray]:
        """A new cohort's outcome, ready for this model's predictions to be scored, and the samples that it covers."""
