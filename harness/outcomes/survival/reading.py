"""Clinical columns as a survival outcome."""

from dataclasses import replace

import numpy as np

from harness.data.cells import matches, parse_cells, strings
from harness.data.clinical import Column
from harness.data.names import is_like
from harness.data.read_log import ReadLog
from harness.data.selection import Selection
from harness.errors import InputError, listing
from harness.outcomes.flags import OutcomeFlags
from harness.outcomes.survival.events import is_death_of_known_cause, meaning, read_events
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.outcomes.survival.truth import cut_off

_NEARLY_ALL = 0.8  # the share of the censored among those without a time that shows a missing source of times
_LOST_TO_WARN, _LOST_TO_REFUSE = 0.1, 0.4  # shares of the censored that have no time
_LEAST_LOST = 3
_ALWAYS = 0.9  # a share of the samples that allows for a few gaps and ties
_YEAR, _MONTH = r"(19|20)\d\d", "(0[1-9]|1[0-2])"
_WRITTEN_DATE = (
    rf"^({_YEAR}[-/.]?{_MONTH}[-/.]?[0-3]\d\b.*|\d\d?[-/.]\w{{1,3}}[-/.]\d\d(\d\d)?"
    rf"|{_YEAR}[-/]?{_MONTH}|\d\d{_MONTH}[0-3]\d|[0-3]?\d[0-3]\d{_YEAR}|.*[a-z]{{3}}.* {_YEAR})$"
)
# Calendar years, a spreadsheet's days since 1900, and seconds since 1970.
_DATE_RANGES = ((1950, 2100), (30_000, 60_000), (3e8, 3e9))
_FEWEST_TIMES_FOR_DATES = 10  # fewer can lie in such a range by chance


def is_named(flags: OutcomeFlags, selection: Selection) -> bool:
    return bool(flags.event) and flags.horizon is None and flags.outcome is None


def read(flags: OutcomeFlags, selection: Selection) -> SurvivalOutcome:
    everyone, known = _read_survival(flags, selection, must_occur=True)
    _check_censored_without_time(flags, selection, everyone.event, known)
    selection.retain(known, f"{' or '.join(map(repr, [*flags.time, flags.event]))} is missing")
    outcome = everyone.take(np.flatnonzero(known))
    if outcome.event.sum() < 2:
        raise InputError(
            f"There are too few events in {flags.event!r}: {outcome.summary()}; at least 2 are needed.",
            "Check --event, --event-value and --keep.",
        )
    selection.log.notice(f"There are {outcome.summary()}.")
    if flags.max_time:
        _check_max_time(outcome, flags.max_time, selection.log)
    return replace(outcome, max_time=flags.max_time)


def _check_max_time(outcome: SurvivalOutcome, max_time: float, log: ReadLog) -> None:
    first, last = outcome.time[outcome.event].min(), outcome.time.max()
    if not first <= max_time <= last:
        raise InputError(
            f"--max-time is {max_time:g}, but the first event is at {first:g} and the follow-up ends at {last:g}.",
            "Give a time between them, in the units of --time.",
        )
    if max_time > cut_off(outcome):
        log.notice(
            f"--max-time {max_time:g} is past {cut_off(outcome):g}, after which few samples are followed. "
            "Those few weigh heavily in the scores."
        )


def died_of_other_cause(status: Column, event: np.ndarray) -> np.ndarray:
    """Which samples had a competing event: they died without the event, and so can never have it."""
    return ~event & np.array([value is not None and is_death_of_known_cause(value) for value in status.values], bool)


def read_known(flags: OutcomeFlags, selection: Selection) -> tuple[SurvivalOutcome, np.ndarray]:
    everyone, known = _read_survival(flags, selection, must_occur=False)
    return everyone.take(np.flatnonzero(known)), np.flatnonzero(known)


def _read_survival(flags: OutcomeFlags, selection: Selection, must_occur: bool) -> tuple[SurvivalOutcome, np.ndarray]:
    """The outcome of all samples, and for which of them it is known."""
    status = selection.column(flags.event or "", "--event")
    event = read_events(status, flags.event_value, selection, must_occur)
    known = status.present
    time = np.full(len(event), np.nan)
    columns = [selection.column(name, "--time").take(known) for name in flags.time]
    time[known] = _read_times(columns, event[known])
    if len(columns) == 2:
        _refuse_entry_and_exit(columns[0], columns[1], event[known])
    if len(columns) == 2 and is_like(columns[0].name, "death|dead|died|event|relapse|recur|progress"):
        time[known] = _with_other_endings(columns[0], status.take(known), event[known], time[known])
    return SurvivalOutcome(time, event), ~np.isnan(time)


