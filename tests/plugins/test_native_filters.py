"""Each filter against a plain, slow statement of its definition."""

import subprocess
import sys
from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy import stats
from sksurv.nonparametric import kaplan_meier_estimator

from harness import resources
from harness.conformance.bench import classes
from harness.outcomes.regression.outcome import RegressionOutcome
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.workers.platforms import why_unavailable

INFORMATION = ["mim", "mrmr", "jmi", "jmim", "disr", "njmim", "cmim"]
FILTERS = ["variance", "correlation", "cox.score", "carss", *INFORMATION]


def simulate(samples, features, seed=0):
    """Redundant features, every third of them skewed, with tied times and times of 0."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(samples, 4))
    x = factors[:, np.arange(features) % 4] + rng.uniform(0.2, 2, features) * rng.normal(size=(samples, features))
    x[:, ::3] = np.exp(x[:, ::3])
    time = (rng.exponential(size=samples) / np.exp(factors[:, :2].sum(axis=1))).round(1)
    assert (time == 0).any()
    return x, SurvivalOutcome(time, rng.random(samples) < 0.7)


def by_column(ranking):
    scores = np.full(len(ranking.order), np.nan)
    scores[ranking.order[: len(ranking.scores)]] = ranking.scores
    return scores


def efron_weights(y):
    for time in np.unique(y.time[y.event]):
        dying = y.event & (y.time == time)
        for earlier in range(dying.sum()):
            weights = (y.time >= time) - dying * earlier / dying.sum()
            yield weights / weights.sum()


def martingale(y):
    return y.event - sum(efron_weights(y))


def cox_score(column, y):
    gradient = column[y.event].sum() - sum(w @ column for w in efron_weights(y))
    return gradient**2 / sum(np.cov(column, aweights=w, ddof=0) for w in efron_weights(y))


def carss(x, y):
    n, p = x.shape
    times, uncensored = kaplan_meier_estimator(~y.event, y.time)
    weights = y.event / np.maximum(uncensored[np.searchsorted(times, y.time)], 0.1)
    log_time = np.log(np.where(y.time > 0, y.time, y.time[y.time > 0].min() / 2))
    log_time -= (weights * log_time).mean()
    z = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    marginal = z.T @ (weights * log_time) / n / np.sqrt((weights * log_time**2).mean())
    products, apart = z[:, :, None] * z[:, None, :], ~np.eye(p, dtype=bool)
    shrinkage = min(products.var(axis=0)[apart].sum() / (n - 1) / (products.mean(axis=0)[apart] ** 2).sum(), 1)
    values, vectors = np.linalg.eigh(shrinkage * np.eye(p) + (1 - shrinkage) * np.corrcoef(x.T))
    return np.minimum(np.abs(vectors / np.sqrt(values) @ vectors.T @ marginal), 1)


def bins(column):
    count, low, high = max(2, min(len(column) // 3, 10)), column.min(), column.max()
    if low == high:
        return [0] * len(column)
    if min(abs(low), abs(high)) > 1e-14:
        low -= (high - low) / 1000
        high += (high - low) / 1000
    return [min(int(count * (value - low) / (high - low)), count - 1) for value in column]


def selection(name, x, target, depth):
    variables = {"y": list(target), **dict(enumerate(map(bins, x.T)))}

    @cache
    def h(*names):
        shares = np.array(list(Counter(zip(*(variables[n] for n in names), strict=True)).values())) / len(x)
        return -shares @ np.log(shares)

    def says(*names):
        return h(*names) + h("y") - h(*names, "y")

    criteria = {
        "mim": lambda c, picks: says(c),
        "mrmr": lambda c, picks: says(c) - np.mean([h(c) + h(w) - h(c, w) for w in picks]),
        "jmi": lambda c, picks: sum(says(c, w) for w in picks),
        "disr": lambda c, picks: sum(says(c, w) / h(c, w, "y") for w in picks),
        "jmim": lambda c, picks: min(says(c, w) for w in picks),
        "njmim": lambda c, picks: min(says(c, w) / h(c, w, "y") for w in picks),
        "cmim": lambda c, picks: min(says(c), *(says(c, w) - says(w) for w in picks)),
    }
    picks = []
    while len(picks) < depth:
        criterion = criteria[name if picks else "mim"]
        values = {c: criterion(c, picks) for c in range(x.shape[1]) if c not in picks}
        best = max(values.values())
        if best < 1e-11 and (not picks or name not in ("mrmr", "jmi", "disr")):
            break
        picks.append(min(c for c, value in values.items() if value > best - 1e-11))
    return picks


def picks(bench, name, x, y, depth):
    ranking = bench.rank(f"native/{name}", x, y, depth)
    return ranking.order[: len(ranking.scores)][:depth].tolist()


def test_the_residuals_and_the_score_test_equal_r_with_tied_times(bench):
    y = SurvivalOutcome(np.array([2.0, 3, 3, 3, 5, 7, 8, 8]), np.array([1, 1, 1, 0, 1, 0, 1, 0], dtype=bool))
    x = np.array([[2.1, 0.4, 1.7, -0.3, 0.9, -1.2, 0.2, -0.8]]).T
    residuals = np.array([[0.875, 0.648810, 0.648810, -0.434524, 0.315476, -0.684524, -0.184524, -1.184524]]).T
    assert bench.rank("native/cox.score", x, y).scores == pytest.approx([7.707286], abs=1e-6)
    assert bench.rank("native/correlation", residuals, y).scores == pytest.approx([1], abs=1e-11)


@pytest.mark.parametrize("features", [12, 530])
def test_scores_follow_their_definitions(bench, features):
    x, y = simulate(30, features)
    expected = {
        "variance": x.var(axis=0, ddof=1),
        "correlation": np.abs(np.corrcoef(martingale(y), x.T)[0, 1:]),
        "cox.score": [cox_score(column, y) for column in x.T],
        "carss": carss(x, y),
    }
    for name, scores in expected.items():
        assert by_column(bench.rank(f"native/{name}", x, y)) == pytest.approx(scores, rel=1e-8), name


@pytest.mark.parametrize("samples", [3, 4, 31, 5000])
def test_correlations_with_a_number_and_their_p_values_equal_scipy(bench, samples):
    rng = np.random.default_rng(0)
    y = rng.normal(9, 1, samples)
    x = rng.normal(size=(samples, 200)) + y[:, None] * np.geomspace(1e-3, 30, 200)
    ranking = bench.rank("native/correlation", x, RegressionOutcome(y))
    expected = stats.pearsonr(x[:, ranking.order], y[:, None])
    assert ranking.scores == pytest.approx(np.abs(expected.statistic))
    assert ranking.p_values == pytest.approx(expected.pvalue, rel=1e-6, abs=1e-300)


def test_the_score_tests_p_values_equal_scipy(bench):
    ranking = bench.rank("native/cox.score", *simulate(300, 20))
    assert ranking.p_values == pytest.approx(stats.chi2.sf(ranking.scores, 1), rel=1e-9, abs=0)


@pytest.mark.parametrize("name", ["correlation", "cox.score", "carss", "mim"])
def test_a_constant_feature_has_no_score_and_changes_no_other(bench, name):
    x, y = simulate(60, 10)
    scores = by_column(bench.rank(f"native/{name}", np.c_[x, np.full(60, 0.1)], y))
    assert np.isnan(scores[-1])
    assert scores[:-1] == pytest.approx(by_column(bench.rank(f"native/{name}", x, y)))


@pytest.mark.parametrize("name", INFORMATION)
@pytest.mark.parametrize(("samples", "kind"), [(20, "regression"), (600, "survival"), (150, "class")])
def test_information_filters_follow_their_definitions_to_the_last_feature(bench, name, samples, kind):
    x, y = simulate(samples, 36, seed=1)
    x[:, 7], x[:, 8], x[:, 9] = x[:, 1], 3.0, x[:, 9] > 0  # a copy, a constant, and a minimum of exactly 0
    target = bins(martingale(y))
    if kind == "class":
        y = classes(np.digitize(y.time, [0.3, 1.5]))
        target = y.codes
    elif kind == "regression":
        y, target = RegressionOutcome(y.time), bins(y.time)
    assert picks(bench, name, x, y, 36) == selection(name, x, target, 36)


def test_cmim_differs_from_mim_where_features_are_redundant(bench):
    x, y = simulate(600, 36, seed=1)
    assert picks(bench, "cmim", x, y, 10) != picks(bench, "mim", x, y, 10)


@pytest.mark.parametrize("name", ["mrmr", "jmi"])
def test_picks_are_right_among_more_features_than_are_counted_at_once(bench, name):
    x, y = simulate(90, 2100)
    assert picks(bench, name, x, y, 4) == selection(name, x, bins(martingale(y)), 4)


@pytest.mark.parametrize("name", INFORMATION[1:])
def test_a_shorter_ranking_is_the_start_of_a_longer_one(bench, name):
    x, y = simulate(80, 200)
    longest = picks(bench, name, x, y, 200)
    for depth in (1, 16, 17, 90):
        assert picks(bench, name, x, y, depth) == longest[:depth]


@pytest.mark.parametrize("name", FILTERS[1:])
def test_without_events_nothing_is_scored(bench, name):
    x, y = simulate(30, 5)
    assert len(bench.rank(f"native/{name}", x, SurvivalOutcome(y.time, np.zeros(30, dtype=bool))).scores) == 0


def test_only_the_greedy_filters_need_numba(bench):
    algorithms = bench.registry.matching("native/*")
    assert all(bool(why_unavailable(algorithm, "osx-64")) == algorithm.greedy for algorithm in algorithms)
    folder = algorithms[0].plugin.folder
    script = "import sys; sys.modules['numba'] = None; import worker; worker.start([])"
    subprocess.run([sys.executable, "-B", "-c", script], cwd=folder, env={"PYTHONPATH": str(resources.SDK)}, check=True)
