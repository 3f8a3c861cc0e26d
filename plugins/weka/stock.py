"""Every classifier and attribute evaluator of Weka, as `weka/<Class>`."""

import json
import re
from typing import Any

import jpype
import properties
from catalogue import UNUSABLE, subclasses
from harness_worker import Algorithm
from jvm import java_class
from trial import outcomes, trial_fit
from weights import READERS

_ROLES = {"learner": "weka.classifiers.Classifier", "ranker": "weka.attributeSelection.AttributeEvaluator"}
_ADD_ONS = {"RBFClassifier": ["RBFNetwork"], "RBFRegressor": ["RBFNetwork"]}
_CITATION = (
    "Hall, Frank, Holmes, Pfahringer, Reutemann and Witten (2009). The WEKA data mining software: an update. "
    "SIGKDD Explorations 11(1)"
)


def describe(wanted: str | None) -> list[dict[str, Any]]:
    name = (wanted or "").partition("/")[2]
    if name in UNUSABLE:
        raise ValueError(f"{UNUSABLE[name]}.")
    if name in subclasses(java_class("weka.attributeSelection.SubsetEvaluator").class_):
        raise ValueError(
            "it scores sets of features, not each one. Use it as weka/AttributeSelectedClassifier's evaluator."
        )
    return [
        _entry(class_name, role, java_type.newInstance())
        for role, base in _ROLES.items()
        for class_name, java_type in subclasses(java_class(base).class_).items()
        if wanted is None or name == class_name
    ]


def check(algorithm: Algorithm, parameters: dict[str, Any]) -> None:
    """Weka looks at most values only when it trains. The trial has samples enough for any usual number of folds."""
    try:
        trial_fit(algorithm, parameters, samples=100, features=10)
    except jpype.JException as error:
        setting = ", ".join(f"{name}={json.dumps(value)}" for name, value in parameters.items())
        raise ValueError(f"a trial fit with {setting} failed. Weka says: {error.getMessage()}") from None


def _entry(name: str, role: str, scheme: Any) -> dict[str, Any]:
    about = " ".join(scheme.globalInfo().split()).removeprefix(f"{name} : ")
    return {
        "id": f"weka/{name}",
        "role": role,
        "outcomes": outcomes(scheme),
        "description": re.split(r"(?<=\.) (?=[A-Z])", about)[0],
        "citation": _CITATION,
        "implementation": {"class": scheme.getClass().getName(), "stock": True, "jars": _ADD_ONS.get(name, [])},
        "parameters": properties.schemas(scheme),
        "explains": name in READERS,
    }
