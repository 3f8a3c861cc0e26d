"""Start Parsl with the harness's guarantees, and leave no job behind however the run ends."""

import contextlib
import ipaddress
import re
import shlex
import shutil
import socket
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from harness import resources
from harness.errors import InputError, MachineError, listing

if TYPE_CHECKING:
    from parsl import Config, DataFlowKernel, HighThroughputExecutor
    from parsl.jobs.states import JobStatus

_FAILED_STARTS = 3


def controller_address(settings: Mapping[str, Any]) -> str:
    """Where this machine listens for the nodes. Left to itself, Parsl would ask a web service and listen everywhere."""
    interfaces = {
        name: [entry.address for entry in entries if entry.family in (socket.AF_INET, socket.AF_INET6)]
        for name, entries in psutil.net_if_addrs().items()
    }
    given = settings.get("address")
    with contextlib.suppress(OSError, ValueError, IndexError):
        address = interfaces[given][0] if given in interfaces else given or socket.gethostbyname(socket.gethostname())
        if ipaddress.ip_address(address).is_loopback or any(address in addresses for addresses in interfaces.values()):
            return address
    raise InputError(
        f"'{given or socket.gethostname()}' names no address of this machine.",
        "Under `cluster:`, set `address` to the IP address or the network interface by which the nodes reach it. "
        f"The interfaces are {listing(name for name in interfaces if interfaces[name])}.",
    )


def runs_folder() -> Path:
    """The folder of Parsl's logs. Parsl does not quote its path, so it cannot be in the user's output folder."""
    folder = resources.cache_dir() / "parsl"
    if not re.fullmatch(r"[\w/.+@-]+", str(folder)):
        raise InputError(
            f"Parsl cannot use the cache folder {folder.parent}, because its path holds spaces or punctuation.",
            "Set HARNESS_CACHE to a folder that the nodes share, with a plain name.",
        )
    return folder


@contextlib.contextmanager
def running(config: "Config") -> Iterator["DataFlowKernel"]:
    """Run Parsl for the length of the block. Its logs are kept only if the block ends with an error."""
    from parsl import DataFlowKernel

    try:
        runs_folder().mkdir(parents=True, exist_ok=True)
        config.run_dir = tempfile.mkdtemp(dir=runs_folder())
    except OSError as error:
        raise MachineError(
            f"Cannot write to {runs_folder()}: {error.strerror}.", "Set HARNESS_CACHE to a folder that the nodes share."
        ) from None
    executor = executor_of(config)
    _enforce(config, executor)
    kernel = DataFlowKernel(config)
    keep_logs = False
    try:
        yield kernel
    except Exception:
        keep_logs = True
        raise
    finally:
        try:
            if not interchange_lives(executor) and not executor.bad_state_is_set:
                executor.set_bad_state_and_fail_all(RuntimeError("the interchange ended"))  # or cleanup waits for it
            kernel.cleanup()
        finally:
            _cancel_jobs(executor)
            if not keep_logs:
                shutil.rmtree(config.run_dir, ignore_errors=True)


def executor_of(config: "Config") -> Any:
    [executor] = config.executors
    return executor


def interchange_lives(executor: "HighThroughputExecutor") -> bool:
    return executor.interchange_proc is not None and executor.interchange_proc.poll() is None


def _enforce(config: "Config", executor: "HighThroughputExecutor") -> None:
    from parsl.executors.high_throughput.executor import DEFAULT_LAUNCH_CMD

    config.usage_tracking, executor.encrypted = 0, True
    config.retries = 0  # the executor sends a lost batch again, once it has seen how far that got
    config.initialize_logging = False  # the default logs every task at debug level
    executor.block_error_handler = _stop_if_jobs_cannot_start
    executor.interchange_launch_cmd = [sys.executable, "-P", str(Path(__file__).with_name("interchange.py"))]
    if executor.launch_cmd == DEFAULT_LAUNCH_CMD:
        # Parsl's scripts are beside `harness`, which need not be on PATH. Parsl formats this text twice.
        scripts = shlex.quote(sysconfig.get_path("scripts")).replace("{", "{{{{").replace("}", "}}}}")
        executor.launch_cmd = f'env PATH={scripts}:"$PATH" {DEFAULT_LAUNCH_CMD}'


def _stop_if_jobs_cannot_start(executor: Any, jobs: dict[str, "JobStatus"]) -> None:
    """End the run if the latest jobs all ended without connecting.

    Parsl's own handlers either give up after a job that worked and was killed, or resubmit broken ones for ever.
    """
    from parsl.jobs.states import JobState

    if not jobs or executor.bad_state_is_set or not all(job.terminal for job in jobs.values()):
        return
    latest = sorted((block for block in jobs if jobs[block].state != JobState.SCALED_IN), key=int)[-_FAILED_STARTS:]
    if latest and not set(latest) & set(executor.connected_blocks()):
        job = jobs[latest[-1]]
        log = "".join(f"\n  | {line}" for line in (job.stderr_summary or job.message or "").splitlines()[-8:])
        executor.set_bad_state_and_fail_all(
            MachineError(
                f"The cluster's jobs ended before they reached this machine at {executor.address}.{log}",
                f"The nodes must reach that address (`address` under `cluster:`), and see {sys.prefix} and "
                f"{resources.cache_dir()}. The logs are in {executor.run_dir}.",
            )
        )


def _cancel_jobs(executor: Any) -> None:
    """Cancel the jobs that remain, which Parsl does not do after a fault of its own."""
    jobs, status = executor.blocks_to_job_id, executor.status_facade
    if left := [job for block, job in jobs.items() if block not in status or not status[block].terminal]:
        executor.provider.cancel(left)
