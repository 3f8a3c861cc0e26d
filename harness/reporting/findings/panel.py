"""How few genes would do?"""

from collections.abc import Iterator

import pandas as pd

from harness.outcomes import discrimination_for
from harness.reporting import words
from harness.reporting.findings.finding import Finding
from harness.reporting.task import TaskView

_NAMED_GENES = 3


def leading_panel(task: TaskView) -> tuple[pd.Series, pd.DataFrame] | None:
    """The best panel's row of panel_sizes.tsv, and its genes."""
    sizes = task.rows("panel_sizes")
    if (sizes := sizes[sizes["label"].isin(task.lineup["label"])]).empty:
        return None
    genes = task.task_table("panels")
    return sizes.iloc[0], genes[genes["label"] == sizes["label"].iloc[0]]


def findings(task: TaskView) -> Iterator[Finding]:
    if not (found := leading_panel(task)) or task.record.technical:
        return
    panel, genes = found
    if panel["median"] == 0:
        yield Finding("No small panel was found: in most splits, no feature was worth picking.")
        return
    if "yes" not in (task.best["beats_baseline"], task.best["recommended_beats_baseline"]):
        return  # genes that predict nothing are not worth naming
    metric = discrimination_for(task.metric)
    size = ("" if panel["fewest"] == panel["most"] else "about ") + f"{round(panel['median']):,}"
    score = words.number(task.score(panel["label"], metric)["mean"])
    text = f"A panel of {size} of {words.features_name(task.record)} has {metric.title} {score}"
    others = task.lineup[~task.lineup["label"].isin(task.rows("panel_sizes")["label"])]
    others = others[(others["analysis"] == panel["analysis"]) & (others["ranker"] == "")]
    if labels := others["label"].tolist():
        label = task.featured["label"] if task.featured["label"] in labels else labels[0]
        text += f", against {words.number(task.score(label, metric)['mean'])} with all of them"
    yield Finding(f"{text}. Picked most often: {words.series(genes['feature'][:_NAMED_GENES])}.")
