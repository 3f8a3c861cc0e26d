"""The flags that name an outcome: which go together, and which columns they name."""

from dataclasses import dataclass, fields
from typing import Self

from harness.data.dataset import DEFAULT_TARGET
from harness.data.selection import Selection
from harness.errors import InputError
from harness.options import TaskSpec


@dataclass(frozen=True, kw_only=True)
class OutcomeFlags:
    """The options of a task that are about its outcome. `options.py` explains each."""

    target: str | None
    outcome: str | None
    positive: str | None
    min_class_size: int | None
    time: tuple[str, ...]
    event: str | None
    event_value: tuple[str, ...]
    horizon: float | None
    max_time: float | None
    times: tuple[float, ...]
    time_unit: str | None

    @classmethod
    def of(cls, spec: TaskSpec) -> Self:
        return cls(**{field.name: getattr(spec, field.name) for field in fields(cls)})

    @property
    def columns(self) -> list[str]:
        """As the user spelled them."""
        return [*self.time, self.event] if self.event else [self.target or DEFAULT_TARGET]

    def name_an_outcome(self, selection: Selection) -> bool:
        return bool(self.target or self.event or selection.clinical.find(DEFAULT_TARGET))

    def found_columns(self, selection: Selection) -> list[str]:
        """As the tables spell them. Each must be there, and have one role."""
        flags = ["--time"] * len(self.time) + ["--event"] if self.event else ["--target"]
        columns = list(map(selection.name, self.columns, flags))
        if columns[-1] in columns[:-1]:
            raise InputError(f"{columns[-1]!r} is both --time and --event.", "Name a column for each.")
        return columns

    def check(self) -> None:
        """Refuse flags that do not go together."""
        survival = bool(self.time or self.event)
        if self.target and survival:
            raise InputError("--target was given with --time or --event.", "Choose classes or survival.")
        if survival and not (self.time and self.event):
            raise InputError("Survival needs both --time and --event.", "Add the other.")
        if len(self.time) > 2:
            raise InputError("--time was given more than twice.", "Name the time for events, then for the censored.")
        if self.horizon is not None and not survival:
            raise InputError("--horizon needs survival.", "Add --time and --event.")
        for flag, value in (("--max-time", self.max_time), ("--times", self.times)):
            if value and (self.horizon or not survival):
                raise InputError(f"{flag} is for survival scores.", "Leave it out.")
        for flag, text in (("--time-unit", self.time_unit), ("--event-value", self.event_value)):
            if text and not survival:
                raise InputError(f"{flag} needs survival.", "Add --time and --event.")
        if survival and self.outcome and not self.horizon:
            raise InputError("--outcome is for a --target.", "Leave it out for survival.")
        if survival and self.horizon is None and (self.positive or self.min_class_size):
            raise InputError(
                "--positive and --min-class-size are for classes, but the outcome is survival.",
                "Leave them out, or add --horizon.",
            )
