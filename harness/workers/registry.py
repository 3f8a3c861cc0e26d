"""Every algorithm and runtime that is installed."""

import os
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import pluggy

from harness import resources
from harness.errors import InputError, did_you_mean, listing
from harness.progress import Progress
from harness.workers import hooks, parameters, runtimes
from harness.workers.machine import choose_runtime, worker_platform
from harness.workers.manifest import MANIFEST, Algorithm, Plugin, read_manifest
from harness.workers.platforms import host_platform, why_unavailable
from harness.workers.runtime import Runtime
from harness.workers.stock import Libraries

_MOST_SETTINGS_CHECKED = 1000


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
    def __init__(self, folders: Sequence[Path] = (), runtime: str = "auto", progress: Progress | None = None) -> None:
        """`runtime` and `progress` serve only to ask workers about stock algorithms."""
        self.libraries = Libraries(lambda: self.runtime(runtime), progress or Progress())
        self._left_out: set[str] = set()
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

    def matching(self, pattern: str, role: str | None = None, stock: bool = False) -> list[Algorithm]:
        """The algorithms that an id or glob names; an error if there are none.

        A glob means the manifests' entries, or with `stock` the libraries' other algorithms. An id may be either.
        """
        known = self._stock(pattern) if stock else self.algorithms
        found = [algorithm for algorithm in known if fnmatchcase(algorithm.id, pattern)]
        # Asking a library may mean building its environment, which a forgotten capital letter is not worth.
        miscased = any(algorithm.id.lower() == pattern for algorithm in self.algorithms)
        if not found and not is_glob(pattern) and not miscased:
            found = [
                entry for plugin in self._stock_plugins(pattern) for entry in self.libraries.named(plugin, pattern)
            ]
        if suited := [algorithm for algorithm in found if role in (None, algorithm.role)]:
            return suited
        if found and not is_glob(pattern):
            other, flag = ("ranker", "--ranker") if role == "learner" else ("learner", "--algorithm")
            raise InputError(f"{pattern} is a {other}, not a {role}.", f"Name it with {flag}.")
        known = known if is_glob(pattern) or miscased else [*self.algorithms, *self._stock(pattern)]
        ids = [a.id for a in known if role in (None, a.role)]
        same_name = [name for name in ids if name.lower().partition("/")[2] == pattern.lower()]
        hint = f"Did you mean {listing(same_name)}? " if same_name else did_you_mean(pattern, ids)
        raise InputError(
            f"No {role or 'algorithm'} is named '{pattern}'. {hint}".strip(),
            "`harness algorithms` lists them, and with --stock the libraries' others; --plugin DIR adds your own.",
        )

    def _stock_plugins(self, pattern: str) -> list[Plugin]:
        """The plugin for each stock prefix. A user's copy of a built-in plugin takes its place."""
        built_in_first = sorted(self.plugins, key=lambda plugin: not plugin.folder.is_relative_to(resources.PLUGINS))
        by_prefix = {plugin.stock: plugin for plugin in built_in_first if plugin.stock}
        return [plugin for prefix, plugin in by_prefix.items() if fnmatchcase(prefix, pattern.partition("/")[0])]

    def _stock(self, pattern: str) -> list[Algorithm]:
        curated = {algorithm.id for algorithm in self.algorithms}
        every = (algorithm for plugin in self._stock_plugins(pattern) for algorithm in self.libraries.every(plugin))
        return sorted((a for a in every if a.id not in curated), key=lambda a: (a.role, a.id.lower()))

    def check_parameters(self, algorithm: Algorithm, axes: parameters.Axes) -> None:
        parameters.check_values(algorithm, axes)
        if algorithm.stock and axes:
            self.libraries.check(algorithm, parameters.settings(algorithm, axes)[:_MOST_SETTINGS_CHECKED])

    def select(self, patterns: Sequence[str], role: str, outcome: str) -> list[Algorithm]:
        """Globs skip what does not suit the outcome; a named id that does not is an error."""
        chosen: dict[str, Algorithm] = {}
        for pattern in patterns:
            for algorithm in self.matching(pattern, role):
                if outcome in algorithm.outcomes:
                    if self.is_available(algorithm, required=not is_glob(pattern)):
                        chosen[algorithm.id] = algorithm.for_outcome(outcome)
                elif not is_glob(pattern):
                    suited = [a.id for a in self.algorithms if a.role == role and outcome in a.outcomes]
                    raise InputError(
                        f"{pattern} cannot handle a {outcome} outcome.", f"The {role}s that can are {listing(suited)}."
                    )
        return [chosen[name] for name in sorted(chosen, key=str.lower)]

    def is_available(self, algorithm: Algorithm, required: bool) -> bool:
        """Whether its packages exist for this machine. If not, that is an error or else a notice."""
        conda_platform = host_platform()
        lacked_somewhere = any(why_unavailable(algorithm, name) for name in algorithm.plugin.missing_packages)
        if lacked_somewhere and conda_platform.startswith("osx"):  # only there can an engine differ from the host
            conda_platform = worker_platform(self.libraries.runtime())
        reason = why_unavailable(algorithm, conda_platform)
        if reason and required:
            raise InputError(
                f"{algorithm.id} cannot run here: {reason}.", "Leave it out, or use a machine with another processor."
            )
        if reason and algorithm.id not in self._left_out:
            self._left_out.add(algorithm.id)
            self.libraries.progress.notice(f"{algorithm.id} is left out: {reason}.")
        return reason is None

    def runtime(self, name: str) -> Runtime:
        """A runtime that works here."""
        return choose_runtime(self.unchecked_runtime, name).runtime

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
