"""What a fit may use, and what this machine has to share out."""

import contextlib
import os
import socket
from dataclasses import dataclass
from pathlib import Path

_WORKERS_PART = 0.8  # the rest of the memory is for the harness and the system
_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUP_ROOT = Path("/sys/fs/cgroup")
_MOST_CLAIMS_ON_A_CORE = 256


@dataclass(frozen=True)
class Limits:
    timeout: float
    memory_bytes: int
    memory_alone_bytes: int | None = None  # for a fit that ran out beside others; None if it is not tried again

    def memory_at(self, status: str) -> int:
        """The most memory that a fit has had when it ends with this status."""
        if status == "out_of_memory" and self.memory_alone_bytes:
            return self.memory_alone_bytes
        return self.memory_bytes


def usable_cores() -> int:
    """The cores that this process may use, within the quota of a container, a batch job or a systemd slice."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cores = min(cores, int(os.environ.get("SLURM_CPUS_ON_NODE", cores)))  # a job is not always bound to its cores
    quotas = _cgroup_limits("cpu", "cpu.max") + _cgroup_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return max(1, min([cores, *(quota // period for quota, period in quotas)]))


def usable_memory() -> int:
    """The machine's memory, or the part that a container or a batch job has of it."""
    caps = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    caps += [cap for name in ("memory.max", "memory.limit_in_bytes") for [cap] in _cgroup_limits("memory", name)]
    if megabytes := int(os.environ.get("SLURM_MEM_PER_NODE", 0)):
        caps.append(megabytes << 20)
    if megabytes := int(os.environ.get("SLURM_MEM_PER_CPU", 0)):
        caps.append(megabytes * int(os.environ.get("SLURM_CPUS_ON_NODE", usable_cores())) << 20)
    return min(caps)


def fair_memory(jobs: int, memory_bytes: int | None = None) -> int:
    """One worker's part of the memory, by default of this machine's."""
    return int((memory_bytes or usable_memory()) * _WORKERS_PART / jobs)


def _cgroup_limits(controller: str, *names: str) -> list[list[int]]:
    """The numbers in these files, for this process's cgroup and for each one above it that sets a limit."""
    folders = []
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # version 2 names no controller
            root = _CGROUP_ROOT / controller if controllers else _CGROUP_ROOT
            cgroup = Path(path.lstrip("/"))
            folders += [root / part for part in (cgroup, *cgroup.parents)]
    limits = []
    for folder in folders:
        with contextlib.suppress(OSError):
            words = [word for name in names for word in (folder / name).read_text().split()]
            if words and all(word.isdigit() for word in words):  # "max" and -1 mean no limit
                limits.append([int(word) for word in words])
    return limits


class CoreClaim:
    """The least-claimed core, held until `release`, so that runs on one machine spread over its cores.

    A claim is the name of an abstract Unix socket that never listens: all users see it, and it dies with its process.
    """

    def __init__(self) -> None:
        self.core: int | None = None
        self._name = socket.socket(socket.AF_UNIX)
        cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        for earlier_claims in range(_MOST_CLAIMS_ON_A_CORE):
            for core in cores:
                try:
                    self._name.bind(f"\0omics-harness-core-{core}-{earlier_claims}")
                except OSError:
                    continue
                self.core = core
                return

    def release(self) -> None:
        self._name.close()
