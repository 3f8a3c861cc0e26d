"""Folds for cross-validation inside a fit."""

import numpy as np

from harness_worker.types import Classes, Outcome, Survival

_MOST_QUANTILES = 10


def folds(outcome: Outcome, count: int, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """Each sample's fold, numbered from 0, stratified by class, by event or by quantile.

    A group is never divided. No fold is empty, so there are fewer than `count` if there are fewer samples or groups.
    A class that lies within one sample or group is absent from the rest when its fold is held out.
    """
    strata = _strata(outcome, count)
    generator = np.random.RandomState(seed)
    if groups is not None:
        return _grouped(strata, np.unique(groups, return_inverse=True)[1], count, generator)
    shuffled = generator.permutation(len(strata))
    fold = np.empty(len(strata), dtype=np.int32)
    fold[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(len(strata)) % count
    return fold


def _strata(outcome: Outcome, count: int) -> np.ndarray:
    if isinstance(outcome, Classes):
        return outcome.codes
    if isinstance(outcome, Survival):
        return outcome.event.astype(int)
    samples = len(outcome.values)
    ranks = np.argsort(np.argsort(outcome.values, kind="stable"))
    return ranks * max(1, min(_MOST_QUANTILES, samples // count)) // samples


def _grouped(strata: np.ndarray, groups: np.ndarray, count: int, generator: np.random.RandomState) -> np.ndarray:
    """Place the largest groups first, each in the fold that so far holds the least of its strata."""
    members = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(members, (groups, strata), 1)
    shares = members / np.maximum(members.sum(axis=0), 1)
    held, sizes = np.zeros((count, shares.shape[1])), np.zeros(count)
    fold = np.empty(len(shares), dtype=np.int32)
    shuffled = generator.permutation(len(shares))
    for group in shuffled[np.argsort(-shares.max(axis=1)[shuffled], kind="stable")]:
        chosen = fold[group] = np.lexsort((sizes, held @ shares[group]))[0]
        held[chosen] += shares[group]
        sizes[chosen] += members[group].sum()
    return fold[groups]
