"""NanoString's RCC files, each of which holds the counts of one sample among other sections."""

import re
from pathlib import Path

import numpy as np

from harness.data import limits
from harness.data.cells import matches
from harness.data.flagged import CONTROL_CLASSES
from harness.data.readers.text import read_unpacked
from harness.errors import InputError

SUFFIX = ".rcc"
HEADER = ("CodeClass", "Name", "Accession", "Count")
_SECTION = re.compile(rb"<Code_Summary>[\s,]*(CodeClass,Name,Accession,Count.*?)[\s,]*</Code_Summary>", re.DOTALL)


def code_summary(path: Path) -> bytes:
    """The section of counts, as CSV with its header."""
    if not (section := _SECTION.search(read_unpacked(path, limits.MAX_SAMPLE_BYTES))):
        raise InputError(
            f"{path} lacks a whole section <Code_Summary> with the columns {', '.join(HEADER)}.",
            "Copy it again, as the nCounter wrote it.",
        )
    if re.search(rb"^Endogenous\ds,", section[1], re.MULTILINE):
        raise InputError(
            f"{path} is a PlexSet file, with several samples in one lane, which is not read.",
            "Export the raw counts from nSolver as a table, and give that.",
        )
    return section[1]


def control_rows(path: Path) -> tuple[int, ...]:
    _, *lines = filter(str.strip, code_summary(path).decode(errors="replace").splitlines())
    classes = [line.partition(",")[0] for line in lines]
    return tuple(np.flatnonzero(matches(classes, CONTROL_CLASSES)).tolist())
