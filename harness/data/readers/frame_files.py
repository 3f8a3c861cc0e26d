"""DataFrames, long or wide, and the files that hold one: Parquet, Feather, Stata, SPSS and SAS."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from harness.data import limits
from harness.data.layout import LayoutFlags
from harness.data.readers import long_files
from harness.data.readers.frames import read_frame
from harness.data.readers.measures import take_measure
from harness.data.readers.text import suffix_of
from harness.data.table import Contents
from harness.errors import InputError

ARROW_SUFFIXES = (".parquet", ".pq", ".feather", ".arrow")
STATISTICS_READERS = {".dta": "read_dta", ".sav": "read_sav", ".zsav": "read_sav", ".sas7bdat": "read_sas7bdat"}


def frame_contents(label: str, frame: pd.DataFrame, flags: LayoutFlags) -> Contents:
    return long_files.from_frame(label, frame, flags) or Contents(take_measure(read_frame(label, frame), flags))


def read_arrow(path: Path, flags: LayoutFlags) -> Contents:
    from pyarrow import feather, parquet

    label = str(path)
    try:
        if path.suffix.lower() not in (".parquet", ".pq"):
            return frame_contents(label, feather.read_table(path).to_pandas(), flags)
        with parquet.ParquetFile(path, thrift_string_size_limit=1 << 30) as file:
            if long := long_files.from_parquet(label, file, flags):
                return long
            limits.check_limit(label, file.metadata.num_rows * file.metadata.num_columns, limits.MAX_CELLS, "cells")
            return Contents(take_measure(read_frame(label, file.read().to_pandas()), flags))
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path} is cut short or damaged: {error}", "Save or copy it again.") from None


def read_statistics_file(path: Path, flags: LayoutFlags) -> Contents:
    """Values that have a label are read as that label, and those that the file declares missing as missing."""
    import pyreadstat

    read = getattr(pyreadstat, STATISTICS_READERS[suffix_of(path)])
    try:
        _, about = read(str(path), metadataonly=True)
        limits.check_limit(str(path), (about.number_rows or 0) * about.number_columns, limits.MAX_CELLS, "cells")
        frame, about = read(str(path))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} cannot be read as a file of Stata, SPSS or SAS: {error}.",
            "Unpack it if it is packed. If its own program opens it, export it from there as CSV; else copy it again.",
        ) from None
    return frame_contents(str(path), pyreadstat.set_value_labels(frame, about, formats_as_category=False), flags)
