"""Notices and progress on stderr."""

import sys
import threading
import time
from typing import Any

from harness.errors import printable
from harness.progress import Progress

_PLAIN_INTERVAL = 30.0


def _for_terminal(text: str) -> str:
    """Names and logs come from users' files and from workers, and must not drive the terminal."""
    return printable(text, keep="\n\t")


def say(text: str = "") -> None:
    print(_for_terminal(text), flush=True)


def say_on_stderr(text: str) -> None:
    print(_for_terminal(text), file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    return f"{int(seconds // 3600)}:{int(seconds // 60 % 60):02}:{int(seconds % 60):02}"


class TerminalProgress(Progress):
    """A bar on a terminal; in a log file, a plain line every half minute."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._lock = threading.Lock()
        self._total = self._done = 0
        self._time_left = ""
        self._last_line = time.monotonic()

    def notice(self, text: str) -> None:
        say_on_stderr(text)

    def warning(self, text: str) -> None:
        say_on_stderr(f"Warning: {text}")

    def building(self, plugin: str, line: str) -> None:
        if sys.stderr.isatty():
            self._bar = self._bar or _live_bar(total=None)
            self._bar.update(0, description=_for_terminal(f"{plugin}: {line[:60]}"))
        elif self._line_is_due():
            say_on_stderr(f"  {plugin}: {line[:100]}")

    def start(self, fits: int) -> None:
        self._total, self._done, self._time_left = fits, 0, ""
        self._last_line = time.monotonic()
        if sys.stderr.isatty() and fits:
            self._bar = _live_bar(total=fits)

    def advance(self, fits: int) -> None:
        with self._lock:
            self._done = min(self._done + fits, self._total)
            if self._bar:
                self._bar.update(0, completed=self._done)
            elif self._done and self._line_is_due():
                say_on_stderr(f"  {self._done:,} of {self._total:,} fits{self._time_left}")

    def expect(self, seconds: float) -> None:
        self._time_left = f", about {duration(seconds)} left"
        if bar := self._bar:
            bar.update(0, description=f"fits{self._time_left}")

    def pause(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _line_is_due(self) -> bool:
        due = time.monotonic() - self._last_line >= _PLAIN_INTERVAL
        if due:
            self._last_line = time.monotonic()
        return due


def _live_bar(total: int | None) -> Any:
    from rich import progress
    from rich.console import Console

    if total is None:
        columns = [
            progress.SpinnerColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
        ]
    else:
        columns = [
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.description}"),
        ]
    bar = progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
    bar.add_task("" if total is None else "fits", total=total)
    bar.start()
    return bar


def columns(rows: list[list[str]]) -> str:
    """Aligned text that is never cut to the terminal's width, so that ids can be copied and searched."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
