"""Compute the fits that one outer split lacks: the inner splits, then the chosen candidates."""

import json
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from functools import partial

from harness.data.task import ClassOutcome
from harness.engine.executing.inputs import FoldInputs
from harness.engine.planning.resampling import Fold
from harness.engine.split import LearnerJob, RankingJob, Split, failed_ranking_key, selection
from harness.engine.storing.entries import Fit, Key
from harness.evaluation.predictions import Prediction
from harness.evaluation.scoring import baseline_prediction, score
from harness.workers import calls
from harness.workers.failure import FitFailure, StartFailure
from harness.workers.pool import WorkerPool

Work = Callable[[], Fit]


class SplitRunner:
    """Prepares each training set in the calling thread, and hands its fits to `threads`."""

    def __init__(self, split: Split, pool: WorkerPool, threads: Executor, finished: Callable[[Fit], None]) -> None:
        self._split, self._pool, self._threads, self._finished = split, pool, threads, finished

    def run(self) -> None:
        self.run_inner()
        self.compute(self._split.outer, self._split.outer_rankings(), self._split.outer_fits())

    def run_inner(self) -> None:
        for fold, rankings, learners in self._split.inner_work():
            self.compute(fold, rankings, learners)

    def compute(self, fold: Fold, rankings: list[RankingJob], learners: list[LearnerJob]) -> None:
        split = self._split
        with self._pool.exchange.files() as files:
            inputs = FoldInputs(split.plan, fold, files)
            while missing := split.missing_rankings(fold, rankings):  # again only if a deep one failed
                self._do(self._ranking(key, fold, job, inputs) for key, job in missing.items())
            self._do(self._learner(key, fold, job, inputs) for key, job in split.missing_fits(fold, learners).items())

    def _do(self, works: Iterable[Work]) -> None:
        def record(work: Work) -> None:
            fit = work()
            fit.finished_at = time.time()
            self._split.fits[fit.key] = fit
            self._finished(fit)

        futures = [self._threads.submit(record, work) for work in works]
        for future in futures:
            future.result()

    def _ranking(self, key: Key, fold: Fold, job: RankingJob, inputs: FoldInputs) -> Work:
        features = inputs.features(job.analysis.ranker_view)[0]
        seed = self._split.seed(fold, job.ranker)
        training = calls.Training(job.ranker.algorithm, job.ranker.parameters, seed, features, inputs.outcome)

        def rank() -> Fit:
            try:
                ranking, usage = calls.rank(self._pool, training, min(job.depth, features.features))
            except FitFailure as failure:
                return self._failed(Fit(failed_ranking_key(key, job.depth), depth=job.depth), failure)
            fit = Fit(key, order=ranking.order, scored=len(ranking.scores), depth=job.depth)
            return self._with_usage(fit, training, usage)

        return rank

    def _learner(self, key: Key, fold: Fold, job: LearnerJob, inputs: FoldInputs) -> Work:
        split, candidate, outcome = self._split, job.candidate, self._split.plan.outcome
        if candidate.learner is None:
            prediction = baseline_prediction(outcome.take(fold.train), len(fold.test), split.times)
            return partial(self._scored, Fit(key), fold, prediction)
        train, test = inputs.features(job.analysis.view)
        index, count = None, 0
        if candidate.ranker:
            ranking = split.ranking(fold, job.analysis, candidate.ranker)
            assert ranking is not None
            index, covariates = inputs.index(job.analysis, ranking)
            count = covariates + len(selection(ranking, candidate))
        learner = candidate.learner
        seed = split.seed(fold, learner)
        training = calls.Training(
            learner.algorithm, learner.parameters, seed, train, inputs.outcome, index, count, bool(fold.inner)
        )
        query = calls.TestSet(test, len(outcome.labels) if isinstance(outcome, ClassOutcome) else 0, split.times)

        def train_and_predict() -> Fit:
            try:
                prediction, usage = calls.train_and_predict(self._pool, training, query)
            except FitFailure as failure:
                return self._failed(Fit(key), failure)
            return self._scored(self._with_usage(Fit(key), training, usage), fold, prediction)

        return train_and_predict

    def _scored(self, fit: Fit, fold: Fold, prediction: Prediction) -> Fit:
        outcome = self._split.plan.outcome
        fit.scores = score(outcome.take(fold.train), outcome.take(fold.test), prediction, self._split.times)
        fit.prediction = None if fold.inner else prediction
        return fit

    def _with_usage(self, fit: Fit, training: calls.Training, usage: calls.Usage) -> Fit:
        fit.train_seconds, fit.predict_seconds = usage.train_seconds, usage.predict_seconds
        fit.cpu_seconds, fit.peak_memory_bytes = usage.cpu_seconds, usage.peak_memory_bytes
        plugin = training.algorithm.plugin
        fit.versions = json.dumps({plugin.name: self._pool.versions[plugin]})
        return fit

    def _failed(self, fit: Fit, failure: FitFailure) -> Fit:
        # A worker's message may hold half of a surrogate pair, which Parquet cannot store.
        fit.message = failure.message.encode(errors="replace").decode()
        fit.status, fit.log = failure.status, failure.log
        if not isinstance(failure, StartFailure):
            fit.timeout, fit.memory_bytes = self._pool.limits.timeout, self._pool.limits.memory_bytes
        return fit
