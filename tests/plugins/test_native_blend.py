"""native/blend and native/glm, and what the panel and ridge Cox share with them."""

import itertools
import sys

import numpy as np
import pytest
from harness_worker import Classes, Regression, Survival
from harness_worker.warning import take_warnings
from scipy.special import expit, softmax
from sklearn.feature_selection import f_regression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

from tests.plugins.native_direct import KINDS, draw, effects, numbers, predict, train, worker

LEARNERS = [*itertools.product(["blend", "panel"], KINDS), ("ridge_cox", "survival")]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("learner", "covariates"), [("blend", 5), ("glm", 0)])
def test_covariates_alone_give_the_unpenalised_fit_despite_redundant_columns(kind, learner, covariates):
    rng = np.random.default_rng(0)
    x = np.c_[rng.normal(60, 10, 120), np.eye(3)[np.arange(120) % 3], np.full(120, 0.1)]
    y, plain = draw(kind, (x[:, 0] - 60) / 15 + x[:, 1], rng), x[:, :3] - x[:, :3].mean(axis=0)
    if kind == "survival":
        expected = CoxPHSurvivalAnalysis(tol=1e-12).fit(plain, Surv.from_arrays(y.event, y.time)).predict(plain)
    elif kind == "regression":
        expected = LinearRegression().fit(plain, y.values).predict(plain)
    else:
        expected = LogisticRegression(C=np.inf, solver="newton-cg", tol=1e-10).fit(plain, y.codes).predict_proba(plain)
    assert numbers(train(x, y, covariates, learner), x, y) == pytest.approx(expected, abs=1e-5)
    assert not take_warnings()


@pytest.mark.parametrize("kind", KINDS)
def test_a_covariate_and_a_gene_both_count_among_many_idle_genes(kind):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(400, 500))
    found = effects(train(x, draw(kind, 1.5 * x[:, 0] + x[:, -1], rng), covariates=1))
    assert found[[0, -1]] == pytest.approx([1.5, 1], abs=0.4)
    assert np.abs(found[1:-1]).max() < 0.1


@pytest.mark.parametrize("kind", KINDS)
def test_many_samples_recover_the_true_coefficients_whatever_the_units(kind):
    rng = np.random.default_rng(2)
    x = rng.normal(size=(4000, 8)) + rng.normal(size=(4000, 1))
    truth, units = np.array([1, -1, 0.5, 0, 0, 0, -0.5, 0.5]), np.array([1e-4, 1e4, 1, 1, 1, 1, 1, 10])
    model = train(x * units, draw(kind, x @ truth, rng), covariates=1)
    assert effects(model) * units == pytest.approx(truth, abs=0.13)


@pytest.mark.parametrize("kind", KINDS)
def test_noise_gives_nearly_the_same_prediction_to_everyone(kind):
    rng = np.random.default_rng(3)
    models = [train(rng.normal(size=(100, 200)), draw(kind, np.zeros(100), rng)) for _ in range(5)]
    assert np.median([np.linalg.norm(effects(model)) for model in models]) < 0.15  # the SD of new samples' predictors


def test_probabilities_are_calibrated_on_new_samples():
    rng = np.random.default_rng(4)
    logits, codes = [], []
    for _ in range(10):
        signal = rng.normal(size=600)
        x = rng.normal(size=(600, 300)) + signal[:, None] * rng.normal(0, 0.2, 300)
        y = draw("two classes", 2 * signal - 1, rng)
        probabilities = numbers(train(x[:100], y.take(np.arange(100))), x[100:], y)
        logits.append(np.log(probabilities[:, 1:] / probabilities[:, :1]))
        codes.append(y.codes[100:])
    calibration = LogisticRegression(C=np.inf).fit(np.concatenate(logits), np.concatenate(codes))
    assert calibration.coef_[0, 0] == pytest.approx(1, abs=0.2)
    assert calibration.intercept_[0] == pytest.approx(0, abs=0.2)


@pytest.mark.parametrize(("learner", "kind"), LEARNERS)
def test_replicates_of_noise_give_no_confidence_when_their_groups_are_known(learner, kind):
    rng, groups, sizes = np.random.default_rng(5), np.arange(90) // 3, []
    for _ in range(5):
        x = rng.normal(size=(30, 100))[groups] + rng.normal(0, 0.1, (90, 100))
        y = draw(kind, np.zeros(30), rng).take(groups)
        sizes.append([np.linalg.norm(effects(train(x, y, learner=learner, groups=given))) for given in (groups, None)])
    known, unknown = np.median(sizes, axis=0)
    assert known < min(0.3, unknown / 2)


@pytest.mark.parametrize(("learner", "kind"), LEARNERS)
def test_arithmetic_on_the_coefficients_gives_the_predictions(learner, kind):
    rng = np.random.default_rng(6)
    x = rng.normal(8, 1, size=(120, 150))
    y = draw(kind, 16 - 3 * x[:, 7] + x[:, -1], rng)
    model = train(x, y, covariates=1, learner=learner)
    explanation = model.explain()
    sums = x @ explanation.coefficients + explanation.intercepts
    by_hand = {"two classes": expit(np.c_[-sums, sums]), "three classes": softmax(sums, axis=1)}.get(kind, sums[:, 0])
    assert numbers(model, x, y) == pytest.approx(by_hand, abs=1e-9)
    assert np.abs(explanation.importance[:-1]).argmax() == 7


