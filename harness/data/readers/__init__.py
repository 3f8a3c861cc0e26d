"""Files and DataFrames as tables: one reader for each format, and a cache of what was read."""

import glob
import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import pandas as pd

from harness.data import limits
from harness.data.readers.arff import read_arff
from harness.data.readers.delimited import read_delimited
from harness.data.readers.excel import read_workbook
from harness.data.readers.frames import hash_table, read_arrow, read_frame
from harness.data.readers.gct import read_cls, read_gct
from harness.data.readers.geo import read_series
from harness.data.readers.text import read_lines
from harness.data.table import Contents, Record, Verbatim
from harness.errors import InputError, did_you_mean
from harness.option_types import Source

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_ARROW = (".parquet", ".pq", ".feather", ".arrow")
_UNREAD = (".rds", ".rda", ".rdata", ".h5", ".h5ad", ".loom", ".gctx", ".mtx", ".cel", ".zip", ".tar", ".bz2", ".xz")
_CACHE_BYTES = 512 << 20
_CACHE_FILES = 64


@dataclass(frozen=True)
class _Entry:
    contents: Contents
    digest: str
    verbatim: Verbatim

    @property
    def size(self) -> int:
        table = self.contents.table
        return 0 if table is None else 9 * table.numbers.size + table.text.nbytes + table.text_at.nbytes

    def serves(self, verbatim: Verbatim) -> bool:
        table = self.contents.table
        if table is None or verbatim is None or self.verbatim is None:
            return True
        new = verbatim - self.verbatim
        return not new or (new.isdisjoint(table.folded_header) and new.isdisjoint(table.folded_first_column))


_cache: dict[tuple[object, ...], _Entry] = {}  # the least recently used first


def read_sources(sources: Iterable[Source], role: str, verbatim: Verbatim, hashes: dict[str, str]) -> list[Contents]:
    """Read files, patterns and DataFrames, and enter the SHA-256 of each in `hashes`."""
    found = []
    for position, source in enumerate(sources, 1):
        if isinstance(source, pd.DataFrame):
            table = read_frame(f"the {role} DataFrame{f' {position}' * (position > 1)}", source, verbatim)
            hashes[table.label] = hash_table(table)
            found.append(Contents(table))
            continue
        for path, sheet in _expand(Path(source).expanduser()):
            try:
                entry = _read_cached(path, sheet, verbatim)
            except OSError as error:
                raise InputError(f"{path} cannot be read: {error.strerror or error}.", "Check the file.") from None
            hashes[str(path)] = entry.digest
            found.append(entry.contents)
    return found


def lines_of(path: Path) -> list[Record]:
    """The lines of a small text file."""
    return [line for found, _ in _expand(path.expanduser()) for line in read_lines(found)]


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _expand(path: Path) -> list[tuple[Path, str | None]]:
    if path.is_file():
        return [(path, None)]
    if path.exists():
        raise InputError(f"{path} is not a regular file.", "Name a file, or several with a pattern such as '*.tsv'.")
    book, _, sheet = str(path).rpartition("#")
    if book.lower().endswith(_WORKBOOKS) and Path(book).is_file():
        return [(Path(book), sheet)]
    if paths := sorted(filter(Path.is_file, map(Path, glob.glob(str(path))))):  # noqa: PTH207 (Path.glob needs a root)
        return [(match, None) for match in paths]
    neighbours = [other.name for other in path.parent.glob("*")]
    raise InputError(f"There is no file {path}.", f"{did_you_mean(path.name, neighbours)}Check the path.")


def _read_cached(path: Path, sheet: str | None, verbatim: Verbatim) -> _Entry:
    status = path.stat()
    key = (path, sheet, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, verbatim is None)
    entry = _cache.pop(key, None)
    if entry is None or not entry.serves(verbatim):
        if entry and entry.verbatim and verbatim:
            verbatim |= entry.verbatim
        limits.check_limit(str(path), status.st_size, limits.MAX_BYTES, "bytes")
        with ThreadPoolExecutor(1) as pool:
            digest = pool.submit(hash_file, path)
            entry = _Entry(_read_file(path, sheet, verbatim), digest.result(), verbatim)
    _cache[key] = entry
    while len(_cache) > _CACHE_FILES or sum(cached.size for cached in _cache.values()) > _CACHE_BYTES:
        del _cache[next(iter(_cache))]
    return entry


def _read_file(path: Path, sheet: str | None, verbatim: Verbatim) -> Contents:
    label, suffix = str(path), Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _WORKBOOKS:
        return Contents(read_workbook(path, sheet, verbatim))
    if suffix in _ARROW:
        return Contents(read_arrow(path, verbatim))
    if suffix in _UNREAD:
        raise InputError(f"{path} is in a format that is not read ({suffix}).", "Unpack it, or export it as TSV.")
    with closing(read_lines(path)) as rest:
        first = next(rest, (1, ""))
        lines = chain([first], rest)
        if first[1].startswith(("!Series_", "!Sample_")):
            return read_series(label, lines, verbatim)
        if suffix == ".gct" or first[1].strip() in ("#1.2", "#1.3"):
            return read_gct(label, lines, verbatim)
        if suffix == ".cls":
            return read_cls(label, lines)
        if suffix == ".arff":
            return Contents(read_arff(label, lines, verbatim))
        table = read_delimited(label, lines, verbatim)
    return Contents(replace(table, genes_in="rows") if suffix in (".ttsv", ".tcsv") else table)
