"""Which columns of a long table hold the samples, the features and the values, as told from its first rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from harness.data import flagged
from harness.data.cells import MISSING, WORD, is_number, matches
from harness.data.layout import LayoutFlags
from harness.data.names import (
    ANY_ID,
    ASSAY_LIMIT,
    GENE_ANNOTATION,
    LONG_FEATURE,
    LONG_SAMPLE,
    PATIENT_ID,
    UNNAMED,
    is_like,
)
from harness.data.readers.measures import choose_measure, is_measure, is_qualifier
from harness.data.table import Table

PRESENCE = "presence"  # the measure of a list of mutations
HEAD_ROWS = 1000
MOST_COLUMNS = 300  # GDC's lists of mutations have 140

# Patterns for headings, the likeliest first.
_SAMPLES = (r"^tumor[._ ]sample[._ ]barcode$", LONG_SAMPLE, r"^(r\.)?file[._ ]?name$", PATIENT_ID)
_FEATURES = (r"^(assay|hugo[._ ]symbol)$", LONG_FEATURE)
_ASSAY_ID = r"^(olink|seq)[._ ]?id$"
_VARIANT = rf"{flagged.EFFECT}|^(hgvs[pc].*|protein[._ ]change|amino_acid_change|tumor_seq_allele2|alt|mutation)$"


@dataclass(frozen=True, eq=False)
class LongColumns:
    sample: int
    feature: int
    are_sides_known: bool  # if not, the two may be the other way round, as reshape2's Var1 and Var2
    value: int | None  # None for a list of mutations, and where it is unclear
    measures: tuple[str, ...]
    assay_id: int | None
    markers: dict[int, flagged.Marker]
    annotations: list[int]  # columns that may describe the samples

    @property
    def is_list(self) -> bool:
        return self.measures == (PRESENCE,)

    @property
    def name_columns(self) -> list[int]:
        columns = (self.sample, self.feature, self.assay_id, *self.markers, *self.annotations)
        return sorted({column for column in columns if column is not None and column != self.value})


def may_be_long(flags: LayoutFlags) -> bool:
    return not (flags.clinical or flags.genes_in or flags.value_columns)


def is_maf(header: Sequence[str]) -> bool:
    return all(matches(header, like).any() for like in (_SAMPLES[0], "^variant[._ ]classification$"))


def find_columns(head: Table, flags: LayoutFlags) -> LongColumns | None:
    header = head.header
    if len(header) > MOST_COLUMNS or not may_be_long(flags):
        return None
    kinds = head.kinds[:HEAD_ROWS]
    numbers, words = is_number(kinds).sum(axis=0), (kinds == WORD).sum(axis=0)
    describes_rows = matches(header, f"{ANY_ID}|{GENE_ANNOTATION}|{LONG_SAMPLE}|{LONG_FEATURE}|{UNNAMED}")
    is_blank = (kinds == MISSING).all(axis=0)
    # A known measure counts even if its first rows are blank, or hold words such as 'Undetermined'.
    is_named = np.array([is_measure(name) or _is_asked(name, flags) for name in header])
    is_values = (((numbers > words) & ~describes_rows) | is_named) & ~np.isin(header, flags.id_column)
    if (keys := _keys(head, flags, is_values, texts=np.flatnonzero((words > 0) & ~is_values).tolist())) is None:
        return None
    sample, feature, are_sides_known = keys
    candidates = [column for column in np.flatnonzero(is_values).tolist() if column not in (sample, feature)]
    value, measures = _value(head, candidates, flags)
    if not measures:
        return None
    markers = {} if flags.keep_flagged else flagged.marker_columns(header)
    assay_id = next(
        (column for column, name in enumerate(header) if is_like(name, _ASSAY_ID) and column != feature), None
    )
    others = [
        column
        for column, name in enumerate(header)
        if name
        and column not in (sample, feature, value, assay_id, *markers)
        and not (is_named[column] or _qualifies(name) or is_like(name, f"{GENE_ANNOTATION}|{LONG_FEATURE}"))
        and (not is_blank[column] or name.casefold() in flags.named)
    ]
    # The columns of a list of mutations describe the mutations, even where a sample has only one.
    annotations = []
    if measures != (PRESENCE,):
        annotations = [column for column in others if _follows_samples(head, column, sample, feature)]
    return LongColumns(
        sample=sample,
        feature=feature,
        are_sides_known=are_sides_known,
        value=value,
        measures=measures,
        assay_id=assay_id,
        markers=markers,
        annotations=annotations,
    )


def _keys(head: Table, flags: LayoutFlags, is_values: np.ndarray, texts: list[int]) -> tuple[int, int, bool] | None:
    """The columns of the samples and of the features, and whether their headings say which is which."""
    header = head.header
    given = [header.index(name) for name in dict.fromkeys(flags.id_column) if name in header][:2]
    order = [*given, *range(len(header))]

    def headed(patterns: tuple[str, ...]) -> list[int]:
        found = [
            column
            for pattern in patterns
            for column in order
            if is_like(header[column], pattern) and not is_values[column]
        ]
        return sorted(dict.fromkeys(found), key=lambda column: column not in given)

    samples, features = headed(_SAMPLES), headed(_FEATURES)
    if len(given) == 2:
        sample, feature = given[::-1] if given[0] in features or given[1] in samples else given
        return sample, feature, bool({*given} & {*samples, *features})
    pairs = [(sample, feature) for sample in samples[:1] for feature in features[:1]]
    if given and given[0] not in (*samples, *features):
        pairs = [*((given[0], feature) for feature in features[:1]), *((sample, given[0]) for sample in samples[:1])]
    if pairs:
        return *max(pairs, key=lambda pair: _distinct(head, *pair)), True
    # Without telling headings, as `melt` and `pivot_longer` leave it: two columns of names, and one of numbers.
    keys = sorted({*texts, *samples[:1], *features[:1]})
    if (
        len(keys) != 2
        or is_values.sum() != 1
        or 2 * min(_distinct(head, column) for column in keys) > _distinct(head, *keys)
    ):
        return None
    sample, feature = keys[::-1] if keys[0] in features or keys[1] in samples else keys
    return sample, feature, bool(samples or features)


def _value(head: Table, candidates: list[int], flags: LayoutFlags) -> tuple[int | None, tuple[str, ...]]:
    """The column of values, and the measures with that column's first."""
    names = [head.header[column] for column in candidates]
    asked = [name for name in names if _is_asked(name, flags)]
    known = [name for name in names if is_measure(name) and name not in asked]
    # Two columns can only be a list of the genes that are mutated in each sample.
    is_list = len(head.header) == 2 or (matches(head.header, _VARIANT).any() and not known)
    if not asked and (is_list or is_maf(head.header)):
        return None, (PRESENCE,)
    if measures := (*asked, *choose_measure(head.label, known, None)):
        return head.header.index(measures[0]), measures
    others = tuple(name for name in names if not _qualifies(name) and name.casefold() not in flags.named)
    return head.header.index(others[0]) if len(others) == 1 else None, others


def _qualifies(heading: str) -> bool:
    return is_qualifier(heading) or is_like(heading, ASSAY_LIMIT)


def _is_asked(heading: str, flags: LayoutFlags) -> bool:
    return flags.measure is not None and heading.casefold() == flags.measure.casefold()


def _distinct(head: Table, *columns: int) -> int:
    return len(pd.DataFrame(head.block(range(min(len(head.lines), HEAD_ROWS)), columns)).drop_duplicates())


def _follows_samples(head: Table, column: int, sample: int, feature: int) -> bool:
    """Whether the first rows allow that a column describes the samples."""
    samples, features = _distinct(head, sample), _distinct(head, feature)
    follows_features = _distinct(head, feature, column) == features and _distinct(head, column) > 1
    return _distinct(head, sample, column) < 1.5 * samples and not follows_features
