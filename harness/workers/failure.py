"""The ways in which a request to a worker ends without an answer."""

_LOG_LINES = 8


class FitFailure(Exception):
    """The algorithm failed. The status is `error`, `timeout`, `out_of_memory`, `crashed` or `invalid_output`."""

    def __init__(self, status: str, message: str, log: str = "") -> None:
        super().__init__(message)
        self.status, self.message, self.log = status, message, log

    def report(self, algorithm: str) -> str:
        """A message for the user, with the end of the worker's log."""
        log = "".join(f"\n  | {line}" for line in self.log.splitlines()[-_LOG_LINES:])
        return f"{algorithm} failed ({self.status}): {self.message}{log}"


class StartFailure(FitFailure):
    """The worker never got as far as the fit, so a later run should try again."""


class Killed(FitFailure):
    """The worker died of SIGKILL, which is how the kernel frees memory when the whole machine has run out."""


class Stopped(Exception):
    """The pool was closed while the request waited or ran."""
