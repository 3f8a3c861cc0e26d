"""What an executor provides: it gets batches computed, somewhere, into the store."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from harness.engine.executing.batches import Batch, Retry
from harness.engine.planning.plan import Plan
from harness.progress import Progress
from harness.workers.limits import Limits
from harness.workers.runtime import Runtime


@dataclass(frozen=True)
class Workload:
    """The environments that the batches need are already built."""

    plan: Plan
    batches: Sequence[Batch]
    store: Path
    runtime: Runtime
    jobs: int
    limits: Limits
    retry: Retry
    scratch: Path | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # the study file's `cluster`
    # An executor that works elsewhere puts here what run.json should say of those machines.
    record: dict[str, Any] = field(default_factory=dict)


class Executor(Protocol):
    def run(self, workload: Workload, progress: Progress) -> int:
        """Compute every batch, advancing `progress` by its `pending` in all. Gives the number of fits computed."""
