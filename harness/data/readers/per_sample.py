"""One file for each sample, as GDC, STAR, RSEM, salmon, kallisto, HTSeq and featureCounts write them."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from os.path import commonpath
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from harness.data import limits
from harness.data.cells import is_number, matches, parse_cells, strings
from harness.data.layout import SEPARATORS, Layout, LayoutFlags
from harness.data.names import ANY_ID, GENE_ANNOTATION, GENE_ID, LONG_SAMPLE, PERSON_ID, UNNAMED, is_like, position_of
from harness.data.readers import nanostring
from harness.data.readers.frames import read_frame
from harness.data.readers.measures import EXPRESSION, choose_measure
from harness.data.readers.text import read_lines, read_unpacked, suffix_of
from harness.data.table import Contents
from harness.errors import InputError, listing

# The kinds of file that a pipeline's folder may hold. It is read for the first kind that it has: genes before
# transcripts, as salmon, RSEM and nf-core write both.
_TOOL_FILES = (
    r"quant\.genes\.sf|\.genes\.results",
    r"\.merged\.gene_counts\.tsv",
    r"quant\.sf",
    r"abundance\.tsv",
    r"\.results",
    r"ReadsPerGene\.out\.tab",
    r"\.rcc",
    r"counts?(\.txt|\.tsv)?",
    r"\.maf",
)
_NOT_TEXT = (
    r"^\.(xls.?|ods|parquet|pq|feather|arrow|rds|rda|rdata|h5.*|loom|gctx?|mtx|cel|zip|tar|dta|z?sav|sas7bdat|maf"
    r"|arff|cls|t[tc]sv)$"
)
_GENE_IDS = r"^((gene|target|transcript)_?id|name)$"
_MOST_COLUMNS, _LONGEST_LINE = 16, 1 << 16
_HEAD_ROWS = 12
_STAR_HEADER = ["gene", "unstranded", "stranded_first", "stranded_second"]
_HTSEQ_TALLY = r"^(__)?no_feature$"
_THREADS = 3


@dataclass(frozen=True)
class SampleFile:
    layout: Layout
    header: tuple[str, ...]
    skipped: int  # lines before the values
    value_column: int


def in_folder(folder: Path, flags: LayoutFlags) -> list[Path]:
    """The files under a folder that hold its values, each value once."""
    everything = [path for path in sorted(folder.rglob("*")) if path.is_file() and not path.name.startswith(".")]
    kinds = ([path for path in everything if is_like(path.name, rf"({kind})(\.gz)?$")] for kind in _TOOL_FILES)
    paths = next(filter(None, kinds), [])
    if len(paths) < 2 or suffix_of(paths[0]) == ".maf":
        return paths
    if samples := find_sample_files(paths, flags):  # a matrix beside them has merged them
        return list(samples)
    raise InputError(
        f"{folder} holds several matrices: {listing(path.relative_to(folder) for path in paths)}.",
        "Name the one to read.",
    )


def find_sample_files(paths: Sequence[Path], flags: LayoutFlags) -> dict[Path, SampleFile]:
    if flags.clinical or flags.genes_in == "columns" or flags.value_columns:
        return {}
    texts = [path for path in paths if not is_like(suffix_of(path), _NOT_TEXT)]
    found = {path: file for path in texts if (file := _sample_file(path, flags))}
    if any(file.layout.measures for file in found.values()):
        return found
    # A lone file with one column headed by its sample is an ordinary matrix, and so is each assay of one sample.
    return found if len(found) > 1 and not _are_assays_of_one_sample(found) else {}


def _are_assays_of_one_sample(files: Mapping[Path, SampleFile]) -> bool:
    """Whether the files' values have one heading, and no two of the files list the same genes."""
    headings = {file.header[file.value_column] for file in files.values()}
    if len(headings) > 1 or not all(file.layout.header_row for file in files.values()):
        return False
    seen = set()
    for path, file in files.items():
        if (genes := frozenset(_read_columns(path, file)[0].to_pylist())) in seen:
            return False
        seen.add(genes)
    return True


