"""Write what follows from `harness/options.py`: the study schema, the editors' stub and the reference of options.

With --check, fail if any is out of date.
"""

import inspect
import json
import re
import sys
from collections import defaultdict
from dataclasses import fields
from pathlib import Path
from typing import Any

import typer.main

import harness
from harness.cli.main import app
from harness.engine.planning.study_file import study_adapter
from harness.options import HEADINGS, OPTIONS, Analysis, Resampling, Study, TaskSpec, flag_name

ROOT = Path(__file__).resolve().parents[1]
PLACES = {"The top": Study, "`resampling`": Resampling, "A task": TaskSpec, "An analysis": Analysis}

REFERENCE = """\
<!-- Written by `make docs` from harness/options.py. -->

# Options

| Command | Does |
|---|---|
{commands}

`harness COMMAND --help` shows which flags a command takes.

{flags}

## Keys of a study file

Keys and Python keywords are the long flags with underscores; {plurals} are plural.

| Place | Keys |
|---|---|
{keys}
"""


def schema() -> str:
    def tidy(node: Any) -> Any:
        if not isinstance(node, dict):
            return [tidy(item) for item in node] if isinstance(node, list) else node
        noise = ("title", "default") if isinstance(node.get("default"), dict) else ("title",)
        return {key: tidy(value) for key, value in node.items() if key not in noise}

    generated = {"$schema": "https://json-schema.org/draft/2020-12/schema", **tidy(study_adapter().json_schema())}
    return json.dumps(generated, indent=2) + "\n"


def stub() -> str:
    imports, functions = {"from pathlib import Path", "from typing import Any", "from pandas import DataFrame"}, []

    def short(match: re.Match[str]) -> str:
        if match[1].startswith(("harness", "collections")):
            imports.add(f"from {match[1]} import {match[2]} as {match[2]}")
        return match[2]

    for name in harness.__all__:
        member = getattr(harness, name)
        if not inspect.isfunction(member):
            imports.add(f"from {harness._HOMES[name]} import {name} as {name}")
            continue
        signature = inspect.signature(member)
        typed = [p.replace(annotation=Any) if p.annotation is p.empty else p for p in signature.parameters.values()]
        text = re.sub(r"((?:\w+\.)*\w+)\.([A-Z]\w*)", short, str(signature.replace(parameters=typed)))
        described = [f"{p.name}: {OPTIONS[p.name].metadata['description']}" for p in typed if p.name in OPTIONS]
        docstring = "\n".join([inspect.getdoc(member) or "", "", *described]).strip().replace("\n", "\n    ")
        functions.append(f'def {name}{text}:\n    """{docstring}\n    """'.replace("\n    \n", "\n\n"))
    header = "# Written by scripts/generate_from_options.py, for editors. Do not edit."
    footer = "__version__: str\n__all__: list[str]\n_HOMES: dict[str, str]\n"
    return "\n\n".join([header, "\n".join(sorted(imports)), *functions, footer])


def reference() -> str:
    """From the commands themselves, so that the page says what `--help` says."""
    root: Any = typer.main.get_command(app)
    tables: dict[str, dict[str, None]] = defaultdict(dict, {heading.title: {} for heading in HEADINGS})
    for name, command in root.commands.items():
        for flag in (one for one in command.params if one.param_type_name == "option"):
            spelled = " ".join([", ".join([*flag.opts, *flag.secondary_opts]), flag.metavar or ""]).strip()
            meaning = re.sub(r"(--[\w-]+|results/\S+>)", r"`\1`", flag.help)
            if flag.rich_help_panel:
                tables[flag.rich_help_panel][row(f"`{spelled}`", meaning)] = None
            else:
                tables["Flags of one command"][row(f"`{name} {spelled}`", meaning)] = None
    keys = {
        place: [field.name for field in fields(section) if field.metadata or field.name in ("version", "tasks")]
        for place, section in PLACES.items()
    }
    plurals = [key for key in OPTIONS if flag_name(key) == f"--{key.removesuffix('s')}" != f"--{key}"]
    return REFERENCE.format(
        commands="\n".join(row(f"`{name}`", own.help.partition("\n")[0]) for name, own in root.commands.items()),
        flags="\n\n".join(
            "\n".join([f"## {title}\n", row("Flag", "Meaning"), "|---|---|", *rows]) for title, rows in tables.items()
        ),
        plurals=names(plurals),
        keys="\n".join(row(place, names(own)) for place, own in keys.items()),
    )


def names(keys: list[str]) -> str:
    return ", ".join(f"`{key}`" for key in keys)


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def main() -> None:
    files = {"schemas/study.json": schema(), "harness/__init__.pyi": stub(), "docs/options.md": reference()}
    for path, content in ((ROOT / name, content) for name, content in files.items()):
        if "--check" not in sys.argv:
            path.write_text(content, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != content:
            sys.exit(f"{path} is out of date. Run `make docs`.")


if __name__ == "__main__":
    main()
