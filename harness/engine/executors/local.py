"""Compute batches with a pool of workers on this machine."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from harness.engine.batches import Batch, Retry
from harness.engine.executor import Workload
from harness.engine.fit import Fit
from harness.engine.runner import SplitRunner
from harness.engine.split import Split
from harness.engine.store import Store
from harness.progress import Progress
from harness.workers.pool import WorkerPool
from harness.workers.session import open_pool


class LocalExecutor:
    def run(self, workload: Workload, progress: Progress) -> int:
        store = Store(workload.store, progress)
        algorithms = workload.plan.algorithms
        with open_pool(workload.runtime, algorithms, workload.jobs, workload.limits, workload.scratch) as pool:
            return run_batches(workload.batches, pool, store, workload.retry, progress)


def run_batches(batches: Iterable[Batch], pool: WorkerPool, store: Store, retry: Retry, progress: Progress) -> int:
    """One more batch than jobs is in progress, so that a training set is ready whenever a worker is free."""
    waiting, computed = iter(batches), 0
    with store.saving(), ThreadPoolExecutor(pool.jobs + 1) as coordinators, fit_threads(pool) as threads:

        def run_batch(batch: Batch) -> int:
            split = Split(batch.plan, batch.split, batch.part)
            partition, done = split.partition, []
            split.fits = retry.kept(store.read(partition))

            def finished(fit: Fit) -> None:
                done.append(fit.key)
                store.add(partition, fit)
                progress.advance(1)

            SplitRunner(split, pool, threads, finished).run()
            store.flush(partition)
            progress.advance(max(batch.pending - len(done), 0))
            return len(done)

        running: set[Future[int]] = set()
        while True:
            running |= {
                coordinators.submit(run_batch, b) for b in itertools.islice(waiting, pool.jobs + 1 - len(running))
            }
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
