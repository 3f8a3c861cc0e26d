"""Stratified splits that keep groups together.

A split is a mask of test rows. It depends only on the strata, the groups and a seed; rows are in order of sample id.
`RandomState` is used because NumPy promises never to change its stream.
"""

import numpy as np

_ATTEMPTS = 50
_ATTEMPTS_AT_BALANCE = 3
_NEAR_ENOUGH = 0.1


def holdout(strata: np.ndarray, groups: np.ndarray | None, train_proportion: float, seed: int) -> np.ndarray:
    """One Monte Carlo split. Each stratum is in training, and on both sides wherever its groups allow."""
    random = np.random.RandomState(seed)
    if groups is None:
        return _holdout_samples(strata, train_proportion, random)
    membership, counts = _group_counts(strata, groups)
    splittable = (counts > 0).sum(axis=0) > 1

    def imbalance(in_test: np.ndarray) -> tuple[int, float]:
        """The strata that go untested, then how far the worst is from its share, unless that is near enough."""
        shares = (counts[in_test].sum(axis=0) / counts.sum(axis=0))[splittable]
        return int((shares == 0).sum()), np.abs(shares - (1 - train_proportion)).max(initial=_NEAR_ENOUGH)

    best = _holdout_groups(counts, 1 - train_proportion, random)
    for attempt in range(_ATTEMPTS):
        untested, worst = imbalance(best)
        # A long search for balance would find the same few splits of few groups again and again.
        if not untested and (worst <= _NEAR_ENOUGH or attempt >= _ATTEMPTS_AT_BALANCE):
            break
        best = min(best, _holdout_groups(counts, 1 - train_proportion, random), key=imbalance)
    return best[membership]


def folds(strata: np.ndarray, groups: np.ndarray | None, count: int, seed: int) -> np.ndarray:
    """The fold, from 0, in which each row is tested."""
    random = np.random.RandomState(seed)
    if groups is None:
        shuffled = random.permutation(len(strata))
        fold = np.empty(len(strata), dtype=np.int64)
        fold[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(len(strata)) % count
        return fold
    membership, counts = _group_counts(strata, groups)
    shares = counts / counts.sum(axis=0)
    fold_shares = np.zeros((count, shares.shape[1]))
    fold = np.empty(len(counts), dtype=np.int64)
    # Large groups go first, while there is room to balance them. The jitter makes repeats differ.
    for group in np.argsort(-shares.sum(axis=1) * random.uniform(0.5, 1, len(counts)), kind="stable"):
        # A group goes to the fold that has least of its strata so far, or in a tie to the smallest.
        overlap = (fold_shares * shares[group]).sum(axis=1).round(12)
        fold[group] = np.lexsort((fold_shares.sum(axis=1), overlap))[0]
        fold_shares[fold[group]] += shares[group]
    return fold[membership]


def _holdout_samples(strata: np.ndarray, train_proportion: float, random: np.random.RandomState) -> np.ndarray:
    levels, sizes = np.unique(strata, return_counts=True)
    exact = sizes * train_proportion
    training = np.floor(exact).astype(int)
    largest_remainders = np.argsort(training - exact, kind="stable")
    training[largest_remainders[: round(len(strata) * train_proportion) - training.sum()]] += 1
    training = np.maximum(np.minimum(training, sizes - 1), 1)
    in_test = np.zeros(len(strata), dtype=bool)
    shuffled = random.permutation(len(strata))
    for level, kept in zip(levels, training, strict=True):
        in_test[shuffled[strata[shuffled] == level][kept:]] = True
    return in_test


def _holdout_groups(counts: np.ndarray, test_proportion: float, random: np.random.RandomState) -> np.ndarray:
    """Take groups in random order while they bring each stratum's share of test rows nearer to the target."""
    totals = counts.sum(axis=0)
    taken = np.zeros_like(totals)
    in_test = np.zeros(len(counts), dtype=bool)
    for group in random.permutation(len(counts)):
        after = taken + counts[group]
        nearer = ((after / totals - test_proportion) ** 2).sum() < ((taken / totals - test_proportion) ** 2).sum()
        first_of_a_stratum = ((taken == 0) & (after > 0)).any()
        if (nearer or first_of_a_stratum) and (after < totals).all():
            taken, in_test[group] = after, True
    return in_test


def _group_counts(strata: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group, and a groups x strata table of counts."""
    membership = np.unique(groups, return_inverse=True)[1]
    stratum = np.unique(strata, return_inverse=True)[1]
    counts = np.zeros((membership.max() + 1, stratum.max() + 1), dtype=np.int64)
    np.add.at(counts, (membership, stratum), 1)
    return membership, counts
