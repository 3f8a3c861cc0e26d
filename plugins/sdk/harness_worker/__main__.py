"""`python -m harness_worker FOLDER` runs the plugin in FOLDER as a worker.

The plugin runs in a child. The parent only waits for the end of input, which a thread could not notice while a
library holds the interpreter's lock.
"""

import os
import select
import signal
import sys
import threading
from pathlib import Path


def supervise(child: int) -> None:
    def stop_at_end_of_input() -> None:
        watcher = select.poll()
        watcher.register(0, select.POLLHUP | getattr(select, "POLLRDHUP", 0))
        watcher.poll()
        # The group holds whatever the plugin started. A container's first process outlives its own signal.
        os.kill(0 if os.getpgrp() == os.getpid() else child, signal.SIGKILL)
        os._exit(0)

    threading.Thread(target=stop_at_end_of_input, daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os._exit(status if status >= 0 else 128 - status)


def work(folder: Path) -> None:
    # Libraries print to stdout and some read stdin, so the contract's streams move out of their reach.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    from harness_worker.server import serve

    serve(folder, requests, replies)
    signal.pause()  # the parent ends the whole group, so that no helper process outlives the worker


if __name__ == "__main__":
    if child_pid := os.fork():
        supervise(child_pid)
    else:
        work(Path(sys.argv[1]).resolve())