def _read_times(columns: list[Column], event: np.ndarray) -> np.ndarray:
    """Each sample's time, or NaN. Of two columns the first serves the events, and the second the censored."""
    time = np.full(len(event), np.nan)
    for column, rows in ((columns[0], event), (columns[-1], ~event)):
        _refuse_dates(column)
        time[rows] = column.numbers()[rows] if len(columns) == 1 else column.take(rows).numbers()
        if (negative := np.flatnonzero(rows & (time < 0))).size:
            others = f" So it is for {listing(column.samples[negative[1:]], 5)}." if negative.size > 1 else ""
            raise InputError(
                f"A time is negative: {column.describe(negative[0])}.{others}",
                "Correct it, or write NA to leave the sample out.",
            )
    return time


def _refuse_entry_and_exit(first: Column, second: Column, event: np.ndarray) -> None:
    """R's Surv(entry, exit, event) also takes two times, but there everyone has both, and in the same order."""
    firsts, seconds = (parse_cells(strings(column.values))[0] for column in (first, second))
    if event.all() or not event.any():
        return
    for unused, used in ((firsts[~event], firsts[event]), (seconds[event], seconds[~event])):
        if (unused == unused[0]).all() and (used == unused[0]).mean() < 0.5 and len(unused) > 1:
            return  # one filler, such as 0, stands wherever a time does not apply
    for entry, end, is_ordered in ((first, second, firsts < seconds), (second, first, seconds < firsts)):
        if min(is_ordered[event].mean(), is_ordered[~event].mean()) >= _ALWAYS:
            raise InputError(
                f"{entry.name!r} and {end.name!r} (--time) look like the start and the end of follow-up: with an "
                "event or without, samples have both, and the first is the smaller. But --time twice means the time "
                "of an event, and then the time of last contact for the others.",
                f"Add a column of {end.name!r} minus {entry.name!r}, and give that as the one --time. "
                f"If {entry.name!r} is an age, it can be a --covariate.",
            )


def _refuse_dates(column: Column) -> None:
    cells = strings(column.values[column.present])
    numbers = parse_cells(cells)[0]
    numbers = numbers[~np.isnan(numbers)]
    is_in_date_range = len(numbers) >= _FEWEST_TIMES_FOR_DATES and any(
        low <= numbers.min() <= numbers.max() <= high for low, high in _DATE_RANGES
    )
    is_named_as_date = len(numbers) > 1 and is_like(column.name, r"(\b|_)date") and 2 * numbers.min() > numbers.max()
    if len(cells) and (is_in_date_range or is_named_as_date or matches(cells, _WRITTEN_DATE).mean() > 0.5):
        raise InputError(
            f"--time needs durations, but these are dates: {column.describe(int(column.present.argmax()))}.",
            "Add a column of the days from the start of follow-up to the event or the last contact, and name that.",
        )


def _with_other_endings(ending: Column, status: Column, event: np.ndarray, time: np.ndarray) -> np.ndarray:
    """A death that is not the event, as from another cause, ends follow-up. The living cannot have a day of death."""
    day = parse_cells(strings(ending.values))[0]
    ended = ~event & (day > 0) & (day != time)
    if wrong := [at for at in np.flatnonzero(ended).tolist() if meaning(status.values[at]) is False]:
        raise InputError(
            f"The status and the times disagree for {listing(status.samples[wrong])}: {status.describe(wrong[0])}, "
            f"but also {ending.values[wrong[0]]!r} in {ending.name!r}.",
            f"Correct their status if they had the event, or else clear their {ending.name!r}.",
        )
    return np.where(ended, np.fmax(day, time), time)


def _check_censored_without_time(
    flags: OutcomeFlags, selection: Selection, event: np.ndarray, known: np.ndarray
) -> None:
    """Leaving out the censored for want of a time, but not the events, makes survival look worse than it is."""
    has_status = selection.column(flags.event or "", "--event").present
    censored, lost = has_status & ~event, has_status & ~known
    count = int((censored & lost).sum())
    if count < max(_LEAST_LOST, _NEARLY_ALL * lost.sum(), _LOST_TO_WARN * censored.sum()):
        return
    cause = (
        f"{count:,} of the {censored.sum():,} censored samples have no time in {flags.time[-1]!r}, against "
        f"{lost.sum() - count:,} of the {event.sum():,} events, so leaving them out biases the result."
    )
    if count >= _LOST_TO_REFUSE * censored.sum():
        raise InputError(
            cause,
            "Give --time twice: the time for events, and then the time of last follow-up. GDC keeps that in "
            "follow_up.tsv: add it with --clinical. To go on without those samples, remove their rows.",
        )
    selection.log.warnings.append(cause)
