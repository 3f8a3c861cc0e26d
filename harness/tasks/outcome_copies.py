"""Features that are the outcome in another form. A table that holds the outcome beside its genes often has some."""

import math
import re
import shlex
from collections.abc import Iterable

import numpy as np
import pandas as pd

from harness.data.cells import parse_cells, strings
from harness.data.clinical import Column
from harness.data.features import Expression
from harness.data.read_log import ReadLog
from harness.outcomes.base import Outcome

_LEAST_VALUES = 12  # with fewer distinct values, one of 60,000 genes can follow them by chance
_LEAST_STEPS = 3  # times that a copy rises; whole years rise less often than days
_SCREENED = 40  # values that rule out nearly all genes, before all are compared
_FEW = 3  # where more features separate the classes, the classes are simply far apart, as tumour and normal are
_BY_CHANCE = 0.001
_MOST_STEPS = 2.3  # how far neighbouring values lie apart around a cut, in their mean distance; markers leave more
_LEAST_FOR_GAP = 30  # in fewer samples, a good marker can leave no gap either
_MOST_UNDECIDED = 0.1  # of the samples
_STEM = 5  # letters that 'responder' and 'response' share


def without_outcome_copies(
    expression: Expression, outcome: Outcome, columns: Iterable[Column], log: ReadLog
) -> Expression:
    values, columns = expression.values, list(columns)
    found = [_recodings(values, outcome.strata)]
    for column in columns:
        if len(column.levels) < _LEAST_VALUES:
            found.append(_recodings(values, pd.factorize(column.values, use_na_sentinel=False)[0]))
        else:
            found.append(_rescalings(values, parse_cells(strings(column.values))[0]))
    copies = np.unique(np.concatenate(found))
    sources = _dichotomized_features(expression, columns[0], copies, log) if len(columns) == 1 else []
    if len(copies) + len(sources) in (0, len(values)):
        return expression
    names = (expression.features[row] for row in copies)
    log.leave_out("features", "of being the outcome in another coding or unit", names)
    log.leave_out("features", "the outcome was cut from it", (expression.features[row] for row in sources))
    kept = np.setdiff1d(np.arange(len(values)), [*copies, *sources])
    return Expression(tuple(expression.features[row] for row in kept), values[kept])


def _dichotomized_features(expression: Expression, target: Column, copies: np.ndarray, log: ReadLog) -> list[int]:
    """The features that the classes were cut from, as 'responder' is from 'response, percent'.

    The classes do not overlap in such a feature. Nor do they in a perfect marker, so the name has to decide.
    """
    classes = pd.factorize(target.values, use_na_sentinel=False)[0]
    sizes = np.bincount(classes)
    # Of the n! / (n_1! ... n_k!) orders of the class labels, k! keep the classes apart.
    log_chance = math.lgamma(len(sizes) + 1) + sum(map(math.lgamma, sizes + 1)) - math.lgamma(len(classes) + 1)
    if not 1 < len(sizes) < _LEAST_VALUES or log_chance > math.log(_BY_CHANCE):
        return []
    separating = np.setdiff1d(_separating(expression.values, classes), copies).tolist()
    if len(separating) > _FEW:
        return []
    words = _stems(target.name)
    sources = [row for row in separating if words & _stems(expression.features[row])]
    for name in (expression.features[row] for row in sources):
        log.warnings.append(
            f"{name!r} was left out, as the classes of {target.name!r} were evidently cut from it. "
            f"--exclude {shlex.quote(name)} does that without this warning."
        )
    is_beyond_chance = log_chance + math.log(len(expression.values)) < math.log(_BY_CHANCE)
    suspects = [row for row in separating if row not in sources and _has_no_gap(expression.values[row], classes)]
    for name in (expression.features[row] for row in suspects if is_beyond_chance and len(classes) >= _LEAST_FOR_GAP):
        log.warnings.append(
            f"{name!r} gives the outcome away: the classes do not overlap in it. Unless it is a marker that is "
            f"known before the outcome is, leave it out with --exclude {shlex.quote(name)}."
        )
    return sources


def _has_no_gap(values: np.ndarray, classes: np.ndarray) -> bool:
    """Whether the classes meet as closely as neighbours within a class do, as they must where a number was cut."""
    order = np.argsort(values)[: (~np.isnan(values)).sum()]
    steps, cuts = np.diff(values[order]), np.flatnonzero(np.diff(classes[order]))
    return bool(steps.take(np.add.outer(cuts, [-1, 0, 1]), mode="clip").mean() <= _MOST_STEPS * steps.mean())


def _stems(name: str) -> set[str]:
    return {word[:_STEM] for word in re.findall(r"[^\W_]{2,}", name.casefold())}


def _separating(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The features in which the ranges of the classes do not overlap. They may touch, as rounded values do."""
    members = (values[:, classes == code] for code in range(classes.max() + 1))
    ranges = [(np.fmin.reduce(part, axis=1), np.fmax.reduce(part, axis=1)) for part in members]
    lows, highs = (np.sort(ends, axis=0) for ends in zip(*ranges, strict=True))
    apart = np.flatnonzero((highs[:-1] <= lows[1:]).all(axis=0))
    candidates = values[apart]
    # A feature that is mostly missing, or mostly at the cut, such as 0, does so without telling the classes apart.
    undecided = np.isnan(candidates)
    for low, high in zip(lows[1:, apart], highs[:-1, apart], strict=True):
        undecided |= (candidates == low[:, None]) & (low == high)[:, None]
    return apart[undecided.mean(axis=1) <= _MOST_UNDECIDED]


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
    rises, falls, known = (mask.sum(axis=1) for mask in (steps > 0, steps < 0, ~np.isnan(steps)))
    is_monotonic = (rises == 0) | (falls == 0)
    return copies[is_monotonic & (rises + falls >= _LEAST_STEPS) & (known >= _LEAST_VALUES - 1)]
