"""Weka's classifiers and attribute evaluators. plugin.yaml describes the `implementation` keys."""

import contextlib
import json
from pathlib import Path
from typing import Any

import jpype
import learners
import numpy as np
import rankers
import stock
import svm
import weights
from harness_worker import Algorithm, Explanation, Fit, Prediction, Query, Ranking, Uncalibrated
from jvm import CURRENT, class_name, declared_field, instances, java_class, java_errors, start_jvm, version
from learners import Model
from options import release
from trial import trial_fit

_MODEL_FILE = "weka.model"
_UNITS_FILE = "outcome.json"


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    start_jvm()
    versions = {"java": java_class("java.lang.System").getProperty("java.version")}
    for algorithm in algorithms:
        name = "weka" if release(algorithm) == CURRENT else f"weka {release(algorithm)}"
        versions[name] = version("weka-stable", release(algorithm))
        versions |= {jar: version(jar) for jar in algorithm.implementation.get("jars", [])}
        # A tiny fit loads Java's classes, which would otherwise count towards the time of the first real fit.
        # A faulty entry fails its own fits later, and not those of the algorithms that share this worker.
        with contextlib.suppress(ValueError, jpype.JException):
            trial_fit(algorithm, {}, samples=12, features=2)
    return versions


@java_errors()
def train(fit: Fit) -> Model | Uncalibrated:
    return learners.train(fit)


@java_errors()
def predict(model: Model, query: Query) -> Prediction:
    return learners.predict(model, query)


@java_errors()
def decide(model: Model, query: Query) -> np.ndarray:
    return svm.decision_values(model.classifier, instances(query.features.matrix, None, len(query.classes)))


@java_errors()
def explain(model: Model, algorithm: Algorithm) -> Explanation | None:
    return weights.explain(model)


@java_errors()
def rank(fit: Fit) -> Ranking:
    return rankers.rank(fit)


@java_errors()
def describe(wanted: str | None) -> list[dict[str, Any]]:
    return stock.describe(wanted)


@java_errors()
def check(algorithm: Algorithm, parameters: dict[str, Any]) -> None:
    stock.check(algorithm, parameters)


@java_errors()
def save(model: Model, folder: Path) -> None:
    if class_name(model.classifier) == "GaussianProcesses":  # Java cannot save this matrix; only intervals need it
        declared_field(model.classifier.getClass(), "m_L").set(model.classifier, None)
    java_class("weka.core.SerializationHelper").write(str(folder / _MODEL_FILE), model.classifier)
    (folder / _UNITS_FILE).write_text(json.dumps({"centre": model.centre, "spread": model.spread}))


@java_errors()
def load(folder: Path, algorithm: Algorithm) -> Model:
    classifier = java_class("weka.core.SerializationHelper", release(algorithm)).read(str(folder / _MODEL_FILE))
    return Model(classifier, **json.loads((folder / _UNITS_FILE).read_text()))
