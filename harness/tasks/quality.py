"""What in a task would spoil its result. Each check looks for the blatant case, so that a warning means something."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from harness.data.account import counted
from harness.data.ids import tcga_patient
from harness.tasks.task import Task

_PROBED_FEATURES = 600
_TELLS = 0.6  # share of a class's variance that a category must explain to give the class away


def quality_warnings(task: Task) -> list[str]:
    return [*_stand_ins(task), *_confounding(task), *check_values(task.samples, task.expression, task.groups)]


def check_values(samples: tuple[str, ...], expression: np.ndarray, groups: np.ndarray | None) -> list[str]:
    """The warnings that can be seen without an outcome."""
    if not expression.size:
        return []
    probe = expression[:: max(1, len(expression) // _PROBED_FEATURES)]
    return [*_duplicates(samples, probe, groups), *_linear_scale(probe)]


def _stand_ins(task: Task) -> Iterator[str]:
    for name, column in task.covariates.items():
        numeric = column.dtype.kind == "f"
        # Whether a value was recorded at all can tell the outcome, as with a date of death.
        categories = column.isna() if numeric and column.nunique() > 10 else column
        parts = (np.ones(len(column), bool), column.notna().to_numpy())
        explained = max(_explained(categories.to_numpy()[rows], task.outcome.strata[rows]) for rows in parts)
        if explained > _TELLS or (numeric and _orders(column, task)):
            yield (
                f"The covariate {name!r} all but gives the outcome away. "
                "Leave it out unless it is known before the outcome is."
            )
        elif not numeric and column.nunique() > max(10, len(column) / 2):
            yield f"The covariate {name!r} has {column.nunique()} categories: are they ids, dates or amounts?"


def _explained(categories: np.ndarray, classes: np.ndarray) -> float:
    """The largest adjusted R squared of belonging to a class of 5 samples or more, given the category."""
    codes = pd.factorize(categories, use_na_sentinel=False)[0]
    table = np.zeros((codes.max() + 1, classes.max() + 1))
    np.add.at(table, (codes, classes), 1)
    count, sizes = len(codes), table.sum(axis=0)
    usable = (sizes >= 5) & (sizes <= count - 5)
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
        if min(inside, outside) >= 8 and abs((ranks[members].mean() - (inside + 1) / 2) / outside - 0.5) > 0.47:
            return True
    if outcome.measure is None or len(ranks) < 10 or not np.ptp(ranks) or not np.ptp(outcome.measure):
        return False
    return bool(abs(np.corrcoef(ranks, pd.Series(outcome.measure).rank())[0, 1]) > 0.9)


def _confounding(task: Task) -> Iterator[str]:
    for flag, batches in (("--group", task.groups), ("--test-by", task.cohorts)):
        # The few samples of a patient share a class by nature; batches are larger.
        if batches is not None and len(batches) >= 5 * len(set(batches)):  # noqa: SIM102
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


def _duplicates(samples: tuple[str, ...], probe: np.ndarray, groups: np.ndarray | None) -> Iterator[str]:
    known = probe == probe
    means = np.where(known, probe, 0).sum(axis=1) / np.maximum(known.sum(axis=1), 1)
    centred = np.where(known, probe - means[:, None], 0)
    spread = centred.std(axis=1)
    scaled = centred[spread > 0] / spread[spread > 0, None]
    if len(scaled) < 5 or len(samples) > 5000:
        return
    products = scaled.T @ scaled
    first, second = np.triu_indices(len(samples), 1)
    distances = products[first, first] + products[second, second] - 2 * products[first, second]
    # With few features, different samples can be close by chance.
    close = distances <= np.median(distances) * (0.01 if len(scaled) >= 50 else 1e-9)
    if groups is not None:
        close &= groups[first] != groups[second]
    if (pairs := np.flatnonzero(close)).size:
        shown = "; ".join(f"{samples[first[at]]!r} and {samples[second[at]]!r}" for at in pairs[:3])
        yield (
            f"Duplicate samples flatter every score, and the values are the same or nearly so in "
            f"{counted(len(pairs), 'pair')} ({shown}). Remove the copies, or keep them together with --group."
        )


def _linear_scale(probe: np.ndarray) -> Iterator[str]:
    values = probe[probe == probe]
    if values.size and (values > 100).mean() > 0.01 and values.max() > 10 * np.median(np.abs(values)):
        remedy = "Consider --log2" if values.min() >= 0 else "As some are negative, consider --scale rank or standard"
        yield f"The values look like counts or intensities on a linear scale, where large ones dominate. {remedy}."
