"""The mlr and mlr-r44 plugins, against mlr_oracle.R and on awkward data."""

import numpy as np
import pytest

from harness.conformance.bench import classes, open_bench
from harness.conformance.trial import numbers
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.workers.failure import FitFailure
from harness.workers.runtimes.local import LocalRuntime
from tests.plugins import mlr_cases
from tests.plugins.mlr_cases import ALGORITHMS, CODES, GROUPS, NUMBER, SEED, SURVIVAL, TEST, TIMES, TRAIN, names, same

oracle = mlr_cases.oracle
OWN_CALIBRATION = {"svm": {"probability": True}, "ksvm": {"prob.model": True}}


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("name", names("learner", "class"))
def test_classifier_equals_the_stock_learner_or_formula_call(bench, oracle, name, count):
    prediction = bench.predict(
        f"mlr/{name}", TRAIN, classes(CODES[count]), TEST, seed=SEED, setting=OWN_CALIBRATION.get(name)
    )
    # RSNNS stores weights to five decimals. mlr3 reverses glmnet's classes, so that it converges from another side.
    same(prediction.probabilities, oracle(f"{name}-{count}"), atol=1e-3 if name in ("mlp", "glmnet") else 1e-6)


@pytest.mark.parametrize("name", ["svm", "ksvm"])
def test_svm_probabilities_follow_the_decision_values(bench, oracle, name):
    second = bench.predict(f"mlr/{name}", TRAIN, classes(CODES[2]), TEST, seed=SEED).probabilities[:, 1]
    np.testing.assert_array_equal(np.argsort(second), np.argsort(oracle(f"{name}-decisions-2")))


@pytest.mark.parametrize("s", [0.01, 1000])
def test_glmnet_uses_a_penalty_beyond_its_own_path(bench, oracle, s):
    second = bench.predict("mlr/glmnet", TRAIN, classes(CODES[2]), TEST, setting={"alpha": 0, "s": s}).probabilities[
        :, 1
    ]
    np.testing.assert_allclose(np.log(second / (1 - second)), oracle(f"ridge-{s}"), rtol=0.01, atol=1e-6)


def test_glmnet_chooses_a_penalty_though_a_class_has_one_sample(bench):
    prediction = bench.predict("mlr/glmnet", TRAIN, classes(np.r_[2, CODES[2][1:]]), TEST, setting={"s": "lambda.min"})
    assert np.ptp(prediction.probabilities[:, 1]) > 0.5


def test_a_survival_forest_splits_a_small_study(bench):
    risk = bench.predict("mlr/randomForestSRC", TRAIN[:25], SURVIVAL.take(np.arange(25)), TEST).risk
    assert np.corrcoef(risk, TEST[:, 4])[0, 1] > 0.3


def test_parameters_reach_the_library(bench, oracle):
    setting = {"k": 10, "scale": False, "distance": 1}
    prediction = bench.predict("mlr/kknn", TRAIN, classes(CODES[3]), TEST, setting=setting)
    same(prediction.probabilities, oracle("kknn-unscaled"))


def test_multinom_is_unchanged_by_its_basis_for_wide_data(bench, oracle):
    prediction = bench.predict("mlr/multinom", TRAIN[:6], classes(CODES[3][:6]), TEST, setting={"decay": 0.1})
    same(prediction.probabilities, oracle("multinom-wide"), atol=1e-4)


@pytest.mark.parametrize("name", names("learner", "regression"))
def test_regressor_equals_the_formula_call(bench, oracle, name):
    estimate = bench.predict(f"mlr/{name}", TRAIN, NUMBER, TEST, seed=SEED, groups=GROUPS).estimate
    same(estimate, oracle(f"{name}-number"), atol=0.05 if name == "mlp" else 1e-6)


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("impurity", {"num.trees": 50}),
        ("cforest.importance", {"ntree": 30}),
        ("randomForestSRC.var.select", {"ntree": 10}),
    ],
)
def test_ranker_of_a_number_equals_the_formula_call(bench, oracle, name, setting):
    ranking = bench.rank(f"mlr/{name}", TRAIN, NUMBER, seed=SEED, setting=setting)
    same(ranking.scores, oracle(f"{name}-number")[ranking.order])


def test_kruskal_test_gives_its_p_values(bench, oracle):
    ranking = bench.rank("mlr/kruskal.test", TRAIN, classes(CODES[3]))
    np.testing.assert_allclose(ranking.p_values, oracle("kruskal-p")[ranking.order])


SURVIVAL_SETTINGS = {
    "coxph": {},
    "glmnet": {},
    "randomForestSRC": {"ntree": 50},
    "ranger": {"num.trees": 50},
    "xgboost": {"nrounds": 10},
}


@pytest.mark.parametrize("name", names("learner", "survival"))
def test_survival_learner_equals_the_formula_call(bench, oracle, name):
    options = {"seed": SEED, "covariates": 1, "setting": SURVIVAL_SETTINGS[name]}
    same(
        numbers(bench.predict(f"mlr/{name}", TRAIN, SURVIVAL, TEST, times=TIMES, **options)), oracle(f"{name}-survival")
    )


