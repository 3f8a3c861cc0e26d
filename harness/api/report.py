"""`harness report`: make the page, the methods text and the figures from a run's tables."""

import contextlib
from pathlib import Path

from harness.api.output import OutputFolder
from harness.progress import Progress
from harness.reporting.folder import RunFolder
from harness.reporting.methods import methods
from harness.reporting.page import page


def report(folder: str | Path, progress: Progress | None = None) -> Path:
    """Gives the path of report.html. Needs neither the store nor the input files."""
    run = RunFolder(Path(folder))
    with contextlib.suppress(OSError):  # `OutputFolder` says what is wrong
        (run.path / ".harness").mkdir(exist_ok=True)  # a copy of a run often lacks its hidden folder
    output = OutputFolder(run.path)
    with output.locked(), output.publishing(progress or Progress(), whole=False) as staging:
        (staging / "report.html").write_text(page(run, staging / "figures"), encoding="utf-8")
        (staging / "methods.md").write_text(methods(run.record), encoding="utf-8")
    return run.path / "report.html"
