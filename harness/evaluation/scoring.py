"""What is done alike for either kind of outcome: the baseline's prediction, and scoring."""

import numpy as np

from harness.data.task import ClassOutcome, Outcome, SurvivalOutcome
from harness.evaluation.class_metrics import class_scores
from harness.evaluation.predictions import ClassPrediction, Prediction, SurvivalPrediction
from harness.evaluation.survival import kaplan_meier, survival_scores


def baseline_prediction(train: Outcome, samples: int, times: np.ndarray | None) -> Prediction:
    """The training rows' class frequencies or Kaplan-Meier curve, for every sample."""
    if isinstance(train, ClassOutcome):
        frequencies = np.bincount(train.codes, minlength=len(train.labels)) / len(train.codes)
        return ClassPrediction(np.tile(frequencies, (samples, 1)), np.full(samples, frequencies.argmax()))
    assert times is not None
    return SurvivalPrediction(np.zeros(samples), np.tile(kaplan_meier(train, times), (samples, 1)))


def score(train: Outcome, test: Outcome, prediction: Prediction, times: np.ndarray | None) -> dict[str, float]:
    if isinstance(prediction, ClassPrediction):
        assert isinstance(test, ClassOutcome)
        return class_scores(test, prediction)
    assert isinstance(train, SurvivalOutcome) and isinstance(test, SurvivalOutcome) and times is not None
    return survival_scores(train, test, prediction, times)
