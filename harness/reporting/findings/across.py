"""How the models fare across the tasks that share a metric."""

from collections.abc import Iterator

import pandas as pd

from harness.options import BASELINE
from harness.reporting.findings.finding import MOST_NAMED, Finding, Prominence
from harness.reporting.task import TaskGroup
from harness.reporting.words import counted, series
from harness.results.across import LEAST_DATASETS
from harness.results.intervals import LEVEL


def findings(group: TaskGroup) -> Iterator[Finding]:
    standings = group.rows("mean_ranks")
    yield from _places(standings)
    yield Finding(_wins(standings))
    yield from map(Finding, _tests(standings, group.run.record.control))
    if failing := sum(bool(task.learners["failed"].any()) for task in group.tasks):
        yield Finding(f"In {counted(failing, 'task')}, some models had failed splits, and are ranked last there.")
    if any(len(task.board) > len(standings) for task in group.tasks):
        yield Finding("Models that not every task has are left out of these ranks.")


def _places(standings: pd.DataFrame) -> Iterator[Finding]:
    first = standings.iloc[0]
    tied = standings[standings["mean_rank"] == first["mean_rank"]]["label"]
    verb = "has" if len(tied) == 1 else "share"
    leader = f"{series(tied, 2)} {verb} the best mean rank: {first['mean_rank']:.1f} of {len(standings):,}."
    if first["label"] == BASELINE:
        leader = "No model has a better mean rank than the baseline."
    if first["other"] == BASELINE:
        yield Finding(leader, Prominence.HEADLINE)
        return
    # Someone who names a control wants to know how that method fared.
    control = standings[standings["label"] == standings["other"]].iloc[0]
    place = int((standings["mean_rank"] < control["mean_rank"]).sum()) + 1
    yield Finding(
        f"{control['label']} comes {_ordinal(place)} of {len(standings):,} models, with a mean rank of "
        f"{control['mean_rank']:.1f} over {counted(control['tasks'], 'task')}.",
        Prominence.HEADLINE,
    )
    if place > 1:
        yield Finding(leader)


def _wins(standings: pd.DataFrame) -> str:
    rival = standings[standings["label"] != standings["other"]].iloc[0]
    tally = f"{counted(rival['wins'], 'task')}, ties {rival['ties']} and loses {rival['losses']}"
    leads = rival["label"] == standings["label"].iloc[0]
    which = _named(rival["label"]) if leads else f"the next best, {_named(rival['label'])},"
    return f"Against {_named(rival['other'])}, {which} wins {tally}."


def _tests(standings: pd.DataFrame, control: str) -> Iterator[str]:
    first, datasets = standings.iloc[0], standings["datasets"].iloc[0]
    if datasets < LEAST_DATASETS:
        yield (
            f"The tasks come from {counted(datasets, 'dataset')}. With fewer than {LEAST_DATASETS}, "
            "no signed-rank test can reach 0.05, so these ranks are not tested."
        )
        return
    tests = (standings["verdict"] != "not tested").sum()
    # The smallest two-sided p of a signed-rank test on n datasets is 2^(1 - n), which Holm multiplies by the tests.
    if tests * 2.0 ** (1 - datasets) >= LEVEL:
        yield (
            f"{datasets} datasets are too few for Wilcoxon's test to single out any of {tests} models after Holm's "
            "correction, even one that wins on all of them."
        )
        return
    reference = _named(first["other"]) if standings["other"].nunique() == 1 else f"the same learner with {control}"
    if tests:
        clauses = _verdicts(standings.set_index("label")["verdict"], reference)
        yield f"By Wilcoxon's test over the {datasets} datasets, with Holm's correction, {clauses}."
    rivals = standings[standings["label"] != BASELINE].set_index("label")["verdict_best"]
    if first["label"] not in (first["other"], BASELINE) and (rivals != "not tested").any():
        yield f"By the same test, {_verdicts(rivals, first['label'])}."


def _verdicts(by_label: pd.Series, reference: str) -> str:
    clauses = []
    for verdict in ("better", "worse"):
        if labels := [_named(label) for label in by_label.index[by_label == verdict]]:
            verb = "are" if len(labels) > 1 else "is"
            clauses.append(f"{series(labels, MOST_NAMED)} {verb} {verdict} than {reference}")
    return "; ".join(clauses) or f"no other model is shown to differ from {reference}"


def _named(label: str) -> str:
    return "the baseline" if label == BASELINE else label


def _ordinal(place: int) -> str:
    if place % 100 in (11, 12, 13):
        return f"{place}th"
    return str(place) + {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
