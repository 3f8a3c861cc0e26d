"""Long tables, with a row for each sample and feature, and lists of mutations. Both are pivoted to a matrix.

The first rows show which columns matter. Only those are then loaded, by Arrow, so that millions of rows take seconds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from harness.data import flagged, limits
from harness.data.cells import WORD, cell_text, check_marks, parse_cells, strings
from harness.data.layout import Layout, LayoutFlags
from harness.data.missing import word_codes
from harness.data.names import is_like
from harness.data.read_log import counted
from harness.data.readers.coded import Coded, coded, without_unused
from harness.data.readers.frames import read_frame
from harness.data.readers.long_columns import LongColumns, find_columns, is_maf
from harness.data.table import Contents, Table, table_from_rows
from harness.errors import InputError, listing

# Loads whole columns by position: those of names, which repeat, and the one of values.
Loader: TypeAlias = Callable[[Sequence[int], int | None], dict[int, pa.ChunkedArray]]

_OMITS_ZEROS = r"count|reads|abundance"  # sparse tables of these measures list only what was seen
_MOST_DISTINCT = 0.9  # the share of distinct names in a column up to which they are said to repeat


@dataclass(frozen=True, eq=False)
class _Rows:
    label: str
    samples: Coded
    features: Coded

    def describe(self, row: int, cell: object) -> str:
        sample, feature = (side.names[side.codes[row]] for side in (self.samples, self.features))
        return f"{self.label} has {cell!r} for {feature!r} in sample {sample!r}"


def read_long(head: Table, load: Loader, flags: LayoutFlags) -> Contents | None:
    """The matrix, with the columns that describe samples as its annotations. None if the table is not long."""
    if (columns := find_columns(head, flags)) is None:
        return None
    label, header = head.label, head.header
    loaded = load(columns.name_columns, columns.value)
    samples, features = coded(label, loaded[columns.sample]), coded(label, loaded[columns.feature])
    if not _is_long(samples, features, columns, header):
        return None
    if columns.value is None and not columns.is_list:
        raise InputError(
            f"{label} is a long table, and it is unclear which column holds its values: {listing(columns.measures)}.",
            "Name that column with --measure.",
        )
    if columns.assay_id is not None:
        features = _with_assay_ids(features, coded(label, loaded[columns.assay_id]))
    notices = [*head.notices, _how_read(label, header, columns)]
    # Blank rows and repeats of the header, as joined files have, belong to no sample.
    listed = ~samples.where(np.isin(samples.names, ["", header[columns.sample]]))
    marks = {marker.what: coded(label, loaded[column]).like(marker.mark) for column, marker in columns.markers.items()}
    kept = listed & _usable(_Rows(label, samples, features), marks, notices)
    if not kept.any():
        raise InputError(f"{label} has no rows left to read.", " ".join(notices))
    samples = samples.take(listed)  # one whose only mutations are silent stays, with none
    sample_codes = samples.codes if kept.all() else samples.codes[kept[listed]]
    long = _Rows(label, Coded(samples.names, sample_codes), features.take(kept))
    limits.check_limit(label, len(long.samples.names) * len(long.features.names), limits.MAX_CELLS, "cells")
    if columns.value is None:
        frame, omits_zeros = _pivot(long, np.ones(len(long.samples.codes)), absent=0), True
    else:
        values = _numbers(
            _filtered(loaded[columns.value], kept), long, flags.missing, head.layout.separator == "semicolon"
        )
        is_sparse = is_like(columns.measures[0], _OMITS_ZEROS) and bool((values > 0).all())
        frame = _pivot(long, values, absent=0 if is_sparse else np.nan)
        if omits_zeros := is_sparse and not frame.all(axis=None):
            notices.append(f"{label} lists no zeros, so a feature that it does not list for a sample was taken as 0.")
    layout = Layout(
        separator=head.layout.separator,
        header_row=head.layout.header_row,
        genes_in="rows" if columns.are_sides_known else None,
        id_column=0,
        sample_column=header[columns.sample],
        measures=columns.measures,
        omits_zeros=omits_zeros,
    )
    table = read_frame(label, frame.rename_axis(header[columns.feature]))
    described = {header[column]: coded(label, _filtered(loaded[column], listed)) for column in columns.annotations}
    annotations = _annotations(label, header[columns.sample], samples, described)
    return Contents(replace(table, layout=layout, notices=tuple(notices)), annotations)


def table_loader(table: Table) -> Loader:
    def load(name_columns: Sequence[int], value: int | None) -> dict[int, pa.ChunkedArray]:
        return {
            column: pa.chunked_array([strings(table.column(column))])
            for column in (*name_columns, value)
            if column is not None
        }

    return load


def _filtered(column: pa.ChunkedArray, rows: np.ndarray) -> pa.ChunkedArray:
    return column if rows.all() else column.filter(rows)


def _is_long(samples: Coded, features: Coded, columns: LongColumns, header: Sequence[str]) -> bool:
    """Whether samples and features repeat, as they do not in a matrix that has a column such as 'mutated gene'."""
    if is_maf(header):
        return True
    most = _MOST_DISTINCT * len(samples.codes)
    sample_count, feature_count = (int((side.names != "").sum()) for side in (samples, features))
    return sample_count < most and (columns.is_list or sample_count == 1 or feature_count < most)


def _with_assay_ids(features: Coded, ids: Coded) -> Coded:
    """One protein can be on several panels. Such features get their assay's id added to their name."""
    feature_of_id = np.zeros(len(ids.names), np.int32)
    feature_of_id[ids.codes] = features.codes
    is_shared = np.bincount(feature_of_id, minlength=len(features.names)) > 1
    if not is_shared.any() or (feature_of_id[ids.codes] != features.codes).any():
        return features
    longer = features.names[feature_of_id] + "_" + ids.names
    codes, names = pd.factorize(np.concatenate([features.names, longer]), sort=True)
    rows = np.where(is_shared[features.codes], len(features.names) + ids.codes, features.codes)
    return without_unused(names, codes.astype(np.int32)[rows])


