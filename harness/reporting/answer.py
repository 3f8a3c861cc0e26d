"""What the run found, in plain words, claiming no more than the statistics bear out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from harness.options import BASELINE
from harness.reporting.task import TaskGroup, TaskView
from harness.reporting.words import LEVEL, counted, interval, number, p_clause, series
from harness.results.across import LEAST_DATASETS

_MOST_NAMED = 5
_HEADLINES = {  # by whether the winner beats the baseline: where there are several models, and where there is one
    "yes": ("{} scored best, and beats the baseline.", "{} beats the baseline."),
    "perhaps": (
        "{} scored best. It may beat the baseline, but the evidence is mixed.",
        "{} may beat the baseline, but the evidence is mixed.",
    ),
    "not shown": ("{} scored best, but is not shown to beat the baseline.", "{} is not shown to beat the baseline."),
    "not tested": (
        "{} scored best, but one split cannot show whether it beats the baseline.",
        "One split cannot show whether {} beats the baseline.",
    ),
}


@dataclass(frozen=True)
class Answer:
    headline: str
    points: list[str]
    beats_baseline: str = "no"  # or "yes", "perhaps", "not shown", "not tested"


def task_answer(task: TaskView) -> Answer:
    winner, title, failures = task.winner, task.metric.title, list(_failures(task))
    baseline = task.board.set_index("label").loc[BASELINE, "mean"]
    about = (
        f"The baseline uses no predictors; its {title} is {'undefined' if math.isnan(baseline) else number(baseline)}."
    )
    if task.learners.empty:
        return Answer("Only the baseline ran, so there is nothing to compare.", [about], "not tested")
    if task.learners["failed"].all():
        return Answer("No model finished every split, so none is named the best.", [*failures, about], "not tested")
    if winner is None or task.lineup.empty:
        advice = "A test set may lack a class or an event. Use larger test sets, or choose another --metric."
        return Answer(f"The models cannot be ranked: their {title} is undefined.", [advice, *failures], "not tested")
    if winner["label"] == BASELINE:
        runner_up = task.lineup.iloc[0]
        which = "No model that finished every split" if task.learners["failed"].any() else "No model"
        next_best = f"The best of the others, {runner_up['label']}, scored {number(runner_up['mean'])}."
        return Answer(
            f"{which} did better than the baseline.", [about, next_best, *_fewer_splits(task, winner), *failures]
        )

    beats, versus_baseline = _versus_baseline(task, winner, baseline)
    among_several, alone = _HEADLINES[beats]
    headline = (among_several if len(task.learners) > 1 else alone).format(winner["label"])
    points = [
        _score(task, winner),
        *_fewer_splits(task, winner),
        *versus_baseline,
        *_versus_control(task, winner),
        *_versus_clinical(task, winner),
        *_rivals(task, winner),
        *failures,
    ]
    return Answer(headline, points, beats)


def group_answer(group: TaskGroup, standings: pd.DataFrame) -> Answer:
    first = standings.iloc[0]
    tied = standings[standings["mean_rank"] == first["mean_rank"]]["label"]
    verb = "has" if len(tied) == 1 else "share"
    headline = f"{series(tied, 2)} {verb} the best mean rank: {first['mean_rank']:.1f} of {len(standings):,}."
    if first["label"] == BASELINE:
        headline = "No model has a better mean rank than the baseline."
    points = []
    if first["label"] != first["other"]:
        tally = f"{counted(first['wins'], 'task')}, ties {first['ties']} and loses {first['losses']}"
        points.append(f"Against {_named(first['other'])}, {first['label']} wins {tally}.")
    if first["datasets"] < LEAST_DATASETS:
        points.append(
            f"The tasks come from {counted(first['datasets'], 'dataset')}. With fewer than {LEAST_DATASETS}, "
            "no signed-rank test can reach 0.05, so these ranks are not tested."
        )
    else:
        points += _tests(group, standings)
    if failing := sum(bool(task.learners["failed"].any()) for task in group.tasks):
        points.append(f"In {counted(failing, 'task')}, some models had failed splits, and are ranked last there.")
    if any(len(task.board) > len(standings) for task in group.tasks):
        points.append("Models that not every task has are left out of these ranks.")
    return Answer(headline, points)


def _tests(group: TaskGroup, standings: pd.DataFrame) -> Iterator[str]:
    datasets, control = standings.iloc[0]["datasets"], _named(standings.iloc[0]["other"])
    friedman = group.run.table("friedman") if group.run.has("friedman") else pd.DataFrame(columns=["metric", "p_value"])
    for p in friedman[friedman["metric"] == group.metric.name]["p_value"].dropna():
        finding = "finds that the models differ" if p < LEVEL else "does not show that the models differ"
        yield f"Over the {datasets} datasets, Friedman's test {finding} ({p_clause(p)}), the baseline among them."
        if p >= LEVEL:
            yield f"So no model is shown to be better than {control}."
            return
    others = len(standings) - 1
    differing = standings[standings["p_holm"] < LEVEL]
    better = differing[group.metric.sign * differing["median_difference"] > 0]["label"]
    if len(better):
        yield (
            f"Better than {control} by Wilcoxon's test with Holm's correction: {series(better, _MOST_NAMED)}. "
            "The models are not tested against each other."
        )
    elif others * 2.0 ** (1 - datasets) >= LEVEL:
        yield (
            f"{datasets} datasets are too few for Wilcoxon's test to single out any of {others} models after Holm's "
            f"correction, even one that beats {control} on all of them."
        )
    else:
        yield f"No model is shown to be better than {control} by Wilcoxon's test with Holm's correction."


def _score(task: TaskView, winner: pd.Series) -> str:
    title, apparent = task.metric.title, number(winner["apparent"])
    title += "" if task.metric.higher_is_better else " (lower is better)"
    if math.isnan(winner["corrected"]):
        return f"Its {title} is {apparent}. The test sets are too small for a bootstrap, so that is not corrected."
    spread = interval(winner["ci_low"], winner["ci_high"])
    if len(task.learners) == 1:
        return f"Its {title} is {number(winner['corrected'])} (95% bootstrap interval {spread})."
    return (
        f"Its corrected {title} is {number(winner['corrected'])} (95% interval {spread}). Quote that one: "
        f"its apparent {apparent} includes the luck of coming first."
    )


def _fewer_splits(task: TaskView, winner: pd.Series) -> Iterator[str]:
    if any(analysis["splits"] > winner["splits"] for analysis in task.analyses.values()):
        yield (
            f"The best model was chosen on the {counted(winner['splits'], 'split')} that all analyses share. "
            "The leaderboard uses every split of each, so its scores and order can differ."
        )


def _versus_baseline(task: TaskView, winner: pd.Series, baseline: float) -> tuple[str, list[str]]:
    """It beats the baseline only if the paired test, the corrected interval and any permutation test agree."""
    row, sign = task.comparisons("baseline").loc[winner["label"]], task.metric.sign
    if math.isnan(baseline):
        return "not shown", [f"The baseline's {task.metric.title} is undefined, so the two cannot be compared."]
    points = [f"Against the baseline, which uses no predictors and scores {number(baseline)}, {_finding(task, row)}."]
    if math.isnan(row["p_holm"]):
        return "not tested", points
    agree = [row["p_holm"] < LEVEL and sign * row["difference"] > 0]
    if not math.isnan(winner["corrected"]):
        agree.append(min(sign * winner["ci_low"], sign * winner["ci_high"]) > sign * baseline)
        if agree == [True, False]:
            points[0] += " But the bootstrap interval of its score includes the baseline's."
    if task.run.record["permutations"]:
        shuffles = task.rows("permutations")
        for shuffle in shuffles[shuffles["label"] == winner["label"]].itertuples():
            points.append(
                f"On {counted(shuffle.permutations, 'shuffle')} of the outcome it scored {number(shuffle.null_mean)} "
                f"on average (permutation {p_clause(shuffle.p_adjusted)}, adjusted for the choice among models)."
            )
            if 1 / (shuffle.permutations + 1) < LEVEL:
                agree.append(shuffle.p_adjusted < LEVEL)
            else:
                points[-1] += " It takes at least 20 shuffles to get under 0.05."
    elif not all(agree) and len(task.lineup) > 1:
        points.append("On weak data even a corrected score keeps some luck. --permutations gives an exact test.")
    return "yes" if all(agree) else "perhaps" if agree[0] else "not shown", points


def _versus_control(task: TaskView, winner: pd.Series) -> Iterator[str]:
    rows = task.comparisons("control")
    if winner["label"] in rows.index:
        row = rows.loc[winner["label"]]
        caveat = " The control failed on some splits, which are left out." if row["failed"] else ""
        yield f"Against the control, {row['other']}, {_finding(task, row)}.{caveat}"
    elif winner["algorithm"] == task.run.record["control"]:
        yield "It is the control itself."


def _versus_clinical(task: TaskView, winner: pd.Series) -> Iterator[str]:
    rows, kinds = task.comparisons("clinical"), [analysis["predictors"] for analysis in task.analyses.values()]
    if winner["label"] in rows.index:
        row = rows.loc[winner["label"]]
        yield f"Against the best clinical-only model, {row['other']}, {_finding(task, row)}."
    elif task.analyses[winner["analysis"]]["predictors"] == "clinical" and set(kinds) != {"clinical"}:
        yield "It uses clinical predictors only: no model with genes did better."
    elif "both" in kinds and "clinical" not in kinds:
        yield "No clinical-only model ran. To see what the genes add, use --predictors clinical,both."


def _rivals(task: TaskView, winner: pd.Series) -> Iterator[str]:
    rows = task.comparisons("best").drop(BASELINE, errors="ignore").query("failed == 0").dropna(subset="p_holm")
    with_genes, others = task.comparisons("clinical").index, "models"
    if winner["label"] in with_genes:  # then the clinical-only models have a sentence of their own
        rows, others = rows[rows.index.isin(with_genes)], "models with genes"
    close = rows[~((rows["p_holm"] < LEVEL) & (task.metric.sign * rows["difference"] < 0))]
    if len(close) == len(rows) > _MOST_NAMED:
        yield f"These data cannot tell it from any of the {len(rows):,} other {others}."
    elif len(close):
        yield f"These data cannot tell it from {series(close.index, _MOST_NAMED)}."
    elif len(rows):
        yield f"It did better than all other {others} that finished (adjusted p < 0.05)."


def _finding(task: TaskView, row: pd.Series) -> str:
    gap = number(row["difference"], signed=True)
    if math.isnan(row["p_holm"]):
        return f"the difference is {gap}, from too few splits to test"
    spread, p = f"95% interval {interval(row['ci_low'], row['ci_high'])}", f"adjusted {p_clause(row['p_holm'])}"
    if row["p_holm"] < LEVEL:
        return f"it is {'better' if task.metric.sign * row['difference'] > 0 else 'worse'}: {gap} ({spread}, {p})"
    if row["ci_low"] * row["ci_high"] > 0:
        return f"the difference of {gap} ({spread}) could be chance among so many models ({p})"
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
