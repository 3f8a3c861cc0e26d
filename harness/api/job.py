"""A planned study and the means of computing it. `run`, `train` and `rank` all fill their store through this."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from harness.api.setup import Setup
from harness.engine.executing.batches import Batch, Retry, batch, batches
from harness.engine.executing.executors import find_executor
from harness.engine.executing.executors.remote import RemoteExecutor
from harness.engine.executing.sharding import Shard, shard_pieces
from harness.engine.executor import Workload
from harness.engine.planning.plan import Plan
from harness.engine.storing.store import Store
from harness.progress import Progress
from harness.workers.limits import Limits
from harness.workers.startup import build_missing


@dataclass(frozen=True)
class FitCount:
    """With an inner loop these are upper bounds: two analyses may choose the same outer fit, and failures cut work."""

    stored: int
    to_compute: int

    @property
    def total(self) -> int:
        return self.stored + self.to_compute

    @classmethod
    def of(cls, work: list[Batch]) -> "FitCount":
        return cls(sum(batch.stored for batch in work), sum(batch.pending for batch in work))


class Job:
    def __init__(self, setup: Setup, progress: Progress, retry_failed: bool = False, dry: bool = False) -> None:
        self.executor = find_executor(setup.study.executor, setup.registry)
        # A dry run needs no container engine, and this machine's engine says nothing about a cluster's nodes.
        if dry or (isinstance(self.executor, RemoteExecutor) and setup.study.runtime == "auto"):
            setup = replace(setup, study=replace(setup.study, runtime="local"))
        self.setup, self.progress, self._retry_failed = setup, progress, retry_failed
        self.of_nodes: dict[str, Any] = {}

    @cached_property
    def limits(self) -> Limits:
        remote = isinstance(self.executor, RemoteExecutor)
        return replace(self.setup.limits, memory_bytes=self.setup.memory_bytes or 0) if remote else self.setup.limits

    @cached_property
    def retry(self) -> Retry:
        return Retry(self.limits, self._retry_failed)

    def announce(self) -> None:
        setup = self.setup
        if isinstance(self.executor, RemoteExecutor):
            self.progress.notice(f"Runtime: {setup.runtime.name}. Executor: {setup.study.executor}.")
        else:
            self.progress.notice(setup.runtime_notice())

    def work(self, plan: Plan, store: Store, shard: Shard | None = None) -> list[Batch]:
        if shard is None:
            return list(batches(plan, store, self.retry))
        return [batch(one.task, one.split, one.part, store, self.retry) for one in shard_pieces(plan, shard)]

    def compute(self, plan: Plan, store: Store, work: list[Batch]) -> int:
        """Gives the number of fits computed."""
        setup, count, cluster = self.setup, FitCount.of(work), dict(self.setup.study.cluster)
        if count.total:
            self.progress.notice(f"Fits: {count.total:,}, of which {count.stored:,} are already stored.")
        if not count.to_compute:
            return 0
        if isinstance(self.executor, RemoteExecutor):
            self.executor.check(cluster, self.limits.memory_bytes)
        plugins = sorted({plugin for batch in work for plugin in batch.plugins}, key=lambda plugin: plugin.name)
        build_missing(setup.runtime, plugins, self.progress)
        workload = Workload(
            plan,
            [batch for batch in work if batch.pending],
            store.folder.absolute(),
            setup.runtime,
            setup.jobs,
            self.limits,
            self.retry,
            setup.scratch,
            cluster,
            self.of_nodes,
        )
        self.progress.start(count.to_compute)
        try:
            return self.executor.run(workload, self.progress)
        finally:
            self.progress.pause()
