"""Clinical columns as a survival outcome."""

import re
import shlex

import numpy as np

from harness.data.account import Account
from harness.data.clinical import Column, require_level, spelling_key
from harness.data.names import is_like
from harness.data.selection import Selection
from harness.errors import InputError, listing
from harness.options import TaskSpec
from harness.outcomes.survival.outcome import SurvivalOutcome

TRUE_WORDS = {"1", "true", "yes"}
_EVENT_WORDS = TRUE_WORDS | {"t", "y", "dead", "deceased", "died", "death", "event"}
_EVENT_WORDS |= {"relapse", "relapsed", "recurred", "recurrence", "progressed", "progression", "recurred/progressed"}
_CENSORED_WORDS = {"0", "false", "no", "f", "n", "alive", "living", "censored", "diseasefree", "disease free"}
_CENSORED_WORDS |= {f"no{gap}{word}" for gap in ("", " ", "_") for word in ("event", "relapse", "recurrence")}


def is_named(spec: TaskSpec, selection: Selection) -> bool:
    return bool(spec.event) and spec.horizon is None and spec.outcome is None


def read(spec: TaskSpec, selection: Selection) -> SurvivalOutcome:
    everyone, known = _read_survival(spec, selection, must_occur=True)
    has_status = selection.column(spec.event or "", "--event").present
    selection.retain(known, f"{' or '.join(map(repr, [*spec.time, spec.event]))} is missing")
    outcome = everyone.take(np.flatnonzero(known))
    if outcome.event.all() and (has_status & ~everyone.event).sum() > 0.1 * len(known):
        raise InputError(
            f"No censored sample has a time in {spec.time[-1]!r}, and the events alone would give a biased result.",
            "Give --time twice: the time for events, and then the time of last follow-up.",
        )
    if outcome.event.sum() < 2:
        raise InputError(
            f"There are too few events in {spec.event!r}: {outcome.summary()}; at least 2 are needed.",
            "Check --event, --event-value and --keep.",
        )
    selection.account.tell(f"There are {outcome.summary()}.")
    return outcome


def read_known(spec: TaskSpec, selection: Selection) -> tuple[SurvivalOutcome, np.ndarray]:
    everyone, known = _read_survival(spec, selection, must_occur=False)
    return everyone.take(np.flatnonzero(known)), np.flatnonzero(known)


def _read_survival(spec: TaskSpec, selection: Selection, must_occur: bool) -> tuple[SurvivalOutcome, np.ndarray]:
    """The outcome of all samples, and for which of them it is known."""
    status = selection.column(spec.event or "", "--event")
    event = read_events(status, spec.event_value, selection.account, must_occur)
    known = status.present
    time = np.full(len(event), np.nan)
    time[known] = read_times([selection.column(name, "--time").take(known) for name in spec.time], event[known])
    return SurvivalOutcome(time, event), ~np.isnan(time)


def read_events(column: Column, event_value: str | None, account: Account, must_occur: bool) -> np.ndarray:
    """Whether each sample had the event; False where the column is missing."""
    levels = list(column.levels)
    if event_value is not None:
        if must_occur:
            require_level(event_value, levels, "--event-value", column)
        events = [level for level in levels if spelling_key(level) == spelling_key(event_value)]
    else:
        meanings = {level: _is_event(level) for level in levels}
        # In a column called `censored` or `alive`, 1 may well mean that there was no event.
        inverted = is_like(column.name, "cens|alive|living|survived") and any(
            spelling_key(level) in {*TRUE_WORDS, "0", "false", "no", "t", "f", "y", "n"} for level in levels
        )
        if inverted or None in meanings.values():
            raise InputError(
                f"It is unclear which value of {column} is the event: it has {listing(levels)}.",
                f"Say which with --event-value, such as --event-value {shlex.quote(levels[-1])}; "
                "the others then count as censored.",
            )
        events = [level for level in levels if meanings[level]]
    censored = [level for level in levels if level not in events]
    account.tell(
        f"In {column.name!r}, {listing(events) or 'no value'} means an event, "
        f"and {listing(censored) or 'no value'} means censored."
    )
    return np.array([value in events for value in column.values], bool)


def _is_event(level: str) -> bool | None:
    word = re.sub(r"^([01]):.*", r"\1", spelling_key(level))  # cBioPortal's 1:DECEASED
    return True if word in _EVENT_WORDS else False if word in _CENSORED_WORDS else None


def read_times(columns: list[Column], event: np.ndarray) -> np.ndarray:
    """Each sample's time, or NaN. Of two columns the first serves the events, and the second the censored."""
    time = np.full(len(event), np.nan)
    for column, rows in ((columns[0], event), (columns[-1], ~event)):
        time[rows] = column.numbers()[rows] if len(columns) == 1 else column.take(rows).numbers()
        if (negative := np.flatnonzero(rows & (time < 0))).size:
            others = f" So it is for {listing(column.samples[negative[1:]], 5)}." if negative.size > 1 else ""
            raise InputError(
                f"A time is negative: {column.describe(negative[0])}.{others}",
                "Correct it, or write NA to leave the sample out.",
            )
    return time
