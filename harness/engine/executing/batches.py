"""The work that a study still needs, in batches: what an executor is given, and what a dry run counts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from harness.engine.planning.candidates import Candidate, Configuration, Model
from harness.engine.planning.plan import Plan, TaskPlan
from harness.engine.planning.resampling import Design, Fold
from harness.engine.split import LearnerJob, RankingJob, Split, chooses_by_order, has_shortcut
from harness.engine.storing.entries import Entry, Failure, Key
from harness.engine.storing.store import Store
from harness.options import BASELINE
from harness.workers.limits import Limits
from harness.workers.manifest import Plugin


@dataclass(frozen=True)
class Retry:
    """Which stored failures count as not done."""

    limits: Limits
    all_failed: bool = False

    def kept(self, entries: dict[Key, Entry]) -> dict[Key, Entry]:
        return {
            key: entry
            for key, entry in entries.items()
            if not (isinstance(entry, Failure) and (self.all_failed or entry.deserves_retry(self.limits)))
        }


class FitKind(NamedTuple):
    """Fits that take about as long as each other, within a task."""

    algorithm: str
    plugin: Plugin | None = None
    role: str = "learner"
    analysis: str = ""
    inner: bool = False
    count_digits: int = 0  # of the number of features selected; 0 for all


def ranker_kind(analysis: str, ranker: Configuration, inner: bool) -> FitKind:
    return FitKind(ranker.algorithm.id, ranker.algorithm.plugin, "ranker", analysis, inner)


def learner_kind(analysis: str, candidate: Candidate, inner: bool) -> FitKind:
    if candidate.learner is None:
        return FitKind(BASELINE)
    algorithm, count_digits = candidate.learner.algorithm, len(str(candidate.count)) if candidate.ranker else 0
    return FitKind(algorithm.id, algorithm.plugin, "learner", analysis, inner, count_digits)


def fit_kind(job: RankingJob | LearnerJob, fold: Fold) -> FitKind:
    if isinstance(job, RankingJob):
        return ranker_kind(job.analysis.name, job.ranker, inner=fold.inner > 0)
    return learner_kind(job.analysis.name, job.candidate, inner=fold.inner > 0)


class Timing(NamedTuple):
    seconds: float
    memory_bytes: int = 0

    @classmethod
    def of(cls, entry: Entry) -> "Timing":
        """Failures are not timed. Any but a timeout is taken to be quick."""
        if isinstance(entry, Failure):
            return cls(entry.timeout if entry.status == "timeout" else 0.0)
        return cls(entry.train_seconds + entry.predict_seconds, entry.peak_memory_bytes)


@dataclass(frozen=True, eq=False)
class Batch:
    """One outer split of one task, or the part of it that `Split` is limited to."""

    plan: TaskPlan
    split: int
    part: frozenset[str] | None
    fits: Mapping[FitKind, int]  # those pending, at most: analyses may turn out to choose the same candidate
    training_sets: int  # how many of them the pending fits need
    timings: Mapping[FitKind, list[Timing]] = field(default_factory=dict)  # of the stored fits, oldest first

    @property
    def pending(self) -> int:
        return sum(self.fits.values())

    @property
    def stored(self) -> int:
        return sum(map(len, self.timings.values()))

    @property
    def plugins(self) -> set[Plugin]:
        """Those that the pending fits need."""
        return {kind.plugin for kind in self.fits if kind.plugin}


def batches(plan: Plan, store: Store, retry: Retry) -> Iterator[Batch]:
    for task in plan.with_permutations():
        for number in task.splits:
            yield batch(task, number, None, store, retry)


def batch(task: TaskPlan, number: int, part: frozenset[str] | None, store: Store, retry: Retry) -> Batch:
    if part is None and not task.final and not (store.has(task.folder) and store.has(Split(task, number).partition)):
        active = tuple(
            _AnalysisShape(
                analysis.name,
                analysis.models,
                analysis.pipeline.key + analysis.scaled_pipeline.key,
                analysis.ranker_pipeline.key,
                analysis.inner,
                chooses_by_order(task, analysis),
            )
            for analysis in task.analyses
            if number <= analysis.splits
        )
        fits, training_sets = _all_fits(active)
        return Batch(task, number, None, fits, training_sets)
    split = Split(task, number, part)
    split.entries = retry.kept(store.read(split.partition, with_rankings=False))
    return _missing_fits(split, part)


def _missing_fits(split: Split, part: frozenset[str] | None) -> Batch:
    stored: dict[Key, tuple[FitKind, Entry]] = {}
    pending: dict[object, FitKind] = {}
    training_sets = set()

    def note(fold: Fold, rankings: list[RankingJob], learners: list[LearnerJob]) -> None:
        for ranking in rankings:
            if entry := split.ranking(fold, ranking.analysis, ranking.ranker):
                stored[entry.key] = fit_kind(ranking, fold), entry
        for job in learners:
            entry = split.result(fold, job.analysis, job.candidate)
            if entry and not (isinstance(entry, Failure) and entry.depth):  # a ranking's failure is noted above
                stored[entry.key] = fit_kind(job, fold), entry
        for key, ranking in split.missing_rankings(fold, rankings).items():
            pending[key] = fit_kind(ranking, fold)
            training_sets.add(fold)
        for key, job in split.missing_fits(fold, learners).items():
            pending[key] = fit_kind(job, fold)
            training_sets.add(fold)

    for work in split.inner_work():
        note(*work)
    decided = []
    for analysis, model in split.models:
        inner_results = (split.inner_results(analysis, candidate) for candidate in model.candidates)
        if model.nested and pending and not all(map(all, inner_results)):
            if not model.members:  # a combined model uses its members' outer fits
                pending[analysis, model] = learner_kind(analysis.name, _typical(model), inner=False)
        elif len(split.outer.test):
            decided += [LearnerJob(analysis, candidate) for candidate in split.choice(analysis, model)]
    note(split.outer, split.outer_rankings(), decided)
    timings = defaultdict(list)
    for kind, entry in sorted(stored.values(), key=lambda pair: pair[1].finished_at):
        timings[kind].append(Timing.of(entry))
    return Batch(split.plan, split.number, part, Counter(pending.values()), len(training_sets), dict(timings))


def _typical(model: Model) -> Candidate:
    """It stands for the candidate that the inner loop has yet to choose."""
    return model.candidates[len(model.candidates) // 2]


class _AnalysisShape(NamedTuple):
    """What decides the number of an analysis's fits. Most tasks of a large study share it."""

    name: str
    models: tuple[Model, ...]
    pipeline: str
    ranker_pipeline: str
    inner: Design
    by_order: bool


