"""The errors that are shown to users without a traceback."""

import difflib
import signal
import sys
from collections.abc import Iterable


class HarnessError(Exception):
    """Something went wrong that the user can mend. The message gives the cause, then the remedy."""

    exit_status = 2

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause}\n{remedy}" if remedy else cause)


class InputError(HarnessError):
    """Bad input or usage."""


class MachineError(HarnessError):
    """The machine failed us: a full disk, a stopped engine, no network. Never an algorithm's fault."""

    exit_status = 3


class FitError(HarnessError):
    """An algorithm failed where there is no run to carry on with. `partial` holds what did succeed, if anything."""

    exit_status = 1

    def __init__(self, cause: str, partial: object = None) -> None:
        super().__init__(cause)
        self.partial = partial


def require_posix() -> None:
    """Workers need process groups, hang-up signals and file locks, which native Windows lacks."""
    if sys.platform == "win32" or not hasattr(signal, "SIGHUP"):
        raise MachineError("On Windows, omics-harness runs inside WSL: type `wsl --install`, and install it there.")


def listing(names: Iterable[object], most: int = 12) -> str:
    """Quote names for a message, cutting a long list short."""
    names = list(names)
    shown = ", ".join(repr(str(name)) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence with the nearest known names and a trailing space, or nothing if none is near."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    near = difflib.get_close_matches(name.lower(), by_lower, n=3)
    return f"Did you mean {' or '.join(repr(by_lower[match]) for match in near)}? " if near else ""


def printable(text: str, keep: str = "") -> str:
    """With control characters escaped as Python writes them, but for those in `keep`."""
    return "".join(char if char.isprintable() or char in keep else repr(char)[1:-1] for char in text)
