"""Figures of the genes that a model relies on, and of the gene sets that they fall in."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from harness.reporting import drawing, words
from harness.reporting.drawing import BLUE, COLOURS, GREY, RED, Figure
from harness.reporting.kinds import kind_of
from harness.reporting.task import TaskView
from harness.results.intervals import LEVEL
from harness.results.record import OutcomeRecord

_TOP_GENES, _TOP_SETS = 20, 15
_LEAST_FDR = 1e-300


def of_task(task: TaskView) -> Iterator[Figure]:
    sets = task.record.gene_sets
    if ranked := list(_top_features(task)):
        yield from ranked
    elif sets and not sets.from_rankers:
        yield from importance(task.run.read("importance", task.name), "the best model with genes", task.record)
    if sets:
        yield from gene_sets(task.run.read("gene_sets", task.name), sets.top_genes)


def importance(rows: pd.DataFrame, label: str, record: OutcomeRecord) -> Iterator[Figure]:
    """Clinical predictors get a figure to themselves, as one of them often outweighs every gene."""
    rows = rows[rows["importance"] > 0]
    levels = tuple(f"{name}=" for name in record.covariates)
    is_clinical = np.array([name in record.covariates or name.startswith(levels) for name in rows["feature"]], bool)
    if len(table := rows[is_clinical].head(_TOP_GENES)):
        caption = f"How much {label} relies on each clinical predictor."
        yield Figure("clinical_importance", "Clinical predictors", caption, table, _bars(table, record))
    if len(table := rows[~is_clinical].head(_TOP_GENES)):
        caption = f"The features that {label} relies on most. Correlated ones can stand in for each other."
        yield Figure("importance", "Top features", caption, table, _bars(table, record))


def _bars(table: pd.DataFrame, record: OutcomeRecord) -> Axes:
    """A bar for each feature, in the colour of its direction. A class has the colour of its place in the record."""
    raised, classes = kind_of(record).raised(record), list(record.classes)
    colours = {f"up in {name}": COLOURS[place % len(COLOURS)] for place, name in enumerate(classes)}
    colours |= {"up": BLUE, "down": RED} if record.positive in classes[:1] else {"up": RED, "down": BLUE}
    meanings = {"up": f"higher {raised}", "down": f"lower {raised}"} if raised else {}
    axes, places, bars = drawing.row_panel(table["feature"], "importance"), np.arange(len(table)), {}
    for number, direction in enumerate(sorted(table["direction"].unique())):
        rows = table["direction"] == direction
        colour = colours.get(direction, COLOURS[number % len(COLOURS)]) if direction else GREY
        bars[direction] = axes.barh(places[rows], table["importance"][rows], height=0.7, color=colour)
    drawing.legend(axes, {meanings.get(direction, direction): bar for direction, bar in bars.items() if direction})
    return axes


def gene_sets(overlaps: pd.DataFrame, top_genes: int) -> Iterator[Figure]:
    table = overlaps[overlaps["overlap"] > 0].head(_TOP_SETS)
    if table.empty:
        return
    evidence, line = -np.log10(table["fdr"].clip(lower=_LEAST_FDR)), -np.log10(LEVEL)
    axes = drawing.row_panel(table["gene_set"], "\N{MINUS SIGN}log10 of the FDR")
    axes.barh(range(len(table)), evidence, height=0.7, color=np.where(evidence > line, BLUE, GREY))
    axes.axvline(line, color=drawing.INK, linestyle="--", linewidth=0.8)
    axes.set_xlim(0, 1.1 * max(evidence.max(), line))
    drawing.annotate_rows(axes, (f"{row.overlap} of {row.size}" for row in table.itertuples()))
    passing = int((overlaps["fdr"] < LEVEL).sum())
    caption = (
        f"The overlap of the top {top_genes} genes with {words.counted(len(overlaps), 'gene set')}, of which "
        f"{passing or 'none'} {'passes' if passing < 2 else 'pass'} the dashed line, a false discovery rate of 5%. "
        "At the right, the top genes among a set's measured genes."
    )
    yield Figure("gene_sets", "Gene sets", caption, table, axes)


def _top_features(task: TaskView) -> Iterator[Figure]:
    ranked = task.learners[task.learners["ranker"] != ""].dropna(subset="mean")
    if ranked.empty:
        return
    model = ranked.iloc[0]
    rows = task.run.read("rankings", task.name)
    rows = rows[(rows["analysis"] == model["analysis"]) & (rows["ranker"] == model["ranker"])]
    if rows.empty:  # every split chose all features, and no ranking succeeded
        return
    table = rows[rows["parameters"] == rows["parameters"].iloc[0]].head(_TOP_GENES)[["rank", "feature", "mean_rank"]]
    selected = task.task_table("selected")
    times = selected[selected["label"] == model["label"]].groupby("feature")["times_selected"].sum()
    table = table.assign(times_selected=times.reindex(table["feature"], fill_value=0).to_numpy())
    splits = task.analyses[model["analysis"]].splits
    axes = drawing.row_panel(table["feature"], "mean rank over the splits (log scale)")
    axes.plot(table["mean_rank"], range(len(table)), "o", color=BLUE)
    drawing.log_axis(axes, table["mean_rank"].clip(lower=1))
    drawing.annotate_rows(axes, (f"{count} of {splits}" for count in table["times_selected"]))
    caption = (
        f"The top features of {model['ranker']}, ranked on each training set. At the right, the splits in which "
        f"{model['label']}, the best model with a ranker, used each."
    )
    yield Figure("top_features", "Top genes", caption, table, axes)
