"""Compute the fits that one outer split lacks: the inner splits, then the chosen candidates."""

import json
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Any

from harness.engine.executing.inputs import FoldInputs
from harness.engine.planning.resampling import ALL_SAMPLES, Fold
from harness.engine.split import LearnerJob, RankingJob, Split, failed_ranking_key, selection
from harness.engine.storing.entries import Entry, Failure, Key, LearnerFit, RankerFit
from harness.workers import calls
from harness.workers.failure import FitFailure, StartFailure
from harness.workers.pool import WorkerPool

Work = Callable[[], Entry]

CONSTANT = "it gave every sample the same prediction"
_FEWEST_FOR_CONSTANT = 6  # fewer samples often get the same prediction by chance


class SplitRunner:
    """Prepares each training set in the calling thread, and hands its fits to `threads`."""

    def __init__(self, split: Split, pool: WorkerPool, threads: Executor, finished: Callable[[Entry], None]) -> None:
        self._split, self._pool, self._threads, self._finished = split, pool, threads, finished

    def run(self) -> None:
        for fold, rankings, learners in self._split.inner_work():
            self._compute(fold, rankings, learners)
        self._compute(self._split.outer, self._split.outer_rankings(), self._split.outer_fits())

    def _compute(self, fold: Fold, rankings: list[RankingJob], learners: list[LearnerJob]) -> None:
        split = self._split
        with self._pool.exchange.files() as files:
            inputs = FoldInputs(split, fold, files)
            while missing := split.missing_rankings(fold, rankings):  # again only if a deep one failed
                self._do(self._ranking(key, fold, job, inputs) for key, job in missing.items())
            self._do(self._learner(key, fold, job, inputs) for key, job in split.missing_fits(fold, learners).items())

    def _do(self, works: Iterable[Work]) -> None:
        def record(work: Work) -> None:
            entry = work()
            entry.finished_at = time.time()
            self._split.entries[entry.key] = entry
            self._finished(entry)

        futures = [self._threads.submit(record, work) for work in works]
        for future in futures:
            future.result()

    def _ranking(self, key: Key, fold: Fold, job: RankingJob, inputs: FoldInputs) -> Work:
        pipeline, seed = job.analysis.ranker_pipeline, self._split.seed(fold, job.ranker)
        features, places = inputs.features(pipeline, named=job.ranker.algorithm.feature_names), inputs.places(pipeline)
        training = calls.Training(job.ranker.algorithm, job.ranker.parameters, seed, features, inputs.outcome)

        def rank() -> Entry:
            try:
                ranking, usage = calls.rank(self._pool, training, min(job.depth, features.features))
            except FitFailure as failure:
                return self._failed(failed_ranking_key(key, job.depth), failure, job.depth)
            arrays = {"order": places[ranking.order]}
            if fold.split == ALL_SAMPLES:
                arrays["scores"] = ranking.scores
                arrays |= {} if ranking.p_values is None else {"p_values": ranking.p_values}
            return RankerFit(
                key, **self._used(training, usage), arrays=arrays, scored=len(ranking.scores), depth=job.depth
            )

        return rank

    def _learner(self, key: Key, fold: Fold, job: LearnerJob, inputs: FoldInputs) -> Work:
        if job.candidate.learner is None:
            baseline = self._split.outcome.take(fold.train).baseline(len(fold.test))
            return lambda: LearnerFit(key, arrays=baseline.packed())
        training = learner_training(self._split, fold, job, inputs)
        test = inputs.features(
            job.analysis.pipeline_for(job.candidate), of_test=True, named=training.algorithm.feature_names
        )

        def train_and_predict() -> Entry:
            try:
                prediction, usage = calls.train_and_predict(self._pool, training, test)
            except FitFailure as failure:
                return self._failed(key, failure)
            if test.samples >= _FEWEST_FOR_CONSTANT and prediction.is_constant:
                usage.warnings.append(CONSTANT)
            return LearnerFit(key, **self._used(training, usage), arrays=prediction.packed())

        return train_and_predict

    def _used(self, training: calls.Training, usage: calls.Usage) -> dict[str, Any]:
        plugin = training.algorithm.plugin
        versions = json.dumps({plugin.name: self._pool.versions[plugin]})
        environment = json.dumps({"plugin": plugin.name, "packages": self._pool.packages[plugin]})
        return {**vars(usage), "versions": versions, "environment": sys.intern(environment)}

    def _failed(self, key: Key, failure: FitFailure, depth: int = 0) -> Failure:
        entry = Failure(key, failure.status, calls.storable(failure.message), failure.log, depth=depth)
        if not isinstance(failure, StartFailure):
            entry.timeout = self._pool.limits.timeout
            entry.memory_bytes = self._pool.limits.memory_at(failure.status)
        return entry


def learner_training(split: Split, fold: Fold, job: LearnerJob, inputs: FoldInputs) -> calls.Training:
    """The request that fits a candidate on a training set, whose ranking must be there already."""
    candidate, pipeline = job.candidate, job.analysis.pipeline_for(job.candidate)
    assert candidate.learner is not None
    index, count = None, 0
    if candidate.ranker:
        ranking = split.ranking(fold, job.analysis, candidate.ranker)
        assert isinstance(ranking, RankerFit)
        index, kept = inputs.index(pipeline, ranking)
        count = kept + len(selection(ranking, candidate))
    learner, seed = candidate.learner, split.seed(fold, candidate.learner)
    features = inputs.features(pipeline, named=learner.algorithm.feature_names)
    return calls.Training(
        learner.algorithm, learner.parameters, seed, features, inputs.outcome, index, count, fold.inner > 0
    )
