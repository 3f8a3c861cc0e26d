"""The built-in executors. Those for clusters are imported only when they are asked for."""

import pkgutil
from typing import Any

from harness.engine.executing.executors.local import LocalExecutor
from harness.engine.executor import Executor
from harness.errors import InputError, listing
from harness.workers.hooks import hookimpl
from harness.workers.registry import Registry

BUILT_IN = {
    "local": "harness.engine.executing.executors.local:LocalExecutor",
    "slurm": "harness.engine.executing.executors.slurm:SlurmExecutor",
    "parsl": "harness.engine.executing.executors.user_config:UserConfigExecutor",
}


class _BuiltIn:
    @hookimpl
    def harness_executor(self, name: str) -> Executor | None:
        return pkgutil.resolve_name(BUILT_IN[name])() if name in BUILT_IN else None


class _WithDefaults(LocalExecutor):
    """An executor that provides only `run` is taken to work on this machine, and to have nothing to check."""

    def __init__(self, executor: Any) -> None:
        self.run = executor.run  # type: ignore[method-assign]


def find_executor(name: str, registry: Registry) -> Executor:
    if not registry.manager.has_plugin(__name__):
        registry.manager.register(_BuiltIn(), __name__)
    for executor in registry.manager.hook.harness_executor(name=name):
        return executor if isinstance(executor, Executor) else _WithDefaults(executor)
    raise InputError(f"There is no executor '{name}'.", f"Choose from {listing(BUILT_IN)}.")
