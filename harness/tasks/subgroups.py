"""The subgroups of --subgroup. They divide the scores, and reach no split, step or model."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from harness.data.clinical import Column
from harness.data.read_log import counted
from harness.data.selection import Selection
from harness.errors import InputError

_MOST_CODES = 10  # a numeric column with more distinct values than this is a measurement
_MOST_LEVELS = 50


def read_subgroups(names: Sequence[str], selection: Selection) -> pd.DataFrame:
    """A categorical column for each name, with a row for each sample. A name may hold a cut-point, as in `age>=65`."""
    subgroups = {}
    for name in names:
        cut = None if selection.clinical.find(name) else re.fullmatch(r"(.+?)\s*([<>]=?)\s*(-?\d*\.?\d+)", name)
        column = selection.column(cut[1] if cut else name, "--subgroup")
        if cut:
            levels = _cut_at(column.numbers(), float(cut[3]), upper_holds_cut=cut[2] in (">=", "<"))
        elif column.is_numeric() and len(column.levels) > _MOST_CODES:
            levels = _cut_at_median(column, selection)
        else:
            levels = _categories(column, selection)
        if missing := int(levels.isna().sum()):
            selection.log.notice(f"{column.name!r} is missing for {counted(missing, 'sample')}, in no subgroup of it.")
        subgroups[name if column.name in subgroups else column.name] = levels
    return pd.DataFrame(subgroups, index=range(len(selection.rows)))


def _cut_at(numbers: np.ndarray, cut: float, upper_holds_cut: bool) -> pd.Categorical:
    names = [f"<{cut:g}", f">={cut:g}"] if upper_holds_cut else [f"<={cut:g}", f">{cut:g}"]
    is_upper = numbers >= cut if upper_holds_cut else numbers > cut
    return pd.Categorical.from_codes(np.where(np.isnan(numbers), -1, is_upper), pd.Index(names))


def _cut_at_median(column: Column, selection: Selection) -> pd.Categorical:
    numbers = column.numbers()
    median = float(f"{np.nanmedian(numbers):.4g}")
    selection.log.notice(
        f"The subgroups of {column.name!r} are divided at its median, {median:g}; "
        f"--subgroup '{column.name}>=N' chooses the cut-point."
    )
    return _cut_at(numbers, median, upper_holds_cut=median > np.nanmin(numbers))


def _categories(column: Column, selection: Selection) -> pd.Categorical:
    values = column.categories(selection.log)
    levels = sorted(set(values[column.present]), key=natural_order)
    if len(levels) > _MOST_LEVELS:
        raise InputError(
            f"--subgroup takes up to {_MOST_LEVELS} values, but {column} has {len(levels):,}.",
            "Name a column with fewer, such as sex, stage or site.",
        )
    return pd.Categorical(values, levels)


def natural_order(level: str) -> str:
    """Stage 2 comes before stage 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), level)
