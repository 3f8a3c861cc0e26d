"""`python -m harness_worker FOLDER` runs the plugin in FOLDER as a worker.

The plugin runs in a child. The parent only waits for the end of input, which a thread could not notice while a
library holds the interpreter's lock.
"""

import contextlib
import ctypes
import os
import select
import signal
import sys
import threading
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
_POLL_MILLISECONDS = 500


def supervise(worker: int) -> None:
    input_ended = threading.Event()

    def watch_input() -> None:
        watcher = select.poll()
        watcher.register(0, select.POLLHUP | getattr(select, "POLLRDHUP", 0))
        while not watcher.poll(_POLL_MILLISECONDS):  # on macOS, a poll goes deaf once a request has arrived
            pass
        input_ended.set()
        with contextlib.suppress(ProcessLookupError):
            os.kill(worker, signal.SIGKILL)

    threading.Thread(target=watch_input, daemon=True).start()
    while (ended := os.wait())[0] != worker:
        pass
    end_orphans()
    if input_ended.is_set() and sys.platform != "linux" and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    status = 0 if input_ended.is_set() else os.waitstatus_to_exitcode(ended[1])
    os._exit(status if status >= 0 else 128 - status)


def end_orphans() -> None:
    """On Linux, whatever the worker started has become our child by now, even if it made a session of its own."""
    while orphans := [int(path.parent.name) for path in Path("/proc").glob("[0-9]*/stat") if _is_child(path)]:
        for orphan in orphans:
            os.kill(orphan, signal.SIGKILL)
            os.waitpid(orphan, 0)


def _is_child(stat: Path) -> bool:
    try:
        return int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid()
    except (OSError, IndexError):
        return False


def work(folder: Path) -> None:
    # Libraries print to stdout and some read stdin, so the contract's streams move out of their reach.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    from harness_worker.server import serve

    serve(folder, requests, replies)
    signal.pause()  # the parent ends it, and all that it started


if __name__ == "__main__":
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if child_pid := os.fork():
        supervise(child_pid)
    else:
        work(Path(sys.argv[1]).resolve())
