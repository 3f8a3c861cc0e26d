"""Fits as the bytes of a Parquet file, one row each."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from harness.engine.storing.entries import Fit
from harness.evaluation.predictions import ClassPrediction, SurvivalPrediction

_SCALARS = {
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
    "scored": pa.int32(),
    "depth": pa.int32(),
}
# Matrices are flattened, a sample after a sample.
_ARRAYS = {
    "order": pa.int32(),
    "predicted": pa.int32(),
    "probabilities": pa.float64(),
    "risk": pa.float64(),
    "curves": pa.float64(),
}
_SCORE = "score_"


def encode(fits: Sequence[Fit]) -> bytes:
    columns = {"data_key": pa.array([fit.key[0] for fit in fits]), "fit_key": pa.array([fit.key[1] for fit in fits])}
    for name, kind in _SCALARS.items():
        columns[name] = pa.array([getattr(fit, name) for fit in fits], kind)
    for metric in dict.fromkeys(metric for fit in fits for metric in fit.scores):
        columns[_SCORE + metric] = pa.array([fit.scores.get(metric) for fit in fits], pa.float64())
    for name, kind in _ARRAYS.items():
        arrays = [getattr(fit if name == "order" else fit.prediction, name, None) for fit in fits]
        if any(array is not None for array in arrays):
            flat = [None if a is None else a.ravel().astype(kind.to_pandas_dtype(), copy=False) for a in arrays]
            columns[name] = pa.array(flat, pa.list_(kind))
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content, compression="zstd", write_statistics=False, store_schema=False)
    return content.getvalue()


def decode(content: bytes, with_arrays: bool) -> list[Fit]:
    file = pq.ParquetFile(pa.BufferReader(content))
    wanted = None if with_arrays else [name for name in file.schema_arrow.names if name not in _ARRAYS]
    table = file.read(wanted, use_threads=False)
    keys = zip(table["data_key"].to_pylist(), table["fit_key"].to_pylist(), strict=True)
    scalars = zip(*(table[name].to_pylist() for name in _SCALARS), strict=True)
    fits = [Fit(key, **dict(zip(_SCALARS, row, strict=True))) for key, row in zip(keys, scalars, strict=True)]

    if names := [name for name in table.column_names if name.startswith(_SCORE)]:
        metrics = [name.removeprefix(_SCORE) for name in names]
        for fit, row in zip(fits, np.column_stack([table[name].to_numpy() for name in names]).tolist(), strict=True):
            if fit.ok and not fit.depth:
                fit.scores = dict(zip(metrics, row, strict=True))

    order, predicted, probabilities, risk, curves = (_arrays(table, name) for name in _ARRAYS)
    for row, values in order.items():
        fits[row].order = values
    for row, values in predicted.items():
        fits[row].prediction = ClassPrediction(probabilities[row].reshape(len(values), -1), values)
    for row, values in risk.items():
        fits[row].prediction = SurvivalPrediction(values, curves[row].reshape(len(values), -1))
    return fits


def _arrays(table: pa.Table, name: str) -> dict[int, Any]:
    """By row, for the rows that have one."""
    if name not in table.column_names:
        return {}
    column = table[name].combine_chunks()
    values, offsets = column.values.to_numpy(), column.offsets.to_numpy()
    return {row: values[offsets[row] : offsets[row + 1]] for row in np.flatnonzero(np.diff(offsets)).tolist()}
