"""Choosing the probability from which a sample is called positive."""

import numpy as np


def threshold_for(positive_chances: np.ndarray, patients: int, rate: float, from_above: bool) -> float:
    """The threshold that `rate` of new patients of one class should clear, from held-out predictions for that class.

    For sensitivity the patients are the positives, which must lie at or above it; for specificity they are the
    negatives, which must lie below. A new patient falls beyond the k-th of n with a chance of k / (n + 1), so the
    quantile is taken a little further out than 1 - rate. A patient may have several predictions, but counts once in n.
    """
    beyond = min(max(((1 - rate) * (patients + 1) - 0.5) / patients, 0.0), 1.0)
    found = np.quantile(positive_chances, beyond if from_above else 1 - beyond, method="hazen")
    return float(found if from_above else np.nextafter(found, np.inf))
