"""A planned study and the means of computing it. `run`, `train` and `rank` all fill their store through this."""

import contextlib
import heapq
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from harness.api.setup import Setup
from harness.engine.executing.batches import Batch, Retry, batch, batches
from harness.engine.executing.estimate import Estimate, ways_to_shorten
from harness.engine.executing.executors import find_executor
from harness.engine.executing.sharding import Shard, shard_pieces
from harness.engine.executing.timings import Timings, matrix_bytes
from harness.engine.executor import Workload
from harness.engine.planning.plan import Plan
from harness.engine.storing.store import Store
from harness.progress import Progress
from harness.workers.allocation import Allocation, allocate, host_memory
from harness.workers.limits import Limits, usable_cores
from harness.workers.manifest import Plugin
from harness.workers.startup import build_missing

_SECONDS_BETWEEN_ESTIMATES = 5


@dataclass(frozen=True)
class FitCount:
    """With an inner loop these are upper bounds: two analyses may choose the same outer fit, and failures cut work."""

    stored: int
    to_compute: int
    estimate: Estimate | None = None  # from a timed dry run, if there is anything to compute
    advice: str = ""  # the flags that would shorten a long study

    @property
    def total(self) -> int:
        return self.stored + self.to_compute

    @classmethod
    def of(cls, work: list[Batch]) -> "FitCount":
        return cls(sum(batch.stored for batch in work), sum(batch.pending for batch in work))


class Job:
    def __init__(self, setup: Setup, progress: Progress, retry_failed: bool = False) -> None:
        self.executor = find_executor(setup.study.executor, setup.registry)
        if not self.executor.runs_here and setup.study.runtime == "auto":
            setup = setup.with_local_runtime()
        self.setup, self.progress, self._retry_failed = setup, progress, retry_failed
        self._of_nodes: dict[str, Any] = {}

    def allocation(self, plan: Plan) -> Allocation:
        setup, study = self.setup, self.setup.study
        if not self.executor.runs_here:
            return Allocation(study.jobs or usable_cores(), Limits(study.timeout, setup.memory_bytes or 0))
        return allocate(
            setup.runtime,
            {algorithm.plugin for algorithm in plan.algorithms},
            matrix_bytes(plan),
            timeout=study.timeout,
            jobs=study.jobs,
            memory_bytes=setup.memory_bytes,
        )

    def machine_record(self, plan: Plan) -> dict[str, Any]:
        """What run.json says of where the fits ran."""
        setup, allocation = self.setup, self.allocation(plan)
        return {
            "runtime": setup.runtime.name,
            "enforced": setup.runtime.enforced(),
            "executor": setup.study.executor,
            "jobs": allocation.jobs,
            "timeout": allocation.limits.timeout,
            "memory_bytes": allocation.limits.memory_bytes or setup.limits.memory_bytes,
            **self._of_nodes,
        }

    def announce(self) -> None:
        self.progress.notice(f"Runtime: {self.setup.runtime_choice}.")

    def work(self, plan: Plan, store: Store, shard: Shard | None = None) -> list[Batch]:
        retry = self.retry(plan)
        if shard is None:
            return list(batches(plan, store, retry))
        return [batch(piece.task, piece.split, piece.part, store, retry) for piece in shard_pieces(plan, shard)]

    def compute(self, plan: Plan, store: Store, work: list[Batch]) -> int:
        """Gives the number of fits computed."""
        setup, count, cluster = self.setup, FitCount.of(work), dict(self.setup.study.cluster)
        allocation = self.allocation(plan)
        if count.total:
            where = allocation if self.executor.runs_here else f"Executor: {setup.study.executor}"
            self.progress.notice(f"Fits: {count.total:,}, of which {count.stored:,} are already stored. {where}.")
        if not count.to_compute:
            return 0
        self.executor.check(cluster, allocation.limits.memory_bytes)
        build_missing(setup.runtime, plugins_of(work), self.progress)
        workload = Workload(
            plan=plan,
            batches=[batch for batch in work if batch.pending],
            store=store.folder.absolute(),
            runtime=setup.runtime,
            jobs=allocation.jobs,
            limits=allocation.limits,
            retry=self.retry(plan),
            timings=Timings(work),
            scratch=setup.scratch,
            settings=cluster,
            record=self._of_nodes,
        )
        self.progress.start(count.to_compute)
        try:
            with self._estimating(plan, workload.timings):
                return self.executor.run(workload, self.progress)
        finally:
            self.progress.pause()

    def estimate(self, plan: Plan, timings: Timings) -> Estimate:
        jobs, largest = self.allocation(plan).jobs, matrix_bytes(plan)
        plugins = {algorithm.plugin for algorithm in plan.algorithms}
        # Beside its worker at work, a job usually keeps one of another plugin warm.
        workers = [timings.peak_memory_bytes[plugin] or plugin.memory_needed(largest) for plugin in plugins]
        memory_bytes = host_memory(largest, jobs) + jobs * sum(heapq.nlargest(2, workers))
        return Estimate(timings.shares(), jobs, memory_bytes)

    @contextlib.contextmanager
    def _estimating(self, plan: Plan, timings: Timings) -> Iterator[None]:
        """While fits run, keep the time left up to date, and say so as soon as the run proves to be a long one."""
        done = threading.Event()

        def watch() -> None:
            announced = False
            while not done.wait(_SECONDS_BETWEEN_ESTIMATES):
                estimate = self.estimate(plan, timings)
                self.progress.expect(estimate.seconds)
                if estimate.is_surely_long and not announced and not plan.tasks[0].final:
                    announced = True
                    self.progress.notice(f"This is a long run. {estimate}\n{ways_to_shorten(plan, estimate)}")

        if self.executor.runs_here:
            threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def retry(self, plan: Plan) -> Retry:
        return Retry(self.allocation(plan).limits, self._retry_failed)


def plugins_of(work: list[Batch]) -> list[Plugin]:
    return sorted({plugin for batch in work for plugin in batch.plugins}, key=lambda plugin: plugin.name)
