"""From a manifest entry to a seeded scikit-learn estimator."""

import pkgutil
from typing import Any

import numpy as np
from harness_worker import Classes, Fit, Regression, folds

Folds = list[tuple[np.ndarray, np.ndarray]]


def build_estimator(implementation: dict[str, Any], parameters: dict[str, Any], seed: int) -> Any:
    choices = implementation.get("choices", {})
    chosen = {name: _build(choices[name][value]) if name in choices else value for name, value in parameters.items()}
    return configured(_build(implementation), chosen, seed)


def configured(estimator: Any, parameters: dict[str, Any], seed: int) -> Any:
    """Set the parameters, and give the seed to every `random_state` that has none."""
    if hasattr(estimator, "set_params"):
        estimator.set_params(**parameters)
        unset = [name for name, value in estimator.get_params().items() if value is None]
        estimator.set_params(**{name: seed for name in unset if name.rpartition("__")[2] == "random_state"})
    return estimator


def targets(fit: Fit) -> np.ndarray:
    assert isinstance(fit.outcome, Classes | Regression)
    return fit.outcome.codes if isinstance(fit.outcome, Classes) else fit.outcome.values


def fold_pairs(fit: Fit, count: int) -> Folds:
    """The SDK's folds as scikit-learn takes them: the training rows and the test rows of each."""
    fold = folds(fit.outcome, count, fit.seed, fit.groups)
    return [(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in np.unique(fold)]


def resolve(name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        raise ValueError(f"'{name}' cannot be imported. Check its spelling in plugin.yaml.") from None


def import_named(value: Any) -> None:
    """Import every class and function that an `implementation` names, at any depth."""
    if isinstance(value, dict):
        for key, item in value.items():
            if key in ("class", "function"):
                resolve(item)
            else:
                import_named(item)


def _build(value: Any) -> Any:
    """A mapping with a `class` becomes an instance, made with its `arguments`; anything else stays as it is."""
    if isinstance(value, list):
        return [_build(item) for item in value]
    if isinstance(value, dict) and "class" in value:
        return resolve(value["class"])(**{name: _build(item) for name, item in value.get("arguments", {}).items()})
    return value
