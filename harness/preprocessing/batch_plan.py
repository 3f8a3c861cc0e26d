"""Whether a run aligns its batches or cohorts, and what the user is told of it."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from harness.errors import listing
from harness.outcomes.base import Outcome
from harness.preprocessing.aligning import FEWEST_TO_ALIGN, Align
from harness.preprocessing.likeness import Likeness

_MOST_REFERENCES = 30  # cohorts that the others are compared with


@dataclass(frozen=True, eq=False)
class BatchPlan:
    step: Align | None = None
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def plan_batches(column: str, batches: np.ndarray, units: np.ndarray | None, outcome: Outcome) -> BatchPlan:
    """For --batch. `units` are the cohorts or groups that a split keeps together."""
    if (count := len(set(batches))) < 2:
        return BatchPlan()
    return _plan(f"The {count} batches of {column!r} are aligned.", batches, {}, units, outcome)


def plan_cohorts(
    values: np.ndarray, cohorts: np.ndarray, units: np.ndarray | None, outcome: Outcome, assay: str = ""
) -> BatchPlan:
    """Align only those cohorts that are unlike each other, which is told from normalised values and no outcome."""
    references: dict[str, Likeness] = {}
    pooled: dict[str, str] = {}
    sizes = Counter(sorted(cohorts)).most_common()
    for name, size in sizes:
        cohort = values[:, cohorts == name]
        if like := [other for other, likeness in references.items() if not likeness.is_unlike(cohort)]:
            pooled[name] = like[0]
        elif size >= FEWEST_TO_ALIGN and len(references) < _MOST_REFERENCES:
            references[name] = Likeness.fit(cohort, np.zeros(size, int))
    distinct = [name for name, _ in sizes if name not in pooled]
    if not references or len(distinct) < 2:
        return BatchPlan()
    where = f" in {assay!r}" if assay else ""
    notice = f"The cohorts {listing(distinct, 5)} differ{where}, so they are aligned (--batch none does not)."
    if pooled:
        notice += f" Each of the others ({listing(pooled, 5)}) is treated as one with the cohort that it is like."
    return _plan(notice, cohorts, pooled, units, outcome)


def _plan(
    notice: str, batches: np.ndarray, pooled: dict[str, str], units: np.ndarray | None, outcome: Outcome
) -> BatchPlan:
    members = {name: np.flatnonzero(batches == name) for name in sorted(set(batches))}
    held_out_whole = units is not None and all(len(set(units[rows])) == 1 for rows in members.values())
    plan = BatchPlan(Align(new_batches=held_out_whole, pooled=pooled), [notice])
    if held_out_whole:
        plan.notices.append("A batch or cohort that is held out is aligned from its own values, without its outcomes.")
    alike = {*pooled, *pooled.values()}
    large = {name: outcome.take(rows) for name, rows in members.items() if len(rows) >= FEWEST_TO_ALIGN}
    uniform = [
        f"'{name}' ({part.summary()})" for name, part in large.items() if not (part.is_informative or name in alike)
    ]
    if uniform:
        plan.warnings.append(
            f"The batch coincides with the outcome in {'; '.join(uniform[:5])}. Aligning cannot tell the two apart, "
            "and removes real differences with the batch's."
        )
    return plan
