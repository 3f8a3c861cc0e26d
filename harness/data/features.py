"""Changes to the features that involve no fitting: --log2, --feature-map, unique names, stacking cohorts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from harness.data.cells import MISSING_WORDS, matches
from harness.data.genes import gene_means, match_genes, without_version
from harness.data.names import GENE_SYMBOL, is_like, make_unique
from harness.data.read_log import ReadLog, counted
from harness.data.sheet import Sheet
from harness.errors import InputError, listing
from harness.numerics import defined_mean

# The names of assays that come from no single file: stacked cohorts or samples, and a DataFrame.
STACKED, IN_MEMORY = "expression", "data"
_DATE = r"^(\d\d?-(mar|sep|oct|dec)$|\d{4}-\d\d-\d\d$)"
_MOST_UNCLEAR = 0.05  # the largest share of genes with repeated names that stacking leaves out


@dataclass(frozen=True, eq=False)
class Expression:
    """The values of one assay."""

    features: tuple[str, ...]
    values: np.ndarray  # features x samples
    name: str = ""
    measure: str | None = None  # what the source calls the values, such as NumReads
    omits_zeros: bool = False  # a feature that the source does not list is 0, as in a list of mutations
    lacking: int = 0  # how many samples of the other assays it lacks


def unique_names(names: tuple[str, ...], log: ReadLog) -> tuple[str, ...]:
    unique = make_unique(names)
    if renamed := [new for new, old in zip(unique, names, strict=True) if new != old]:
        log.notice(
            f"{counted(len(renamed), 'feature')} with a repeated or blank name stayed apart, "
            f"numbered in the order of the file ({listing(renamed, 3)})."
        )
    if dates := sorted(unique[row] for row in np.flatnonzero(matches(unique, _DATE))):
        log.notice(f"Some feature names look like dates, as spreadsheets make of SEPT2 ({listing(dates, 3)}).")
    return tuple(unique)


def take_log2(expression: Expression, samples: Sequence[str], label: str) -> None:
    """log2(x + 1), in place."""
    values = expression.values
    if (negative := values < 0).any():
        feature, sample = divmod(int(negative.argmax()), len(samples))
        raise InputError(
            f"--log2 needs values of 0 or more, but {label} has {values[feature, sample]:g} "
            f"for {expression.features[feature]!r} in sample {samples[sample]!r}.",
            "Leave out --log2: negative values mostly mean that the data are on a log scale already.",
        )
    values += 1
    np.log2(values, out=values)


def map_features(expression: Expression, sheet: Sheet, label: str, log: ReadLog) -> Expression:
    """Rename features and average those that get one name. One that already has a name of the map keeps it."""
    new_names = _read_map(sheet, set(map(without_version, expression.features)))
    targets = set().union(*new_names.values())
    listed = {*sheet.names, *sheet.cells.ravel()}
    if loose := sum(name not in listed and without_version(name) in new_names for name in expression.features):
        log.notice(f"In {sheet.label}, {counted(loose, 'Ensembl id')} matched without the version.")
    rows = defaultdict(list)
    unmapped = []
    for row, name in enumerate(expression.features):
        genes = new_names.get(without_version(name)) or ({name} & targets)
        for gene in genes:
            rows[gene].append(row)
        if not genes:
            unmapped.append(name)
    if not rows:
        raise InputError(
            f"{sheet.label} (--feature-map) names no feature of {label}: "
            f"it has {listing(sheet.cells[:, 0], 3)}, and the data have {listing(expression.features, 3)}.",
            "Give a table of two columns: the names in the data, and the new names.",
        )
    genes_sorted = sorted(rows)
    values = expression.values[[rows[gene][0] for gene in genes_sorted]]
    for row, gene in enumerate(genes_sorted):
        if len(rows[gene]) > 1:
            block = expression.values[sorted(rows[gene], key=expression.features.__getitem__)]
            values[row] = defined_mean(block)
    mapped = counted(len(expression.features) - len(unmapped), "feature")
    log.notice(f"--feature-map turned {mapped} of {label} into {len(rows):,}, averaging repeats.")
    log.leave_out("features", f"{sheet.label} gives no new name", unmapped)
    return replace(expression, features=tuple(genes_sorted), values=values)


def names_any(sheet: Sheet, features: Sequence[str]) -> bool:
    """Whether a --feature-map is about these features, under their old names or their new ones."""
    listed = set(map(without_version, (*sheet.names, *sheet.cells.ravel())))
    return not listed.isdisjoint(map(without_version, features))


def _read_map(sheet: Sheet, features: set[str]) -> dict[str, set[str]]:
    width = len(sheet.names)
    symbols = [column for column in range(1, width) if is_like(sheet.names[column], GENE_SYMBOL)]
    hits = [len(features.intersection(map(without_version, sheet.cells[:, column]))) for column in range(width)]
    # Data that match the last column or the symbols have their new names already.
    old = max((column for column in range(width - 1) if column not in symbols), key=hits.__getitem__, default=0)
    new = next((column for column in symbols if column != old), old + 1)
    if new >= width or (not symbols and width - old > 2):
        raise InputError(
            f"It is unclear which column of {sheet.label} (--feature-map) holds the new names: {listing(sheet.names)}.",
            "Keep two columns, the old names and then the new, or call the new one 'symbol'.",
        )
    pairs = sheet.cells[:, [old, new]].tolist()
    if without_version(sheet.names[old]) in features or sheet.names[new] in features:  # it has no header
        pairs.append([sheet.names[old], sheet.names[new]])
    new_names = defaultdict(set)
    for name, gene in pairs:
        if gene.casefold() not in MISSING_WORDS:
            new_names[without_version(name)].add(gene)
    return new_names


def stack(cohorts: Mapping[str, Expression], log: ReadLog) -> Expression:
    """The cohorts side by side, on the features that all of them have."""
    first, *others = cohorts.values()
    means = gene_means(first.values)
    matched = [match_genes(first.features, other.features, (means, gene_means(other.values))) for other in others]
    for match in matched:
        match.require_clear(match.unclear if len(match.unclear) > _MOST_UNCLEAR * len(means) else ())
        log.notice(*match.notices)
    rows = np.array([np.arange(len(means)), *(match.rows for match in matched)])
    names = list(map(without_version if any(match.notices for match in matched) else str, first.features))
    shared = sorted(np.flatnonzero((rows >= 0).all(axis=0)).tolist(), key=names.__getitem__)
    if not shared:
        examples = "; ".join(f"{name} has {listing(cohort.features, 3)}" for name, cohort in cohorts.items())
        raise InputError(f"The cohorts share no feature: {examples}.", "Give them common names with --feature-map.")
    pieces = list(zip(cohorts.values(), rows[:, shared], strict=True))
    lost = {without_version(name) for cohort, kept in pieces for name in np.delete(cohort.features, kept).tolist()}
    unclear = {without_version(name) for match in matched for name in match.unclear}
    log.leave_out("features", "a repeated name does not say which is which in another cohort", unclear)
    log.leave_out("features", "of being absent from some cohort", lost - unclear)
    values = np.hstack([cohort.values[kept] for cohort, kept in pieces])
    measure = first.measure if all(other.measure == first.measure for other in others) else None
    return Expression(tuple(make_unique([names[row] for row in shared])), values, STACKED, measure)
