"""Cross-validate behind a ranker, without the selection bias of Ambroise and McLachlan (2002).

A ranker has seen every training outcome, so its features score well on any fold, even if they are noise. The ranker
itself is out of a learner's reach. A univariate filter stands in for it: if the ranker's features are the 1st, 2nd and
40th most associated with the outcome, then each fold takes the 1st, 2nd and 40th by its own training samples.
"""

import numpy as np

from harness_worker.types import Classes, Fit, Outcome, Survival

_BLOCK = 1024  # features at a time, so that the matrix is never copied whole
_ROUNDING = 1e-10  # a sum of squares that is this share of the one that it was taken from counts as 0


def rows_for_folds(fit: Fit, trainings: np.ndarray) -> list[np.ndarray]:
    """For each fold, the sorted rows of `fit.features.values` to train on: the selected ones, or their stand-ins.

    `trainings` is folds x samples, true for a fold's training samples. Covariates and each assay's count stay the same.
    """
    features = fit.features
    if not fit.preselected or len(features.rows) == len(features.values):
        return [features.rows] * len(trainings)
    everyone = np.ones((1, trainings.shape[1]), dtype=bool)
    overall, *by_fold = _squared_correlations(features.values, fit.outcome, np.vstack([everyone, trainings]))
    assays = np.where(features.is_covariate, -1, 0 if features.all_assays is None else features.all_assays)

    def best_first(association: np.ndarray) -> np.ndarray:
        return np.lexsort((-association, assays))

    places = np.isin(best_first(overall), features.rows[~features.covariate])
    covariates = features.rows[features.covariate]
    return [np.union1d(best_first(association)[places], covariates) for association in by_fold]


def _squared_correlations(values: np.ndarray, outcome: Outcome, trainings: np.ndarray) -> np.ndarray:
    """Training sets x features: the share of a feature's variance that the outcome explains."""
    responses = [_response_axes(outcome, training) for training in trainings]
    members, sizes = trainings.astype(np.float64), trainings.sum(axis=1, keepdims=True)
    shares = np.zeros((len(trainings), len(values)))
    for start in range(0, len(values), _BLOCK):
        block = values[start : start + _BLOCK].T
        block = block - block[0]
        squares = members @ np.square(block)
        total = squares - np.square(members @ block) / sizes
        explained = np.array([np.square(axes @ block).sum(axis=0) for axes in responses])
        np.divide(explained, total, out=shares[:, start : start + _BLOCK], where=total > _ROUNDING * squares)
    return shares


def _response_axes(outcome: Outcome, training: np.ndarray) -> np.ndarray:
    """Orthonormal rows that span the centred outcome of the training samples, and are 0 for the others."""
    part = outcome.take(np.flatnonzero(training))
    if isinstance(part, Classes):
        response = np.eye(len(part.names))[:, part.codes]
    elif isinstance(part, Survival):
        response = _martingale_residuals(part)[None]
    else:
        response = part.values[None]
    _, sizes, directions = np.linalg.svd(response - response.mean(axis=1, keepdims=True), full_matrices=False)
    kept = sizes**2 > _ROUNDING * sizes[0] ** 2
    axes = np.zeros((kept.sum(), len(training)))
    axes[:, training] = directions[kept]
    return axes


def _martingale_residuals(outcome: Survival) -> np.ndarray:
    """Each sample's event, less the Nelson-Aalen cumulative hazard at its time."""
    _, place, leaving = np.unique(outcome.time, return_inverse=True, return_counts=True)
    at_risk = np.cumsum(leaving[::-1])[::-1]
    return outcome.event - np.cumsum(np.bincount(place, outcome.event) / at_risk)[place]
