"""Matching the gene names of two files."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from harness.data.ids import counts_up
from harness.data.read_log import counted
from harness.errors import InputError, listing
from harness.numerics import defined_mean

_VERSION = re.compile(r"^(ENS[A-Z]*[GTP]\d+)\.\d+(?=$|_PAR_Y$|#)")
_COPY = re.compile(r"#\d+$")  # as `make_unique` numbers a repeated name
_LEAST_AGREEMENT = 0.5  # the correlation of two files' gene means that shows their genes to be in one order
_MOST_MISFIT = 3  # how many times worse than the other genes the repeats may fit, in squared differences


@dataclass(frozen=True, eq=False)
class GeneMatch:
    rows: np.ndarray  # for each wanted gene, its position in the other file, or -1
    unclear: tuple[str, ...]  # wanted genes that only their order could pair; they have -1
    notices: tuple[str, ...]

    def require_clear(self, needed: Iterable[str]) -> None:
        if names := sorted(set(self.unclear).intersection(needed)):
            raise InputError(
                f"Repeated names and row numbers do not say which gene is which, and genes are never paired by their "
                f"order alone: {listing(names, 5)}.",
                "Name a column of unique gene ids with --id-column, or average the repeats with --feature-map, "
                "for training and new data alike.",
            )


def without_version(name: str) -> str:
    return _VERSION.sub(r"\1", name) if name.startswith("ENS") else name


def stem(name: str) -> str:
    """A gene's name without its Ensembl version, and without the number of a repeat."""
    return without_version(_COPY.sub("", name) if "#" in name else name)


def gene_means(values: np.ndarray) -> np.ndarray:
    return defined_mean(values, axis=1)


def match_genes(
    wanted: Sequence[str], found: Sequence[str], means: tuple[np.ndarray, np.ndarray] | None = None
) -> GeneMatch:
    """Pair all the features of one file with those of another, by name and then by Ensembl id without its version.

    Repeated names and row numbers are paired only if both files list the same names in the same order, and `means`
    (of each gene, in both files) bear that order out.
    """
    wanted, found = list(wanted), list(found)
    rows = pd.Index(found).get_indexer(wanted)
    stems, other_stems = list(map(stem, wanted)), list(map(stem, found))
    wanted_counts, found_counts = Counter(stems), Counter(other_stems)
    position = {name: row for row, name in enumerate(other_stems)}
    loose = [
        row for row in np.flatnonzero(rows < 0).tolist() if wanted_counts[stems[row]] == found_counts[stems[row]] == 1
    ]
    rows[loose] = [position[stems[row]] for row in loose]

    numbered = all(counts_up([name.removeprefix("row") for name in names]) for names in (wanted, found))
    repeats = {stem(name) for name in (*wanted, *found) if "#" in name and _COPY.search(name)}
    repeats = {name for name in repeats if name == "unnamed" or max(wanted_counts[name], found_counts[name]) > 1}
    unclear = np.array([numbered or (name in repeats and name in found_counts) for name in stems], bool)
    alike = np.zeros(len(stems)) if numbered else np.array(stems, object)
    if unclear.any() and stems == other_stems and means and _same_order(*means, alike, unclear):
        rows, unclear = np.arange(len(rows)), np.zeros_like(unclear)
    rows[unclear] = -1
    notices = []
    if loose:
        example = f"{wanted[loose[0]]!r} is {found[rows[loose[0]]]!r}"
        notices.append(f"{counted(len(loose), 'Ensembl id')} matched without the version ({example}).")
    return GeneMatch(rows, tuple(wanted[row] for row in np.flatnonzero(unclear)), tuple(notices))


def _same_order(first_means: np.ndarray, second_means: np.ndarray, names: np.ndarray, unclear: np.ndarray) -> bool:
    """Whether the genes that share a name differ from each other in the same way in both files."""
    means = pd.DataFrame({"first": first_means, "second": second_means})
    repeats = means[unclear].dropna()
    centred = (repeats - repeats.groupby(names[repeats.index]).transform("mean")).to_numpy()
    if centred[:, 0] @ centred[:, 1] >= _LEAST_AGREEMENT * np.linalg.norm(centred, axis=0).prod():
        return True
    # Repeats of one clone hardly differ. Scattered among unique names, they pass if they fit as well as those do.
    misfit = (first_means - second_means) ** 2
    scattered = unclear.mean() < 0.5 and 4 * (names[1:] == names[:-1]).sum() < unclear.sum()
    return bool(scattered and np.nanmean(misfit[unclear]) <= _MOST_MISFIT * np.nanmean(misfit[~unclear]))
