"""One outer split of one task, and what its stored entries say: what is still to do, and which candidates are chosen.

Running, counting and tabulating all ask these questions here, so they cannot disagree.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.digests import derive_seed, digest
from harness.engine.planning.candidates import Candidate, Configuration, Model
from harness.engine.planning.plan import AnalysisPlan, TaskPlan
from harness.engine.planning.resampling import Design, Fold
from harness.engine.planning.task_data import LoadedData
from harness.engine.storing.entries import Entry, Failure, Key, LearnerFit, RankerFit
from harness.evaluation import choosing
from harness.numerics import defined_mean
from harness.outcomes.base import Outcome, Prediction
from harness.preprocessing.pipeline import Pipeline

# The candidates whose predictions make a model's, with their weights. It is empty if every candidate is out.
Choice = dict[Candidate, float]
_RANK_METRICS = ("auroc", "auprc")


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
        """`part` limits it to the models of these work groups."""
        self.plan, self.number = plan, number
        self.entries: dict[Key, Entry] = {}
        self.models = [
            (analysis, model)
            for analysis in plan.analyses
            if number <= analysis.splits
            for model in analysis.models
            if part is None or model.work_group in part
        ]
        self._inner: dict[Design, list[Fold]] = {}
        self._data_keys: dict[tuple[Fold, Pipeline], str] = {}
        self._inner_scores: dict[tuple[AnalysisPlan, Model], np.ndarray] = {}
        self._choices: dict[tuple[AnalysisPlan, Model], Choice] = {}

    @cached_property
    def outer(self) -> Fold:
        return self.plan.resampler.outer(self.number)

    @property
    def partition(self) -> str:
        return f"{self.plan.folder}/{self.number}-{self.outer.digest[:8]}"

    @cached_property
    def outcome(self) -> Outcome:
        """Of all samples, with the settings that the outer training rows decide. The inner splits use those too."""
        return self.plan.outcome.with_time_grid(self.outer.train)

    @cached_property
    def data(self) -> LoadedData:
        return self.plan.data.load()

    def inner_folds(self, design: Design) -> list[Fold]:
        if design not in self._inner:
            self._inner[design] = self.plan.resampler.inner(self.outer, design)
        return self._inner[design]

    def truth(self, fold: Fold) -> Outcome:
        return self.outcome.truth(fold.train, fold.test)

    def seed(self, fold: Fold, configuration: Configuration) -> int:
        return derive_seed(self.plan.resampler.seed, fold.split, fold.inner, configuration.algorithm.id)

    def is_order_only(self, fold: Fold, analysis: AnalysisPlan, candidate: Candidate) -> bool:
        """Whether the fit may skip calibration, which is five sixths of an SVM's work."""
        return fold.inner > 0 and has_shortcut(candidate) and analysis in self._choosing_by_order

    @cached_property
    def _choosing_by_order(self) -> set[AnalysisPlan]:
        return {analysis for analysis in self.plan.analyses if chooses_by_order(self.plan, analysis)}

    # What is stored

    def ranking(self, fold: Fold, analysis: AnalysisPlan, ranker: Configuration) -> Entry | None:
        depth, key = RankingJob(analysis, ranker).depth, self._ranking_key(fold, analysis, ranker)
        fit = self.entries.get(key)
        deep_enough = isinstance(fit, RankerFit) and fit.depth >= depth
        return fit if deep_enough else self.entries.get(failed_ranking_key(key, depth))

    def result(self, fold: Fold, analysis: AnalysisPlan, candidate: Candidate) -> Entry | None:
        """The candidate's fit or failure, or its ranking's failure. None if it is still to do."""
        entry = self.entries.get(self._candidate_key(fold, analysis, candidate))
        if entry is None and candidate.ranker:
            ranking = self.ranking(fold, analysis, candidate.ranker)
            return ranking if isinstance(ranking, Failure) else None
        return entry

    def inner_results(self, analysis: AnalysisPlan, candidate: Candidate) -> list[Entry | None]:
        """By inner split. A candidate is out at its first failure, so the list ends there."""
        results = []
        for fold in self.inner_folds(analysis.inner):
            results.append(entry := self.result(fold, analysis, candidate))
            if isinstance(entry, Failure):
                break
        return results

    def prediction(self, fold: Fold, analysis: AnalysisPlan, choice: Choice) -> Prediction | None:
        """None if nothing was chosen, or if a chosen candidate has no fit."""
        entries, kind = [self.result(fold, analysis, candidate) for candidate in choice], self.outcome.prediction_type
        predictions = [kind.unpacked(entry.arrays) for entry in entries if isinstance(entry, LearnerFit)]
        if not choice or len(predictions) < len(choice):
            return None
        return kind.average(predictions, list(choice.values())) if len(predictions) > 1 else predictions[0]

    # What is chosen. These may be asked only once the model's inner fits are all stored.

    def inner_scores(self, analysis: AnalysisPlan, model: Model) -> np.ndarray:
        """Each candidate's mean over the inner splits; NaN if it is out."""
        if (analysis, model) not in self._inner_scores:
            complete: dict[int, list[LearnerFit]] = {}  # by the candidate's place, its fit in each inner split
            for place, candidate in enumerate(model.candidates):
                entries = self.inner_results(analysis, candidate)
                if len(fits := [entry for entry in entries if isinstance(entry, LearnerFit)]) == len(entries):
                    complete[place] = fits
            means = np.full(len(model.candidates), np.nan)
            if complete:
                scores = []
                for number, fold in enumerate(self.inner_folds(analysis.inner)):
                    predictions = [
                        self.outcome.prediction_type.unpacked(fits[number].arrays) for fits in complete.values()
                    ]
                    scores.append(self.truth(fold).scores(analysis.metric, predictions))
                means[list(complete)] = defined_mean(np.array(scores))
            self._inner_scores[analysis, model] = means
        return self._inner_scores[analysis, model]

    def choice(self, analysis: AnalysisPlan, model: Model) -> Choice:
        if (analysis, model) not in self._choices:
            if model.averages:
                choice = self._average(analysis, model)
            else:
                # A final model with one candidate is made even if an inner fit failed.
                chooses = len(model.candidates) > 1 or (model.nested and not self.plan.final)
                best = self._best(analysis, model) if chooses else model.candidates[0]
                choice = {best: 1.0} if best else {}
            self._choices[analysis, model] = choice
        return self._choices[analysis, model]

    def held_out(self, analysis: AnalysisPlan, choice: Choice) -> list[tuple[Outcome, Prediction]]:
        """The truth and the chosen candidates' prediction in each inner split."""
        folds = self.inner_folds(analysis.inner)
        return [(self.truth(fold), found) for fold in folds if (found := self.prediction(fold, analysis, choice))]

    def _best(self, analysis: AnalysisPlan, model: Model) -> Candidate | None:
        best = choosing.best(analysis.metric.sign * self.inner_scores(analysis, model))
        return None if best is None else model.candidates[best]

    def _average(self, analysis: AnalysisPlan, model: Model) -> Choice:
        """Each member takes part with its own best candidate, so that its outer fit serves both."""
        bests = (self._best(analysis, member) for member in model.members)
        picks = list({best.key: best for best in bests if best}.values())
        if not picks:
            return {}
        residuals = [
            np.concatenate([truth.residuals(prediction) for truth, prediction in self.held_out(analysis, {pick: 1.0})])
            for pick in picks
        ]
        weights = choosing.stacking_weights(np.column_stack(residuals), len(self.outer.train))
        return {pick: weight for pick, weight in zip(picks, weights.tolist(), strict=True) if weight}

    # What is needed

    def inner_work(self) -> Iterator[tuple[Fold, list[RankingJob], list[LearnerJob]]]:
        """What each inner split needs, done or not. It is lazy, so as to drop the candidates that fail meanwhile."""
        nested = [(analysis, model) for analysis, model in self.models if model.nested]
        for design in dict.fromkeys(analysis.inner for analysis, _ in nested):
            models = [(analysis, model) for analysis, model in nested if analysis.inner == design]
            jobs = [LearnerJob(analysis, candidate) for analysis, model in models for candidate in model.candidates]
            for fold in self.inner_folds(design):
                rankers = dict.fromkeys((job.analysis, job.candidate.ranker) for job in jobs)
                yield fold, [RankingJob(analysis, ranker) for analysis, ranker in rankers if ranker], jobs
                jobs = [job for job in jobs if not isinstance(self.result(fold, job.analysis, job.candidate), Failure)]

    def outer_rankings(self) -> list[RankingJob]:
        rankers = dict.fromkeys((analysis, ranker) for analysis, model in self.models for ranker in model.rankers)
        return [RankingJob(analysis, ranker) for analysis, ranker in rankers]

    def outer_fits(self) -> list[LearnerJob]:
        """The split that trains on all samples has none, as it has no test rows to predict."""
        models = self.models if len(self.outer.test) else ()
        return [LearnerJob(analysis, chosen) for analysis, model in models for chosen in self.choice(analysis, model)]

    def missing_rankings(self, fold: Fold, jobs: list[RankingJob]) -> dict[Key, RankingJob]:
        """One job for each ranking, at the greatest depth that any analysis needs."""
        missing = sorted(
            (job for job in jobs if not self.ranking(fold, job.analysis, job.ranker)), key=lambda job: job.depth
        )
        return {self._ranking_key(fold, job.analysis, job.ranker): job for job in missing}

    def missing_fits(self, fold: Fold, jobs: list[LearnerJob]) -> dict[Key, LearnerJob]:
        missing = (job for job in jobs if not self.result(fold, job.analysis, job.candidate))
        return {self._candidate_key(fold, job.analysis, job.candidate): job for job in missing}

    def _ranking_key(self, fold: Fold, analysis: AnalysisPlan, ranker: Configuration) -> Key:
        return self._data_key(fold, analysis.ranker_pipeline), ranker.key + self._names_key(ranker)

    def _candidate_key(self, fold: Fold, analysis: AnalysisPlan, candidate: Candidate) -> Key:
        if candidate.learner is None:
            return digest(self.plan.key, self.outer.digest), candidate.key
        ranked_on = analysis.ranker_pipeline.key if candidate.ranker else ""
        names = self._names_key(candidate.learner) or self._names_key(candidate.ranker)
        uncalibrated = "-order" if self.is_order_only(fold, analysis, candidate) else ""
        return self._data_key(fold, analysis.pipeline_for(candidate)), ranked_on + candidate.key + names + uncalibrated

    def _names_key(self, configuration: Configuration | None) -> str:
        return self.plan.data.names_digest if configuration and configuration.algorithm.feature_names else ""

    def _data_key(self, fold: Fold, pipeline: Pipeline) -> str:
        if (fold, pipeline) not in self._data_keys:
            read = [self.plan.data.digests[step.reads] for step in pipeline.steps if step.reads]
            self._data_keys[fold, pipeline] = digest(self.plan.key, self.outer.digest, fold.digest, pipeline.key, read)
        return self._data_keys[fold, pipeline]


def chooses_by_order(task: TaskPlan, analysis: AnalysisPlan) -> bool:
    """Whether the inner loop uses nothing of the predictions but the order in which they put the samples."""
    uses_probabilities = any(model.averages or model.needs_held_out for model in analysis.models)
    # With more classes, a class's probability joins several decision values, and so depends on their calibration.
    return analysis.metric.name in _RANK_METRICS and len(np.unique(task.outcome.values)) == 2 and not uses_probabilities


def has_shortcut(candidate: Candidate) -> bool:
    return candidate.learner is not None and candidate.learner.algorithm.shortcut is not None


def failed_ranking_key(key: Key, depth: int) -> Key:
    """A deeper ranking serves a shallower need, but a failure to go deep says nothing about other depths."""
    return key[0], f"{key[1]}-to-{depth}"


def selection(ranking: RankerFit, candidate: Candidate) -> np.ndarray:
    """The places of the features that the candidate takes from the ranking, best first."""
    assert candidate.ranker is not None
    most = max(ranking.scored, 1) if candidate.ranker.algorithm.only_scored else candidate.count
    return ranking.order[: min(candidate.count, most)]
