import numpy as np
import pytest
from harness_worker import Classes, Regression, Survival, folds


def random_classes(random):
    codes = np.unique(random.choice(4, random.randint(2, 60), p=[0.6, 0.25, 0.1, 0.05]), return_inverse=True)[1]
    return Classes(tuple(map(str, range(codes.max() + 1))), codes)


@pytest.mark.parametrize("seed", range(20))
def test_classes_are_spread_evenly_and_no_fold_is_empty(seed):
    outcome = random_classes(np.random.RandomState(seed))
    fold = folds(outcome, 5, seed)
    assert set(fold) == set(range(min(5, len(fold))))
    for code in range(len(outcome.names)):
        assert np.ptp(np.bincount(fold[outcome.codes == code], minlength=5)) <= 1


@pytest.mark.parametrize("seed", range(20))
def test_a_group_is_never_divided_and_a_class_in_several_groups_is_in_several_folds(seed):
    random = np.random.RandomState(seed)
    of_groups = random_classes(random)
    groups = random.permutation(np.repeat(np.arange(len(of_groups.codes)), random.randint(1, 5, len(of_groups.codes))))
    outcome = Classes(of_groups.names, of_groups.codes[groups])
    fold = folds(outcome, 5, seed, 7 * groups)
    assert set(fold) == set(range(min(5, len(of_groups.codes))))
    assert all(len(set(fold[groups == group])) == 1 for group in groups)
    for code, count in enumerate(np.bincount(of_groups.codes)):
        assert len(set(fold[outcome.codes == code])) == min(5, count)


def test_events_and_quantiles_are_spread_evenly_and_the_seed_decides_the_rest():
    values = np.random.RandomState(0).lognormal(size=50)
    fold = folds(Regression(values), 5, 1)
    assert sorted(fold[np.argsort(values)[-5:]]) == [0, 1, 2, 3, 4]
    assert fold.tolist() == folds(Regression(values), 5, 1).tolist() != folds(Regression(values), 5, 2).tolist()
    event = np.arange(50) < 10
    assert np.bincount(folds(Survival(values, event), 5, 1)[event]).tolist() == [2] * 5
