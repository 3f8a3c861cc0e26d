"""TSV, CSV and their kin: find the separator and the header, and check that each row fits."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, dropwhile

from harness.data import limits
from harness.data.layout import SEPARATORS, Layout, LayoutFlags
from harness.data.names import ANY_ID, LONG_FEATURE, PERSON_ID, is_like
from harness.data.read_log import counted
from harness.data.readers.measures import names_measures, source_measure, take_measure
from harness.data.table import Line, Table, build_table, join_cells, split_cells
from harness.errors import InputError

_HEAD_ROWS, _FEWEST_HEAD_ROWS, _HEAD_CHARACTERS = 60, 8, 1 << 19  # how much of the start tells the layout
_HEAD_COLUMNS = 200
_MOST_ANNOTATION_ROWS = 12  # above the row of ids
_WHOLLY_QUOTED = re.compile(r'(?<![^\t])"([^\t]*)"(?![^\t\n])')
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')


def read_delimited(label: str, lines: Iterator[Line], flags: LayoutFlags, second_header: str = "") -> Table:
    """`second_header` is a pattern for the first cell of a line that continues the header."""
    head = _head(lines := dropwhile(lambda line: line[0] < (flags.header_row or 0), lines))
    separator = flags.separator or _find_separator(label, [text for _, text in head], flags)
    return read_rows(label, _unquote(label, chain(head, lines), separator), separator, flags, second_header)


def read_rows(
    label: str, lines: Iterator[Line], separator_name: str, flags: LayoutFlags, second_header: str = ""
) -> Table:
    """A table from unquoted lines that may begin with titles and comments."""
    separator = "\t" if separator_name == "aligned" else SEPARATORS[separator_name]
    head = _head(line for line in lines if line[0] >= (flags.header_row or 0) and not _is_blank(line[1], separator))
    rows = [_Row(text, separator) for _, text in head]
    hint = f"{flags.flag('header-row')} and {flags.flag('separator')} say where the table is"
    if len(rows) < 2 or all(row.width == 1 for row in rows):
        raise InputError(f"{label} has no rows and columns under a header.", f"Check that it is complete; {hint}.")
    header_at = _find_header(rows) if flags.header_row is None else 0
    measures = source_measure(label, (text for _, text in head[: header_at + 1]))
    ids_at = _row_of_ids(rows, header_at) if flags.header_row is None and not flags.clinical else header_at
    genes_in = _genes_side(rows[ids_at].cells[0]) if ids_at > header_at else None
    # The rows above the ids move below them, and stay in the table as the annotations that they are.
    head.insert(header_at, head.pop(ids_at))
    rows.insert(header_at, rows.pop(ids_at))
    (number, heading), body = head[header_at], rows[header_at + 1 :]
    header = split_cells(heading, separator)
    longer = [row for row in body if row.width == len(header) + 1]
    if 2 * len(longer) > len(body) and not all(row.ends_empty for row in longer):
        header.insert(0, "")  # R gives the row names no heading
    # TCGA Biotab puts other names and then CDE ids under the header.
    below_header = range(header_at + 1, min(header_at + 3, len(rows)))
    start = next((row for row in below_header if "CDE_ID:" in head[row][1]), header_at) + 1
    second_row = body[0].cells
    if flags.header_row == 0:
        header = [f"V{column + 1}" for column in range(len(header))]
        number, heading, start, continued = 0, "", 0, False
    elif second_header:
        continued = is_like(second_row[0], second_header)
    else:
        continued = not flags.clinical and names_measures(second_row)
    if continued:
        start += 1
    notices = []
    if ids_at > 0:
        notices.append(f"In {label}, the header was taken to be line {number} ({flags.flag('header-row')}).")
    fitted = fit_rows(label, header, chain(head[start:], lines), separator, notices, heading=heading, hint=hint)
    layout = Layout(separator=separator_name, header_row=number, genes_in=genes_in, measures=measures)
    table = build_table(label, header, fitted, separator, layout, flags)
    if not len(table.lines):
        raise InputError(
            f"{label} has no rows under its header on line {number}.", f"Check that it is complete; {hint}."
        )
    second = split_cells(head[header_at + 1][1], separator) if continued else ()
    return take_measure(replace(table, notices=tuple(notices)), flags, second)


def strip_quotes(lines: Iterable[Line]) -> Iterator[Line]:
    """For tab-separated formats whose cells never span lines, so that a lone quotation mark is plain text."""
    for number, text in lines:
        end = text.rfind('"') + 2  # the numbers after the last quotation mark need no search
        yield number, _WHOLLY_QUOTED.sub(lambda cell: cell[1].replace('""', '"'), text[:end]) + text[end:]


def _unquote(label: str, lines: Iterator[Line], name: str) -> Iterator[Line]:
    """Resolve quotes, so that every separator that is left parts two cells."""
    for number, line in lines:
        try:
            if name == "aligned":
                cells = next(csv.reader([line.strip()], delimiter=" ", skipinitialspace=True), [])
                line = join_cells(cells) + _line_end(line)
            elif '"' in line and not line.startswith("# "):
                line = _unquote_line(line, lines, SEPARATORS[name])
        except csv.Error:
            raise InputError(
                f"{label} has a quotation mark on line {number} that is not closed.",
                "Mend that line or, if the file is cut short, copy it again.",
            ) from None
        yield number, line


def _unquote_line(line: str, following: Iterator[Line], separator: str) -> str:
    spanning = line.count('"') % 2 == 1
    # Mostly only the row's name is quoted, and the numbers after it need no parsing.
    cut = -1 if spanning else line.find(separator, line.rfind('"'))
    source = chain([line if cut < 0 else line[:cut]], (text for _, text in following) if spanning else ())
    cells = next(csv.reader(source, delimiter=separator, skipinitialspace=separator != " ", strict=spanning))
    return join_cells(cells, separator) + (_line_end(line) if cut < 0 else line[cut:])


def _line_end(line: str) -> str:
    return "\n" if line.endswith("\n") else ""


def fit_rows(
    label: str,
    header: list[str],
    lines: Iterable[Line],
    separator: str,
    notices: list[str],
    heading: str = "",
    hint: str = "",
) -> Iterator[Line]:
    """Rows exactly as wide as the header, without blank lines, notes and repeats of the `heading` line."""
    width = len(header)
    named_width = next((i + 1 for i in reversed(range(width)) if header[i]), 0)
    heading_has_end, heading = heading.endswith("\n"), heading.rstrip("\n")
    notes = []
    for number, line in lines:
        text = line.removesuffix("\n")
        if text == heading or _is_blank(text, separator):
            continue
        found = text.count(separator) + 1
        # A last line without a line break may be cut short, and is no note.
        if found != width and is_note(text, found) and (line != text or text.startswith("#")):
            notes.append(number)
            continue
        if named_width <= found < width:
            text += separator * (width - found)
        elif found > width and _is_blank(extra := text.split(separator, width)[-1], separator):
            text = text[: -len(extra) - 1]
        elif found != width:
            ending = f"; {hint}." if hint else "."
            raise InputError(
                f"{label} has {counted(found, 'cell')} on line {number}, but its header has {width:,}.",
                f"Look there for a lost or stray separator. If it is cut short, copy it again{ending}",
            )
        if line == text and heading_has_end:
            notices.append(f"{label} ends without a line break; check that line {number} is complete.")
        yield number, text
    if notes:
        notices.append(f"In {label}, lines of notes were skipped ({len(notes)}, the first on line {notes[0]}).")


def is_note(text: str, cells: int) -> bool:
    """Whether a line that has too few or too many cells is a comment or a sentence."""
    is_prose = " " in text.strip() and sum(map(str.isalpha, text)) > sum(map(str.isdigit, text))
    return text.startswith("#") or (cells == 1 and is_prose)


def _is_blank(text: str, separator: str) -> bool:
    return not text.lstrip(separator + " \n\xa0")


def _head(lines: Iterator[Line]) -> list[Line]:
    """Enough of the start to tell the layout, however many comments come first."""
    head, rows, size = [], 0, 0
    for number, text in lines:
        head.append((number, text))
        size += len(text)
        rows += bool(text.strip()) and not text.startswith("#")
        if rows >= _HEAD_ROWS or (rows >= _FEWEST_HEAD_ROWS and size > _HEAD_CHARACTERS) or size > limits.MAX_LINE:
            break
    return head


def _find_separator(label: str, lines: list[str], flags: LayoutFlags) -> str:
    lines = [line.rstrip("\n") for line in lines if line.strip()]
    if not lines:
        raise InputError(f"{label} is empty.", "Check the path, or copy the file again.")
    lines = _QUOTED.sub("q", "\n".join([line for line in lines if line[0] != "#"] or lines)).split("\n")
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "tab"

    def agreeing(separator: str) -> int:
        counts = [line.count(separator) for line in lines]
        usual = Counter(reversed(counts)).most_common(1)[0][0]
        return sum(count > 0 and usual - count in (0, 1) for count in counts)

    best = max(";,|", key=agreeing)
    spaces = agreeing(" ")
    # Where spaces part numbers with decimal commas, the header has no comma.
    if agreeing(best) and not (spaces == len(lines) > agreeing(best) and best not in lines[0]):
        return next(name for name, mark in SEPARATORS.items() if mark == best)
    if 2 * sum(" " in line.strip() for line in lines) < len(lines):
        raise InputError(
            f"{label} is no table: its first lines have one column.",
            f"Separate the columns with tabs or commas, or say how they are with {flags.flag('separator')}.",
        )
    # One space for each separator can leave a cell empty, but never a whole column.
    columns = zip(*(line.split(" ") for line in lines[1:]), strict=False)
    padded = any(not any(column) for column in columns) or lines[-1].startswith(" ")
    return "space" if spaces == len(lines) and not padded else "aligned"


class _Row:
    """The first cells of a line near the top."""

    def __init__(self, text: str, separator: str) -> None:
        self.width = text.count(separator) + 1
        self.cells = [cell.strip() for cell in text.split(separator, _HEAD_COLUMNS)[:_HEAD_COLUMNS]]
        self.filled = sum(map(bool, self.cells))
        self.ends_empty = not text.rpartition(separator)[2].strip()
        self.is_comment = text.startswith("#")


def _find_header(rows: list[_Row]) -> int:
    """The first row that is full, or nearly full and followed by data. A comment counts only if it is both."""
    full = max((row.filled for row in rows if not row.is_comment), default=0)

    def is_data(at: int) -> bool:
        below = {cell for row in rows[at + 1 :] if row.cells != rows[at].cells for cell in enumerate(row.cells)}
        return any(_NUMBER.fullmatch(cell) or (cell and (i, cell) in below) for i, cell in enumerate(rows[at].cells))

    for at, row in enumerate(rows[:-1]):
        following = rows[at + 1]
        if row.is_comment:
            if row.filled >= max(full, 2) and not following.is_comment and is_data(at + 1):
                return at
        elif row.filled + (not row.cells[0]) >= full:
            return at
        elif (2 * row.filled > full or row.width == full - 1) and following.filled > 1 and is_data(at + 1):
            return at  # some columns have no name
    return 0


def _row_of_ids(rows: list[_Row], first: int) -> int:
    """The row that names the columns, where those above it repeat a class or a panel. Otherwise `first`."""

    def names_columns(row: _Row) -> bool:
        cells = list(filter(None, row.cells[1:]))
        return 2 * len(set(cells)) > len(cells)

    if names_columns(rows[first]):
        return first
    for at, row in enumerate(rows[first + 1 : first + _MOST_ANNOTATION_ROWS], first + 1):
        is_text = not any(_NUMBER.fullmatch(cell) for cell in row.cells)
        if names_columns(row) and not names_measures(row.cells) and (is_text or is_like(row.cells[0], ANY_ID)):
            return at
    return first


def _genes_side(heading: str) -> str | None:
    """Where the genes are, by the first cell of the row that names the columns: `subject_id`, say, or `Assay`."""
    if is_like(heading, PERSON_ID):
        return "rows"
    return "columns" if is_like(heading, LONG_FEATURE) else None
