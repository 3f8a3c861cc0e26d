"""A new cohort's covariates, checked against those that a model was trained on."""

import numpy as np
import pandas as pd

from harness.data.clinical import find_level
from harness.errors import InputError, listing
from harness.model.folder import SavedModel
from harness.model.record import CovariateRecord
from harness.progress import Progress
from harness.tasks.task import Cohort

# Other units, such as months for years, change a median by more than this factor. Other patients seldom do.
_OTHER_UNITS = 5
_FEWEST_FOR_A_MEDIAN = 5


def model_covariates(
    model: SavedModel, cohort: Cohort, allow_scale_change: bool, progress: Progress
) -> dict[str, np.ndarray]:
    """The covariates by their training names, with levels spelled as in training."""
    columns = {}
    for coding in model.details.covariates:
        name, levels = coding.name, coding.levels
        column = cohort.covariates[name].to_numpy()
        if levels is not None:
            column = np.array(
                [None if pd.isna(value) else find_level(value, levels) or value for value in column], object
            )
            if unseen := sorted(set(column[pd.notna(column)]) - set(levels)):
                progress.warning(f"training saw only {listing(levels)} in '{name}', not {listing(unseen)}.")
        elif column.dtype.kind != "f" and pd.notna(column).any():
            raise InputError(
                f"The covariate '{name}' was a number in training, but holds {listing(pd.unique(column), 4)}.",
                "Write it as numbers, with NA for missing.",
            )
        elif change := _change_of_units(coding, column[pd.notna(column)]):
            if not allow_scale_change:
                raise InputError(change, "Convert it to the units of training, or insist with --allow-scale-change.")
            progress.warning(change)
        columns[name] = column
    return columns


def _change_of_units(coding: CovariateRecord, values: np.ndarray) -> str | None:
    if not len(values):
        return None
    median, trained = float(np.median(values)), float(coding.fill)
    # One patient may lie well outside the usual range, but a cohort's median does not.
    margin = 1 if len(values) >= _FEWEST_FOR_A_MEDIAN else _OTHER_UNITS
    usual = coding.usual or [trained, trained]
    low, high = usual if trained >= 0 else (-usual[1], -usual[0])
    size = median if trained >= 0 else -median
    above = 0 < max(high * margin, abs(trained) * _OTHER_UNITS) < abs(size)
    below = 0 < size < min(low / margin, abs(trained) / _OTHER_UNITS)
    if not (above or below):
        return None
    return (
        f"The covariate '{coding.name}' is not on the scale that the model was trained on: "
        f"its median is {median:g} here and was {trained:g}."
    )
