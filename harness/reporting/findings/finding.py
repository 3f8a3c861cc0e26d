"""A sentence about a result, and how prominently it stands."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

import pandas as pd

from harness.reporting.words import interval, number, p_clause
from harness.results.intervals import LEVEL

MOST_NAMED = 5  # A sentence names this many models or cohorts, and counts the rest.


class Prominence(Enum):
    HEADLINE = auto()  # It answers a question that the command asked.
    CAUTION = auto()  # Without it, the headline would mislead. It stands just below.
    POINT = auto()  # A reader acts on it. It is listed in the first box.
    DETAIL = auto()  # It is for those who compare methods, and stands with the leaderboard.


@dataclass(frozen=True)
class Finding:
    text: str  # whole sentences
    prominence: Prominence = Prominence.POINT


@dataclass(frozen=True)
class Answer:
    """The first box of a page, which is also what the terminal prints."""

    headlines: list[str]
    cautions: list[str]
    points: list[str]
    details: list[str]

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> "Answer":
        texts: dict[Prominence, list[str]] = {prominence: [] for prominence in Prominence}
        for finding in findings:
            if finding.text:
                texts[finding.prominence].append(finding.text)
        return cls(
            headlines=texts[Prominence.HEADLINE],
            cautions=texts[Prominence.CAUTION],
            points=texts[Prominence.POINT],
            details=texts[Prominence.DETAIL],
        )


def with_interval(value: float, low: float, high: float) -> str:
    return number(value) if math.isnan(low) else f"{number(value)} (95% interval {interval(low, high)})"


def difference(test: pd.Series) -> str:
    """A row of comparisons.tsv or gains.tsv, as in "+0.041 (95% interval 0.010 to 0.072, adjusted p = 0.012)"."""
    value = number(test["difference"], signed=True)
    if test["verdict"] == "not tested":
        return f"{value} (not tested)"
    spread, p_value = interval(test["ci_low"], test["ci_high"]), p_clause(test["p_adjusted"])
    if is_lost_to_adjustment(test):
        return f"{value} (95% interval {spread} for this pair alone, but {p_value} allowing for the other comparisons)"
    return f"{value} (95% interval {spread}, adjusted {p_value})"


def is_lost_to_adjustment(test: pd.Series) -> bool:
    """Only p-values are adjusted, so the interval of such a test excludes 0 beside the verdict "not shown"."""
    return bool(test["p_value"] < LEVEL <= test["p_adjusted"])
