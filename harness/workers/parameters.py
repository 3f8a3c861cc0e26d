"""An algorithm's parameter settings: its defaults, its grid, and values from the user."""

import itertools
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from jsonschema import Draft202012Validator, SchemaError

from harness.documents import describe_problem
from harness.errors import InputError, did_you_mean, listing
from harness.workers.manifest import Algorithm

Setting = dict[str, Any]
Axes = Mapping[str, Sequence[Any]]


def settings(algorithm: Algorithm, given: Axes | None = None, tune: bool = False) -> list[Setting]:
    """Complete settings in grid order, the default first. `given` axes replace those of the grid."""
    given = given or {}
    defaults = algorithm.defaults
    grid = {name: [defaults[name], *values] for name, values in algorithm.grid.items()} if tune else {}
    axes = {**grid, **given}
    unique = [
        {label(typed): typed for typed in (_typed(algorithm, name, value) for value in values)}.values()
        for name, values in axes.items()
    ]
    base = {name: _typed(algorithm, name, value) for name, value in defaults.items()}
    full_grid = [{**base, **dict(zip(axes, values, strict=True))} for values in itertools.product(*unique)]
    # An exclusion trims the grid. It does not overrule values that the user asked for by name.
    rules = [rule for rule in algorithm.exclude if tune and not set(rule) <= set(given)]

    def is_excluded(setting: Setting) -> bool:
        return any(all(setting[name] == value for name, value in rule.items()) for rule in rules)

    return [setting for setting in full_grid if not is_excluded(setting)] or full_grid


def check_values(algorithm: Algorithm, axes: Axes) -> None:
    remedy = f"`harness algorithms {algorithm.id}` shows its parameters."
    for name, values in axes.items():
        if name not in algorithm.parameters:
            if algorithm.stock and re.split(r"\.|__", name)[0] in algorithm.parameters:
                continue  # it belongs to a nested scheme, which only the library can check
            known = f"It has {listing(algorithm.parameters, 40)}." if algorithm.parameters else "It has none."
            raise InputError(
                f"{algorithm.id} has no parameter '{name}'. {did_you_mean(name, algorithm.parameters)}{known}", remedy
            )
        try:
            Draft202012Validator.check_schema(algorithm.parameters[name])
        except SchemaError as error:
            raise InputError(
                f"The manifest in {algorithm.plugin.folder} declares '{name}' wrongly: {error.message}.",
                "Each parameter is a JSON Schema, such as {type: number, default: 1}.",
            ) from None
        validator = Draft202012Validator(schema := algorithm.parameters[name])
        for value in values:
            if problem := describe_problem(validator, value):
                near = did_you_mean(str(value), map(str, schema.get("enum", ())))
                meaning = f"{schema['description']} " if "description" in schema else ""
                raise InputError(f"Parameter '{name}' of {algorithm.id}: {problem}.", (near or meaning) + remedy)


def label(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _typed(algorithm: Algorithm, name: str, value: Any) -> Any:
    """A number in its declared type, so that `C=1` and `C=1.0` are one setting."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        declared = algorithm.parameters.get(name, {}).get("type")
        if declared in ("number", "integer"):
            return float(value) if declared == "number" else int(value)
    return value
