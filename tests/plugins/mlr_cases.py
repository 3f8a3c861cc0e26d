"""Narrow data, and what mlr_oracle.R answers on them."""

import functools
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from harness_worker import Regression, Survival, folds

from harness import resources
from harness.outcomes.regression.outcome import RegressionOutcome
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.progress import Progress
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
NUMBER = RegressionOutcome(np.round(500 + 40 * TRAIN[:, 4] + 20 * random.normal(size=60)))
GROUPS = np.arange(60) // 3
TIMES = np.linspace(0, 1.2 * SURVIVAL.time.max(), 25)


@functools.cache
def _answers(parent):
    folder = parent / "mlr_oracle"
    folder.mkdir()
    columns = [f"f{column + 1}" for column in range(8)]
    outcomes = {"y2": CODES[2], "y3": CODES[3], "time": SURVIVAL.time, "event": SURVIVAL.event.astype(int)}
    outcomes["survival_fold"] = 1 + folds(Survival(SURVIVAL.time, SURVIVAL.event), 10, SEED)
    outcomes |= {"number": NUMBER.value, "grouped_fold": 1 + folds(Regression(NUMBER.value), 10, SEED, GROUPS)}
    pd.DataFrame(TRAIN, columns=columns).assign(**outcomes).to_csv(folder / "train.csv", index=False)
    pd.DataFrame(TEST, columns=columns).to_csv(folder / "test.csv", index=False)
    np.savetxt(folder / "times.csv", TIMES)
    for plugin in dict.fromkeys(algorithm.plugin for algorithm in ALGORITHMS):
        build_missing(LocalRuntime(), [plugin], Progress())
        programs = LocalRuntime().prefix(plugin) / "bin"
        command = [programs / "Rscript", "--vanilla", Path(__file__).with_name("mlr_oracle.R"), folder, plugin.name]
        subprocess.run(command, env={"PATH": f"{programs}:/usr/bin:/bin", "OMP_NUM_THREADS": "1"}, check=True)
    return folder


@pytest.fixture
def oracle(tmp_path_factory):
    return lambda case: np.genfromtxt(_answers(tmp_path_factory.getbasetemp()) / f"{case}.out")


same = functools.partial(np.testing.assert_allclose, atol=1e-6, rtol=1e-6)
