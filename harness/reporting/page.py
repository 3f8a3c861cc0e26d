"""The one self-contained page."""

import base64
import hashlib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from harness.reporting import gallery, listings, words
from harness.reporting.answer import Answer, group_answer, task_answer
from harness.reporting.folder import RunFolder
from harness.reporting.gallery import Picture
from harness.reporting.listings import Listing
from harness.reporting.task import TaskGroup, TaskView
from harness.reporting.words import counted
from harness.results.across import tasks_by_metric

_MOST_ROWS = 5000  # of all leaderboards together
_LEAST_ROWS = 10  # of one


@dataclass(frozen=True)
class Section:
    """A task, or a group of them."""

    title: str
    about: str
    answer: Answer | None
    tables: dict[str, Listing]
    pictures: dict[str, list[Picture]]
    notices: list[str]


def page(run: RunFolder, figures: Path) -> str:
    """Also writes each figure to the folder given, beside its table."""
    views = {name: TaskView(run, name) for name in run.record["tasks"]}
    tasks = list(views.values())
    answers = [task_answer(task) for task in tasks]
    groups = [TaskGroup([views[name] for name in names]) for names in tasks_by_metric(run.record["tasks"]).values()]
    script = _asset("page.js")
    template = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(
        _asset("page.html")
    )
    return template.render(
        record=run.record,
        groups=[_group_section(group, figures) for group in groups],
        overview=listings.overview(tasks, answers) if len(tasks) > 1 else None,
        tasks=[_task_section(task, answer, len(tasks), figures) for task, answer in zip(tasks, answers, strict=True)],
        figures_note=_figures_note(len(tasks)),
        failures=listings.failures(run),
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _task_section(task: TaskView, answer: Answer, tasks: int, figures: Path) -> Section:
    most = max(_MOST_ROWS // tasks, _LEAST_ROWS)
    tables = {"Leaderboard": listings.leaderboard(task, most)}
    if permutations := listings.permutations(task, most):
        tables["Permutation test"] = permutations
    return Section(
        task.name, _about(task), answer, tables, gallery.task_pictures(task, tasks, figures), task.record["notices"]
    )


def _group_section(group: TaskGroup, figures: Path) -> Section:
    title, rows = f"Across the {len(group.tasks)} tasks judged by {group.metric.title}", group.standings
    pictures = {"Figures": drawn} if (drawn := gallery.group_pictures(group, figures)) else {}
    if rows is None:
        return Section(
            title, "These tasks have too few scored models in common to be ranked together.", None, {}, pictures, []
        )
    return Section(title, "", group_answer(group, rows), {"Mean ranks": listings.standings(rows)}, pictures, [])


def _about(task: TaskView) -> str:
    record = task.record
    if record["outcome"] == "class":
        outcome = words.series((f"{count:,} '{name}'" for name, count in record["classes"].items()), 8)
    else:
        outcome = counted(record["events"], "event")
    groups = f" in {counted(record['groups'], 'group')}" if record["groups"] else ""
    predictors = [counted(record["features"], "feature")]
    if record["covariates"]:
        predictors.append(counted(len(record["covariates"]), "clinical predictor"))
    longest = max(task.analyses.values(), key=lambda analysis: analysis["splits"])
    limit = "up to " if any(analysis["splits"] < longest["splits"] for analysis in task.analyses.values()) else ""
    samples = f"{counted(record['samples'], 'sample')} ({outcome}){groups}"
    return f"{samples}; {words.series(predictors)}; {limit}{words.design(record, longest)}."


def _figures_note(tasks: int) -> str:
    remedy = "For all of a task's figures, run it alone."
    if tasks > gallery.MOST_TASKS_WITH_FIGURES:
        return f"With over {gallery.MOST_TASKS_WITH_FIGURES} tasks, single tasks get no figures. {remedy}"
    if tasks > gallery.MOST_TASKS_IN_FULL:
        return f"With over {gallery.MOST_TASKS_IN_FULL} tasks, each gets its main figures only. {remedy}"
    return ""


def _asset(name: str) -> str:
    return (files("harness.reporting") / "assets" / name).read_text(encoding="utf-8")
