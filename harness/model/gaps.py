"""How much of what a model relies on each new sample lacks."""

import numpy as np
import pandas as pd

from harness.model.folder import SavedModel, key_columns
from harness.preprocessing.basic import Impute
from harness.preprocessing.pipeline import Predictors

_FAILED_ASSAY = 0.9  # with more gaps than this, a sample was not measured, whatever a gap means


def lacking_share(model: SavedModel, raw: Predictors, allow_absent: bool) -> np.ndarray:
    """The missing values' share of the model's importance. Genes that the user does without count for nothing."""
    used, samples = model.used_genes, raw.values.shape[1]
    gaps = np.isnan(raw.values[used])
    absent = gaps.all(axis=1) & allow_absent
    for step, _ in model.pipeline.steps:
        if isinstance(step, Impute) and step.fill != "median" and step.span:
            # Here a gap is a value beyond the limit of detection.
            rows = (step.span[0] <= used) & (used < step.span[1]) & ~absent
            gaps[rows] &= gaps[rows].sum(axis=0) > _FAILED_ASSAY * rows.sum()
    blank: dict[str, np.ndarray] = {}
    for coding in model.details.covariates:
        names = [coding.name] if coding.levels is None else [f"{coding.name}={level}" for level in coding.levels]
        blank |= dict.fromkeys(names, pd.isna(raw.covariates[coding.name]))
    coded = [blank[name] for name in model.features["feature"][len(used) :]]
    weights = feature_importance(model)
    weights[: len(used)][absent] = 0
    return weights @ np.vstack([gaps, np.reshape(coded, (len(coded), samples))]) / (weights.sum() or 1)


def feature_importance(model: SavedModel) -> np.ndarray:
    """In the order of the learner's inputs; equal if it is not known."""
    weights = np.zeros(len(model.features))
    if (model.folder / "importance.tsv").exists():  # a model of format 1 has none
        names = key_columns(model.features)
        table = model.features[names].merge(model.table("importance").drop_duplicates(names), how="left", on=names)
        weights = np.nan_to_num(table["importance"].to_numpy(float)).clip(0)
    return weights if weights.any() else np.ones(len(weights))
