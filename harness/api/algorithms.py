"""`harness algorithms` and `harness plugin build`: what is installed, and getting it ready."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.errors import InputError, did_you_mean, listing
from harness.progress import Progress
from harness.workers import parameters
from harness.workers.manifest import MANIFEST, Algorithm, Plugin
from harness.workers.registry import Registry, is_glob

if TYPE_CHECKING:
    import pandas as pd


def describe_algorithms(
    pattern: str = "*",
    plugin: Sequence[str | Path] = (),
    stock: bool = False,
    runtime: str = "auto",
    progress: Progress | None = None,
) -> list[dict[str, Any]]:
    registry = Registry([Path(folder) for folder in plugin], runtime, progress)
    return [_describe(algorithm) for algorithm in registry.matching(pattern, stock=stock and is_glob(pattern))]


def algorithms(pattern: str = "*", plugin: Sequence[str | Path] = (), stock: bool = False) -> "pd.DataFrame":
    """The algorithms that match a glob, a row each. With `stock`, the libraries' others, which starts workers."""
    import pandas as pd

    return pd.DataFrame(describe_algorithms(pattern, plugin, stock))


def build_plugins(
    names: Sequence[str] = (), runtime: str = "auto", plugin: Sequence[Path] = (), progress: Progress | None = None
) -> tuple[str, list[str]]:
    """Build the named plugins or folders, or all. Gives the runtime's name and the plugins that are now ready."""
    from harness.workers.startup import build_missing

    registry, plugins = find_plugins(names, plugin)
    chosen = registry.runtime(runtime)
    build_missing(chosen, plugins, progress or Progress())
    return chosen.name, [built.name for built in plugins]


def find_plugins(names: Sequence[str], folders: Sequence[Path]) -> tuple[Registry, list[Plugin]]:
    """A name also means the plugins in its folder, so `mlr` is all three of that family."""
    registry = Registry(folders)
    known = {plugin.name: plugin.folder for plugin in registry.plugins}
    for name in names:
        if name not in known and not (Path(name) / MANIFEST).is_file():
            raise InputError(
                f"There is no plugin '{name}'. {did_you_mean(name, known)}".strip(),
                f"Name a plugin's folder, or one of {listing(known)}.",
            )
    roots = [known.get(name, Path(name).resolve()) for name in names]
    registry = Registry([*folders, *roots])
    return registry, [
        plugin for plugin in registry.plugins if not roots or any(plugin.folder.is_relative_to(root) for root in roots)
    ]


def _describe(algorithm: Algorithm) -> dict[str, Any]:
    def setting(variant: Algorithm) -> dict[str, Any]:
        combinations = parameters.settings(variant, tune=True)
        grid = {
            name: list({repr(combination[name]): combination[name] for combination in combinations}.values())
            for name in variant.grid
        }
        declared = {
            key: getattr(variant, key) for key in ("parameters", "exclude", "changed_defaults", "needs_scaling")
        }
        return {**declared, "grid": grid, "settings": len(combinations)}

    described = {key: getattr(algorithm, key) for key in ("id", "role", "outcomes", "category", "description")}
    described |= {"citation": algorithm.citation, "differences": algorithm.differences, "plugin": algorithm.plugin.name}
    described |= setting(algorithm.for_outcome(algorithm.outcomes[0]))
    for kind in algorithm.outcomes[1:]:
        if kind in algorithm.by_outcome:
            described[kind] = setting(algorithm.for_outcome(kind))
    return described
