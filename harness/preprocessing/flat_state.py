"""Nested dataclasses of arrays as one flat state, which a saved model can hold, and back."""

from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_args, get_type_hints

from harness.preprocessing.pipeline import State

T = TypeVar("T")


def flattened(fitted: Any, prefix: str = "") -> State:
    """A nested field is named by its path, such as "probe.rows". One that is None is left out."""
    state: State = {}
    for name, value in ((field.name, getattr(fitted, field.name)) for field in fields(fitted)):
        if is_dataclass(value):
            state |= flattened(value, f"{prefix}{name}.")
        elif value is not None:
            state[prefix + name] = value
    return state


def rebuilt(kind: type[T], state: State, prefix: str = "") -> T:
    values = {}
    for name, hint in get_type_hints(kind).items():
        if prefix + name in state:
            values[name] = state[prefix + name]
        elif any(key.startswith(f"{prefix}{name}.") for key in state):
            values[name] = rebuilt((*get_args(hint), hint)[0], state, f"{prefix}{name}.")
    return kind(**values)
