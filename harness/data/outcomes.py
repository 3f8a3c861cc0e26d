"""Clinical columns as a class or survival outcome."""

import re
import shlex
from collections import Counter

import numpy as np

from harness.data.account import Account, counted
from harness.data.clinical import Column, spelling_key
from harness.data.names import is_like
from harness.data.task import ClassOutcome, SurvivalOutcome
from harness.errors import InputError, did_you_mean, listing

EVENT, EVENT_FREE = "event", "event_free"
_TRUE = {"1", "true", "yes"}
_EVENT_WORDS = _TRUE | {"t", "y", "dead", "deceased", "died", "death", "event"}
_EVENT_WORDS |= {"relapse", "relapsed", "recurred", "recurrence", "progressed", "progression", "recurred/progressed"}
_CENSORED_WORDS = {"0", "false", "no", "f", "n", "alive", "living", "censored", "diseasefree", "disease free"}
_CENSORED_WORDS |= {f"no{gap}{word}" for gap in ("", " ", "_") for word in ("event", "relapse", "recurrence")}


def find_level(wanted: str, levels: list[str]) -> str | None:
    return wanted if wanted in levels else next((x for x in levels if spelling_key(x) == spelling_key(wanted)), None)


def require_level(wanted: str, levels: list[str], flag: str, where: object) -> str:
    if found := find_level(wanted, levels):
        return found
    raise InputError(
        f"No sample has {wanted!r} ({flag}) in {where}.",
        f"{did_you_mean(wanted, levels)}The values are {listing(levels, 20) or 'all missing'}.",
    )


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
            spelling_key(level) in {*_TRUE, "0", "false", "no", "t", "f", "y", "n"} for level in levels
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


def classes_at(horizon: float, survival: SurvivalOutcome) -> np.ndarray:
    """Each sample's class at the horizon; None for those censored before it."""
    labels = np.full(len(survival.time), None, object)
    labels[survival.time >= horizon] = EVENT_FREE
    labels[survival.event & (survival.time <= horizon)] = EVENT
    return labels


def check_classes(values: np.ndarray, where: str, column: str | None) -> None:
    """`column` is None for classes made by --horizon."""
    counts = Counter(sorted(values))
    if len(counts) < 2:
        raise InputError(
            f"All {len(values):,} samples have the class {values[0]!r} in {where}; a task needs two classes or more.",
            "Loosen --keep or --min-class-size, or choose another --target." if column else "Choose another --horizon.",
        )
    if not (single := [label for label, count in counts.items() if count < 2]):
        return
    common = [label for label, count in counts.most_common(2) if count > 1]
    if column is None:
        remedy = "Choose another --horizon."
    elif len(common) < 2 or 2 * len(single) > len(values):
        remedy = "--target takes a column of classes, not of ids or measurements. For survival use --time and --event."
    else:
        keep = shlex.quote(f"{column}={','.join(common)}")
        remedy = f"Drop rare classes with --min-class-size 5, or choose classes with --keep {keep}."
    subject = (
        f"Class {single[0]!r} in {where} has"
        if len(single) == 1
        else f"The classes {listing(single)} in {where} each have"
    )
    raise InputError(f"{subject} 1 sample; each class needs at least 2.", remedy)


def class_outcome(values: np.ndarray, positive: str | None) -> ClassOutcome:
    """With two classes the positive one is `positive`; else 1, true or yes; else the rarer."""
    labels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    names = labels.tolist()
    if len(names) != 2:
        return ClassOutcome(tuple(names), codes)
    chosen = find_level(positive, names) if positive else None
    chosen = chosen or next((name for name in names if spelling_key(name) in _TRUE), names[counts.argmin()])
    return ClassOutcome(tuple(names), codes, names.index(chosen))


def summarise(outcome: ClassOutcome | SurvivalOutcome) -> str:
    if isinstance(outcome, SurvivalOutcome):
        events = int(outcome.event.sum())
        return f"{counted(events, 'event')} in {counted(len(outcome.event), 'sample')}"
    sizes = zip(outcome.labels, np.bincount(outcome.codes), strict=True)
    return ", ".join(f"{label} {size:,}" for label, size in sizes)
