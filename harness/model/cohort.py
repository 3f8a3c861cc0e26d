"""A new cohort as a saved model's features. Unless it is aligned, no sample affects another's prediction."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from harness.data.genes import gene_means, match_genes
from harness.errors import InputError, listing
from harness.model.covariates import model_covariates
from harness.model.folder import SavedModel
from harness.preprocessing.aligning import FEWEST_TO_ALIGN, Align
from harness.preprocessing.basic import RankWithinSamples, Select
from harness.preprocessing.pipeline import FittedPipeline, Predictors, State
from harness.preprocessing.recipe import MIXED
from harness.preprocessing.scales import (
    COUNTS,
    LINEAR,
    LOG,
    MOST_SHIFT_IN_OTHER_UNITS,
    Reference,
    on_log_scale,
    scale_of,
)
from harness.progress import Progress
from harness.tasks.task import Cohort

# A step that reads a sample's whole profile needs nearly all of it, or else many genes from outside the model's panel.
_NEARLY_ALL, _MANY_GENES, _LEAST_SHARE_OF_OTHERS = 0.9, 1000, 0.25
_FEWEST_SAMPLES_FOR_ABSENCE = 5  # in fewer, a gene that is listed but blank is an ordinary gap
_KIND = {COUNTS: "counts", LINEAR: "linear", LOG: "log values", MIXED: "of several kinds"}
_SCALE_THAT_NEEDS = {"counts": COUNTS, "log": LINEAR, "none": LOG}


@dataclass(frozen=True)
class Allowances:
    """What the user has asked for, or insists on."""

    missing_genes: bool = False
    scale_change: bool = False
    align: bool = False
    normalize: str | None = None  # what the cohort's values need, where that is not what training's needed


@dataclass(frozen=True, eq=False)
class ModelInput:
    values: np.ndarray  # features x samples, in the learner's order
    shift: pd.DataFrame  # how far the model's genes lie from their training means, before any aligning


def model_input(model: SavedModel, cohort: Cohort, allowed: Allowances, progress: Progress) -> ModelInput:
    values = _training_genes(model, cohort, allowed, progress)
    places, covariates = np.arange(len(values)), model_covariates(model, cohort, allowed.scale_change, progress)
    data = Predictors(values, places, np.ones(len(places), bool), covariates, batches=cohort.batches)
    normalizing, rest = model.pipeline.parted()
    if len(values):
        data = _normalized(model, normalizing, data, allowed, progress)
    shift = _shift(model, data)
    if len(values):
        data = _aligned(model, normalizing.state(Align), data, allowed, progress)
        if rest.state(RankWithinSamples) is None:  # ranks are the same on any scale
            _check_scale(model, values, data, allowed, progress)
    return ModelInput(rest.apply(data).values, shift)


def _training_genes(model: SavedModel, cohort: Cohort, allowed: Allowances, progress: Progress) -> np.ndarray:
    """The cohort's values of every gene of the training file, NaN where it has none."""
    values = np.full((len(model.genes), len(cohort.samples)), np.nan)
    if not len(values):
        return values
    used = model.features["feature"][model.features["kind"] == "gene"]
    means = model.genes["mean"].to_numpy(), gene_means(cohort.expression)
    match = match_genes(model.genes["feature"], cohort.features, means)
    match.require_clear(() if allowed.missing_genes else used)
    for notice in match.notices:
        progress.notice(notice)
    values[match.rows >= 0] = cohort.expression[match.rows[match.rows >= 0]]
    blank = np.isnan(values).all(axis=1)
    absent = blank if len(cohort.samples) >= _FEWEST_SAMPLES_FOR_ABSENCE else match.rows < 0
    panel = pd.Index(model.genes["feature"]).get_indexer(used)
    if len(panel):
        _check_panel(np.isnan(values[panel]), absent[panel], used, cohort, allowed, progress)
    _check_profile(model, blank, panel, progress)
    return values


def _check_panel(
    gaps: np.ndarray, absent: np.ndarray, names: pd.Series, cohort: Cohort, allowed: Allowances, progress: Progress
) -> None:
    cause = f"{absent.sum():,} of the model's {len(names):,} genes are not in the data: {listing(names[absent], 5)}."
    if absent.all():
        raise InputError(
            cause, f"The data has {listing(cohort.features, 3) or 'none'}. Rename them with --feature-map."
        )
    if absent.any() and not allowed.missing_genes:
        raise InputError(
            cause,
            "Train again with --features, naming the genes of this data set. Or rename genes with --feature-map, "
            "or fill in training medians with --allow-missing-genes.",
        )
    if empty := [sample for sample, blank in zip(cohort.samples, gaps.T, strict=True) if blank.all()]:
        progress.warning(f"none of the model's genes has a value for {listing(empty, 5)}, so medians decide for them.")
    if absent.any():
        progress.warning(f"{cause} Their training medians stand in.")
    if count := int(gaps[~absent].sum()):
        progress.notice(f"Missing values filled with training medians: {count:,}.")


