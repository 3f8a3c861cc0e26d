"""Classes in the contract, in decisions, in tables and in saved models."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from harness.data.clinical import find_level
from harness.data.read_log import counted
from harness.errors import InputError, listing
from harness.options import Analysis
from harness.outcomes.base import Outcome
from harness.outcomes.classes.metrics import METRICS
from harness.outcomes.classes.threshold import threshold_for
from harness.outcomes.classes.truth import ClassPrediction, ClassTruth
from harness.outcomes.prediction import Arrays
from harness.outcomes.roles import OUTPUT_TOLERANCE, WorkerOutput
from harness.progress import Progress


class ClassOutcome(ClassTruth, Outcome):
    kind, title, noun = "class", "Classes", "class"
    metrics = METRICS
    shown_metrics = ("auroc", "balanced_accuracy", "brier")
    default_learners = (
        "native/blend",
        "native/panel",
        "sklearn/logistic_regression",
        "sklearn/random_forest",
        "sklearn/svm",
    )

    def contract_columns(self) -> Arrays:
        return {"class": np.searchsorted(self._present, self.codes).astype(np.int32)}

    def train_fields(self) -> dict[str, Any]:
        """Workers see safe names, and only for the classes in the training rows."""
        return {"classes": [f"c{code}" for code in self._present]}

    predict_fields = train_fields

    def read_prediction(self, output: WorkerOutput) -> ClassPrediction:
        """A class that was absent from the training rows gets probability 0."""
        given = np.column_stack([output.numbers(name) for name in self.train_fields()["classes"]])
        if given.min() < -OUTPUT_TOLERANCE or np.abs(given.sum(axis=1) - 1).max() > OUTPUT_TOLERANCE:
            raise output.invalid("the probabilities of a sample are negative or do not sum to 1")
        probabilities = np.zeros((len(given), len(self.labels)))
        probabilities[:, self._present] = given.clip(0, 1)
        return ClassPrediction(probabilities, self._present[output.indices("predicted", len(self._present))])

    def baseline(self, samples: int) -> ClassPrediction:
        frequencies = self.indicators.mean(axis=0)
        return ClassPrediction(np.tile(frequencies, (samples, 1)), np.full(samples, frequencies.argmax()))

    def residuals(self, prediction: ClassPrediction) -> np.ndarray:
        return (prediction.probabilities - self.indicators).ravel()

    def needs_held_out(self, options: Analysis, final: bool) -> bool:
        if self.positive is None:
            return super().needs_held_out(options, final)
        if options.sensitivity and options.specificity:
            raise InputError("--sensitivity and --specificity each set the one threshold.", "Give one of them.")
        return bool(options.sensitivity or options.specificity)

    def decision(self, options: Analysis, held_out: Sequence[tuple[Any, Any]], fitted: Any = None) -> dict[str, Any]:
        """The threshold that gives the asked sensitivity among held-out positives, or specificity among negatives."""
        if not (rate := options.sensitivity or options.specificity):
            return {}
        is_sensitivity = bool(options.sensitivity)

        def sets_threshold(truth: ClassTruth) -> np.ndarray:
            return truth.codes == self.positive if is_sensitivity else truth.codes != self.positive

        probabilities = [
            prediction.probabilities[sets_threshold(truth), self.positive] for truth, prediction in held_out
        ]
        if not sum(map(len, probabilities)):
            raise InputError("No held-out sample is of the class that sets the threshold.", "Choose a finer --group.")
        patients = int(np.count_nonzero(sets_threshold(self)))
        threshold = threshold_for(np.concatenate(probabilities), patients, rate, is_sensitivity)
        return {"threshold": threshold, "sensitivity" if is_sensitivity else "specificity": rate}

    def decided(self, prediction: ClassPrediction, decision: dict[str, Any]) -> ClassPrediction:
        if not decision or self.positive is None:
            return prediction
        is_positive = prediction.probabilities[:, self.positive] >= decision["threshold"]
        return replace(prediction, predicted=np.where(is_positive, self.positive, 1 - self.positive))

    def operating_point(self, prediction: ClassPrediction, decision: dict[str, Any]) -> dict[str, float]:
        rates = {"sensitivity": self.score("recall", prediction), "specificity": self.score("specificity", prediction)}
        return {"threshold": decision["threshold"], **rates}

    def oriented(self, coefficients: np.ndarray) -> np.ndarray:
        """Adding a number to every class changes nothing, so several classes' coefficients are centred."""
        if self.positive is None:
            return coefficients - coefficients.mean(axis=1, keepdims=True)
        return coefficients if self.positive == 1 else -coefficients

    def coefficient_columns(self, coefficients: np.ndarray) -> Arrays:
        names = ["coefficient"] if self.positive is not None else [f"coefficient_{label}" for label in self.labels]
        return dict(zip(names, self.oriented(coefficients).T + 0.0, strict=True))

    def summary(self) -> str:
        return ", ".join(f"{label} {size:,}" for label, size in self._sizes().items())

    def truth_columns(self) -> Arrays:
        return {"truth": np.array(self.labels, dtype=object)[self.codes]}

    def prediction_columns(self, prediction: ClassPrediction) -> Arrays:
        probabilities = {f"prob_{label}": prediction.probabilities[:, code] for code, label in enumerate(self.labels)}
        return {"predicted": np.array(self.labels, dtype=object)[prediction.predicted], **probabilities}

    def record(self, every_truth: Sequence[Self]) -> dict[str, Any]:
        return {**self.saved(), "classes": self._sizes()}

    def saved(self) -> dict[str, Any]:
        return {"classes": list(self.labels), "positive": None if self.positive is None else self.labels[self.positive]}

    @classmethod
    def from_saved(cls, saved: dict[str, Any]) -> Self:
        labels, positive = saved["classes"], saved["positive"]
        return cls(tuple(labels), np.arange(len(labels)), None if positive is None else labels.index(positive))

    def as_truth(self, observed: Self, progress: Progress) -> tuple[Self, np.ndarray]:
        """Classes are matched to the model's by their spelling. Samples of other classes are not scored."""
        matches = [find_level(label, list(self.labels)) for label in observed.labels]
        codes = np.array([-1 if match is None else self.labels.index(match) for match in matches])[observed.codes]
        if unknown := [label for label, match in zip(observed.labels, matches, strict=True) if match is None]:
            progress.warning(
                f"{counted(int((codes < 0).sum()), 'sample')} cannot be scored: "
                f"the model knows {listing(self.labels)}, not {listing(unknown)}."
            )
        known = np.flatnonzero(codes >= 0)
        return replace(self, codes=codes[known]), known

    def _sizes(self) -> dict[str, int]:
        return dict(zip(self.labels, self.indicators.sum(axis=0).tolist(), strict=True))
