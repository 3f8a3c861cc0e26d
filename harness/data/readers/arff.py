"""Weka's ARFF, dense or sparse. SciPy's reader refuses string attributes, which is how samples are named."""

import re
from collections.abc import Iterator
from dataclasses import replace

from harness.data.layout import Layout, LayoutFlags
from harness.data.readers.delimited import fit_rows
from harness.data.table import Line, Table, build_table, join_cells
from harness.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_COMMENT = re.compile(rf"(?<!\w)({_QUOTED})|%.*")
_WEIGHT = re.compile(r"(?<=\S)[\s,]*\{\s*[\d.eE+-]+\s*\}$")


def read_arff(label: str, lines: Iterator[Line], flags: LayoutFlags) -> Table:
    stripped = ((number, (_COMMENT.sub(r"\1", text) if "%" in text else text).strip()) for number, text in lines)
    content = (line for line in stripped if line[1])
    header: list[str] = []
    defaults, not_values, notices = [], [], set()
    number = 0
    for number, text in content:
        if text.lower().startswith("@data"):
            break
        if attribute := _ATTRIBUTE.match(text):
            name, kind = attribute.groups()
            if not kind.lower().startswith(("numeric", "real", "integer")):
                not_values.append(len(header))
            header.append(_unquote(name))
            defaults.append(_unquote(_VALUE.findall(kind.strip("{}"))[0]) if kind.startswith("{") else "0")
        elif not text.lower().startswith("@relation"):
            raise InputError(f"{label} has no ARFF declaration on line {number}.", "Mend it, or copy the file again.")

    def row(number: int, text: str) -> Line:
        if text.endswith("}") and (weight := _WEIGHT.search(text, max(0, len(text) - 99))):
            notices.add(f"The instance weights of {label} were ignored: every sample counts once.")
            text = text[: weight.start()]
        return number, _sparse(label, number, text, defaults) if text.startswith("{") else _dense(text, len(header))

    flags = replace(flags, named=flags.named | {header[column].casefold() for column in not_values})
    rows = fit_rows(label, header, (row(*line) for line in content), ",", [])
    layout = Layout(genes_in="columns", not_values=tuple(not_values))
    if not header or not len((table := build_table(label, header, rows, ",", layout, flags)).lines):
        raise InputError(f"{label} has no data after line {number}.", "Check that the file is complete.")
    return replace(table, notices=tuple(notices))


def _dense(text: str, width: int) -> str:
    """Commas, tabs and spaces all part values. Where that gives too many, a value has a space but no quotes."""
    if text.count(",") == width - 1 and "'" not in text and '"' not in text:
        return text
    words = _WORD.findall(text)
    return join_cells(map(_unquote, words if len(words) == width else _VALUE.findall(text)), ",")


def _sparse(label: str, number: int, text: str, defaults: list[str]) -> str:
    cells = list(defaults)
    try:
        for entry in filter(None, _VALUE.findall(text[1 : text.rindex("}")])):
            column, value = entry.split(None, 1)
            cells[int(column)] = _unquote(value)
    except (ValueError, IndexError):
        raise InputError(f"{label} has a broken sparse row on line {number}.", "Copy the file again.") from None
    return join_cells(cells, ",")


def _unquote(value: str) -> str:
    value = value.strip()
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value[:1] in "'\"" and re.fullmatch(_QUOTED, value) else value
