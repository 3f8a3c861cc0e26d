"""Time a few of a study's fits for a dry run. They are real fits, and stay in the store for the run."""

import itertools
import math
import random
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from harness.engine.executing.batches import Batch, FitKind, Retry, Timing, fit_kind
from harness.engine.executing.inputs import FoldInputs
from harness.engine.executing.runner import Fit, learner_fit, ranker_fit
from harness.engine.executing.timings import PREPROCESSING, Timings, size
from harness.engine.planning.resampling import Fold
from harness.engine.planning.task_data import TaskData
from harness.engine.split import LearnerJob, RankingJob, Split
from harness.engine.storing.entries import Entry, Failure, RankerFit
from harness.engine.storing.store import Store
from harness.workers.manifest import Plugin
from harness.workers.pool import WorkerPool

_BUDGET_SECONDS = 15.0  # after this no further task is begun, and after twice this no further training set
_LEAST_SECONDS_PER_STAGE = 5.0  # so that slow rankers cannot leave the learners untimed
_LEAST_TIME_LIMIT = 4.0
_MOST_FITS_PER_KIND = 8
_SECONDS_PER_KIND = 1.0


def time_limit(batches: Sequence[Batch], jobs: int) -> float:
    """How long a timed fit may take. The fewer the algorithms, the longer each can have."""
    algorithms = {kind.algorithm for batch in batches for kind in batch.fits if kind.plugin}
    return max(_BUDGET_SECONDS * min(jobs / len(algorithms), 1), _LEAST_TIME_LIMIT)


