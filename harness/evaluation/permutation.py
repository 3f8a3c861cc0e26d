"""Shuffled outcomes for a permutation test."""

from collections import defaultdict

import numpy as np

from harness.outcomes.base import Outcome


def permuted(outcome: Outcome, groups: np.ndarray | None, seed: int) -> Outcome:
    """Shuffle so that, under the null hypothesis, the result is as likely as the real outcomes.

    If every group has one outcome, outcomes move between whole groups; shuffling within them would change nothing.
    Otherwise groups of equal size trade their outcomes, which are also shuffled within each group.
    """
    random = np.random.RandomState(seed)
    values = outcome.values
    if groups is None:
        return outcome.take(random.permutation(len(values)))
    _, first, membership = np.unique(groups, return_index=True, return_inverse=True)
    if (values == values[first[membership]]).all():
        return outcome.take(random.permutation(first)[membership])
    by_size = defaultdict(list)
    for group in range(len(first)):
        rows = np.flatnonzero(membership == group)
        by_size[len(rows)].append(rows)
    source = np.empty(len(values), dtype=np.int64)
    for alike in by_size.values():
        for rows, donor in zip(alike, random.permutation(len(alike)), strict=True):
            source[rows] = random.permutation(alike[donor])
    return outcome.take(source)
