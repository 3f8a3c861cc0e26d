"""Plugins and their algorithms, as `plugin.yaml` declares them."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from harness import resources
from harness.digests import digest
from harness.documents import read_yaml, schema_problem
from harness.errors import InputError
from harness.workers.environment import environment_files, read_environment

MANIFEST = "plugin.yaml"
# A folder with one of these is another plugin, or something that a run wrote; neither is this plugin's code.
_FOREIGN_MARKS = (MANIFEST, ".harness", "store.json", "pyvenv.cfg")


@dataclass(frozen=True)
class Plugin:
    name: str
    folder: Path
    image: str | None = None
    stock: str | None = None  # the prefix of the ids that its worker can describe
    own_python: bool = False
    missing_packages: dict[str, list[str]] = field(default_factory=dict, compare=False)  # by conda's platform
    # What a worker needs: this much for its libraries, and this many times the matrix. See `memory_needed`.
    memory_mb: int = field(default=300, compare=False)
    matrix_copies: float = field(default=4, compare=False)

    @property
    def needs_container(self) -> bool:
        """Whether it brings its own image or Dockerfile, and no environment for us to build."""
        return not self.own_python and (self.image is not None or not (self.folder / "environment.yml").exists())

    def memory_needed(self, matrix_bytes: int) -> int:
        return (self.memory_mb << 20) + int(self.matrix_copies * matrix_bytes)

    def code_files(self) -> list[Path]:
        return list(source_files(self.folder))

    @cached_property
    def environment_digest(self) -> str:
        return digest(*(file.read_bytes() for file in environment_files(self.folder)))

    @cached_property
    def code_digest(self) -> str:
        """Covers the worker's code, its pinned environment and the SDK, but no path or time."""
        parts: list[object] = [self.image]
        for root in [self.folder] if self.needs_container else [self.folder, resources.SDK]:
            for file in source_files(root):
                parts += [file.relative_to(root).as_posix(), file.read_bytes()]
        return digest(*parts)


def source_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in (MANIFEST, "__pycache__") or path.suffix == ".md":
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not any((path / mark).exists() for mark in _FOREIGN_MARKS):
            yield from source_files(path)


@dataclass(frozen=True, eq=False)
class Algorithm:
    """One manifest entry. `schemas/plugin.json` describes the fields."""

    plugin: Plugin
    id: str
    role: str
    outcomes: list[str]
    description: str
    category: str = ""
    citation: str = ""
    method: str = ""
    differences: str = ""
    implementation: Any = None
    parameters: dict[str, dict[str, Any]] = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    exclude: list[dict[str, Any]] = field(default_factory=list)
    check: dict[str, dict[str, Any]] = field(default_factory=dict)
    greedy: bool = False
    only_scored: bool = False
    packages: list[str] = field(default_factory=list)
    changed_defaults: str = ""
    needs_scaling: bool = False
    explains: bool = False
    feature_names: bool = False
    shortcut: dict[str, Any] | None = None
    stock: bool = False  # its worker described it, and is sent only the parameters that the user sets
    by_outcome: dict[str, dict[str, Any]] = field(default_factory=dict)  # the entry's blocks named after a kind

    @classmethod
    def from_entry(cls, plugin: Plugin, entry: dict[str, Any]) -> Algorithm:
        known = {declared.name for declared in fields(cls)}
        blocks = {key: value for key, value in entry.items() if key not in known}
        return cls(plugin, **{key: value for key, value in entry.items() if key in known}, by_outcome=blocks)

    def for_outcome(self, kind: str) -> Algorithm:
        changes = self.by_outcome.get(kind, {})
        if os.environ.get("HARNESS_SHORTCUT") == "off":  # for benchmarks
            changes = {**changes, "shortcut": None}
        return replace(self, **changes) if changes else self

    @property
    def defaults(self) -> dict[str, Any]:
        return {} if self.stock else {name: schema["default"] for name, schema in self.parameters.items()}

    @property
    def message(self) -> dict[str, Any]:
        """How requests name it."""
        return {"id": self.id, "role": self.role, "implementation": self.implementation}

    @cached_property
    def digest(self) -> str:
        """All of the entry that can change a result, given the parameters. Rewording it costs no refit."""
        return digest(self.message, self.only_scored, self.feature_names, self.shortcut, self.plugin.code_digest)


def read_manifest(folder: Path) -> list[Algorithm]:
    path = folder / MANIFEST
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.", f"Name the folder that holds the plugin's {MANIFEST}.")
    if not path.is_file():
        raise InputError(
            f"{folder} is not a plugin: it has no {MANIFEST}.", "Check the path, or make one with `harness plugin new`."
        )
    manifest = read_yaml(path)
    if problem := schema_problem(manifest, "plugin"):
        raise InputError(f"{path}: {problem}.", "Correct the manifest; docs/plugins.md lists its keys.")
    optional = ("image", "stock", "own_python", "missing_packages", "memory_mb", "matrix_copies")
    plugin = Plugin(manifest["name"], folder.resolve(), **{key: manifest[key] for key in optional if key in manifest})
    _require_worker(plugin)
    if not (plugin.needs_container or plugin.own_python):
        read_environment(folder)
    algorithms = [Algorithm.from_entry(plugin, entry) for entry in manifest["algorithms"]]
    for algorithm in algorithms:
        for kind in algorithm.outcomes:
            _require_declared(algorithm.for_outcome(kind), path)
    return algorithms


def copy_plugin(algorithm: Algorithm, folder: Path) -> None:
    """Copy an algorithm's plugin. A stock algorithm gets an entry in the copy's manifest, so that it is found again."""
    plugin = algorithm.plugin
    for file in (plugin.folder / MANIFEST, *plugin.code_files()):
        copy = folder / file.relative_to(plugin.folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    if algorithm.stock:
        keys = ("id", "role", "outcomes", "description", "citation", "implementation", "explains", "feature_names")
        manifest = {**read_yaml(folder / MANIFEST), "algorithms": [{key: getattr(algorithm, key) for key in keys}]}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, ensure_ascii=False), "utf-8")  # JSON is YAML


def _require_worker(plugin: Plugin) -> None:
    def has(*names: str) -> bool:
        return any((plugin.folder / name).exists() for name in names)

    if not (plugin.image or has("Dockerfile") if plugin.needs_container else has("worker.py", "worker.R")):
        raise InputError(
            f"The plugin in {plugin.folder} has nothing to run.",
            f"Add environment.yml with worker.py or worker.R, or a Dockerfile, or name an `image` in {MANIFEST}.",
        )


def _require_declared(algorithm: Algorithm, path: Path) -> None:
    used = {*algorithm.grid, *algorithm.check.get("parameters", {}), *(k for rule in algorithm.exclude for k in rule)}
    if algorithm.shortcut:
        used |= set(algorithm.shortcut.get("only", {}))
        for rule in algorithm.shortcut.get("rules", []):
            used |= {*rule["when"], *rule.get("set", {}), *rule.get("derive", {})}
    if undeclared := sorted(used - set(algorithm.parameters)):
        raise InputError(
            f"{path}: {algorithm.id} uses the parameter '{undeclared[0]}' without declaring it.",
            "Add it under `parameters`, with a default.",
        )
