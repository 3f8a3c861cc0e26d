"""A clinical column as a number to predict."""

import numpy as np

from harness.data.clinical import Column
from harness.data.dataset import DEFAULT_TARGET
from harness.data.selection import Selection
from harness.errors import InputError
from harness.options import TaskSpec
from harness.outcomes.regression.outcome import RegressionOutcome

_MOST_CLASSES = 10  # a numeric column with more distinct values than this is a measurement
_LEAST_SAMPLES = 6


def is_named(spec: TaskSpec, selection: Selection) -> bool:
    if spec.outcome or spec.event or spec.positive or spec.min_class_size:
        return spec.outcome == "regression"
    column = _column(spec, selection)
    return len(column.levels) > _MOST_CLASSES and column.is_numeric()


def read(spec: TaskSpec, selection: Selection) -> RegressionOutcome:
    if spec.event or spec.positive or spec.min_class_size:
        raise InputError(
            "--outcome regression does not go with --event, --positive or --min-class-size.", "Leave one of them out."
        )
    column = _column(spec, selection)
    outcome, _ = read_known(spec, selection)
    selection.retain(~np.isnan(column.numbers()), f"{column.name!r} is missing")
    if len(outcome) < _LEAST_SAMPLES or not outcome.is_informative:
        raise InputError(
            f"There is too little to learn from in {column}: {len(outcome)} {outcome.summary()}.",
            f"Regression needs at least {_LEAST_SAMPLES} samples, with differing values. Check --target and --keep.",
        )
    other = "" if spec.outcome else " --outcome class takes its values for classes."
    selection.log.notice(f"This is regression: {column.name!r} holds {outcome.summary()}.{other}")
    return outcome


def read_known(spec: TaskSpec, selection: Selection) -> tuple[RegressionOutcome, np.ndarray]:
    numbers = _column(spec, selection).numbers()
    known = np.flatnonzero(~np.isnan(numbers))
    return RegressionOutcome(numbers[known]), known


def _column(spec: TaskSpec, selection: Selection) -> Column:
    return selection.column(spec.target or DEFAULT_TARGET, "--target")
