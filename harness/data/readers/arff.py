"""Weka's ARFF, dense or sparse. SciPy's reader refuses string attributes, which is how samples are named."""

import re
from collections.abc import Iterator
from dataclasses import replace

from harness.data.readers.delimited import fit_rows
from harness.data.table import Record, Table, Verbatim, build_table, join_cells
from harness.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)")


def read_arff(label: str, lines: Iterator[Record], verbatim: Verbatim) -> Table:
    stripped = ((number, line.strip()) for number, line in lines)
    content = (record for record in stripped if record[1] and not record[1].startswith("%"))
    header: list[str] = []
    defaults, descriptive = [], []
    number = 0
    for number, line in content:
        if line.lower().startswith("@data"):
            break
        if attribute := _ATTRIBUTE.match(line):
            name, kind = attribute.groups()
            if not kind.lower().startswith(("numeric", "real", "integer")):
                descriptive.append(len(header))
            header.append(_unquote(name))
            defaults.append(_values(kind.strip("{}"))[0] if kind.startswith("{") else "0")
        elif not line.lower().startswith("@relation"):
            raise InputError(f"{label} has no ARFF declaration on line {number}.", "Mend it, or copy the file again.")
    if verbatim is not None:
        verbatim |= {header[at].casefold() for at in descriptive}
    records = ((at, _row(label, at, line, defaults)) for at, line in content)
    table = build_table(label, header, fit_rows(label, header, records, ",", []), ",", verbatim) if header else None
    if table is None or not len(table.lines):
        raise InputError(f"{label} has no data after line {number}.", "Check that the file is complete.")
    return replace(table, genes_in="columns", descriptive=tuple(descriptive))


def _row(label: str, number: int, line: str, defaults: list[str]) -> str:
    if not line.startswith("{"):
        return join_cells(_values(line), ",") if "'" in line or '"' in line else line
    cells = list(defaults)
    try:
        for entry in filter(None, _VALUE.findall(line[1 : line.rindex("}")])):
            at, value = entry.split(None, 1)
            cells[int(at)] = _unquote(value)
    except (ValueError, IndexError):
        raise InputError(f"{label} has a broken sparse row on line {number}.", "Copy the file again.") from None
    return join_cells(cells, ",")


def _values(text: str) -> list[str]:
    return [_unquote(value) for value in _VALUE.findall(text)]


def _unquote(value: str) -> str:
    value = value.strip()
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(_QUOTED, value) else value
