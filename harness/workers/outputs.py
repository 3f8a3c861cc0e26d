"""Reading what a worker wrote. Nothing in it is trusted."""

import os
import shutil
import stat
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from harness.evaluation.predictions import ClassPrediction, SurvivalPrediction
from harness.workers.exchange import class_names
from harness.workers.failure import FitFailure

MAX_OUTPUT_BYTES = 256 << 20
_TOLERANCE = 1e-4  # allows for libraries that work in single precision


def read_output(path: Path) -> pa.Table:
    """Read an Arrow file and remove it, so that it can never pass for the next fit's."""
    try:
        with _open_regular(path) as file:
            content = file.read(min(os.fstat(file.fileno()).st_size, MAX_OUTPUT_BYTES))
        path.unlink()
        table = pa.ipc.open_file(pa.py_buffer(content)).read_all()
        table.validate(full=True)
    except (OSError, pa.ArrowException) as error:
        raise _invalid(f"the output is not a plain Arrow file ({getattr(error, 'strerror', None) or error})") from None
    return table


def class_prediction(table: pa.Table, samples: int, trained: tuple[int, ...], classes: int) -> ClassPrediction:
    """Columns for all the task's classes: one that was absent from the training rows has probability 0."""
    _require_rows(table, samples)
    given = np.column_stack([_numbers(table, name) for name in class_names(trained)])
    if given.min() < -_TOLERANCE or np.abs(given.sum(axis=1) - 1).max() > _TOLERANCE:
        raise _invalid("the probabilities of a sample are negative or do not sum to 1")
    predicted = _indices(table, "predicted", len(trained))
    probabilities = np.zeros((samples, classes))
    probabilities[:, trained] = given.clip(0, 1)
    return ClassPrediction(probabilities, np.array(trained)[predicted])


def survival_prediction(table: pa.Table, samples: int, times: int) -> SurvivalPrediction:
    _require_rows(table, samples)
    risk = _numbers(table, "risk")
    try:
        column = _column(table, "survival").cast(pa.list_(pa.float64(), times))
        curves = column.flatten().to_numpy(zero_copy_only=False).reshape(samples, times)
    except (pa.ArrowException, ValueError):
        raise _invalid(f"the column 'survival' must hold {times} numbers for each sample") from None
    if not (np.abs(curves - 0.5) <= 0.5 + _TOLERANCE).all() or (np.diff(curves, axis=1) > _TOLERANCE).any():
        raise _invalid("a survival curve rises, leaves the range 0 to 1, or is not a number")
    return SurvivalPrediction(risk, curves.clip(0, 1))


def ranking(table: pa.Table, selected: int) -> tuple[np.ndarray, np.ndarray]:
    """The scored features, best first, and their scores. The first `selected` rows of the file were on offer."""
    index, scores = _indices(table, "index", selected), _numbers(table, "score")
    if len(np.unique(index)) != len(index):
        raise _invalid("the ranking repeats a feature")
    if (scores[1:] > scores[:-1]).any():
        raise _invalid("the ranking's scores are not in falling order")
    return index, scores


def copy_model(source: Path, target: Path) -> None:
    """Copy a saved model's folder, which may hold only folders and plain files."""
    if source.is_symlink() or not source.is_dir():
        raise _invalid("the worker saved no model folder")
    target.mkdir()
    for path in source.iterdir():
        mode = path.lstat().st_mode
        if stat.S_ISDIR(mode):
            copy_model(path, target / path.name)
        elif stat.S_ISREG(mode):
            with _open_regular(path) as original, (target / path.name).open("wb") as copy:
                shutil.copyfileobj(original, copy)
        else:
            raise _invalid(f"the saved model holds a link or a special file, '{path.name}'")


def _open_regular(path: Path) -> BinaryIO:
    # A link could lead to any file of the user's, and opening a pipe would wait for ever.
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise _invalid("the output is not a plain file")
    return os.fdopen(descriptor, "rb")


def _require_rows(table: pa.Table, samples: int) -> None:
    if table.num_rows != samples:
        raise _invalid("the prediction does not have one row for each sample")


def _column(table: pa.Table, name: str) -> pa.Array:
    if table.column_names.count(name) != 1:
        raise _invalid(f"the output needs one column '{name}'")
    return table[name].combine_chunks()


def _numbers(table: pa.Table, name: str) -> np.ndarray:
    column = _column(table, name)
    if not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
        raise _invalid(f"the column '{name}' does not hold numbers")
    values = column.to_numpy(zero_copy_only=False).astype(np.float64)
    if not np.isfinite(values).all():
        raise _invalid(f"the column '{name}' holds a missing or infinite value")
    return values


def _indices(table: pa.Table, name: str, count: int) -> np.ndarray:
    values = _numbers(table, name)
    if ((values < 0) | (values >= count) | (values != values.round())).any():
        raise _invalid(f"the column '{name}' holds a value that was not on offer")
    return values.astype(np.int32)


def _invalid(message: str) -> FitFailure:
    return FitFailure("invalid_output", message)
