"""Student's t for whole degrees of freedom. Importing SciPy for it would add a fifth to a short run."""

import math
from functools import cache

import numpy as np

_TAIL_TERMS = 20_000


def two_sided_p(t: float, freedom: int) -> float:
    """The distribution is a power series in cos(atan(t / sqrt(freedom))): its first terms are the middle's mass."""
    angle, half, odd = math.atan2(abs(t), math.sqrt(freedom)), freedom // 2, freedom % 2
    factor = math.sin(angle) * (2 / math.pi * math.cos(angle) if odd else 1)

    def terms(count: int) -> np.ndarray:
        k = np.arange(1, count)
        return factor * np.cumprod([1, *(math.cos(angle) ** 2 * (2 * k - 1 + odd) / (2 * k + odd))])[:count]

    p = 1 - odd * 2 / math.pi * angle - terms(half).sum()
    # A small difference has few good digits, but then the remaining terms fall quickly.
    return float(p if p > 1e-6 else terms(half + min(10 * freedom + 100, _TAIL_TERMS))[half:].sum())


@cache
def critical_value(freedom: int) -> float:
    """The t with a two-sided p of 0.05."""
    low, high = 1.9, 13.0
    for _ in range(52):
        middle = (low + high) / 2
        low, high = (middle, high) if two_sided_p(middle, freedom) > 0.05 else (low, middle)
    return low
