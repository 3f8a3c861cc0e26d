"""What runs in a Parsl worker on a compute node: one pool, kept warm from batch to batch."""

import atexit
import contextlib
import os
import pickle
import signal
import socket
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from harness.engine.executing.batches import Batch, Retry
from harness.engine.executing.executors.local import run_batches
from harness.engine.executing.timings import Timings
from harness.engine.storing.store import Store
from harness.errors import MachineError
from harness.progress import Progress
from harness.workers.limits import Limits, fair_memory
from harness.workers.manifest import Algorithm
from harness.workers.pool import WorkerPool
from harness.workers.registry import Registry
from harness.workers.startup import build_missing, open_pool


@dataclass(frozen=True)
class NodeJob:
    """All that a node needs. It is pickled once into the store, so that a Parsl task is only a batch's number."""

    batches: list[Batch]
    algorithms: tuple[Algorithm, ...]
    store: Path
    runtime: str
    jobs: int
    limits: Limits  # no memory means a fair share of the node's
    retry: Retry
    scratch: Path | None
    variables: dict[str, str]  # not every scheduler passes the environment on


def compute_batch(job_file: Path, number: int) -> tuple[int, dict[str, Any]]:
    """Gives the number of fits computed, and what the run's record should say of this node."""
    job, pool, store = _open(job_file)
    batches = [job.batches[number]]
    computed = run_batches(
        batches, pool, store, retry=job.retry, progress=Progress(), timings=Timings(batches), at_once=1
    )
    return computed, {"enforced": pool.runtime.enforced(), "memory_bytes": pool.limits.memory_bytes}


@cache
def _open(job_file: Path) -> tuple[NodeJob, WorkerPool, Store]:
    signal.signal(signal.SIGTERM, _leave)
    try:
        job: NodeJob = pickle.loads(job_file.read_bytes())
    except OSError as error:
        raise MachineError(
            f"The node {socket.gethostname()} cannot read the store {job_file.parents[1]}: {error.strerror}.",
            "Choose a folder on a file system that the nodes share, with -o.",
        ) from None
    os.environ.update(job.variables)
    pools = int(os.environ["PARSL_WORKER_COUNT"])
    limits = job.limits
    if not limits.memory_bytes:
        alone = fair_memory(pools) if job.jobs > 1 else None
        limits = replace(limits, memory_bytes=fair_memory(job.jobs * pools), memory_alone_bytes=alone)
    runtime = Registry().unchecked_runtime(job.runtime)
    if problem := runtime.problem():
        raise MachineError(
            f"The {runtime.name} runtime does not work on the node {socket.gethostname()}: {problem}",
            "Choose another with --runtime.",
        )
    build_missing(runtime, (plugin for batch in job.batches for plugin in batch.plugins), Progress())
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    pool = stack.enter_context(open_pool(runtime, job.algorithms, job.jobs, limits, job.scratch, pools))
    return job, pool, Store(job.store, Progress())


def _leave(number: int, frame: object) -> None:
    """Exit in order when the job is cancelled or out of time, so that its finished fits are stored."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(128 + number)
