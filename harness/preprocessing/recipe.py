"""Which steps each assay of a task gets, and what the user is told of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from harness.data.read_log import counted
from harness.data.readers.gene_lists import find_listed, read_gene_list
from harness.errors import InputError, listing
from harness.options import NO_BATCH, TaskSpec
from harness.outcomes.base import Outcome
from harness.preprocessing.basic import CodeCovariates, Impute, RankWithinSamples, Scale, Select
from harness.preprocessing.batch_plan import plan_batches, plan_cohorts
from harness.preprocessing.normalizing import DropAbsent, LogEachFeature, Normalize
from harness.preprocessing.pipeline import Pipeline, Predictors, Span, Step, fit_step
from harness.preprocessing.thinning import Thin, depth_follows_outcome, libraries_to_thin, size_of_a_read
from harness.tasks.assays import Assay, overruled
from harness.tasks.kinds import COMPOSITION, COUNTS, INTENSITY, LINEAR, side_of_gaps
from harness.tasks.task import Task

# A shorter list of --features is a signature, whose own values would be a poor guide to a sample's depth.
_FEWEST_GENES_FOR_DEPTH = 1000
_FEWEST_GENES_TO_ASK = 20  # a narrower table of whole numbers is measurements, not a sequencing run
_MOST_NEGATIVE_COUNTS = 0.01  # a few, left by a subtraction, do no harm
_FILLS = {"median": "median", "low": "lowest value", "high": "highest value"}


@dataclass(frozen=True)
class AssayRecipe:
    """What is done to one assay."""

    assay: Assay
    steps: tuple[Step, ...]  # those that normalise it
    kept: int  # of its features, as the steps leave them when they are fitted on all samples
    missing: float  # the share of their values that are gaps
    fill: str

    @property
    def span(self) -> Span:
        return self.assay.span

    @property
    def has_size_factors(self) -> bool:
        return any(isinstance(step, Normalize) for step in self.steps)

    @property
    def notice(self) -> str:
        assay, done = self.assay, "They are used as they are"
        if assay.kind.is_linear:
            done = "Each sample is corrected for its depth, and" if self.has_size_factors else "Of each feature,"
            done += " logarithms are taken"
        parts = [
            f"{assay.finding} {done} (--normalize {assay.kind.flag}).",
            f"{self.kept:,} of its {counted(assay.size, 'feature')} are kept.",
        ]
        if self.missing:
            gaps = "zero or missing" if assay.kind == INTENSITY else "missing"
            flag = "median" if self.fill == "median" else "low"
            share = f"{100 * self.missing:.2g}%"
            parts.append(f"{share} of values are {gaps}, and get the feature's {_FILLS[self.fill]} (--impute {flag}).")
        if assay.lacking:
            parts.append(f"It lacks {counted(assay.lacking, 'sample')} of the other assays, which cannot be used.")
        return " ".join(parts)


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


def recipe_for(
    task: Task,
    spec: TaskSpec,
    normalize: Sequence[str] = (),
    ranks_within_samples: bool = False,
    features: Sequence[Path | tuple[str, ...]] | None = None,
) -> Recipe:
    """An analysis's `normalize` overrules the kinds of the task's assays, and its `features` narrow the task's."""
    recipe = Recipe(len(task.features))
    if not task.features:
        return recipe
    listed = _common_genes(recipe, task.features, [*(spec.features or ()), *(features or ())])
    for assay in overruled(task.assays, normalize):
        recipe.assays.append(
            done := _assay_recipe(assay, task.expression[assay.rows], task.outcome, listed, spec.impute)
        )
        recipe.steps += done.steps
        recipe.notices.append(done.notice)
        if any(isinstance(step, Thin) and step.expected for step in done.steps):
            recipe.warnings.append(
                f"Sequencing depth goes with the outcome in {assay.name!r}, and a model could tell shallow libraries "
                "by their noise. Deeper libraries are therefore thinned for training, which costs some precision."
            )
    if task.batches is not None and (spec.aligns_column or (spec.batch != NO_BATCH and not ranks_within_samples)):
        _align(recipe, task, task.batches, spec.batch)
    if listed is not None:
        recipe.genes = len(listed)
        needs_profiles = len(listed) < _FEWEST_GENES_FOR_DEPTH and any(one.has_size_factors for one in recipe.assays)
        recipe.steps.insert(len(recipe.steps) if needs_profiles else 0, Select(listed, listed=True))
    return recipe


