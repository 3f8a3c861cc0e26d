import importlib
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from harness_worker import Survival, folds
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

from harness import resources
from harness.conformance.bench import open_bench
from harness.outcomes.survival.kaplan_meier import kaplan_meier
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.progress import Progress
from harness.workers import calls, parameters
from harness.workers.startup import build_missing
from tests.plugins.native_direct import draw, effects, train

RIDGE = "native/ridge_cox"
TIMES = np.linspace(0.25, 2, 8)

GLMNET = """
stopifnot(startsWith(format(packageVersion("glmnet")), "4.1"))
for (file in Sys.glob("*.data")) {
  data <- as.matrix(read.table(file))
  x <- data[, -(1:3)]
  y <- survival::Surv(data[, 1], data[, 2])
  fixed <- glmnet::glmnet(x, y, family = "cox", alpha = 0, lambda = 0.5, thresh = 1e-14)
  chosen <- glmnet::cv.glmnet(x, y, family = "cox", alpha = 0, foldid = data[, 3], thresh = 1e-12)
  risks <- cbind(predict(fixed, x), predict(chosen, x, s = "lambda.min"))
  write.table(risks, sub("data$", "risks", file), row.names = FALSE, col.names = FALSE)
}
"""


def simulate(samples, features, seed=0):
    """Features on many scales that share the signal, and tied times."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(samples, 1))
    x = (rng.normal(size=(samples, features)) + signal * rng.normal(0, 0.5, features) + 5) * rng.uniform(
        1, 99, features
    )
    time = (rng.exponential(size=samples) / np.exp(signal[:, 0])).round(1) + 0.1
    return x, SurvivalOutcome(time, rng.random(samples) < 0.7)


def scikit_survival(x, y, ridge, test):
    mean, sd = x.mean(axis=0), x.std(axis=0)
    model = CoxPHSurvivalAnalysis(alpha=ridge, tol=1e-12).fit((x - mean) / sd, Surv.from_arrays(y.event, y.time))
    z = (test - mean) / sd
    return model.predict(z), np.array([curve(TIMES) for curve in model.predict_survival_function(z)])


@pytest.mark.parametrize(("genes", "covariates"), [(1, 0), (20, 0), (150, 0), (20, 2), (150, 2), (0, 3)])
@pytest.mark.parametrize("penalty", [0.05, 2.0])
def test_risks_and_curves_equal_scikit_survival(bench, genes, covariates, penalty):
    x, y = simulate(90, genes + covariates)
    known, test, y = x[:70], x[70:], y.take(np.arange(70))
    risk, curves = scikit_survival(known, y, np.repeat([70 * penalty, 0], [genes, covariates]), test)
    own = bench.predict(RIDGE, known, y, test, times=TIMES, covariates=covariates, setting={"penalty": penalty})
    assert own.risk == pytest.approx(risk, abs=1e-6)
    assert own.curves == pytest.approx(curves, abs=1e-6)


def test_risks_equal_glmnet_at_a_fixed_and_at_the_cross_validated_penalty(bench, tmp_path):
    runtime, plugin = bench.registry.runtime("local"), bench.registry.matching("mlr/glmnet", "learner")[0].plugin
    build_missing(runtime, [plugin], Progress())
    tasks = {features: simulate(40, features) for features in (5, 20, 38, 100)}  # 38: the folds' paths are shorter
    for features, (x, y) in tasks.items():
        np.savetxt(
            tmp_path / f"{features}.data", np.c_[y.time, y.event, folds(Survival(y.time, y.event), 10, 7) + 1, x]
        )
    (tmp_path / "glmnet.R").write_text(GLMNET)
    programs = runtime.prefix(plugin) / "bin"
    variables = {"PATH": f"{programs}:{os.defpath}", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([programs / "Rscript", "--vanilla", "glmnet.R"], cwd=tmp_path, env=variables, check=True)

    for features, (x, y) in tasks.items():
        for penalty, risk in zip([0.5, "cv"], np.loadtxt(tmp_path / f"{features}.risks").T, strict=True):
            own = bench.predict(RIDGE, x, y, x, seed=7, setting={"penalty": penalty})
            assert own.risk == pytest.approx(risk - risk.mean(), abs=1e-4), (features, penalty)


@pytest.mark.parametrize("genes", [0, 10, 100])
def test_redundant_and_constant_columns_change_nothing(bench, genes):
    x, y = simulate(60, genes + 2)
    levels = np.eye(3)[np.digitize(x[:, -1], np.quantile(x[:, -1], [0.3, 0.6]))]
    plain = np.c_[x[:, :-1], levels[:, :2]]
    padded = np.c_[x[:, :-1], levels, np.full(60, 0.1)]
    expected = bench.predict(RIDGE, plain, y, plain, covariates=3).risk
    assert np.ptp(expected) > 0
    assert bench.predict(RIDGE, padded, y, padded, covariates=5).risk == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("genes", [10, 100])
def test_shifting_genes_or_adding_a_constant_one_changes_nothing(bench, genes):
    x, y = simulate(60, genes)
    expected = bench.predict(RIDGE, x, y, x)
    shifted = bench.predict(RIDGE, np.c_[x + 1e6, np.full(60, 0.1)], y, np.c_[x + 1e6, np.arange(60)])
    assert shifted.curves == pytest.approx(expected.curves, abs=1e-6)


def test_a_strong_covariate_does_not_end_the_path_before_the_genes_count(bench):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 4))
    y = SurvivalOutcome(rng.exponential(size=200) / np.exp(x[:, 0] + 3 * x[:, 3]), np.ones(200, dtype=bool))
    risk = bench.predict(RIDGE, x, y, np.vstack([np.zeros(4), np.eye(4)]), covariates=1).risk
    assert risk[1:] - risk[0] == pytest.approx([1, 0, 0, 3], abs=0.4)


@pytest.mark.parametrize("genes", [0, 10, 100])
@pytest.mark.parametrize("separator", ["level without events", "the time itself"])
def test_a_covariate_that_separates_the_events_gives_finite_risks_in_the_right_order(bench, genes, separator):
    x, y = simulate(60, genes)
    safe = ~y.event & (np.arange(60) < 20) if separator == "level without events" else y.time
    x = np.c_[x, safe]
    test = np.tile(x[0], (2, 1))
    test[:, -1] = 0, 1
    prediction = bench.predict(RIDGE, x, y, test, times=TIMES, covariates=1)
    assert 1 < prediction.risk[0] - prediction.risk[1] < 100
    assert np.all(prediction.curves[0] <= prediction.curves[1])


@pytest.mark.parametrize(("samples", "events"), [(2, 1), (5, 5), (30, 0), (30, 1)])
@pytest.mark.parametrize("genes", [1, 50])
def test_tiny_training_sets_give_falling_curves(bench, samples, events, genes):
    x, y = simulate(samples, genes + 1)
    y = SurvivalOutcome(y.time, np.arange(samples) < events)
    curves = bench.predict(RIDGE, x, y, x, times=np.append(0, TIMES), covariates=1).curves
    assert np.all(curves[:, 0] == 1)
    assert np.all(np.diff(curves) <= 0)


def test_constant_features_give_one_curve_close_to_kaplan_meier(bench):
    _, y = simulate(200, 1)
    prediction = bench.predict(RIDGE, np.ones((200, 3)), y, np.eye(3), times=TIMES)
    assert np.all(prediction.risk == 0)
    assert prediction.curves[0] == pytest.approx(kaplan_meier(y.time, y.event, TIMES), abs=0.02)


def test_a_result_is_the_same_to_the_bit_whatever_the_worker_did_before(bench):
    x, y = simulate(40, 1700)
    [learner] = bench.registry.matching(RIDGE)
    [setting] = parameters.settings(learner)
    order = np.random.default_rng(0).permutation(1700)

    def risks_after(pool, requests):
        with pool.exchange.files() as files:
            features = files.features(x.T)
            for rows, seed, outcome in (*requests, (order[:1300], 1, y)):
                index = files.index(rows)
                training = calls.Training(
                    learner, setting, seed, features, files.outcome(replace(outcome, times=TIMES)), index, len(rows)
                )
                prediction, _ = calls.train_and_predict(pool, training, features)
        return prediction.risk

    with open_bench(bench.registry.runtime("local"), [learner]) as fresh:
        alone = risks_after(fresh.pool, [])
        assert np.ptp(alone) > 0
        for before in (
            [(order[:count], 1, y) for count in (512, 1100)],
            [(order, 1, y)],
            [(order[::-1][:600], 1, y)],
            [(order[:600], 2, y)],
            [(order[:600], 1, SurvivalOutcome(y.time, ~y.event))],
        ):
            assert np.array_equal(risks_after(fresh.pool, before), alone)


def test_the_solver_recovers_from_a_useless_preconditioner_and_a_distant_start(monkeypatch):
    monkeypatch.syspath_prepend(resources.SDK.parent / "native")
    solver, risk_sets = importlib.import_module("solver"), importlib.import_module("risk_sets")
    x, y = simulate(70, 30)
    x, y = x[np.argsort(-y.time)], y.take(np.argsort(-y.time))
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    sets, ridges = risk_sets.RiskSets(y.time, y.event), np.full((1, 30), 0.5)
    [found] = solver.conjugate_gradients(sets, z.T, np.logspace(0, 7, 30), ridges, np.full((1, 30), 5.0), 1e-8)
    assert z @ found == pytest.approx(scikit_survival(x, y, 0.5, x)[0], abs=1e-6)


@pytest.mark.parametrize(("genes", "covariates"), [(60, 0), (400, 2)])
@pytest.mark.parametrize("strength", [0, 0.5, 5])
def test_the_search_in_subspaces_finds_the_same_penalty(monkeypatch, genes, covariates, strength):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(150, genes + covariates)) + rng.normal(size=(150, 1)) * rng.normal(size=genes + covariates)
    y = draw("survival", strength * (x[:, 0] - x[:, 1]), rng)
    expected = effects(train(x, y, covariates, learner="ridge_cox"))
    monkeypatch.setattr(sys.modules["ridge_cox"], "_SEARCHED_FROM", 0)
    assert effects(train(x, y, covariates, learner="ridge_cox")) == pytest.approx(expected, abs=1e-9)
