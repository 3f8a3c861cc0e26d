"""What an executor provides: it gets batches computed, somewhere, into the store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from harness.engine.executing.batches import Batch, Retry
from harness.engine.executing.timings import Timings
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
    timings: Timings  # an executor that adds each fit's time here gives the user an estimate
    scratch: Path | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # the study file's `cluster`
    # An executor that works elsewhere puts here what run.json should say of those machines.
    record: dict[str, Any] = field(default_factory=dict)


@runtime_checkable
class Executor(Protocol):
    # If not, this machine's container engine, cores and memory decide nothing: `--runtime auto` means `local`, and
    # `limits.memory_bytes` is 0 unless the user gave --memory.
    runs_here: bool

    def check(self, settings: Mapping[str, Any], memory_bytes: int) -> None:
        """Raise what can be found before anything is built or submitted."""

    def run(self, workload: Workload, progress: Progress) -> int:
        """Compute every batch, advancing `progress` by its `pending` in all. Gives the number of fits computed."""
