"""Every algorithm and runtime that is installed, found without starting a worker."""

import os
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import pluggy

from harness import resources
from harness.errors import InputError, MachineError, did_you_mean, listing
from harness.workers import hooks, runtimes
from harness.workers.manifest import MANIFEST, Algorithm, Plugin, read_manifest
from harness.workers.runtime import Runtime


class Folders:
    """Registers plugin folders, or folders of them."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.folders = list(folders)

    @hooks.hookimpl
    def harness_plugins(self) -> list[Path]:
        found = []
        for folder in self.folders:
            manifests = [*folder.glob(MANIFEST), *sorted(folder.glob(f"*/{MANIFEST}"))]
            # A folder without any is kept, so that reading it says what is wrong.
            found += [manifest.parent for manifest in manifests] or [folder]
        return found


def plugin_manager(folders: Sequence[Path] = ()) -> pluggy.PluginManager:
    manager = pluggy.PluginManager("harness")
    manager.add_hookspecs(hooks)
    manager.register(runtimes)
    manager.register(Folders(path.parent for path in sorted(resources.PLUGINS.glob(f"*/{MANIFEST}"))))
    on_path = os.environ.get("HARNESS_PLUGIN_PATH", "").split(os.pathsep)
    manager.register(Folders([*(Path(entry) for entry in on_path if entry), *folders]))
    try:
        manager.load_setuptools_entrypoints("harness")
    except Exception as error:
        raise InputError(
            f"An installed package with a `harness` entry point failed to load: {error!r}.", "Mend or uninstall it."
        ) from None
    return manager


class Registry:
    def __init__(self, folders: Sequence[Path] = ()) -> None:
        self.manager = plugin_manager(folders)
        found = dict.fromkeys(Path(f).resolve() for group in self.manager.hook.harness_plugins()[::-1] for f in group)
        self.algorithms = sorted(
            (algorithm for folder in found for algorithm in read_manifest(folder)),
            key=lambda algorithm: (algorithm.role, algorithm.id.lower()),
        )
        _require_unique(self.algorithms)

    @property
    def plugins(self) -> list[Plugin]:
        return sorted({algorithm.plugin for algorithm in self.algorithms}, key=lambda plugin: plugin.name)

    def matching(self, pattern: str, role: str | None = None) -> list[Algorithm]:
        """The algorithms that an id or glob names; an error if there are none."""
        found = [a for a in self.algorithms if role in (None, a.role) and fnmatchcase(a.id, pattern)]
        if found:
            return found
        if role and not is_glob(pattern) and any(a.id == pattern for a in self.algorithms):
            other, flag = ("ranker", "--ranker") if role == "learner" else ("learner", "--algorithm")
            raise InputError(f"{pattern} is a {other}, not a {role}.", f"Name it with {flag}.")
        ids = [a.id for a in self.algorithms if role in (None, a.role)]
        same_name = [known for known in ids if known.lower().partition("/")[2] == pattern.lower()]
        hint = f"Did you mean {listing(same_name)}? " if same_name else did_you_mean(pattern, ids)
        raise InputError(
            f"No {role or 'algorithm'} is named '{pattern}'. {hint}".strip(),
            "`harness algorithms` lists them all; --plugin DIR adds your own.",
        )

    def select(self, patterns: Sequence[str], role: str, outcome: str) -> list[Algorithm]:
        """Globs skip what does not suit the outcome; a named id that does not is an error."""
        chosen: dict[str, Algorithm] = {}
        for pattern in patterns:
            for algorithm in self.matching(pattern, role):
                if outcome in algorithm.outcomes:
                    chosen[algorithm.id] = algorithm.for_outcome(outcome)
                elif not is_glob(pattern):
                    suited = [a.id for a in self.algorithms if a.role == role and outcome in a.outcomes]
                    raise InputError(
                        f"{pattern} cannot handle a {outcome} outcome.", f"The {role}s that can are {listing(suited)}."
                    )
        return [chosen[name] for name in sorted(chosen, key=str.lower)]

    def runtime(self, name: str) -> Runtime:
        """A runtime that works here. `auto` is Docker if an engine answers, and otherwise `local`."""
        if name == "auto":
            docker = self.unchecked_runtime("docker")
            return docker if docker.problem() is None else self.runtime("local")
        runtime = self.unchecked_runtime(name)
        if problem := runtime.problem():
            raise MachineError(f"The {name} runtime does not work here: {problem}", "Mend that, or use --runtime auto.")
        return runtime

    def unchecked_runtime(self, name: str) -> Runtime:
        for runtime in self.manager.hook.harness_runtime(name=name):
            return runtime
        raise InputError(f"There is no runtime '{name}'.", f"Choose from {listing(['auto', *runtimes.BUILT_IN])}.")


def is_glob(pattern: str) -> bool:
    return re.search(r"[*?\[]", pattern) is not None


def _require_unique(algorithms: list[Algorithm]) -> None:
    seen: dict[tuple[str, str], Algorithm] = {}
    for algorithm in algorithms:
        first = seen.setdefault((algorithm.role, algorithm.id), algorithm)
        if first is not algorithm:
            raise InputError(
                f"The {algorithm.role} {algorithm.id} is declared twice: in {first.plugin.folder / MANIFEST} "
                f"and in {algorithm.plugin.folder / MANIFEST}.",
                "Give one of them another id.",
            )