def _sample_file(path: Path, flags: LayoutFlags) -> SampleFile | None:
    if suffix_of(path) == nanostring.SUFFIX:
        return SampleFile(
            Layout(genes_in="rows", id_column=1, measures=("Count",)), nanostring.HEADER, skipped=1, value_column=3
        )
    with closing(read_lines(path)) as lines:
        content = (line for line in lines if line[1].strip("\t,; \n") and not line[1].startswith("#"))
        below = (line for line in content if line[0] >= (flags.header_row or 0))
        head = list(islice(takewhile(lambda line: len(line[1]) < _LONGEST_LINE, below), _HEAD_ROWS))
    last = head[-1][1] if head else ""
    name = flags.separator or next(
        (name for name in ("tab", "semicolon", "comma") if SEPARATORS[name] in last), "space"
    )
    separator = SEPARATORS[name]
    rows = [[cell.strip().strip('"') for cell in text.split(separator)] for _, text in head]
    while len(rows) > 1 and not flags.header_row and sum(map(bool, rows[0])) + 1 < sum(map(bool, rows[-1])):
        del rows[0], head[0]  # a title
    if not rows or not 1 < len(rows[0]) <= _MOST_COLUMNS or name == "aligned":
        return None
    number = head[0][0]
    header, width = rows[0], len(rows[0])
    if len(rows) < 2 or any(len(row) != width for row in rows) or not flags.named.isdisjoint(map(str.casefold, header)):
        return None
    if width > 2 and _is_long(path, rows):
        return None
    numeric = is_number(parse_cells(strings([cell for row in rows for cell in row]))[1]).reshape(-1, width)
    lacks_header = (
        numeric[0, -1] and not is_like(header[0], f"{GENE_ANNOTATION}|{ANY_ID}|{UNNAMED}") and not flags.header_row
    )
    if lacks_header and header[0] == "N_unmapped" and width == len(_STAR_HEADER):
        header = _STAR_HEADER
    elif lacks_header and not numeric[:, 1:-1].any():
        header = ["gene", *["gene_name"] * (width - 2), "value"]
    elif lacks_header or is_like(header[0], PERSON_ID):
        return None
    id_column = position_of([*flags.id_column, *(name for name in header if is_like(name, _GENE_IDS))], header) or 0
    values = [
        column
        for column in range(width)
        if column != id_column and numeric[1:, column].any() and not is_like(header[column], GENE_ANNOTATION)
    ]
    has_known_measure = any(is_like(header[column], f"^({EXPRESSION})$") for column in values)
    # htseq-count --with-header gives the genes no heading, and the counts that of the aligned reads.
    has_genes = is_like(header[0], GENE_ID) or (not header[0] and is_like(header[-1], r"\.(bam|sam|cram)$"))
    if not has_known_measure and not (len(values) == 1 and has_genes):
        return None
    measures = (
        choose_measure(str(path), [header[column] for column in values], flags.measure) if has_known_measure else ()
    )
    value_column = header.index(measures[0]) if has_known_measure else values[0]
    layout = Layout(
        separator=name,
        header_row=0 if lacks_header else number,
        genes_in="rows",
        id_column=id_column,
        measures=measures,
    )
    return SampleFile(layout, tuple(header), skipped=number - 1 if lacks_header else number, value_column=value_column)


