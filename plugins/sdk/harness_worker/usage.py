"""The worker's limits and what it has used."""

import contextlib
import os
import resource
import sys
import time
from pathlib import Path
from typing import Any

_helpers: list[Any] = []


def memory_limit() -> int:
    """The bytes that this worker and its children may hold, for sizing a JVM's heap."""
    return int(os.environ.get("HARNESS_MEMORY_BYTES", 4 << 30))


def count_process(pid: int) -> None:
    """Count a long-lived child, such as a server, in the worker's usage. Needs psutil in the environment."""
    import psutil

    _helpers.append(psutil.Process(pid))


def cpu_seconds() -> float:
    waited = resource.getrusage(resource.RUSAGE_CHILDREN)
    helpers = sum(sum(helper.cpu_times()[:2]) for helper in _helpers if helper.is_running())
    return time.process_time() + waited.ru_utime + waited.ru_stime + helpers


def peak_memory_bytes() -> int:
    return _peak_of_this_process() + sum(helper.memory_info().rss for helper in _helpers if helper.is_running())


def _peak_of_this_process() -> int:
    # Linux's getrusage would give the peak of the harness that started this worker, if that is the larger.
    with contextlib.suppress(OSError, IndexError):
        return int(Path("/proc/self/status").read_bytes().partition(b"VmHWM:")[2].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
