"""What the layers above ask of an outcome, beyond its `Truth`. There is one interface for each caller."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from harness.errors import InputError
from harness.options import Analysis
from harness.outcomes.prediction import Arrays, Prediction
from harness.progress import Progress

# Allows for libraries that work in single precision.
OUTPUT_TOLERANCE = 1e-4


class WorkerOutput(Protocol):
    """A worker's answer to `predict`. Each reader checks its column, and fails the fit if it is malformed."""

    def numbers(self, column: str) -> np.ndarray: ...
    def indices(self, column: str, count: int) -> np.ndarray: ...
    def lists(self, column: str, length: int) -> np.ndarray: ...
    def invalid(self, reason: str) -> Exception: ...


class Learnable(ABC):
    """For `workers` and `engine`: the contract's side of an outcome. It is asked of the training rows."""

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


class Tabulated(ABC):
    """For `results`: the outcome in tables and records."""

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


class Deciding(Tabulated):
    """Turning predictions into decisions. A rule is plain data, learned from predictions for held-out rows."""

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

    def operating_point(self, prediction: Any, decision: dict[str, Any]) -> dict[str, float]:
        """What a decision rule achieves on these test rows."""
        return {}


class Savable(ABC):
    """For `model`. A worker's coefficients have one column, or one for each class if there are over two."""

    def oriented(self, coefficients: np.ndarray) -> np.ndarray:
        """With a column for each of `targets`, in which a positive number raises that target."""
        return coefficients

    def coefficient_columns(self, coefficients: np.ndarray) -> Arrays:
        """The columns of coefficients.tsv. The first row is the intercept."""
        return {"coefficient": coefficients[:, 0]}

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
