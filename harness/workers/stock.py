"""Stock algorithms: those of a plugin's library that have no manifest entry. Its worker is asked about them."""

import contextlib
import json
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness import resources
from harness.digests import digest
from harness.documents import schema_problem
from harness.errors import InputError, MachineError
from harness.progress import Progress
from harness.workers.failure import FitFailure, StartFailure
from harness.workers.manifest import Algorithm, Plugin
from harness.workers.runtime import Runtime

_ANSWER_SECONDS = 300


@dataclass(frozen=True)
class Libraries:
    """Answers are kept in the cache folder, so only the first time that a question is asked starts a worker."""

    runtime: Callable[[], Runtime]
    progress: Progress

    def every(self, plugin: Plugin) -> list[Algorithm]:
        """The library's algorithms, whose entries may leave out `parameters`."""
        return self._algorithms(plugin, {"type": "describe"}, f"The plugin '{plugin.name}' cannot list its library")

    def named(self, plugin: Plugin, name: str) -> list[Algorithm]:
        return self._algorithms(plugin, {"type": "describe", "id": name}, f"{name} cannot be used")

    def check(self, algorithm: Algorithm, settings: list[dict[str, Any]]) -> None:
        request = {"type": "check", "algorithm": algorithm.message, "settings": settings}
        remedy = f"`harness algorithms {algorithm.id}` shows its parameters."
        self._ask(algorithm.plugin, request, f"{algorithm.id} refuses its parameters", remedy)

    def _algorithms(self, plugin: Plugin, request: dict[str, Any], refusal: str) -> list[Algorithm]:
        entries = self._ask(plugin, request, refusal)["algorithms"]
        if entries and (problem := schema_problem({"name": "any", "contract": 1, "algorithms": entries}, "plugin")):
            raise InputError(f"The worker in {plugin.folder} describes its library wrongly: {problem}.")
        return [replace(Algorithm.from_entry(plugin, entry), stock=True) for entry in entries]

    def _ask(self, plugin: Plugin, request: dict[str, Any], refusal: str, remedy: str = "") -> dict[str, Any]:
        kept = resources.cache_dir() / "stock" / f"{digest(plugin.code_digest, request)}.json"
        with contextlib.suppress(OSError, ValueError):
            return json.loads(kept.read_bytes())
        try:
            reply = self._ask_worker(plugin, request)
        except FitFailure as failure:
            if isinstance(failure, StartFailure) or failure.status != "error":
                raise MachineError(failure.report(plugin.name), "`harness doctor` shows what works here.") from None
            reason = failure.message.partition(": ")[2] or failure.message  # without the exception's class
            raise InputError(f"{refusal}: {reason}", remedy) from None
        with contextlib.suppress(OSError):  # the cache may be read-only, as on a cluster
            kept.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
                Path(folder, kept.name).write_text(json.dumps(reply))
                Path(folder, kept.name).replace(kept)
        return reply

    def _ask_worker(self, plugin: Plugin, request: dict[str, Any]) -> dict[str, Any]:
        from harness.workers.limits import Limits, fair_memory
        from harness.workers.startup import build_missing, open_pool

        runtime = self.runtime()
        build_missing(runtime, [plugin], self.progress)
        with open_pool(runtime, [], 1, Limits(_ANSWER_SECONDS, fair_memory(1))) as pool:
            return pool.call(plugin, lambda worker: worker.ask(request, time.monotonic() + _ANSWER_SECONDS))
