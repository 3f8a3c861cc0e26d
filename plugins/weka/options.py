"""Set up a classifier or evaluator from a manifest entry and its named parameters."""

import json
import shlex
from typing import Any

import jpype
import properties
from harness_worker import Algorithm, warn
from jvm import CURRENT, java_class


def release(algorithm: Algorithm) -> str:
    return str(algorithm.implementation.get("release", CURRENT))


def configured(algorithm: Algorithm, parameters: dict[str, Any], seed: int) -> Any:
    """A new classifier or evaluator, set up through its properties if it is stock, or else as by a command line."""
    scheme = java_class(algorithm.implementation["class"], release(algorithm))()
    if algorithm.implementation.get("stock"):
        properties.set_seed(scheme, seed)
        properties.assign(scheme, parameters)
        for name in properties.holding_zeror(scheme):
            warn(f"Its `{name}` is ZeroR, Weka's default, which ignores the features. Choose another with --param.")
        return scheme
    options = jpype.JArray(jpype.JString)(_command_line(algorithm.implementation, parameters, seed))
    if hasattr(scheme, "setOptions"):
        scheme.setOptions(options)
    java_class("weka.core.Utils", release(algorithm)).checkForRemainingOptions(options)
    return scheme


def _command_line(implementation: dict[str, Any], parameters: dict[str, Any], seed: int) -> list[str]:
    rules = implementation.get("options", {})
    if unknown := sorted(set(parameters) - set(rules)):
        raise ValueError(f"The parameter '{unknown[0]}' has no entry under `implementation.options` in plugin.yaml.")
    overruled = {
        name
        for switch, names in implementation.get("overrules", {}).items()
        if parameters.get(switch)
        for name in names
    }
    parts = [[implementation["seed"], str(seed)]] if "seed" in implementation else []
    parts += [_words(rules[name], value, parameters) for name, value in parameters.items() if name not in overruled]
    parts.append(shlex.split(implementation.get("fixed", "")))
    # Whatever follows "--" goes to a base classifier, so it must come last.
    return [word for part in sorted(parts, key=lambda words: "--" in words) for word in part]


def _words(rule: str | dict[str, str] | None, value: Any, parameters: dict[str, Any]) -> list[str]:
    if isinstance(rule, dict):
        text = rule.get(value if isinstance(value, str) else json.dumps(value), "")
        return shlex.split(text.format(**parameters))
    if rule is None or value is None or value is False:
        return []
    return [rule] if value is True else [rule, str(value)]


def narrow_hidden_layers(parameters: dict[str, Any], features: int, classes: int) -> dict[str, Any]:
    """Narrow the perceptron's layers that Weka sizes from the data, to keep within `maxWeights` each.

    Weka's default at 12,625 genes is 6,313 units: 80 million weights, and days of training.
    """
    sized = {"a": (features + classes) // 2, "i": features, "t": features + classes}
    most = max(parameters["maxWeights"] // features, classes)
    layers = [layer.strip() for layer in str(parameters["hiddenLayers"]).split(",")]
    narrowed = [str(most) if sized.get(layer, 0) > most else layer for layer in layers]
    return {**parameters, "hiddenLayers": ",".join(narrowed)}
