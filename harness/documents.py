"""Reading YAML, and checking documents against the JSON Schemas in `schemas/`."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from harness import resources
from harness.errors import InputError, did_you_mean, listing

MAX_YAML_BYTES = 10 << 20


class TextLoader(yaml.CSafeLoader):
    """Every scalar but an empty one stays text, as written. A key may not repeat."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' repeats", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile("^<<$"), ["<"])
TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile("^$"), [""])


class ValueLoader(TextLoader):
    """YAML 1.2's scalars: `1e-5` is a number, while `no`, `on` and `010` stay text."""


for _tag, _pattern in {
    "null": r"~|null|Null|NULL",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?((\.[0-9]+|[0-9]+\.[0-9]*)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)",
}.items():
    ValueLoader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(f"^(?:{_pattern})$"), "~nNtTfF-+.0123456789"
    )


def read_yaml(path: Path, loader: Any = ValueLoader) -> Any:
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise InputError(f"{path} is over {MAX_YAML_BYTES >> 20} MB, too large for YAML.", "Check the file's name.")
        return yaml.load(path.read_bytes(), loader)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable")
        raise InputError(
            f"{path}{place} is not valid YAML: {problem}.",
            "Save it as UTF-8, indent with spaces, and quote values that start with * or hold a colon.",
        ) from None


def schema_problem(document: object, schema: str) -> str | None:
    """What is wrong with the document under `schemas/<schema>.json`, if anything."""
    return describe_problem(_validator(schema), document)


def describe_problem(validator: Draft202012Validator, document: object) -> str | None:
    error = best_match(validator.iter_errors(document))
    if error is None:
        return None
    place = ".".join(str(part) for part in error.absolute_path)
    return f"{_explain(error)} (at {place})" if place else _explain(error)


def _explain(error: ValidationError) -> str:
    if error.validator == "additionalProperties" and isinstance(error.schema, dict):
        known = error.schema.get("properties", {})
        unknown = next(str(key) for key in error.instance if key not in known)
        return f"unknown key '{unknown}'. {did_you_mean(unknown, known)}The keys are {listing(known, 40)}"
    return error.message[:300]


@cache
def _validator(name: str) -> Draft202012Validator:
    return Draft202012Validator(_inlined(_schema(f"{name}.json"), f"{name}.json"))


@cache
def _schema(file: str) -> Any:
    return json.loads((resources.SCHEMAS / file).read_text(encoding="utf-8"))


def _inlined(node: Any, file: str) -> Any:
    """Resolve references once. Every message is validated, and looking them up each time doubles the cost."""
    if not isinstance(node, dict):
        return [_inlined(item, file) for item in node] if isinstance(node, list) else node
    resolved = {key: _inlined(value, file) for key, value in node.items() if key not in ("$ref", "$defs", "$schema")}
    if "$ref" not in node:
        return resolved
    other, _, name = node["$ref"].partition("#/$defs/")
    return {**_inlined(_schema(other or file)["$defs"][name], other or file), **resolved}
