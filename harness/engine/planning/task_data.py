"""A task's data: summed up for planning, and read again when the matrix is needed."""

import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from harness.digests import digest
from harness.errors import InputError
from harness.options import TaskSpec
from harness.preprocessing.basic import coded_names, fit_codings
from harness.preprocessing.pipeline import Predictors, Step, apply_step
from harness.tasks.assays import feature_columns, unique_labels
from harness.tasks.load import load_task
from harness.tasks.task import Task


class MatrixCache:
    """The matrices of one study that are in memory. They go when its plan does.

    A matrix stays for as long as any split uses it, and the last one asked for stays for its task's next split too.
    """

    def __init__(self) -> None:
        self._in_use: weakref.WeakValueDictionary[str, LoadedData] = weakref.WeakValueDictionary()
        self._latest: LoadedData | None = None
        self._lock = threading.Lock()

    def get(self, task: str, read: Callable[[], "LoadedData"]) -> "LoadedData":
        with self._lock:
            if (loaded := self._in_use.get(task)) is None:
                self._latest = None  # so that it is not held while the next is read
                loaded = self._in_use[task] = read()
            self._latest = loaded
            return loaded

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A cluster's node starts with an empty one."""
        return MatrixCache, ()


@dataclass(frozen=True, eq=False)
class TaskData:
    spec: TaskSpec
    task: Task  # in a study of many tasks, without its features and matrix
    genes: int
    genes_digest: str
    names_digest: str  # of the genes' and covariates' names, which decide only the fits of algorithms that get them
    matrices: MatrixCache  # shared by the study's tasks

    @classmethod
    def of(cls, spec: TaskSpec, task: Task, matrices: MatrixCache, keep_matrix: bool) -> "TaskData":
        kept = task if keep_matrix else replace(task, features=(), expression=np.empty((0, len(task.samples))))
        return cls(
            spec,
            kept,
            genes=len(task.features),
            genes_digest=_genes_digest(task),
            names_digest=digest(task.features, [*task.covariates]),
            matrices=matrices,
        )

    @cached_property
    def covariates(self) -> dict[str, np.ndarray]:
        return {str(name): column.to_numpy() for name, column in self.task.covariates.items()}

    @cached_property
    def coded(self) -> tuple[str, ...]:
        """The features that the covariates of all samples become. A feature's place counts these after the genes."""
        return coded_names(fit_codings(self.covariates))

    @cached_property
    def digests(self) -> dict[str, str]:
        """A hash of each field of `Predictors` that only some steps read."""
        covariates, batches = [column.tolist() for column in self.covariates.values()], self.task.batches
        return {"covariates": digest(covariates), "batches": digest(None if batches is None else batches.tolist())}

    def places(self, data: Predictors) -> np.ndarray:
        """For each row of a training set's predictors, its place among the task's features, ascending."""
        places = [self.genes - 1]
        for name in data.coded:
            # A category with no value in the training rows has one blank level, which takes the next free place.
            places.append(self.genes + self.coded.index(name) if name in self.coded else places[-1] + 1)
        return np.r_[data.genes, places[1:]].astype(np.int32)

    def load(self) -> "LoadedData":
        return self.matrices.get(self.task.name, self._read)

    def _read(self) -> "LoadedData":
        task = self.task if len(self.task.features) == self.genes else load_task(self.spec)
        if task is not self.task and _genes_digest(task) != self.genes_digest:
            raise InputError(f"The data of task '{task.name}' changed during the run.", "Run the command again.")
        return LoadedData(task, self.covariates, self.coded)


class LoadedData:
    """A task's predictors, for all its samples."""

    def __init__(self, task: Task, covariates: dict[str, np.ndarray], coded: tuple[str, ...]) -> None:
        self.names = np.array([*task.features, *coded], dtype=object)  # of the features, by place
        values = task.expression
        self.predictors = Predictors(
            values=values,
            genes=np.arange(len(values)),
            may_be_missing=np.isnan(values).any(axis=1),
            covariates=covariates,
            batches=task.batches,
            assays=tuple(assay.span for assay in task.assays),
        )
        self._assays = task.assays
        self._after: dict[tuple[str, ...], Predictors] = {}
        self._lock = threading.Lock()

    def feature_columns(self, places: np.ndarray) -> dict[str, np.ndarray]:
        return feature_columns(self._assays, self.names, places)

    def labels(self, places: np.ndarray) -> list[str]:
        return unique_labels(self.feature_columns(places))

    def after(self, steps: tuple[Step, ...]) -> Predictors:
        """After steps that learn nothing, which every training set can therefore share."""
        keys = tuple(step.key for step in steps)
        with self._lock:
            if keys not in self._after:
                data = self.predictors
                for step in steps:
                    data = apply_step(step, {}, data)
                self._after[keys] = data
            return self._after[keys]


def _genes_digest(task: Task) -> str:
    return digest(task.samples, task.expression.shape, task.expression.reshape(-1).data)
