"""A new cohort as a saved model's features. Nothing is learned from it, so no sample affects another's prediction."""

import numpy as np
import pandas as pd

from harness.data.clinical import find_level
from harness.data.genes import gene_means, match_genes
from harness.errors import InputError, listing
from harness.model.folder import SavedModel
from harness.preprocessing.pipeline import Predictors
from harness.progress import Progress
from harness.tasks.task import Cohort

# For the median gene: how many training standard deviations its mean may move, and how many times its size may change.
_MOST_SHIFT = 4.0
_MOST_RATIO = 4.0
_FEWEST_VALUES_FOR_RATIO = 20


def model_features(
    model: SavedModel, cohort: Cohort, allow_missing_genes: bool, allow_scale_change: bool, progress: Progress
) -> np.ndarray:
    """Features x samples, in the learner's order, imputed and scaled as in training."""
    is_gene = (model.features["kind"] == "gene").to_numpy()
    training_genes = np.empty((0, len(cohort.samples)))
    if is_gene.any():
        means = model.genes["mean"].to_numpy(), gene_means(cohort.expression)
        match = match_genes(model.genes["feature"], cohort.features, means)
        match.require_clear(() if allow_missing_genes else model.features["feature"][is_gene])
        for notice in match.notices:
            progress.notice(notice)
        training_genes = np.full((len(match.rows), len(cohort.samples)), np.nan)
        training_genes[match.rows >= 0] = cohort.expression[match.rows[match.rows >= 0]]
        used = model.features["feature"][is_gene]
        genes = training_genes[pd.Index(model.genes["feature"]).get_indexer(used)]
        _check_presence(genes, used, cohort, allow_missing_genes, progress)
        if model.record["scale"] != "rank" and (change := _scale_change(model.genes, training_genes)):
            if not allow_scale_change:
                raise InputError(
                    f"The data are not on the scale that the model was trained on: {change}.",
                    "Use --log2 or --no-log2 if that is the difference, train with --scale rank to cross platforms, "
                    "or insist with --allow-scale-change.",
                )
            progress.warning(f"the data are on another scale than in training: {change}.")
    places = np.arange(len(training_genes))
    data = Predictors(training_genes, places, np.ones(len(places), bool), _covariates(model, cohort, progress))
    return model.pipeline.apply(data).values


def _check_presence(genes: np.ndarray, names: pd.Series, cohort: Cohort, allowed: bool, progress: Progress) -> None:
    gaps = np.isnan(genes)
    absent = gaps.all(axis=1)
    # A gene that is listed but blank in a handful of samples is an ordinary gap.
    if len(cohort.samples) < 5:
        absent &= ~names.isin(cohort.features).to_numpy()
    cause = f"{absent.sum():,} of the model's {len(names):,} genes are not in the data: {listing(names[absent], 5)}."
    if absent.all():
        raise InputError(
            cause, f"The data has {listing(cohort.features, 3) or 'none'}. Rename them with --feature-map."
        )
    if absent.any() and not allowed:
        raise InputError(
            cause, "Rename genes with --feature-map, or fill in training medians with --allow-missing-genes."
        )
    if empty := [sample for sample, blank in zip(cohort.samples, gaps.all(axis=0), strict=True) if blank]:
        progress.warning(f"none of the model's genes has a value for {listing(empty, 5)}, so medians decide for them.")
    if absent.any():
        progress.warning(f"{cause} Their training medians stand in.")
    if count := int(gaps[~absent].sum()):
        progress.notice(f"Missing values filled with training medians: {count:,}.")


def _scale_change(training: pd.DataFrame, values: np.ndarray) -> str | None:
    known = ~np.isnan(values)
    usable = known.any(axis=1) & (training["sd"] > 0).to_numpy()
    if not usable.any():
        return None
    mean, sd, values = training["mean"].to_numpy()[usable], training["sd"].to_numpy()[usable], values[usable]
    new_mean = np.nanmean(values, axis=1)
    shift = np.median(np.abs(new_mean - mean) / sd)
    ratio = np.median(np.sqrt(np.nanmean(values**2, axis=1) / (mean**2 + sd**2)))
    resized = known.sum() >= _FEWEST_VALUES_FOR_RATIO and not 1 / _MOST_RATIO < ratio < _MOST_RATIO
    if shift <= _MOST_SHIFT and not resized:
        return None
    return (
        f"the median gene has a mean of {np.median(new_mean):.3g} here and {np.median(mean):.3g} in training, "
        f"has moved by {shift:.1f} standard deviations, and is {ratio:.2g} times as large"
    )


def _covariates(model: SavedModel, cohort: Cohort, progress: Progress) -> dict[str, np.ndarray]:
    """The cohort's covariates, with levels spelled as in training."""
    columns = {}
    for place, coding in enumerate(model.record["covariates"]):
        name, levels, column = coding["name"], coding["levels"], cohort.covariates.iloc[:, place].to_numpy()
        if levels is None and column.dtype.kind != "f" and pd.notna(column).any():
            raise InputError(
                f"The covariate '{name}' was a number in training, but holds {listing(pd.unique(column), 4)}.",
                "Write it as numbers, with NA for missing.",
            )
        if levels is not None:
            column = np.array([None if pd.isna(one) else find_level(one, levels) or one for one in column], object)
            if unseen := sorted(set(column[pd.notna(column)]) - set(levels)):
                progress.warning(f"training saw only {listing(levels)} in '{name}', not {listing(unseen)}.")
        columns[name] = column
    return columns
