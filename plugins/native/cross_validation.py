"""The training sets inside one fit: all the samples first, then those outside each fold."""

from collections.abc import Sequence

import numpy as np
from null_model import NullModel
from training_set import TrainingSet, held_out_masks

_FOLDS = 5
_REPEATED_BELOW = 150  # samples: with fewer, one division into folds is too noisy, so two are averaged


class CrossValidation:
    def __init__(self, null: NullModel) -> None:
        fit, order, whole = null.fit, null.order, null.whole
        repeats = 2 if len(order) < _REPEATED_BELOW else 1
        self.held_out = np.vstack(
            [held_out_masks(fit.outcome, _FOLDS, fit.seed + repeat, fit.groups) for repeat in range(repeats)]
        )[:, order]
        folds = [TrainingSet(null.likelihood, null.covariates, ~mask, whole.separated) for mask in self.held_out]
        self.trainings = [whole, *folds]
        self.design_effect = 1.0 if fit.groups is None else _design_effect(whole.residuals, fit.groups[order])

    def pooled(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        """From each training set's scores for all samples, each sample's mean score from the folds that held it out."""
        total = sum((score * mask for score, mask in zip(scores[1:], self.held_out, strict=True)), 0 * scores[0])
        return total / np.maximum(self.held_out.sum(axis=0), 1)


def _design_effect(residuals: np.ndarray, groups: np.ndarray) -> float:
    """The cluster-robust variance of the residuals' sum over the naive one (Kish 1965).

    It is 3 for triplicates, and 1 if a group's outcomes are not alike.
    """
    codes = np.unique(groups, return_inverse=True)[1]
    sums = np.array([np.bincount(codes, row) for row in residuals])
    return max(1.0, np.vdot(sums, sums) / (np.vdot(residuals, residuals) or 1.0))
