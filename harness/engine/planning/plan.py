"""A study checked against its data and the installed algorithms. Fits are not listed: there can be millions."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property

from harness.data.readers import hashes_of
from harness.digests import derive_seed, digest
from harness.engine.planning import candidates
from harness.engine.planning.added import Added, added_analyses, companion_analysis, with_added
from harness.engine.planning.analysis_plan import AnalysisPlan
from harness.engine.planning.candidates import Lineup, Model
from harness.engine.planning.resampling import (
    ALL_SAMPLES,
    Design,
    Resampler,
    check_inner_splits,
    check_metric,
    check_outer_splits,
)
from harness.engine.planning.task_data import MatrixCache, TaskData
from harness.errors import InputError, did_you_mean, listing
from harness.evaluation.permutation import permuted
from harness.option_types import map_paths
from harness.options import BASELINE, NO_RANKER, Analysis, Study
from harness.outcomes import METRICS
from harness.outcomes.base import Outcome
from harness.preprocessing.recipe import Recipe, RecipeOptions, recipe_for
from harness.progress import Progress
from harness.tasks.load import load_task
from harness.tasks.quality import quality_warnings
from harness.workers.manifest import Algorithm
from harness.workers.registry import Registry

# Raise this when a change to a step, to seeding or to what workers get makes stored fits stale.
METHOD_VERSION = 4
SIMILARITY_DEPTH = 100
_MOST_TASKS_DESCRIBED = 10  # With more, their routine notices would bury the warnings.


@dataclass(frozen=True, eq=False)
class TaskPlan:
    data: TaskData
    resampler: Resampler
    analyses: tuple[AnalysisPlan, ...]
    final: bool = False

    @property
    def name(self) -> str:
        return self.data.task.name

    @property
    def outcome(self) -> Outcome:
        return self.resampler.outcome

    @property
    def has_rankers(self) -> bool:
        return any(model.ranker for analysis in self.analyses for model in analysis.models)

    @property
    def splits(self) -> range:
        if self.final:
            return range(ALL_SAMPLES, ALL_SAMPLES + 1)
        return range(1, max(analysis.splits for analysis in self.analyses) + 1)

    @cached_property
    def key(self) -> str:
        """A hash of what all its fits depend on. Which class is called positive decides scores, but no fit."""
        groups = self.resampler.groups
        known = [self.outcome.kind, self.outcome.values.tolist(), None if groups is None else groups.tolist()]
        return digest(METHOD_VERSION, self.data.genes_digest, known, self.resampler.seed, self.outcome.grid_settings)

    @property
    def folder(self) -> str:
        """Where the store keeps them."""
        return self.key[:20]

    def shuffled(self, permutation: int) -> "TaskPlan":
        seed = derive_seed(self.resampler.seed, "permutation", permutation)
        outcome = permuted(self.outcome, self.resampler.groups, seed)
        return replace(self.reported(), resampler=replace(self.resampler, outcome=outcome))

    def reported(self) -> "TaskPlan":
        """With only the analyses that have rows in the tables of scores."""
        analyses = tuple(plan for plan in self.analyses if plan.role.is_reported)
        return self if analyses == self.analyses else replace(self, analyses=analyses)


@dataclass(frozen=True)
class Plan:
    study: Study
    tasks: tuple[TaskPlan, ...]
    algorithms: tuple[Algorithm, ...]
    list_hashes: dict[str, str] = field(default_factory=dict)  # of the files of --features and --signature

    @property
    def input_hashes(self) -> dict[str, str]:
        of_data = {file: sha for task in self.tasks for file, sha in task.data.task.input_hashes.items()}
        return of_data | self.list_hashes

    def with_permutations(self) -> Iterator[TaskPlan]:
        for task in self.tasks:
            yield task
            yield from (task.shuffled(number) for number in range(1, self.study.permutations + 1))


def plan_study(
    study: Study, registry: Registry, progress: Progress, check_quality: bool = True, final: bool = False
) -> Plan:
    """Raises InputError for anything that can be found before a fit. A `final` plan trains on all samples, once."""
    planner = _Planner(study, registry, final)
    planner.check_names_exist()
    tasks, matrices, routine = [], MatrixCache(), progress
    if len(study.tasks) > _MOST_TASKS_DESCRIBED:
        progress.notice(f"Reading {len(study.tasks):,} tasks. The report and run.json will say how each was read.")
        routine = Progress()
    for spec in study.tasks.values():
        task = load_task(spec)
        prefix = f"{task.name}: " if len(study.tasks) > 1 else ""
        for notice in task.notices:
            routine.notice(prefix + notice)
        design = study.resampling
        resampler = Resampler(
            task.outcome, task.groups, task.cohorts, study.seed, design.train_proportion, design.folds
        )
        split_warnings = [] if final else check_outer_splits(resampler, task.name)
        for warning in quality_warnings(task) if check_quality else ():
            progress.warning(prefix + warning)
        data = TaskData.of(spec, task, matrices, keep_matrix=len(study.tasks) == 1)
        analyses, recipes = [], dict[RecipeOptions, Recipe]()
        for analysis in study.analyses.values():
            if reason := planner.why_not(analysis, data):
                if len(study.tasks) == 1:
                    raise InputError(f"The analysis '{analysis.name}' cannot run: {reason[0]}.", reason[1])
                progress.notice(f"{prefix}the analysis '{analysis.name}' is left out: {reason[0]}.")
                continue
            wanted = RecipeOptions.of(
                spec, normalize=analysis.normalize, scale=analysis.scale, features=analysis.features
            )
            if wanted not in recipes:
                recipes[wanted] = recipe_for(task, wanted)
            analyses.append(planner.analysis(analysis, data, resampler, recipes[wanted]))
        for notice in dict.fromkeys(notice for recipe in recipes.values() for notice in recipe.notices):
            routine.notice(prefix + notice)
        for warning in dict.fromkeys(warning for recipe in recipes.values() for warning in recipe.warnings):
            progress.warning(prefix + warning)
        if not analyses:
            raise InputError(f"No analysis suits the task '{task.name}'.", "Add one that does, or remove the task.")
        if not final:
            check_metric(resampler, analyses[0].metric, analyses[0].splits, task.name)
            for warning in split_warnings:  # only now, as they are beside the point if the design is refused
                progress.warning(prefix + warning)
            for added in added_analyses(study, task, analyses):
                analyses.append(planner.added(added, data, resampler))
            found = {plan.name: plan.signature.notice(plan.name) for plan in analyses if plan.signature}
            for name in study.signature:
                progress.notice(prefix + found.get(name, f"No gene of the signature '{name}' is in the data."))
        tasks.append(TaskPlan(data, resampler, tuple(analyses), final))
    planner.check_names_are_used()
    study = with_added(study, (analysis for task in tasks for analysis in task.analyses))
    return Plan(study, tuple(tasks), planner.algorithms(), _list_hashes(study, final))


def _list_hashes(study: Study, final: bool) -> dict[str, str]:
    lists = [section.features for sections in (study.tasks, study.analyses) for section in sections.values()]
    hashes: dict[str, str] = {}
    map_paths([lists, {} if final else study.signature], lambda path: hashes.update(hashes_of(path)))
    return hashes


def plan_companion(final: Plan, registry: Registry) -> Plan | None:
    """The final plan of the clinical-only model that goes with a model of genes and covariates."""
    [task] = final.tasks
    if (analysis := task.analyses[-1]).predictors != "both":
        return None
    planner = _Planner(final.study, registry, final=True)
    companion = planner.analysis(companion_analysis(analysis.options), task.data, task.resampler, analysis.recipe)
    return replace(final, tasks=(replace(task, analyses=(companion,)),), algorithms=planner.algorithms())


class _Planner:
    """Remembers what tasks have in common: with hundreds of them, most share their list of models."""

    def __init__(self, study: Study, registry: Registry, final: bool) -> None:
        self.study, self.registry, self.final = study, registry, final
        self._lineups: dict[tuple[Analysis, str], Lineup] = {}
        self._models: dict[tuple[object, ...], tuple[Model, ...]] = {}

    def check_names_exist(self) -> None:
        """A mistyped name is found before any file is read."""
        for analysis in self.study.analyses.values():
            for role, patterns in (("learner", analysis.algorithms), ("ranker", analysis.rankers)):
                for pattern in (pattern for pattern in patterns if pattern not in (BASELINE, NO_RANKER)):
                    self.registry.matching(pattern, role)
            if analysis.metric and analysis.metric not in METRICS:
                raise InputError(
                    f"There is no metric '{analysis.metric}'. {did_you_mean(analysis.metric, METRICS)}".strip(),
                    f"Choose from {listing(METRICS, 40)}.",
                )

    def lineup(self, analysis: Analysis, outcome: Outcome) -> Lineup:
        key = analysis, outcome.kind
        if key not in self._lineups:
            self._lineups[key] = candidates.lineup(analysis, outcome, self.registry, self.study.seed)
        return self._lineups[key]

    def algorithms(self) -> tuple[Algorithm, ...]:
        firsts = (
            settings[0] for entered in self._lineups.values() for settings in (*entered.learners, *entered.rankers)
        )
        return tuple({first.algorithm.digest: first.algorithm for first in firsts}.values())

    def check_names_are_used(self) -> None:
        ids = {role: sorted({a.id for a in self.algorithms() if a.role == role}) for role in ("learner", "ranker")}
        wanted = [("--control", self.study.control, [BASELINE, *ids["learner"], *ids["ranker"]])]
        for analysis in self.study.analyses.values():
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

    def why_not(self, analysis: Analysis, data: TaskData) -> tuple[str, str] | None:
        """The cause and the remedy, if the analysis does not suit the task."""
        outcome, predictors = data.task.outcome, _predictors(analysis, data)
        entered = self.lineup(analysis, outcome)
        if predictors != "genes" and not data.covariates:
            return "it uses clinical predictors, and none is named", "Name them with --covariate."
        if predictors != "clinical" and not data.genes:
            return "it uses genes, and there are none", "Give --data, or name clinical predictors with --covariate."
        no_learner = not entered.learners and set(analysis.algorithms) != {BASELINE}
        if no_learner or not (entered.rankers or entered.unranked):
            return (
                f"none of its algorithms handles a {outcome.kind} outcome",
                "`harness algorithms` shows those that do.",
            )
        if analysis.metric and analysis.metric not in outcome.metrics:
            return (
                f"{analysis.metric} is no metric for a {outcome.kind} outcome",
                f"Choose from {listing(outcome.metrics, 20)}.",
            )
        return None

    def added(self, added: Added, data: TaskData, resampler: Resampler) -> AnalysisPlan:
        planned = self.analysis(added.options, data, resampler, added.recipe)
        planned = replace(planned, role=added.role, signature=added.signature)
        return replace(planned, pipeline=added.pipeline, scaled_pipeline=added.pipeline) if added.pipeline else planned

    def analysis(self, analysis: Analysis, data: TaskData, resampler: Resampler, recipe: Recipe) -> AnalysisPlan:
        outcome, predictors = data.task.outcome, _predictors(analysis, data)
        entered = self.lineup(analysis, outcome)
        ranked = predictors if analysis.rank_covariates else "genes"
        rankable = (0 if predictors == "clinical" else recipe.genes) + (0 if ranked == "genes" else len(data.coded))
        if not rankable:  # covariates are always kept, so rankers have nothing to choose among
            entered = replace(entered, rankers=[], unranked=True)
        counts = candidates.feature_counts(analysis.num_features, rankable) if entered.rankers else ()
        key = analysis, outcome.kind, counts, (held_out := outcome.needs_held_out(analysis, self.final))
        if key not in self._models:
            baseline, *learned = candidates.models(entered, counts, analysis.combine)
            self._models[key] = (baseline, *(replace(model, needs_held_out=held_out) for model in learned))
        models = self._models[key]

        nested = any(model.nested for model in models)
        iterations = analysis.iterations or (1 if resampler.folds else 10 if nested or analysis.tune else 50)
        inner = Design(analysis.inner_iterations or (1 if analysis.inner_folds else 5), analysis.inner_folds)
        chooses = any(len(model.candidates) > 1 for model in models)
        if held_out and self.final and not (chooses or analysis.inner_iterations or analysis.inner_folds):
            inner = resampler.near_final_design()
        splits, metric = (
            resampler.split_count(iterations),
            outcome.metrics[analysis.metric or next(iter(outcome.metrics))],
        )
        if nested:
            # Without groups or cohorts, all training sets have the same size and balance.
            alike = resampler.groups is None and resampler.cohorts is None
            checked = [ALL_SAMPLES] if self.final else range(1, (resampler.folds or 1 if alike else splits) + 1)
            check_inner_splits(resampler, inner, metric, checked, data.task.name)
        # Comparing rankers needs their top lists, however few features are selected.
        depths = [*filter(None, counts), SIMILARITY_DEPTH if entered.rankers[1:] else 1]
        return AnalysisPlan(
            options=analysis,
            predictors=predictors,
            recipe=recipe,
            pipeline=recipe.pipeline(predictors, "none" if analysis.scale == "auto" else analysis.scale),
            scaled_pipeline=recipe.pipeline(predictors, "standard" if analysis.scale == "auto" else analysis.scale),
            ranker_pipeline=recipe.pipeline(ranked, "rank" if analysis.scale == "rank" else "none"),
            models=models,
            metric=metric,
            iterations=iterations,
            splits=splits,
            inner=inner,
            rankable=rankable,
            depth=min(max(depths), rankable),
        )


def _predictors(analysis: Analysis, data: TaskData) -> str:
    return (
        analysis.predictors[0]
        if analysis.predictors
        else ("genes" if not data.covariates else "both" if data.genes else "clinical")
    )
