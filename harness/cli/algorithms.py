"""`harness algorithms`."""

import json
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any

import typer

from harness.cli.console import TerminalProgress, columns, say
from harness.cli.options import flag


def algorithms(
    pattern: Annotated[str, typer.Argument(metavar="[GLOB]", show_default=False)] = "*",
    as_json: Annotated[bool, flag("Print JSON.", "--json")] = False,
    plugin: Annotated[list[Path], flag("A plugin's folder. Repeats.", metavar="DIR")] = [],
    stock: Annotated[bool, flag("List the libraries' other algorithms, which run by name too.", "--stock")] = False,
    runtime: Annotated[str, flag("Where a library is asked about its algorithms.", metavar="NAME")] = "auto",
) -> None:
    """List the algorithms, or describe one with its grid."""
    from harness.api.algorithms import describe_algorithms

    found = describe_algorithms(pattern, plugin, stock, runtime, TerminalProgress())
    if as_json:
        print(json.dumps(found, indent=2))
    elif all(algorithm["id"] == pattern for algorithm in found):
        say("\n\n".join(_description(algorithm) for algorithm in found))
    elif stock:
        rows = [[*_first_cells(algorithm), shorten(algorithm["description"], 70)] for algorithm in found]
        say(columns([["id", "role", "outcomes", "description"], *rows]))
    else:
        rows = [[*_first_cells(algorithm), str(algorithm["settings"]), algorithm["category"]] for algorithm in found]
        say(columns([["id", "role", "outcomes", "grid", "category"], *rows]))


def _first_cells(algorithm: dict[str, Any]) -> list[str]:
    return [algorithm["id"], algorithm["role"], ", ".join(algorithm["outcomes"])]


def _description(algorithm: dict[str, Any]) -> str:
    lines = [f"{algorithm['id']}: a {algorithm['role']} for {' and '.join(algorithm['outcomes'])} outcomes"]
    lines += [algorithm["description"].strip()]
    lines += [
        f"{title}: {algorithm[key].strip()}"
        for title, key in (("Cite", "citation"), ("Against ShinyLearner", "differences"))
        if algorithm[key]
    ]
    lines += _parameters(algorithm)
    for kind in algorithm["outcomes"]:
        if kind in algorithm:
            lines += [f"\nFor {kind} outcomes:", *_parameters(algorithm[kind])]
    return "\n".join(lines)


def _parameters(setting: dict[str, Any]) -> list[str]:
    notes = []
    if setting["changed_defaults"]:
        notes.append(f"Against the library's defaults: {setting['changed_defaults'].strip()}")
    if setting["needs_scaling"]:
        notes.append("Under --scale auto it gets standardised features.")
    if not setting["parameters"]:
        return [*notes, "\nIt has no parameters."]
    rows = [["parameter", "default", "grid", "may be"]]
    for name, schema in setting["parameters"].items():
        rows.append([name, json.dumps(schema["default"]), _values(setting["grid"].get(name, ())), _allowed(schema)])
    left_out = [f"Left out: {json.dumps(rule)}" for rule in setting["exclude"]]
    return [*notes, "", columns(rows), f"Settings in the grid: {setting['settings']}", *left_out]


def _allowed(schema: dict[str, Any]) -> str:
    if "enum" in schema or "const" in schema:
        return _values(schema.get("enum") or [schema["const"]])
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return "; or ".join(_allowed(option) for option in options)
    kinds = schema.get("type") or schema.get("description") or "anything"
    signs = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}
    bounds = [f"{sign} {schema[key]}" for key, sign in signs.items() if key in schema]
    return ", ".join([kinds if isinstance(kinds, str) else " or ".join(kinds), *bounds])


def _values(values: Any) -> str:
    return ", ".join(value if isinstance(value, str) else json.dumps(value) for value in values)
