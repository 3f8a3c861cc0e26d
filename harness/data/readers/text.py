"""The lines of a text file, packed or not, within the limits of size."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from harness.data import limits
from harness.data.table import Line
from harness.errors import InputError

_CHUNK_BYTES = 4 << 20
_SMALL = 16 << 20  # files that unpack to less may be packed as tightly as they like
_UNPACKERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda raw: pa.CompressedInputStream(raw, "zstd"),
}
_DAMAGED = (EOFError, zlib.error, lzma.LZMAError, OSError)


def suffix_of(path: Path) -> str:
    return Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", path.name.lower())).suffix


def read_unpacked(path: Path, limit: int) -> bytes:
    """The whole of a file, which may unpack to `limit` bytes."""
    size = path.stat().st_size
    limits.check_limit(str(path), size, limit, "bytes")
    with path.open("rb") as raw:
        try:
            content = _unpacked(raw).read(min(limit, _SMALL + limits.MAX_PACKING * size) + 1)
        except _DAMAGED as error:
            raise InputError(f"{path} is cut short or damaged: {error}.", "Download or copy it again.") from None
    _check_unpacked(path, len(content), size, limit)
    return content


def read_lines(path: Path) -> Generator[Line, None, None]:
    """Numbered lines, each with its line end, if it has one, as a newline."""
    label, size = str(path), path.stat().st_size
    number = characters = 0
    size_is_checked = False
    with path.open("rb", buffering=1 << 18) as raw:
        text = io.TextIOWrapper(_unpacked(raw), encoding="utf-8-sig")
        text._CHUNK_SIZE = 1 << 18  # type: ignore[attr-defined]  # each read waits for the threads that parse
        try:
            while line := text.readline(limits.MAX_LINE + 1):
                number += 1
                characters += len(line)
                if "\0" in line:
                    raise InputError(
                        f"{path} has zero bytes on line {number}: it is damaged, or it is not UTF-8 text.",
                        "Copy it again, or save it as UTF-8.",
                    )
                limits.check_limit(label, len(line), limits.MAX_LINE, "characters on a line")
                limits.check_limit(label, number, limits.MAX_ROWS, "lines")
                if (
                    characters % _CHUNK_BYTES < len(line)
                    and not size_is_checked
                    and _may_be_too_large(characters / raw.tell(), size)
                ):
                    _check_size(path)
                    size_is_checked = True
                yield number, line
        except UnicodeDecodeError as error:
            number += error.object.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{path} is not UTF-8 text: see line {number}.",
                "Save it as UTF-8 (in Excel, 'CSV UTF-8') or as xlsx.",
            ) from None
        except _DAMAGED as error:
            raise InputError(
                f"{path} is cut short or damaged after line {number}: {error}.", "Download or copy it again."
            ) from None


def is_packed(path: Path) -> bool:
    with path.open("rb") as raw:
        return raw.read(5).startswith(tuple(_UNPACKERS))


def count_lines(path: Path) -> int:
    return sum(chunk.count(b"\n") for chunk in _chunks(path))


def _unpacked(raw: BinaryIO) -> BinaryIO:
    start = raw.read(5)
    raw.seek(0)
    return next((unpack(raw) for mark, unpack in _UNPACKERS.items() if start.startswith(mark)), raw)


def _check_unpacked(path: Path, unpacked: int, size: int, limit: int) -> None:
    limits.check_limit(
        f"{path}, unpacked,", (unpacked - _SMALL) / max(size, 1), limits.MAX_PACKING, "times its packed size"
    )
    limits.check_limit(f"{path}, unpacked,", unpacked, limit, "bytes")


def _may_be_too_large(packing: float, size: int) -> bool:
    return packing > limits.MAX_PACKING or packing * size > 2 * limits.MAX_CELLS


def _check_size(path: Path) -> None:
    """Refuse a file that is too large by counting its bytes and cells, which is many times faster than parsing it."""
    cells = 0
    for chunk in _chunks(path):
        cells += max(map(chunk[: 1 << 16].count, (b"\t", b",", b";"))) * len(chunk) // len(chunk[: 1 << 16])
        limits.check_limit(str(path), cells, limits.MAX_CELLS, "cells")


def _chunks(path: Path) -> Iterator[bytes]:
    size, unpacked = path.stat().st_size, 0
    with path.open("rb") as raw:
        stream = _unpacked(raw)
        try:
            while chunk := stream.read(_CHUNK_BYTES):
                unpacked += len(chunk)
                _check_unpacked(path, unpacked, size, limits.MAX_BYTES)
                yield chunk
        except _DAMAGED as error:
            raise InputError(f"{path} is cut short or damaged: {error}.", "Download or copy it again.") from None
