"""Naming the samples that have a file each: by a sample sheet, or else by their paths."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from pathlib import Path

from harness.data.ids import rough_keys
from harness.data.names import PERSON_ID, is_like
from harness.data.read_log import ReadLog
from harness.data.sheet import Sheet
from harness.data.table import Table
from harness.errors import InputError, listing

_TOOL_WORD = (
    "gz|bz2|xz|txt|[tc]sv|tab|out|sf|results|genes?|isoforms|rsem|salmon|kallisto|star|htseq|(feature)?counts?|quant"
    "|abundance|readspergene|rna_seq|augmented|rcc"
)
_ENDING = re.compile(rf"((^|[-._])({_TOOL_WORD})|readspergene)+$", re.IGNORECASE)


def name_samples(table: Table, paths: Sequence[Path], sheets: Sequence[Sheet], log: ReadLog) -> Table:
    """`table` has a column for each path, after the genes' names."""
    paths = [path.absolute() for path in paths]
    stems = [_ENDING.sub("", path.name) for path in paths]
    known = rough_keys({cell for sheet in sheets for at in sheet.id_columns for cell in sheet.cells[:, at]})
    ways = {
        "the names of their files": stems,
        "the names of their folders": [_ENDING.sub("", path.parent.name) for path in paths],
        "the folders above theirs": [_ENDING.sub("", path.parent.parent.name) for path in paths],
        "the start of their files' names": [re.split("[._]", stem)[0] for stem in stems],
        "the ids within their files' names": [_id_within(stem, known) for stem in stems],
        "the headings in their files": list(table.header[1:]),
        "the whole names of their files": [path.name for path in paths],
    }
    ways = {how: names for how, names in ways.items() if len(set(names) - {""}) == len(paths)}
    how = max(ways, key=lambda way: len(rough_keys(ways[way]) & known), default="their paths")
    names = ways.get(how) or list(map(str, paths))
    for sheet in sheets:
        if listed := _by_sheet(paths, sheet):
            how, names = sheet.label, [listed.get(path, name) for path, name in zip(paths, names, strict=True)]
            break
    notice = f"Each of {table.label} is one sample, named by {how} ({names[0]!r})."
    log.notice(notice if len(paths) > 1 else f"{table.label} is the one sample {names[0]!r}.")
    first = {name: at for at, name in reversed(list(enumerate(names)))}
    repeats = [at for at, name in enumerate(names) if first[name] != at]
    log.leave_out("samples", "another file has the same sample id", (paths[at].name for at in repeats))
    return replace(table, header=(table.header[0], *names)).settled(not_values=tuple(at + 1 for at in repeats))


def _id_within(stem: str, known: set[str]) -> str:
    """The longest known id among the runs of words in a name. A bare number counts only at the start."""
    words = combinations_with_replacement(re.finditer(r"[^-._]+", stem), 2)
    runs = [stem[first.start() : last.end()] for first, last in words if not (first.start() and first[0].isdecimal())]
    return max((run for run in runs if rough_keys([run]) <= known), key=len, default=stem)


def _by_sheet(paths: Sequence[Path], sheet: Sheet) -> dict[Path, str]:
    """The sample id of each file, if the sheet has a column of ids and another of file names or paths."""
    by_ending = defaultdict(list)
    for path in paths:
        for count in range(1, len(path.parts)):
            by_ending[tuple(map(str.casefold, path.parts[-count:]))].append(path)

    def file_of(cell: str) -> Path | None:
        parts = tuple(re.split(r"[/\\]", cell.casefold()))
        found = (by_ending.get(parts[start:], ()) for start in range(len(parts)))
        return next((files[0] for files in found if len(files) == 1), None)

    for column in sheet.cells.T:
        ids = [at for at in sheet.id_columns if is_like(sheet.names[at], f"{PERSON_ID}|^(id|names?)$")]
        ids = [at for at in ids if (sheet.cells[:, at] != column).any()]
        pairs = (
            {(file_of(cell), name) for cell, name in zip(column, sheet.cells[:, ids[0]], strict=True)} if ids else ()
        )
        if listed := sorted((path, name) for path, name in pairs if path and name):
            if len(dict(listed)) < len(listed):
                twice = [path.name for path, name in listed if dict(listed)[path] != name]
                raise InputError(
                    f"{sheet.label} gives {listing(twice, 3)} to several samples.", "Keep one row for each."
                )
            return dict(listed)
    return {}
