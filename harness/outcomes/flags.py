"""The flags that name an outcome: which go together, and which columns they name."""

from harness.data.dataset import DEFAULT_TARGET
from harness.data.selection import Selection
from harness.errors import InputError
from harness.options import TaskSpec


def names_outcome(spec: TaskSpec, selection: Selection) -> bool:
    return bool(spec.target or spec.event or selection.clinical.find(DEFAULT_TARGET))


def outcome_columns(spec: TaskSpec) -> list[str]:
    return [*spec.time, spec.event] if spec.event else [spec.target or DEFAULT_TARGET]


def found_outcome_columns(spec: TaskSpec, selection: Selection) -> list[str]:
    """As the tables spell them. Each must be there, and have one role."""
    flags = ["--time"] * len(spec.time) + ["--event"] if spec.event else ["--target"]
    columns = list(map(selection.name, outcome_columns(spec), flags))
    if columns[-1] in columns[:-1]:
        raise InputError(f"{columns[-1]!r} is both --time and --event.", "Name a column for each.")
    return columns


def check_outcome_flags(spec: TaskSpec) -> None:
    survival = bool(spec.time or spec.event)
    faults = [
        (spec.target and survival, "--target was given with --time or --event.", "Choose classes or survival."),
        (survival and not (spec.time and spec.event), "Survival needs both --time and --event.", "Add the other."),
        (len(spec.time) > 2, "--time was given more than twice.", "Name the time for events, then for the censored."),
        (spec.horizon is not None and not survival, "--horizon needs survival.", "Add --time and --event."),
        (spec.max_time and (spec.horizon or not survival), "--max-time is for survival scores.", "Leave it out."),
        (spec.times and (spec.horizon or not survival), "--times is for survival scores.", "Leave it out."),
        (spec.time_unit and not survival, "--time-unit needs survival.", "Add --time and --event."),
        (spec.event_value and not survival, "--event-value needs survival.", "Add --time and --event."),
        (survival and spec.outcome and not spec.horizon, "--outcome is for a --target.", "Leave it out for survival."),
        (
            survival and spec.horizon is None and (spec.positive or spec.min_class_size),
            "--positive and --min-class-size are for classes, but the outcome is survival.",
            "Leave them out, or add --horizon.",
        ),
    ]
    for wrong, cause, remedy in faults:
        if wrong:
            raise InputError(cause, remedy)
