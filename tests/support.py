"""Small data sets, and running the command as a user does."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.preprocessing.pipeline import FittedPipeline, Predictors, fit_step
from harness.preprocessing.saving import from_plain, to_plain
from harness.progress import Progress

HARNESS = [str(Path(sys.executable).with_name("harness"))]
RUNTIMES = ["local", pytest.param("docker", marks=pytest.mark.docker)]
# For Popen. Tests that run in the background would otherwise hand down that Ctrl-C is ignored.
AS_IN_A_TERMINAL = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}


def make_data(samples=60, genes=20, signal=1.0, seed=0, classes=("a", "b")):
    """An expression table and a clinical table. The first three genes carry the signal."""
    random = np.random.RandomState(seed)
    ids = pd.Index([f"s{row:03}" for row in range(samples)], name="sample")
    codes = random.permutation(np.arange(samples) % len(classes))
    values = random.normal(size=(samples, genes))
    values[:, :3] += signal * codes[:, None]
    clinical = {
        "Class": np.array(classes)[codes],
        "age": random.normal(60, 10, samples).round(1),
        "site": random.choice(["north", "south", "east"], samples),
        "patient": [f"p{row // 3}" for row in range(samples)],
        "time": (random.exponential(size=samples) * np.exp(-values[:, 0]) * 100).round(2),
        "event": (random.uniform(size=samples) < 0.7).astype(int),
    }
    return pd.DataFrame(values.round(4), ids, [f"g{gene}" for gene in range(genes)]), pd.DataFrame(clinical, ids)


def scores(truth, prediction):
    return {name: truth.score(name, prediction) for name in truth.metrics}


def predictors(values, **fields):
    return Predictors(values, np.arange(len(values)), np.ones(len(values), bool), **fields)


def fit_steps(steps, train, outcome=None):
    """The fitted pipeline, after a round trip through its saved form."""
    fitted = FittedPipeline()
    for step in steps:
        state, train = fit_step(step, train, outcome)
        fitted = fitted.then(step, state)
    return from_plain(json.loads(json.dumps(to_plain(fitted), allow_nan=False)))


def save_data(folder, expression, clinical):
    """The options that name the saved files."""
    folder.mkdir(parents=True, exist_ok=True)
    expression.to_csv(folder / "expression.tsv", sep="\t")
    clinical.to_csv(folder / "clinical.tsv", sep="\t")
    return {"data": folder / "expression.tsv", "clinical": folder / "clinical.tsv"}


def flags(options):
    return [str(part) for key, value in options.items() for part in (f"--{key.replace('_', '-')}", value)]


def command(*arguments, cwd=None, env=None):
    arguments = [*HARNESS, *map(str, arguments)]
    return subprocess.run(arguments, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, text=True)


def tables(folder):
    """Every table that must not depend on how the run went."""
    paths = (path for path in sorted(folder.rglob("*.tsv")) if path.name != "timings.tsv")
    kept = (path for path in paths if path.relative_to(folder).parts[0] not in ("history", "figures", ".harness"))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in kept}


def requests(spy):
    return [json.loads(line) for line in spy.read_text().splitlines()]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result


class Notes(Progress):
    def __init__(self):
        self.warnings = []

    def warning(self, text):
        self.warnings.append(text)
