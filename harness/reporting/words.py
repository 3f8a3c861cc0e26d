"""Numbers and lists as the report's sentences give them."""

import math
from collections.abc import Iterable
from typing import Any, SupportsInt

from harness.data import account

LEVEL = 0.05


def number(value: float, signed: bool = False) -> str:
    return "\N{EN DASH}" if math.isnan(value) else f"{value:{'+' if signed else ''}z.3f}"


def interval(low: float, high: float) -> str:
    return number(math.nan) if math.isnan(low) else f"{number(low)} to {number(high)}"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else number(value)


def p_clause(value: float) -> str:
    return f"p {'' if value < 0.001 else '= '}{p_value(value)}"


def series(items: Iterable[object], most: int = 1000) -> str:
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} others"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def design(task: dict[str, Any], analysis: dict[str, Any]) -> str:
    """An analysis's outer splits, from the run's record."""
    resampling = task["resampling"]
    if resampling["test_by"]:
        return f"{analysis['splits']} splits that each leave one cohort out"
    if resampling["folds"]:
        return cross_validation(resampling["folds"], analysis["iterations"])
    splits = counted(analysis["splits"], "Monte Carlo split")
    return f"{splits} with {resampling['train_proportion']:.0%} of the samples for training"


def cross_validation(folds: int, repeats: int) -> str:
    return f"{folds}-fold cross-validation" + (f" repeated {repeats} times" if repeats > 1 else "")


def counted(count: SupportsInt, noun: str) -> str:
    return account.counted(int(count), noun)
