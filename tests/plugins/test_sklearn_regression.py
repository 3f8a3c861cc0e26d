"""The sklearn family's regressors and their rankers, against direct calls."""

import harness_worker
import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn import ensemble, linear_model
from sklearn.feature_selection import mutual_info_regression
from sklearn.model_selection import PredefinedSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from harness.outcomes.regression.outcome import RegressionOutcome

SEED = 7
VALUES = np.random.RandomState(0).normal(size=(40, 70))
TRAIN, TEST = VALUES[:30, 1:], VALUES[30:, 1:]
Y = 50 + 10 * (TRAIN[:, 0] - TRAIN[:, 1] + 0.5 * VALUES[:30, 0])
OUTCOME = RegressionOutcome(Y)


def folds(groups=None):
    return PredefinedSplit(harness_worker.folds(harness_worker.Regression(Y), 5, SEED, groups))


def estimate(bench, name, outcome=OUTCOME, **options):
    return bench.predict(f"sklearn/{name}", TRAIN, outcome, TEST, seed=SEED, **options).estimate


@pytest.mark.parametrize(
    ("name", "estimator"),
    [
        ("adaboost", ensemble.AdaBoostRegressor(random_state=SEED)),
        ("decision_tree", DecisionTreeRegressor(random_state=SEED)),
        ("extra_trees", ensemble.ExtraTreesRegressor(random_state=SEED)),
        ("gradient_boosting", ensemble.GradientBoostingRegressor(random_state=SEED)),
        ("knn", KNeighborsRegressor()),
        ("random_forest", ensemble.RandomForestRegressor(random_state=SEED)),
    ],
)
def test_learner_equals_the_library(bench, name, estimator):
    np.testing.assert_allclose(estimate(bench, name), estimator.fit(TRAIN, Y).predict(TEST))


@pytest.mark.parametrize(
    ("name", "estimator"),
    [
        ("svm", SVR()),
        ("multilayer_perceptron", MLPRegressor(solver="lbfgs", random_state=SEED)),
        ("elastic_net", linear_model.ElasticNetCV(alphas=30, eps=0.01, tol=0.001, cv=folds())),
    ],
)
def test_learner_equals_the_library_on_the_standardised_outcome(bench, name, estimator):
    expected = estimator.fit(TRAIN, (Y - Y.mean()) / Y.std()).predict(TEST) * Y.std() + Y.mean()
    np.testing.assert_allclose(estimate(bench, name), expected, rtol=1e-6)


@pytest.mark.parametrize("groups", [None, np.arange(30) // 3])
def test_ridge_equals_the_library_s_search_and_keeps_groups_together(bench, groups):
    search = linear_model.RidgeCV(np.logspace(-5, 3, 33) * TRAIN.var(axis=0).sum())
    if groups is not None:
        search.set_params(cv=folds(groups), scoring="neg_mean_squared_error")
    np.testing.assert_allclose(estimate(bench, "ridge", groups=groups), search.fit(TRAIN, Y).predict(TEST))


def test_correlation_gives_pearson_s_r_and_its_p_value(bench):
    ranking = bench.rank("sklearn/correlation", TRAIN, OUTCOME)
    expected = pearsonr(TRAIN[:, ranking.order], Y[:, None])
    np.testing.assert_allclose(ranking.scores, np.abs(expected.statistic), atol=1e-11)
    np.testing.assert_allclose(ranking.p_values, expected.pvalue)


def test_mutual_information_and_forest_importance_equal_the_library(bench):
    forest = ensemble.RandomForestRegressor(20, max_features="sqrt", random_state=SEED).fit(TRAIN, Y)
    for name, setting, expected in (
        ("mutual_info", {}, mutual_info_regression(TRAIN, Y, random_state=SEED)),
        ("forest_importance", {"n_estimators": 20}, forest.feature_importances_),
    ):
        ranking = bench.rank(f"sklearn/{name}", TRAIN, OUTCOME, seed=SEED, setting=setting)
        np.testing.assert_allclose(ranking.scores, expected[ranking.order], atol=1e-11)