def _assay_recipe(
    assay: Assay, values: np.ndarray, outcome: Outcome, listed: tuple[int, ...] | None, impute: str | None
) -> AssayRecipe:
    if assay.kind == COUNTS and assay.is_guessed and not assay.is_wide:
        _refuse_if_depth_matters(assay, values, outcome)
        assay = replace(assay, kind=LINEAR)
    span, steps, kept = assay.span, list[Step](), np.arange(assay.size)
    places = np.arange(assay.start, assay.stop)
    if assay.is_wide and (assay.kind.is_linear or assay.reason == "--log2"):
        spared = tuple(place for place in listed or () if assay.start <= place < assay.stop)
        steps.append(DropAbsent(spared, span=span))
        kept = steps[0].fit(Predictors(values, places, np.empty(0)), outcome)["rows"]
    if assay.kind.is_linear:
        steps += _logarithm_steps(assay, values, outcome)
    if listed is not None:
        kept = np.flatnonzero(np.isin(places, listed))
    gaps = ~(values != 0) | np.isnan(values) if assay.kind == INTENSITY else np.isnan(values)
    missing = float(gaps[kept].mean()) if len(kept) else 0.0
    side = "low" if assay.kind == INTENSITY else side_of_gaps(values) if missing else None
    fill = "median" if impute == "median" else side or impute or "median"
    return AssayRecipe(assay, tuple(steps), len(kept), missing, fill)


def _logarithm_steps(assay: Assay, values: np.ndarray, outcome: Outcome) -> list[Step]:
    span, zeros_are_gaps = assay.span, assay.kind == INTENSITY
    if not (assay.is_wide or assay.kind in (COUNTS, COMPOSITION)):
        return [LogEachFeature(zeros_are_gaps, span=span)]
    if assay.kind == COUNTS and (values < 0).mean() > _MOST_NEGATIVE_COUNTS:
        raise InputError(
            f"The assay {assay.name!r} should hold counts, judging by {assay.reason}, but has many negative values.",
            "Give the raw counts, or say what the values are with --normalize.",
        )
    steps: list[Step] = [Normalize(zeros_are_gaps, span=span)]
    if assay.kind in (COUNTS, LINEAR) and (read := size_of_a_read(values, assay.kind == COUNTS)):
        steps.insert(0, Thin(read, expected=len(libraries_to_thin(values, read, outcome)) > 0, span=span))
    return steps


def _refuse_if_depth_matters(assay: Assay, values: np.ndarray, outcome: Outcome) -> None:
    """In a narrow table of whole numbers, a higher total may be the signal, or only deeper sequencing."""
    if assay.size >= _FEWEST_GENES_TO_ASK and depth_follows_outcome(values, outcome):
        raise InputError(
            f"The {assay.size} features of {assay.name!r} are whole numbers whose total goes with the outcome. If they "
            "are counts, that is sequencing depth and must be removed. If they are measurements, it may be the signal.",
            "Say which they are: --normalize counts, or --normalize log for measurements. "
            f"Among several assays, write --normalize {assay.name}=counts.",
        )


def _align(recipe: Recipe, task: Task, batches: np.ndarray, column: str | None) -> None:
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
                data = data if isinstance(step, Thin) else fit_step(step, data, task.outcome)[1]
            plan = plan_cohorts(data.values, batches, units, task.outcome, assay.name if recipe.assays[1:] else "")
        if plan.step:
            recipe.steps.append(replace(plan.step, span=assay.span))
        recipe.notices += [text for text in plan.notices if text not in recipe.notices]
        recipe.warnings += [text for text in plan.warnings if text not in recipe.warnings]


def _common_genes(
    recipe: Recipe, features: Sequence[str], lists: Sequence[Path | tuple[str, ...]]
) -> tuple[int, ...] | None:
    """The places of the genes that are on every list; None if there is no list."""
    if not lists:
        return None
    common = set.intersection(*(set(_listed_genes(recipe, features, listed)) for listed in lists))
    if not common:
        raise InputError("The lists of `features` have no gene of the data in common.", "Give lists that overlap.")
    recipe.notices.append(f"--features keeps {counted(len(common), 'gene')}.")
    return tuple(sorted(common))


def _listed_genes(recipe: Recipe, features: Sequence[str], listed: Path | tuple[str, ...]) -> tuple[int, ...]:
    """The places of the genes of --features, in every assay that has them."""
    names, label = (read_gene_list(listed), str(listed)) if isinstance(listed, Path) else (listed, "the list")
    found = find_listed(names, features)
    if not found and isinstance(listed, Path):  # another cohort's matrix may name its genes along the top
        found = find_listed(across := read_gene_list(listed, across=True), features)
        names = across if found else names
    if not found:
        raise InputError(
            f"No gene of {label} (--features) is in the data: it has {listing(names, 3)}, "
            f"and the data have {listing(features, 3)}.",
            "Use the data's names, or rename the data's genes with --feature-map.",
        )
    places = tuple(sorted({place for matches in found.values() for place in matches}))
    if absent := [name for name in names if name not in found]:
        text = f"{len(absent):,} of the {len(names):,} genes of {label} are not in the data: {listing(absent, 5)}."
        (recipe.warnings if len(names) < _FEWEST_GENES_FOR_DEPTH else recipe.notices).append(text)
    return places
