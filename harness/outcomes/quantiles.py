"""Dividing samples into groups of equal size by a number."""

import numpy as np


def equal_groups(values: np.ndarray, count: int) -> np.ndarray:
    """Each value's group by its rank, from 0 for the lowest. Equal values stay together."""
    ordered = np.sort(values)
    middle = (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) * count
    return middle // (2 * len(values))
