"""The pluggy hooks. They only register things, and the built-in parts use them as any package would.

A package joins in with an entry point in the group `harness` that names a module of `@harness.hookimpl` functions.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from harness.workers.runtime import Runtime

hookspec = pluggy.HookspecMarker("harness")
hookimpl = pluggy.HookimplMarker("harness")


@hookspec
def harness_plugins() -> Iterable[Path]:
    """Folders that hold a plugin.yaml."""
    return ()


@hookspec
def harness_runtime(name: str) -> Runtime | None:
    """The runtime that `--runtime NAME` means, or None if it is not yours."""


@hookspec
def harness_executor(name: str) -> Any:
    """The `harness.engine.executor.Executor` that `--executor NAME` means, or None if it is not yours."""
