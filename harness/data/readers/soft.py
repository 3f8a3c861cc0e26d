"""GEO DataSets (GDS) in the SOFT format."""

import re
from collections.abc import Iterator

from harness.data.layout import LayoutFlags
from harness.data.readers.geo import read_values, until
from harness.data.table import Contents, Line, table_from_rows
from harness.errors import InputError

STARTS = ("^DATABASE", "^DATASET", "^SERIES", "^PLATFORM", "^SAMPLE")
_SAMPLE = re.compile(r"#(GSM\d+) = (?:Value for GSM\d+: )?(.*?)(?:; src: (.*))?")


def read_soft(label: str, lines: Iterator[Line], flags: LayoutFlags) -> Contents:
    """Each type of subset, such as `disease state`, becomes a clinical column."""
    subsets: list[dict[str, str]] = []
    columns: dict[str, dict[str, str]] = {"title": {}, "source_name": {}}
    for _, text in until(label, lines, "!dataset_table_begin"):
        key, _, value = (part.strip() for part in text.partition("="))
        if key in ("^SERIES", "^PLATFORM", "^SAMPLE"):
            raise InputError(
                f"{label} is a SOFT file of a GEO series, platform or sample; only those of DataSets (GDS) are read.",
                "Download the series matrix (GSE..._series_matrix.txt.gz) instead.",
            )
        if key == "^SUBSET":
            subsets.append({})
        elif key.startswith("!subset_") and subsets:
            subsets[-1][key] = ",".join(filter(None, [subsets[-1].get(key), value]))
        elif sample := _SAMPLE.fullmatch(text.strip()):
            columns["title"][sample[1]], columns["source_name"][sample[1]] = sample[2], sample[3] or ""
    for subset in subsets:
        column = columns.setdefault(subset.get("!subset_type", "subset"), {})
        for name in re.findall(r"GSM\d+", subset.get("!subset_sample_id", "")):
            column[name] = "; ".join(filter(None, [column.get(name), subset.get("!subset_description")]))
    samples = sorted(set().union(*columns.values()))
    rows = ([name, *(column.get(name, "") for column in columns.values())] for name in samples)
    annotations = table_from_rows(label, ["geo_accession", *columns], rows) if samples else None
    if flags.clinical and annotations:
        return Contents(None, annotations)
    table = read_values(label, lines, "!dataset_table_end", flags)
    described = tuple(at for at, name in enumerate(table.header) if not name.startswith("GSM"))
    return Contents(table.settled(not_values=described), annotations)
