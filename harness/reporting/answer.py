"""What the run found, in plain words. The verdicts come from the tables, and are only worded here."""

import math
from collections.abc import Iterator

import pandas as pd

from harness.options import BASELINE
from harness.reporting.page import Answer
from harness.reporting.task import TaskGroup, TaskView
from harness.reporting.words import LEVEL, counted, interval, number, p_clause, series
from harness.results.across import LEAST_DATASETS

_MOST_NAMED = 5
# By whether the winner beats the baseline: the headline among several models, and that for a single one.
_HEADLINES = {
    "yes": ("{} scored best, and beats the baseline.", "{} beats the baseline."),
    "not shown": ("{} scored best, but is not shown to beat the baseline.", "{} is not shown to beat the baseline."),
    "not tested": (
        "{} scored best, but this run cannot show whether it beats the baseline.",
        "This run cannot show whether {} beats the baseline.",
    ),
}


def task_answer(task: TaskView) -> Answer:
    winner, title, failures = task.winner, task.metric.title, list(_failures(task))
    baseline = task.board.set_index("label").loc[BASELINE, "mean"]
    about = (
        f"The baseline uses no predictors; its {title} is {'undefined' if math.isnan(baseline) else number(baseline)}."
    )
    if task.learners.empty:
        return Answer("Only the baseline ran, so there is nothing to compare.", [about])
    if task.learners["failed"].all():
        return Answer("No model finished every split, so none is named the best.", [*failures, about])
    if winner is None or task.lineup.empty:
        advice = "A test set may lack a class or an event. Use larger test sets, or choose another --metric."
        return Answer(f"The models cannot be ranked: their {title} is undefined.", [advice, *failures])
    if winner["label"] == BASELINE:
        runner_up = task.lineup.iloc[0]
        which = "No model that finished every split" if task.learners["failed"].any() else "No model"
        next_best = f"The best of the others, {runner_up['label']}, scored {number(runner_up['mean'])}."
        return Answer(
            f"{which} did better than the baseline.", [about, next_best, *_fewer_splits(task, winner), *failures]
        )

    among_several, alone = _HEADLINES.get(winner["beats_baseline"], _HEADLINES["not shown"])
    points = [
        _score(task, winner),
        *_fewer_splits(task, winner),
        *_versus_baseline(task, winner, baseline),
        *_versus_control(task, winner),
        *_versus_clinical(task, winner),
        *_cohorts(task, winner),
        *_rivals(task, winner),
        *failures,
    ]
    return Answer((among_several if len(task.learners) > 1 else alone).format(winner["label"]), points)


def group_answer(group: TaskGroup, standings: pd.DataFrame) -> Answer:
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
        points += [headline] * (place > 1)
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
    return Answer(headline, points)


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
        yield f"{str(verdict).title()} than {control} {test}: {series(map(_named, rows['label']), _MOST_NAMED)}."
    if len(shown) or (standings["verdict"] == "not tested").all():
        return
    if others * 2.0 ** (1 - datasets) >= LEVEL:
        yield (
            f"{datasets} datasets are too few for Wilcoxon's test to single out any of {others} models after Holm's "
            f"correction, even one that beats {control} on all of them."
        )
    else:
        yield f"No model is shown to differ from {control} {test}."


def _score(task: TaskView, winner: pd.Series) -> str:
    title, apparent = task.metric.title, number(winner["apparent"])
    title += "" if task.metric.higher_is_better else " (lower is better)"
    spread = "" if math.isnan(winner["ci_low"]) else f" (95% interval {interval(winner['ci_low'], winner['ci_high'])})"
    if math.isnan(winner["corrected"]) or len(task.learners) == 1:
        return f"Its {title} is {apparent}{spread}. {winner['corrected_note']}".strip()
    if number(winner["corrected"]) == apparent:
        return f"Its {title} is {apparent}{spread}, and stays so when corrected for the luck of coming first."
    return (
        f"Its corrected {title} is {number(winner['corrected'])}{spread}. Quote that one: unlike the "
        f"leaderboard's {apparent}, it allows for the luck of coming first."
    )


def _fewer_splits(task: TaskView, winner: pd.Series) -> Iterator[str]:
    if any(analysis["splits"] > winner["splits"] for analysis in task.analyses.values()):
        yield (
            f"The best model was chosen on the {counted(winner['splits'], 'split')} that all analyses share. "
            "The leaderboard uses every split of each, so its scores and order can differ."
        )


