"""Published signatures, found among a task's genes, and the random sets that they are compared with."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from harness.data.readers.gene_lists import find_listed
from harness.data.readers.signatures import ListedGenes
from harness.errors import listing
from harness.outcomes.base import Outcome
from harness.preprocessing.basic import Select
from harness.preprocessing.normalizing import DropAbsent
from harness.preprocessing.pipeline import Predictors, fit_step
from harness.preprocessing.recipe import Recipe
from harness.preprocessing.signature import KeepSignature
from harness.tasks.task import Task

REFITTING, CALIBRATING = "native/blend", "native/glm"


@dataclass(frozen=True, eq=False)
class Signature:
    listed: ListedGenes
    step: KeepSignature
    absent: tuple[str, ...]  # the listed genes that the data lack, or that preprocessing leaves out
    pool: np.ndarray  # the places of the measured genes of its assays, from which random sets are drawn

    @property
    def found(self) -> int:
        return len(self.listed.names) - len(self.absent)

    def notice(self, name: str) -> str:
        text = f"The signature '{name}' has {self.found:,} of its {len(self.listed.names):,} genes in the data."
        if self.absent:
            text += f" Missing or hardly ever detected: {listing(self.absent, 5)}."
        if self.listed.weights:
            return f"{text} Its weights are kept, and only their score is calibrated."
        text += " It is refitted on each training set."
        if self.listed.other_numbers:
            text += f" If {listing(self.listed.other_numbers, 3)} holds its weights, name that column 'weight'."
        return text


def measured_genes(data: Predictors, outcome: Outcome, recipe: Recipe) -> np.ndarray:
    """The places of the genes that the recipe keeps when it is fitted on all samples."""
    for step in recipe.steps:
        if isinstance(step, DropAbsent | Select):
            data = fit_step(step, data, outcome)[1]
    return data.genes


def find_signature(listed: ListedGenes, task: Task, measured: np.ndarray) -> Signature | None:
    """None if the task has none of its genes. Several probes of one gene share its weight."""
    found = find_listed(listed.names, [task.features[place] for place in measured])
    if not found:
        return None
    assay_of = np.searchsorted([assay.stop for assay in task.assays], measured, side="right")
    rows = _in_one_assay(found, assay_of)
    weights = np.zeros(len(measured))
    for name, weight in zip(listed.names, listed.weights, strict=False):
        if name in rows:
            weights[rows[name]] += weight / len(rows[name])
    used = np.unique(np.concatenate(list(rows.values())))
    return Signature(
        listed=listed,
        step=KeepSignature(tuple(measured[used].tolist()), tuple(weights[used].tolist()) if listed.weights else ()),
        absent=tuple(name for name in listed.names if name not in found),
        pool=measured[np.isin(assay_of, assay_of[used])],
    )


def _in_one_assay(found: Mapping[str, Sequence[int]], assay_of: np.ndarray) -> dict[str, list[int]]:
    """A gene that several assays measure is taken from the one with most of the signature, or else the first."""
    shares = Counter(assay for rows in found.values() for assay in set(assay_of[rows]))
    chosen = {name: max(assay_of[rows], key=shares.__getitem__) for name, rows in found.items()}
    return {name: [row for row in rows if assay_of[row] == chosen[name]] for name, rows in found.items()}
