"""Choosing a runtime that works on this machine, and what it has to share among workers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.errors import MachineError
from harness.workers.limits import usable_cores, usable_memory
from harness.workers.platforms import host_platform, linux_platform
from harness.workers.runtime import Runtime
from harness.workers.runtimes.engine import ContainerEngine


@dataclass(frozen=True)
class RuntimeChoice:
    runtime: Runtime
    why_not_docker: str | None = None  # set where `auto` fell back to `local`

    def __str__(self) -> str:
        return self.runtime.name + (f" (Docker: {self.why_not_docker.rstrip('.')})" if self.why_not_docker else "")


def choose_runtime(find: Callable[[str], Runtime], name: str, scratch: Path | None = None) -> RuntimeChoice:
    """`auto` is Docker if its engine can run a worker, and otherwise `local`."""
    runtime = find("docker" if name == "auto" else name)
    problem = why_unusable(runtime, scratch)
    if problem and name == "auto":
        return RuntimeChoice(choose_runtime(find, "local").runtime, problem)
    if problem:
        raise _unusable(runtime, problem)
    return RuntimeChoice(runtime)


def why_unusable(runtime: Runtime, scratch: Path | None = None, afresh: bool = False) -> str | None:
    return runtime.problem() or (runtime.prove(scratch, afresh) if isinstance(runtime, ContainerEngine) else None)


def scratch_parent(runtime: Runtime, given: Path | None) -> Path | None:
    """The folder in which workers can reach their scratch files."""
    if not isinstance(runtime, ContainerEngine):
        return given
    if problem := runtime.prove(given):
        raise _unusable(runtime, problem)
    return given or runtime.adaptation.scratch


def capacity(runtime: Runtime) -> tuple[int, int]:
    """The cores and bytes of memory that workers can have."""
    cores, memory = usable_cores(), usable_memory()
    if isinstance(runtime, ContainerEngine):
        engine_cores, engine_memory = runtime.capacity()
        return min(cores, engine_cores or cores), min(memory, engine_memory or memory)
    return cores, memory


def worker_platform(runtime: Runtime) -> str:
    """conda's name for the machine that workers run on."""
    return linux_platform(runtime.processor()) if isinstance(runtime, ContainerEngine) else host_platform()


def _unusable(runtime: Runtime, problem: str) -> MachineError:
    return MachineError(
        f"The {runtime.name} runtime does not work here: {problem}", "Mend that, or use --runtime auto."
    )
