"""Entries as the bytes of a Parquet file, one row each. Every array of a fit has a column of lists."""

import io
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from harness.engine.storing.entries import Entry, Failure, LearnerFit, RankerFit

_FIELDS = {
    "status": pa.string(),
    "message": pa.string(),
    "log": pa.string(),
    "timeout": pa.float64(),
    "memory_bytes": pa.int64(),
    "finished_at": pa.float64(),
    "train_seconds": pa.float64(),
    "predict_seconds": pa.float64(),
    "cpu_seconds": pa.float64(),
    "peak_memory_bytes": pa.int64(),
    "versions": pa.string(),
    "warnings": pa.list_(pa.string()),
    "selected": pa.list_(pa.int32()),
    "scored": pa.int32(),
    "depth": pa.int32(),
}


def encode(entries: Sequence[Entry]) -> bytes:
    columns = {
        name: pa.array([entry.key[part] for entry in entries]) for part, name in enumerate(("data_key", "fit_key"))
    }
    for name, kind in _FIELDS.items():
        columns[name] = pa.array([getattr(entry, name, "ok" if name == "status" else None) for entry in entries], kind)
    # Each environment is a long text that many fits share, so it is held once, in memory as in the file.
    codes: dict[str, int] = {}
    rows = pa.array([codes.setdefault(getattr(entry, "environment", ""), len(codes)) for entry in entries], pa.int32())
    columns["environment"] = pa.DictionaryArray.from_arrays(rows, pa.array(codes, pa.string()))
    arrays = [getattr(entry, "arrays", {}) for entry in entries]
    for name, dtype in {name: values.dtype for of_entry in arrays for name, values in of_entry.items()}.items():
        lists = [of_entry[name].astype(dtype, copy=False) if name in of_entry else None for of_entry in arrays]
        columns[name] = pa.array(lists, pa.list_(pa.from_numpy_dtype(dtype)))
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content, compression="zstd", write_statistics=False, store_schema=False)
    return content.getvalue()


def decode(content: bytes, with_rankings: bool) -> list[Entry]:
    metadata = pq.read_metadata(pa.BufferReader(content))
    shared = [name for name in metadata.schema.names if name == "environment"]  # release 0.1.0 did not record it
    file = pq.ParquetFile(pa.BufferReader(content), metadata=metadata, read_dictionary=shared)
    table = file.read([name for name in file.schema_arrow.names if with_rankings or name != "order"], use_threads=False)
    values = {name: table[name].to_pylist() for name in _FIELDS if name in table.column_names}
    for name in shared:
        column = table[name].combine_chunks()
        texts = column.dictionary.to_pylist()
        values[name] = [texts[code] for code in column.indices.to_pylist()]
    stored_fields = {
        kind: [field.name for field in fields(kind) if field.name in values]
        for kind in (LearnerFit, RankerFit, Failure)
    }
    entries: list[Any] = []
    for row, key in enumerate(zip(table["data_key"].to_pylist(), table["fit_key"].to_pylist(), strict=True)):
        if values["status"][row] != "ok":
            kind: type[Entry] = Failure
        else:
            kind = RankerFit if values["depth"][row] else LearnerFit
        entries.append(kind(key, **{name: values[name][row] for name in stored_fields[kind]}))
    for name in (field.name for field in table.schema if pa.types.is_list(field.type) and field.name not in _FIELDS):
        column = table[name].combine_chunks()
        flat, offsets = column.values.to_numpy(), column.offsets.to_numpy()
        for row in np.flatnonzero(column.is_valid()).tolist():
            entries[row].arrays[name] = flat[offsets[row] : offsets[row + 1]]
    return entries
