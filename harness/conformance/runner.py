"""Run the checks on a plugin's algorithms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from harness.conformance.bench import open_bench
from harness.conformance.checks import CHECKS, GENERAL_CHECKS, GRID_CHECK
from harness.conformance.kinds import KINDS
from harness.conformance.trial import Check, CheckFailed, Trial
from harness.errors import InputError, listing
from harness.progress import Progress
from harness.workers import parameters
from harness.workers.failure import FitFailure
from harness.workers.manifest import MANIFEST, Algorithm, read_manifest
from harness.workers.registry import Folders, Registry, is_glob


@dataclass(frozen=True)
class Verdict:
    algorithm: str
    role: str
    outcome: str
    check: str
    status: str  # "passed", "failed" or "excepted"
    message: str = ""
    log: str = ""


def check_plugin(
    folder: Path,
    patterns: Sequence[str] = (),
    runtime: str = "auto",
    grid: bool = False,
    progress: Progress | None = None,
    stock: bool = False,
) -> Iterator[list[Verdict]]:
    """The verdicts on each algorithm and outcome, as they come. `grid` trains every grid setting instead."""
    registry = Registry((), runtime, progress)
    algorithms = _selected(registry, folder, patterns or ["*"], stock)
    algorithms = [algorithm for algorithm in algorithms if registry.is_available(algorithm, algorithm.id in patterns)]
    for algorithm in algorithms:
        for kind in algorithm.outcomes:
            _check_entry(algorithm.for_outcome(kind))
    chosen = registry.runtime(runtime)
    for plugin in dict.fromkeys(algorithm.plugin for algorithm in algorithms):
        of_plugin = [algorithm for algorithm in algorithms if algorithm.plugin == plugin]
        with open_bench(chosen, of_plugin, progress) as bench:
            for algorithm in of_plugin:
                for kind in algorithm.outcomes:
                    trial = Trial(bench, algorithm.for_outcome(kind), KINDS[kind])
                    checks = [GRID_CHECK] if grid else [*GENERAL_CHECKS, *trial.kind.checks]
                    yield [_verdict(trial, kind, check) for check in checks if check.applies(trial.algorithm)]


def _selected(registry: Registry, folder: Path, patterns: Sequence[str], stock: bool) -> list[Algorithm]:
    """`folder` may also be the name of an installed plugin."""
    if not folder.exists():
        folder = next((plugin.folder for plugin in registry.plugins if plugin.name == str(folder)), folder)
    declared = [algorithm for found in Folders([folder]).harness_plugins() for algorithm in read_manifest(found)]
    curated = {algorithm.id for algorithm in declared}

    def matching(algorithms: list[Algorithm]) -> list[Algorithm]:
        return [found for found in algorithms if any(fnmatchcase(found.id, pattern) for pattern in patterns)]

    selected = [] if stock else matching(declared)
    for plugin in dict.fromkeys(algorithm.plugin for algorithm in declared if algorithm.plugin.stock):
        if stock:
            selected += [found for found in matching(registry.libraries.every(plugin)) if found.id not in curated]
        else:
            exact = [pattern for pattern in patterns if not is_glob(pattern) and pattern not in curated]
            names = [name for name in exact if name.startswith(f"{plugin.stock}/")]
            selected += [algorithm for name in names for algorithm in registry.libraries.named(plugin, name)]
    if not selected:
        raise InputError(
            f"No algorithm of {folder} matches {listing(patterns)}.", f"It has {listing(a.id for a in declared)}."
        )
    return selected


def _check_entry(algorithm: Algorithm) -> None:
    parameters.check_values(algorithm, {name: [value] for name, value in algorithm.defaults.items()})
    parameters.check_values(algorithm, algorithm.grid)
    names = [check.name for check in CHECKS]
    if unknown := [name for name in algorithm.check.get("exceptions", {}) if name not in names]:
        raise InputError(
            f"{algorithm.plugin.folder / MANIFEST}: {algorithm.id} is excepted from '{unknown[0]}', which is no check.",
            f"The checks are {listing(names, 40)}.",
        )


def _verdict(trial: Trial, kind: str, check: Check) -> Verdict:
    subject = (trial.algorithm.id, trial.algorithm.role, kind, check.name)
    try:
        check.test(trial)
    except (CheckFailed, FitFailure) as failure:
        if reason := trial.algorithm.check.get("exceptions", {}).get(check.name):
            return Verdict(*subject, "excepted", reason)
        return Verdict(*subject, "failed", str(failure), getattr(failure, "log", ""))
    return Verdict(*subject, "passed")
