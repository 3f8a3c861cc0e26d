"""All that a user's estimator depends on, so that a change in any of it makes its stored fits stale."""

import contextlib
import dis
import importlib.util
import json
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from harness.digests import digest


def dependencies(modules: Iterable[str]) -> tuple[dict[str, str], str]:
    """The versions of the installed packages that these modules need, and a digest of the user's modules among them."""
    distributions = metadata.packages_distributions()
    packages: dict[str, str] = {}
    sources: dict[str, str] = {}
    waiting, seen = set(modules), {"__main__", ""}
    while waiting := waiting - seen:
        name = waiting.pop()
        seen.add(name)
        top_level = name.partition(".")[0]
        packages |= {package: metadata.version(package) for package in distributions.get(top_level, [])}
        spec = None if _is_installed(top_level) else _find(name)
        if spec is None or not spec.has_location:
            continue
        variables = vars(sys.modules[name]) if name in sys.modules else {}
        sources[name] = digest(Path(str(spec.origin)).read_bytes(), _constants(variables))
        waiting.add(name.rpartition(".")[0])  # importing a module runs its package too
        waiting.update(module_name(value) for value in variables.values())
        with contextlib.suppress(AttributeError, ImportError, SyntaxError):
            if code := spec.loader.get_code(name):  # type: ignore[union-attr]
                waiting.update(imported_modules(code, spec.parent or ""))
    return dict(sorted(packages.items())), digest(sorted(sources.items()))


def module_name(value: Any) -> str:
    """The module that defines a function, a class or an object's class."""
    if isinstance(value, ModuleType):
        return value.__name__
    return getattr(value if isinstance(value, type | FunctionType) else type(value), "__module__", None) or ""


def imported_modules(code: CodeType, package: str = "") -> Iterator[str]:
    """What the import statements name, in functions too. A constant, once imported, shows no trace of its module."""
    instructions = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, members, statement in zip(instructions, instructions[1:], instructions[2:], strict=False):
        if statement.opname == "IMPORT_NAME":
            with contextlib.suppress(ImportError):
                name = importlib.util.resolve_name("." * level.argval + statement.argval, package)
                yield name
                yield from (f"{name}.{member}" for member in members.argval or ())  # these may be modules
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from imported_modules(constant, package)


def _constants(variables: dict[str, Any]) -> dict[str, str]:
    """A module's plain values. They may come from a settings file, and so change while its source does not."""
    constants = {}
    for name, value in variables.items():
        if not name.startswith("__"):
            with contextlib.suppress(TypeError, ValueError):
                constants[name] = json.dumps(value, sort_keys=True)
    return constants


def _is_installed(top_level: str) -> bool:
    if top_level in sys.stdlib_module_names or top_level == "harness":
        return True
    spec = _find(top_level)
    places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
    return any({"site-packages", "dist-packages"} & set(Path(place).parts) for place in places)


def _find(name: str) -> ModuleSpec | None:
    try:
        return importlib.util.find_spec(name)
    except (ImportError, ValueError):  # it is a member of a module, or an optional import
        return None
