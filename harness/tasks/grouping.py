"""Which samples belong together, and so stay on one side of every split.

A learner recognises a patient whom it was trained on. With replicates that flatters every score, and with tumour and
normal pairs it spoils them. Keeping samples together costs little, so it is done unless the user declines.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import pdtrc

from harness.data.clinical import Clinical
from harness.data.ids import tcga_patient
from harness.data.names import is_like
from harness.data.read_log import ReadLog, counted
from harness.data.selection import Selection
from harness.tasks.duplicates import Pair, duplicate_pairs, find_neighbours, sample_profiles
from harness.tasks.kinds import WIDE_FROM

NO_GROUP = "none"

_SUBJECT = "patient|subject|donor|participant|individual|person|animal|mouse|pair"
_SUBJECT_ID = (
    rf"^#?({_SUBJECT}|pid|ptid|u?subjid)$"
    rf"|^#?(.*[._ ])?({_SUBJECT}|case|family|litter)[._ ]?(id|identifier|barcode|code|number|no|nr)$"
)
_FEWEST_GROUPS = 5  # a column `donor` with fewer values says what kind of donor, not which
_LARGEST_GROUP = 6  # for a column under another name; larger groups of alike samples are subtypes, sites or batches
_MOST_COLUMNS = 300  # that are compared with the values
_MOST_P_VALUE = 1e-4


@dataclass(frozen=True, eq=False)
class Grouping:
    labels: np.ndarray | None = None  # object array of str; None if every sample stands alone
    sources: tuple[str, ...] = ()  # each completes "groups given by ..."


def find_groups(
    selection: Selection,
    column: str | None,
    assays: Sequence[np.ndarray],
    strata: np.ndarray | None = None,
    cohorts: np.ndarray | None = None,
    outcome_columns: Collection[str] = (),
) -> Grouping:
    """The groups of `column` (--group), joined with those that barcodes, clinical columns and the values show."""
    if column == NO_GROUP:
        return Grouping()
    samples, log = selection.samples, selection.log
    grouping = Grouping()
    if column:
        labels = _labels(selection.column(column, "--group").categories(log), samples)
        log.notice(f"The samples form {counted(len(set(labels)), 'group')} by {column!r}.")
        grouping = Grouping(labels, (f"the column {column!r}",))
    grouping = _joined(grouping, np.array([*map(tcga_patient, samples)], object), "the TCGA barcodes", selection)

    views = [sample_profiles(assays)] if assays else []
    if len(assays) > 1:  # replicates in one assay leak, however much the others differ and hide them
        views += [sample_profiles([values]) for values in assays if len(values) >= WIDE_FROM]
    strata = np.zeros(len(samples)) if strata is None else strata
    found = [neighbours for profiles in views if (neighbours := find_neighbours(profiles, strata))]
    for name, values in _candidate_columns(selection.clinical, outcome_columns):
        labels = _within_cohorts(_labels(values, samples), cohorts)
        if is_like(name, _SUBJECT_ID) or any(_holds_neighbours(labels, neighbours.nearest) for neighbours in found):
            grouping = _joined(grouping, labels, f"the column {name!r}", selection)

    pairs = [pair for profiles in views for pair in duplicate_pairs(profiles)]
    for neighbours in found:
        # Where the groups so far hold most of the replicates, the rest are look-alikes.
        if 2 * len(_pairs_across_groups(neighbours.replicates, grouping)) > len(neighbours.replicates):
            pairs += neighbours.replicates
    return _joined(grouping, _components(pairs, samples), "their nearly equal values", selection)


def _candidate_columns(clinical: Clinical, outcome_columns: Collection[str]) -> Iterator[tuple[str, np.ndarray]]:
    """The columns that have enough values to name subjects. Those that are called so come first."""
    names = [name for name in clinical.names if name not in outcome_columns]
    for name in sorted(names, key=lambda name: not is_like(name, _SUBJECT_ID))[:_MOST_COLUMNS]:
        column, _ = clinical.merge(name)
        if _FEWEST_GROUPS <= len(column.levels) < column.present.sum():
            yield name, column.categories(ReadLog())


def _labels(values: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """A sample without a value is a group by itself."""
    return np.where(pd.isna(values), samples, values)


def _within_cohorts(labels: np.ndarray, cohorts: np.ndarray | None) -> np.ndarray:
    """Where most labels recur in other cohorts, each cohort has numbered its patients from 1."""
    if cohorts is None or (pd.Series(cohorts).groupby(labels).transform("nunique") > 1).mean() <= 0.5:
        return labels
    return cohorts + "/" + labels


def _holds_neighbours(labels: np.ndarray, nearest: np.ndarray) -> bool:
    """Whether the groups are small, and most of their samples have their nearest neighbour in their own group."""
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    partners = sizes[codes] - 1
    if not partners.any() or np.median(partners[partners > 0]) >= _LARGEST_GROUP:
        return False
    hits, expected = int((codes[nearest] == codes).sum()), partners.sum() / (len(codes) - 1)
    # Neighbours are often mutual, so only half of the hits count as independent. pdtrc(k, m) is P(Poisson(m) > k).
    return bool(2 * hits >= (partners > 0).sum() and pdtrc(hits // 2 - 1, expected / 2) < _MOST_P_VALUE)


def _joined(grouping: Grouping, labels: np.ndarray, source: str, selection: Selection) -> Grouping:
    """The grouping in which the samples that share a label are together too."""
    samples, log = selection.samples, selection.log
    if not (divided := _pairs_across_groups(_pairs_by_label(labels), grouping)):
        return grouping
    example = " and ".join(repr(samples[row]) for row in divided[0])
    if grouping.labels is not None:
        labels = _components([*_pairs_by_label(grouping.labels), *divided], grouping.labels)
        if len(set(labels)) < min(_FEWEST_GROUPS, len(set(grouping.labels))):
            log.warnings.append(
                f"Samples such as {example} belong together by {source}, but lie in different groups by "
                f"{' and '.join(grouping.sources)}, and too few groups would remain if those were joined. "
                "Keep one sample of each with --keep, or choose another --group."
            )
            return grouping
    log.notice(
        f"Samples that belong together by {source}, such as {example}, stay on one side of every split. "
        f"That makes {counted(len(set(labels)), 'group')}; --group {NO_GROUP} declines."
    )
    return Grouping(labels, (*grouping.sources, source))


def _pairs_by_label(labels: np.ndarray) -> list[Pair]:
    """Each sample with the first that has its label."""
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    return [(leader, row) for row, leader in enumerate(first[codes].tolist()) if leader != row]


def _pairs_across_groups(pairs: list[Pair], grouping: Grouping) -> list[Pair]:
    labels = grouping.labels
    return [(first, second) for first, second in pairs if labels is None or labels[first] != labels[second]]


def _components(pairs: list[Pair], names: np.ndarray) -> np.ndarray:
    """For each sample, the name of the first to which a chain of pairs links it."""
    ends = np.array(pairs, int).reshape(-1, 2).T
    _, codes = connected_components(coo_array((np.ones(len(pairs)), ends), shape=(len(names),) * 2), directed=False)
    return names[np.unique(codes, return_index=True)[1][codes]]
