import numpy as np
import pytest

from harness.engine.planning.resampling import Design, Resampler
from harness.evaluation import splits
from harness.outcomes.classes.outcome import ClassOutcome


def random_task(seed, grouped):
    random = np.random.RandomState(seed)
    classes = random.randint(2, 5)
    groups = np.repeat(np.arange(60), random.randint(1, 5, 60))
    pure = random.rand() < 0.5
    strata = groups % classes if pure else random.permutation(np.arange(len(groups)) % classes)
    return strata, groups.astype(str).astype(object) if grouped else None


@pytest.mark.parametrize("seed", range(30))
def test_holdout_keeps_each_class_in_proportion(seed):
    random = np.random.RandomState(seed)
    sizes, proportion = random.randint(2, 40, random.randint(2, 6)), random.uniform(0.2, 0.9)
    strata = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    trained = np.bincount(strata[~splits.holdout(strata, None, proportion, seed)])
    assert ((trained >= 1) & (trained < sizes)).all()
    assert (np.abs(trained - sizes * proportion) <= 1).all()


@pytest.mark.parametrize("seed", range(30))
def test_grouped_holdout_is_stratified_and_keeps_groups_whole(seed):
    strata, groups = random_task(seed, grouped=True)
    in_test = splits.holdout(strata, groups, 2 / 3, seed)
    assert not set(groups[in_test]) & set(groups[~in_test])
    assert np.abs(np.bincount(strata[in_test]) / np.bincount(strata) - 1 / 3).max() < 0.12


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_folds_are_balanced(seed, grouped):
    strata, groups = random_task(seed, grouped)
    fold = splits.folds(strata, groups, 5, seed)
    counts = np.array([np.bincount(strata[fold == number], minlength=strata.max() + 1) for number in range(5)])
    assert np.ptp(counts, axis=0).max() <= (4 if grouped else 1)
    assert not np.array_equal(fold, splits.folds(strata, groups, 5, seed + 1))
    if grouped:
        assert all(len(set(fold[groups == group])) == 1 for group in set(groups))


def test_every_sample_is_tested_about_equally_often():
    strata = np.repeat([0, 1], [20, 10])
    tested = np.mean([splits.holdout(strata, None, 2 / 3, seed) for seed in range(1500)], axis=0)
    assert np.abs(tested - 1 / 3).max() < 0.06


def test_a_class_in_two_groups_is_on_both_sides():
    groups = np.repeat(list("abcdefgh"), [9, 1, 5, 5, 5, 5, 5, 5])
    strata = np.isin(groups, ["a", "b"]).astype(int)
    for seed in range(40):
        in_test = splits.holdout(strata, groups, 2 / 3, seed)
        assert set(strata[in_test]) == set(strata[~in_test]) == {0, 1}


@pytest.mark.parametrize("folds", [None, 4])
@pytest.mark.parametrize("seed", range(8))
def test_inner_splits_lie_within_training_and_respect_groups(seed, folds):
    strata, groups = random_task(seed, grouped=True)
    resampler = Resampler(ClassOutcome(tuple("abcd"), strata), groups, None, seed, 2 / 3, folds)
    outer = resampler.outer(2)
    for fold in resampler.inner(outer, Design(2, folds)):
        assert sorted([*fold.train, *fold.test]) == list(outer.train)
        assert not set(groups[fold.train]) & set(groups[fold.test])


def test_splits_never_change():
    """Stored fits are found by their rows, so a change here would orphan every store."""
    resampler = Resampler(ClassOutcome(("a", "b"), np.arange(12) % 2), None, None, 1, 2 / 3, None)
    assert resampler.outer(1).test.tolist() == [0, 5, 9, 10]
