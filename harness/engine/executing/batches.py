"""The work that a study still needs, in batches: what an executor is given, and what a dry run counts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from harness.engine.planning.candidates import Model
from harness.engine.planning.plan import Plan, TaskPlan
from harness.engine.planning.resampling import Design, Fold
from harness.engine.split import LearnerJob, RankingJob, Split
from harness.engine.storing.entries import Entry, Failure, Key
from harness.engine.storing.store import Store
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


@dataclass(frozen=True, eq=False)
class Batch:
    """One outer split of one task, or the part of it that `Split` is limited to."""

    plan: TaskPlan
    split: int
    part: frozenset[str] | None
    stored: int
    pending: int  # an upper bound: analyses may turn out to choose the same candidate
    plugins: frozenset[Plugin]  # those that the pending fits need


def batches(plan: Plan, store: Store, retry: Retry) -> Iterator[Batch]:
    for task in plan.with_permutations():
        for number in task.splits:
            yield batch(task, number, None, store, retry)


def batch(task: TaskPlan, number: int, part: frozenset[str] | None, store: Store, retry: Retry) -> Batch:
    if part is None and not task.final and not store.has(task.folder):
        active = tuple(
            (a.models, a.pipeline.key + a.scaled_pipeline.key, a.ranker_pipeline.key, a.inner)
            for a in task.analyses
            if number <= a.splits
        )
        return Batch(task, number, None, 0, *_all_fits(active))
    split = Split(task, number, part)
    split.entries = retry.kept(store.read(split.partition, with_rankings=False))
    return Batch(task, number, part, *_count(split))


def _count(split: Split) -> tuple[int, int, frozenset[Plugin]]:
    stored: set[Key] = set()
    pending: dict[object, Plugin | None] = {}

    def note(fold: Fold, rankings: list[RankingJob], learners: list[LearnerJob]) -> None:
        stored.update(fit.key for job in rankings if (fit := split.ranking(fold, job.analysis, job.ranker)))
        stored.update(fit.key for job in learners if (fit := split.result(fold, job.analysis, job.candidate)))
        for key, ranking in split.missing_rankings(fold, rankings).items():
            pending[key] = ranking.ranker.algorithm.plugin
        for key, job in split.missing_fits(fold, learners).items():
            pending[key] = job.candidate.learner.algorithm.plugin if job.candidate.learner else None

    for work in split.inner_work():
        note(*work)
    decided = []
    for analysis, model in split.models:
        if model.nested and pending and not all(all(split.inner_results(analysis, c)) for c in model.candidates):
            if not model.members:  # a combined model uses its members' outer fits
                pending[analysis, model] = _plugin(model)
        elif len(split.outer.test):
            decided += [LearnerJob(analysis, candidate) for candidate in split.choice(analysis, model)]
    note(split.outer, split.outer_rankings(), decided)
    return len(stored), len(pending), frozenset(filter(None, pending.values()))


@lru_cache(maxsize=32)
def _all_fits(analyses: tuple[tuple[tuple[Model, ...], str, str, Design], ...]) -> tuple[int, frozenset[Plugin]]:
    """What `_count` would find in an empty store, by arithmetic."""
    per_fold: dict[Design | None, set[object]] = defaultdict(set)
    plugins = set()
    for models, pipeline, ranker_pipeline, inner in analyses:
        for model in models:
            fits = {
                (
                    c.learner and pipeline,
                    c.ranker and ranker_pipeline,
                    c.learner and c.learner.key,
                    c.ranker and c.ranker.key,
                    c.count,
                )
                for c in model.candidates
            }
            rankings = {(ranker_pipeline, ranker.key) for ranker in model.rankers}
            if not model.members:
                per_fold[None] |= rankings | ({(pipeline, ranker_pipeline, model)} if model.nested else fits)
            if model.nested:
                per_fold[inner] |= fits | {(ranker_pipeline, c.ranker.key) for c in model.candidates if c.ranker}
            plugins |= {_plugin(model), *(ranker.algorithm.plugin for ranker in model.rankers)}
    total = sum(len(fits) * (design.count if design else 1) for design, fits in per_fold.items())
    return total, frozenset(filter(None, plugins))


def _plugin(model: Model) -> Plugin | None:
    learner = model.candidates[0].learner
    return learner.algorithm.plugin if learner else None
