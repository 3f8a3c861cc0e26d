"""A study checked against its data and the installed algorithms. Fits are not listed: there can be millions."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from harness.data.readers import hashes_of
from harness.digests import derive_seed, digest
from harness.engine.planning.added import added_analyses, companion_analysis, with_added
from harness.engine.planning.analysis_plan import AnalysisPlan
from harness.engine.planning.planner import Planner
from harness.engine.planning.resampling import (
    ALL_SAMPLES,
    Resampler,
    check_metric,
    check_outer_splits,
)
from harness.engine.planning.task_data import MatrixCache, TaskData
from harness.errors import InputError
from harness.evaluation.permutation import permuted
from harness.option_types import map_paths
from harness.options import Study
from harness.outcomes.base import Outcome
from harness.preprocessing.recipe import Recipe, RecipeOptions, recipe_for
from harness.progress import Progress
from harness.tasks.load import load_task
from harness.tasks.quality import quality_warnings
from harness.workers.manifest import Algorithm
from harness.workers.registry import Registry

# Raise this when a change to a step, to seeding or to what workers get makes stored fits stale.
METHOD_VERSION = 4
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
    planner = Planner(study, registry, final)
    planner.check_names_exist()
    tasks, matrices, routine_progress = [], MatrixCache(), progress
    if len(study.tasks) > _MOST_TASKS_DESCRIBED:
        progress.notice(f"Reading {len(study.tasks):,} tasks. The report and run.json will say how each was read.")
        routine_progress = Progress()
    for spec in study.tasks.values():
        task = load_task(spec)
        prefix = f"{task.name}: " if len(study.tasks) > 1 else ""
        for notice in task.notices:
            routine_progress.notice(prefix + notice)
        design = study.resampling
        resampler = Resampler(
            outcome=task.outcome,
            groups=task.groups,
            cohorts=task.cohorts,
            seed=study.seed,
            train_proportion=design.train_proportion,
            folds=design.folds,
        )
        split_warnings = [] if final else check_outer_splits(resampler, task.name)
        if check_quality:
            for warning in quality_warnings(task):
                progress.warning(prefix + warning)
        data = TaskData.of(spec, task, matrices, keep_matrix=len(study.tasks) == 1)
        analyses, recipes = [], dict[RecipeOptions, Recipe]()
        for analysis in study.analyses.values():
            if obstacle := planner.why_not(analysis, data):
                cause, remedy = obstacle
                if len(study.tasks) == 1:
                    raise InputError(f"The analysis '{analysis.name}' cannot run: {cause}.", remedy)
                progress.notice(f"{prefix}the analysis '{analysis.name}' is left out: {cause}.")
                continue
            wanted = RecipeOptions.of(
                spec, normalize=analysis.normalize, scale=analysis.scale, features=analysis.features
            )
            if wanted not in recipes:
                recipes[wanted] = recipe_for(task, wanted)
            analyses.append(planner.analysis(analysis, data, resampler, recipes[wanted]))
        for notice in dict.fromkeys(notice for recipe in recipes.values() for notice in recipe.notices):
            routine_progress.notice(prefix + notice)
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
    planner = Planner(final.study, registry, final=True)
    options = companion_analysis(analysis.options, task.data.task)
    companion = planner.analysis(options, task.data, task.resampler, analysis.recipe)
    return replace(final, tasks=(replace(task, analyses=(companion,)),), algorithms=planner.algorithms())
