"""What --times, --time-unit and --max-time do to a task's outcome, and to a saved model's."""

from dataclasses import replace

import numpy as np

from harness.data.read_log import ReadLog
from harness.data.selection import Selection
from harness.errors import InputError
from harness.outcomes.flags import OutcomeFlags
from harness.outcomes.survival import reading, time_points
from harness.outcomes.survival.outcome import SurvivalOutcome


def unit_of(flags: OutcomeFlags) -> str | None:
    return flags.time_unit or time_points.unit_in_names(flags.time)


def read(flags: OutcomeFlags, selection: Selection) -> SurvivalOutcome:
    """A task's outcome, with the times to report."""
    outcome, log, unit = reading.read(flags, selection), selection.log, unit_of(flags)
    times = tuple(sorted(set(flags.times))) or time_points.default_times(
        outcome.time, outcome.event, unit, flags.max_time
    )
    if flags.times:
        _check_times(times, outcome)
        _require_within_max_time(times, flags.max_time)
    if times:
        hint = "--times chooses others" if unit else "--time-unit names the unit, and --times chooses others"
        named = " and ".join(", ".join(time_points.in_words(time, unit) for time in times).rsplit(", ", 1))
        log.notice(f"Risks are reported at {named}." if flags.times else f"Risks are reported at {named}; {hint}.")
    is_late = times and not flags.max_time and times[-1] > time_points.well_followed_until(outcome.time, outcome.event)
    return replace(outcome, reported_times=times, time_unit=unit, earliest_end=times[-1] if is_late else 0.0)


def _check_times(times: tuple[float, ...], outcome: SurvivalOutcome) -> None:
    first, last = outcome.time[outcome.event].min(), outcome.time.max()
    if outside := [time for time in times if not first <= time < last]:
        raise InputError(
            f"--times has {outside[0]:g}, but the first event is at {first:g} and the follow-up ends at {last:g}.",
            "Give times between them, in the unit of the --time column: 1825 for five years in days.",
        )


def _require_within_max_time(times: tuple[float, ...], max_time: float | None) -> None:
    if max_time and times and times[-1] > max_time:
        raise InputError(f"--times has {times[-1]:g}, which is past --max-time {max_time:g}.", "Change one of them.")


def for_cohort(trained: SurvivalOutcome, flags: OutcomeFlags, log: ReadLog) -> SurvivalOutcome:
    """A saved model's outcome in the unit of a new cohort, with the times that its options ask for."""
    unit = flags.time_unit
    if (factor := time_points.conversion(trained.time_unit, unit)) != 1:
        log.notice(f"The model's times are in {trained.time_unit}, and were converted to {unit} for this cohort.")
        trained = replace(
            trained,
            times=trained.times * factor,
            max_time=trained.max_time and trained.max_time * factor,
            reported_times=tuple(float(f"{time * factor:.4g}") for time in trained.reported_times),
        )
    grid, times = trained.times, tuple(sorted(set(flags.times)))
    _require_within_max_time(times, flags.max_time)
    end = f"{grid[-1]:g} {unit or 'in its unit of time'}"
    if times and times[-1] > grid[-1] and not np.isclose(times[-1], grid[-1]):
        raise InputError(
            f"--times has {times[-1]:g}, but the model predicts only up to {end}.",
            "Give earlier times, or train the model again with these --times.",
        )
    if flags.max_time and flags.max_time > grid[-1]:
        log.notice(f"The model predicts up to {end}, so only the C-index is scored as far as --max-time.")
    if not times:
        usual = trained.reported_times or time_points.round_times(grid[-1], unit)
        times = tuple(time for time in usual if time <= (flags.max_time or np.inf)) or (flags.max_time or grid[-1],)
    if flags.max_time:
        trained = replace(trained, max_time=flags.max_time, scored_until=flags.max_time)
    return replace(trained, reported_times=times, time_unit=unit)