class Sampler:
    """Visits two training sets of each level in each task, and adds the times of some of their fits to `timings`.

    The first visit fits each algorithm once, which also warms the workers. The second tries more of its candidates.
    """

    def __init__(
        self,
        *,
        pool: WorkerPool,
        threads: Executor,
        plugins: Collection[Plugin],
        store: Store,
        retry: Retry,
        timings: Timings,
    ) -> None:
        """Only the algorithms of `plugins` are timed."""
        self._pool, self._threads, self._plugins = pool, threads, plugins
        self._store, self._retry, self._timings = store, retry, timings
        self._deadline = time.monotonic() + _BUDGET_SECONDS
        self._too_slow: set[FitKind] = set()
        self._stored: list[Entry] = []

    def run(self, batches: Iterable[Batch]) -> int:
        """Gives the number of fits that it stored."""
        by_task: dict[TaskData, list[Batch]] = defaultdict(list)
        for batch in batches:
            by_task[batch.plan.data].append(batch)
        for data in sorted(by_task, key=size, reverse=True):  # the largest tasks matter most
            if time.monotonic() > self._deadline:
                break
            for visit, split, fold, rankings, learners in self._training_sets(by_task[data]):
                if time.monotonic() > self._deadline + _BUDGET_SECONDS:
                    break
                self._sample(split, fold, rankings, learners, most=_MOST_FITS_PER_KIND if visit else 1)
                self._store.finish(split.partition)
        return len(self._stored)

    def _training_sets(
        self, batches: list[Batch]
    ) -> Iterator[tuple[int, Split, Fold, list[RankingJob], list[LearnerJob]]]:
        splits = [Split(batch.plan, batch.split, batch.part) for batch in batches[:2]]
        for split in splits:
            split.entries = self._retry.kept(self._store.read(split.partition))
        inner_work = splits[0].inner_work()
        for visit in range(2):
            for fold, rankings, learners in itertools.islice(inner_work, 1):
                yield visit, splits[0], fold, rankings, learners
            for split in splits[visit : visit + 1]:
                # The outer fits of the other models are not known until their inner loops are done.
                plain = [(analysis, model) for analysis, model in split.models if not model.nested]
                rankings = [RankingJob(analysis, ranker) for analysis, model in plain for ranker in model.rankers]
                learners = [LearnerJob(analysis, model.candidates[0]) for analysis, model in plain]
                yield visit, split, split.outer, rankings, learners

    def _sample(
        self, split: Split, fold: Fold, rankings: list[RankingJob], learners: list[LearnerJob], most: int
    ) -> None:
        with self._pool.exchange.files() as files:
            inputs, started = FoldInputs(split, fold, files), time.thread_time()
            first_rows = files.index(np.arange(split.plan.data.genes))
            ranker_fits = [
                ranker_fit(self._pool, split, fold, key, job, inputs)
                for key, job in split.missing_rankings(fold, rankings).items()
                if self._is_wanted(fit_kind(job, fold))
            ]
            self._time_by_kind(split, ranker_fits, first_rows)

            missing = list(split.missing_fits(fold, learners).items())
            random.Random(0).shuffle(missing)  # candidates are in grid order
            learner_fits: dict[FitKind, list[Fit]] = defaultdict(list)
            for key, job in missing:
                kind, ranker = fit_kind(job, fold), job.candidate.ranker
                is_ready = ranker is None or isinstance(split.ranking(fold, job.analysis, ranker), RankerFit)
                if is_ready and self._is_wanted(kind) and len(learner_fits[kind]) < most:
                    learner_fits[kind].append(learner_fit(self._pool, split, fold, key, job, inputs))
            self._time_by_kind(split, itertools.chain(*learner_fits.values()), first_rows)
            if ranker_fits or learner_fits:
                self._timings.add(split.plan.data, PREPROCESSING, Timing(time.thread_time() - started), completes=False)

    def _is_wanted(self, kind: FitKind) -> bool:
        return kind.plugin in self._plugins and kind not in self._too_slow

    def _time_by_kind(self, split: Split, fits: Iterable[Fit], first_rows: str) -> None:
        """Algorithms run side by side, as they will in the run."""
        by_kind: dict[FitKind, list[Fit]] = defaultdict(list)
        for fit in fits:
            by_kind[fit.kind].append(fit)
        deadline, data = max(self._deadline, time.monotonic() + _LEAST_SECONDS_PER_STAGE), split.plan.data

        def time_kind(kind: FitKind) -> None:
            spent = 0.0
            for fit in by_kind[kind]:
                if spent > _SECONDS_PER_KIND or time.monotonic() > deadline:
                    return
                entry = fit.compute(fit.training)
                if _timed_out(entry):
                    self._too_slow.add(kind)
                    self._timings.add(data, kind, Timing(self._extrapolated_seconds(fit, first_rows)), completes=False)
                    return
                self._timings.add(data, kind, Timing.of(entry), completes=not isinstance(entry, Failure))
                if isinstance(entry, Failure):  # the run will meet it again, under the run's limits
                    return
                split.entries[entry.key] = entry
                self._store.add(split.partition, entry)
                self._stored.append(entry)
                spent += Timing.of(entry).seconds

        # If time runs out, the next dry run begins with the algorithms that this one did not reach.
        list(self._threads.map(time_kind, sorted(by_kind, key=lambda kind: self._timings.count(data, kind))))

    def _extrapolated_seconds(self, fit: Fit, first_rows: str) -> float:
        """The time of a fit that passed the time limit, from two fits on fewer of its features."""
        limit, training = self._pool.limits.timeout, fit.training
        assert training is not None

        def seconds_on(part: float) -> float:
            count = math.ceil(part * (training.count or training.features.features))
            entry = fit.compute(replace(training, index=training.index or first_rows, count=count))
            return max(Timing.of(entry).seconds, 1e-3)

        part, on_a_quarter = 1 / 64, None
        seconds = seconds_on(part)
        if seconds >= limit:
            self._timings.lower_bounds.add(fit.kind.algorithm)
            return limit
        while part < 1 / 4 and seconds < limit / 8:
            part, on_a_quarter = 4 * part, seconds
            seconds = seconds_on(part)
        return max(extrapolate(part, seconds, on_a_quarter or seconds_on(part / 4)), limit)


def extrapolate(part: float, seconds: float, on_a_quarter: float) -> float:
    """The seconds on all features, from those on a part x of them and on x / 4.

    It is the larger of a + b * x, which suits a fixed cost, and a * x^b with b <= 2, which suits a pairwise search.
    """
    slope = (seconds - on_a_quarter) / (part - part / 4)
    exponent = min(math.log(seconds / on_a_quarter, 4), 2)
    return max(seconds + slope * (1 - part), seconds / part**exponent)


def _timed_out(entry: Entry) -> bool:
    return isinstance(entry, Failure) and entry.status == "timeout"
