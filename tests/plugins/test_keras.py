import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness.conformance.bench import classes, open_bench
from harness.outcomes.regression.outcome import RegressionOutcome
from harness.workers import calls
from harness.workers.registry import Registry

CODES = np.arange(48) % 3
OUTCOME = classes(CODES)
SETTINGS = {
    "dnn": {},
    "snn": {"layers": [16], "regularization": 0.01, "epochs": 10, "batch_size": 16, "standardize": False},
}


def samples(seed, rows=48):
    values = np.random.RandomState(seed).normal(2, size=(rows, 6))
    values[:, :3] += 4 * np.eye(3)[CODES[:rows]]
    return values


TRAIN, TEST = samples(1), samples(2, rows=12)


@pytest.fixture(scope="module")
def registry():
    return Registry()


@pytest.fixture(scope="module")
def worker(registry):
    with open_bench(registry.runtime("local"), registry.matching("keras/*")) as bench:
        yield bench


@pytest.fixture(scope="module")
def dnn(registry):
    return registry.matching("keras/dnn")[0]


@pytest.fixture(scope="module")
def direct(registry, worker, dnn, tmp_path_factory):
    folder = tmp_path_factory.mktemp("direct")
    np.savez(folder / "task.npz", TRAIN, CODES, TEST)
    python = registry.runtime("local").prefix(dnn.plugin) / "bin" / "python"
    command = [python, Path(__file__).with_name("keras_direct.py"), folder / "task.npz", folder / "answers.npz"]
    subprocess.run(command, env={"KERAS_BACKEND": "jax", "HOME": str(folder)}, check=True)
    with np.load(folder / "answers.npz") as answers:
        return dict(answers)


@pytest.mark.parametrize("name", SETTINGS)
def test_a_fit_on_reused_steps_equals_a_plain_keras_fit(registry, worker, direct, name):
    [algorithm] = registry.matching(f"keras/{name}")
    other = {**SETTINGS[name], "learning_rate": 0.1, "epochs": 2}
    worker.predict(algorithm, samples(3), OUTCOME, TEST, seed=3, setting=other)

    prediction = worker.predict(algorithm, TRAIN, OUTCOME, TEST, seed=7, setting=SETTINGS[name])

    np.testing.assert_allclose(prediction.probabilities, direct[name], atol=1e-6)


def test_regression_equals_a_plain_keras_fit_on_the_outcome_s_scale(registry, worker, direct):
    [snn], outcome = registry.matching("keras/snn"), RegressionOutcome(50 + 10 * TRAIN[:, 0])
    prediction = worker.predict(snn, TRAIN, outcome, TEST, seed=7, setting=SETTINGS["snn"])
    np.testing.assert_allclose(prediction.estimate, direct["regression"], rtol=1e-4)


def test_steps_are_not_shared_between_different_penalties(registry, worker):
    [snn] = registry.matching("keras/snn")
    weak, strong = (
        worker.predict(snn, TRAIN, OUTCOME, TEST, setting={**SETTINGS["snn"], "regularization": penalty})
        for penalty in (0.01, 10)
    )
    assert np.abs(weak.probabilities - strong.probabilities).max() > 0.01


def test_the_scale_of_the_features_does_not_matter(worker, dnn):
    plain = worker.predict(dnn, TRAIN, OUTCOME, TEST)
    linear = worker.predict(dnn, 5000 * TRAIN + 1e5, OUTCOME, 5000 * TEST + 1e5)

    np.testing.assert_allclose(linear.probabilities, plain.probabilities, atol=1e-4)
    assert (plain.probabilities.argmax(axis=1) == CODES[:12]).mean() > 0.8


def test_a_saved_model_predicts_the_same_in_a_new_worker(registry, worker, dnn, tmp_path):
    with worker.pool.exchange.files() as files:
        training = calls.Training(dnn, dnn.defaults, 1, files.features(TRAIN.T), files.outcome(OUTCOME))
        calls.train_and_save(worker.pool, training, tmp_path / "model")
    with open_bench(registry.runtime("local"), [dnn]) as new, new.pool.exchange.files() as files:
        loaded = calls.predict_saved(new.pool, dnn, tmp_path / "model", OUTCOME, files.features(TEST.T))

    np.testing.assert_array_equal(loaded.probabilities, worker.predict(dnn, TRAIN, OUTCOME, TEST).probabilities)


@pytest.mark.slow
def test_memory_stays_flat_over_hundreds_of_fits(worker, dnn):
    wide = np.random.RandomState(0).normal(size=(48, 12_000))
    peaks = []
    for seed in range(1, 201):
        worker.predict(dnn, wide, OUTCOME, wide, seed=seed, setting={"layers": [300, 100], "epochs": 1})
        peaks.append(worker.usage.peak_memory_bytes)

    assert peaks[-1] - peaks[20] < 200 << 20  # a network that is left behind holds over 40 MB
