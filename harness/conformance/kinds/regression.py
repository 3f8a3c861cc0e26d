"""Checks for numeric outcomes."""

import numpy as np

from harness.conformance.trial import FEATURES, PLANTED, TEST, TRAIN, Check, KindChecks, Toy, Trial, agree, require
from harness.outcomes.regression.outcome import RegressionOutcome, RegressionPrediction

_LEAST_R2 = 0.3


def toy(seed: int) -> Toy:
    random = np.random.RandomState(seed)
    values, signal = random.normal(size=(TRAIN + TEST, FEATURES)), 1.5 * random.normal(size=TRAIN + TEST)
    values[:, PLANTED] = signal[:, None] + 0.4 * values[:, PLANTED]
    return Toy.of(values, RegressionOutcome(3 + signal + 0.2 * random.normal(size=TRAIN + TEST)))


def follows_sums(prediction: RegressionPrediction, sums: np.ndarray) -> bool:
    return agree(prediction.estimate[:, None], sums)


def beats_the_mean(trial: Trial) -> None:
    """Predictions in the right order can still be on the wrong scale, such as that of a standardised outcome."""
    r2 = trial.toy.truth.score("r2", trial.toy_answer)
    require(r2 > _LEAST_R2, f"its R² on an easy task is {r2:.2f}")


KIND = KindChecks(toy, "spearman", follows_sums, (Check(beats_the_mean, "learner"),))
