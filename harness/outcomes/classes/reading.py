"""A clinical column, or survival at a horizon, as a class outcome."""

import re
import shlex
from collections import Counter

import numpy as np
import pandas as pd

from harness.data.clinical import Column, find_level, require_level, spelling_key
from harness.data.dataset import DEFAULT_TARGET
from harness.data.read_log import ReadLog, counted
from harness.data.selection import Selection
from harness.errors import InputError, listing
from harness.outcomes.classes.outcome import ClassOutcome
from harness.outcomes.flags import OutcomeFlags
from harness.outcomes.survival import reading as survival
from harness.outcomes.survival.outcome import SurvivalOutcome

EVENT, EVENT_FREE = "event", "event_free"
_CLEARLY_RARER = 0.4  # of the samples; nearer to a half, a few samples more or less could change which is rarer
# Words that mark the class that the other is compared with, and words that mark that other.
_REFERENCE = re.compile(
    r"\b(normals?|controls?|ctr?l|healthy|benign|adjacent|(?<!triple.)neg(ative)?|wild.?type|wt|reference|baseline"
    r"|un(treated|affected|infected|exposed|mutated)|vehicle|placebo|mock|sham|absent|none|not?|non\w*|free|alive|living"
    r"|survived|good|false|mss)\b|^[0n]$|^0:|-$"
)
_AFFECTED = re.compile(
    r"\b(tumou?rs?|cancer|carcinoma|malignant|cases?|diseased?|patients?|pos(itive)?|mut(ant|ated)?|dead|died|deceased"
    r"|true|yes)\b|^1$|^1:|\+$"
)


def read(flags: OutcomeFlags, selection: Selection) -> ClassOutcome:
    if flags.horizon is None:
        column = selection.column(flags.target or DEFAULT_TARGET, "--target")
        column.refuse_missing_codes()
        labels, name, where = column.categories(selection.log), column.name, str(column)
        reason, positive = f"{name!r} is missing", flags.positive
    else:
        follow_up = survival.read(flags, selection)
        labels = _classes_at(flags.horizon, follow_up, selection.column(flags.event or "", "--event"), selection.log)
        name, where = None, f"the outcome at --horizon {flags.horizon:g}"
        reason, positive = f"follow-up ended before time {flags.horizon:g}, without the event", flags.positive or EVENT
    selection.retain(known := pd.notna(labels), reason)
    labels = labels[known]
    if rare := {label for label, size in Counter(labels).items() if size < (flags.min_class_size or 0)}:
        common = np.array([label not in rare for label in labels])
        selection.retain(common, f"their class has under {flags.min_class_size} samples: {listing(sorted(rare))}")
        labels = labels[common]
    check_classes(labels, where, name)
    outcome = class_outcome(labels, positive)
    if flags.positive is not None:
        require_level(flags.positive, list(outcome.labels), "--positive", where)
        if outcome.positive is None:
            raise InputError(
                f"--positive is for two classes, but {where} has {listing(outcome.labels)}.",
                "Leave it out, or choose two classes with --keep.",
            )
    if outcome.positive is not None:
        hint = "" if positive else "; --positive chooses the other"
        selection.log.notice(f"The positive class is {outcome.labels[outcome.positive]!r}{hint}.")
    return outcome


def read_known(flags: OutcomeFlags, selection: Selection) -> tuple[ClassOutcome, np.ndarray]:
    if flags.horizon is None:
        labels = selection.column(flags.target or DEFAULT_TARGET, "--target").categories(selection.log)
        rows = np.arange(len(labels))
    else:
        follow_up, rows = survival.read_known(flags, selection)
        status = selection.column(flags.event or "", "--event").take(rows)
        labels = _classes_at(flags.horizon, follow_up, status, selection.log)
    known = pd.notna(labels)
    return class_outcome(labels[known], EVENT if flags.horizon else flags.positive), rows[known]


def _classes_at(horizon: float, outcome: SurvivalOutcome, status: Column, log: ReadLog) -> np.ndarray:
    """Each sample's class at the horizon; None for those censored before it.

    Who died of another cause is known not to have had the event. Leaving them out would overstate its probability,
    the cumulative incidence.
    """
    competing = survival.died_of_other_cause(status, outcome.event) & (outcome.time < horizon)
    labels = np.full(len(outcome.time), None, object)
    labels[(outcome.time >= horizon) | competing] = EVENT_FREE
    labels[outcome.event & (outcome.time <= horizon)] = EVENT
    if competing.any():
        keep = shlex.quote(f"{status.name}!={status.values[competing.argmax()]}")
        log.notice(
            f"{counted(int(competing.sum()), 'patient')} died of another cause before time {horizon:g}. They never had "
            f"the event, so their class is {EVENT_FREE!r}; --keep {keep} leaves out all such deaths."
        )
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
        remedy = "--target takes a column of classes or numbers, not of ids. For survival use --time and --event."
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
    """With two classes the positive one is `positive`.

    Otherwise it is the one that is not the reference, or else the clearly rarer, or else the first in the alphabet.
    """
    labels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    names = labels.tolist()
    if len(names) != 2:
        return ClassOutcome(tuple(names), codes)
    chosen = find_level(positive, names) if positive else None
    if not chosen:
        is_rare = dict(zip(names, counts <= _CLEARLY_RARER * counts.sum(), strict=True))
        alphabetical = sorted(names, key=str.casefold)
        chosen = max(alphabetical, key=lambda name: (_affected(name), is_rare[name]))
    return ClassOutcome(tuple(names), codes, names.index(chosen))


def _affected(label: str) -> int:
    """-1 for a label such as `normal`, `ER-` or `non-tumor`; 1 for one such as `tumor`; 0 for any other."""
    words = re.sub(r"(?<=[a-z])(?=\d)|_", " ", spelling_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)).casefold())
    return -1 if _REFERENCE.search(words) else int(bool(_AFFECTED.search(words)))
