"""Compute the fits that one outer split lacks: the inner splits, then the chosen candidates."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from harness.engine.executing.batches import FitKind, Timing, fit_kind
from harness.engine.executing.inputs import FoldInputs
from harness.engine.executing.timings import PREPROCESSING, Timings
from harness.engine.planning.analysis_plan import Role
from harness.engine.planning.resampling import ALL_SAMPLES, Fold
from harness.engine.split import LearnerJob, RankingJob, Split, failed_ranking_key, selection
from harness.engine.storing.entries import Entry, Failure, Key, LearnerFit, RankerFit
from harness.workers import calls
from harness.workers.failure import FitFailure, StartFailure
from harness.workers.limits import Limits
from harness.workers.pool import WorkerPool

CONSTANT = "it gave every sample the same prediction"
_FEWEST_FOR_CONSTANT = 6  # fewer samples often get the same prediction by chance
# Blends of some of the assays, and panels of each size, reuse one worker's fit of all genes.
_IN_SERIES = (Role.ASSAYS, Role.PANEL_SIZES)


@dataclass(frozen=True)
class Fit:
    """A fit whose input files are written, so that any thread can call `compute(training)`."""

    kind: FitKind
    training: calls.Training | None  # the baseline needs no worker
    compute: Callable[[Any], Entry]


class SplitRunner:
    """Prepares each training set in the calling thread, and hands its fits to `threads`."""

    def __init__(
        self, split: Split, pool: WorkerPool, threads: Executor, finished: Callable[[Entry], None], timings: Timings
    ) -> None:
        self._split, self._pool, self._threads = split, pool, threads
        self._finished, self._timings = finished, timings

    def run(self) -> None:
        for fold, rankings, learners in self._split.inner_work():
            self._compute_fold(fold, rankings, learners)
        self._compute_fold(self._split.outer, self._split.outer_rankings(), self._split.outer_fits())

    def _compute_fold(self, fold: Fold, rankings: list[RankingJob], learners: list[LearnerJob]) -> None:
        split, pool, started = self._split, self._pool, time.thread_time()
        with pool.exchange.files() as files:
            inputs = FoldInputs(split, fold, files)
            while missing := split.missing_rankings(fold, rankings):  # again only if a deep one failed
                self._compute(ranker_fit(pool, split, fold, key, job, inputs) for key, job in missing.items())
            missing_fits = split.missing_fits(fold, learners)
            series = [
                key for key, job in missing_fits.items() if job.analysis.role in _IN_SERIES and job.candidate.learner
            ]
            in_series = [learner_fit(pool, split, fold, key, missing_fits.pop(key), inputs) for key in series]
            apart = (learner_fit(pool, split, fold, key, job, inputs) for key, job in missing_fits.items())
            self._compute(apart, in_series)
            if files.names:
                self._timings.add(split.plan.data, PREPROCESSING, Timing(time.thread_time() - started))

    def _compute(self, fits: Iterable[Fit], in_series: Sequence[Fit] = ()) -> None:
        def record(fit: Fit) -> None:
            entry = fit.compute(fit.training)
            self._split.entries[entry.key] = entry
            self._timings.add(self._split.plan.data, fit.kind, Timing.of(entry))
            self._finished(entry)

        def record_series() -> None:
            with self._pool.series():
                for fit in in_series:
                    record(fit)

        futures = [self._threads.submit(record_series)] if in_series else []
        futures += [self._threads.submit(record, fit) for fit in fits]
        for future in futures:
            future.result()


def ranker_fit(pool: WorkerPool, split: Split, fold: Fold, key: Key, job: RankingJob, inputs: FoldInputs) -> Fit:
    pipeline, ranker = job.analysis.ranker_pipeline, job.ranker
    features, places = inputs.features(pipeline, named=ranker.algorithm.feature_names), inputs.places(pipeline)

    def rank(training: calls.Training) -> Entry:
        try:
            ranking, usage = calls.rank(pool, training, min(job.depth, training.count or features.features))
        except FitFailure as failure:
            return _failed(failed_ranking_key(key, job.depth), failure, pool.limits, job.depth)
        arrays = {"order": places[ranking.order]}
        if fold.split == ALL_SAMPLES:
            arrays["scores"] = ranking.scores
            if ranking.p_values is not None:
                arrays["p_values"] = ranking.p_values
        return RankerFit(
            key, **_usage_fields(pool, training, usage), arrays=arrays, scored=len(ranking.scores), depth=job.depth
        )

    training = calls.Training(ranker.algorithm, ranker.parameters, split.seed(fold, ranker), features, inputs.outcome)
    return Fit(fit_kind(job, fold), training, rank)


def learner_fit(pool: WorkerPool, split: Split, fold: Fold, key: Key, job: LearnerJob, inputs: FoldInputs) -> Fit:
    learner = job.candidate.learner
    if learner is None:
        baseline = split.outcome.take(fold.train).baseline(len(fold.test))
        return Fit(fit_kind(job, fold), None, lambda _: LearnerFit(key, time.time(), arrays=baseline.packed()))
    pipeline = job.analysis.pipeline_for(job.candidate)
    test = inputs.features(pipeline, of_test=True, named=learner.algorithm.feature_names)
    places = inputs.places(pipeline)

    def train_and_predict(training: calls.Training) -> Entry:
        try:
            prediction, usage = calls.train_and_predict(pool, training, test)
        except FitFailure as failure:
            return _failed(key, failure, pool.limits)
        selected = None if usage.selected is None else places[usage.selected].tolist()
        # A learner that picked no feature means its predictions to be the same.
        if test.samples >= _FEWEST_FOR_CONSTANT and prediction.is_constant and selected != []:
            usage.warnings.append(CONSTANT)
        return LearnerFit(key, **_usage_fields(pool, training, usage), arrays=prediction.packed(), selected=selected)

    return Fit(fit_kind(job, fold), learner_training(split, fold, job, inputs), train_and_predict)


def learner_training(split: Split, fold: Fold, job: LearnerJob, inputs: FoldInputs) -> calls.Training:
    """The request that fits a candidate on a training set, whose ranking must be there already."""
    candidate, pipeline = job.candidate, job.analysis.pipeline_for(job.candidate)
    learner = candidate.learner
    assert learner is not None
    index, count = None, 0
    if candidate.ranker:
        ranking = split.ranking(fold, job.analysis, candidate.ranker)
        assert isinstance(ranking, RankerFit)
        index, kept = inputs.index(pipeline, ranking)
        count = kept + len(selection(ranking, candidate))
    return calls.Training(
        learner.algorithm,
        learner.parameters,
        seed=split.seed(fold, learner),
        features=inputs.features(pipeline, named=learner.algorithm.feature_names),
        outcome=inputs.outcome,
        index=index,
        count=count,
        inner=fold.inner > 0,
        order_only=split.is_order_only(fold, job.analysis, candidate),
    )


def _usage_fields(pool: WorkerPool, training: calls.Training, usage: calls.Usage) -> dict[str, Any]:
    plugin = training.algorithm.plugin
    environment = json.dumps({"plugin": plugin.name, "packages": pool.packages[plugin]})
    return {
        **{name: value for name, value in vars(usage).items() if name != "selected"},
        "finished_at": time.time(),
        "versions": json.dumps({plugin.name: pool.versions[plugin]}),
        "environment": sys.intern(environment),
    }


def _failed(key: Key, failure: FitFailure, limits: Limits, depth: int = 0) -> Failure:
    message = calls.storable(failure.message)
    entry = Failure(key, failure.status, message, failure.log, finished_at=time.time(), depth=depth)
    if not isinstance(failure, StartFailure):
        entry.timeout, entry.memory_bytes = limits.timeout, limits.memory_at(failure.status)
    return entry
