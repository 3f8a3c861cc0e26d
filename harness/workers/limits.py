"""What a fit may use, and what this machine has to share out."""

import os
import socket
from dataclasses import dataclass
from pathlib import Path

DEFAULT_TIMEOUT = 3600.0


@dataclass(frozen=True)
class Limits:
    timeout: float
    memory_bytes: int


def usable_cores() -> int:
    """The cores that this process may use, a container's CPU quota included."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cores = min(cores, int(os.environ.get("SLURM_CPUS_ON_NODE", cores)))  # a job is not always bound to its cores
    quota = _cgroup_numbers("cpu.max") or _cgroup_numbers("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    return max(1, min(cores, quota[0] // quota[1])) if quota else cores


def usable_memory() -> int:
    """The machine's memory, or the part that a container or a batch job has of it."""
    caps = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    caps += _cgroup_numbers("memory.max") + _cgroup_numbers("memory/memory.limit_in_bytes")
    if megabytes := int(os.environ.get("SLURM_MEM_PER_NODE", 0)):
        caps.append(megabytes << 20)
    if megabytes := int(os.environ.get("SLURM_MEM_PER_CPU", 0)):
        caps.append(megabytes * int(os.environ.get("SLURM_CPUS_ON_NODE", usable_cores())) << 20)
    return min(caps)


def fair_memory(jobs: int) -> int:
    """A worker's share. A fifth is kept for the harness and the system."""
    return int(usable_memory() * 0.8 / jobs)


def _cgroup_numbers(*names: str) -> list[int]:
    """The numbers in these cgroup files; none if a file is absent or says that there is no limit."""
    try:
        words = [word for name in names for word in Path("/sys/fs/cgroup", name).read_text().split()]
    except OSError:
        return []
    return [int(word) for word in words] if all(word.isdigit() for word in words) else []


class CoreClaim:
    """The least-claimed core, held until `release`, so that runs on one machine spread over its cores.

    A claim is the name of an abstract Unix socket that never listens: all users see it, and it dies with its process.
    """

    def __init__(self) -> None:
        self.core: int | None = None
        self._name = socket.socket(socket.AF_UNIX)
        cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        for earlier_claims in range(256):
            for core in cores:
                try:
                    self._name.bind(f"\0omics-harness-core-{core}-{earlier_claims}")
                except OSError:
                    continue
                self.core = core
                return

    def release(self) -> None:
        self._name.close()
