"""Weka's classes that have no manifest entry here."""

import shutil

import numpy as np
import pytest

from harness import resources
from harness.conformance.bench import classes, open_bench
from harness.errors import InputError
from harness.outcomes.regression.outcome import RegressionOutcome
from harness.workers.failure import FitFailure
from harness.workers.manifest import read_manifest
from harness.workers.registry import Registry
from tests.plugins.weka_direct import (
    SEED,
    assert_equal_to,
    command_line,
    numbers,
    predicted_numbers,
    ranked,
    slow,
    task,
)

REGISTRY = Registry(runtime="local")


@pytest.fixture(scope="module")
def weka(bench, tmp_path_factory):
    return command_line(bench, tmp_path_factory.mktemp("weka"))


def stock(name):
    [algorithm] = REGISTRY.matching(f"weka/{name}")
    return algorithm


@pytest.mark.parametrize(
    ("name", "setting", "command"),
    [
        ("IBk", {"KNN": 3, "distanceWeighting": 2}, "lazy.IBk -K 3 -I"),
        (
            "RandomSubSpace",
            {"classifier.confidenceFactor": 0.1, "classifier": "J48", "subSpaceSize": 0.7},
            f"meta.RandomSubSpace -S {SEED} -P 0.7 -W weka.classifiers.trees.J48 -- -C 0.1",
        ),
        slow(
            "Vote",
            {"classifiers": ["Logistic", "NaiveBayes"], "combinationRule": "MAX"},
            "meta.Vote -R MAX -B weka.classifiers.functions.Logistic -B weka.classifiers.bayes.NaiveBayes",
        ),
    ],
)
def test_a_classifier_equals_the_command_line(bench, weka, name, setting, command):
    train, codes, test = task()
    assert_equal_to(bench.predict(stock(name), train, classes(codes), test, seed=SEED, setting=setting), weka, command)


@pytest.mark.slow
def test_a_regressor_equals_the_command_line(bench, weka):
    train, _, test = task()
    setting = {"kernel": "RBFKernel", "kernel.gamma": 2}
    prediction = bench.predict(stock("GaussianProcesses"), train, RegressionOutcome(numbers()), test, setting=setting)
    command = "functions.GaussianProcesses -K 'weka.classifiers.functions.supportVector.RBFKernel -G 2'"
    np.testing.assert_allclose(prediction.estimate, predicted_numbers(weka, command), atol=1e-9)


@pytest.mark.slow
def test_an_evaluator_equals_the_command_line(bench, weka):
    train, codes, _ = task()
    ranking = bench.rank(stock("ReliefFAttributeEval"), train, classes(codes), setting={"numNeighbours": 3})
    expected = ranked(weka, "ReliefFAttributeEval -K 3")
    np.testing.assert_allclose(ranking.scores, [expected[column] for column in ranking.order], atol=6e-4)


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        ("RandomSubSpace", {"classifier": "java.io.File"}, "is not one of"),
        ("RandomSubSpace", {"classifier": "BayesNet", "classifier.BIFFile": "x"}, "has no parameter 'BIFFile'"),
        ("RandomSubSpace", {"classifier": "SMO", "classifier.kernel": "RbfKernl"}, "Did you mean RBFKernel"),
        slow("SerializedClassifier", {}, "reads a model from a file"),
        slow("RandomSubSpace", {"classifier.maxDepht": 2}, "Did you mean maxDepth"),
        slow("RandomSubSpace", {"classifier.maxDepth": "deep"}, "must be of type integer"),
        slow("RandomSubSpace", {"classifier": "MultilayerPerceptron", "classifier.momentum": 5}, "would use 0.2"),
        slow("PART", {"confidenceFactor": 2}, "confidenceFactor=2.0 failed. Weka says: Confidence has to be"),
    ],
)
def test_a_wrong_name_or_value_is_refused_before_any_fit(name, setting, message):
    with pytest.raises(InputError, match=message):
        REGISTRY.check_parameters(stock(name), {key: [value] for key, value in setting.items()})


def test_a_run_warns_of_a_wrapper_around_zeror_and_names_the_release(run, tmp_path):
    run(algorithms="weka/RandomSubSpace", param={"weka/RandomSubSpace": {"classifier": "ZeroR"}}, iterations=2, jobs=1)
    record = (tmp_path / "out" / "run.json").read_text()
    assert "ignores the features" in record
    assert '"weka": "3.8.7"' in record


NEW_ENTRIES = """
name: more
contract: 1
algorithms:
  - id: more/AdaBoostM1
    role: learner
    outcomes: [class]
    description: A stock model, around another.
    implementation:
      class: weka.classifiers.meta.AdaBoostM1
      seed: -S
      options:
        classifier: {J48: "-W weka.classifiers.trees.J48 -- -M {k}"}
        k: null
        numIterations: -I
    parameters:
      classifier: {enum: [J48], default: J48}
      k: {type: integer, default: 5}
      numIterations: {type: integer, default: 3}
  - {id: more/class, role: learner, outcomes: [class], description: No such class.,
     implementation: {class: weka.classifiers.trees.J49}}
  - {id: more/option, role: learner, outcomes: [class], description: No such option.,
     implementation: {class: weka.classifiers.trees.J48, fixed: -nonsense}}
"""


def test_another_stock_model_needs_only_a_manifest_entry(bench, weka, tmp_path):
    folder = shutil.copytree(resources.PLUGINS / "weka", tmp_path / "more")
    (folder / "plugin.yaml").write_text(NEW_ENTRIES)
    boosted, bad_class, bad_option = algorithms = read_manifest(folder)
    train, codes, test = task()
    with open_bench(bench.registry.runtime("local"), algorithms) as more:
        prediction = more.predict(boosted, train, classes(codes), test, seed=SEED)
        for algorithm, cause in ((bad_class, "has no class"), (bad_option, "Illegal options: -nonsense")):
            with pytest.raises(FitFailure, match=cause):
                more.predict(algorithm, train, classes(codes), test)
    assert_equal_to(prediction, weka, f"meta.AdaBoostM1 -S {SEED} -I 3 -W weka.classifiers.trees.J48 -- -M 5")


@pytest.mark.slow
def test_a_saved_gaussian_process_equals_the_command_line(bench, weka):
    train, _, test = task()
    prediction = bench.predict_after_saving(stock("GaussianProcesses"), train, RegressionOutcome(numbers()), test)
    np.testing.assert_allclose(prediction.estimate, predicted_numbers(weka, "functions.GaussianProcesses"), atol=1e-8)
