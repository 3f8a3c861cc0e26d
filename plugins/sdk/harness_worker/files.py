"""The contract's Arrow files, as NumPy arrays.

Arrays cross through their buffers: pyarrow's own converters import pandas where it is installed, which is slow.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from harness_worker.types import (
    Classes,
    Explanation,
    Features,
    Outcome,
    Prediction,
    Ranking,
    Regression,
    RegressionPrediction,
    Survival,
    SurvivalPrediction,
)


def read_features(folder: Path, reference: dict[str, Any]) -> Features:
    batch = _read(folder / reference["file"])
    values = _numbers(batch["values"].values, np.float64).reshape(batch.num_rows, -1)
    if "index" in reference:
        selection = _numbers(_read(folder / reference["index"])["index"], np.int32)[: reference["count"]]
    else:
        selection = np.arange(batch.num_rows, dtype=np.int32)
    columns = batch.schema.names
    return Features(
        source=reference["file"],
        values=values,
        is_covariate=_flags(batch["covariate"]),
        selection=selection,
        all_labels=batch["label"].to_pylist() if "label" in columns else None,
        all_assays=_numbers(batch["assay"], np.int32) if "assay" in columns else None,
        all_relative=_flags(batch["relative"]) if "relative" in columns else None,
    )


def read_outcome(folder: Path, reference: dict[str, Any]) -> Outcome:
    batch = _read(folder / reference["file"])
    if reference["kind"] == "class":
        return Classes(tuple(reference["classes"]), _numbers(batch["class"], np.int32).copy())
    if reference["kind"] == "regression":
        return Regression(_numbers(batch["value"], np.float64).copy())
    return Survival(_numbers(batch["time"], np.float64).copy(), _flags(batch["event"]))


def read_groups(folder: Path, reference: dict[str, Any]) -> np.ndarray | None:
    batch = _read(folder / reference["file"])
    return _numbers(batch["group"], np.int32).copy() if "group" in batch.schema.names else None


def write_prediction(path: Path, prediction: Prediction, classes: tuple[str, ...]) -> None:
    if isinstance(prediction, RegressionPrediction):
        _write(path, {"predicted": _array(prediction.values, np.float64)})
        return
    if isinstance(prediction, SurvivalPrediction):
        _write(path, {"risk": _array(prediction.risk, np.float64), "survival": _rows(prediction.curves)})
        return
    probabilities = np.asarray(prediction.probabilities)
    if probabilities.ndim != 2 or probabilities.shape[1] != len(classes):
        raise ValueError(f"probabilities must be samples x {len(classes)} classes, not {probabilities.shape}")
    codes = probabilities.argmax(axis=1) if prediction.codes is None else prediction.codes
    columns = {name: _array(column, np.float64) for name, column in zip(classes, probabilities.T, strict=True)}
    _write(path, {"predicted": _array(codes, np.int32), **columns})


def write_ranking(path: Path, ranking: Ranking, features: Features) -> None:
    rows = features.rows[np.asarray(ranking.columns, dtype=np.int64)]
    columns = {"index": _array(rows, np.int32), "score": _array(ranking.scores, np.float64)}
    if ranking.p_values is not None:
        columns["p_value"] = _array(np.nan_to_num(ranking.p_values, nan=1.0), np.float64)
    _write(path, columns)


def write_explanation(path: Path, explanation: Explanation) -> None:
    columns = {}
    if explanation.importance is not None:
        columns["importance"] = _array(explanation.importance, np.float64)
    if explanation.coefficients is not None:
        columns["coefficients"] = _rows(explanation.coefficients)
    _write(path, columns)


def _read(path: Path) -> pa.RecordBatch:
    with pa.memory_map(str(path)) as source:
        return pa.ipc.open_file(source).get_batch(0)


def _write(path: Path, columns: dict[str, pa.Array]) -> None:
    batch = pa.RecordBatch.from_arrays(list(columns.values()), names=list(columns))
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, batch.schema) as writer:
        writer.write_batch(batch)
    path.write_bytes(sink.getvalue())


def _numbers(array: pa.Array, dtype: type) -> np.ndarray:
    return np.frombuffer(array.buffers()[1], dtype=dtype, count=len(array))


def _flags(array: pa.Array) -> np.ndarray:
    bits = np.frombuffer(array.buffers()[1], dtype=np.uint8)
    return np.unpackbits(bits, count=len(array), bitorder="little").astype(bool)


def _rows(matrix: np.ndarray) -> pa.Array:
    matrix = np.asarray(matrix).reshape(len(matrix), -1)
    return pa.FixedSizeListArray.from_arrays(_array(matrix, np.float64), matrix.shape[1])


def _array(values: np.ndarray, dtype: type) -> pa.Array:
    flat: np.ndarray = np.ascontiguousarray(values, dtype=dtype).ravel()
    return pa.Array.from_buffers(pa.from_numpy_dtype(dtype), len(flat), [None, pa.py_buffer(flat)])
