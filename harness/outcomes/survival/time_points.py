"""The times at which survival is reported, such as 1, 3 and 5 years, and the unit that they are in."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from harness.outcomes.survival.kaplan_meier import KaplanMeier

TimeUnit = Literal["days", "months", "years"]

# A year has 365 days here, so that a round time in one unit is round in the others.
DAYS_IN = {"days": 1.0, "months": 365 / 12, "years": 365.0}
_UNIT_WORDS: dict[TimeUnit, str] = {
    "days": r"days|(?<![a-z])day(?![a-z])",
    "months": r"months|(?<![a-z])(month|mos?|mths?)(?![a-z])",
    "years": r"years|(?<![a-z])(year|yrs?)(?![a-z])",
}
_UNDER_A_YEAR = {"days": (1, 3, 7, 14, 30, 90, 180), "months": (1, 3, 6), "years": (0.25, 0.5)}
_YEARS, _CUSTOMARY_YEARS = (1, 2, 3, 5, 10, 15, 20), (1, 3, 5)
_ROUND_NUMBERS = [float(f"{digit}e{power}") for power in range(-4, 10) for digit in (1, 2, 5)]
_ROUNDED_UP = 1.001  # a time at the end of the grid may have grown so much by a change of unit
_DEFAULT_COUNT = 3
_LEAST_EVENTS = 5  # by a default time; with fewer, its AUC says next to nothing
# The shares of all samples that must be uncensored, and at risk. They are above those that end a training set's
# curves (`truth.cut_off`), so that the curves of every split get this far.
_WELL_FOLLOWED, _WELL_POPULATED = 0.3, 0.2


def conversion(unit: str | None, to_unit: str | None) -> float:
    """What to multiply a time by. It is 1 unless both units are known."""
    return DAYS_IN[unit] / DAYS_IN[to_unit] if unit and to_unit else 1.0


def unit_in_names(columns: Sequence[str]) -> TimeUnit | None:
    """The one unit that names like `days_to_death` or `OS_MONTHS` give. The `5yr` of `time_5yr` is no unit."""
    names = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(columns)).casefold()
    names = re.sub(r"\d[-_. ]?[a-z]+", " ", names)
    units = [unit for unit, words in _UNIT_WORDS.items() if re.search(words, names)]
    return units[0] if len(units) == 1 else None


def well_followed_until(time: np.ndarray, event: np.ndarray) -> float:
    return KaplanMeier.of(time, event).followed_until(_WELL_FOLLOWED, _WELL_POPULATED)


def default_times(time: np.ndarray, event: np.ndarray, unit: str | None, max_time: float | None) -> tuple[float, ...]:
    """1, 3 and 5 years if the follow-up supports them, or else the last three round times that it does."""
    limit = max_time or well_followed_until(time, event)
    steps, customary = _ROUND_NUMBERS, []
    if unit:
        year = round(DAYS_IN["years"] / DAYS_IN[unit])
        steps = [float(step) for step in (*_UNDER_A_YEAR[unit], *(years * year for years in _YEARS))]
        customary = [float(years * year) for years in _CUSTOMARY_YEARS]
    within_limit = [step for step in steps if step <= limit]
    supported = [step for step in within_limit if (event & (time <= step)).sum() >= _LEAST_EVENTS]
    if customary and set(customary) <= set(supported):
        return tuple(customary)
    if supported:
        return tuple(supported[-_DEFAULT_COUNT:])
    # Few events, or all of them between two round times.
    if within_limit and (event & (time <= within_limit[-1])).any():
        return (within_limit[-1],)
    return (limit,) if limit > 0 else ()


def round_times(end: float, unit: str | None) -> tuple[float, ...]:
    """The default times for an older model, of which only the end of its curves is known."""
    return default_times(np.linspace(0, end, 101), np.ones(101, bool), unit, max_time=end)


def in_words(time: float, unit: str | None) -> str:
    """1095 days are "3 years", and so are 1096. Without a unit, it is "time 1,095"."""
    if unit is None:
        return f"time {_rounded(time)}"
    years = time * DAYS_IN[unit] / DAYS_IN["years"]
    if round(years) and abs(years / round(years) - 1) < 1 / DAYS_IN["years"]:
        time, unit = round(years), "years"
    return f"{time:,g} {unit.removesuffix('s') if time == 1 else unit}"


def readable_unit(time: float, unit: str | None) -> tuple[str | None, float]:
    """The unit to show times of that size in, and what to divide them by. Over two years are hard to read in days."""
    return ("years", DAYS_IN["years"]) if unit == "days" and time > 2 * DAYS_IN["years"] else (unit, 1.0)


def duration_in_words(time: float, unit: str | None) -> str:
    """A measured time, such as a median, which is NaN if it is not reached."""
    if np.isnan(time):
        return "not reached"
    unit, divisor = readable_unit(time, unit)
    return f"{_rounded(time / divisor)} {unit or ''}".strip()


def _rounded(time: float) -> str:
    return f"{time:,.0f}" if time >= 100 else f"{time:.3g}"


def risk_column(time: float) -> str:
    return f"risk_at_{np.format_float_positional(time, trim='-')}"


def risk_at(time: float, grid: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """The chance of the event by that time, from curves whose last axis follows the grid; NaN past the grid's end.

    The hazard is taken as constant between two points of the grid: S(t) = S(a)^(1 - w) S(b)^w, w = (t - a) / (b - a).
    """
    if time > grid[-1] * _ROUNDED_UP:
        return np.full(curves.shape[:-1], np.nan)
    after = int(np.clip(grid.searchsorted(time), 1, len(grid) - 1))
    weight = min((time - grid[after - 1]) / (grid[after] - grid[after - 1]), 1.0)
    return 1 - curves[..., after - 1] ** (1 - weight) * curves[..., after] ** weight
