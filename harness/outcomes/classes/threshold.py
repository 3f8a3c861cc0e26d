"""Choosing the probability from which a sample is called positive."""

import numpy as np


def threshold_for(probabilities: np.ndarray, patients: int, rate: float, is_sensitivity: bool) -> float:
    """The threshold that `rate` of new patients of one class should clear, from held-out predictions for that class.

    For sensitivity the patients are the positives, which must lie at or above it; for specificity they are the
    negatives, which must lie below. A new patient falls beyond the k-th of n with a chance of k / (n + 1), so the
    quantile is taken a little further out than 1 - rate. A patient may have several predictions, but counts once in n.
    """
    beyond = min(max(((1 - rate) * (patients + 1) - 0.5) / patients, 0.0), 1.0)
    found = np.quantile(probabilities, beyond if is_sensitivity else 1 - beyond, method="hazen")
    return float(found if is_sensitivity else np.nextafter(found, np.inf))
