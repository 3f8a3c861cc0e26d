"""The exact packages that a worker runs with: comparing two lists of them, and running with a recorded list again.

A conda package is written `name=version=build`, and one from pip `name==version`.
"""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from harness.errors import MachineError
from harness.progress import Progress
from harness.workers.environment import DESCRIPTION, read_environment
from harness.workers.failure import StartFailure
from harness.workers.limits import Limits
from harness.workers.manifest import Algorithm, Plugin
from harness.workers.pool import WorkerPool
from harness.workers.runtime import Runtime
from harness.workers.runtimes.building import folder_of
from harness.workers.startup import build_missing, open_pool

_MOST_NAMED = 4
_LOG_LINES = 4


def differences(before: Sequence[str], after: Sequence[str]) -> str:
    """Name the packages that differ, for a message. Those whose version changed come before mere rebuilds."""
    old, new = _builds(before), _builds(after)
    changed = [name for name in sorted({*old, *new}) if old.get(name) != new.get(name)]
    changed.sort(key=lambda name: name not in old or name not in new or old[name].split()[:1] == new[name].split()[:1])
    named = [f"{name} {old.get(name, 'absent')} / {new.get(name, 'absent')}" for name in changed]
    more = f" and {len(named) - _MOST_NAMED} more" if len(named) > _MOST_NAMED else ""
    return ", ".join(named[:_MOST_NAMED]) + more


def _builds(packages: Sequence[str]) -> dict[str, str]:
    """Each package's version and build, by its name."""
    parts = (re.split("=+", package) for package in packages)
    return {name: " ".join(build) for name, *build in parts}


@contextlib.contextmanager
def pool_as_recorded(
    runtime: Runtime,
    algorithm: Algorithm,
    recorded: Sequence[str],
    limits: Limits,
    scratch: Path | None,
    progress: Progress,
) -> Iterator[tuple[WorkerPool, Algorithm]]:
    """A pool with the packages that trained a model, and the algorithm to ask it for. It warns if it has others.

    The plugin's usual environment serves if it has those packages. Otherwise one is built from the record.
    """
    plugin = algorithm.plugin
    with contextlib.ExitStack() as stack:

        def opened(chosen: Plugin) -> tuple[WorkerPool, Algorithm]:
            build_missing(runtime, [chosen], progress)
            asked = replace(algorithm, plugin=chosen)
            return stack.enter_context(open_pool(runtime, [asked], 1, limits, scratch)), asked

        def differing(pool: WorkerPool, asked: Algorithm) -> str:
            return differences(recorded, pool.call(asked.plugin, lambda _: pool.packages[asked.plugin]))

        def serves(pool: WorkerPool, asked: Algorithm) -> bool:
            try:
                return not differing(pool, asked)
            except StartFailure:  # as the plugin may with other packages
                return False

        usual = None
        if recorded and not (plugin.needs_container or plugin.own_python):
            pinned = stack.enter_context(_pinned(plugin, recorded))
            usual = opened(plugin) if runtime.is_built(plugin) and not runtime.is_built(pinned) else None
            if usual is None or not serves(*usual):
                progress.notice("Looking for the packages that trained the model.")
                try:
                    usual = opened(pinned)
                except MachineError as error:
                    *log, _remedy = str(error).splitlines()
                    progress.notice("\n".join(["They could not be installed:", *log[-_LOG_LINES:]]))
        usual = usual or opened(plugin)
        if recorded and (different := differing(*usual)):
            progress.warning(
                f"The packages that trained this model cannot be had here, so others run it (then / now: {different}). "
                "Its predictions may differ slightly. On another kind of machine, or without a network, that is "
                "expected; to rule it out, train the model again here."
            )
        yield usual


@contextlib.contextmanager
def _pinned(plugin: Plugin, packages: Sequence[str]) -> Iterator[Plugin]:
    """A copy of the plugin that asks for exactly these packages. Its own lines stay, as they say where to get them."""
    environment = read_environment(plugin.folder)
    environment = replace(
        environment,
        conda=[*environment.conda, *(line for line in packages if "==" not in line)],
        pip=[*environment.pip, *(line for line in packages if "==" in line)],
    )
    files = {file.relative_to(plugin.folder).as_posix(): file.read_bytes() for file in plugin.code_files()}
    with folder_of({**files, DESCRIPTION: environment.as_yaml().encode()}) as folder:
        yield replace(plugin, folder=folder)
