"""Reading what a worker wrote. Nothing in it is trusted."""

import os
import shutil
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from harness.workers.failure import FitFailure

MAX_OUTPUT_BYTES = 256 << 20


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


@dataclass(frozen=True)
class PredictionOutput:
    """The columns of a prediction, for the outcome to read."""

    table: pa.Table
    samples: int

    def __post_init__(self) -> None:
        if self.table.num_rows != self.samples:
            raise _invalid("the prediction does not have one row for each sample")

    def numbers(self, column: str) -> np.ndarray:
        return _numbers(self.table, column)

    def indices(self, column: str, count: int) -> np.ndarray:
        return _indices(self.table, column, count)

    def lists(self, column: str, length: int) -> np.ndarray:
        try:
            lists = _column(self.table, column).cast(pa.list_(pa.float64(), length))
            return lists.flatten().to_numpy(zero_copy_only=False).reshape(self.samples, length)
        except (pa.ArrowException, ValueError):
            raise _invalid(f"the column '{column}' must hold {length} numbers for each sample") from None

    def invalid(self, reason: str) -> FitFailure:
        return _invalid(reason)


def ranking(table: pa.Table, selected: int) -> tuple[np.ndarray, np.ndarray]:
    """The scored features, best first, and their scores. The first `selected` rows of the file were on offer."""
    index, scores = _indices(table, "index", selected), _numbers(table, "score")
    if len(np.unique(index)) != len(index):
        raise _invalid("the ranking repeats a feature")
    if (scores[1:] > scores[:-1]).any():
        raise _invalid("the ranking's scores are not in falling order")
    return index, scores


def selected(rows: list[int], features: int) -> np.ndarray:
    """The rows that a learner says it picked, from a file of this many features."""
    if max(rows, default=0) >= features:
        raise _invalid("`selected` names a row that the features file does not have")
    return np.array(rows, dtype=np.int32)


def p_values(ranking: pa.Table) -> np.ndarray | None:
    if "p_value" not in ranking.column_names:
        return None
    values = _numbers(ranking, "p_value")
    if ((values < 0) | (values > 1)).any():
        raise _invalid("a p-value is not between 0 and 1")
    return values


@dataclass(frozen=True, eq=False)
class Explanation:
    """At least one of `importance` and `coefficients` is given. Both refer to the values as the worker got them."""

    importance: np.ndarray | None  # for each feature; a sign, if any, is towards the second class or a larger outcome
    coefficients: np.ndarray | None  # features x 1, or features x classes if there are over two
    intercepts: np.ndarray  # for each column of `coefficients`


def explanation(table: pa.Table, intercepts: list[float] | None, features: int) -> Explanation:
    if table.num_rows != features or not {"importance", "coefficients"} & set(table.column_names):
        raise _invalid("the explanation needs `importance` or `coefficients`, with one row for each feature")
    importance = _numbers(table, "importance") if "importance" in table.column_names else None
    if "coefficients" not in table.column_names:
        return Explanation(importance, None, np.empty(0))
    first = _column(table, "coefficients")[0].as_py()
    coefficients = PredictionOutput(table, features).lists("coefficients", len(first) if isinstance(first, list) else 1)
    constants = np.zeros(coefficients.shape[1]) if intercepts is None else np.array(intercepts, dtype=np.float64)
    if constants.shape != coefficients.shape[1:] or not np.isfinite(np.vstack([coefficients, constants])).all():
        raise _invalid("the coefficients must be finite, with one intercept for each of their columns")
    return Explanation(importance, coefficients, constants)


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
