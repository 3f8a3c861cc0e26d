"""Which steps a task gets: from its options, and from what its values turn out to be."""

import itertools
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from harness.data.account import counted
from harness.data.readers.gene_lists import find_listed, read_gene_list
from harness.errors import InputError, listing
from harness.options import NO_BATCH, TaskSpec
from harness.preprocessing.aligning import FEWEST_TO_ALIGN, Align
from harness.preprocessing.basic import CodeCovariates, Impute, RankWithinSamples, Scale, Select
from harness.preprocessing.normalizing import DropUnexpressed, NormalizeCounts, TakeLog, TakeLogByBatch
from harness.preprocessing.pipeline import Pipeline, Step
from harness.preprocessing.scales import COUNTS, LINEAR, LOG, Reference, on_log_scale, scale_of
from harness.preprocessing.thinning import EvenDepth, depth_follows_outcome
from harness.tasks.task import Task

# A shorter list of --features is a signature, whose own counts would be a poor guide to sequencing depth.
_FEWEST_GENES_FOR_DEPTH = 1000
_COMPARED_GENES = 2000
_MOST_COMPARED_COHORTS = 30
MIXED = "mixed"
DESCRIBED = {COUNTS: "counts", LINEAR: "linear amounts", LOG: "logs or ratios"}


@dataclass(eq=False)
class Recipe:
    """What is done to a task's genes before any analysis, and what the user is told of it."""

    genes: int  # how many are on offer, before those that are hardly expressed are left out
    scale: str = LOG  # of the values as they were read
    steps: list[Step] = field(default_factory=list)
    has_gaps: bool = False
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def pipeline(self, predictors: str, scale: str = "none") -> Pipeline:
        """`predictors` is "genes", "clinical" or "both"."""
        steps: list[Step] = [Select()]
        if predictors != "clinical":
            steps = [*self.steps, *[RankWithinSamples()] * (scale == "rank"), Impute(self.has_gaps)]
        if predictors != "genes":
            steps.append(CodeCovariates())
        if scale != "none":
            steps.append(Scale("covariates" if scale == "rank" else scale))
        return Pipeline(tuple(steps))


def recipe_for(task: Task, spec: TaskSpec, normalize: str, ranks_within_samples: bool = False) -> Recipe:
    recipe = Recipe(len(task.features), has_gaps=bool(np.isnan(task.expression).any()))
    if not task.features:
        return recipe
    recipe.scale = scale_of(task.expression)
    batches = sorted(set(task.batches)) if task.batches is not None else []
    scales = dict.fromkeys(batches, recipe.scale)
    if normalize == "auto" and not spec.log2 and not spec.aligns_column:
        scales = {name: scale_of(task.expression[:, task.batches == name]) for name in batches}
    if len(set(scales.values())) > 1:
        recipe.scale, recipe.steps = MIXED, [TakeLogByBatch(scales)]
        found = "; ".join(f"{name}: {DESCRIBED[scale]}" for name, scale in scales.items())
        recipe.notices.append(f"The cohorts' values differ in kind ({found}), so each is brought to a log scale.")
    else:
        _normalize(recipe, task, spec, normalize)
    if spec.aligns_column or (spec.batch != NO_BATCH and not ranks_within_samples):
        _align(recipe, task, spec, scales if normalize != "none" else dict.fromkeys(scales, LOG))
    if spec.features is not None:
        _select(recipe, task, spec.features)
    return recipe


def _normalize(recipe: Recipe, task: Task, spec: TaskSpec, normalize: str) -> None:
    method = {COUNTS: "counts", LINEAR: "log", LOG: "none"}[recipe.scale] if normalize == "auto" else normalize
    negative, filtered = bool((task.expression < 0).any()), "genes that are hardly expressed are left out"
    if spec.log2 and normalize != "none":
        recipe.steps.append(DropUnexpressed())
        recipe.notices.append(f"--log2 takes the place of normalising; {filtered}.")
        return
    if normalize in ("counts", "log"):  # the user knows better what the values are
        recipe.scale = COUNTS if normalize == "counts" else LINEAR
    if method == "counts":
        if negative:
            raise InputError(
                f"--normalize counts was asked for, but the data of task '{task.name}' have negative values.",
                "Leave out --normalize, or give the raw counts.",
            )
        confounded = depth_follows_outcome(task.expression, task.outcome)
        recipe.steps += [EvenDepth(confounded), NormalizeCounts()]
        if confounded:
            recipe.warnings.append(
                "Sequencing depth goes with the outcome, and a model could tell shallow libraries by their noise. "
                "Deeper libraries are therefore thinned to a common depth, which costs some precision."
            )
        done = f"{filtered}, depth is corrected by TMM, and log2 counts per million are used"
    elif method == "log":
        recipe.steps += [TakeLog(negative), DropUnexpressed()]
        done = f"{filtered}, and {'a signed log2' if negative else 'log2(x + 1)'} is taken"
    else:
        done = "they are used as they are"
    found = "look like" if normalize in ("auto", "none") else "are taken as"
    recipe.notices.append(f"The values {found} {DESCRIBED[recipe.scale]}; {done} (--normalize {method}).")


