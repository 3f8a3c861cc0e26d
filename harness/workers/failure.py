"""The ways in which a request to a worker ends without an answer."""


class FitFailure(Exception):
    """The algorithm failed. The status is `error`, `timeout`, `out_of_memory`, `crashed` or `invalid_output`."""

    def __init__(self, status: str, message: str, log: str = "") -> None:
        super().__init__(message)
        self.status, self.message, self.log = status, message, log

    def report(self, algorithm: str) -> str:
        """For a user, with the end of the log."""
        log = "".join(f"\n  | {line}" for line in self.log.splitlines()[-8:])
        return f"{algorithm} failed ({self.status}): {self.message}{log}"


class StartFailure(FitFailure):
    """The worker never got as far as the fit, so a later run should try again."""


class Stopped(Exception):
    """The pool was closed while the request waited or ran."""
