"""The effect of a model's score on the outcome, adjusted for the covariates."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from harness.results.diagnostics.models import Coefficient
from harness.results.diagnostics.scorer import ESTIMATE

ADDED_SCORE, WHOLE_SCORE = "(score beyond the covariates)", "(whole score)"
_ROUNDING = 1e-9


def effects_table(
    effect: str, score: np.ndarray, covariates: pd.DataFrame, fit: Callable[[np.ndarray], list[Coefficient]]
) -> pd.DataFrame:
    """`fit` regresses the outcome on samples x terms. `effect` is "hazard_ratio", "odds_ratio" or "difference".

    The score holds the covariates already, so patients with equal covariates differ by far less than its standard
    deviation, and a ratio for that much would be absurd. The first row is therefore for one standard deviation of
    the score's least-squares residual on the covariates. The last, with the same p, is for one of the whole score.
    """
    given = covariates.to_numpy(float)
    design = np.c_[np.ones(len(score)), given]
    residual = score - design @ np.linalg.lstsq(design, score)[0]
    if residual.std() > _ROUNDING * np.abs(score).max():
        found = fit(np.c_[residual / residual.std(ddof=1), given])
        found.append(fit(np.c_[(score - score.mean()) / score.std(ddof=1), given])[0])
    else:  # the covariates alone give the score
        found = [Coefficient()] * (given.shape[1] + 2)
    estimates = np.array([coefficient.with_interval for coefficient in found])
    table = pd.DataFrame({"term": [ADDED_SCORE, *covariates, WHOLE_SCORE], "effect": effect})
    with np.errstate(over="ignore"):
        table[ESTIMATE] = np.exp(estimates) if effect.endswith("ratio") else estimates
    return table.assign(p_value=[coefficient.p_value for coefficient in found], samples=len(score))
