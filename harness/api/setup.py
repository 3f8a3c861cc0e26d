"""What the commands share: from a study file and options to a study, and to the means of running it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.api.series import with_series_as_columns
from harness.engine.planning.study_file import EXAMPLE_NOTICE, Document, build_study, names_a_task, read_study
from harness.errors import InputError
from harness.option_types import as_list, as_path
from harness.options import Study
from harness.progress import Progress
from harness.workers.limits import Limits, fair_memory
from harness.workers.machine import RuntimeChoice, capacity, choose_runtime
from harness.workers.registry import Registry
from harness.workers.runtime import Runtime

_LEAST_MEMORY = 64 << 20


@dataclass(frozen=True, eq=False)
class Setup:
    study: Study
    memory_bytes: int | None
    progress: Progress

    @cached_property
    def registry(self) -> Registry:
        return Registry([Path(folder) for folder in self.study.plugin], self.study.runtime, self.progress)

    @cached_property
    def runtime_choice(self) -> RuntimeChoice:
        return choose_runtime(self.registry.unchecked_runtime, self.study.runtime, self.scratch)

    @property
    def runtime(self) -> Runtime:
        return self.runtime_choice.runtime

    @cached_property
    def limits(self) -> Limits:
        """For a worker that has the machine to itself, as the one that trains or applies a final model does."""
        return Limits(self.study.timeout, self.memory_bytes or fair_memory(1, capacity(self.runtime)[1]))

    @property
    def scratch(self) -> Path | None:
        return Path(self.study.scratch) if self.study.scratch else None

    def with_local_runtime(self) -> "Setup":
        return replace(self, study=replace(self.study, runtime="local"))


def set_up(source: str | Path | Document | None, options: Mapping[str, Any], progress: Progress) -> Setup:
    document = source if source is None or isinstance(source, dict) else read_study(as_path(source, "study"))
    study = build_study(document, _with_estimators(with_series_as_columns(options)))
    if source is None and not names_a_task(options):
        progress.notice(EXAMPLE_NOTICE)
    return Setup(study, memory_bytes(study.memory) if study.memory else None, progress)


def _with_estimators(options: dict[str, Any]) -> dict[str, Any]:
    """Each of the caller's own objects becomes a plugin, and a learner of the study."""
    if (estimators := options.pop("estimators", None)) is None:
        return options
    from harness.workers.estimators import estimator_plugins

    plugins = estimator_plugins(estimators)
    algorithms, folders = as_list(options.get("algorithms")), as_list(options.get("plugin"))
    return {**options, "algorithms": [*algorithms, *plugins], "plugin": [*folders, *plugins.values()]}


def memory_bytes(size: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", size.strip().upper())
    count = int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " ")) if match else 0
    if count < _LEAST_MEMORY:
        raise InputError(f"'{size}' is no amount of memory for a worker.", "Give at least 64M, such as --memory 4G.")
    return count