def _how_read(label: str, header: Sequence[str], columns: LongColumns) -> str:
    keys = f"{header[columns.sample]!r} and {header[columns.feature]!r} (--id-column, twice)"
    if columns.value is None:
        return f"{label} was read as a list of mutations by {keys}: 1 if the sample has any in the gene, and else 0."
    return f"{label} was read as a long table, with a row for each {keys}; --genes-in reads it as a matrix."


def _usable(long: _Rows, marks: dict[str, np.ndarray], notices: list[str]) -> np.ndarray:
    """Which rows name both a sample and a feature, and have no mark against them."""
    no_sample, no_feature = long.samples.like("^$"), long.features.like("^(|unknown)$")
    faults = {f"as {what}; {flagged.OVERRULE}": marked for what, marked in marks.items()}
    faults["for want of a sample's id or a feature's name"] = no_sample != no_feature
    usable = ~(no_sample & no_feature)
    for why, faulty in faults.items():
        if count := int((faulty & usable).sum()):
            notices.append(
                f"In {long.label}, {counted(count, 'row')} {'was' if count == 1 else 'were'} left out {why}."
            )
        usable &= ~faulty
    return usable


def _numbers(cells: pa.ChunkedArray, long: _Rows, missing: Sequence[str], semicolons: bool) -> np.ndarray:
    try:
        cells.slice(0, 512).cast(pa.float64())  # a cast that fails on every cell is slow, so try a few first
        numbers = cells.cast(pa.float64(), safe=False).to_numpy()
        kinds = np.zeros(len(numbers), np.uint8)  # all are plain numbers
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # words, spaces or decimal commas
        encoded = cells.cast(pa.string()).fill_null("").dictionary_encode().combine_chunks()
        texts, codes = encoded.dictionary, encoded.indices.to_numpy()
        numbers, kinds = parse_cells(texts)
        words = [
            column
            for column in np.flatnonzero(kinds == WORD)
            if cell_text(texts[column]).lower() not in word_codes(missing)
        ]
        if words:
            row = int((codes == words[0]).argmax())
            raise InputError(
                f"{long.describe(row, cells[row].as_py())}, which is not a number.",
                "Correct it or, if it means that the value is missing, name it with --missing.",
            ) from None
        numbers, kinds = numbers[codes], kinds[codes]
    if semicolons or kinds.any():
        known = np.flatnonzero(~np.isnan(numbers))
        check_marks(
            numbers[known],
            kinds[known],
            semicolons,
            lambda column: long.describe(known[column], str(cells[known[column]])),
        )
    return numbers


def _pivot(long: _Rows, values: np.ndarray, absent: float) -> pd.DataFrame:
    """Features x samples. Rows that repeat a value merge. A sample with two values for a feature gets two columns."""
    (samples, columns), (features, rows) = long.samples, long.features
    if (gaps := np.isnan(values)).any():
        rows, columns, values = rows[~gaps], columns[~gaps], values[~gaps]
    matrix = np.full((len(features), len(samples)), absent, float)
    matrix[rows, columns] = values
    filled = np.count_nonzero(matrix if absent == 0 else ~np.isnan(matrix))
    twice = np.unique(columns[matrix[rows, columns] != values]) if filled < len(values) else columns[:0]
    frame = pd.DataFrame(matrix, pd.Index(features), pd.Index(samples), copy=False)
    return pd.concat([frame, frame.iloc[:, twice]], axis=1) if len(twice) else frame


def _annotations(label: str, heading: str, samples: Coded, columns: dict[str, Coded]) -> Table | None:
    """The columns that have one value for most samples. The other samples get a second row, which disagrees."""
    if not columns:
        return None
    last_row = np.zeros(len(samples.names), np.int32)
    last_row[samples.codes] = np.arange(len(samples.codes), dtype=np.int32)
    rows, names = [last_row], []
    for name, (_, codes) in columns.items():
        differing = np.flatnonzero(codes != codes[last_row][samples.codes])
        other_row = np.full(len(samples.names), -1)
        other_row[samples.codes[differing]] = differing
        if (other_row >= 0).mean() < 0.5:
            rows.append(other_row[other_row >= 0])
            names.append(name)
    if not names:
        return None
    taken = np.unique(np.concatenate(rows))
    cells = [columns[name].names[columns[name].codes[taken]] for name in names]
    table = table_from_rows(label, [heading, *names], zip(samples.names[samples.codes[taken]], *cells, strict=True))
    return table.settled(id_column=0)