def _check_profile(model: SavedModel, blank: np.ndarray, panel: np.ndarray, progress: Progress) -> None:
    """Sequencing depth and ranks come from all of a sample's genes, so a table of the panel alone gives wrong ones."""
    data = Predictors(np.empty((len(blank), 0)), np.arange(len(blank)), np.ones(len(blank), bool))
    for step, state in model.pipeline.steps:
        if not (step.normalizes or step.needs_all_genes or isinstance(step, Select)):
            return
        data = step.apply(state, data)
        present, others = ~blank[data.genes], ~blank[np.setdiff1d(data.genes, panel)]
        if not step.needs_all_genes or not len(others) or present.mean() >= _NEARLY_ALL:
            continue
        what = "ranks each sample's genes" if isinstance(step, RankWithinSamples) else "judges each sample's depth"
        cause = f"The model {what} among {len(present):,} genes, and the data have only {present.sum():,} of them."
        if present.sum() < _MANY_GENES or others.mean() < _LEAST_SHARE_OF_OTHERS:
            raise InputError(
                cause, "Give the samples' whole profiles, or train on a table of just the genes that you measure."
            )
        progress.warning(cause)


def _normalized(
    model: SavedModel, steps: FittedPipeline, data: Predictors, allowed: Allowances, progress: Progress
) -> Predictors:
    trained = model.record["input_scale"]
    scale = _SCALE_THAT_NEEDS.get(allowed.normalize or "", trained)
    if allowed.normalize in (None, "auto") and (allowed.align or trained == MIXED):
        scale = scale_of(data.values)
    if scale == trained or (scale == LOG and not steps.steps):
        return FittedPipeline(tuple(pair for pair in steps.steps if not isinstance(pair[0], Align))).apply(data)
    progress.notice(f"The values are taken as {_KIND[scale]}, where training's were {_KIND[trained]}.")
    kept = np.flatnonzero(model.genes["normalized_mean"].notna())
    return replace(data, values=on_log_scale(data.values, scale)[kept], genes=kept)


def _shift(model: SavedModel, data: Predictors) -> pd.DataFrame:
    reference, means = _reference(model, data), gene_means(data.values)
    table = pd.DataFrame({"feature": model.genes["feature"].to_numpy()[data.genes], "training_mean": reference.mean})
    spread = np.where(reference.sd > 0, reference.sd, np.nan)
    table = table.assign(cohort_mean=means, shift=(means - reference.mean) / spread)
    return table[table["feature"].isin(model.features["feature"])]


def _aligned(
    model: SavedModel, aligned: State | None, data: Predictors, allowed: Allowances, progress: Progress
) -> Predictors:
    """`aligned` is what training learned of its own batches, if it had any."""
    seen = aligned["batches"] if aligned else []
    batches = np.full(data.values.shape[1], "", object) if data.batches is None else data.batches
    if allowed.align:
        _require_enough_samples([batch for batch in batches if batch not in seen])
        progress.notice("The cohort is aligned to the training samples by ComBat, from its own values and no outcome.")
    elif aligned:  # batches that training saw still get the correction that it learned
        batches = np.array([batch if batch in seen else None for batch in batches], object)
    else:
        return data
    reference = _reference(model, data)
    state = aligned or {"mean": reference.mean, "sd": np.nan_to_num(reference.sd), "batches": []}
    return Align().apply(state, replace(data, batches=batches))


def _require_enough_samples(batches: list[str | None]) -> None:
    for batch, size in Counter(batches).items():
        if batch is None:
            raise InputError(f"{size} samples have no batch.", "Fill in their batch, or leave them out with --keep.")
        if size < FEWEST_TO_ALIGN:
            raise InputError(
                f"Aligning takes at least {FEWEST_TO_ALIGN} samples, and {repr(batch) if batch else 'the cohort'} has "
                f"{size}: with fewer, it would remove the differences between patients.",
                "Give more samples of the same platform, or train with --scale rank, which needs no aligning.",
            )


def _reference(model: SavedModel, data: Predictors) -> Reference:
    mean, sd = (model.genes[column].to_numpy()[data.genes] for column in ("normalized_mean", "normalized_sd"))
    return Reference(mean, sd, tuple(model.record["sample_sizes"]))


def _check_scale(
    model: SavedModel, read: np.ndarray, data: Predictors, allowed: Allowances, progress: Progress
) -> None:
    reference = _reference(model, data)
    difference = reference.difference(data.values)
    as_in_training = not allowed.align and allowed.normalize in (None, "auto")
    raw = Reference(model.genes["mean"].to_numpy(), model.genes["sd"].to_numpy())
    if as_in_training and (trained := model.record["input_scale"]) in (COUNTS, LINEAR):
        not_counts = trained == COUNTS and scale_of(read) == LINEAR
        if raw.were_logged(read):
            difference = f"they look like logarithms, where training's were {_KIND[trained]}"
        elif not_counts and (moved := reference.difference(data.values, MOST_SHIFT_IN_OTHER_UNITS)):
            difference = f"they look like TPM or FPKM, where training's were counts; {moved}"
    if not difference:
        return
    if not allowed.scale_change:
        raise InputError(
            f"The data are not on the scale that the model was trained on: {difference}.",
            "Give the same measure as in training. For a cohort from another platform, add --align (or --batch COL, "
            "for several). If only a logarithm differs, use --log2, --no-log2 or --normalize. --allow-scale-change "
            "predicts regardless.",
        )
    progress.warning(f"the data are on another scale than in training: {difference}.")
