"""The lines of a text file, gzipped or not, within the limits of size."""

import gzip
import io
import zlib
from collections.abc import Generator
from pathlib import Path
from typing import BinaryIO

from harness.data import limits
from harness.data.table import Record
from harness.errors import InputError

_STEP = 4 << 20


def read_lines(path: Path) -> Generator[Record, None, None]:
    """Numbered lines, each with its line end, if it has one, as a newline."""
    label, size = str(path), path.stat().st_size
    number = characters = 0
    measured = False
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
                if characters % _STEP < len(line) and not measured and _may_be_too_large(characters / raw.tell(), size):
                    _measure(path, size)
                    measured = True
                yield number, line
        except UnicodeDecodeError as error:
            number += error.object.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{path} is not UTF-8 text: see line {number}.",
                "Save it as UTF-8 (in Excel, 'CSV UTF-8') or as xlsx.",
            ) from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(
                f"{path} is cut short or damaged after line {number}: {error}.", "Download or copy it again."
            ) from None


def _unpacked(raw: BinaryIO) -> gzip.GzipFile | BinaryIO:
    packed = raw.read(2) == b"\x1f\x8b"
    raw.seek(0)
    return gzip.GzipFile(fileobj=raw) if packed else raw


def _may_be_too_large(packing: float, size: int) -> bool:
    return packing > limits.MAX_PACKING or packing * size > 2 * limits.MAX_CELLS


def _measure(path: Path, size: int) -> None:
    """Counting is many times faster than parsing, so a file that is too large is refused early."""
    label = f"{path}, unpacked,"
    unpacked = cells = 0
    with path.open("rb") as raw:
        stream = _unpacked(raw)
        while chunk := stream.read(_STEP):
            unpacked += len(chunk)
            cells += max(map(chunk[: 1 << 16].count, (b"\t", b",", b";"))) * len(chunk) // len(chunk[: 1 << 16])
            limits.check_limit(label, (unpacked - 4 * _STEP) / size, limits.MAX_PACKING, "times its packed size")
            limits.check_limit(label, unpacked, limits.MAX_BYTES, "bytes")
            limits.check_limit(str(path), cells, limits.MAX_CELLS, "cells")
