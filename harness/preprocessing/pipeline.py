"""What a step is, and a pipeline of them. One pipeline serves `run`, `rank`, `train` and `predict`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from harness.digests import digest
from harness.outcomes.base import Outcome

# What a step has learned: arrays, and plain data that JSON can hold.
State = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Predictors:
    """The predictors of some samples, on their way through a pipeline."""

    values: np.ndarray  # features x samples: the rows of `genes`, then those of `coded`
    genes: np.ndarray  # for each gene row, its place among the task's genes, ascending
    may_be_missing: np.ndarray  # for each of the task's genes, whether any sample may lack its value
    covariates: Mapping[str, np.ndarray] = field(default_factory=dict)  # as they were read
    coded: tuple[str, ...] = ()  # the names of the rows that covariates have become
    batches: np.ndarray | None = None

    def take(self, samples: np.ndarray) -> Self:
        return replace(
            self,
            values=self.values.take(samples, axis=1),
            covariates={name: column[samples] for name, column in self.covariates.items()},
            batches=None if self.batches is None else self.batches[samples],
        )


@dataclass(frozen=True, eq=False)
class Step(ABC):
    """A step's fields are its settings. `apply` must leave its input as it was."""

    name: ClassVar[str]
    # Steps that learn nothing are applied to the whole matrix once, not to each training set.
    learns: ClassVar[bool] = True
    # The field of `Predictors`, beside the genes' values, that the step reads. Its content then decides a fit.
    reads: ClassVar[str | None] = None
    # Whether a gene's result depends on the sample's other genes, so that a new cohort must have those too.
    needs_all_genes: ClassVar[bool] = False
    # Whether it is one of the first steps, which make samples comparable whatever the analysis.
    normalizes: ClassVar[bool] = False

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        return {}

    def fit_and_apply(self, train: Predictors, outcome: Outcome) -> tuple[State, Predictors]:
        state = self.fit(train, outcome)
        return state, self.apply(state, train)

    @abstractmethod
    def apply(self, state: State, data: Predictors) -> Predictors:
        """The predictors after this step."""

    @property
    @abstractmethod
    def sentence(self) -> str:
        """What the methods text says of this step; empty if it says nothing."""

    @cached_property
    def key(self) -> str:
        return digest(self.name, asdict(self))


@dataclass(frozen=True, eq=False)
class Pipeline:
    steps: tuple[Step, ...] = ()

    @cached_property
    def key(self) -> str:
        return digest([step.key for step in self.steps])

    @property
    def sentences(self) -> list[str]:
        return [step.sentence for step in self.steps if step.sentence]


@dataclass(frozen=True, eq=False)
class FittedPipeline:
    steps: tuple[tuple[Step, State], ...] = ()

    def then(self, step: Step, state: State) -> "FittedPipeline":
        return FittedPipeline((*self.steps, (step, state)))

    def apply(self, data: Predictors) -> Predictors:
        for step, state in self.steps:
            data = step.apply(state, data)
        return data

    def parted(self) -> tuple["FittedPipeline", "FittedPipeline"]:
        """The steps up to the last one that normalises, and the rest."""
        end = max((number for number, (step, _) in enumerate(self.steps, 1) if step.normalizes), default=0)
        return FittedPipeline(self.steps[:end]), FittedPipeline(self.steps[end:])

    def state(self, kind: type[Step]) -> State | None:
        """What the step of this kind has learned; None if there is no such step."""
        return next((state for step, state in self.steps if isinstance(step, kind)), None)
