"""How the inner loop chooses among candidates. These are pure functions of the candidates' inner predictions."""

import math

import numpy as np

# Means that differ by less than rounding error are tied.
_TIE = 1e-12


def mean_scores(scores: np.ndarray) -> np.ndarray:
    """From splits x candidates: each candidate's mean over the splits where its score is defined."""
    defined = (~np.isnan(scores)).sum(axis=0)
    return np.nansum(scores, axis=0) / np.where(defined, defined, np.nan)


def best(scores: np.ndarray) -> int | None:
    """The place of the highest score. Ties go to the first, and NaN never wins."""
    winner, highest = None, -math.inf
    for place, score in enumerate(scores.tolist()):
        if score > highest + _TIE:
            winner, highest = place, score
    return winner
