"""What every runtime needs to build: a lock, and child processes whose output is progress."""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from harness import resources
from harness.errors import MachineError
from harness.workers.manifest import Plugin
from harness.workers.runtime import Report

# This shell runs a build step, and kills all its processes when the harness dies, even by `kill -9`.
_TETHER = 'exec 3<&0; (read line <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'


@contextlib.contextmanager
def build_lock(name: str, report: Report) -> Iterator[None]:
    from filelock import FileLock, Timeout

    folder = resources.cache_dir() / "locks"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / f"{name}.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            report("waiting for another run that is building it")
            lock.acquire()
    except OSError as error:
        raise MachineError(
            f"Cannot write to the cache folder {resources.cache_dir()}: {error.strerror}.",
            "Set HARNESS_CACHE to a folder that you can write to.",
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def folder_of(files: Mapping[str, bytes]) -> Iterator[Path]:
    """A temporary folder that holds these files."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        yield Path(folder)


def run_build_step(
    plugin: Plugin, command: list[str], report: Report, environment: Mapping[str, str] | None = None
) -> None:
    tail: deque[str] = deque(maxlen=25)
    with subprocess.Popen(
        ["/bin/sh", "-c", _TETHER, "sh", *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            for line in process.stdout or ():
                if line.strip():
                    tail.append(line.rstrip())
                    report(line.strip())
            process.wait()
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        raise build_failure(plugin, tail)


def build_failure(plugin: Plugin, log: Iterable[str], advice: str = "") -> MachineError:
    lines = "\n".join(f"  {line}" for line in log)
    return MachineError(
        f"Building the plugin '{plugin.name}' ({plugin.folder}) failed:\n{lines}",
        "Check the network (behind a proxy: https_proxy and SSL_CERT_FILE), the free disk space and the plugin's "
        f"pinned versions, then run the command again.{advice}",
    )
