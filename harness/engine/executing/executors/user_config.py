"""`--executor parsl`: the user's own Parsl configuration, for PBS, LSF, Kubernetes and the like."""

import contextlib
import runpy
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.engine.executing.executors.kernel import controller_address, executor_of
from harness.engine.executing.executors.remote import RemoteExecutor
from harness.engine.executing.sharding import Piece
from harness.engine.executor import Workload
from harness.errors import InputError, listing

if TYPE_CHECKING:
    from parsl import Config

_EXAMPLE = "docs/cluster.md has an example."


class UserConfigExecutor(RemoteExecutor):
    def check(self, settings: Mapping[str, Any], memory_bytes: int) -> None:
        super().check(settings, memory_bytes)
        if "config" not in settings:
            raise InputError(
                "--executor parsl needs a Parsl configuration.",
                f"In the study file, name its Python file as `config` under `cluster:`. {_EXAMPLE}",
            )
        if others := sorted(settings.keys() - {"config", "address"}):
            raise InputError(
                f"--executor parsl does not read {listing(others)} under `cluster:`.",
                f"Set that in {settings['config']}, and remove it from the study file.",
            )
        self._config = _read(Path(settings["config"]), settings)

    def cores(self, workload: Workload) -> int:
        executor = executor_of(self._config)
        workers = executor.provider.max_blocks * executor.provider.nodes_per_block * executor.workers_per_node
        return int(workers) * max(int(executor.cores_per_worker), 1)

    def config(self, workload: Workload, pieces: Sequence[Piece]) -> "Config":
        return self._config


def _read(path: Path, settings: Mapping[str, Any]) -> "Config":
    from parsl import Config, HighThroughputExecutor

    if not path.is_file():
        raise InputError(f"There is no Parsl configuration at {path}.", "Check `config` under `cluster:`.")
    try:
        with _no_search_for_addresses():
            config = runpy.run_path(str(path)).get("config")
    except Exception as error:
        raise InputError(f"{path} failed: {type(error).__name__}: {error}", f"Correct it. {_EXAMPLE}") from None
    if not isinstance(config, Config) or [type(executor) for executor in config.executors] != [HighThroughputExecutor]:
        raise InputError(f"{path} must set `config` to a parsl.Config with one HighThroughputExecutor.", _EXAMPLE)
    executor = executor_of(config)
    if executor.provider.max_blocks < 1 or executor.workers_per_node < 1:
        raise InputError(f"{path} allows no worker.", "Raise max_blocks, or lower cores_per_worker or mem_per_worker.")
    if "address" in settings or not executor.address:
        executor.address = controller_address(settings)
        executor.all_addresses = {executor.address}
    if config.strategy in (None, "none"):
        config.strategy = "simple"  # or no job would take the place of one that ends
    return config


@contextlib.contextmanager
def _no_search_for_addresses() -> Iterator[None]:
    """An executor that is made without an address would ask a web service for one. Parsl has no setting against it."""
    from parsl.executors.high_throughput import executor

    search, executor.get_all_addresses = executor.get_all_addresses, set
    try:
        yield
    finally:
        executor.get_all_addresses = search
