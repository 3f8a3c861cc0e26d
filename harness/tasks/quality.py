"""Warnings about what would spoil a task's result. Only blatant cases raise one, so that they are taken seriously."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from harness.data.account import counted
from harness.data.ids import tcga_patient
from harness.tasks.duplicates import duplicate_pairs, sample_profiles
from harness.tasks.task import Task

_TELLS = 0.6  # share of a class's variance that a category must explain to give the class away
_TELLING_AUROC, _TELLING_CORRELATION = 0.97, 0.9  # of a numeric covariate, with a class and with a time or number
_MOST_CATEGORIES = 10  # a numeric covariate with more distinct values is a measurement
_LEAST_GROUP = 5  # samples in a class or a batch, for its share of the variance to mean something
_LEAST_FOR_AUROC, _LEAST_FOR_CORRELATION = 8, 10  # fewer samples can fall into order by chance


def quality_warnings(task: Task) -> list[str]:
    return [
        *task.warnings,
        *_stand_ins(task),
        *_confounding(task),
        *check_values(task.samples, task.expression, task.groups),
    ]


def check_values(samples: tuple[str, ...], expression: np.ndarray, groups: np.ndarray | None) -> list[str]:
    """The warnings that can be seen without an outcome."""
    if not expression.size:
        return []
    return list(_duplicates(samples, expression, groups))


def _stand_ins(task: Task) -> Iterator[str]:
    for name, column in task.covariates.items():
        numeric = column.dtype.kind == "f"
        # Whether a value was recorded at all can tell the outcome, as with a date of death.
        categories = column.isna() if numeric and column.nunique() > _MOST_CATEGORIES else column
        parts = (np.ones(len(column), bool), column.notna().to_numpy())
        explained = max(_explained(categories.to_numpy()[rows], task.outcome.strata[rows]) for rows in parts)
        if explained > _TELLS or (numeric and _orders(column, task)):
            yield (
                f"The covariate {name!r} all but gives the outcome away. "
                "Leave it out unless it is known before the outcome is."
            )
        elif not numeric and column.nunique() > max(_MOST_CATEGORIES, len(column) / 2):
            yield f"The covariate {name!r} has {column.nunique()} categories: are they ids, dates or amounts?"


def _explained(categories: np.ndarray, classes: np.ndarray) -> float:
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


def _orders(column: pd.Series, task: Task) -> bool:
    """Whether a number all but separates a class from the rest, or follows the survival time."""
    known = column.notna().to_numpy()
    ranks, outcome = column[known].rank().to_numpy(), task.outcome.take(np.flatnonzero(known))
    for code in np.unique(outcome.strata):
        members = outcome.strata == code
        inside, outside = members.sum(), (~members).sum()
        if min(inside, outside) >= _LEAST_FOR_AUROC:
            auroc = (ranks[members].mean() - (inside + 1) / 2) / outside
            if max(auroc, 1 - auroc) > _TELLING_AUROC:
                return True
    if (
        outcome.measure is None
        or len(ranks) < _LEAST_FOR_CORRELATION
        or not np.ptp(ranks)
        or not np.ptp(outcome.measure)
    ):
        return False
    return bool(abs(np.corrcoef(ranks, pd.Series(outcome.measure).rank())[0, 1]) > _TELLING_CORRELATION)


def _confounding(task: Task) -> Iterator[str]:
    for flag, batches in (
        ("--group", task.groups),
        ("--test-by", task.cohorts),
        ("--batch", task.batches if task.cohorts is None else None),
    ):
        # The few samples of a patient share a class by nature; batches are larger.
        if batches is not None and len(batches) >= _LEAST_GROUP * len(set(batches)):  # noqa: SIM102
            if _explained(batches, task.outcome.strata) > _TELLS:
                yield (
                    f"The {task.outcome.noun} is confounded with {flag}: "
                    f"it hardly varies within the {len(set(batches))} groups, "
                    "so a difference between batches cannot be told from one in the outcome."
                )
    if task.groups is not None:
        patients = [tcga_patient(sample) for sample in task.samples]
        if len(set(zip(patients, task.groups, strict=True))) > len(set(patients)):
            yield "--group parts samples whose TCGA barcodes share a patient, so a patient can be on both sides."


def _duplicates(samples: tuple[str, ...], expression: np.ndarray, groups: np.ndarray | None) -> Iterator[str]:
    if pairs := [
        (a, b) for a, b in duplicate_pairs(sample_profiles([expression])) if groups is None or groups[a] != groups[b]
    ]:
        shown = "; ".join(f"{samples[first]!r} and {samples[second]!r}" for first, second in pairs[:3])
        yield (
            f"Duplicate samples flatter every score, and the values are the same or nearly so in "
            f"{counted(len(pairs), 'pair')} ({shown}). Remove the copies, or keep them together with --group."
        )
