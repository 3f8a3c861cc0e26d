"""Compute batches on other machines through Parsl. A subclass says how to configure it."""

import importlib.util
import os
import pickle
import queue
import tempfile
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness import resources
from harness.engine.executing.batches import Batch, batch
from harness.engine.executing.executors import kernel
from harness.engine.executing.executors.node import NodeJob, compute_batch
from harness.engine.executing.sharding import Piece, divide
from harness.engine.executor import Workload
from harness.engine.storing.store import Store
from harness.errors import HarnessError, InputError, MachineError
from harness.progress import Progress

if TYPE_CHECKING:
    from parsl import Config, DataFlowKernel

_MOST_LOST_JOBS = 5
_RESUME = "Finished fits are stored; the same command resumes."


class RemoteExecutor(ABC):
    runs_here = False

    def check(self, settings: Mapping[str, Any], memory_bytes: int) -> None:
        if importlib.util.find_spec("parsl") is None:
            raise InputError("This executor needs Parsl, which is not installed.", "Install it: pip install parsl")
        kernel.runs_folder()

    @abstractmethod
    def cores(self, workload: Workload) -> int:
        """The most cores that will work at once."""

    @abstractmethod
    def config(self, workload: Workload, pieces: Sequence[Piece]) -> "Config":
        """A configuration with one HighThroughputExecutor, whose workers each run `cores_per_worker` fits at once."""

    def run(self, workload: Workload, progress: Progress) -> int:
        store, cores = Store(workload.store, progress), self.cores(workload)
        whole = {(unsplit.plan, unsplit.split): unsplit for unsplit in workload.batches}
        pieces, work = [], []
        for piece in sorted(divide(whole, cores), key=lambda piece: -piece.weight):
            if piece.part:
                needed = batch(piece.task, piece.split, piece.part, store, workload.retry)
            else:
                needed = whole[piece.task, piece.split]
            if needed.pending:
                pieces.append(piece)
                work.append(needed)
        workload.record["jobs"] = cores
        if not work:  # another run has just computed them
            return 0
        config = self.config(workload, pieces)
        job = NodeJob(
            batches=work,
            algorithms=workload.plan.algorithms,
            store=workload.store,
            runtime=workload.runtime.name,
            jobs=max(int(kernel.executor_of(config).cores_per_worker), 1),
            limits=workload.limits,
            retry=workload.retry,
            scratch=workload.scratch,
            variables={name: value for name, value in os.environ.items() if name == "HARNESS_IMAGES"}
            | {"HARNESS_CACHE": str(resources.cache_dir())},
        )
        with tempfile.TemporaryDirectory(prefix=".job-", dir=workload.store) as folder:
            job_file = Path(folder, "job.pickle")
            try:
                job_file.write_bytes(pickle.dumps(job))
            except OSError as error:
                raise MachineError(f"Cannot write to the store {workload.store}: {error.strerror}.", _RESUME) from None
            with kernel.running(config) as parsl:
                progress.notice(f"Batches: {len(work):,}, for up to {cores:,} cores. Waiting for the cluster's jobs.")
                return _Dispatch(parsl, job_file, work, workload, store, progress).until_done()


class _Dispatch:
    """Hands every batch to Parsl, and again if its job is lost."""

    def __init__(
        self,
        parsl: "DataFlowKernel",
        job_file: Path,
        work: list[Batch],
        workload: Workload,
        store: Store,
        progress: Progress,
    ) -> None:
        from parsl import python_app

        self._app, self._executor = python_app(compute_batch, data_flow_kernel=parsl), kernel.executor_of(parsl.config)
        self._job_file, self._unfinished = job_file, dict(enumerate(work))
        self._workload, self._store, self._progress = workload, store, progress
        self._ended: queue.SimpleQueue[tuple[int, Future[Any]]] = queue.SimpleQueue()
        self._lost_in_a_row: Counter[int] = Counter()
        self._reported_losses: set[str] = set()
        self._started, self._batches = time.monotonic(), len(work)

    def until_done(self) -> int:
        from parsl.executors.high_throughput.errors import ManagerLost, WorkerLost

        for number in self._unfinished:
            self._send(number)
        computed = 0
        while self._unfinished:
            number, future = self._next_ended()
            error = future.exception()
            if error is None:
                computed += self._finish(number, *future.result())
            elif isinstance(error, ManagerLost | WorkerLost):
                computed += self._send_again(number, error)
            elif isinstance(fault := self._executor.executor_exception or error, HarnessError):
                raise fault from None
            else:
                raise MachineError(
                    f"A batch could not be computed on the cluster: {type(fault).__name__}: {fault}",
                    f"The nodes need the same Python and omics-harness as this machine. {self._logs()}",
                ) from None
        return computed

    def _send(self, number: int) -> None:
        self._app(self._job_file, number).add_done_callback(lambda future: self._ended.put((number, future)))

    def _next_ended(self) -> tuple[int, Future[Any]]:
        while True:
            try:
                return self._ended.get(timeout=1)
            except queue.Empty:
                if not kernel.interchange_lives(self._executor):
                    raise MachineError("Parsl's interchange, which talks to the nodes, ended.", self._logs()) from None

    def _finish(self, number: int, computed: int, node: dict[str, Any]) -> int:
        self._progress.advance(self._unfinished.pop(number).pending)
        left = len(self._unfinished)
        self._progress.expect((time.monotonic() - self._started) * left / (self._batches - left))
        record = self._workload.record  # where nodes differ, it says what held on all
        record["enforced"] = [limit for limit in node["enforced"] if limit in record.get("enforced", [limit])]
        record["memory_bytes"] = min(node["memory_bytes"], record.get("memory_bytes", node["memory_bytes"]))
        return computed

    def _send_again(self, number: int, loss: Exception) -> int:
        """Send a lost batch again, as long as its jobs get somewhere. Gives the number of fits that the last stored."""
        before = self._unfinished[number]
        now = self._unfinished[number] = batch(
            before.plan, before.split, before.part, self._store, self._workload.retry
        )
        gained = max(now.stored - before.stored, 0)
        self._lost_in_a_row[number] = 0 if gained else self._lost_in_a_row[number] + 1
        if self._lost_in_a_row[number] >= _MOST_LOST_JOBS:
            raise MachineError(
                f"Split {now.split} of task '{now.plan.name}' lost its job {_MOST_LOST_JOBS} times without "
                "finishing a fit.",
                f"Give the jobs a longer walltime or more memory, or lower --timeout. {self._logs()}",
            )
        if str(loss) not in self._reported_losses:
            self._reported_losses.add(str(loss))
            self._progress.notice("A job was cancelled, ran out of time or died. Its unfinished work is sent again.")
        self._progress.advance(max(before.pending - now.pending, 0))
        self._send(number)
        return gained

    def _logs(self) -> str:
        return f"The logs are in {self._executor.run_dir}. {_RESUME}"
