"""What a runtime provides: it builds a plugin's environment, and says how to start a worker in it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from harness.workers.manifest import Plugin

Report = Callable[[str], None]


@dataclass(frozen=True)
class Sandbox:
    """The folders and the memory that one worker gets."""

    inputs: Path
    outputs: Path
    temporary: Path
    memory_bytes: int


def _nothing_to_stop() -> None:
    pass


def _cannot_tell() -> bool:
    return False


@dataclass(frozen=True)
class Launch:
    """How to start a worker as a child process, and how to end it."""

    command: list[str]
    environment: dict[str, str]
    input_dir: str  # `Sandbox.inputs` as the worker sees it
    output_dir: str
    # True if the worker runs below the child process, so that the harness pins its core and watches its memory.
    limit_from_outside: bool
    stop: Callable[[], None] = _nothing_to_stop  # ends whatever lives outside the child's process group
    ran_out_of_memory: Callable[[], bool] = _cannot_tell  # asked after the worker has died


class Runtime(Protocol):
    name: str

    def problem(self) -> str | None:
        """Why it does not work on this machine now, and how to mend that; None if it works."""

    def enforced(self) -> list[str]:
        """Which of `one_cpu`, `memory`, `no_network` and `isolated_files` it enforces here."""

    def is_built(self, plugin: Plugin) -> bool: ...

    def build(self, plugin: Plugin, report: Report) -> None:
        """Build under a lock, leaving nothing half-built in use. `report` takes lines of progress."""

    def launch(self, plugin: Plugin, sandbox: Sandbox) -> Launch: ...


_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OMP_THREAD_LIMIT",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "R_DATATABLE_NUM_THREADS",
)
# Set on machines whose processor OpenBLAS misjudges.
_INHERITED_VARIABLES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def worker_variables(sandbox: Sandbox) -> dict[str, str]:
    """The environment variables that a worker gets under every runtime."""
    return {
        **dict.fromkeys(_THREAD_VARIABLES, "1"),
        **{name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
        "HARNESS_MEMORY_BYTES": str(sandbox.memory_bytes),
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "PYTHONHASHSEED": "0",
        "PYTHONNOUSERSITE": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
