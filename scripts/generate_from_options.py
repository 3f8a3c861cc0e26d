"""Write what follows from `harness/options.py`: the study schema, and the stub by which editors complete keywords.

With --check, fail if either is out of date.
"""

import inspect
import json
import re
import sys
from pathlib import Path
from typing import Any

import harness
from harness.engine.planning.study_file import study_adapter
from harness.options import OPTIONS

ROOT = Path(__file__).resolve().parents[1]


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


def main() -> None:
    for path, content in ((ROOT / "schemas" / "study.json", schema()), (ROOT / "harness" / "__init__.pyi", stub())):
        if "--check" not in sys.argv:
            path.write_text(content, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != content:
            sys.exit(f"{path} is out of date. Run `make docs`.")


if __name__ == "__main__":
    main()
