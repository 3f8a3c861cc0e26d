"""The kinds of outcome. All that is particular to a kind is in its own package; other code asks the `Outcome`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.data.read_log import ReadLog
from harness.data.selection import Selection
from harness.options import TaskSpec
from harness.outcomes.base import Outcome
from harness.outcomes.classes import reading as classes
from harness.outcomes.classes.outcome import ClassOutcome
from harness.outcomes.regression import reading as regression
from harness.outcomes.regression.outcome import RegressionOutcome
from harness.outcomes.survival import reading as survival
from harness.outcomes.survival import time_options
from harness.outcomes.survival.outcome import SurvivalOutcome


@dataclass(frozen=True)
class Kind:
    outcome: type[Outcome]
    is_named: Callable[[TaskSpec, Selection], bool]
    # Reads a task's outcome, and drops from the selection the samples that have none.
    read: Callable[[TaskSpec, Selection], Outcome]
    # Reads a new cohort's outcome. Gives the rows that have one too, and drops no sample.
    read_known: Callable[[TaskSpec, Selection], tuple[Outcome, np.ndarray]]
    # A saved model's outcome, with what the options of `predict` change in it.
    for_cohort: Callable[[Any, TaskSpec, ReadLog], Outcome] = lambda trained, spec, log: trained


# A task has the first kind that its options and columns name.
KINDS = {
    "survival": Kind(
        SurvivalOutcome, survival.is_named, time_options.read, survival.read_known, time_options.for_cohort
    ),
    "regression": Kind(RegressionOutcome, regression.is_named, regression.read, regression.read_known),
    "class": Kind(ClassOutcome, lambda spec, selection: True, classes.read, classes.read_known),
}
METRICS = {name: metric for kind in KINDS.values() for name, metric in kind.outcome.metrics.items()}


def kind_of(spec: TaskSpec, selection: Selection) -> Kind:
    return next(kind for kind in KINDS.values() if kind.is_named(spec, selection))
