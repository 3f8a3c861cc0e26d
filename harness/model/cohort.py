"""A new cohort as a saved model's features. Unless it is aligned, no sample affects another's prediction."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from harness.data.genes import gene_means
from harness.errors import InputError
from harness.model import batches
from harness.model.batches import Aligned
from harness.model.covariates import model_covariates
from harness.model.folder import SavedModel, key_columns
from harness.model.gaps import lacking_share
from harness.model.matching import MatchedGenes, matched_genes
from harness.model.migration import MIXED
from harness.model.reference import AssayReference, comparable_steps
from harness.model.scale_change import is_other_kind, likely_cause
from harness.preprocessing.aligning import FEWEST_TO_ALIGN, Align
from harness.preprocessing.pipeline import FittedPipeline, Predictors
from harness.preprocessing.scales import on_log_scale
from harness.progress import Progress
from harness.tasks.assays import undo_logarithm
from harness.tasks.kinds import COUNTS, LOG
from harness.tasks.task import Cohort

_FAR_IN_OTHER_UNITS = 1.5  # times the limit, for a lone sample whose values also look like another kind


@dataclass(frozen=True)
class PredictOptions:
    """What the user has asked for, or insists on."""

    missing_genes: bool = False
    scale_change: bool = False
    align: bool = False
    no_batches: bool = False  # --batch none
    align_unlike: bool = False  # a trial, which aligns what is unlike the training samples and nothing else


@dataclass(frozen=True, eq=False)
class Unlike:
    """Samples that are unlike the training samples in one assay, and were not aligned."""

    samples: np.ndarray  # a mask
    description: str  # of their distance and its likely cause


@dataclass(frozen=True, eq=False)
class ModelInput:
    predictors: Predictors  # in the learner's order
    shift: pd.DataFrame  # how far the model's genes lie from their training means, before any aligning
    distances: np.ndarray  # of each sample from the training samples, after any aligning; 1 is typical
    unusual: np.ndarray
    lacking: np.ndarray  # for each sample, the share of the model's importance that it has no values for
    aligned: list[Aligned]
    unlike: list[Unlike]


def model_input(model: SavedModel, cohort: Cohort, options: PredictOptions, progress: Progress) -> ModelInput:
    """Apply the model's steps. Between normalising and imputing, compare the cohort with training, and align it."""
    matched = matched_genes(model, cohort, options.missing_genes, progress)
    raw = data = Predictors(
        values=matched.values,
        genes=np.arange(len(model.genes)),
        may_be_missing=np.ones(len(model.genes), bool),
        covariates=model_covariates(model, cohort, options.scale_change, progress),
        batches=cohort.batches,
        assays=tuple(assay.span for assay in model.assays),
    )
    may_align = options.align or options.align_unlike
    steps = model.pipeline.steps
    normalizing, _ = model.pipeline.split_after_normalization()
    steps_before_comparing = len(normalizing.steps) if model.details.is_legacy else comparable_steps(model.pipeline)

    if len(model.genes):
        data = _normalized(model, normalizing, data, matched, may_align, progress)
    shift = _shift(model, data)
    data, aligned = _with_batches_aligned(model, data, options, progress)
    data = FittedPipeline(steps[len(normalizing.steps) : steps_before_comparing]).apply(data)

    # Each batch is compared with training in each assay.
    comparisons = [
        (reference, samples)
        for reference in model.references
        for samples in batches.cohorts_of(data, reference.assay, aligned)
    ]
    unlike = [
        (reference, samples)
        for reference, samples in comparisons
        if _is_unlike(model, reference, matched, data, samples)
    ]
    if may_align:
        # Assays and batches that need no aligning are spared it, unless that would leave nothing to align.
        has_no_aligner = model.pipeline.state(Align) is None
        aligns_all = options.align and has_no_aligner and (model.details.is_legacy or not unlike)
        data, newly_aligned = _aligned_to_training(data, comparisons if aligns_all else unlike)
        aligned = aligned + newly_aligned
        unlike = [(reference, samples) for reference, samples in unlike if samples.sum() < FEWEST_TO_ALIGN]
    if options.align and aligned:
        progress.notice("The cohort is aligned to the training samples, from its own values and no outcome.")

    distances, unusual = _distances(model, data)
    return ModelInput(
        predictors=FittedPipeline(steps[steps_before_comparing:]).apply(data),
        shift=shift,
        distances=distances,
        unusual=unusual,
        lacking=lacking_share(model, raw, options.missing_genes),
        aligned=aligned,
        unlike=[
            Unlike(samples, _description(model, reference, matched, data, samples)) for reference, samples in unlike
        ],
    )


