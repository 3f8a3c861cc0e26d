"""How each sample was measured: its batch, and each assay's depth and share of gaps. None of that is biology."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from harness.data.clinical import Clinical
from harness.data.names import is_like
from harness.data.read_log import ReadLog
from harness.numerics import centred_rows
from harness.outcomes.base import Outcome
from harness.tasks.assays import Assay

_BATCH = r"^(.*[._ ])?(batch|cohort|study|dataset|plate|platform|flow[._ ]?cell)([._ ]?(id|name|number|no))?$"
_SAMPLED_FEATURES = 2000
_CLEAR_BATCH_EFFECT = 0.03  # cohorts that were each standardised before they were published stay well below this
# Depth moves most features the same way. A signal in a minority of them moves the mean too, but is no depth.
_SHARE_THAT_DEPTH_MOVES = 2 / 3
# A model must beat chance in a stricter test than this one on all samples, so none is fitted that cannot.
_SCREENING_P_VALUE = 0.01


@dataclass(frozen=True, eq=False)
class Variable:
    name: str  # in words
    values: np.ndarray  # for each sample, a number or a label
    assays: tuple[str, ...]  # those that it leaves its mark on


def batch_columns(
    clinical: Clinical,
    expression: np.ndarray,
    strata: np.ndarray,
    *,
    named: Collection[str | None],
    taken: Collection[str | None],
) -> dict[str, np.ndarray]:
    """The columns that a flag has `named` as batches, and those that are batches by their heading and their effect."""
    named, taken = ({clinical.find(name) for name in names if name} for names in (named, taken))
    columns = {}
    for name in clinical.names:
        if name not in taken and (name in named or is_like(name, _BATCH)):
            labels = clinical.merge(name)[0].categories(ReadLog())
            # Many tables call their cases and their controls a cohort each.
            is_the_class = is_like(name, "cohort") and _is_same_partition(labels, strata)
            if name in named or (not is_the_class and _batch_effect(expression, labels) > _CLEAR_BATCH_EFFECT):
                columns[name] = labels
    return columns


def technical_variables(
    expression: np.ndarray,
    outcome: Outcome,
    *,
    assays: Sequence[Assay],
    with_depth: Collection[str],
    rescaled: Collection[str],
    batches: Mapping[str, np.ndarray],
) -> list[Variable]:
    """Those that go with the outcome. `with_depth` names the assays that keep their depth; `rescaled`, its noise."""
    variables = []
    for name, labels in batches.items():
        if _is_associated(labels, outcome):
            marked = tuple(assay.name for assay in assays if _batch_effect(expression[assay.rows], labels) > 0)
            variables.append(Variable(f"the column {name!r}", labels, marked))
    for assay in assays:
        subsample = expression[assay.rows][:: assay.size // _SAMPLED_FEATURES + 1]
        candidates = dict(_assay_variables(assay, subsample, outcome, assay.name in with_depth))
        if assay.is_wide and assay.name in rescaled:
            candidates["depth"] = _implied_depth(expression[assay.rows])
        for name, values in candidates.items():
            if _is_associated(values, outcome):
                variables.append(Variable(f"the {name} of {assay.name!r}", values, (assay.name,)))
    return [variable for variable in variables if variable.assays]


def _assay_variables(
    assay: Assay, values: np.ndarray, outcome: Outcome, with_depth: bool
) -> Iterator[tuple[str, np.ndarray]]:
    """A narrow table's columns are separate measurements, whose level may be the very signal."""
    if not assay.is_wide:
        return
    gaps = assay.gaps(values)  # not the zeros of counts, as the Y chromosome's would give sex away
    if not _are_gaps_of_markers(gaps, outcome):
        yield "share of missing values", gaps.mean(axis=0)
    if with_depth:
        centred = centred_rows(np.where(gaps, np.nan, values))
        directions = np.sign(outcome.correlations(centred))
        agreeing = np.maximum((directions > 0).sum(axis=0), (directions < 0).sum(axis=0))
        if (agreeing > _SHARE_THAT_DEPTH_MOVES * (directions != 0).sum(axis=0)).any():
            spreads = centred.std(axis=1, keepdims=True)
            yield "overall level", (centred / np.where(spreads > 0, spreads, 1)).mean(axis=0)


def _are_gaps_of_markers(gaps: np.ndarray, outcome: Outcome) -> bool:
    """Whether only a few features' gaps go with the outcome, as when a protein is absent from one class.

    A poor sample loses faint features of every sort, so then the gaps of the others go with the outcome too.
    """
    gaps = gaps[gaps.any(axis=1)].astype(float)
    if not len(gaps):
        return False
    p_values = chdtrc(1, len(outcome) * (outcome.correlations(gaps) ** 2).max(axis=1))
    is_marker = p_values < _SCREENING_P_VALUE / len(gaps)  # Bonferroni's correction
    is_minority = 0 < is_marker.mean() < 1 - _SHARE_THAT_DEPTH_MOVES
    return bool(is_minority) and not _is_associated(gaps[~is_marker].mean(axis=0), outcome)


def _implied_depth(values: np.ndarray) -> np.ndarray:
    """Each sample's log(total / smallest value). Where some features got no read, the smallest value is one read."""
    is_positive = values > 0
    is_counted = (values == 0).any(axis=0) & is_positive.any(axis=0)
    if is_counted.mean() <= 0.5:
        return np.zeros(values.shape[1])
    totals, smallest = values.sum(axis=0, where=is_positive), values.min(axis=0, where=is_positive, initial=np.inf)
    depths = np.log(totals / smallest, where=is_positive.any(axis=0), out=np.full(len(totals), np.nan))
    return np.nan_to_num(depths, nan=np.nanmin(depths))


def _is_associated(variable: np.ndarray, outcome: Outcome) -> bool:
    """The score test of a linear model of each target: n R^2 is chi-squared, with a degree of freedom for each term."""
    if variable.dtype.kind == "f":
        explained, terms = outcome.correlations(variable[None]) ** 2, 1
    else:
        codes = pd.factorize(variable, use_na_sentinel=False)[0]
        explained, terms = _eta_squared(np.array([*outcome.targets().values()], float).T, codes), codes.max()
    return bool(terms and chdtrc(terms, len(outcome) * explained.max()) < _SCREENING_P_VALUE)


def _batch_effect(values: np.ndarray, labels: np.ndarray) -> float:
    """The share of a feature's variance that lies between batches, on average and beyond the share due to chance."""
    codes, subsample = pd.factorize(labels, use_na_sentinel=False)[0], values[:: len(values) // _SAMPLED_FEATURES + 1]
    centred = centred_rows(subsample)
    varying = centred[np.ptp(centred, axis=1) > 0]
    return float(_eta_squared(varying.T, codes).mean() - codes.max() / (len(codes) - 1)) if len(varying) else 0.0


def _is_same_partition(first: np.ndarray, second: np.ndarray) -> bool:
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


def _eta_squared(columns: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each column, the share of its variance that lies between the groups of rows."""
    between = pd.DataFrame(columns).groupby(codes).transform("mean").to_numpy().var(axis=0)
    return between / np.maximum(columns.var(axis=0), np.finfo(float).tiny)
