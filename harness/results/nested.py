"""The optimism of the winner's score: what it owes to having been picked. It needs the stored predictions alone.

For each sample, take the splits that test it: no model was trained on it there. Pick the best model on the other test
samples of those splits, and credit the sample to that pick. The credit is the sample's jackknife pseudo-value, so this
works for any metric. A group is left out whole.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

# A pick that rests on fewer test results than this is much worse than the real one, and understates the winner.
LEAST_RESULTS = 40
_MOST_BLOCKS = 128  # that are left out of one test set in turn, which keeps the time linear in the samples

# From a split's place and weights for its test samples (samples x draws), models x draws where larger is better.
Scorer = Callable[[int, np.ndarray], np.ndarray]


def optimism(score: Scorer, tests: Sequence[np.ndarray], units: np.ndarray, winner: int, pair_variance: float) -> float:
    """The winner's score less the nested one. NaN if the test sets are too few or too small.

    `tests` has each split's test rows, and `units` numbers each row's group, or the row itself, from 0.
    """
    block, count = _blocks(tests, units)
    splits = []
    for place, test in enumerate(tests[:count]):
        present, sizes = np.unique(block[test], return_counts=True)
        scores = score(place, np.c_[np.ones(len(test)), block[test][:, None] != present])
        if not np.isnan(scores).any():
            splits.append((present, sizes, scores[:, :1], scores[:, 1:]))
    if 2 * len(splits) < count:
        return np.nan

    totals, results = np.zeros((len(splits[0][2]), block.max() + 1)), np.zeros(block.max() + 1)
    for present, sizes, _, without in splits:
        totals[:, present] += without
        results[present] += sizes.sum() - sizes
    if np.mean([np.average(results[present], weights=sizes) for present, sizes, _, _ in splits]) < LEAST_RESULTS:
        return np.nan
    # A tie goes to the first model. It must not go to the winner, which has seen the samples left out.
    picks = totals.round(12).argmax(axis=0)

    selection_bias = lead = 0.0
    for present, sizes, whole, without in splits:
        shares, picked = sizes / sizes.sum(), (picks[present], np.arange(len(present)))
        pseudo_values = whole - (1 - shares) * without
        selection_bias += (pseudo_values[winner] - pseudo_values[picked]).sum() / len(splits)
        lead += (without[picked] - without[winner]) @ shares / len(splits)
    # A rank statistic is a sum of terms of single samples and of pairs (Hoeffding 1948), and pseudo-values remove the
    # optimism of a pair's term twice, once for each sample. With r = the pairs' variance over the single samples',
    # the excess is r / (1 + 2r) of `selection_bias + lead`.
    # Here r is doubled, as a pair meets in only some of the splits.
    pair_ratio = 2 * pair_variance / (units.max() + 1)
    return selection_bias - (selection_bias + lead) * pair_ratio / (1 + 2 * pair_ratio)


def _blocks(tests: Sequence[np.ndarray], units: np.ndarray) -> tuple[np.ndarray, int]:
    """Each row's block, and the number of splits that the blocks hold for. In a small task a block is one unit.

    The units of a block must be tested in the same splits. In a large task that is so for the first splits only.
    """
    pattern, count, most = np.zeros(units.max() + 1, dtype=np.int64), 0, 1
    tested = [np.unique(units[test]) for test in tests]
    if max(map(len, tested)) <= _MOST_BLOCKS:
        return units, len(tests)
    for added in tested:
        finer = 2 * pattern
        finer[added] += 1
        patterns = max(len(np.unique(finer[members])) for members in tested[: count + 1])
        if patterns > _MOST_BLOCKS:
            break
        pattern, count, most = np.unique(finer, return_inverse=True)[1], count + 1, patterns
    parts = _MOST_BLOCKS // most
    return (pattern * parts + pd.Series(pattern).groupby(pattern).cumcount().to_numpy() % parts)[units], count
