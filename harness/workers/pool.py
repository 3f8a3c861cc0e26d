"""The pool of warm workers."""

import contextlib
import itertools
import shutil
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from harness.errors import MachineError
from harness.workers.exchange import Exchange, disk_full
from harness.workers.failure import FitFailure, Killed, StartFailure, Stopped
from harness.workers.limits import CoreClaim, Limits
from harness.workers.machine import capacity
from harness.workers.manifest import Algorithm, Plugin
from harness.workers.own_python import launch_on_own_python
from harness.workers.process import Message, WorkerProcess
from harness.workers.runtime import Runtime, Sandbox
from harness.workers.runtimes.engine import ContainerEngine

Answer = TypeVar("Answer")

CONTRACT = 1
START_SECONDS = 300
_MOST_FAILED_STARTS = 3
_IDLE_WORKERS = 16  # the most that are kept, unless the next allows more
_IDLE_WORKERS_PER_JOB = 4
# These serve only to install others, and the runtimes differ in whether they add them.
_INSTALLERS = ("ca-certificates", "packaging", "pip", "setuptools", "wheel")
_NEARLY_FULL_BYTES = 1 << 20


class WorkerPool:
    """Lends workers to any number of threads, at most `jobs` at once. Environments must already be built."""

    def __init__(
        self,
        runtime: Runtime,
        algorithms: Iterable[Algorithm],
        scratch: Path,
        jobs: int,
        limits: Limits,
        pools: int = 1,
    ) -> None:
        """`pools` is the number of pools that share the machine's memory."""
        self.runtime, self.jobs, self.limits = runtime, jobs, limits
        self.exchange = Exchange(scratch / "inputs")
        self.versions: dict[Plugin, dict[str, str]] = {}
        self.packages: dict[Plugin, list[str]] = {}
        self.retried_alone: Counter[Plugin] = Counter()
        self._algorithms = list({algorithm.digest: algorithm for algorithm in algorithms}.values())
        self._scratch = scratch
        self._numbers = itertools.count(1)
        self._turns = threading.Semaphore(jobs)
        self._queue = threading.Lock()  # held by the thread whose turn is next
        self._lock = threading.Lock()
        self._claims = [CoreClaim() for _ in range(jobs)]
        self._free_cores = [claim.core for claim in reversed(self._claims)]
        self._idle: list[tuple[Plugin, WorkerProcess]] = []  # the longest idle first
        self._busy: set[WorkerProcess] = set()
        self._idle_memory = capacity(runtime)[1] // pools // 3  # idle workers may hold a third
        self._failed_starts: Counter[Plugin] = Counter()
        self._start_failures: dict[Plugin, StartFailure] = {}
        self._closed = False
        self._rechecking = threading.Lock()
        self._rechecked = False
        self._engine_problem: str | None = None
        self._series = threading.local()  # has `worker`, the last one used, while its thread is in `series`

    def call(self, plugin: Plugin, work: Callable[[WorkerProcess], Answer]) -> Answer:
        """Do `work` with a worker of the plugin. Raises FitFailure if the algorithm is at fault."""
        in_series = hasattr(self._series, "worker")
        turn = contextlib.nullcontext if in_series else self._turn
        try:
            with turn():
                return self._attempt(plugin, work)
        except FitFailure as failure:
            lacked_memory = failure.status == "out_of_memory" or isinstance(failure, Killed)
            alone = lacked_memory and self.limits.memory_alone_bytes is not None
            # Something outside may have killed the worker. Only a crash that repeats is the algorithm's.
            crashed = failure.status == "crashed" and not isinstance(failure, StartFailure)
            if not (alone or crashed):
                raise
        if alone:
            with self._turn_given_up() if in_series else contextlib.nullcontext():
                return self._attempt_alone(plugin, work)
        with turn():
            return self._attempt(plugin, work)

    @contextlib.contextmanager
    def series(self) -> Iterator[None]:
        """Keep this thread's turn between its calls, and prefer one worker for them, which can then reuse its work."""
        with self._turn():
            self._series.worker = None
            try:
                yield
            finally:
                del self._series.worker

    def close(self) -> None:
        with self._lock:
            self._closed = True
            idle, self._idle, busy = self._idle, [], list(self._busy)
        endings = [*(worker.kill for worker in busy), *(worker.close for _, worker in idle)]
        with ThreadPoolExecutor(16) as threads:  # removing a container takes a moment
            for ending in endings:
                threads.submit(ending)
        for claim in self._claims:
            claim.release()

    @contextlib.contextmanager
    def _turn(self, jobs: int = 1) -> Iterator[None]:
        """Take the place of this many jobs. Later threads wait meanwhile, so a turn for all jobs does come."""
        with self._queue:
            for _ in range(jobs):
                self._turns.acquire()
        try:
            yield
        finally:
            self._turns.release(jobs)

    @contextlib.contextmanager
    def _turn_given_up(self) -> Iterator[None]:
        self._turns.release()
        try:
            yield
        finally:
            with self._queue:
                self._turns.acquire()

    def _attempt_alone(self, plugin: Plugin, work: Callable[[WorkerProcess], Answer]) -> Answer:
        with self._turn(self.jobs):
            with self._lock:
                idle, self._idle = self._idle, []
            for _, worker in idle:
                _discard(worker)
            self.retried_alone[plugin] += 1
            return self._attempt(plugin, work, alone=True)

    def _attempt(self, plugin: Plugin, work: Callable[[WorkerProcess], Answer], alone: bool = False) -> Answer:
        core, worker = self._take(plugin)
        reusable = False
        try:
            if worker is None:
                worker = self._spawn(plugin, alone)
                worker.pin(core)
                self._greet(plugin, worker)
            worker.pin(core)
            if hasattr(self._series, "worker"):
                self._series.worker = worker
            worker.clear_log()
            answer = work(worker)
            reusable = not alone  # its cap is too large to share the machine
            return answer
        except FitFailure as failure:
            self._raise_if_not_the_algorithms_fault(failure)
            raise
        finally:
            self._give_back(plugin, core, worker, reusable)

    def _take(self, plugin: Plugin) -> tuple[int | None, WorkerProcess | None]:
        """Take a free core and a warm worker, if there is one. A worker that is pinned to a free core is preferred."""
        with self._lock:
            if self._closed:
                raise Stopped
            warm = [worker for owner, worker in reversed(self._idle) if owner == plugin]
            pinned = [worker for worker in warm if worker.core in self._free_cores]
            last = [worker for worker in warm if worker is getattr(self._series, "worker", None)]
            worker = next(iter(last or pinned or warm), None)
            core = worker.core if worker and worker.core in self._free_cores else self._free_cores[-1]
            self._free_cores.remove(core)
            if worker:
                self._idle.remove((plugin, worker))
                self._busy.add(worker)
            return core, worker

    def _give_back(self, plugin: Plugin, core: int | None, worker: WorkerProcess | None, reusable: bool) -> None:
        surplus = []
        with self._lock:
            self._free_cores.append(core)
            if worker is None:
                return
            self._busy.discard(worker)
            if reusable and not self._closed:
                self._idle.append((plugin, worker))
            else:
                surplus.append(worker)
            while len(self._idle) > 1 and (
                len(self._idle) > max(_IDLE_WORKERS, _IDLE_WORKERS_PER_JOB * self.jobs)
                or sum(idle.peak_memory_bytes for _, idle in self._idle) > self._idle_memory
            ):
                surplus.append(self._idle.pop(0)[1])
        for worker in surplus:
            _discard(worker)

    def _spawn(self, plugin: Plugin, alone: bool) -> WorkerProcess:
        if self._failed_starts[plugin] >= _MOST_FAILED_STARTS:
            last = self._start_failures[plugin]
            raise StartFailure(last.status, last.message, last.log)
        memory_bytes = self.limits.memory_at("out_of_memory") if alone else self.limits.memory_bytes
        folder = self._scratch / f"worker-{next(self._numbers)}"
        sandbox = Sandbox(self.exchange.folder, folder / "outputs", folder / "tmp", memory_bytes)
        try:
            sandbox.outputs.mkdir(parents=True)
            sandbox.temporary.mkdir()
            launch = launch_on_own_python if plugin.own_python else self.runtime.launch
            worker = WorkerProcess(launch(plugin, sandbox), sandbox)
        except OSError as error:
            raise MachineError(
                f"Cannot start a worker for '{plugin.name}': {error}.", "`harness doctor` shows what works here."
            ) from None
        with self._lock:
            self._busy.add(worker)
            if self._closed:
                worker.kill()
        return worker

    def _greet(self, plugin: Plugin, worker: WorkerProcess) -> None:
        hello = {
            "type": "hello",
            "contract": CONTRACT,
            "input_dir": worker.launch.input_dir,
            "output_dir": worker.launch.output_dir,
            "algorithms": [algorithm.message for algorithm in self._algorithms if algorithm.plugin == plugin],
        }
        try:
            reply = worker.ask(hello, time.monotonic() + START_SECONDS)
        except FitFailure as failure:
            message = f"the worker did not start: {failure.message}"
            self._rechecked = False
            self._start_failures[plugin] = StartFailure(failure.status, message, failure.log)
            may_start_alone = worker.sandbox.memory_bytes < self.limits.memory_at(failure.status)
            if not may_start_alone:
                self._failed_starts[plugin] += 1
            raise self._start_failures[plugin] from None
        self._failed_starts[plugin] = 0
        self.versions[plugin], self.packages[plugin] = reply["versions"], _packages(plugin, reply)

    def _raise_if_not_the_algorithms_fault(self, failure: FitFailure) -> None:
        """A closed pool, a full disk or a stopped engine must never be stored as a failure of the algorithm."""
        if self._closed:
            raise Stopped from None
        if (
            failure.status == "disk_full"
            or shutil.disk_usage(self._scratch).free < _NEARLY_FULL_BYTES
            or "No space left on device" in failure.message + failure.log
        ):
            raise disk_full(self._scratch) from None
        problem = None if failure.status == "error" else self.runtime.problem()  # an error is a living worker's reply
        if problem := problem or self._recheck_engine():
            raise MachineError(
                f"The {self.runtime.name} runtime stopped working: {problem}",
                "Finished fits are stored; the same command resumes.",
            ) from None

    def _recheck_engine(self) -> str | None:
        """A container engine is proven again at the first failure, and whenever a worker did not start."""
        with self._rechecking:
            if isinstance(self.runtime, ContainerEngine) and not self._rechecked and not self._engine_problem:
                self._engine_problem, self._rechecked = self.runtime.recheck(), True
            return self._engine_problem


def _discard(worker: WorkerProcess) -> None:
    worker.close()
    shutil.rmtree(worker.sandbox.outputs.parent, ignore_errors=True)


def _packages(plugin: Plugin, hello: Message) -> list[str]:
    """What a worker has installed. One outside an environment of ours is known only by the versions that it reports."""
    if plugin.own_python or not hello.get("packages"):
        return sorted(f"{name}=={version}" for name, version in hello["versions"].items())
    return sorted(line for line in hello["packages"] if line.split("=")[0] not in _INSTALLERS)