def _versus_baseline(task: TaskView, winner: pd.Series, baseline: float) -> Iterator[str]:
    if math.isnan(baseline):
        yield f"The baseline's {task.metric.title} is undefined, so the two cannot be compared."
    else:
        finding = _finding(task.comparisons("baseline").loc[winner["label"]])
        yield f"Against the baseline, which uses no predictors and scores {number(baseline)}, {finding}."
    if winner["baseline_note"]:
        yield winner["baseline_note"]
    if task.run.record["permutations"]:
        shuffles = task.rows("permutations")
        for shuffle in shuffles[shuffles["label"] == winner["label"]].itertuples():
            too_few = " It takes at least 20 shuffles to get under 0.05." * (1 / (shuffle.permutations + 1) >= LEVEL)
            yield (
                f"On {counted(shuffle.permutations, 'shuffle')} of the outcome it scored {number(shuffle.null_mean)} "
                f"on average (permutation {p_clause(shuffle.p_adjusted)}, adjusted for the choice among models)."
                + too_few
            )


def _versus_control(task: TaskView, winner: pd.Series) -> Iterator[str]:
    rows = task.comparisons("control")
    if winner["label"] in rows.index:
        row = rows.loc[winner["label"]]
        caveat = " The control failed on some splits, which are left out." if row["failed"] else ""
        yield f"Against the control, {row['other']}, {_finding(row)}.{caveat}"
    elif winner["algorithm"] == task.run.record["control"]:
        yield "It is the control itself."


def _versus_clinical(task: TaskView, winner: pd.Series) -> Iterator[str]:
    rows, kinds = task.comparisons("clinical"), [analysis["predictors"] for analysis in task.analyses.values()]
    if winner["label"] in rows.index:
        row = rows.loc[winner["label"]]
        yield f"Against the best clinical-only model, {row['other']}, {_finding(row)}."
    elif task.analyses[winner["analysis"]]["predictors"] == "clinical" and set(kinds) != {"clinical"}:
        yield "It uses clinical predictors only: no model with genes did better."
    elif "both" in kinds and "clinical" not in kinds:
        yield "No clinical-only model ran. To see what the genes add, use --predictors clinical,both."


def _cohorts(task: TaskView, winner: pd.Series) -> Iterator[str]:
    rows = task.cohorts[task.cohorts["label"] == winner["label"]]
    own, title = rows[rows["metric"] == task.metric.name], task.metric.title
    if len(scored := own.dropna(subset="value").sort_values("value")) > 1:
        low, high = (f"{number(row.value)} ({row.cohort})" for row in scored.iloc[[0, -1]].itertuples())
        yield f"By cohort, its {title} runs from {low} to {high}."
    if len(undefined := own[own["value"].isna()]):
        yield f"The {title} is undefined in {series(undefined['cohort'], _MOST_NAMED)}, which the mean leaves out."


def _rivals(task: TaskView, winner: pd.Series) -> Iterator[str]:
    rows = task.comparisons("best").drop(BASELINE, errors="ignore").query("failed == 0 and verdict != 'not tested'")
    with_genes, others = task.comparisons("clinical").index, "models"
    if winner["label"] in with_genes:  # The clinical-only models then have a sentence of their own.
        rows, others = rows[rows.index.isin(with_genes)], "models with genes"
    close = rows[rows["verdict"] != "worse"]
    if len(close) == len(rows) > _MOST_NAMED:
        yield f"These data cannot tell it from any of the {len(rows):,} other {others}."
    elif len(close):
        yield f"These data cannot tell it from {series(close.index, _MOST_NAMED)}."
    elif len(rows):
        yield f"It did better than all other {others} that finished (adjusted p < 0.05)."


def _finding(row: pd.Series) -> str:
    gap = number(row["difference"], signed=True)
    if row["verdict"] == "not tested":
        return f"the difference is {gap}, which is not tested"
    spread, p = f"95% interval {interval(row['ci_low'], row['ci_high'])}", f"adjusted {p_clause(row['p_holm'])}"
    if row["verdict"] in ("better", "worse"):
        return f"it is {row['verdict']}: {gap} ({spread}, {p})"
    if row["ci_low"] * row["ci_high"] > 0:
        return f"the difference of {gap} ({spread}) could be chance ({p})"
    return f"no difference is shown: {gap} ({spread}, {p})"


def _failures(task: TaskView) -> Iterator[str]:
    failed = task.learners.query("failed > 0")
    if len(failed):
        names = (
            f"{row.label} ({row.failed} of {task.analyses[row.analysis]['splits']})" for row in failed.itertuples()
        )
        yield f"Failed on some splits or all, and so ranked last: {series(names, _MOST_NAMED)}."
    if inner := task.rows("failures")["inner_split"].count():
        yield f"{counted(inner, 'candidate')} failed in an inner loop, and could not be chosen there."


def _named(label: str) -> str:
    return "the baseline" if label == BASELINE else label


def _ordinal(place: int) -> str:
    return f"{place}{'th' if place % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"
