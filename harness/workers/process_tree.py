"""A process and its descendants."""

import contextlib
import os
from pathlib import Path

import psutil

_KERNEL_LISTS_CHILDREN = Path(f"/proc/self/task/{os.getpid()}/children").exists()


def process_tree(pid: int) -> list[psutil.Process]:
    """The process and all below it. Linux lists children directly; psutil would read every process of the machine."""
    try:
        process = psutil.Process(pid)
        if not _KERNEL_LISTS_CHILDREN:
            return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []
    members = [process]
    with contextlib.suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(OSError):
                for child in (thread / "children").read_bytes().split():
                    members += process_tree(int(child))
    return members
