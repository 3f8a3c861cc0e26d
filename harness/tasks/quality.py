"""Warnings about what would spoil a task's result. Only blatant cases raise one, so that they are taken seriously."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from harness.outcomes.base import Outcome
from harness.tasks.task import Task

_LEAKING_R_SQUARED = 0.6  # share of a class's variance that a category must explain to give the class away
_LEAKING_AUROC, _LEAKING_CORRELATION = 0.97, 0.9  # of a numeric covariate, with a class and with a time or number
_MOST_CATEGORIES = 10  # a numeric covariate with more distinct values is a measurement
_LEAST_GROUP = 5  # samples in a class, for its share of the variance to mean something
_LEAST_FOR_AUROC, _LEAST_FOR_CORRELATION = 8, 10  # fewer samples can fall into order by chance


def quality_warnings(task: Task) -> list[str]:
    return [*task.warnings, *_covariate_warnings(task)]


def _covariate_warnings(task: Task) -> Iterator[str]:
    for name, column in task.covariates.items():
        numeric = column.dtype.kind == "f"
        # Whether a value was recorded at all can tell the outcome, as with a date of death.
        categories = column.isna() if numeric and column.nunique() > _MOST_CATEGORIES else column
        parts = (np.ones(len(column), bool), column.notna().to_numpy())
        explained = max(_adjusted_r_squared(categories.to_numpy()[rows], task.outcome.strata[rows]) for rows in parts)
        if explained > _LEAKING_R_SQUARED or (numeric and _follows_outcome(column, task.outcome)):
            yield (
                f"The covariate {name!r} all but gives the outcome away. "
                "Leave it out unless it is known before the outcome is."
            )
        elif not numeric and column.nunique() > max(_MOST_CATEGORIES, len(column) / 2):
            yield f"The covariate {name!r} has {column.nunique()} categories: are they ids, dates or amounts?"


def _adjusted_r_squared(categories: np.ndarray, classes: np.ndarray) -> float:
    """The largest adjusted R squared with which the categories explain membership of a class."""
    codes = pd.factorize(categories, use_na_sentinel=False)[0]
    table = np.zeros((codes.max() + 1, classes.max() + 1))
    np.add.at(table, (codes, classes), 1)
    count, sizes = len(codes), table.sum(axis=0)
    usable = (sizes >= _LEAST_GROUP) & (sizes <= count - _LEAST_GROUP)
    if not usable.any() or 2 * len(table) > count:
        return 0.0
    within = (table * (1 - table / table.sum(axis=1, keepdims=True))).sum(axis=0)[usable] / (count - len(table))
    return float((1 - within / ((sizes * (1 - sizes / count))[usable] / (count - 1))).max())


def _follows_outcome(column: pd.Series, outcome: Outcome) -> bool:
    """Whether a number all but separates a class from the rest, or follows the survival time or numeric outcome."""
    known = column.notna().to_numpy()
    ranks, outcome = column[known].rank().to_numpy(), outcome.take(np.flatnonzero(known))
    for code in np.unique(outcome.strata):
        members = outcome.strata == code
        inside, outside = members.sum(), (~members).sum()
        if min(inside, outside) >= _LEAST_FOR_AUROC:
            auroc = (ranks[members].mean() - (inside + 1) / 2) / outside  # Mann and Whitney's U / (n1 n2)
            if max(auroc, 1 - auroc) > _LEAKING_AUROC:
                return True
    numbers = outcome.continuous_part
    if numbers is None or len(ranks) < _LEAST_FOR_CORRELATION or not np.ptp(ranks) or not np.ptp(numbers):
        return False
    spearman = np.corrcoef(ranks, pd.Series(numbers).rank())[0, 1]
    return bool(abs(spearman) > _LEAKING_CORRELATION)
