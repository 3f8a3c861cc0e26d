"""Building the environments that some algorithms need, and opening a pool of their workers."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from harness.progress import Progress
from harness.workers.limits import Limits
from harness.workers.machine import scratch_parent
from harness.workers.manifest import Algorithm, Plugin
from harness.workers.pool import WorkerPool
from harness.workers.runtime import Runtime
from harness.workers.scratch import scratch_folder


def build_missing(runtime: Runtime, plugins: Iterable[Plugin], progress: Progress) -> None:
    missing = [plugin for plugin in dict.fromkeys(plugins) if not (plugin.own_python or runtime.is_built(plugin))]
    for plugin in missing:
        progress.notice(f"Building '{plugin.name}' for the {runtime.name} runtime. Later runs reuse it.")
        try:
            runtime.build(plugin, partial(progress.building, plugin.name))
        finally:
            progress.pause()


@contextlib.contextmanager
def open_pool(
    runtime: Runtime,
    algorithms: Sequence[Algorithm],
    jobs: int,
    limits: Limits,
    scratch: Path | None = None,
    pools: int = 1,
) -> Iterator[WorkerPool]:
    with scratch_folder(scratch_parent(runtime, scratch)) as folder:
        pool = WorkerPool(runtime, algorithms, folder, jobs, limits, pools)
        try:
            yield pool
        finally:
            pool.close()
