"""The properties of a Weka object, as parameters. They have the names that Weka's own editor shows.

A property that holds another object takes the name of a class, and `kernel.gamma` is a property of that object.
"""

import difflib
import functools
import json
import math
from collections.abc import Iterable
from typing import Any

import jpype
from catalogue import subclasses
from jvm import class_name, java_class

_JSON_TYPES = {"boolean": "boolean", "int": "integer", "long": "integer", "float": "number", "double": "number"}
_PYTHON_TYPES = {"boolean": (bool,), "integer": (int,), "number": (int, float), "string": (str, int, float)}
_TEXTS = ("hiddenLayers", "weights")  # other text properties name files, Java methods or positions of columns
_SEEDS = ("seed", "randomSeed")
# The harness sets the seed and the number of cores. The others only concern Weka's own windows and printing.
_HIDDEN = {
    *(*_SEEDS, "numExecutionSlots", "numThreads", "poolSize", "numToEvaluateInParallel"),
    *("GUI", "debug", "numDecimalPlaces", "doNotCheckCapabilities", "resume"),
}


def schemas(scheme: Any) -> dict[str, dict[str, Any]]:
    """A JSON Schema for each property that a user may set."""
    return {name: _schema(scheme, descriptor) for name, descriptor in _offered(scheme.getClass()).items()}


def set_seed(scheme: Any, seed: int) -> None:
    for name, descriptor in _descriptors(scheme.getClass()).items():
        if name in _SEEDS:
            getattr(scheme, descriptor.getWriteMethod().getName())(seed)


def assign(scheme: Any, parameters: dict[str, Any]) -> None:
    offered = _offered(scheme.getClass())
    parts: dict[str, dict[str, Any]] = {}
    for path, value in parameters.items():
        name, _, rest = path.replace("__", ".").partition(".")
        if name not in offered:
            raise ValueError(f"{class_name(scheme)} has no parameter '{name}'. {_choices(name, offered)}")
        if rest:
            parts.setdefault(name, {})[rest] = value
        else:
            _set(scheme, offered[name], value)
    # These come last, so that they reach the objects that were chosen above.
    for name, values in parts.items():
        if not subclasses(offered[name].getPropertyType()):
            raise ValueError(f"'{name}' has no parameters of its own.")
        assign(_get(scheme, offered[name]), values)


def holding_zeror(scheme: Any) -> list[str]:
    """The properties of a wrapper that name no real model."""
    return [name for name, schema in schemas(scheme).items() if schema["default"] in ("ZeroR", ["ZeroR"])]


@functools.cache
def _descriptors(java_type: Any) -> dict[str, Any]:
    found = java_class("java.beans.Introspector").getBeanInfo(java_type).getPropertyDescriptors()
    return {str(bean.getName()): bean for bean in found if bean.getReadMethod() and bean.getWriteMethod()}


@functools.cache
def _offered(java_type: Any) -> dict[str, Any]:
    internal = java_class("weka.gui.ProgrammaticProperty").class_

    def is_offered(name: str, descriptor: Any) -> bool:
        methods, property_type = (descriptor.getReadMethod(), descriptor.getWriteMethod()), descriptor.getPropertyType()
        if name in _HIDDEN or any(method.isAnnotationPresent(internal) for method in methods):
            return False
        return (
            name in _TEXTS
            or property_type.getSimpleName() in (*_JSON_TYPES, "SelectedTag")
            or bool(_classes(property_type))
        )

    return {name: descriptor for name, descriptor in _descriptors(java_type).items() if is_offered(name, descriptor)}


def _classes(property_type: Any) -> dict[str, Any]:
    """The classes that a property of this type, or an array of them, may hold."""
    element = property_type.getComponentType() or property_type
    return subclasses(element) if element.getName().startswith("weka.") else {}


def _get(scheme: Any, descriptor: Any) -> Any:
    return getattr(scheme, descriptor.getReadMethod().getName())()


def _tags(selected: Any) -> dict[int | str, Any]:
    """A choice goes by the word or the number that Weka's command line takes for it."""
    return {tag.getID() if tag.getIDStr() == str(tag.getID()) else tag.getIDStr(): tag for tag in selected.getTags()}


def _schema(scheme: Any, descriptor: Any) -> dict[str, Any]:
    property_type, value = descriptor.getPropertyType(), _get(scheme, descriptor)
    tip = " ".join(getattr(scheme, f"{descriptor.getName()}TipText", str)().split())
    if property_type.getSimpleName() == "SelectedTag":
        tags = _tags(value)
        meanings = "; ".join(f"{key} {tag.getReadable()}" for key, tag in tags.items())
        default = next(key for key, tag in tags.items() if tag.getID() == value.getSelectedTag().getID())
        return {"description": f"{tip} {meanings}.".strip(), "enum": list(tags), "default": default}
    if classes := _classes(property_type):
        names = {java_type: name for name, java_type in classes.items()}
        if property_type.isArray():
            default_names = [names.get(element.getClass()) for element in value]
            return {"description": tip, "type": "array", "items": {"enum": list(classes)}, "default": default_names}
        return {"description": tip, "enum": list(classes), "default": value and names.get(value.getClass())}
    kind = _JSON_TYPES.get(property_type.getSimpleName(), "string")
    if isinstance(value, float):
        value = float(f"{value:.7g}") if math.isfinite(value) else None
    return {"description": tip, "type": kind, "default": value}


def _set(scheme: Any, descriptor: Any, value: Any) -> None:
    name, property_type = descriptor.getName(), descriptor.getPropertyType()
    setter = getattr(scheme, descriptor.getWriteMethod().getName())
    if property_type.getSimpleName() == "SelectedTag":
        selected = _get(scheme, descriptor)
        setter(java_class("weka.core.SelectedTag")(_chosen(name, value, _tags(selected)).getID(), selected.getTags()))
    elif property_type.isArray():
        objects = [_chosen(name, element, _classes(property_type)).newInstance() for element in _as_list(value)]
        setter(jpype.JArray(jpype.JClass(property_type.getComponentType()))(objects))
    elif _classes(property_type):
        setter(_chosen(name, value, _classes(property_type)).newInstance())
    else:
        kind = _JSON_TYPES.get(property_type.getSimpleName(), "string")
        if type(value) not in _PYTHON_TYPES[kind]:
            raise ValueError(f"'{name}' must be of type {kind}, not {json.dumps(value)}.")
        setter(str(value) if kind == "string" else value)
        # Some setters ignore or clip a value that is out of range, and say nothing.
        if kind != "string" and not math.isclose(kept := _get(scheme, descriptor), value, rel_tol=1e-6):
            raise ValueError(f"Weka does not take {json.dumps(value)} for '{name}', and would use {json.dumps(kept)}.")


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _chosen(name: str, value: Any, choices: dict[Any, Any]) -> Any:
    if type(value) not in (str, int) or value not in choices:
        raise ValueError(f"'{name}' cannot be {json.dumps(value)}. {_choices(str(value), map(str, choices))}")
    return choices[value]


def _choices(given: str, known: Iterable[str]) -> str:
    names = {name.lower(): name for name in known}
    if near := difflib.get_close_matches(given.lower(), names):
        return f"Did you mean {' or '.join(names[name] for name in near)}?"
    return f"Choose from {', '.join(names.values())}." if names else "It has none."
