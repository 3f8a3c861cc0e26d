"""Weka's classifiers and attribute evaluators. docs/families/weka.md describes the `implementation` keys."""

import contextlib
from pathlib import Path
from typing import Any

import jpype
import numpy as np
from harness_worker import Algorithm, Classes, ClassPrediction, Fit, Query, Ranking
from jvm import CURRENT, JARS, instances, java_class, java_errors, start_jvm
from options import command_line, fit_hidden_layers

_MODEL_FILE = "weka.model"


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    start_jvm()
    versions = {"java": java_class("java.lang.System").getProperty("java.version")}
    for algorithm in algorithms:
        # A faulty entry fails its own fits, and not those of the algorithms that share this worker.
        with contextlib.suppress(ValueError, jpype.JException):
            versions |= _versions(algorithm)
            _load_classes(algorithm)
    return versions


@java_errors()
def train(fit: Fit) -> Any:
    assert isinstance(fit.outcome, Classes)
    matrix, codes, classes = fit.features.matrix, fit.outcome.codes, len(fit.outcome.names)
    parameters, needs = fit.parameters, fit.algorithm.implementation.get("needs", [])
    if "maxWeights" in parameters:
        parameters = fit_hidden_layers(parameters, matrix.shape[1], classes)
    classifier = _configured(fit.algorithm, parameters, fit.seed)
    if "varying_feature" in needs and (matrix == matrix[0]).all():
        classifier = java_class("weka.classifiers.rules.ZeroR", _release(fit.algorithm))()
    if "two_rows_per_class" in needs:
        copies = np.where(np.bincount(codes)[codes] == 1, 2, 1)
        matrix, codes = matrix.repeat(copies, axis=0), codes.repeat(copies)
    classifier.buildClassifier(instances(matrix, codes, classes, _release(fit.algorithm)))
    return classifier


@java_errors()
def predict(model: Any, query: Query) -> ClassPrediction:
    data = instances(query.features.matrix, None, len(query.classes), _release(query.algorithm))
    rows = (data.instance(row) for row in range(data.numInstances()))
    probabilities = np.array([np.array(model.distributionForInstance(row)) for row in rows])
    probabilities[~probabilities.any(axis=1)] = 1 / len(query.classes)  # all zeros is Weka's "no opinion"
    return ClassPrediction(probabilities)


@java_errors()
def rank(fit: Fit) -> Ranking:
    assert isinstance(fit.outcome, Classes)
    matrix = fit.features.matrix
    eliminates = fit.algorithm.implementation.get("eliminates", False)
    # Among equal weights, elimination drops the leftmost attribute first.
    order = np.random.RandomState(fit.seed).permutation(matrix.shape[1]) if eliminates else np.arange(matrix.shape[1])
    evaluator = _configured(fit.algorithm, fit.parameters, fit.seed)
    evaluator.buildEvaluator(
        instances(matrix[:, order], fit.outcome.codes, len(fit.outcome.names), _release(fit.algorithm))
    )
    scores = np.empty(len(order))
    scores[order] = [evaluator.evaluateAttribute(attribute) for attribute in range(len(order))]
    if eliminates:
        if len(np.unique(scores)) < len(scores):
            raise RuntimeError("Weka's elimination stopped early. The log has Java's error.")  # which Weka swallows
        scores[np.ptp(matrix, axis=0) == 0] = 0
    return Ranking.by_score(scores.round(12))  # or the order of a sum would decide between equal merits


@java_errors()
def save(model: Any, folder: Path) -> None:
    java_class("weka.core.SerializationHelper").write(str(folder / _MODEL_FILE), model)


@java_errors()
def load(folder: Path, algorithm: Algorithm) -> Any:
    return java_class("weka.core.SerializationHelper", _release(algorithm)).read(str(folder / _MODEL_FILE))


def _release(algorithm: Algorithm) -> str:
    return str(algorithm.implementation.get("release", CURRENT))


def _versions(algorithm: Algorithm) -> dict[str, str]:
    release = _release(algorithm)
    versions = {"weka" if release == CURRENT else f"weka {release}": java_class("weka.core.Version", release).VERSION}
    for jar in JARS.glob("*.jar"):
        name, _, version = jar.stem.rpartition("-")
        if name in algorithm.implementation.get("jars", []):
            versions[name] = version
    return versions


def _configured(algorithm: Algorithm, parameters: dict[str, Any], seed: int) -> Any:
    """A new classifier or evaluator, set up as Weka's command line would."""
    scheme = java_class(algorithm.implementation["class"], _release(algorithm))()
    options = jpype.JArray(jpype.JString)(command_line(algorithm.implementation, parameters, seed))
    if hasattr(scheme, "setOptions"):
        scheme.setOptions(options)
    java_class("weka.core.Utils", _release(algorithm)).checkForRemainingOptions(options)
    return scheme


def _load_classes(algorithm: Algorithm) -> None:
    """A tiny fit, so that loading Java's classes does not count towards the first real one."""
    codes = np.arange(12) % 2
    data = instances(np.column_stack([codes, np.arange(12)]), codes, 2, _release(algorithm))
    scheme = _configured(algorithm, {}, 1)
    if algorithm.role == "learner":
        scheme.buildClassifier(data)
        scheme.distributionForInstance(data.instance(0))
    else:
        scheme.buildEvaluator(data)
