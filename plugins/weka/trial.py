"""Try a classifier or evaluator on a few made-up samples."""

from typing import Any

import numpy as np
from harness_worker import Algorithm
from jvm import CURRENT, instances, java_class
from options import configured, release


def outcomes(scheme: Any, weka_release: str = CURRENT) -> list[str]:
    """The kinds of outcome that the scheme takes, as it is now set up."""
    capability = java_class("weka.core.Capabilities$Capability", weka_release)
    kinds = {"class": capability.BINARY_CLASS, "regression": capability.NUMERIC_CLASS}
    return [kind for kind, needed in kinds.items() if scheme.getCapabilities().handles(needed)]


def trial_fit(algorithm: Algorithm, parameters: dict[str, Any], samples: int, features: int) -> None:
    scheme, codes = configured(algorithm, parameters, 1), np.arange(samples) % 2
    matrix = np.random.RandomState(0).uniform(size=(samples, features)) + codes[:, None] / 2
    classes = 2 if "class" in outcomes(scheme, release(algorithm)) else 0
    data = instances(matrix, codes, classes, release(algorithm))
    if algorithm.role == "learner":
        scheme.buildClassifier(data)
        scheme.distributionForInstance(data.instance(0))
    else:
        scheme.buildEvaluator(data)
        scheme.evaluateAttribute(0)
