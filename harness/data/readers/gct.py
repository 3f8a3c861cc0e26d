"""GCT 1.2 and 1.3 matrices, and CLS class files."""

from collections.abc import Iterator
from itertools import islice

from harness.data.layout import Layout, LayoutFlags
from harness.data.readers.delimited import fit_rows, strip_quotes
from harness.data.table import Contents, Line, build_table, split_cells, table_from_rows
from harness.errors import InputError, listing

_MISSING = ("-666", "-666.0")  # in the annotations of GCT 1.3; among the values it can be a real intensity


def read_gct(label: str, lines: Iterator[Line], flags: LayoutFlags) -> Contents:
    lines = strip_quotes(lines)
    top = [text for _, text in islice(lines, 3)]
    sizes = top[1].split() if len(top) == 3 else []
    if len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
        raise InputError(f"{label} lacks the sizes and header that GCT has on lines 2 and 3.", "Copy it again.")
    genes, samples, gene_fields, sample_fields = [*map(int, sizes), 1, 0][:4]
    header = split_cells(top[2].rstrip(), "\t")
    first = 1 + gene_fields
    rows = fit_rows(label, header, lines, "\t", [])
    fields = [header, *(split_cells(text, "\t") for _, text in islice(rows, sample_fields))]
    table = build_table(label, header, rows, "\t", Layout(genes_in="rows", not_values=tuple(range(first))), flags)
    if (len(table.lines), len(header) - first) != (genes, samples) or not genes:
        raise InputError(
            f"{label} promises {genes:,} genes and {samples:,} samples on line 2, "
            f"but holds {len(table.lines):,} and {len(header) - first:,}.",
            "If it is cut short, copy it again; if you edited it, correct line 2.",
        )
    by_sample = zip(*(["" if cell in _MISSING else cell for cell in row[first:]] for row in fields), strict=True)
    annotations = table_from_rows(label, ["id", *(row[0] for row in fields[1:])], by_sample) if sample_fields else None
    return Contents(table, annotations)


def read_cls(label: str, lines: Iterator[Line]) -> Contents:
    rows = [line.strip() for _, line in lines if line.strip()]
    sizes = rows[0].split() if rows else []
    if len(rows) < 3 or len(sizes) < 2 or not sizes[0].isdecimal() or not rows[1].startswith("#"):
        raise InputError(
            f"{label} is not a CLS file of classes.",
            "It needs the counts on line 1, '#' and the class names on line 2, and a label for each sample on line 3.",
        )
    names, labels = rows[1][1:].split(), " ".join(rows[2:]).split()
    if len(labels) != int(sizes[0]):
        raise InputError(
            f"{label} promises {sizes[0]} samples on line 1, but has {len(labels)} labels on line 3.", "Copy it again."
        )
    used = list(dict.fromkeys(labels))
    if not set(used) <= set(names):
        if len(used) != len(names):
            raise InputError(
                f"{label} names the classes {listing(names)} on line 2, but uses {listing(used)} on line 3.",
                "Write the class names themselves on line 3.",
            )
        if all(map(str.isdecimal, used)) and used != sorted(used, key=int):
            by_index = names[sorted(used, key=int).index(used[0])]
            raise InputError(
                f"{label} is ambiguous: its labels on line 3 can be read by index or by first appearance, and the two "
                f"disagree ({used[0]!r} is {by_index!r} by index, and {names[0]!r} by first appearance).",
                "Write the class names themselves on line 3.",
            )
        labels = [names[used.index(code)] for code in labels]
    return Contents(None, table_from_rows(label, ["Class"], ([name] for name in labels)), by_position=True)
