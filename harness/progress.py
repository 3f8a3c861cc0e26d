"""How long-running work tells its caller what is going on."""

import logging

_log = logging.getLogger("harness")


class Progress:
    """Sends notices to the `harness` logger and ignores the rest. The command line draws them instead."""

    def notice(self, text: str) -> None:
        _log.info(text)

    def warning(self, text: str) -> None:
        _log.warning(text)

    def building(self, plugin: str, line: str) -> None:
        """A line of output from building an environment."""

    def start(self, fits: int) -> None:
        """This many fits are about to be computed."""

    def advance(self, fits: int) -> None:
        """This many more are done. Called from any thread."""

    def expect(self, seconds: float) -> None:
        """The fits that are left will take about this long. Called from any thread."""

    def pause(self) -> None:
        """The build or the fits have ended."""


class Recorder(Progress):
    """Passes everything on, and keeps the texts for the record, which is what the report is made from."""

    def __init__(self, progress: Progress | None) -> None:
        self.notices: list[str] = []
        self.warnings: list[str] = []
        self._progress = progress or Progress()
        for name in ("building", "start", "advance", "expect", "pause"):
            setattr(self, name, getattr(self._progress, name))

    def notice(self, text: str) -> None:
        self.notices.append(text)
        self._progress.notice(text)

    def warning(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)
            self._progress.warning(text)
