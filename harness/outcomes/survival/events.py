"""Which values of a clinical column mean that the event happened."""

import re
import shlex
from collections.abc import Sequence

import numpy as np

from harness.data.clinical import Column, require_level, spelling_key
from harness.data.names import is_like
from harness.data.selection import Selection
from harness.errors import InputError, listing

_YES, _NO = {"1", "true", "yes", "t", "y"}, {"0", "false", "no", "f", "n"}
_DEATH = r"(dead|deceased|died|death|expired|dod|doc)\b(?!\W+(free$|censored|not? (observed|seen)|no$)).*"
_LIFE = r"(alive|living|ned|awd)\b.*"
_EVENT = rf"{_DEATH}|event|relapsed?|recurred|recurrence|progressed|progression|recurred/progressed"
_CENSORED = (
    rf"{_LIFE}|censored|(death|disease|event|relapse|progression).?free|no.?(event|relapse|recurrence|progression)"
)
# Under these headings, 1 may well mean that there was no event.
_INVERTED = r"cens|alive|living|surviv(ed|or)|^(overall[._ ]?)?survival$|free$"
_CONTRADICTED = 0.9  # the share of each code that another column's vital status must have the other way round


def read_events(column: Column, given: Sequence[str], selection: Selection, must_occur: bool) -> np.ndarray:
    """Whether each sample had the event; False where the column is missing. `given` are the --event-value flags."""
    column.refuse_missing_codes()
    levels = list(column.levels)
    for value in given if must_occur else ():
        require_level(value, levels, "--event-value", column)
    keys = set(map(spelling_key, given))
    events = [level for level in levels if spelling_key(level) in keys] if given else _guess(column, selection)
    censored = [level for level in levels if level not in events]
    others = "none" if any(map(is_death_of_known_cause, censored)) else "censored"
    meanings = [
        f"{listing(values)} means {word}" for values, word in ((events, "an event"), (censored, others)) if values
    ]
    coding = f"In {column.name!r}, {', and '.join(meanings) or 'there are no values'}."
    selection.log.notice(coding)
    if any(_reads_as(level, _LIFE) for level in events) and any(_reads_as(level, _DEATH) for level in censored):
        selection.log.warnings.append(f"{coding} That looks reversed: check --event-value.")
    return np.array([value in events for value in column.values], bool)


def meaning(level: str) -> bool | None:
    """True for an event, False for a censored sample, and None if the value does not say."""
    word = re.sub(r"^([01]):.*", r"\1", spelling_key(level))  # cBioPortal's 1:DECEASED
    if word in _YES or _reads_as(word, _EVENT):
        return True
    return False if word in _NO or _reads_as(word, _CENSORED) else None


def is_death_of_known_cause(level: str) -> bool:
    return _reads_as(level, _DEATH) and not is_like(level, "unknown|unspecified|unclear")


def _reads_as(level: str, pattern: str) -> bool:
    return re.fullmatch(rf"(\d:)?({pattern})", level.replace("_", " "), re.IGNORECASE) is not None


def _guess(column: Column, selection: Selection) -> list[str]:
    meanings = {level: meaning(level) for level in column.levels}
    events = [level for level in meanings if meanings[level]]
    coded = any(spelling_key(level) in _YES | _NO for level in meanings)
    cause, likely = f"it has {listing(meanings)}", events
    if coded and (contradicting := _contradiction(column, events, selection)):
        cause, likely = (
            f"{contradicting!r} says that those with {events[0]!r} are alive",
            list(meanings.keys() - events),
        )
    elif coded and is_like(column.name, _INVERTED):
        cause, likely = f"under that heading, {listing(events) or '1'} may mean that there was none", []
    elif None in meanings.values():
        likely = ["2"] if meanings.keys() == {"1", "2"} else events  # as in R's survival package
    elif len({spelling_key(level) for level in events if _reads_as(level, r"\w+ (of|from|due to) .*")}) < 2:
        return events  # with several causes of death, the user says which count
    example = " ".join(f"--event-value {shlex.quote(level)}" for level in likely)
    such_as = f", such as {example}" if example else ""
    raise InputError(
        f"It is unclear which value of {column} is the event: {cause}.",
        f"Name each value that is one with --event-value{such_as}; the others are censored.",
    )


def _contradiction(column: Column, events: list[str], selection: Selection) -> str | None:
    """The name of a column of vital status or days of death that has the supposed events alive, and the others dead."""
    supposed = np.array([value in events for value in column.values])
    for name in selection.clinical.names:
        other, _ = selection.clinical.merge(name)
        states = ({level for level in other.levels if _reads_as(level, words)} for words in (_LIFE, _DEATH))
        alive, dead = (np.array([value in levels for value in other.values]) for levels in states)
        if is_like(name, r"(days?|date|year|time|months)\w*.death|death.(day|date|year|time)"):
            alive, dead = ~other.present, other.present
        known = (alive | dead) & column.present
        sides = alive[known & supposed], dead[known & ~supposed]
        if all(side.size > 1 and side.mean() >= _CONTRADICTED for side in sides):
            return name
    return None