@lru_cache(maxsize=32)
def _all_fits(analyses: tuple[_AnalysisShape, ...]) -> tuple[Counter[FitKind], int]:
    """The fits and the training sets that `_missing_fits` would find in an empty store, by arithmetic."""
    outer: dict[object, FitKind] = {}  # the keys tell fits apart, as the store's would
    inner: dict[Design, dict[object, FitKind]] = defaultdict(dict)
    for name, models, pipeline, ranker_pipeline, design, by_order in analyses:
        for model in models:
            for candidate in model.candidates:
                key = (candidate.learner and pipeline, candidate.ranker and ranker_pipeline, candidate.key)
                if model.nested:
                    inner[design][key, by_order and has_shortcut(candidate)] = learner_kind(name, candidate, inner=True)
                    if ranker := candidate.ranker:
                        inner[design][ranker_pipeline, ranker.key] = ranker_kind(name, ranker, inner=True)
                elif not model.members:
                    outer[key] = learner_kind(name, candidate, inner=False)
            if model.nested and not model.members:
                outer[pipeline, ranker_pipeline, model] = learner_kind(name, _typical(model), inner=False)
            for ranker in model.rankers:
                outer[ranker_pipeline, ranker.key] = ranker_kind(name, ranker, inner=False)
    counts = Counter(outer.values())
    for design, per_fold in inner.items():
        for kind in per_fold.values():
            counts[kind] += design.count
    return counts, 1 + sum(design.count for design in inner)
