"""What each kind of fit has taken, from which the time of those still to do is estimated."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from harness.engine.executing.batches import Batch, FitKind, Timing
from harness.engine.planning.plan import Plan
from harness.engine.planning.task_data import TaskData
from harness.workers.manifest import Plugin

PREPROCESSING = FitKind("preprocessing")

# A fit's time is taken as proportional to its task's cells plus this many, which stand for the fixed costs.
FIXED_CELLS = 100_000
_GUESSED_SECONDS_PER_CELL = 2e-7  # about what a forest or an SVM takes
_GUESSED_PREPROCESSING_SECONDS_PER_CELL = 1e-8
_HARNESS_SECONDS_PER_FIT = 0.002  # to send it, store it and score it
_OUTER_TO_INNER = 2.0  # an outer training set has 1.5 times the samples, and time grows faster than samples


@dataclass(frozen=True)
class Share:
    """One algorithm's part of the work that is left."""

    algorithm: str
    fits: int
    core_seconds: float
    guessed_seconds: float  # the part of them that rests on the size of the data, and on no timed fit
    is_lower_bound: bool  # a fit was stopped even on few of the features


class Timings:
    """Starts from the store's timings, and learns from each fit that finishes. Any thread may use it."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self._lock = threading.Lock()
        self._pending: dict[TaskData, Counter[FitKind]] = defaultdict(Counter)
        self._samples: dict[FitKind, dict[TaskData, _Sample]] = defaultdict(lambda: defaultdict(_Sample))
        self.peak_memory_bytes: Counter[Plugin] = Counter()
        self.lower_bounds: set[str] = set()  # the algorithms that are known only to be slower than their timings
        for batch in batches:
            self._pending[batch.plan.data].update(batch.fits)
            self._pending[batch.plan.data][PREPROCESSING] += batch.training_sets
            for kind, stored in batch.timings.items():
                for timing in stored:
                    self.add(batch.plan.data, kind, timing, completes=False)

    def add(self, data: TaskData, kind: FitKind, timing: Timing, completes: bool = True) -> None:
        """`completes` says that it was one of the pending fits."""
        with self._lock:
            self._samples[kind][data].add(timing.seconds)
            if kind.plugin:
                self.peak_memory_bytes[kind.plugin] = max(self.peak_memory_bytes[kind.plugin], timing.memory_bytes)
            if completes and self._pending[data][kind]:
                self._pending[data][kind] -= 1

    def count(self, data: TaskData, kind: FitKind) -> int:
        """How many such fits have been timed in this task, at either level of splits."""
        with self._lock:
            samples = (self._samples.get(kind._replace(inner=inner), {}).get(data) for inner in (False, True))
            return sum(sample.count for sample in samples if sample)

    def shares(self) -> list[Share]:
        """The largest first."""
        fits: Counter[str] = Counter()
        core_seconds: dict[str, float] = defaultdict(float)
        guessed: dict[str, float] = defaultdict(float)
        with self._lock:
            for data, pending in self._pending.items():
                for kind, count in (+pending).items():
                    seconds = self._expected(data, kind)
                    if seconds is None:
                        seconds = _guess(data, kind)
                        if kind.plugin:
                            guessed[kind.algorithm] += count * seconds
                    fits[kind.algorithm] += count
                    core_seconds[kind.algorithm] += count * (seconds + _HARNESS_SECONDS_PER_FIT)
        shares = (
            Share(
                name,
                fits[name],
                core_seconds[name],
                guessed[name],
                is_lower_bound=name in self.lower_bounds,
            )
            for name in fits
        )
        return sorted(shares, key=lambda share: -share.core_seconds)

    def _expected(self, data: TaskData, kind: FitKind) -> float | None:
        """The mean in this task, or else in the timed task nearest in size, or else at the other level of splits."""
        other_level = kind._replace(inner=not kind.inner)
        for timed_kind, factor in ((kind, 1.0), (other_level, _OUTER_TO_INNER ** (-1 if kind.inner else 1))):
            if samples := self._samples.get(timed_kind):
                nearest = data if data in samples else min(samples, key=lambda other: _size_gap(other, data))
                return factor * samples[nearest].mean * size(data) / size(nearest)
        return None


@dataclass
class _Sample:
    count: int = 0
    total: float = 0.0
    first: float = 0.0

    def add(self, seconds: float) -> None:
        if not self.count:
            self.first = seconds
        self.count += 1
        self.total += seconds

    @property
    def mean(self) -> float:
        """Without the first, for which a worker may also have loaded or compiled code."""
        return (self.total - self.first) / (self.count - 1) if self.count > 1 else self.total


def cells(data: TaskData) -> int:
    return len(data.task.samples) * data.genes


def matrix_bytes(plan: Plan) -> int:
    """Of the study's largest task."""
    return 8 * max(cells(task.data) for task in plan.tasks)


def size(data: TaskData) -> int:
    return FIXED_CELLS + cells(data)


def _size_gap(first: TaskData, second: TaskData) -> float:
    return abs(math.log(size(first) / size(second)))


def _guess(data: TaskData, kind: FitKind) -> float:
    if kind == PREPROCESSING:
        return _GUESSED_PREPROCESSING_SECONDS_PER_CELL * size(data)
    return _GUESSED_SECONDS_PER_CELL * size(data) if kind.plugin else 0.0