def _is_long(path: Path, rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first rows are those of a long table: the genes repeat, or a column names other samples."""
    for column, (heading, *cells) in enumerate(zip(*rows, strict=True)):
        repeats = 2 * len(set(cells)) <= len(cells)
        may_be_samples = len(rows[0]) == 3 and repeats and (heading == "name" or not is_like(heading, GENE_ANNOTATION))
        has_samples = is_like(heading, LONG_SAMPLE) or (may_be_samples and not _are_numbers(cells))
        if (column == 0 and repeats) or (has_samples and not all(cell in str(path) for cell in cells)):
            return True
    return False


def _are_numbers(cells: Sequence[str]) -> bool:
    return bool(is_number(parse_cells(strings(cells))[1]).all())


def read(files: Mapping[Path, SampleFile], flags: LayoutFlags) -> Contents:
    """One table of all the files. Its columns have the headings of the files, until `name_samples` names them."""
    paths = list(files)
    first = files[paths[0]]
    label = f"the {len(paths):,} files in {commonpath(map(Path.absolute, paths))}" if len(paths) > 1 else str(paths[0])
    for path, file in files.items():
        if str(file.layout.measures[:1]).casefold() != str(first.layout.measures[:1]).casefold():
            raise InputError(
                f"{path} has the columns {listing(file.header)}, but {paths[0]} has {listing(first.header)}.",
                "Give the files of one tool only, or name a column that all of them have with --measure.",
            )
    genes, _ = _read_columns(paths[0], first)
    limits.check_limit(label, len(genes) * len(paths), limits.MAX_CELLS, "cells")
    values = np.empty((len(paths), len(genes)))

    def fill(number: int) -> None:
        listed, column = _read_columns(paths[number], files[paths[number]])
        values[number] = column if listed.equals(genes) else column[_order(genes, listed, paths[0], paths[number])]

    with ThreadPoolExecutor(_THREADS) as threads:
        list(threads.map(fill, range(len(paths))))
    index = pd.Index(genes.to_pylist(), name=first.header[first.layout.id_column or 0] or "gene")
    headings = [file.header[file.value_column] for file in files.values()]
    table = read_frame(label, pd.DataFrame(values.T, index, headings, copy=False))
    layout = replace(first.layout, id_column=0)
    if matches(genes, _HTSEQ_TALLY).any() or first.header[:2] == ("Geneid", "Chr"):  # HTSeq and featureCounts
        layout = replace(layout, measures=("count",))
    if suffix_of(paths[0]) == nanostring.SUFFIX:
        layout = replace(layout, controls=nanostring.control_rows(paths[0]))
    return Contents(replace(table, layout=layout), sample_files=tuple(paths))


def _read_columns(path: Path, file: SampleFile) -> tuple[pa.Array, np.ndarray]:
    from pyarrow import csv

    is_rcc = suffix_of(path) == nanostring.SUFFIX
    content = nanostring.code_summary(path) if is_rcc else read_unpacked(path, limits.MAX_SAMPLE_BYTES)
    separator = SEPARATORS[file.layout.separator or "comma"]
    ids = str(file.layout.id_column)
    types = {"0": pa.string(), ids: pa.string(), str(file.value_column): pa.float64()}
    try:
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(
                use_threads=False, skip_rows=file.skipped, column_names=list(map(str, range(len(file.header))))
            ),
            csv.ParseOptions(
                delimiter=separator, invalid_row_handler=lambda row: "error" if row.text.strip() else "skip"
            ),
            csv.ConvertOptions(
                column_types=types, include_columns=list(types), decimal_point="," if separator == ";" else "."
            ),
        )
    except pa.ArrowInvalid as error:
        raise InputError(
            f"{path} is cut short or damaged: {re.sub(r'In CSV column #[0-9]+: ', '', str(error))[:200]}.",
            "Copy it again, as its tool wrote it.",
        ) from None
    limits.check_limit(str(path), len(table), limits.MAX_ROWS, "lines")
    genes, values = pc.utf8_trim_whitespace(table[ids]), table[str(file.value_column)]
    if pc.any(blank := pc.equal(genes, "")).as_py():
        kept = pc.or_(pc.invert(blank), values.is_valid())
        genes, values = pc.if_else(blank, table["0"], genes).filter(kept), values.filter(kept)  # tallies lack symbols
    return genes.combine_chunks(), values.to_numpy()


def _order(genes: pa.Array, listed: pa.Array, first: Path, path: Path) -> np.ndarray:
    """Where each gene stands in a file that lists them in another order."""
    if extra := sorted(set(genes.to_pylist()) ^ set(listed.to_pylist())):
        raise InputError(
            f"{path} ({len(listed):,} rows) and {first} ({len(genes):,}) differ in their genes: {listing(extra, 4)}.",
            "If one is cut short, copy it again. Give files of different annotations as --cohort NAME=PATTERN.",
        )
    if not len(listed.unique()) == len(listed) == len(genes):
        raise InputError(
            f"{path} and {first} list their genes in different orders, and some names are repeated.",
            "Name a column of unique gene ids with --id-column.",
        )
    return pc.index_in(genes, listed).to_numpy()
