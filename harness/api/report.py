"""`harness report`: make the page, the methods text and the figures from a folder's tables."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from harness.api.output import OutputFolder
from harness.api.results import Results
from harness.errors import InputError, listing
from harness.option_types import as_list, as_path
from harness.options import FIGURE_FORMATS
from harness.progress import Progress
from harness.reporting.folder import RunFolder
from harness.reporting.gallery import Gallery
from harness.reporting.methods import run_methods
from harness.reporting.run_page import run_page
from harness.reporting.validation import Validation
from harness.reporting.validation_methods import validation_methods
from harness.reporting.validation_page import validation_page


def report(
    folder: str | Path | Results, progress: Progress | None = None, *, figure_format: str | Sequence[str] = ()
) -> Path:
    """Gives the path of report.html. Needs neither the store nor the input files."""
    formats = [part.strip() for item in as_list(figure_format) for part in item.split(",")]
    if unknown := [name for name in formats if name not in FIGURE_FORMATS]:
        raise InputError(f"There is no figure format {listing(unknown)}.", f"Choose from {listing(FIGURE_FORMATS)}.")
    path = as_path(folder, "folder")
    is_prediction = (path / "prediction.json").is_file()
    source = Validation(path) if is_prediction else RunFolder(path)
    with contextlib.suppress(OSError):  # `OutputFolder` says what is wrong.
        (path / ".harness").mkdir(exist_ok=True)  # A copy of a run often lacks its hidden folder.
    output = OutputFolder(path, "prediction" if is_prediction else "run")
    with output.locked(), output.publishing(progress or Progress(), whole=False) as staging:
        gallery = Gallery(staging / "figures", formats)
        if isinstance(source, Validation):
            page, methods = validation_page(source, gallery), validation_methods(source)
        else:
            page, methods = run_page(source, gallery), run_methods(source)
        (staging / "report.html").write_text(page.html(), "utf-8")
        (staging / "methods.md").write_text(methods, "utf-8")
    return path / "report.html"
