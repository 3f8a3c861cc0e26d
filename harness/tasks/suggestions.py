"""The likely outcome columns of a dataset, for a user who has not named one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from harness.data.clinical import Column
from harness.data.names import ANY_ID, is_like
from harness.data.read_log import ReadLog
from harness.data.selection import Selection
from harness.errors import InputError
from harness.outcomes import kind_of
from harness.outcomes.flags import OutcomeFlags

_TIME = r"time|days|months|years|surv|follow|tdm|(\b|_)(os|rfs|dfs|pfs|pfi|dss)(\b|_)"
_NO_TIME = r"age|birth|date|year_of|diagnosis$|collection|treatment|smok"
_EVENT = r"event|status|vital|dead|death|relapse|recur|progress|^e\.|(\b|_)(os|rfs|dfs|pfs|pfi|dss)$"
_TARGET = r"class|label|outcome|target|respon|subtype|diagnos|disease|status|group|condition|phenotype|type|ic50|^y$"
_BACKGROUND = r"sex|gender|race|ethnic|batch|site|cohort|plate|platform|date|cent(er|re)|^(run|pair)$"
_MOST_CLASSES = 10
_LEAST_CLASS = 5  # what --min-class-size is suggested with
_MOST_OF_A_KIND, _MOST_TRIED = 3, 12


def suggest_outcomes(flags: OutcomeFlags, selection: Selection) -> list[dict[str, Any]]:
    """Sets of options, the likeliest first. Each has been tried, so it gives an outcome."""
    merged = (selection.clinical.merge(name) for name in selection.clinical.names if not is_like(name, ANY_ID))
    columns = [column for column, conflicts in merged if not conflicts and len(column.levels) > 1]
    found: list[dict[str, Any]] = []
    for candidates in (_survival(columns), _targets(columns)):
        kept: list[dict[str, Any]] = []
        for options in list(candidates)[:_MOST_TRIED]:
            used = {other.get("event") or other["target"] for other in (*found, *kept)}
            is_new = (options.get("event") or options["target"]) not in used
            if is_new and len(kept) < _MOST_OF_A_KIND and _gives_an_outcome(replace(flags, **options), selection):
                kept.append(options)
        found += kept
    return found


def _gives_an_outcome(flags: OutcomeFlags, selection: Selection) -> bool:
    trial = Selection(selection.dataset, ReadLog())
    trial.rows, trial.clinical = selection.rows, selection.clinical
    try:
        kind_of(flags, trial).read(flags, trial)
    except InputError:
        return False
    return True


def _survival(columns: Sequence[Column]) -> Iterator[dict[str, Any]]:
    events = [column.name for column in columns if len(column.levels) <= 3 and is_like(column.name, _EVENT)]
    timed = (column for column in columns if is_like(column.name, _TIME) and not is_like(column.name, _NO_TIME))
    times = [column.name for column in timed if column.name not in events and column.is_numeric()]
    for event in (name for name in events if is_like(name, "vital")):
        deaths, contacts = ([name for name in times if is_like(name, like)] for like in ("death", "follow|contact"))
        yield from ({"time": (death, contact), "event": event} for death in deaths for contact in contacts[:2])

    def name_similarity(pair: tuple[str, str]) -> float:
        first, second = (re.sub(r"time|days|months|years|event|status|[._ ]", "", name.casefold()) for name in pair)
        return SequenceMatcher(None, first, second).ratio()

    pairs = sorted(((time, event) for time in times for event in events), key=name_similarity, reverse=True)
    # A time serves its most alike event only, so that overall survival is not paired with relapse.
    best = dict(reversed(pairs))
    yield from ({"time": (time,), "event": event} for time, event in pairs if best[time] == event)


def _targets(columns: Sequence[Column]) -> Iterator[dict[str, Any]]:
    def priority(column: Column) -> tuple[bool, bool, bool, int]:
        return (
            is_like(column.name, _TARGET),
            not is_like(column.name, _BACKGROUND),
            len(column.levels) <= _MOST_CLASSES,
            column.present.sum(),
        )

    for column in sorted(columns, key=priority, reverse=True):
        holds_fractions = all(re.fullmatch(r"-?\d*\.\d+|0", level) for level in column.levels)
        if len(column.levels) <= _MOST_CLASSES and not holds_fractions:
            if min(column.levels.values()) < 2:
                yield {"target": column.name, "min_class_size": _LEAST_CLASS}
            else:
                yield {"target": column.name}
        elif column.is_numeric() and not is_like(column.name, f"{_TIME}|{_NO_TIME}"):
            yield {"target": column.name}