@pytest.mark.parametrize(
    ("case", "name", "setting"),
    [
        ("kruskal.test", None, {}),
        ("cforest.importance", None, {"ntree": 30}),
        ("cforest.conditional", "cforest.importance", {"ntree": 5, "conditional": True}),
        ("randomForestSRC.rfsrc", None, {"ntree": 10, "nodesize": 15, "importance": "anti"}),
        ("randomForestSRC.var.select", None, {"ntree": 10, "nodesize": 15}),
        ("impurity", None, {"num.trees": 50}),
        ("permutation", None, {"num.trees": 50}),
        ("boosting", None, {"nrounds": 40}),
    ],
)
def test_ranker_equals_the_formula_call(bench, oracle, case, name, setting):
    outcome = SURVIVAL if case in names("ranker", "survival") else classes(CODES[3])
    ranking = bench.rank(f"mlr/{name or case}", TRAIN, outcome, seed=SEED, setting=setting)
    expected = oracle(case)
    assert len(ranking.scores) == np.isfinite(expected).sum()
    same(ranking.scores, expected[ranking.order[: len(ranking.scores)]])


@pytest.mark.parametrize("name", names("learner", "class"))
def test_classifier_copes_with_awkward_training_rows(bench, name):
    lone = np.r_[2, CODES[2][1:]]
    for train, codes in (TRAIN, lone), (2**TRAIN * 100, CODES[2]), (TRAIN[:5], np.array([0, 0, 0, 0, 1])):
        prediction = bench.predict(f"mlr/{name}", train, classes(codes), train[:1])
        assert prediction.probabilities.shape == (1, codes.max() + 1)
    constant = bench.predict(f"mlr/{name}", np.ones((60, 2)), classes(CODES[2]), np.ones((2, 2))).probabilities
    same(constant[0], constant[1])


@pytest.mark.parametrize("name", ["svm", "ksvm", "gausspr"])
def test_a_constant_column_does_not_turn_scaling_off(bench, oracle, name):
    train, test = (np.c_[values, np.ones(len(values))] for values in (TRAIN, TEST))
    prediction = bench.predict(
        f"mlr/{name}", train, classes(CODES[2]), test, seed=SEED, setting=OWN_CALIBRATION.get(name)
    )
    same(prediction.probabilities, oracle(f"{name}-2"))


@pytest.mark.parametrize("name", names("learner", "survival"))
def test_an_event_at_time_zero_counts_like_any_other(bench, oracle, name):
    first = SURVIVAL.time.min()
    assert SURVIVAL.event[SURVIVAL.time == first].any()
    earlier = SurvivalOutcome(SURVIVAL.time - first, SURVIVAL.event)
    options = {"seed": SEED, "covariates": 1, "setting": SURVIVAL_SETTINGS[name]}
    prediction = bench.predict(f"mlr/{name}", TRAIN, earlier, TEST, times=TIMES[1:] - first, **options)
    same(prediction.curves, oracle(f"{name}-survival")[:, 2:])


@pytest.mark.parametrize("name", ["coxph", "glmnet"])
def test_shifting_the_features_changes_no_curve(bench, oracle, name):
    prediction = bench.predict(f"mlr/{name}", TRAIN + 4096, SURVIVAL, TEST + 4096, times=TIMES, seed=SEED, covariates=1)
    same(numbers(prediction), oracle(f"{name}-survival"), atol=1e-4)


def test_glmnet_leaves_clinical_only_data_unpenalised(bench):
    cox = bench.predict("mlr/coxph", TRAIN[:, 3:6], SURVIVAL, TEST[:, 3:6], setting={"ties": "breslow"})
    same(bench.predict("mlr/glmnet", TRAIN[:, 3:6], SURVIVAL, TEST[:, 3:6], covariates=3).risk, cox.risk, atol=0.01)


def test_coxph_refuses_more_features_than_events(bench):
    wide = np.random.RandomState(1).normal(size=(60, 5000))
    with pytest.raises(FitFailure, match=r"cannot fit 5000 features to \d+ events.*--num-features.*mlr/glmnet"):
        bench.predict("mlr/coxph", wide, SURVIVAL, wide)


def test_a_worker_loads_only_the_packages_asked_for_and_reports_doubtful_fits():
    multinom, svm = [algorithm for algorithm in ALGORITHMS if algorithm.id in ("mlr/multinom", "mlr/svm")]
    task = TRAIN, classes(CODES[2]), TEST
    with open_bench(LocalRuntime(), [multinom, svm]) as bench:
        bench.predict(multinom, *task, setting={"maxit": 1})
        assert bench.usage.warnings == ["the fit did not converge within `maxit` iterations"]
        bench.predict(svm, *task)
        assert bench.usage.warnings == []
        bench.predict(svm, 0 * TRAIN, *task[1:])
        assert bench.usage.warnings == ["no feature varies in the training rows"]
        assert set(bench.pool.versions[svm.plugin]) == {"R", "e1071", "nnet"}
