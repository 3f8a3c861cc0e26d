"""`harness plugin check` passes every built-in algorithm, and fails those that break the contract."""

import shutil

import numpy as np
import pytest

from harness.conformance.bench import open_bench
from harness.conformance.kinds import toy
from harness.conformance.runner import check_plugin
from harness.conformance.trial import numbers
from harness.workers.registry import Registry

REGISTRY = Registry()
PLUGINS = {plugin.name: plugin for plugin in REGISTRY.plugins}
SAMPLED = ["sklearn/svm", "weka/LibSVM", "mlr/ranger", "mlr/kknn", "mlr/h2o.gbm", "keras/snn", "native/ridge_cox"]


def failures(plugin, **options):
    ids = [algorithm.id for algorithm in REGISTRY.algorithms if algorithm.plugin == plugin]
    verdicts = [verdict for group in check_plugin(plugin.folder, ids, **options) for verdict in group]
    assert {verdict.algorithm for verdict in verdicts} == set(ids)
    return [verdict for verdict in verdicts if verdict.status == "failed"]


# CI checks the slower ones in Docker.
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name not in ("native", "sklearn"))) for name in PLUGINS]
)
def test_every_built_in_algorithm_conforms(name):
    assert failures(PLUGINS[name], runtime="local") == []


@pytest.mark.ci
@pytest.mark.docker
@pytest.mark.parametrize("name", PLUGINS)
def test_every_built_in_algorithm_conforms_in_docker(name):
    assert failures(PLUGINS[name], runtime="docker") == []


@pytest.mark.slow
@pytest.mark.parametrize("name", PLUGINS)
def test_every_grid_setting_trains(name):
    assert failures(PLUGINS[name], runtime="local", grid=True) == []


@pytest.mark.docker
@pytest.mark.parametrize("name", SAMPLED)
def test_both_runtimes_give_the_same_predictions(name):
    [algorithm] = REGISTRY.matching(name, "learner")
    task, answers = toy(algorithm.outcomes[0]), []
    for runtime in ("local", "docker"):
        with open_bench(REGISTRY.runtime(runtime), [algorithm]) as bench:
            setting = algorithm.check.get("parameters")
            answers.append(numbers(bench.predict(algorithm, task.train, task.outcome, task.test, setting=setting)))
    np.testing.assert_allclose(*answers, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("algorithm", "check"),
    [("fault/peek", "independent_rows"), ("fault/raise", "one_feature"), ("debug/ties", "finds_planted")],
)
def test_a_fault_is_caught_by_its_check(algorithm, check, debug_plugin):
    verdicts = [verdict for group in check_plugin(debug_plugin, [algorithm], "local") for verdict in group]
    assert check in {verdict.check for verdict in verdicts if verdict.status == "failed"}


@pytest.mark.parametrize(
    ("algorithm", "file", "old", "new", "check"),
    [
        ("svm", "plugin.yaml", "boolean\n        default: false", "boolean\n        default: true", "small_and_wide"),
        ("svm", "plugin.yaml", "1/(features*variance)", "1/features", "shortcut_is_exact"),
        ("knn", "plugin.yaml", "only: {p: [2]}", "only: {}", "shortcut_is_exact"),
        ("ridge", "explanations.py", "intercepts=intercepts", "intercepts=None", "explains"),
        ("ridge", "learners.py", "Prediction(predicted)", "Prediction(predicted + 3)", "beats_the_mean"),
    ],
)
def test_a_fault_planted_in_scikit_learn_s_plugin_is_caught(algorithm, file, old, new, check, tmp_path):
    folder = shutil.copytree(PLUGINS["sklearn"].folder, tmp_path / "faulty")
    (folder / file).write_text((folder / file).read_text().replace(old, new))
    verdicts = next(check_plugin(folder, [f"sklearn/{algorithm}"], "local"))
    assert check in {verdict.check for verdict in verdicts if verdict.status == "failed"}
