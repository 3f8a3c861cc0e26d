"""What the commands share: from a study file and options to a study, and to the means of running it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.engine.planning.study import Study
from harness.engine.planning.study_file import (
    EXAMPLE_NOTICE,
    TASK_KEYS,
    Document,
    build_study,
    read_study,
    with_options,
)
from harness.errors import InputError
from harness.progress import Progress
from harness.workers.limits import DEFAULT_TIMEOUT, Limits, fair_memory
from harness.workers.machine import Choice, capacity, choose_runtime
from harness.workers.registry import Registry
from harness.workers.runtime import Runtime

_LEAST_MEMORY = 64 << 20


@dataclass(frozen=True, eq=False)
class Setup:
    document: Document
    study: Study
    memory_bytes: int | None

    @cached_property
    def registry(self) -> Registry:
        return Registry([Path(folder) for folder in self.document["plugin"]])

    @cached_property
    def _choice(self) -> Choice:
        return choose_runtime(self.registry.unchecked_runtime, self.document.get("runtime", "auto"), self.scratch)

    @property
    def runtime(self) -> Runtime:
        return self._choice.runtime

    @cached_property
    def jobs(self) -> int:
        return self.document.get("jobs") or capacity(self.runtime)[0]

    @cached_property
    def limits(self) -> Limits:
        memory = self.memory_bytes or fair_memory(self.jobs, capacity(self.runtime)[1])
        return Limits(self.document.get("timeout", DEFAULT_TIMEOUT), memory)

    @property
    def scratch(self) -> Path | None:
        return Path(self.document["scratch"]) if "scratch" in self.document else None

    def runtime_notice(self) -> str:
        return f"Runtime: {self._choice}. Jobs: {self.jobs}."


def set_up(study: str | Path | None, options: Mapping[str, Any], progress: Progress) -> Setup:
    document = with_options(read_study(Path(study)) if study else None, options)
    if study is None and all(options.get(key) is None for key in TASK_KEYS):
        progress.notice(EXAMPLE_NOTICE)
    return Setup(document, build_study(document), memory_bytes(document["memory"]) if "memory" in document else None)


def memory_bytes(size: str | int) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", str(size).strip().upper())
    count = int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " ")) if match else 0
    if count < _LEAST_MEMORY:
        raise InputError(f"'{size}' is no amount of memory for a worker.", "Give at least 64M, such as --memory 4G.")
    return count
