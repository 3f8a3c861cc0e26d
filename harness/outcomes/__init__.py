"""The kinds of outcome. All that is particular to a kind is in its own package; other code asks the `Outcome`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.data.read_log import ReadLog
from harness.data.selection import Selection
from harness.outcomes.base import Outcome
from harness.outcomes.classes import reading as classes
from harness.outcomes.classes.outcome import ClassOutcome
from harness.outcomes.flags import OutcomeFlags
from harness.outcomes.metric import Metric
from harness.outcomes.regression import reading as regression
from harness.outcomes.regression.outcome import RegressionOutcome
from harness.outcomes.survival import reading as survival
from harness.outcomes.survival import time_options
from harness.outcomes.survival.outcome import SurvivalOutcome


@dataclass(frozen=True)
class OutcomeKind:
    outcome: type[Outcome]
    is_named: Callable[[OutcomeFlags, Selection], bool]
    # Reads a task's outcome, and drops from the selection the samples that have none.
    read: Callable[[OutcomeFlags, Selection], Outcome]
    # Reads a new cohort's outcome. Gives the rows that have one too, and drops no sample.
    read_known: Callable[[OutcomeFlags, Selection], tuple[Outcome, np.ndarray]]
    # A saved model's outcome, with what the options of `predict` change in it.
    for_cohort: Callable[[Any, OutcomeFlags, ReadLog], Outcome] = lambda trained, flags, log: trained


# A task has the first kind that its options and columns name.
KINDS = {
    "survival": OutcomeKind(
        SurvivalOutcome, survival.is_named, time_options.read, survival.read_known, time_options.for_cohort
    ),
    "regression": OutcomeKind(RegressionOutcome, regression.is_named, regression.read, regression.read_known),
    "class": OutcomeKind(ClassOutcome, lambda flags, selection: True, classes.read, classes.read_known),
}
METRICS = {name: metric for kind in KINDS.values() for name, metric in kind.outcome.metrics.items()}


def kind_of(flags: OutcomeFlags, selection: Selection) -> OutcomeKind:
    return next(kind for kind in KINDS.values() if kind.is_named(flags, selection))


def discrimination_for(metric: Metric) -> Metric:
    """The metric itself, or for survival's error, the C-index, whose tests have more power."""
    return metric if metric.higher_is_better else METRICS.get(metric.secondary_metric, metric)
