"""Every classifier and regressor of scikit-learn, as `sklearn/<Class>`."""

import contextlib
import inspect
import math
from typing import Any

from estimators import build_estimator
from harness_worker import Algorithm

_KINDS = {"classifier": "class", "regressor": "regression"}
_CITATION = (
    "Pedregosa and others (2011). Scikit-learn: machine learning in Python. Journal of Machine Learning Research 12"
)


def describe(wanted: str | None) -> list[dict[str, Any]]:
    from sklearn.utils import all_estimators

    entries = []
    for estimator_type, kind in _KINDS.items():
        for name, made_by in all_estimators(estimator_type):
            if wanted not in (None, f"sklearn/{name}"):
                continue
            if problem := _unsuited(made_by):
                if wanted:
                    raise ValueError(problem)
                continue
            entries.append(_entry(made_by, kind))
    return entries


def check(algorithm: Algorithm, parameters: dict[str, Any]) -> None:
    """This is the check with which `fit` begins."""
    build_estimator(algorithm.implementation, parameters, 1)._validate_params()


def _unsuited(made_by: type) -> str | None:
    from sklearn.utils import get_tags

    try:
        tags = get_tags(made_by())
    except (TypeError, AttributeError):
        return "it wraps other estimators. Build it in Python, and pass it as harness.run(estimators={...})."
    if not tags.target_tags.single_output or not tags.input_tags.two_d_array:
        return "it does not predict one outcome from a matrix of features."
    return None


def _entry(made_by: type, kind: str) -> dict[str, Any]:
    return {
        "id": f"sklearn/{made_by.__name__}",
        "role": "learner",
        "outcomes": [kind],
        "description": " ".join((inspect.getdoc(made_by) or "").partition("\n\n")[0].split()),
        "citation": _CITATION,
        "implementation": {"class": f"{made_by.__module__}.{made_by.__name__}"},
        "parameters": {name: _parameter(made_by, name, value) for name, value in made_by().get_params().items()},
        "explains": True,
    }


def _parameter(made_by: type, name: str, default: Any) -> dict[str, Any]:
    is_plain = (
        default is None or isinstance(default, str | int) or (isinstance(default, float) and math.isfinite(default))
    )
    schema = {"default": default if is_plain else repr(default)}
    with contextlib.suppress(AttributeError, KeyError, ValueError):
        from sklearn.utils._param_validation import make_constraint

        allowed = map(make_constraint, made_by._parameter_constraints[name])  # type: ignore[attr-defined]
        schema["description"] = "; or ".join(str(constraint) for constraint in allowed if not constraint.hidden)
    return schema
