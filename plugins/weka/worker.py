"""Weka's classifiers and attribute evaluators. docs/families/weka.md describes the `implementation` keys."""

import contextlib
import json
from pathlib import Path

import jpype
import learners
import numpy as np
import rankers
import svm
import weights
from harness_worker import Algorithm, Explanation, Fit, Prediction, Query, Ranking, Uncalibrated
from jvm import CURRENT, instances, java_class, java_errors, start_jvm, version
from learners import Model
from options import configured, release

_MODEL_FILE = "weka.model"
_UNITS_FILE = "outcome.json"


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    start_jvm()
    versions = {"java": java_class("java.lang.System").getProperty("java.version")}
    for algorithm in algorithms:
        name = "weka" if release(algorithm) == CURRENT else f"weka {release(algorithm)}"
        versions[name] = version("weka-stable", release(algorithm))
        versions |= {jar: version(jar) for jar in algorithm.implementation.get("jars", [])}
        _load_classes(algorithm)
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
def save(model: Model, folder: Path) -> None:
    java_class("weka.core.SerializationHelper").write(str(folder / _MODEL_FILE), model.classifier)
    (folder / _UNITS_FILE).write_text(json.dumps({"centre": model.centre, "spread": model.spread}))


@java_errors()
def load(folder: Path, algorithm: Algorithm) -> Model:
    classifier = java_class("weka.core.SerializationHelper", release(algorithm)).read(str(folder / _MODEL_FILE))
    return Model(classifier, **json.loads((folder / _UNITS_FILE).read_text()))


def _load_classes(algorithm: Algorithm) -> None:
    """Make a tiny fit, so that loading Java's classes does not count towards the first real one."""
    codes = np.arange(12) % 2
    # A faulty entry fails its own fits later, and not those of the algorithms that share this worker.
    with contextlib.suppress(ValueError, jpype.JException):
        scheme = configured(algorithm, {}, 1)
        nominal = java_class("weka.core.Capabilities$Capability", release(algorithm)).BINARY_CLASS
        classes = 2 if scheme.getCapabilities().handles(nominal) else 0
        data = instances(np.column_stack([codes, np.arange(12)]), codes, classes, release(algorithm))
        if algorithm.role == "learner":
            scheme.buildClassifier(data)
            scheme.distributionForInstance(data.instance(0))
        else:
            scheme.buildEvaluator(data)