def _align(recipe: Recipe, task: Task, spec: TaskSpec, scales: dict[str, str]) -> None:
    if task.batches is None or len(scales) < 2:
        return
    if spec.aligns_column:
        recipe.notices.append(f"The {len(scales)} batches of {spec.batch!r} are aligned by ComBat.")
    elif difference := _first_difference(task, scales):
        recipe.notices.append(f"The cohorts are aligned by ComBat (--batch none does not), as {difference}.")
    else:
        return
    members = {name: np.flatnonzero(task.batches == name) for name in scales}
    held_out = [
        name for name, rows in members.items() if task.cohorts is not None and len(set(task.cohorts[rows])) == 1
    ]
    recipe.steps.append(Align(new_batches=bool(held_out)))
    if held_out:
        recipe.notices.append("A cohort that is left out is aligned from its own values, without its outcomes.")
    if small := [name for name in held_out if len(members[name]) < FEWEST_TO_ALIGN]:
        recipe.warnings.append(
            f"Aligning takes {FEWEST_TO_ALIGN} samples, so {listing(small)} is tested without being aligned."
        )
    large = {name: task.outcome.take(rows) for name, rows in members.items() if len(rows) >= FEWEST_TO_ALIGN / 2}
    if uniform := [f"'{name}' ({own.summary()})" for name, own in large.items() if not own.is_informative]:
        recipe.warnings.append(
            f"The batch coincides with the outcome in {'; '.join(uniform[:5])}. Aligning cannot tell the two apart, "
            "and removes real differences with the batch's."
        )


def _first_difference(task: Task, scales: dict[str, str]) -> str | None:
    """Why one cohort would fail the scale check of a model that was trained on another; None if none would."""
    if len(set(scales.values())) > 1:
        return "their values differ in kind"
    probe = task.expression[:: len(task.features) // _COMPARED_GENES + 1]
    cohorts = {name: on_log_scale(probe[:, task.batches == name], scales[name]) for name in scales}
    large = (name for name, values in cohorts.items() if values.shape[1] >= FEWEST_TO_ALIGN)
    for trained in itertools.islice(large, _MOST_COMPARED_COHORTS):
        reference = Reference.of(cohorts[trained])
        for name, values in cohorts.items():
            if difference := reference.difference(values):
                return f"'{name}' is not on the scale of '{trained}': {difference}"
    return None


def _select(recipe: Recipe, task: Task, listed: Path | tuple[str, ...]) -> None:
    names, label = (read_gene_list(listed), str(listed)) if isinstance(listed, Path) else (listed, "the list")
    found = find_listed(names, task.features)
    if not found and isinstance(listed, Path):  # another cohort's matrix may name its genes along the top
        found = find_listed(across := read_gene_list(listed, across=True), task.features)
        names = across if found else names
    if not found:
        raise InputError(
            f"No gene of {label} (--features) is in the data: it has {listing(names, 3)}, "
            f"and the data have {listing(task.features, 3)}.",
            "Use the data's names, or rename the data's genes with --feature-map.",
        )
    places = tuple(sorted({place for own in found.values() for place in own}))
    recipe.genes = len(places)
    last = len(places) < _FEWEST_GENES_FOR_DEPTH and any(step.needs_all_genes for step in recipe.steps)
    recipe.steps.insert(len(recipe.steps) if last else 0, Select(places))
    recipe.notices.append(f"--features keeps {counted(len(places), 'gene')}.")
    if absent := [name for name in names if name not in found]:
        text = f"{len(absent):,} of the {len(names):,} genes of {label} are not in the data: {listing(absent, 5)}."
        (recipe.warnings if len(names) < _FEWEST_GENES_FOR_DEPTH else recipe.notices).append(text)
