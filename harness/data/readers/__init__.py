"""Files and objects as tables: one reader for each format, and a cache of what was read."""

import glob
import hashlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd

from harness.data import limits
from harness.data.layout import LayoutFlags
from harness.data.names import is_like
from harness.data.readers import (
    anndata,
    arff,
    excel,
    firehose,
    frame_files,
    frames,
    gct,
    geo,
    long_files,
    per_sample,
    soft,
)
from harness.data.readers.delimited import read_delimited
from harness.data.readers.text import read_lines, suffix_of
from harness.data.table import Contents, Line
from harness.errors import InputError, did_you_mean

_R_SUFFIXES = (".rds", ".rda", ".rdata")
# Sound files that are not read, with what to do about them.
_UNREAD = {
    r"zip|tar|tgz|7z|qza": "Unpack it, and give the files within.",
    r"cel|idat|bam|cram|fastq|fq|raw|mzml|wiff": "It holds raw data. Give the table that your pipeline makes of it.",
    r"[bv]cf": "Turn it into a MAF, with vcf2maf for example.",
    r"h5|hdf5|h5mu|h5seurat|loom|gctx|mtx|adat|biom|qs2?|np[yz]|pkl|pickle|mat|xpt|por": "Export its values as TSV.",
}
_CACHE_BYTES = 512 << 20
_CACHE_FILES = 64
_USED_AFTER_READING = ("named", "covariate_globs", "exclude", "value_columns", "genes")


@dataclass(frozen=True)
class _Entry:
    contents: Contents
    hashes: dict[str, str]
    named: frozenset[str]  # the columns whose spelling was kept

    @property
    def size(self) -> int:
        """In bytes: a cell takes 8 for its number and 1 for its kind."""
        table = self.contents.table
        return 0 if table is None else 9 * table.numbers.size + table.text.nbytes + table.text_at.nbytes

    def serves(self, named: frozenset[str]) -> bool:
        """Whether it will do for a task that names these columns, or must be read again to keep their spelling."""
        table, new = self.contents.table, named - self.named
        if table and table.layout.sample_column is not None:
            return not new  # the names helped to choose what was read
        return not (table and new and new & (table.folded_header | table.folded_first_column))


_cache: dict[tuple[object, ...], _Entry] = {}  # the least recently used first


def read_inputs(inputs: Iterable[object], role: str, flags: LayoutFlags, hashes: dict[str, str]) -> list[Contents]:
    """Read files, patterns, DataFrames and AnnData, and enter the SHA-256 of each in `hashes`."""
    found: list[Contents | tuple[Path, str | None]] = []
    for position, given in enumerate(inputs, 1):
        if isinstance(given, str | Path):
            files = _expand(Path(given).expanduser(), flags)
            if len(files) > 1 and all(suffix_of(path) == ".maf" for path, _ in files):
                found.append(_cached(files, flags, partial(_read_mutation_lists, files, str(given)), hashes))
            else:
                found += files
            continue
        label = f"the {role} {type(given).__name__}" + (f" {position}" if position > 1 else "")
        if isinstance(given, pd.DataFrame):
            contents = frame_files.frame_contents(label, given, flags)
        elif all(hasattr(given, part) for part in ("X", "obs", "var", "layers")):
            contents = anndata.read_object(label, given, flags)
        else:
            raise InputError(f"Cannot read {label}.", "Give a path, a pandas DataFrame or an AnnData.")
        hashes[label] = frames.hash_tables(contents)
        found.append(contents)
    try:
        samples = per_sample.find_sample_files([entry[0] for entry in found if isinstance(entry, tuple)], flags)
        tables = [
            entry if isinstance(entry, Contents) else _cached([entry], flags, partial(_read_file, *entry), hashes)
            for entry in found
            if isinstance(entry, Contents) or entry[0] not in samples
        ]
        if samples:
            tables.insert(
                0, _cached([(path, None) for path in samples], flags, partial(per_sample.read, samples), hashes)
            )
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror or error}.", "Check the file.") from None
    return tables


def lines_of(path: Path) -> list[Line]:
    """The lines of a small text file, or the rows of a workbook's sheet."""
    (path, sheet), *_ = _expand(path.expanduser(), LayoutFlags())
    return excel.read_sheet(path, sheet)[1] if suffix_of(path) in excel.SUFFIXES else list(read_lines(path))


