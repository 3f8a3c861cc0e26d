"""Call the native linear learners in this process, so that many small fits stay quick."""

import functools
import importlib.util
from dataclasses import replace

import numpy as np
import pytest
from harness_worker import Algorithm, Classes, Features, Fit, Query, Regression, Survival
from harness_worker.warning import take_warnings

from harness import resources

KINDS = ["two classes", "three classes", "survival", "regression"]
TIMES = np.array([0, 0.3, 1, 2])


@functools.cache
def worker():
    folder = resources.PLUGINS / "native"
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        spec = importlib.util.spec_from_file_location("native_worker", folder / "worker.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    return module


def make_fit(x, y, covariates=0, learner="blend", groups=None, assays=None, relative=None, ranked=None, **parameters):
    """The last columns are the covariates. `ranked` lists the columns that a ranker chose."""
    features = Features.of_matrix(x, np.arange(x.shape[1]) >= x.shape[1] - covariates)
    features = replace(features, all_assays=assays, all_relative=relative)
    if ranked is not None:
        features = replace(features, selection=ranked)
    parameters = {"penalty": "cv", "folds": 5, "size": "auto"} | parameters
    algorithm = Algorithm(learner, "learner", learner)
    return Fit(algorithm, parameters, 1, features, y, groups=groups, preselected=ranked is not None)


def train(*arguments, **keywords):
    take_warnings()
    return worker().train(make_fit(*arguments, **keywords))


def draw(kind, signal, rng):
    """An outcome whose true linear predictor is the signal."""
    if kind == "survival":
        time, censoring = rng.exponential(size=len(signal)) / np.exp(signal), rng.exponential(3, len(signal))
        return Survival(np.minimum(time, censoring), time < censoring)
    if kind == "regression":
        return Regression(50 + signal + rng.normal(size=len(signal)))
    count = 2 if kind == "two classes" else 3
    logits = signal[:, None] * np.arange(count) + rng.gumbel(size=(len(signal), count))
    return Classes(tuple("abc"[:count]), logits.argmax(axis=1))


def predict(model, x, y):
    return model.predict(Query(None, Features.of_matrix(x), getattr(y, "names", ()), TIMES))


def numbers(model, x, y):
    """Probabilities, risks or values."""
    return next(iter(vars(predict(model, x, y)).values()))


def effects(model):
    """The coefficients on the scale of `draw`'s signal."""
    coefficients = model.explain().coefficients
    return coefficients[:, 0] if coefficients.shape[1] == 1 else (coefficients[:, 2] - coefficients[:, 0]) / 2
