"""What a step is, and a pipeline of them. One pipeline serves `run`, `rank`, `train` and `predict`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from harness.digests import digest
from harness.outcomes.base import Outcome

# What a step has learned: arrays, and plain data that JSON can hold.
State = dict[str, Any]
# Some of the task's genes, from one place up to another. Each assay is one.
Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Predictors:
    """The predictors of some samples, on their way through a pipeline."""

    values: np.ndarray  # features x samples: the rows of `genes`, then those of `coded`
    genes: np.ndarray  # for each gene row, its place among the task's genes, ascending
    may_be_missing: np.ndarray  # for each of the task's genes, whether any sample may lack its value
    covariates: Mapping[str, np.ndarray] = field(default_factory=dict)  # as they were read
    coded: tuple[str, ...] = ()  # the names of the rows that covariates have become
    batches: np.ndarray | None = None
    assays: tuple[Span, ...] = ()
    relative: tuple[Span, ...] = ()  # the assays whose values are now logarithms relative to a size factor

    def take(self, samples: np.ndarray) -> Self:
        return replace(
            self,
            values=self.values.take(samples, axis=1),
            covariates={name: column[samples] for name, column in self.covariates.items()},
            batches=None if self.batches is None else self.batches[samples],
        )

    def take_genes(self, rows: np.ndarray | slice) -> Self:
        return replace(self, values=self.values[rows], genes=self.genes[rows], coded=())

    def rows_of(self, span: Span) -> slice:
        return slice(*np.searchsorted(self.genes, span))

    @property
    def assay_numbers(self) -> np.ndarray:
        """For each row, the number of its assay; -1 for a covariate."""
        numbers = np.searchsorted([stop for _, stop in self.assays], self.genes, side="right")
        return np.r_[numbers, np.full(len(self.coded), -1)].astype(np.int32)

    @property
    def is_relative(self) -> np.ndarray:
        flags = np.zeros(len(self.values), bool)
        for span in self.relative:
            flags[self.rows_of(span)] = True
        return flags


@dataclass(frozen=True, eq=False)
class Profile:
    """The genes from which a step works out something of a whole sample. New data must have many of them."""

    genes: np.ndarray  # places among the task's genes
    purpose: str  # completes "The model ... among 2,000 genes"
    enough: int  # with this many, if they are not just the model's own, the result is near enough


@dataclass(frozen=True, eq=False)
class Step(ABC):
    """A step's fields are its settings. `apply` must leave its input as it was."""

    name: ClassVar[str]
    # Steps that learn nothing are applied to the whole matrix once, not to each training set.
    learns: ClassVar[bool] = True
    # The field of `Predictors`, beside the genes' values, that the step reads. Its content then decides a fit.
    reads: ClassVar[str | None] = None
    # Whether it is one of the first steps, which make samples comparable whatever the analysis.
    normalizes: ClassVar[bool] = False

    # The assay that it takes, leaving the others as they are. None takes all features.
    span: Span | None = field(default=None, kw_only=True)

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        return {}

    def fit_and_apply(self, train: Predictors, outcome: Outcome) -> tuple[State, Predictors]:
        state = self.fit(train, outcome)
        return state, self.apply(state, train)

    @abstractmethod
    def apply(self, state: State, data: Predictors) -> Predictors:
        """The predictors after this step."""

    def profile(self, state: State, genes: np.ndarray) -> Profile | None:
        """What the fitted step needs of a new sample beyond a gene's own value. `genes` are those that it is given."""
        return None

    @property
    @abstractmethod
    def sentence(self) -> str:
        """What the methods text says of this step; empty if it says nothing."""

    @cached_property
    def key(self) -> str:
        return digest(self.name, asdict(self))


def fit_step(step: Step, train: Predictors, outcome: Outcome) -> tuple[State, Predictors]:
    """Fit a step on its assay, and give the training rows after it."""
    block = _block(step, train)
    state, changed = step.fit_and_apply(block, outcome) if len(block.values) or not step.span else ({}, block)
    return state, _with_block(step, train, block, changed)


def apply_step(step: Step, state: State, data: Predictors) -> Predictors:
    block = _block(step, data)
    return _with_block(step, data, block, step.apply(state, block)) if len(block.values) or not step.span else data


def _block(step: Step, data: Predictors) -> Predictors:
    return data if step.span is None else data.take_genes(data.rows_of(step.span))


def _with_block(step: Step, data: Predictors, block: Predictors, changed: Predictors) -> Predictors:
    if changed is block:
        return data
    if step.span is None or len(block.values) == len(data.values):
        return changed
    rows = data.rows_of(step.span)
    return replace(
        changed,
        values=np.vstack([data.values[: rows.start], changed.values, data.values[rows.stop :]]),
        genes=np.r_[data.genes[: rows.start], changed.genes, data.genes[rows.stop :]],
        coded=data.coded,
    )


@dataclass(frozen=True, eq=False)
class Pipeline:
    steps: tuple[Step, ...] = ()
    assay_names: Mapping[Span, str] = field(default_factory=dict)  # for the methods text, if there are several

    @cached_property
    def key(self) -> str:
        return digest([step.key for step in self.steps])

    @property
    def sentences(self) -> list[str]:
        """Each distinct sentence once, led by the assays that it is about unless it is about all."""
        spans: dict[str, list[Span | None]] = {}
        for step in (step for step in self.steps if step.sentence):
            spans.setdefault(step.sentence, []).append(step.span)
        sentences = []
        for text, about in spans.items():
            names = [name for span, name in self.assay_names.items() if span in about]
            is_general = len(names) in (0, len(self.assay_names))
            sentences.append(text if is_general else f"In {' and '.join(names)}, {text[0].lower()}{text[1:]}")
        return sentences


@dataclass(frozen=True, eq=False)
class FittedPipeline:
    steps: tuple[tuple[Step, State], ...] = ()

    def then(self, step: Step, state: State) -> "FittedPipeline":
        return FittedPipeline((*self.steps, (step, state)))

    def apply(self, data: Predictors) -> Predictors:
        for step, state in self.steps:
            data = apply_step(step, state, data)
        return data

    def with_genes(self, genes: int) -> Iterator[tuple[Step, State, np.ndarray]]:
        """Each step with its state and the places of the genes that it is given, for a task with this many genes."""
        data = Predictors(np.empty((genes, 0)), np.arange(genes), np.ones(genes, bool))
        for step, state in self.steps:
            yield step, state, _block(step, data).genes
            if not step.reads and (step.normalizes or not step.learns):  # no other step drops a gene
                data = apply_step(step, state, data)

    def profiles(self, genes: int) -> list[Profile]:
        """What its steps need of a new sample."""
        needs = (step.profile(state, given) for step, state, given in self.with_genes(genes) if len(given))
        return [profile for profile in needs if profile]

    def split_after_normalization(self) -> tuple["FittedPipeline", "FittedPipeline"]:
        """The steps up to the last one that normalises, and the rest."""
        end = max((number for number, (step, _) in enumerate(self.steps, 1) if step.normalizes), default=0)
        return FittedPipeline(self.steps[:end]), FittedPipeline(self.steps[end:])

    def state(self, kind: type[Step]) -> State | None:
        """What the first step of this kind has learned; None if there is no such step."""
        return next((state for step, state in self.steps if isinstance(step, kind)), None)
