"""What the store holds: a learner's fit, a ranker's fit, or the failure of either."""

from dataclasses import dataclass, field

import numpy as np

from harness.outcomes.base import Arrays
from harness.workers.limits import Limits

# What it was fitted on (data, rows, preprocessing, seed), and what was fitted (algorithm, code, parameters, selection).
Key = tuple[str, str]


@dataclass(slots=True, eq=False)
class Success:
    key: Key
    finished_at: float = 0.0
    train_seconds: float = 0.0
    predict_seconds: float = 0.0
    cpu_seconds: float | None = None
    peak_memory_bytes: int = 0
    versions: str = "{}"  # JSON: plugin -> library -> version
    environment: str = ""  # JSON: the plugin and all the packages that its worker had
    warnings: list[str] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class LearnerFit(Success):
    arrays: Arrays = field(default_factory=dict)  # its prediction for the test rows, packed
    selected: list[int] | None = None  # from a learner that picks a few features: their places among the task's


@dataclass(slots=True, eq=False)
class RankerFit(Success):
    # `order` lists the features on offer, best first, by their place among the task's. A ranking of all samples
    # also has the `scores` of the first features, and their `p_values` if the ranker is a test.
    arrays: Arrays = field(default_factory=dict)
    scored: int = 0  # how many features the ranker scored
    depth: int = 0  # how many it was asked for

    @property
    def order(self) -> np.ndarray:
        return self.arrays["order"]


@dataclass(slots=True, eq=False)
class Failure:
    key: Key
    status: str
    message: str
    log: str = ""
    finished_at: float = 0.0
    depth: int = 0  # how many features a ranker was asked for; 0 for a learner
    # The limits that it ran under; 0 if it should be tried again whatever they are.
    timeout: float = 0.0
    memory_bytes: int = 0

    def deserves_retry(self, limits: Limits) -> bool:
        more_time = self.status == "timeout" and limits.timeout > self.timeout
        more_memory = self.status in ("out_of_memory", "crashed") and limits.memory_at(self.status) > self.memory_bytes
        return not self.timeout or more_time or more_memory


Entry = LearnerFit | RankerFit | Failure


def precedence(entry: Entry) -> tuple[int, float]:
    """Of entries with one key, a success wins, then the deeper ranking, then the first success or the last failure."""
    if isinstance(entry, Failure):
        return -1, entry.finished_at
    return getattr(entry, "depth", 0), -entry.finished_at
