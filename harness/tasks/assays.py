"""A task's assays. Each is a block of features that were measured in one way, and has one kind of values."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from harness.data.features import Expression
from harness.data.read_log import ReadLog
from harness.errors import InputError, did_you_mean, listing
from harness.tasks.kinds import COUNTS, INTENSITY, LINEAR, LOG, WIDE_FROM, ValueKind, settle_kind

_FEWEST_SAMPLES_FOR_A_KIND = 5
_LARGEST_EXPONENT = 60  # keeps 2 ** x finite, should a cohort hold z-scores with long tails


@dataclass(frozen=True)
class Assay:
    name: str
    start: int  # its features are the task's from `start` up to `stop`
    stop: int
    kind: ValueKind
    reason: str  # what says so: the flag, the source's measure or the values
    lacking: int = 0  # how many samples of the other assays it lacks, which the task therefore leaves out
    omits_zeros: bool = False  # a feature that its source does not list is 0, as in a list of mutations

    @property
    def rows(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.stop

    @property
    def size(self) -> int:
        return self.stop - self.start

    @property
    def is_wide(self) -> bool:
        return self.size >= WIDE_FROM

    @property
    def is_guessed(self) -> bool:
        return self.reason == "the values"

    @property
    def is_named_by_flag(self) -> bool:
        return self.reason.startswith("--")

    @property
    def finding(self) -> str:
        return f"The assay {self.name!r} holds {self.kind.described}, judging by {self.reason}."

    def gaps(self, values: np.ndarray) -> np.ndarray:
        """Which of its values are missing. An intensity of 0 was not detected, but a count of 0 is a result."""
        return np.isnan(values) | (values == 0) if self.kind == INTENSITY else np.isnan(values)


def joined_assays(
    blocks: Sequence[Expression],
    *,
    samples: int,
    normalize: Sequence[str],
    is_logged: bool,
    cohorts: np.ndarray | None,
    log: ReadLog,
) -> tuple[tuple[Assay, ...], Expression]:
    """The assays with their kinds, and all their features and values, one assay below the other."""
    if not blocks:
        return (), Expression((), np.empty((0, samples)))
    flags = flags_by_assay(normalize, [block.name for block in blocks])
    assays, start = [], 0
    for block in blocks:
        flag = flags[block.name]
        kind, reason = (LOG, "--log2") if is_logged else settle_kind(block.values, flag, block.measure)
        if cohorts is not None and not is_logged and flag == "auto":
            kind = _common_kind(block, cohorts, log) or kind
        stop = start + len(block.features)
        assays.append(
            Assay(block.name, start, stop, kind, reason, lacking=block.lacking, omits_zeros=block.omits_zeros)
        )
        start = stop
    features = tuple(name for block in blocks for name in block.features)
    values = blocks[0].values if len(blocks) == 1 else np.vstack([block.values for block in blocks])
    return tuple(assays), Expression(features, values)


def overruled(assays: Sequence[Assay], normalize: Sequence[str]) -> tuple[Assay, ...]:
    """The assays with the kinds that an analysis of a study gives them."""
    flags = flags_by_assay(normalize, [assay.name for assay in assays])
    return tuple(
        assay
        if flags[assay.name] == "auto" or assay.reason == "--log2"
        else replace(assay, kind=settle_kind(np.empty(0), flags[assay.name])[0], reason="--normalize")
        for assay in assays
    )


def flags_by_assay(normalize: Sequence[str], names: Sequence[str]) -> Mapping[str, str]:
    """What --normalize says of each assay. NAME=KIND wins over a bare KIND."""
    given = {name: flag for name, _, flag in (text.rpartition("=") for text in normalize)}
    for name in given.keys() - {"", *names}:
        raise InputError(
            f"--normalize names the assay {name!r}, but the assays are {listing(names)}.",
            f"{did_you_mean(name, names)}An assay is named by --data NAME=FILE, or else by its file.",
        )
    return {name: given.get(name, given.get("", "auto")) for name in names}


def feature_columns(assays: Sequence[Assay], names: np.ndarray, places: np.ndarray) -> dict[str, np.ndarray]:
    """The columns that name some features in a table: `feature`, and `assay` if there are several."""
    if len(assays) < 2:
        return {"feature": names[places]}
    assay_names = np.array([*(assay.name for assay in assays), ""], object)  # covariates come last, in no assay
    assay_numbers = np.searchsorted([assay.stop for assay in assays], places, "right")
    return {"feature": names[places], "assay": assay_names[assay_numbers]}


def unique_labels(columns: Mapping[str, Any]) -> list[str]:
    """From `feature_columns`, a name for each feature. A gene that is in several assays gets each one's name too."""
    features, occurrences = list(columns["feature"]), Counter(columns["feature"])
    assays = columns["assay"] if "assay" in columns else [""] * len(features)
    return [
        f"{assay}:{name}" if assay and occurrences[name] > 1 else name
        for name, assay in zip(features, assays, strict=True)
    ]


def undo_logarithm(values: np.ndarray) -> np.ndarray:
    """Values that are never negative are taken for log2(x + 1), and others for log2(x)."""
    linear = np.exp2(np.clip(values, -_LARGEST_EXPONENT, _LARGEST_EXPONENT))
    return linear if (values < 0).any() else linear - 1


def _common_kind(block: Expression, cohorts: np.ndarray, log: ReadLog) -> ValueKind | None:
    """If some cohorts are logarithms and others are not, make all linear in place, so that all get the same steps."""
    members = {name: cohorts == name for name in sorted(set(cohorts) - {None})}
    kinds = {
        name: settle_kind(block.values[:, columns])[0]
        for name, columns in members.items()
        if columns.sum() >= _FEWEST_SAMPLES_FOR_A_KIND
    }
    logged = [name for name, kind in kinds.items() if kind is LOG]
    if not logged or len(logged) == len(kinds):
        return None
    for name in logged:
        block.values[:, members[name]] = undo_logarithm(block.values[:, members[name]])
    found = "; ".join(f"{name}: {kind.described}" for name, kind in kinds.items())
    log.notice(f"The cohorts' values differ in kind ({found}), so the logarithms are first undone.")
    return COUNTS if COUNTS in kinds.values() else LINEAR
