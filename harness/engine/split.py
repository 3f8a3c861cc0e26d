"""One outer split of one task, and what its stored fits say: what is still to do, and which candidate wins.

Running, counting and tabulating all ask these questions here, so they cannot disagree.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.data.task import SurvivalOutcome
from harness.digests import derive_seed, digest
from harness.engine.planning.candidates import Candidate, Configuration, Model
from harness.engine.planning.plan import AnalysisPlan, TaskPlan, View
from harness.engine.planning.resampling import Design, Fold
from harness.engine.storing.entries import Fit, Key
from harness.evaluation.survival import time_grid

# Means that differ by less than rounding error are tied.
_TIE = 1e-12


@dataclass(frozen=True, slots=True)
class RankingJob:
    analysis: AnalysisPlan
    ranker: Configuration

    @property
    def depth(self) -> int:
        return self.analysis.depth if self.ranker.algorithm.greedy else self.analysis.rankable


@dataclass(frozen=True, slots=True)
class LearnerJob:
    analysis: AnalysisPlan
    candidate: Candidate


class Split:
    def __init__(self, plan: TaskPlan, number: int, part: frozenset[str] | None = None) -> None:
        """`part` limits it to the models whose `share` is named."""
        self.plan, self.number = plan, number
        self.fits: dict[Key, Fit] = {}
        self.models = [
            (analysis, model)
            for analysis in plan.analyses
            if number <= analysis.splits
            for model in analysis.models
            if part is None or work_group(model) in part
        ]
        self._inner: dict[Design, list[Fold]] = {}
        self._data_keys: dict[tuple[Fold, AnalysisPlan], tuple[str, str]] = {}

    @cached_property
    def outer(self) -> Fold:
        return self.plan.resampler.outer(self.number)

    @property
    def partition(self) -> str:
        return f"{self.plan.folder}/{self.number}-{self.outer.digest[:8]}"

    @cached_property
    def times(self) -> np.ndarray | None:
        """Where survival curves are evaluated, in the inner splits too."""
        outcome = self.plan.outcome
        return time_grid(outcome.take(self.outer.train)) if isinstance(outcome, SurvivalOutcome) else None

    def inner_folds(self, design: Design) -> list[Fold]:
        if design not in self._inner:
            self._inner[design] = self.plan.resampler.inner(self.outer, design)
        return self._inner[design]

    def seed(self, fold: Fold, step: Configuration) -> int:
        return derive_seed(self.plan.resampler.seed, fold.split, fold.inner, step.algorithm.id)

    def key(self, fold: Fold, job: RankingJob | LearnerJob) -> Key:
        if isinstance(job, RankingJob):
            return self._data_key(fold, job.analysis)[1], job.ranker.key
        return self._candidate_key(fold, job.analysis, job.candidate)

    def ranking(self, fold: Fold, analysis: AnalysisPlan, ranker: Configuration) -> Fit | None:
        job = RankingJob(analysis, ranker)
        key = self.key(fold, job)
        fit = self.fits.get(key)
        return fit if fit and fit.depth >= job.depth else self.fits.get(failed_ranking_key(key, job.depth))

    def result(self, fold: Fold, analysis: AnalysisPlan, candidate: Candidate) -> Fit | None:
        """The candidate's fit, or its ranking's if that failed. None if it is still to do."""
        fit = self.fits.get(self._candidate_key(fold, analysis, candidate))
        if fit is None and candidate.ranker:
            ranking = self.ranking(fold, analysis, candidate.ranker)
            return ranking if ranking and not ranking.ok else None
        return fit

    def inner_results(self, analysis: AnalysisPlan, candidate: Candidate) -> list[Fit | None]:
        """By inner split. A candidate is out at its first failure, so the list ends there."""
        results = []
        for fold in self.inner_folds(analysis.inner):
            results.append(fit := self.result(fold, analysis, candidate))
            if fit and not fit.ok:
                break
        return results

    def inner_score(self, analysis: AnalysisPlan, candidate: Candidate) -> float:
        """The mean over the inner splits where the metric is defined. NaN if the candidate is out."""
        results = self.inner_results(analysis, candidate)
        scores = [fit.scores[analysis.metric.name] for fit in results if fit and fit.ok]
        defined = [score for score in scores if not math.isnan(score)]
        return math.fsum(defined) / len(defined) if defined and len(scores) == len(results) else math.nan

    def choice(self, analysis: AnalysisPlan, model: Model) -> Candidate | None:
        """None if every candidate is out."""
        if not model.nested:
            return model.candidates[0]
        best, best_score = None, -math.inf
        for candidate in model.candidates:
            if (score := analysis.metric.sign * self.inner_score(analysis, candidate)) > best_score + _TIE:
                best, best_score = candidate, score
        return best

    def inner_work(self) -> Iterator[tuple[Fold, list[RankingJob], list[LearnerJob]]]:
        """What each inner split needs, done or not. Lazy: it drops the candidates that fail meanwhile."""
        nested = [(analysis, model) for analysis, model in self.models if model.nested]
        for design in dict.fromkeys(analysis.inner for analysis, _ in nested):
            jobs = [LearnerJob(a, c) for a, model in nested if a.inner == design for c in model.candidates]
            for fold in self.inner_folds(design):
                rankers = dict.fromkeys((job.analysis, job.candidate.ranker) for job in jobs)
                yield fold, [RankingJob(analysis, ranker) for analysis, ranker in rankers if ranker], jobs
                jobs = [job for job in jobs if not (fit := self.result(fold, job.analysis, job.candidate)) or fit.ok]

    def outer_rankings(self) -> list[RankingJob]:
        rankers = dict.fromkeys((analysis, ranker) for analysis, model in self.models for ranker in model.rankers)
        return [RankingJob(analysis, ranker) for analysis, ranker in rankers]

    def outer_fits(self) -> list[LearnerJob]:
        choices = ((analysis, self.choice(analysis, model)) for analysis, model in self.models)
        return [LearnerJob(analysis, candidate) for analysis, candidate in choices if candidate]

    def missing_rankings(self, fold: Fold, jobs: list[RankingJob]) -> dict[Key, RankingJob]:
        """One job for each ranking, at the greatest depth that any analysis needs."""
        missing = (job for job in jobs if not self.ranking(fold, job.analysis, job.ranker))
        return {self.key(fold, job): job for job in sorted(missing, key=lambda job: job.depth)}

    def missing_fits(self, fold: Fold, jobs: list[LearnerJob]) -> dict[Key, LearnerJob]:
        return {self.key(fold, job): job for job in jobs if not self.result(fold, job.analysis, job.candidate)}

    def _candidate_key(self, fold: Fold, analysis: AnalysisPlan, candidate: Candidate) -> Key:
        if candidate.learner is None:
            return digest(self.plan.key, self.outer.digest), candidate.key
        pooled = "pooled-" if candidate.ranker and analysis.ranker_view.predictors != "genes" else ""
        return self._data_key(fold, analysis)[0], pooled + candidate.key

    def _data_key(self, fold: Fold, analysis: AnalysisPlan) -> tuple[str, str]:
        """For learners, and for rankers."""
        if (fold, analysis) not in self._data_keys:

            def of(view: View) -> str:
                covariates = view.predictors != "genes" and self.plan.source.covariates_digest
                return digest(self.plan.key, self.outer.digest, fold.digest, view.predictors, view.scale, covariates)

            self._data_keys[fold, analysis] = of(analysis.view), of(analysis.ranker_view)
        return self._data_keys[fold, analysis]


def failed_ranking_key(key: Key, depth: int) -> Key:
    """A deeper ranking serves a shallower need, but a failure to go deep says nothing about other depths."""
    return key[0], f"{key[1]}-to-{depth}"


def work_group(model: Model) -> str:
    """Models with the same share have work in common, so a split is best divided between shares."""
    return model.ranker or model.algorithm


def selection(ranking: Fit, candidate: Candidate) -> np.ndarray:
    """The features that the candidate takes from the ranking, best first."""
    assert ranking.order is not None and candidate.ranker is not None
    most = max(ranking.scored, 1) if candidate.ranker.algorithm.only_scored else candidate.count
    return ranking.order[: min(candidate.count, most)]
