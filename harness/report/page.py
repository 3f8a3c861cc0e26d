"""The one self-contained page."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from harness.report.folder import RunFolder
from harness.results.leaderboard import ranked


def page(run: RunFolder) -> str:
    templates = Environment(
        loader=PackageLoader("harness.report", "assets"), autoescape=True, undefined=StrictUndefined
    )
    boards = {
        name: ranked(run.summary[run.summary["task"] == name], task["metric"])
        for name, task in run.record["tasks"].items()
    }
    return templates.get_template("page.html").render(record=run.record, boards=boards)
