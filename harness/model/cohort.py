"""A new cohort as a saved model's features. Unless it is aligned, no sample affects another's prediction."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from harness.data.genes import gene_means
from harness.errors import InputError
from harness.model.covariates import model_covariates
from harness.model.folder import SavedModel, naming
from harness.model.matching import MatchedGenes, matched_genes
from harness.model.migration import MIXED
from harness.preprocessing.aligning import FEWEST_TO_ALIGN, Align
from harness.preprocessing.basic import RankWithinSamples
from harness.preprocessing.pipeline import FittedPipeline, Predictors, apply_step
from harness.preprocessing.scales import MOST_SHIFT_IN_OTHER_UNITS, Reference, on_log_scale
from harness.progress import Progress
from harness.tasks.assays import Assay, undo_logarithm
from harness.tasks.kinds import COUNTS, LOG
from harness.tasks.task import Cohort


@dataclass(frozen=True)
class PredictOptions:
    """What the user has asked for, or insists on."""

    missing_genes: bool = False
    scale_change: bool = False
    align: bool = False


@dataclass(frozen=True, eq=False)
class ModelInput:
    predictors: Predictors  # in the learner's order
    shift: pd.DataFrame  # how far the model's genes lie from their training means, before any aligning


def model_input(model: SavedModel, cohort: Cohort, options: PredictOptions, progress: Progress) -> ModelInput:
    matched = matched_genes(model, cohort, options.missing_genes, progress)
    data = Predictors(
        values=matched.values,
        genes=np.arange(len(model.genes)),
        may_be_missing=np.ones(len(model.genes), bool),
        covariates=model_covariates(model, cohort, options.scale_change, progress),
        batches=cohort.batches,
        assays=tuple(assay.span for assay in model.assays),
    )
    normalizing, rest = model.pipeline.split_after_normalization()
    if len(model.genes):
        data = _normalized(model, normalizing, data, matched, options.align, progress)
    shift = _shift(model, data)
    if len(model.genes):
        data = _aligned(model, normalizing, data, options.align, progress)
        if rest.state(RankWithinSamples) is None:  # ranks are the same on any scale
            for assay, source in zip(model.assays, matched.sources, strict=True):
                _check_scale(model, assay, source, matched.values[assay.rows], data, options, progress)
    return ModelInput(rest.apply(data), shift)


def _normalized(
    model: SavedModel, steps: FittedPipeline, data: Predictors, matched: MatchedGenes, align: bool, progress: Progress
) -> Predictors:
    """Values of another kind than training's are converted if a flag says what they are, or if they will be aligned."""
    steps = FittedPipeline(tuple(pair for pair in steps.steps if not isinstance(pair[0], Align)))
    values, is_old, was_mixed = data.values, model.details.format_version < 3, model.details.input_scale == MIXED
    for assay, source in zip(model.assays, matched.sources, strict=True):
        is_known = source.reason.startswith("--") or was_mixed or (align and not assay.reason.startswith("--"))
        differs = source.kind.is_linear != assay.kind.is_linear or (
            is_old and (source.kind == COUNTS) != (assay.kind == COUNTS)
        )
        if not is_known or not (differs or was_mixed) or (is_old and source.kind == LOG and not steps.steps):
            continue
        trained = "of several kinds" if was_mixed else assay.kind.described
        progress.notice(f"The values are taken as {source.kind.described}, where training's were {trained}.")
        if is_old:  # its steps are left out, but for their choice of genes
            kept = np.flatnonzero(model.genes["normalized_mean"].notna())
            return replace(data, values=on_log_scale(values, source.kind)).take_genes(kept)
        values, read = values.copy(), values[assay.rows]
        values[assay.rows] = undo_logarithm(read) if assay.kind.is_linear else on_log_scale(read, source.kind)
    return steps.apply(replace(data, values=values))


def _shift(model: SavedModel, data: Predictors) -> pd.DataFrame:
    reference, means = _reference(model, data), gene_means(data.values)
    table = model.genes[naming(model.genes)].iloc[data.genes].assign(training_mean=reference.mean, cohort_mean=means)
    table = table.assign(shift=(means - reference.mean) / np.where(reference.sd > 0, reference.sd, np.nan))
    return table[np.isin(data.genes, model.used_genes)]


def _aligned(model: SavedModel, steps: FittedPipeline, data: Predictors, align: bool, progress: Progress) -> Predictors:
    learned = [(step, state) for step, state in steps.steps if isinstance(step, Align)]
    seen = (steps.state(Align) or {}).get("batches", [])
    batches = np.full(data.values.shape[1], "", object) if data.batches is None else data.batches
    if align:
        _require_enough_samples([batch for batch in batches if batch not in seen])
        progress.notice("The cohort is aligned to the training samples by ComBat, from its own values and no outcome.")
    elif learned:  # batches that training saw still get the correction that it learned
        batches = np.array([batch if batch in seen else None for batch in batches], object)
    else:
        return data
    data, reference = replace(data, batches=batches), _reference(model, data)
    for assay in () if learned else model.assays:
        rows = data.rows_of(assay.span)
        state = {"mean": reference.mean[rows], "sd": np.nan_to_num(reference.sd[rows]), "batches": []}
        data = apply_step(Align(span=assay.span), state, data)
    return FittedPipeline(tuple(learned)).apply(data)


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
    return Reference(mean, sd, model.details.sample_sizes)


def _check_scale(
    model: SavedModel,
    assay: Assay,
    source: Assay,
    read: np.ndarray,
    data: Predictors,
    options: PredictOptions,
    progress: Progress,
) -> None:
    data = data.take_genes(data.rows_of(assay.span))
    reference = _reference(model, data)
    difference = reference.difference(data.values)
    raw = Reference(model.genes["mean"].to_numpy()[assay.rows], model.genes["sd"].to_numpy()[assay.rows])
    if not options.align and not source.reason.startswith("--") and assay.kind.is_linear:
        not_counts = assay.kind == COUNTS and source.kind != COUNTS
        if raw.were_logged(read):
            difference = f"they look like logarithms, where training's were {assay.kind.described}"
        elif not_counts and (moved := reference.difference(data.values, MOST_SHIFT_IN_OTHER_UNITS)):
            difference = f"they look like TPM or FPKM, where training's were counts; {moved}"
    if not difference:
        return
    if not options.scale_change:
        raise InputError(
            f"The data are not on the scale that the model was trained on: {difference}.",
            "Give the same measure as in training. For a cohort from another platform, add --align (or --batch COL, "
            "for several). If only a logarithm differs, use --log2, --no-log2 or --normalize. --allow-scale-change "
            "predicts regardless.",
        )
    progress.warning(f"the data are on another scale than in training: {difference}.")