def hashes_of(path: Path) -> dict[str, str]:
    """The SHA-256 of each file that a path names."""
    return {str(file): hash_file(file) for file, _ in _expand(path, LayoutFlags())}


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _expand(path: Path, flags: LayoutFlags) -> list[tuple[Path, str | None]]:
    """The files that a path names, each with the sheet or object that follows a `#`."""
    file, _, part = str(path).rpartition("#")
    if path.is_file():
        return [(path, None)]
    if suffix_of(Path(file)) in excel.SUFFIXES + _R_SUFFIXES and Path(file).is_file():
        return [(Path(file), part)]
    matched = per_sample.in_folder(path, flags) if path.is_dir() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    if paths := sorted(filter(Path.is_file, matched)):
        return [(match, None) for match in paths]
    if path.exists():
        raise InputError(
            f"{path} is no file, nor a folder of files with the names that tools such as STAR or salmon give them.",
            f"Name a file, or several with a pattern in quotes, such as '{path / '*.txt'}'.",
        )
    neighbours = [other.name for other in path.parent.glob("*")]
    raise InputError(f"There is no file {path}.", f"{did_you_mean(path.name, neighbours)}Check the path.")


def _cached(
    files: list[tuple[Path, str | None]], flags: LayoutFlags, read: Callable[..., Contents], hashes: dict[str, str]
) -> Contents:
    stats = {path: path.stat() for path, _ in files}
    stamps = [(stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats.values()]
    key = (*files, *stamps, replace(flags, **{name: getattr(LayoutFlags, name) for name in _USED_AFTER_READING}))
    entry = _cache.pop(key, None)
    if entry is None or not (flags.clinical or entry.serves(flags.named)):
        named = flags.named | (entry.named if entry else frozenset())
        for path, stat in stats.items():
            limits.check_limit(str(path), stat.st_size, limits.MAX_BYTES, "bytes")
        pool = ThreadPoolExecutor(1)
        try:
            digests = zip(map(str, stats), pool.map(hash_file, stats), strict=True)
            entry = _Entry(read(replace(flags, named=named)), dict(digests), named)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    _cache[key] = entry
    while len(_cache) > _CACHE_FILES or sum(cached.size for cached in _cache.values()) > _CACHE_BYTES:
        del _cache[next(iter(_cache))]
    hashes.update(entry.hashes)
    return entry.contents


def _read_mutation_lists(files: list[tuple[Path, str | None]], label: str, flags: LayoutFlags) -> Contents:
    if contents := long_files.from_text([path for path, _ in files], label, flags):
        return contents
    raise InputError(f"The files of {label} are no lists of mutations.", "Each needs a column of samples and of genes.")


def _read_file(path: Path, part: str | None, flags: LayoutFlags) -> Contents:
    label, suffix = str(path), suffix_of(path)
    if suffix in excel.SUFFIXES:
        return excel.read_workbook(path, part, flags)
    if suffix in frame_files.ARROW_SUFFIXES:
        return frame_files.read_arrow(path, flags)
    if suffix in frame_files.STATISTICS_READERS:
        return frame_files.read_statistics_file(path, flags)
    if suffix in _R_SUFFIXES:
        from harness.data.readers.rdata import read_r  # the rdata package is slow to import

        return read_r(path, part, flags)
    if suffix == ".h5ad":
        return anndata.read_h5ad(path, flags)
    if remedy := next((remedy for like, remedy in _UNREAD.items() if is_like(suffix, rf"^\.({like})$")), None):
        raise InputError(f"{path} is in a format that is not read ({suffix}).", remedy)
    with closing(read_lines(path)) as rest:
        first = next(rest, (1, ""))
        lines, start = chain([first], rest), first[1].lstrip('"')
        if start.startswith(("!Series_", "!Sample_")):
            return geo.read_series(label, lines, flags)
        if start.startswith(soft.STARTS):
            return soft.read_soft(label, lines, flags)
        if suffix == ".gct" or start.strip('"\t\n ') in ("#1.2", "#1.3"):
            return gct.read_gct(label, lines, flags)
        if suffix == ".cls":
            return gct.read_cls(label, lines)
        if suffix not in (".arff", ".ttsv", ".tcsv") and (long := long_files.from_text([path], label, flags)):
            return long
        read = firehose.read_firehose if start.startswith(firehose.STARTS) else read_delimited
        table = (arff.read_arff if suffix == ".arff" else read)(label, lines, flags)
    return Contents(table.settled(genes_in="rows") if suffix in (".ttsv", ".tcsv") else table)
