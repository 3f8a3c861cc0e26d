"""How the models fare across the tasks that share a metric."""

from collections.abc import Iterator

import pandas as pd

from harness.options import BASELINE
from harness.reporting.findings.finding import MOST_NAMED, Finding, Weight
from harness.reporting.task import TaskGroup
from harness.reporting.words import LEVEL, counted, p_clause, series
from harness.results.across import LEAST_DATASETS


def findings(group: TaskGroup) -> Iterator[Finding]:
    standings = group.rows("mean_ranks")
    first = standings.iloc[0]
    tied = standings[standings["mean_rank"] == first["mean_rank"]]["label"]
    verb = "has" if len(tied) == 1 else "share"
    headline = f"{series(tied, 2)} {verb} the best mean rank: {first['mean_rank']:.1f} of {len(standings):,}."
    if first["label"] == BASELINE:
        headline = "No model has a better mean rank than the baseline."
    points = []
    if first["other"] != BASELINE:
        # Someone who names a control wants to know how that method fared.
        control = standings[standings["label"] == first["other"]].iloc[0]
        place = int((standings["mean_rank"] < control["mean_rank"]).sum()) + 1
        if place > 1:
            points.append(headline)
        headline = (
            f"{control['label']} comes {_ordinal(place)} of {len(standings):,} models, with a mean rank of "
            f"{control['mean_rank']:.1f} over {counted(control['tasks'], 'task')}."
        )
    rival = standings[standings["label"] != standings["other"]].iloc[0]
    tally = f"{counted(rival['wins'], 'task')}, ties {rival['ties']} and loses {rival['losses']}"
    which = rival["label"] if rival["label"] == first["label"] else f"the next best, {_named(rival['label'])},"
    points.append(f"Against {_named(first['other'])}, {which} wins {tally}.")
    points += _tests(group, standings)
    if failing := sum(bool(task.learners["failed"].any()) for task in group.tasks):
        points.append(f"In {counted(failing, 'task')}, some models had failed splits, and are ranked last there.")
    if any(len(task.board) > len(standings) for task in group.tasks):
        points.append("Models that not every task has are left out of these ranks.")
    yield Finding(headline, Weight.HEADLINE)
    yield from map(Finding, points)


def _tests(group: TaskGroup, standings: pd.DataFrame) -> Iterator[str]:
    datasets, control = standings.iloc[0]["datasets"], _named(standings.iloc[0]["other"])
    if datasets < LEAST_DATASETS:
        yield (
            f"The tasks come from {counted(datasets, 'dataset')}. With fewer than {LEAST_DATASETS}, "
            "no signed-rank test can reach 0.05, so these ranks are not tested."
        )
        return
    for p in group.friedman["p_value"].dropna():
        finding = "finds that the learners differ" if p < LEVEL else "does not show that the learners differ"
        yield f"Over the {datasets} datasets, Friedman's test {finding} ({p_clause(p)})."
    test, others = "by Wilcoxon's test with Holm's correction", len(standings) - 1
    shown = standings[standings["verdict"].isin(["better", "worse"])]
    for verdict, rows in shown.groupby("verdict"):
        yield f"{str(verdict).title()} than {control} {test}: {series(map(_named, rows['label']), MOST_NAMED)}."
    if len(shown) or (standings["verdict"] == "not tested").all():
        return
    if others * 2.0 ** (1 - datasets) >= LEVEL:
        yield (
            f"{datasets} datasets are too few for Wilcoxon's test to single out any of {others} models after Holm's "
            f"correction, even one that beats {control} on all of them."
        )
    else:
        yield f"No model is shown to differ from {control} {test}."


def _named(label: str) -> str:
    return "the baseline" if label == BASELINE else label


def _ordinal(place: int) -> str:
    return f"{place}{'th' if place % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"
