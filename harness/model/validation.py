"""A saved model's scores on a new cohort, with bootstrap intervals."""

import numpy as np
import pandas as pd

from harness.outcomes.base import Outcome, Prediction

RESAMPLES = 1000
_RESAMPLES_AT_ONCE = 100


def score_table(truth: Outcome, prediction: Prediction, groups: np.ndarray | None) -> pd.DataFrame:
    """Percentile intervals from drawing samples, or whole groups, with replacement."""
    unit = np.arange(len(truth)) if groups is None else np.unique(groups, return_inverse=True)[1]
    units, random, resampled = unit.max() + 1, np.random.RandomState(1), []
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        draws = random.randint(units, size=(_RESAMPLES_AT_ONCE, units))
        weights = np.column_stack([np.bincount(draw, minlength=units) for draw in draws])[unit].astype(float)
        scores = {name: truth.scores(metric, [prediction], weights)[0] for name, metric in truth.metrics.items()}
        resampled.append(pd.DataFrame(scores))
    low, high = pd.concat(resampled).quantile([0.025, 0.975]).to_numpy() if units > 1 else (np.nan, np.nan)
    values = [truth.score(name, prediction) for name in truth.metrics]
    columns = {"metric": list(truth.metrics), "value": values, "ci_low": low, "ci_high": high, "samples": len(truth)}
    return pd.DataFrame(columns)
