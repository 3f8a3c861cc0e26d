"""A model's answers for some samples."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class ClassPrediction:
    probabilities: np.ndarray  # samples x the task's classes
    predicted: np.ndarray  # the library's own label, as a class code


@dataclass(frozen=True, eq=False)
class SurvivalPrediction:
    risk: np.ndarray  # higher is earlier
    curves: np.ndarray  # samples x the times that were asked for


Prediction = ClassPrediction | SurvivalPrediction
