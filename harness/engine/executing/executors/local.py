"""Compute batches with a pool of workers on this machine."""

import contextlib
import itertools
import threading
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from harness.engine.executing.batches import Batch, Retry
from harness.engine.executing.runner import SplitRunner
from harness.engine.executing.timings import Timings, matrix_bytes
from harness.engine.executor import Workload
from harness.engine.split import Split
from harness.engine.storing.entries import Entry, Failure
from harness.engine.storing.store import Store
from harness.progress import Progress
from harness.workers.allocation import host_memory
from harness.workers.failure import Stopped
from harness.workers.limits import usable_memory
from harness.workers.pool import WorkerPool
from harness.workers.startup import open_pool

# A scheduler cancels a job by signalling all its processes, and a worker may get its signal before the harness does.
_SIGNAL_SECONDS = 0.25


class LocalExecutor:
    runs_here = True

    def check(self, settings: Mapping[str, Any], memory_bytes: int) -> None:
        """It has no settings."""

    def run(self, workload: Workload, progress: Progress) -> int:
        store = Store(workload.store, progress)
        algorithms = workload.plan.algorithms
        with open_pool(workload.runtime, algorithms, workload.jobs, workload.limits, workload.scratch) as pool:
            # One batch more than jobs has a training set ready whenever a worker is free, if there is room for it.
            has_room = host_memory(matrix_bytes(workload.plan), pool.jobs + 1) < usable_memory() / 2
            computed = run_batches(
                workload.batches,
                pool,
                store,
                retry=workload.retry,
                progress=progress,
                timings=workload.timings,
                at_once=pool.jobs + 1 if has_room else pool.jobs,
            )
        for plugin, count in pool.retried_alone.items():
            progress.notice(
                f"Fits of '{plugin.name}' that ran out of memory beside others and were tried alone: {count:,}. "
                "Fewer --jobs may be faster."
            )
        return computed


def run_batches(
    batches: Iterable[Batch],
    pool: WorkerPool,
    store: Store,
    *,
    retry: Retry,
    progress: Progress,
    timings: Timings,
    at_once: int,
) -> int:
    """Gives the number of fits computed. `at_once` batches are in progress at a time."""
    waiting, computed, ending = iter(batches), 0, threading.Event()
    with (
        store.saving(),
        ThreadPoolExecutor(at_once) as coordinators,
        fit_threads(pool) as threads,
        contextlib.ExitStack() as on_exit,
    ):
        on_exit.callback(ending.set)

        def run_batch(batch: Batch) -> int:
            split = Split(batch.plan, batch.split, batch.part)
            partition, done = split.partition, []
            split.entries = retry.kept(store.read(partition))

            def finished(entry: Entry) -> None:
                # Only a failure that would be kept has a `timeout`.
                if isinstance(entry, Failure) and entry.timeout and ending.wait(_SIGNAL_SECONDS):
                    raise Stopped
                done.append(entry.key)
                store.add(partition, entry)
                progress.advance(1)

            SplitRunner(split, pool, threads, finished, timings).run()
            store.finish(partition)
            progress.advance(max(batch.pending - len(done), 0))
            return len(done)

        running: set[Future[int]] = set()
        while True:
            for batch in itertools.islice(waiting, at_once - len(running)):
                running.add(coordinators.submit(run_batch, batch))
            if not running:
                return computed
            ended, running = wait(running, return_when=FIRST_COMPLETED)
            computed += sum(future.result() for future in ended)


@contextlib.contextmanager
def fit_threads(pool: WorkerPool) -> Iterator[ThreadPoolExecutor]:
    """Threads that wait on workers, and a spare that scores meanwhile. An error or an interrupt stops them at once."""
    with ThreadPoolExecutor(pool.jobs + 1) as threads:
        try:
            yield threads
        except BaseException:
            pool.close()
            threads.shutdown(cancel_futures=True)
            raise
