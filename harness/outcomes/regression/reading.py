"""A clinical column as a number to predict."""

import numpy as np

from harness.data.clinical import Column
from harness.data.dataset import DEFAULT_TARGET
from harness.data.selection import Selection
from harness.errors import InputError
from harness.outcomes.flags import OutcomeFlags
from harness.outcomes.regression.outcome import RegressionOutcome

_MOST_CLASSES = 10  # a numeric column with more distinct values than this is a measurement
_LEAST_SAMPLES = 6


def is_named(flags: OutcomeFlags, selection: Selection) -> bool:
    if flags.outcome or flags.event or flags.positive or flags.min_class_size:
        return flags.outcome == "regression"
    column = _column(flags, selection)
    return len(column.levels) > _MOST_CLASSES and column.is_numeric()


def read(flags: OutcomeFlags, selection: Selection) -> RegressionOutcome:
    if flags.event or flags.positive or flags.min_class_size:
        raise InputError(
            "--outcome regression does not go with --event, --positive or --min-class-size.", "Leave one of them out."
        )
    column = _column(flags, selection)
    outcome, _ = read_known(flags, selection)
    selection.retain(~np.isnan(column.numbers()), f"{column.name!r} is missing")
    if len(outcome) < _LEAST_SAMPLES or not outcome.is_informative:
        raise InputError(
            f"There is too little to learn from in {column}: {len(outcome)} {outcome.summary()}.",
            f"Regression needs at least {_LEAST_SAMPLES} samples, with differing values. Check --target and --keep.",
        )
    hint = "" if flags.outcome else " --outcome class takes its values for classes."
    selection.log.notice(f"This is regression: {column.name!r} holds {outcome.summary()}.{hint}")
    return outcome


def read_known(flags: OutcomeFlags, selection: Selection) -> tuple[RegressionOutcome, np.ndarray]:
    numbers = _column(flags, selection).numbers()
    known = np.flatnonzero(~np.isnan(numbers))
    return RegressionOutcome(numbers[known]), known


def _column(flags: OutcomeFlags, selection: Selection) -> Column:
    return selection.column(flags.target or DEFAULT_TARGET, "--target")
