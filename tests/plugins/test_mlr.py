"""The mlr and mlr-r44 plugins, against mlr_oracle.R and on awkward data."""

import functools
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from harness_worker import Survival, folds

from harness import resources
from harness.conformance.bench import classes, open_bench
from harness.conformance.trial import numbers
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.progress import Progress
from harness.workers.failure import FitFailure
from harness.workers.manifest import read_manifest
from harness.workers.runtimes.local import LocalRuntime
from harness.workers.startup import build_missing

FOLDER = resources.PLUGINS / "mlr"
ALGORITHMS = [*read_manifest(FOLDER), *read_manifest(FOLDER / "r44")]
SEED = 7  # the oracle's too


def names(role, kind):
    return [a.id.removeprefix("mlr/") for a in ALGORITHMS if a.role == role and kind in a.outcomes]


random = np.random.RandomState(0)
CODES = {count: count - 1 - np.arange(60) % count for count in (2, 3)}
# Rounded, so that there are ties and text holds the values exactly; on unequal scales, so that scaling matters.
signal = np.zeros((80, 8))
signal[:60, 1], signal[:60, 4] = 1.5 * CODES[2], 1.2 * CODES[3]
VALUES = np.round((random.normal(size=(80, 8)) + signal) * [1, 2, 0.5, 3, 1, 1, 4, 1] * 8) / 8
TRAIN, TEST = VALUES[:60], VALUES[60:]
SURVIVAL = SurvivalOutcome(np.ceil(20 * random.exponential(np.exp(-0.6 * TRAIN[:, 4]))) / 4, random.rand(60) < 0.75)
TIMES = np.linspace(0, 1.2 * SURVIVAL.time.max(), 25)


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("oracle")
    columns = [f"f{column + 1}" for column in range(8)]
    outcomes = {"y2": CODES[2], "y3": CODES[3], "time": SURVIVAL.time, "event": SURVIVAL.event.astype(int)}
    outcomes["survival_fold"] = 1 + folds(Survival(SURVIVAL.time, SURVIVAL.event), 10, SEED)
    pd.DataFrame(TRAIN, columns=columns).assign(**outcomes).to_csv(folder / "train.csv", index=False)
    pd.DataFrame(TEST, columns=columns).to_csv(folder / "test.csv", index=False)
    np.savetxt(folder / "times.csv", TIMES)
    for plugin in dict.fromkeys(algorithm.plugin for algorithm in ALGORITHMS):
        build_missing(LocalRuntime(), [plugin], Progress())
        programs = LocalRuntime().prefix(plugin) / "bin"
        command = [programs / "Rscript", "--vanilla", Path(__file__).with_name("mlr_oracle.R"), folder, plugin.name]
        subprocess.run(command, env={"PATH": f"{programs}:/usr/bin:/bin", "OMP_NUM_THREADS": "1"}, check=True)
    return lambda case: np.genfromtxt(folder / f"{case}.out")


same = functools.partial(np.testing.assert_allclose, atol=1e-6, rtol=1e-6)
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
    same(numbers(bench.predict(f"mlr/{name}", TRAIN, SURVIVAL, TEST, TIMES, **options)), oracle(f"{name}-survival"))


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
    prediction = bench.predict(f"mlr/{name}", TRAIN, earlier, TEST, TIMES[1:] - first, **options)
    same(prediction.curves, oracle(f"{name}-survival")[:, 2:])


@pytest.mark.parametrize("name", ["coxph", "glmnet"])
def test_shifting_the_features_changes_no_curve(bench, oracle, name):
    prediction = bench.predict(f"mlr/{name}", TRAIN + 4096, SURVIVAL, TEST + 4096, TIMES, seed=SEED, covariates=1)
    same(numbers(prediction), oracle(f"{name}-survival"), atol=1e-4)


def test_glmnet_leaves_clinical_only_data_unpenalised(bench):
    cox = bench.predict("mlr/coxph", TRAIN[:, 3:6], SURVIVAL, TEST[:, 3:6], setting={"ties": "breslow"})
    same(bench.predict("mlr/glmnet", TRAIN[:, 3:6], SURVIVAL, TEST[:, 3:6], covariates=3).risk, cox.risk, atol=0.01)


def test_coxph_refuses_more_features_than_events(bench):
    wide = np.random.RandomState(1).normal(size=(60, 5000))
    with pytest.raises(FitFailure, match=r"cannot fit 5000 features to \d+ events.*--num-features.*mlr/glmnet"):
        bench.predict("mlr/coxph", wide, SURVIVAL, wide)


OTHER_LEARNERS = """
name: more-mlr
contract: 1
algorithms:
  - id: more/lda
    role: learner
    outcomes: [class]
    description: From mlr3learners.
    implementation: {learner: classif.lda}
    parameters: {prior: {type: array, default: [0.6, 0.2, 0.2]}}
  - {id: more/C50, role: learner, outcomes: [class], description: Extra., implementation: {learner: classif.C50}}
  - {id: more/gbm, role: learner, outcomes: [class], description: Absent., implementation: {learner: classif.gbm}}
  - {id: more/typo, role: learner, outcomes: [class], description: Unknown., implementation: {learner: lda}}
"""


def test_another_stock_learner_is_one_manifest_entry(tmp_path, oracle):
    for file in [*FOLDER.glob("*.R"), FOLDER / "environment.yml"]:
        shutil.copy(file, tmp_path)
    (tmp_path / "plugin.yaml").write_text(OTHER_LEARNERS)
    lda, c50, gbm, typo = algorithms = read_manifest(tmp_path)
    task = TRAIN, classes(CODES[3]), TEST
    with open_bench(LocalRuntime(), algorithms) as bench:
        same(bench.predict_after_saving(lda, *task).probabilities, oracle("lda"))
        same(bench.predict(c50, *task, seed=SEED).probabilities, oracle("C50-3"))
        with pytest.raises(FitFailure, match=r"Add r-gbm to environment\.yml"):
            bench.predict(gbm, *task)
    with (
        open_bench(LocalRuntime(), [typo]) as bench,
        pytest.raises(FitFailure, match="no learner 'lda'"),
    ):
        bench.predict(typo, *task)


def test_only_the_packages_asked_for_are_loaded():
    [svm] = [algorithm for algorithm in ALGORITHMS if algorithm.id == "mlr/svm"]
    with open_bench(LocalRuntime(), [svm]) as bench:
        bench.predict(svm, TRAIN, classes(CODES[2]), TEST)
        assert set(bench.pool.versions[svm.plugin]) == {"R", "e1071"}
