"""A study checked against its data and the installed algorithms. Fits are not listed: there can be millions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np

from harness.data.load import load_task
from harness.data.quality import quality_warnings
from harness.data.task import ClassOutcome, Outcome
from harness.digests import derive_seed, digest
from harness.engine.planning import candidates
from harness.engine.planning.candidates import Lineup, Model
from harness.engine.planning.resampling import Design, Resampler, check_inner_splits, check_outer_splits
from harness.engine.planning.study import BASELINE, Analysis, Study, outcome_kind
from harness.engine.planning.task_data import TaskData
from harness.errors import InputError, listing
from harness.evaluation import preprocessing
from harness.evaluation.metrics import DEFAULT_METRIC, METRICS, Metric, metric_names
from harness.evaluation.permutation import permuted
from harness.progress import Progress
from harness.workers.manifest import Algorithm
from harness.workers.registry import Registry

# Raise this when a change to preprocessing, seeding or scoring makes stored fits stale.
METHOD_VERSION = 1
SIMILARITY_DEPTH = 100


@dataclass(frozen=True)
class View:
    """Which predictors a request gets, and how they are scaled."""

    predictors: str
    scale: str = "none"


@dataclass(frozen=True, eq=False)
class AnalysisPlan:
    name: str
    view: View
    ranker_view: View
    models: tuple[Model, ...]
    metric: Metric
    iterations: int
    splits: int
    inner: Design
    rankable: int  # how many features its rankers choose among
    depth: int  # how far a greedy ranker must go


@dataclass(frozen=True, eq=False)
class TaskPlan:
    source: TaskData
    resampler: Resampler
    analyses: tuple[AnalysisPlan, ...]

    @property
    def name(self) -> str:
        return self.source.task.name

    @property
    def outcome(self) -> Outcome:
        return self.resampler.outcome

    @property
    def splits(self) -> range:
        return range(1, max(analysis.splits for analysis in self.analyses) + 1)

    @cached_property
    def key(self) -> str:
        """What all its fits depend on."""
        outcome = self.outcome
        if isinstance(outcome, ClassOutcome):
            values = [outcome.labels, outcome.codes.tolist(), outcome.positive]
        else:
            values = [outcome.time.tolist(), outcome.event.tolist()]
        return digest(METHOD_VERSION, self.source.genes_digest, values, self.resampler.seed)

    @property
    def folder(self) -> str:
        """Where the store keeps them."""
        return self.key[:20]

    def shuffled(self, permutation: int) -> "TaskPlan":
        seed = derive_seed(self.resampler.seed, "permutation", permutation)
        outcome = permuted(self.outcome, self.resampler.groups, seed)
        return replace(self, resampler=replace(self.resampler, outcome=outcome))


@dataclass(frozen=True)
class Plan:
    study: Study
    tasks: tuple[TaskPlan, ...]
    algorithms: tuple[Algorithm, ...]

    def with_permutations(self) -> Iterator[TaskPlan]:
        for task in self.tasks:
            yield task
            yield from (task.shuffled(number) for number in range(1, self.study.permutations + 1))


def plan_study(study: Study, registry: Registry, progress: Progress, check_quality: bool = True) -> Plan:
    """Raises InputError for anything that can be found before a fit."""
    planner = _Planner(study, registry)
    for spec in study.tasks:  # a mistyped name is found before any file is read
        for analysis in study.analyses:
            planner.lineup(analysis, outcome_kind(spec))
    planner.check_names_are_used()
    tasks = []
    for spec in study.tasks:
        task = load_task(spec)
        prefix = f"{task.name}: " if study.tasks[1:] else ""
        for notice in task.notices:
            progress.notice(prefix + notice)
        resampler = Resampler(task.outcome, task.groups, task.cohorts, study.seed, study.train_proportion, study.folds)
        for warning in [*check_outer_splits(resampler, task.name), *(quality_warnings(task) if check_quality else ())]:
            progress.warning(prefix + warning)
        source = TaskData.of(spec, task, keep_matrix=len(study.tasks) == 1)
        analyses = []
        for analysis in study.analyses:
            if reason := planner.why_not(analysis, source):
                if len(study.tasks) == 1:
                    raise InputError(f"The analysis '{analysis.name}' cannot run: {reason[0]}.", reason[1])
                progress.notice(f"{prefix}the analysis '{analysis.name}' is left out: {reason[0]}.")
            else:
                analyses.append(planner.analysis(analysis, source, resampler))
        if not analyses:
            raise InputError(f"No analysis suits the task '{task.name}'.", "Add one that does, or remove the task.")
        tasks.append(TaskPlan(source, resampler, tuple(analyses)))
    return Plan(study, tuple(tasks), planner.algorithms())


class _Planner:
    """Remembers what tasks have in common: with hundreds of them, most share their list of models."""

    def __init__(self, study: Study, registry: Registry) -> None:
        self.study, self.registry = study, registry
        self._lineups: dict[tuple[str, str], Lineup] = {}
        self._models: dict[tuple[object, ...], tuple[Model, ...]] = {}

    def lineup(self, analysis: Analysis, kind: str) -> Lineup:
        if (analysis.name, kind) not in self._lineups:
            self._lineups[analysis.name, kind] = candidates.lineup(analysis, kind, self.registry, self.study.seed)
        return self._lineups[analysis.name, kind]

    def algorithms(self) -> tuple[Algorithm, ...]:
        steps = (steps[0] for entered in self._lineups.values() for steps in (*entered.learners, *entered.rankers))
        return tuple({step.algorithm.digest: step.algorithm for step in steps}.values())

    def check_names_are_used(self) -> None:
        ids = {role: sorted({a.id for a in self.algorithms() if a.role == role}) for role in ("learner", "ranker")}
        wanted = [("--control", self.study.control, [BASELINE, *ids["learner"]])]
        for analysis in self.study.analyses:
            wanted += [("--param", pattern, ids["learner"]) for pattern in analysis.param]
            wanted += [("--ranker-param", pattern, ids["ranker"]) for pattern in analysis.ranker_param]
        for flag, pattern, present in wanted:
            if not any(fnmatchcase(name, pattern) if flag != "--control" else name == pattern for name in present):
                raise InputError(
                    f"{flag} names '{pattern}', which is not in this run.",
                    f"Add it, or choose from {listing(present)}."
                    if present
                    else "Add it with --algorithm or --ranker.",
                )

    def why_not(self, analysis: Analysis, source: TaskData) -> tuple[str, str] | None:
        """The cause and the remedy, if the analysis does not suit the task."""
        kind, predictors = source.task.outcome.kind, _predictors(analysis, source)
        entered = self.lineup(analysis, kind)
        if predictors != "genes" and not source.covariates:
            return "it uses clinical predictors, and none is named", "Name them with --covariate."
        if predictors != "clinical" and not source.genes:
            return "it uses genes, and there are none", "Give --data, or name clinical predictors with --covariate."
        no_learner = not entered.learners and set(analysis.algorithms) != {BASELINE}
        if no_learner or not (entered.rankers or entered.unranked):
            return f"none of its algorithms handles a {kind} outcome", "`harness algorithms` shows those that do."
        if analysis.metric and METRICS[analysis.metric].outcome != kind:
            return (
                f"{analysis.metric} is no metric for a {kind} outcome",
                f"Choose from {listing(metric_names(kind), 20)}.",
            )
        return None

    def analysis(self, analysis: Analysis, source: TaskData, resampler: Resampler) -> AnalysisPlan:
        kind, predictors = source.task.outcome.kind, _predictors(analysis, source)
        entered = self.lineup(analysis, kind)
        ranker_view = View(predictors if analysis.rank_covariates else "genes")
        rankable = 0 if predictors == "clinical" else source.genes
        if ranker_view.predictors != "genes":
            codings = preprocessing.fit_codings(source.covariates, np.arange(len(source.task.samples)))
            rankable += sum(len(coding.feature_names) for coding in codings)
        if not rankable:  # covariates are always kept, so rankers have nothing to choose among
            entered = replace(entered, rankers=[], unranked=True)
        counts = candidates.feature_counts(analysis.num_features, rankable) if entered.rankers else ()
        if (analysis.name, kind, counts) not in self._models:
            self._models[analysis.name, kind, counts] = candidates.models(entered, counts)
        models = self._models[analysis.name, kind, counts]

        nested = any(model.nested for model in models)
        iterations = analysis.iterations or (1 if self.study.folds else 10 if nested or analysis.tune else 50)
        inner = Design(analysis.inner_iterations or (1 if analysis.inner_folds else 5), analysis.inner_folds)
        if nested:
            check_inner_splits(resampler, inner, source.task.name)
        # Comparing rankers needs their top lists, however few features are selected.
        depths = [*filter(None, counts), SIMILARITY_DEPTH if entered.rankers[1:] else 1]
        return AnalysisPlan(
            analysis.name,
            View(predictors, analysis.scale),
            ranker_view,
            models,
            METRICS[analysis.metric or DEFAULT_METRIC[kind]],
            iterations,
            resampler.split_count(iterations),
            inner,
            rankable,
            min(max(depths), rankable),
        )


def _predictors(analysis: Analysis, source: TaskData) -> str:
    return analysis.predictors or ("genes" if not source.covariates else "both" if source.genes else "clinical")
