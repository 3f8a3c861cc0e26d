"""A task's preprocessing: its assays' steps, aligning and --features in their order, and the pipelines made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from harness.data.read_log import ReadLog
from harness.options import NO_BATCH, TaskSpec
from harness.preprocessing.assay_recipe import AssayRecipe, assay_recipe
from harness.preprocessing.basic import CodeCovariates, Impute, RankWithinSamples, Scale, Select
from harness.preprocessing.batch_plan import plan_batches, plan_cohorts
from harness.preprocessing.listed_genes import LONG_LIST, GeneList, genes_on_every_list
from harness.preprocessing.pipeline import Pipeline, Predictors, Step, fit_step
from harness.preprocessing.thinning import Thin
from harness.tasks.assays import overruled
from harness.tasks.task import Task


@dataclass(frozen=True, kw_only=True)
class RecipeOptions:
    """The options that decide a recipe. Analyses that agree in them share one."""

    normalize: tuple[str, ...]  # an analysis's, which overrule the kinds of the task's assays
    ranks_within_samples: bool
    gene_lists: tuple[GeneList, ...]  # a gene must be on all of them
    impute: str | None
    batch: str | None

    @classmethod
    def of(
        cls,
        spec: TaskSpec,
        *,
        normalize: Sequence[str] = (),
        scale: str = "none",
        features: Sequence[GeneList] | None = None,
    ) -> Self:
        """The keywords are an analysis's options."""
        return cls(
            normalize=tuple(normalize),
            ranks_within_samples=scale == "rank",
            gene_lists=(*(spec.features or ()), *(features or ())),
            impute=spec.impute,
            batch=spec.batch,
        )


@dataclass(eq=False)
class Recipe:
    """What is done to a task's genes before any analysis, and what the user is told of it."""

    genes: int  # how many are on offer, before those that are nearly always absent are left out
    assays: list[AssayRecipe] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)  # of all assays: normalising, aligning and --features
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def pipeline(self, predictors: str, scale: str = "none") -> Pipeline:
        """`predictors` is "genes", "clinical" or "both"."""
        steps: list[Step] = [Select()]
        if predictors != "clinical":
            ranking = [RankWithinSamples(span=assay.span) for assay in self.assays] if scale == "rank" else []
            imputing = [Impute(assay.missing > 0, assay.fill, span=assay.span) for assay in self.assays]
            steps = [*self.steps, *ranking, *imputing]
        if predictors != "genes":
            steps.append(CodeCovariates())
        if scale != "none":
            steps.append(Scale("covariates" if scale == "rank" else scale))
        return Pipeline(tuple(steps), {assay.span: assay.assay.name for assay in self.assays})


def recipe_for(task: Task, options: RecipeOptions) -> Recipe:
    if not task.features:
        return Recipe(genes=0)
    log = ReadLog()
    listed = genes_on_every_list(task.features, options.gene_lists, log)
    recipe = Recipe(genes=len(listed or task.features), notices=log.notices, warnings=log.warnings)

    for assay in overruled(task.assays, options.normalize):
        planned = assay_recipe(assay, task.expression[assay.rows], task.outcome, listed, options.impute)
        recipe.assays.append(planned)
        recipe.steps += planned.steps
        recipe.notices.append(planned.notice)
        if any(isinstance(step, Thin) and step.expected for step in planned.steps):
            recipe.warnings.append(
                f"Sequencing depth goes with the outcome in {assay.name!r}, and a model could tell shallow libraries "
                "by their noise. Deeper libraries are therefore thinned for training, which costs some precision."
            )

    # Ranks within samples need no aligning, so with them only --batch asks for it.
    wants_aligning = options.batch != NO_BATCH and (options.batch is not None or not options.ranks_within_samples)
    if task.batches is not None and wants_aligning:
        _add_aligning(recipe, task, task.batches, options.batch)

    if listed is not None:
        # Selecting first saves time, but a short list must wait until size factors are taken from whole profiles.
        selects_last = len(listed) < LONG_LIST and any(planned.has_size_factors for planned in recipe.assays)
        recipe.steps.insert(len(recipe.steps) if selects_last else 0, Select(listed, listed=True))
    return recipe


def _add_aligning(recipe: Recipe, task: Task, batches: np.ndarray, column: str | None) -> None:
    """The batches of a `column` are always aligned. Cohorts are aligned only in the assays in which they differ."""
    units = task.groups if task.cohorts is None else task.cohorts
    for planned in recipe.assays:
        assay = planned.assay
        if column:
            plan = plan_batches(column, batches, units, task.outcome)
        else:
            places = np.arange(assay.start, assay.stop)
            data = Predictors(task.expression[assay.rows], places, np.ones(len(task.features), bool))
            for step in planned.steps:  # fitted on all samples for this decision alone, and without thinning
                if not isinstance(step, Thin):
                    _, data = fit_step(step, data, task.outcome)
            name = assay.name if len(recipe.assays) > 1 else ""
            plan = plan_cohorts(data.values, batches, units, task.outcome, name)
        if plan.step:
            recipe.steps.append(replace(plan.step, span=assay.span))
        recipe.notices += [text for text in plan.notices if text not in recipe.notices]
        recipe.warnings += [text for text in plan.warnings if text not in recipe.warnings]
