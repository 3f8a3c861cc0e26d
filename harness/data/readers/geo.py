"""GEO series matrices."""

from collections.abc import Iterator

from harness.data.layout import Layout, LayoutFlags
from harness.data.readers.delimited import fit_rows, strip_quotes
from harness.data.table import Contents, Line, Table, build_table, split_cells, table_from_rows
from harness.errors import InputError


def read_series(label: str, lines: Iterator[Line], flags: LayoutFlags) -> Contents:
    described: list[Line] = []
    for number, text in until(label, lines, "!series_matrix_table_begin"):
        if described and not text.lstrip('"').startswith("!"):  # a carriage return within a cell broke the line
            number, start = described.pop()
            text = f"{start.rstrip(chr(10))} {text}" if text.strip() else start
        described.append((number, text))
    rows = ((number, split_cells(text, "\t")) for number, text in strip_quotes(described))
    fields = [
        (number, [name.removeprefix("!Sample_"), *cells])
        for number, (name, *cells) in rows
        if name.startswith("!Sample_")
    ]
    annotations = _annotations(label, fields)
    return Contents(
        None if flags.clinical else read_values(label, lines, "!series_matrix_table_end", flags), annotations
    )


def read_values(label: str, lines: Iterator[Line], end: str, flags: LayoutFlags) -> Table:
    rows = strip_quotes(until(label, lines, end))
    header = split_cells(next(rows, (0, ""))[1], "\t")
    table = build_table(label, header, fit_rows(label, header, rows, "\t", []), "\t", Layout(genes_in="rows"), flags)
    for _ in lines:  # gzip checks its sum only at the end
        pass
    if not len(table.lines):
        raise InputError(
            f"{label} has no expression values; for sequencing studies GEO keeps them in supplementary files.",
            "Download the series' supplementary matrix and give it as --data, and this file as --clinical.",
        )
    return table


def until(label: str, lines: Iterator[Line], mark: str) -> Iterator[Line]:
    number = 0
    for number, line in lines:
        if line.startswith(mark):
            return
        yield number, line
    raise InputError(f"{label} is cut short: it ends at line {number}, without {mark}.", "Download it again.")


def _annotations(label: str, fields: list[tuple[int, list[str]]]) -> Table:
    accessions = next((row[1:] for _, row in fields if row[0] == "geo_accession"), None)
    if accessions is None:
        raise InputError(f"{label} has no line !Sample_geo_accession.", "Download the series matrix again.")
    traits: dict[str, list[str]] = {}
    others: dict[str, list[str]] = {}
    for number, (name, *cells) in fields:
        if len(cells) != len(accessions):
            raise InputError(
                f"{label} has {len(cells)} cells on line {number}, for {len(accessions)} samples.", "Download it again."
            )
        for sample, cell in enumerate(cells):
            # Where a sample lacks a characteristic, its later ones move up a line, so only the key can be trusted.
            key, colon, value = cell.partition(":")
            if name.startswith("characteristics") and colon:
                columns, key = traits, key.strip() + ("" if name.endswith("ch1") else name[-4:])
            else:
                columns, key, value = others, name, cell
            if value.strip():
                column = columns.setdefault(key, [""] * len(cells))
                column[sample] = "; ".join(filter(None, [column[sample], value.strip()]))
    del others["geo_accession"]
    columns = {"geo_accession": accessions} | traits
    columns |= {f"Sample_{name}" if name in traits else name: cells for name, cells in others.items()}
    return table_from_rows(label, list(columns), zip(*columns.values(), strict=True))
