"""The overlap of the top genes with the user's gene sets."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from harness.data.genes import stem
from harness.data.readers.gene_lists import read_gmt
from harness.engine.planning.plan import TaskPlan
from harness.errors import InputError, listing
from harness.options import Study
from harness.progress import Progress
from harness.results.columns import RUN_TABLES
from harness.results.record import GeneSetsRecord
from harness.results.tables import append_table, read_table

_TOP_GENES = 50
# Sets name many genes that a platform lacks, and a panel measures few that sets name, so only both together count.
_LEAST_MATCHED = 0.1


@dataclass(frozen=True, eq=False)
class GeneSets:
    file: str
    sets: dict[str, tuple[str, ...]]
    top_genes: int

    @classmethod
    def of(cls, study: Study) -> "GeneSets | None":
        """Read before any fit, so that a bad file costs no time."""
        if study.gene_sets is None:
            if study.top_genes:
                raise InputError("--top-genes is for gene sets, but none are named.", "Add --gene-sets FILE.")
            return None
        path = Path(study.gene_sets).expanduser()
        sets = {name: tuple(map(stem, genes)) for name, genes in read_gmt(path).items()}
        return cls(path.name, sets, study.top_genes or _TOP_GENES)

    def overlaps(
        self, best_first: Iterable[str], measured: Iterable[str], progress: Progress
    ) -> tuple[pd.DataFrame, int]:
        """Gives the number of top genes too. Repeats of a name and versions of an Ensembl id are one gene."""
        named = {gene for genes in self.sets.values() for gene in genes}

        def as_in_sets(feature: str) -> str:
            """TCGA joins a symbol and an id, as in TP53|7157, and the sets may use either."""
            names = [stem(name) for name in (feature, *feature.split("|"))]
            return next((name for name in names if name in named), names[0])

        universe = dict.fromkeys(map(as_in_sets, measured))
        top = [gene for gene in dict.fromkeys(map(as_in_sets, best_first)) if gene in universe][: self.top_genes]
        if mismatch := name_mismatch(list(universe), self.sets):
            progress.warning(mismatch)
        elif len(top) == len(universe):
            progress.warning(f"The top genes are all {len(top):,} genes, so no set can stand out. Lower --top-genes.")
        return overlap_table(top, universe, self.sets), len(top)


def write_overlaps(task: TaskPlan, sets: GeneSets | None, folder: Path, progress: Progress) -> GeneSetsRecord | None:
    """From the task's rankings in the folder, or else its best model's importances. Gives what run.json says of it."""
    if sets is None:
        return None
    files = (folder / name / f"{task.name}.tsv" for name in ("rankings", "importance"))
    tables = (read_table(file) for file in files if file.exists())
    genes = (table[~table["feature"].isin(task.data.coded)] for table in tables)
    if (table := next((candidate for candidate in genes if len(candidate)), None)) is None:
        progress.warning(
            f"No gene sets are tested in task '{task.name}', as its best model uses no gene. Add a --ranker."
        )
        return None
    from_rankers = "mean_rank" in table
    best_first = borda_order(table, "mean_rank") if from_rankers else table[table["importance"] > 0]["feature"]
    overlaps, top_genes = sets.overlaps(best_first, table["feature"], progress)
    append_table(folder / "gene_sets" / f"{task.name}.tsv", overlaps)
    return GeneSetsRecord(file=sets.file, top_genes=top_genes, from_rankers=from_rankers)


def borda_order(rankings: pd.DataFrame, rank: str) -> list[str]:
    """Features by the mean of the column `rank` over all rankers. A ranker with several settings counts once."""
    by_ranker = rankings.pivot_table(rank, "feature", "ranker").reindex(rankings["feature"].unique())
    # A ranker that lists only its top features puts all others in the middle of the remaining ranks.
    unlisted = (by_ranker.count() + 1 + len(by_ranker)) / 2
    return by_ranker.fillna(unlisted).mean(axis=1).sort_values(kind="stable").index.tolist()


def overlap_table(top: Sequence[str], measured: Collection[str], sets: Mapping[str, Iterable[str]]) -> pd.DataFrame:
    """The one-sided hypergeometric test of each set that holds a measured gene, the smallest p first.

    `size` counts a set's measured genes, and `genes` lists the top ones among them, the best first.
    """
    from scipy.stats import false_discovery_control, hypergeom

    universe = set(measured)
    members = {name: measured_genes for name, genes in sets.items() if (measured_genes := universe.intersection(genes))}
    hits = [[gene for gene in top if gene in measured_genes] for measured_genes in members.values()]
    size, overlap = (np.array([*map(len, lists)], dtype=int) for lists in (members.values(), hits))
    p_values = hypergeom.sf(overlap - 1, len(universe), size, len(top)).clip(0, 1)
    values = (list(members), size, overlap, p_values, false_discovery_control(p_values), [*map(", ".join, hits)])
    return RUN_TABLES["gene_sets"].of_columns(*values).sort_values(["p_value", "gene_set"], ignore_index=True)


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
