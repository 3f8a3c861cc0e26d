"""A dataset: the expression files of a task, joined to its annotations."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from harness.data.clinical import Clinical
from harness.data.features import (
    Expression,
    map_features,
    names_any,
    stack,
    take_log2,
    unique_names,
)
from harness.data.ids import match_ids
from harness.data.matrix import Matrix
from harness.data.read_log import ReadLog
from harness.data.sheet import Sheet
from harness.errors import InputError

DEFAULT_TARGET = "Class"
TCGA_SAMPLE_TYPE = "tcga_sample_type"


@dataclass(frozen=True, eq=False)
class Part:
    """The matrices of one cohort, or of --data, joined by sample."""

    name: str
    label: str
    matrices: list[Matrix]
    assay_names: Sequence[str]  # for each matrix
    positions: list[np.ndarray]  # of the part's samples in each matrix
    annotations: list[Sheet]  # that came with the matrices

    @property
    def samples(self) -> list[str]:
        return [self.matrices[0].samples[position] for position in self.positions[0]]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Per-sample fields follow the order of the files. Values are copied out only for the samples that a task keeps."""

    clinical: Clinical
    parts: list[Part]
    annotated: np.ndarray  # per sample: some --clinical file has it, or none was given
    feature_map: Sheet | None
    log2: bool

    @property
    def empty(self) -> np.ndarray:
        """For each sample, whether some file has no value at all for it."""
        by_part = []
        for part in self.parts:
            pairs = zip(part.matrices, part.positions, strict=True)
            by_part.append(np.any([matrix.empty[positions] for matrix, positions in pairs], axis=0))
        return np.concatenate(by_part) if by_part else np.zeros(len(self.annotated), bool)

    def holds(self, column: str) -> bool:
        """Whether a clinical column stands in one table with the genes."""
        return any(column in matrix.annotations.names for part in self.parts for matrix in part.matrices)

    def assays(self, rows: np.ndarray, log: ReadLog) -> list[Expression]:
        """The values of some samples. Stacked cohorts make one assay."""
        if not self.parts:
            return []
        starts = np.cumsum([0] + [len(part.positions[0]) for part in self.parts])
        part_numbers = np.searchsorted(starts, rows, side="right") - 1
        found = {
            self.parts[number].name: self._of_part(number, rows[part_numbers == number], starts[number], log)
            for number in np.unique(part_numbers)
        }
        if self.log2:
            log.notice("Values were replaced by log2(x + 1).")
        if len(found) == 1:
            return found.popitem()[1]
        stacked = stack({cohort: assay for cohort, [assay] in found.items()}, log)
        # Stacking has put the samples in the order of their cohorts, which is undone.
        original_order = np.argsort(np.argsort(part_numbers, kind="stable"))
        return [replace(stacked, values=stacked.values.take(original_order, axis=1))]

    def _of_part(self, index: int, rows: np.ndarray, start: int, log: ReadLog) -> list[Expression]:
        part, by_assay = self.parts[index], defaultdict(list)
        for name, matrix, positions in zip(part.assay_names, part.matrices, part.positions, strict=True):
            if matrix.features:
                by_assay[name].append((matrix, positions[rows - start]))
        if not by_assay:
            raise InputError(
                f"{part.label} holds no numbers that could be genes.",
                "Give annotations as --clinical and name the predictors with --covariate, or check --genes-in.",
            )
        assays = [_gathered(name, pieces, part) for name, pieces in by_assay.items()]
        if self.log2:
            for assay in assays:
                take_log2(assay, self.clinical.samples[rows].tolist(), part.label)
        # A map of one assay's probes leaves the other assays as they are.
        mapped = [assay for assay in assays if self.feature_map and names_any(self.feature_map, assay.features)]
        return [
            map_features(assay, self.feature_map, part.label, log)
            if self.feature_map and assay in (mapped or assays)
            else replace(assay, features=unique_names(assay.features, log))
            for assay in assays
        ]


def _gathered(name: str, pieces: list[tuple[Matrix, np.ndarray]], part: Part) -> Expression:
    """One assay from its matrices, each with the positions of the samples to take."""
    scope = name if part.name == "data" else part.name
    blocks, first = [matrix.gather(positions, scope) for matrix, positions in pieces], pieces[0][0]
    others = [matrix for matrix in part.matrices if matrix is not first]
    everyone = {sample for matrix in others for sample in matrix.samples}
    return Expression(
        features=tuple(chain.from_iterable(matrix.features for matrix, _ in pieces)),
        values=np.vstack(blocks) if len(blocks) > 1 else blocks[0],
        name=name,
        measure=next(iter(first.layout.measures), None),
        omits_zeros=first.layout.omits_zeros,
        lacking=len(everyone) - len(match_ids(sorted(everyone), first.samples).keys) if others else 0,
    )
