"""A run's scratch folder, which goes away however the run ends."""

import contextlib
import fcntl
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from harness.errors import MachineError

_LOCK = "in-use"
_YOUNG_SECONDS = 5  # a younger folder may be about to be locked
# This shell removes the folder when the harness dies. It tries twice, since workers may still be writing there.
_JANITOR = 'read line; sleep 0.3; rm -rf -- "$1" || { sleep 3; rm -rf -- "$1"; }'


@contextlib.contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    parent = (parent or Path(tempfile.gettempdir())).absolute()
    # Locks are not to be trusted between the machines of a network file system, so each sweeps only its own.
    prefix = f"omics-harness-{socket.gethostname()}-scratch-"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        _sweep(parent, prefix)
        folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
        lock = (folder / _LOCK).open("w")
    except OSError as error:
        raise MachineError(
            f"Cannot make a scratch folder in {parent}: {error.strerror}.", "Choose another with --scratch DIR."
        ) from None
    with contextlib.suppress(OSError):
        fcntl.flock(lock, fcntl.LOCK_EX)
    janitor = subprocess.Popen(
        ["/bin/sh", "-c", _JANITOR, "sh", str(folder)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.close()
        janitor.kill()
        janitor.communicate()


def _sweep(parent: Path, prefix: str) -> None:
    """Remove what was left when a run and its janitor were both killed, as by a power cut."""
    for path in parent.glob(f"{prefix}*/{_LOCK}"):
        with contextlib.suppress(OSError), path.open() as lock:
            if time.time() - path.stat().st_mtime > _YOUNG_SECONDS:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(path.parent)
