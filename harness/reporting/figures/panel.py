"""The genes of a small panel, and its score against its size."""

from collections.abc import Iterator

from harness.outcomes import METRICS
from harness.reporting import drawing, listing, words
from harness.reporting.drawing import BLUE, INK, PALE, Figure
from harness.reporting.findings.panel import leading_panel
from harness.reporting.kinds import kind_of
from harness.reporting.task import TaskView

_FEWEST_ROWS, _MOST_ROWS = 10, 20


def panel_listing(task: TaskView) -> listing.Listing | None:
    if not (found := leading_panel(task)) or found[0]["median"] == 0:
        return None
    panel, genes = found
    genes = genes.head(min(max(round(panel["median"]), _FEWEST_ROWS), _MOST_ROWS))
    raised = kind_of(task.record).raised(task.record)
    meanings = {"up": f"higher {raised}", "down": f"lower {raised}"} if raised else {}
    columns = {
        "Feature": listing.texts(genes["feature"]),
        f"Picked, of {words.counted(panel['splits'], 'split')}": listing.counts(genes["times_selected"]),
        "Direction": listing.texts(meanings.get(direction, direction) for direction in genes["direction"]),
        "Could stand in (correlation)": listing.texts(genes["stand_ins"]),
    }
    note = (
        f"Each training set picked its own panel, of {panel['fewest']:.0f} to {panel['most']:.0f} genes. A gene that "
        "is seldom picked has rivals that do as well. The final panel is picked from all samples, by harness train RUN "
        f"-a {panel['algorithm']}."
    )
    return listing.Listing(
        {heading: cells for heading, cells in columns.items() if any(cell.text for cell in cells)}, note
    )


def size_curve(task: TaskView) -> Iterator[Figure]:
    table = task.run.read("size_curve", task.name)
    panels, whole = table.dropna(subset="genes"), table[table["genes"].isna()]
    if panels.empty:
        return
    axes = drawing.panel("genes in the panel", drawing.axis_title(METRICS[table["metric"].iloc[0]]))
    axes.fill_between(panels["genes"], panels["ci_low"], panels["ci_high"], color=PALE, alpha=0.6, linewidth=0)
    entries = {"a panel": axes.plot(panels["genes"], panels["value"], "o-", color=BLUE)[0]}
    for value in whole["value"]:
        entries["all genes"] = axes.axhline(value, color=INK, linestyle="--", linewidth=1)
    axes.set_xticks(panels["genes"])
    drawing.legend(axes, entries)
    caption = "Each size was picked on the training samples and scored on the test samples. The band is a 95% interval."
    yield Figure("panel_size", "How many genes are needed", caption, table, axes)
