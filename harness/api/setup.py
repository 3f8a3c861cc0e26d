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
from harness.workers.limits import DEFAULT_TIMEOUT, Limits, fair_memory, usable_cores
from harness.workers.registry import Registry
from harness.workers.runtime import Runtime

_LEAST_MEMORY = 64 << 20


@dataclass(frozen=True, eq=False)
class Setup:
    document: Document
    study: Study
    jobs: int
    limits: Limits

    @cached_property
    def registry(self) -> Registry:
        return Registry([Path(folder) for folder in self.document["plugin"]])

    @cached_property
    def runtime(self) -> Runtime:
        return self.registry.runtime(self.document.get("runtime", "auto"))

    @property
    def scratch(self) -> Path | None:
        return Path(self.document["scratch"]) if "scratch" in self.document else None

    def runtime_notice(self) -> str:
        why = (
            " (no Docker engine answers)"
            if self.document.get("runtime", "auto") == "auto" and self.runtime.name == "local"
            else ""
        )
        return f"Runtime: {self.runtime.name}{why}. Jobs: {self.jobs}."


def set_up(study: str | Path | None, options: Mapping[str, Any], progress: Progress) -> Setup:
    document = with_options(read_study(Path(study)) if study else None, options)
    if study is None and all(options.get(key) is None for key in TASK_KEYS):
        progress.notice(EXAMPLE_NOTICE)
    jobs = document.get("jobs", usable_cores())
    memory = memory_bytes(document["memory"]) if "memory" in document else fair_memory(jobs)
    return Setup(document, build_study(document), jobs, Limits(document.get("timeout", DEFAULT_TIMEOUT), memory))


def memory_bytes(size: str | int) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", str(size).strip().upper())
    count = int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " ")) if match else 0
    if count < _LEAST_MEMORY:
        raise InputError(f"'{size}' is no amount of memory for a worker.", "Give at least 64M, such as --memory 4G.")
    return count
