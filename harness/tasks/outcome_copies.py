"""Columns that hold the outcome in another coding or in other units, as tables that hold the outcome often have."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from harness.data.account import Account
from harness.data.cells import parse_cells, strings
from harness.data.clinical import Column
from harness.data.features import Expression
from harness.outcomes.base import Outcome

_LEAST_VALUES = 12  # with fewer distinct values, one of 60,000 genes can follow them by chance
_LEAST_STEPS = 3  # times that a copy rises; whole years rise less often than days
_SCREENED = 40  # values that rule out nearly all genes, before all are compared


def without_outcome_copies(
    expression: Expression, outcome: Outcome, columns: Iterable[Column], account: Account
) -> Expression:
    values = expression.values
    found = [_recodings(values, outcome.strata)]
    for column in columns:
        if len(column.levels) < _LEAST_VALUES:
            found.append(_recodings(values, pd.factorize(column.values, use_na_sentinel=False)[0]))
        else:
            found.append(_rescalings(values, parse_cells(strings(column.values))[0]))
    copies = np.unique(np.concatenate(found))
    if not copies.size or copies.size == len(values):
        return expression
    names = (expression.features[at] for at in copies)
    account.leave_out("features", "of being the outcome in another coding or unit", names)
    kept = np.setdiff1d(np.arange(len(values)), copies)
    return Expression(tuple(expression.features[at] for at in kept), values[kept])


def _recodings(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The features that vary, but have one value within each class."""
    _, first, codes = np.unique(classes, return_index=True, return_inverse=True)
    if 2 * len(first) > len(classes):
        return np.empty(0, int)
    copies = np.flatnonzero(np.ptp(values[:, first], axis=1) > 0)
    for sample, code in enumerate(codes):
        cells = values[copies, sample]
        copies = copies[(cells == values[copies, first[code]]) | np.isnan(cells)]
    return copies


def _rescalings(values: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The features that only rise, or only fall, with the numbers. Rounding and logarithms keep that order."""
    distinct, order = np.unique(numbers, return_index=True)
    order = order[~np.isnan(distinct)]
    screened = np.diff(values[:, order[:: len(order) // _SCREENED + 1]])
    copies = np.flatnonzero(~((screened > 0).any(axis=1) & (screened < 0).any(axis=1)))
    steps = np.diff(values[np.ix_(copies, order)])
    rises, falls, known = ((mask).sum(axis=1) for mask in (steps > 0, steps < 0, steps == steps))
    return copies[(rises * falls == 0) & (rises + falls >= _LEAST_STEPS) & (known >= _LEAST_VALUES - 1)]
