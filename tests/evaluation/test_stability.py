import itertools
import math
import tracemalloc

import numpy as np
import pytest

from harness.evaluation import stability
from harness.evaluation.stability import Neighbours, ordered_list_score, sma_counts


def sma_count(sets, expression):
    return sma_counts([[np.array(features, dtype=int) for features in sets]], expression)[0]


def clustered(sizes, noise=0.1, samples=60, seed=0):
    """One latent signal per group of features, with random signs."""
    rng = np.random.default_rng(seed)
    signal = np.repeat(rng.normal(size=(len(sizes), samples)), sizes, axis=0)
    return rng.permutation((signal + noise * rng.normal(size=signal.shape)) * rng.choice([-1, 1], (len(signal), 1)))


def adjacency(expression):
    return (np.abs(np.corrcoef(expression)) >= 0.9) & ~np.eye(len(expression), dtype=bool)


def similarity(a, b, close):
    between = close[np.ix_(np.setdiff1d(a, b), np.setdiff1d(b, a))]
    return len(np.intersect1d(a, b)) + min(between.any(axis=1).sum(), between.any(axis=0).sum())


def every_similarity(a, b, close):
    features = range(len(close))
    pairs = itertools.product(itertools.combinations(features, a), itertools.combinations(features, b))
    return np.array([similarity(first, second, close) for first, second in pairs])


def test_sma_count_equals_stabm():
    expression = np.random.default_rng(0).normal(size=(4, 50))[[0, 0, 1, 1, 2, 3]]
    sets = [np.array([0, 2, 4]), np.array([1, 2]), np.array([0, 3, 5])]
    assert sma_count(sets, expression) == pytest.approx(0.44229685, abs=1e-8)


def test_without_neighbours_only_the_overlap_counts():
    expected = 4 * 5 / 20
    assert sma_count([np.arange(4), np.arange(2, 7)], clustered([1] * 20)) == pytest.approx(
        (2 - expected) / (20**0.5 - expected)
    )


@pytest.mark.parametrize(("a", "b"), [(1, 1), (1, 4), (2, 3), (3, 3), (5, 6), (3, 7)])
def test_the_expectation_is_as_accurate_as_10000_draws(a, b):
    expression = clustered([4, 2, 1])
    exact = every_similarity(a, b, adjacency(expression))
    assert Neighbours(expression).expected(a, b) == pytest.approx(exact.mean(), abs=4 * exact.std() / 100 + 1e-9)


@pytest.mark.parametrize("size", [3, 40, 700])
def test_sma_count_follows_its_definition_when_features_have_hundreds_of_neighbours(size):
    expression = clustered([900, 300, 5, 3, 2] + [1] * 90, noise=0.33)
    close, neighbours, rng = adjacency(expression), Neighbours(expression), np.random.default_rng(size)
    assert close.sum(axis=1).max() > 300
    sets = [rng.choice(len(close), size, replace=False) for _ in range(12)]
    observed = np.mean([similarity(a, b, close) for a, b in itertools.combinations(sets, 2)])
    expected = neighbours.expected(size, size)
    assert sma_count(sets, expression) == pytest.approx((observed - expected) / (size - expected))
    drawn = [similarity(*(rng.choice(len(close), size, replace=False) for _ in "ab"), close) for _ in range(400)]
    assert expected == pytest.approx(np.mean(drawn), abs=4 * np.std(drawn) / 20)


@pytest.mark.parametrize("size", [10, 300, 700])
def test_a_pool_of_features_gives_nearly_the_stability_that_all_of_them_give(size, monkeypatch):
    expression = clustered([200, 50, 20] + [3] * 200 + [1] * 3000)
    sets = [np.random.default_rng(seed).choice(2 * size, size, replace=False) for seed in range(5)]
    exact = sma_count(sets, expression)
    monkeypatch.setattr(stability, "_POOL", 2000)
    assert sma_count(sets, expression) == pytest.approx(exact, abs=0.005)


def test_the_expectation_does_not_depend_on_earlier_calls():
    expression = clustered([6, 4, 3] + [1] * 10)
    used = Neighbours(expression)
    used.expected(4, 4)
    assert used.expected(7, 5) == Neighbours(expression).expected(5, 7)


def test_constant_and_missing_rows_have_no_neighbours_and_gaps_do_not_hide_one():
    expression = np.vstack([clustered([2]), np.full((2, 60), 0.1), np.full((2, 60), np.nan)])
    expression[0, 3] = np.nan
    with np.errstate(all="raise"):
        assert Neighbours(expression).linked.tolist() == [0, 1]


def test_memory_stays_linear_when_every_pair_correlates():
    expression = clustered([8000], samples=10, noise=0.01)
    tracemalloc.start()
    neighbours = Neighbours(expression)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(neighbours.linked) == 8000
    assert peak < 8000 * 8000 / 2


def test_equal_sets_are_perfectly_stable():
    assert sma_count([np.array([4, 1, 7])] * 3, clustered([4, 3, 1, 1, 1])) == pytest.approx(1)


@pytest.mark.parametrize("sets", [[], [[0]], [[0], []], [[0, 1, 2], [2, 1, 0]]])
def test_undefined_stability_is_nan(sets):
    assert math.isnan(sma_count(sets, clustered([2, 1])))


def test_stability_is_undefined_when_all_features_are_neighbours():
    assert math.isnan(sma_count([np.array([0, 1]), np.array([1, 2])], clustered([9])))


@pytest.mark.parametrize("features", [1, 7, 100, 300])
def test_the_ordered_list_score_follows_its_definition(features):
    rng = np.random.default_rng(features)
    a, b, r = rng.permutation(features), rng.permutation(features), min(features, 100)
    weighted = sum((r - k + 1) * len(set(a[:k]) & set(b[:k])) for k in range(1, r + 1))
    assert ordered_list_score(a, b) == pytest.approx(weighted / (r * (r + 1) * (r + 2) / 6))
    assert ordered_list_score(a, a) == 1
    assert ordered_list_score(a, a + features) == 0
