"""The lines of a text file, gzipped or not, within the limits of size."""

import gzip
import io
import zlib
from collections.abc import Generator
from pathlib import Path

from harness.data import limits
from harness.data.table import Record
from harness.errors import InputError

_ESTIMATE_EVERY = 16 << 20


def read_lines(path: Path) -> Generator[Record, None, None]:
    """Numbered lines, each with its line end, if it has one, as a newline."""
    size = path.stat().st_size
    limits.check_limit(str(path), size, limits.MAX_BYTES, "bytes")
    number = characters = 0
    with path.open("rb") as raw:
        stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        text = io.TextIOWrapper(stream, encoding="utf-8-sig")
        try:
            while line := text.readline(limits.MAX_LINE + 1):
                number += 1
                characters += len(line)
                if "\0" in line:
                    raise InputError(
                        f"{path} has zero bytes on line {number}: it is damaged, or it is not UTF-8 text.",
                        "Copy it again, or save it as UTF-8.",
                    )
                limits.check_limit(str(path), len(line), limits.MAX_LINE, "characters on a line")
                limits.check_limit(str(path), number, limits.MAX_ROWS, "lines")
                if characters % _ESTIMATE_EVERY < len(line):
                    packing = characters / raw.tell()
                    limits.check_limit(f"{path}, unpacked,", packing, limits.MAX_PACKING, "times its packed size")
                    limits.check_limit(f"{path}, unpacked,", packing * size, limits.MAX_BYTES, "bytes")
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
