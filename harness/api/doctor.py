"""`harness doctor`: what works on this machine, and how to mend what does not."""

import os
import platform
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import __version__, resources
from harness.workers.limits import fair_memory, usable_memory
from harness.workers.machine import capacity, scratch_parent, why_unusable
from harness.workers.registry import Registry
from harness.workers.runtime import Runtime
from harness.workers.runtimes import BUILT_IN
from harness.workers.runtimes.engine import ContainerEngine

_GIGABYTE = 1 << 30
_ALL_ENVIRONMENTS_GB = 10
_ENOUGH_FOR_A_WORKER_GB = 2


@dataclass(frozen=True)
class Finding:
    status: str  # "ok"; "note" for something optional that is absent; "problem" for what stops a run
    subject: str
    text: str


def doctor() -> list[Finding]:
    registry = Registry()
    runtimes = {name: registry.unchecked_runtime(name) for name in BUILT_IN}
    problems = {name: why_unusable(runtime, afresh=True) for name, runtime in runtimes.items()}
    automatic = next((name for name in ("docker", "local") if not problems[name]), None)
    used = runtimes[automatic or "local"]
    scratch = scratch_parent(used, None) or Path(tempfile.gettempdir())
    return [
        Finding("ok", "harness", f"{__version__}, Python {platform.python_version()}, {platform.platform(terse=True)}"),
        _machine(used),
        _folder("cache", resources.cache_dir(), _ALL_ENVIRONMENTS_GB, "Set HARNESS_CACHE to another folder."),
        _folder("scratch", scratch, 1, "Use --scratch DIR."),
        Finding("ok", "plugins", f"{len(registry.algorithms)} algorithms in {len(registry.plugins)} plugins"),
        *(
            Finding("note", name, problem) if problem else _working(runtimes[name], registry)
            for name, problem in problems.items()
        ),
        Finding("ok", "auto", f"runs use {automatic}")
        if automatic
        else Finding("problem", "auto", "neither docker nor local works; see above"),
    ]


def _machine(runtime: Runtime) -> Finding:
    cores, memory = capacity(runtime)
    text = f"{cores} cores, {memory / _GIGABYTE:.0f} GB."
    if fair_memory(cores, memory) >= _ENOUGH_FOR_A_WORKER_GB * _GIGABYTE:
        return Finding("ok", "machine", text)
    text += " Learners that need much memory will run with fewer jobs than cores."
    if memory < usable_memory():
        text += " Giving Docker's virtual machine more memory would make them faster."
    return Finding("note", "machine", text)


def _working(runtime: Runtime, registry: Registry) -> Finding:
    plugins = [plugin for plugin in registry.plugins if runtime.name != "local" or not plugin.needs_container]
    built = [plugin.name for plugin in plugins if runtime.is_built(plugin)]
    later = [plugin.name for plugin in plugins if plugin.name not in built]
    state = runtime.state() if isinstance(runtime, ContainerEngine) else "works"
    text = f"{state}, and enforces {', '.join(runtime.enforced())}. Built: {', '.join(built) or 'none'}."
    return Finding("ok", runtime.name, text + (f" Built on first use: {', '.join(later)}." if later else ""))


def _folder(subject: str, path: Path, wanted_gb: int, remedy: str) -> Finding:
    existing = next(folder for folder in (path, *path.parents) if os.path.exists(folder))  # noqa: PTH110
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        return Finding("problem", subject, f"{path} cannot be written to. {remedy}")
    free = shutil.disk_usage(existing).free / _GIGABYTE
    if free < wanted_gb:
        return Finding("note", subject, f"{path} has {free:.1f} GB free, and may need {wanted_gb}. {remedy}")
    return Finding("ok", subject, f"{path}, {free:.0f} GB free")
