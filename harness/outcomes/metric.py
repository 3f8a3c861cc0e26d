"""What a metric is, and the weighted statistics that the kinds' metrics are made of.

Every metric is one function of the truth, the predictions of several models stacked along a first axis, and sample
weights (samples x draws). It gives models x draws. Whole-number weights give the score of a test set with each sample
repeated that often, so the same function serves plain scores and resampling.

Only the truth may leave a score undefined (NaN). A model that gives no answer gets a poor score, so that it cannot
win by being judged on fewer splits than the others.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    function: Callable[[Any, Any, np.ndarray], np.ndarray]
    higher_is_better: bool = True
    low: float = 0.0
    high: float = 1.0
    # Where guesses can outscore the baseline: a metric on which they cannot, and that a winner must lead on too.
    chance_metric: str = ""
    # For a share of samples or pairs: the size of a binomial sample that is as precise, from the truth and weights.
    effective_size: Callable[[Any, np.ndarray], float] | None = None
    needs: str = "a sample"  # what a test set must hold for a score, in the words of an error message
    # If it compares samples with each other: the variance of a guess's score that comes from pairs, over that from
    # single samples, times their number. It follows from the null variance of the rank statistic (Hoeffding 1948).
    pair_variance: float = 0.0
    # Where simulation shows that a winner's score cannot be corrected for its pick: a like metric for which it can.
    correctable_as: str = ""
    # Where error and discrimination often disagree: the metric of the other, on which models are compared as well.
    secondary_metric: str = ""

    @property
    def sign(self) -> int:
        """Multiplying a score by this makes larger better."""
        return 1 if self.higher_is_better else -1


def by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}


def weighted_mean(terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean of models x samples. It does not use BLAS, whose rounding would depend on the other models."""
    return np.einsum("ms,sd->md", terms.astype(np.float64, copy=False), weights) / weights.sum(axis=0)


def weight_below(scores: np.ndarray, weights: np.ndarray, *limits: tuple[np.ndarray, Any]) -> list[np.ndarray]:
    """For each (limits, side), models x limits x draws: the weight of the samples that score below each limit.

    With the side "right", samples that score exactly the limit count too.
    """
    order, models = np.argsort(scores, axis=1), np.arange(len(scores))[:, None]
    ordered = scores[models, order]
    running = np.zeros((len(scores), len(weights) + 1, weights.shape[1]), dtype=weights.dtype)
    np.cumsum(weights[order], axis=1, out=running[:, 1:])
    return [
        running[
            models, np.array([row.searchsorted(limit, side) for row, limit in zip(ordered, model_limits, strict=True)])
        ]
        for model_limits, side in limits
    ]
