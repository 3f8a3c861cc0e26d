"""The Arrow files that workers read, in the run's scratch folder."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from harness.errors import MachineError
from harness.outcomes.base import Outcome


def disk_full(folder: Path, reason: str = "no space is left") -> MachineError:
    return MachineError(
        f"Cannot write to the scratch folder {folder}: {reason}.",
        "Free some space or choose another with --scratch DIR. Finished fits are stored; the same command resumes.",
    )


@dataclass(frozen=True)
class FeaturesFile:
    name: str
    features: int
    samples: int

    def reference(self, index: str | None = None, count: int = 0) -> dict[str, Any]:
        return {"file": self.name, "index": index, "count": count} if index else {"file": self.name}


@dataclass(frozen=True)
class OutcomeFile:
    name: str
    outcome: Outcome

    @property
    def reference(self) -> dict[str, Any]:
        return {"kind": self.outcome.kind, "file": self.name, **self.outcome.train_fields()}


class Exchange:
    """A name is never used twice, so a worker may cache by name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._numbers = itertools.count(1)
        folder.mkdir()

    def new_name(self, kind: str) -> str:
        return f"{kind}-{next(self._numbers)}"

    @contextlib.contextmanager
    def files(self) -> Iterator["Files"]:
        """Files that live until the block ends."""
        files = Files(self)
        try:
            yield files
        finally:
            for name in files.names:
                (self.folder / name).unlink(missing_ok=True)


class Files:
    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self.names: list[str] = []

    def features(
        self,
        values: np.ndarray,
        covariates: int = 0,
        labels: Sequence[str] | None = None,
        *,
        assays: np.ndarray | None = None,
        relative: np.ndarray | None = None,
    ) -> FeaturesFile:
        """Write features x samples, of which the last rows are covariates. Most algorithms get no `labels`."""
        count, samples = values.shape
        flat = pa.array(np.ascontiguousarray(values, dtype=np.float64).ravel())
        columns = {
            "name": _safe_names(count),
            "covariate": pa.array(np.arange(count) >= count - covariates),
            "values": pa.FixedSizeListArray.from_arrays(flat, samples),
        }
        if assays is not None and assays.max(initial=0) > 0:
            columns["assay"] = pa.array(assays)
        if relative is not None and relative.any():
            columns["relative"] = pa.array(relative)
        if labels is not None:
            columns["label"] = pa.array(labels, pa.string())
        return FeaturesFile(self._write("features", columns), count, samples)

    def outcome(self, outcome: Outcome, groups: np.ndarray | None = None) -> OutcomeFile:
        columns = outcome.contract_columns()
        if groups is not None:
            columns["group"] = np.unique(groups, return_inverse=True)[1].astype(np.int32)
        arrays = {name: pa.array(column) for name, column in columns.items()}
        return OutcomeFile(self._write("outcome", arrays), outcome)

    def index(self, rows: np.ndarray) -> str:
        return self._write("index", {"index": pa.array(rows.astype(np.int32))})

    def _write(self, kind: str, columns: dict[str, pa.Array]) -> str:
        name = f"{self._exchange.new_name(kind)}.arrow"
        self.names.append(name)
        batch = pa.RecordBatch.from_arrays(list(columns.values()), names=list(columns))
        try:
            with (
                pa.OSFile(str(self._exchange.folder / name), "wb") as sink,
                pa.ipc.new_file(sink, batch.schema) as file,
            ):
                file.write_batch(batch)
        except OSError as error:
            raise disk_full(self._exchange.folder.parent, str(error).rpartition("] ")[2]) from None
        return name


@lru_cache(maxsize=8)
def _safe_names(count: int) -> pa.Array:
    return pa.array([f"f{row}" for row in range(count)], pa.string())