def _normalized(
    model: SavedModel, steps: FittedPipeline, data: Predictors, matched: MatchedGenes, align: bool, progress: Progress
) -> Predictors:
    """Values of another kind than training's are converted if a flag says what they are, or if they will be aligned."""
    steps = FittedPipeline(tuple((step, state) for step, state in steps.steps if not isinstance(step, Align)))
    is_legacy, was_mixed = model.details.is_legacy, model.details.input_scale == MIXED
    values = data.values
    for assay, source in zip(model.assays, matched.sources, strict=True):
        differs = source.kind.is_linear != assay.kind.is_linear or (
            is_legacy and is_other_kind(assay.kind, source.kind)
        )
        may_convert = source.is_named_by_flag or (align and not assay.is_named_by_flag)
        if not (was_mixed or (differs and may_convert)):
            continue
        if is_legacy and source.kind == LOG and not steps.steps:
            continue
        trained = "of several kinds" if was_mixed else assay.kind.described
        progress.notice(f"The values are taken as {source.kind.described}, where training's were {trained}.")
        if is_legacy:  # its steps are left out, but for their choice of genes
            kept = np.flatnonzero(model.genes["normalized_mean"].notna())
            return replace(data, values=on_log_scale(values, source.kind)).take_genes(kept)
        given = values[assay.rows]
        values = values.copy()
        values[assay.rows] = undo_logarithm(given) if assay.kind.is_linear else on_log_scale(given, source.kind)
    return steps.apply(replace(data, values=values))


def _shift(model: SavedModel, data: Predictors) -> pd.DataFrame:
    """How far the cohort's mean of each used gene lies from training's, in training's standard deviations."""
    mean, sd = (model.genes[column].to_numpy()[data.genes] for column in ("normalized_mean", "normalized_sd"))
    means = gene_means(data.values)
    table = model.genes[key_columns(model.genes)].iloc[data.genes].assign(training_mean=mean, cohort_mean=means)
    return table.assign(shift=(means - mean) / np.where(sd > 0, sd, np.nan))[np.isin(data.genes, model.used_genes)]


def _with_batches_aligned(
    model: SavedModel, data: Predictors, options: PredictOptions, progress: Progress
) -> tuple[Predictors, list[Aligned]]:
    """By the steps that aligned training's batches, if it had any."""
    aligners = [(step, state) for step, state in model.pipeline.steps if isinstance(step, Align) and state]
    is_legacy, column = model.details.is_legacy, model.details.input.batch
    if options.align and (data.batches is None or not aligners):
        named = np.full(data.values.shape[1], "", object) if data.batches is None else data.batches
        batches.require_enough_samples(named)
        data = replace(data, batches=named)
    if not aligners:
        return data, []
    if data.batches is None:
        cause = f"The model was trained on batches of {column!r} that were aligned, and the data have no such column."
        if not (is_legacy or options.scale_change or options.no_batches):
            raise InputError(
                cause,
                f"Give {column!r} in --clinical, or name another column with --batch. If all samples are of one new "
                "batch, add --align. --batch none predicts from the values as they are.",
            )
        if not options.no_batches:
            progress.warning(cause)
        return data, []
    if is_legacy:
        return batches.with_format_2_steps(aligners, data, options.align)
    return batches.with_training_steps(aligners, data, options.scale_change, progress)


def _is_unlike(
    model: SavedModel, reference: AssayReference, matched: MatchedGenes, data: Predictors, samples: np.ndarray
) -> bool:
    if (likeness := reference.likeness) is None:
        return False
    values, assay = reference.values(data)[:, samples], model.assays[reference.assay]
    if values.shape[1] >= FEWEST_TO_ALIGN:
        return likeness.is_unlike(values)
    # A few samples may share a patient or a subtype, so only their distance counts.
    kind_shows = assay.is_wide or assay.kind == COUNTS
    if kind_shows and is_other_kind(assay.kind, matched.sources[reference.assay].kind):
        return likeness.is_far(values, _FAR_IN_OTHER_UNITS)
    return likeness.is_far(values)


def _aligned_to_training(
    data: Predictors, parts: list[tuple[AssayReference, np.ndarray]]
) -> tuple[Predictors, list[Aligned]]:
    values, aligned = data.values.copy(), []
    for reference, samples in parts:
        if samples.sum() >= FEWEST_TO_ALIGN:
            cells = np.ix_(reference.rows(data), samples)
            aligned.append(Aligned.of(reference.assay, reference.target, reference.values(data), samples))
            values[cells] = reference.target.aligned(values[cells])
    return replace(data, values=values), aligned


def _distances(model: SavedModel, data: Predictors) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's distance, as a geometric mean over the assays, and whether it is unusual in any."""
    logarithms, unusual = {}, np.zeros(data.values.shape[1], bool)
    for reference in model.references:
        if reference.likeness is not None:
            distances = reference.likeness.distances(reference.values(data))
            logarithms[reference.assay] = np.log(np.maximum(distances, np.finfo(float).eps))
            unusual |= distances > reference.likeness.limit
    mean_logarithm = pd.DataFrame(logarithms, index=range(len(unusual)), dtype=float).mean(axis=1).to_numpy()
    return np.exp(mean_logarithm), unusual


def _description(
    model: SavedModel, reference: AssayReference, matched: MatchedGenes, data: Predictors, samples: np.ndarray
) -> str:
    assert reference.likeness is not None
    assay, source = model.assays[reference.assay], matched.sources[reference.assay]
    distance = np.nanmedian(reference.likeness.distances(reference.values(data)[:, samples]))
    means = model.genes["mean"].to_numpy()[assay.rows], gene_means(matched.values[assay.rows][:, samples])
    where = f" in {assay.name!r}" if len(model.assays) > 1 else ""
    cause = likely_cause(assay.kind, source.kind, *means)
    return f"The median distance{where} is {distance:,.1f}, where 1 is typical. {cause}"
