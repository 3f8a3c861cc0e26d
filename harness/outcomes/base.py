"""What every kind of outcome must provide. `truth.py` and `roles.py` declare it, caller by caller."""

from typing import ClassVar

from harness.outcomes.prediction import Arrays, Prediction
from harness.outcomes.roles import Deciding, Learnable, Savable
from harness.outcomes.truth import Truth

__all__ = ["Arrays", "Outcome", "Prediction"]


class Outcome(Truth, Learnable, Deciding, Savable):
    title: ClassVar[str]
    shown_metrics: ClassVar[tuple[str, ...]]  # those that a leaderboard shows
    default_learners: ClassVar[tuple[str, ...]]
