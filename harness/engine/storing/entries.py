"""A fit: one candidate on one split, or one ranking."""

from dataclasses import dataclass, field

import numpy as np

from harness.evaluation.predictions import Prediction
from harness.workers.limits import Limits

# What it was fitted on (data, rows, preprocessing, seed), and what was fitted (algorithm, code, parameters, selection).
Key = tuple[str, str]


@dataclass(slots=True, eq=False)
class Fit:
    key: Key
    status: str = "ok"
    message: str = ""
    log: str = ""
    # The limits that a failure ran under; 0 if it should be tried again whatever they are.
    timeout: float = 0.0
    memory_bytes: int = 0
    finished_at: float = 0.0
    train_seconds: float = 0.0
    predict_seconds: float = 0.0
    cpu_seconds: float | None = None
    peak_memory_bytes: int = 0
    versions: str = "{}"  # JSON: plugin -> library -> version
    scores: dict[str, float] = field(default_factory=dict)
    prediction: Prediction | None = None  # outer fits only
    order: np.ndarray | None = None  # rankings only: every feature, best first
    scored: int = 0  # how many of those the ranker scored
    depth: int = 0  # how many it was asked for

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @property
    def precedence(self) -> tuple[bool, int, float]:
        """Among fits of one key: a success, then the deeper ranking, then the first success or the last failure."""
        return self.ok, self.depth if self.ok else 0, -self.finished_at if self.ok else self.finished_at

    def deserves_retry(self, limits: Limits) -> bool:
        if self.ok:
            return False
        more_time = self.status == "timeout" and limits.timeout > self.timeout
        more_memory = self.status in ("out_of_memory", "crashed") and limits.memory_bytes > self.memory_bytes
        return not self.timeout or more_time or more_memory
