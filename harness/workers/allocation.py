"""How many workers run at once, and how much memory each may hold."""

from collections.abc import Iterable
from dataclasses import dataclass

from harness.workers.limits import Limits, fair_memory, usable_memory
from harness.workers.machine import capacity
from harness.workers.manifest import Plugin
from harness.workers.runtime import Runtime

# The harness holds the matrix as read and as normalised. A split in progress adds its preprocessed and scaled rows.
_HOST_BYTES = 250 << 20
_HOST_COPIES = 2
_HOST_COPIES_PER_SPLIT = 3


@dataclass(frozen=True)
class Allocation:
    jobs: int
    limits: Limits
    short_of_memory: bool = False  # whether memory, rather than the cores, decided the jobs

    def __str__(self) -> str:
        return f"Jobs: {self.jobs}, as the memory allows no more" if self.short_of_memory else f"Jobs: {self.jobs}"


def allocate(
    runtime: Runtime,
    plugins: Iterable[Plugin],
    matrix_bytes: int,
    *,
    timeout: float,
    jobs: int | None,
    memory_bytes: int | None,
) -> Allocation:
    """Settle what the user left open: a job for each core, or as many as the memory allows."""
    cores, memory = capacity(runtime)
    available = fair_memory(1, memory)
    short_of_memory = False
    if jobs is None:
        needed = memory_bytes or max((plugin.memory_needed(matrix_bytes) for plugin in plugins), default=1)
        # Workers in a virtual machine have only its memory, and that comes out of the host's.
        beside_host = (usable_memory() - host_memory(matrix_bytes, 0)) // (
            needed + _HOST_COPIES_PER_SPLIT * matrix_bytes
        )
        jobs = max(min(cores, available // needed, beside_host), 1)
        short_of_memory = jobs < cores
    if jobs == 1:
        limits = Limits(timeout, memory_bytes or available)
    elif memory_bytes is None:
        limits = Limits(timeout, fair_memory(jobs, memory), memory_alone_bytes=available)
    else:
        # The user's cap always holds. Running alone helps only if the caps together are more than there is.
        overcommitted = jobs * memory_bytes > available
        limits = Limits(timeout, memory_bytes, memory_alone_bytes=memory_bytes if overcommitted else None)
    return Allocation(jobs, limits, short_of_memory)


def host_memory(matrix_bytes: int, splits_at_once: int) -> int:
    """About how many bytes the harness's process holds."""
    return _HOST_BYTES + (_HOST_COPIES + _HOST_COPIES_PER_SPLIT * splits_at_once) * matrix_bytes