@pytest.mark.parametrize("kind", KINDS)
def test_the_origin_and_common_unit_of_the_genes_and_constant_genes_change_nothing(kind):
    rng = np.random.default_rng(7)
    x = rng.normal(size=(40, 60))
    y = draw(kind, 2 * x[:, 0], rng)
    padded, new = (np.c_[1000 * x + 1e6, extra] for extra in (np.full((40, 99), 0.1), rng.normal(size=(40, 99))))
    assert numbers(train(padded, y), new, y) == pytest.approx(numbers(train(x, y), x, y), abs=1e-4)


@pytest.mark.parametrize("genes", [0, 50])
def test_a_category_seen_in_one_class_only_gets_a_moderate_probability_and_a_warning(genes):
    rng = np.random.default_rng(8)
    y = Classes(("a", "b"), np.arange(60) % 2)
    x = np.c_[rng.normal(size=(60, genes)), np.arange(60) == 1]
    model = train(x, y, covariates=1)
    assert ["separate" in text for text in take_warnings()] == [True]
    assert 0.6 < numbers(model, x * (np.arange(genes + 1) == genes), y)[1, 1] < 0.95


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("genes", "covariates"), [(1, 0), (30, 0), (3, 12)])
@pytest.mark.parametrize("groups", [None, "one", "the outcome"])
@pytest.mark.parametrize("learner", [{}, {"learner": "panel"}, {"learner": "panel", "size": 3}])
def test_tiny_and_degenerate_outcomes_give_finite_predictions(genes, covariates, groups, learner):
    for y in (
        Classes(("a", "b"), np.array([0, 1])),
        Classes(("a", "b", "c"), np.array([0, 0, 0, 0, 1, 2])),
        Survival(np.array([0.0, 1, 1, 2]), np.array([True, False, False, False])),
        Survival(np.array([1.0, 2, 3]), np.zeros(3, dtype=bool)),
        Regression(np.array([1.0, 2, 4])),
        Regression(np.full(6, 0.1)),
    ):
        values = list(vars(y).values())[-1]
        x = np.random.default_rng(9).normal(size=(len(values), genes + covariates))
        given = {"one": np.zeros(len(x), dtype=int), "the outcome": values.astype(int)}.get(groups)
        answers = vars(predict(train(x, y, covariates, groups=given, **learner), x, y)).values()
        assert all(np.isfinite(answer).all() for answer in answers if answer is not None)


def test_ridge_cox_warns_when_it_leaves_the_genes_out():
    y = draw("survival", np.zeros(30), np.random.default_rng(10))
    assert not effects(train(np.ones((30, 3)), y, learner="ridge_cox")).any()
    assert ["leaves them all out" in text for text in take_warnings()] == [True]


@pytest.mark.parametrize(("learner", "kind"), [*(("blend", kind) for kind in KINDS), ("ridge_cox", "survival")])
@pytest.mark.parametrize("useless", ["numbers", "sites"])
def test_many_useless_covariates_cost_little_and_a_real_one_among_them_counts_in_full(learner, kind, useless):
    rng, agreements, sizes = np.random.default_rng(11), [], []
    for _ in range(4):
        signal, age = rng.normal(size=(2, 400))
        genes = rng.normal(size=(400, 100)) + signal[:, None] * rng.normal(0, 0.5, 100)
        idle = rng.normal(size=(400, 30)) if useless == "numbers" else np.eye(30)[rng.integers(30, size=400)]
        x, truth = np.c_[genes, idle, age], 1.5 * signal + 1.5 * age
        found = effects(train(x[:100], draw(kind, truth[:100], rng), covariates=31, learner=learner))
        agreements.append(np.corrcoef(x[100:] @ found, truth[100:])[0, 1])
        sizes.append(found[-1])
    assert np.mean(agreements) > 0.9
    assert np.mean(sizes) == pytest.approx(1.5, abs=0.35)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("strength", [0, 1.5])
def test_behind_a_ranker_predictors_are_spread_as_the_true_ones_are(kind, strength):
    rng, spreads = np.random.default_rng(12), []
    for _ in range(5):
        signal = rng.normal(size=280)
        x = rng.normal(size=(280, 1000)) + signal[:, None] * (np.arange(1000) < 20)
        y = draw(kind, strength * signal[:80], rng)
        target = np.log(y.time) if kind == "survival" else list(vars(y).values())[-1]
        ranked = np.sort(np.argsort(-f_regression(x[:80], target)[0])[:20])
        spreads.append(np.std(x[80:, ranked] @ effects(train(x[:80], y, ranked=ranked))))
    assert 0.6 * strength <= np.median(spreads) < 1.1 * strength + 0.15


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("genes", [250, 600])
def test_krylov_subspaces_give_the_predictions_of_the_exact_fits(monkeypatch, kind, genes):
    rng = np.random.default_rng(13)
    factors = rng.normal(size=(500, 5))
    x = rng.normal(size=(500, genes)) + factors @ rng.normal(0, 0.5, (5, genes))
    y = draw(kind, factors[:400, 0] + x[:400, -1] / 2 + x[:400, :40].sum(axis=1) / 10, rng)
    worker()
    quick = x[400:] @ effects(train(x[:400], y, covariates=1))
    monkeypatch.setattr(sys.modules["members"], "_KRYLOV_FROM", np.inf)
    exact = x[400:] @ effects(train(x[:400], y, covariates=1))
    assert 0 < np.std(quick - exact) < 0.02 * np.std(exact)
