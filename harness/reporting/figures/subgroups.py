"""The forest plot of a model's discrimination within each subgroup."""

from collections.abc import Iterator

from harness.reporting import words
from harness.reporting.breakdowns import Breakdowns
from harness.reporting.drawing import MOST_ROWS, Figure, axis_title, cut_note
from harness.reporting.figures.forest import forest_panel
from harness.results.diagnostics.scorer import ESTIMATE


def subgroups(breakdowns: Breakdowns) -> Iterator[Figure]:
    table, metric = breakdowns.discrimination_in_subgroups(), breakdowns.discrimination
    if table.empty:
        return
    shown = table.head(MOST_ROWS)
    labels = [f"{row.name} (n = {row.samples:,})" for row in shown.itertuples()]
    texts = [words.estimate(row).replace(words.MISSING, "undefined") for row in shown[ESTIMATE].to_numpy()]
    axes = forest_panel(shown, labels, texts, axis_title(metric), line=breakdowns.chance)
    caption = (
        "The same predictions, scored within each subgroup, with 95% intervals. The dashed line is chance. Where "
        f"intervals overlap widely, the subgroups are not shown to differ.{cut_note(len(table))}"
    )
    drawn = table[["column", "level", "samples", "metric", *ESTIMATE]]
    yield Figure("subgroups", f"{words.capitalised(metric.title)} in subgroups", caption, drawn, axes)
