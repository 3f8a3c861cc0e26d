"""`harness doctor`: what works on this machine, and how to mend what does not."""

import os
import platform
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import __version__, resources
from harness.workers.limits import fair_memory, usable_cores, usable_memory
from harness.workers.registry import Registry
from harness.workers.runtimes import BUILT_IN

_GIGABYTE = 1 << 30
_ALL_ENVIRONMENTS_GB = 10


@dataclass(frozen=True)
class Finding:
    status: str  # "ok"; "note" for something optional that is absent; "problem" for what stops a run
    subject: str
    text: str


def doctor() -> list[Finding]:
    cores, memory = usable_cores(), usable_memory() / _GIGABYTE
    share = fair_memory(cores) / _GIGABYTE
    advice = "" if share >= 2 else " Some learners need more: lower --jobs."
    registry = Registry()
    return [
        Finding("ok", "harness", f"{__version__}, Python {platform.python_version()}, {platform.platform(terse=True)}"),
        Finding(
            "note" if advice else "ok", "machine", f"{cores} cores, {memory:.0f} GB; {share:.1f} GB a worker.{advice}"
        ),
        _folder("cache", resources.cache_dir(), _ALL_ENVIRONMENTS_GB, "Set HARNESS_CACHE to another folder."),
        _folder("scratch", Path(tempfile.gettempdir()), 1, "Use --scratch DIR."),
        Finding("ok", "plugins", f"{len(registry.algorithms)} algorithms in {len(registry.plugins)} plugins"),
        *_runtimes(registry),
    ]


def _runtimes(registry: Registry) -> Iterator[Finding]:
    working = []
    for name in BUILT_IN:
        runtime = registry.unchecked_runtime(name)
        if problem := runtime.problem():
            yield Finding("note", name, problem)
            continue
        working.append(name)
        plugins = [plugin for plugin in registry.plugins if name != "local" or not plugin.needs_container]
        built = [plugin.name for plugin in plugins if runtime.is_built(plugin)]
        later = [plugin.name for plugin in plugins if plugin.name not in built]
        text = f"works, and enforces {', '.join(runtime.enforced())}. Built: {', '.join(built) or 'none'}."
        yield Finding("ok", name, text + (f" Built on first use: {', '.join(later)}." if later else ""))
    if automatic := [name for name in ("docker", "local") if name in working]:
        yield Finding("ok", "auto", f"runs use {automatic[0]}")
    else:
        yield Finding("problem", "auto", "neither docker nor local works; see above")


def _folder(subject: str, path: Path, wanted_gb: int, remedy: str) -> Finding:
    existing = next(folder for folder in (path, *path.parents) if os.path.exists(folder))  # noqa: PTH110
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        return Finding("problem", subject, f"{path} cannot be written to. {remedy}")
    free = shutil.disk_usage(existing).free / _GIGABYTE
    if free < wanted_gb:
        return Finding("note", subject, f"{path} has {free:.1f} GB free, and may need {wanted_gb}. {remedy}")
    return Finding("ok", subject, f"{path}, {free:.0f} GB free")
