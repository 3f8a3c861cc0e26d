"""The overlap of the top genes with the user's gene sets."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from harness.errors import listing

COLUMNS = ["gene_set", "size", "overlap", "p_value", "fdr", "genes"]
# Sets name many genes that a platform lacks, and a panel measures few that sets name, so only both together count.
_LEAST_MATCHED = 0.1


def borda_order(rankings: pd.DataFrame, rank: str) -> list[str]:
    """Features by the mean of the column `rank` over all rankers. A ranker with several settings counts once."""
    each_ranker = rankings.groupby(["feature", "ranker"], sort=False)[rank].mean().unstack(sort=False)
    # A ranker that lists only its top features puts all others in the middle of the remaining ranks.
    unlisted = (each_ranker.count() + 1 + len(each_ranker)) / 2
    return each_ranker.fillna(unlisted).mean(axis=1).sort_values(kind="stable").index.tolist()


def overlap_table(top: Sequence[str], measured: Collection[str], sets: Mapping[str, Iterable[str]]) -> pd.DataFrame:
    """The one-sided hypergeometric test of each set that holds a measured gene, the smallest p first.

    `size` counts a set's measured genes, and `genes` lists the top ones among them, the best first.
    """
    from scipy.stats import false_discovery_control, hypergeom

    universe = set(measured)
    members = {name: own for name, genes in sets.items() if (own := universe.intersection(genes))}
    hits = [[gene for gene in top if gene in own] for own in members.values()]
    size, overlap = (np.array([*map(len, lists)], dtype=int) for lists in (members.values(), hits))
    p_values = hypergeom.sf(overlap - 1, len(universe), size, len(top)).clip(0, 1)
    values = (list(members), size, overlap, p_values, false_discovery_control(p_values), [*map(", ".join, hits)])
    return pd.DataFrame(dict(zip(COLUMNS, values, strict=True))).sort_values(["p_value", "gene_set"], ignore_index=True)


def name_mismatch(measured: Sequence[str], sets: Mapping[str, Iterable[str]]) -> str | None:
    """A warning if the data and the sets seem to name their genes in different ways."""
    named = {gene for genes in sets.values() for gene in genes}
    matched = len(named.intersection(measured))
    if matched >= _LEAST_MATCHED * min(len(named), len(measured)):
        return None
    return (
        f"Only {matched:,} of the {len(named):,} genes in the gene sets are among the features, so the overlaps say "
        f"little. The sets have names such as {listing(sorted(named)[:3])}, and the data {listing(measured[:3])}. "
        "Give --feature-map a table from the data's names to those of the sets."
    )
