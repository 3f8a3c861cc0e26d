"""A task's data: summed up for planning, and read again when the matrix is needed."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from harness.data.load import load_task
from harness.data.spec import TaskSpec
from harness.data.task import Task
from harness.digests import digest
from harness.errors import InputError
from harness.evaluation import preprocessing

_reading = threading.Lock()


@dataclass(frozen=True, eq=False)
class TaskData:
    spec: TaskSpec
    task: Task  # in a study of many tasks, without its features and matrix
    genes: int
    genes_digest: str

    @classmethod
    def of(cls, spec: TaskSpec, task: Task, keep_matrix: bool) -> "TaskData":
        kept = task if keep_matrix else replace(task, features=(), expression=np.empty((0, len(task.samples))))
        return cls(spec, kept, len(task.features), _genes_digest(task))

    @cached_property
    def covariates(self) -> dict[str, np.ndarray]:
        return {str(name): column.to_numpy() for name, column in self.task.covariates.items()}

    @cached_property
    def covariates_digest(self) -> str:
        return digest([column.tolist() for column in self.covariates.values()])

    def matrix(self) -> "GeneValues":
        with _reading:
            return _matrix(self)


class GeneValues:
    """The expression values, features x samples, with what every training set needs of them."""

    def __init__(self, task: Task) -> None:
        self.features, self.values = task.features, task.expression
        self.incomplete = np.flatnonzero(np.isnan(self.values).any(axis=1))

    @cached_property
    def ranks(self) -> np.ndarray:
        return preprocessing.sample_ranks(self.values)


def forget_matrices() -> None:
    _matrix.cache_clear()


@lru_cache(maxsize=2)
def _matrix(source: TaskData) -> GeneValues:
    if len(source.task.features) == source.genes:
        return GeneValues(source.task)
    task = load_task(source.spec)
    if _genes_digest(task) != source.genes_digest:
        raise InputError(f"The data of task '{task.name}' changed during the run.", "Run the command again.")
    return GeneValues(task)


def _genes_digest(task: Task) -> str:
    return digest(task.samples, task.expression.shape, task.expression.reshape(-1).data)
