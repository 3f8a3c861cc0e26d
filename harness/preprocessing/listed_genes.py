"""Finding the genes of --features in a task."""

from collections.abc import Sequence
from pathlib import Path

from harness.data.read_log import ReadLog, counted
from harness.data.readers.gene_lists import find_listed, read_gene_list
from harness.errors import InputError, listing

GeneList = Path | tuple[str, ...]  # a file, or the names themselves

# A shorter list is a signature: each of its genes matters, and their values would be a poor guide to a sample's depth.
LONG_LIST = 1000


def genes_on_every_list(features: Sequence[str], lists: Sequence[GeneList], log: ReadLog) -> tuple[int, ...] | None:
    """Their places among `features`; None if there is no list."""
    if not lists:
        return None
    common = set.intersection(*(_listed_genes(features, listed, log) for listed in lists))
    if not common:
        raise InputError("The lists of `features` have no gene of the data in common.", "Give lists that overlap.")
    log.notices.append(f"--features keeps {counted(len(common), 'gene')}.")
    return tuple(sorted(common))


def _listed_genes(features: Sequence[str], listed: GeneList, log: ReadLog) -> set[int]:
    """The places of a list's genes, in every assay that has them."""
    names, label = (read_gene_list(listed), str(listed)) if isinstance(listed, Path) else (listed, "the list")
    found = find_listed(names, features)
    if not found and isinstance(listed, Path):  # another cohort's matrix may name its genes along the top
        across = read_gene_list(listed, across=True)
        if found := find_listed(across, features):
            names = across
    if not found:
        raise InputError(
            f"No gene of {label} (--features) is in the data: it has {listing(names, 3)}, "
            f"and the data have {listing(features, 3)}.",
            "Use the data's names, or rename the data's genes with --feature-map.",
        )
    if absent := [name for name in names if name not in found]:
        text = f"{len(absent):,} of the {len(names):,} genes of {label} are not in the data: {listing(absent, 5)}."
        if len(names) < LONG_LIST:
            log.warnings.append(text)
        else:
            log.notices.append(text)
    return {place for matches in found.values() for place in matches}
