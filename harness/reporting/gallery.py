"""Which figures a report gets. Drawing is slow, so the more tasks there are, the fewer each has."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.reporting.drawing import Figure, house_style
from harness.reporting.figures import across, choices, features, predictions, scores
from harness.reporting.task import TaskGroup, TaskView
from harness.results.tables import append_table

MOST_TASKS_IN_FULL = 3
MOST_TASKS_WITH_FIGURES = 15
_WIDE_POINTS = 480


@dataclass(frozen=True)
class Picture:
    """A figure that has been written to its files."""

    stem: str
    title: str
    caption: str
    svg: str

    @property
    def is_wide(self) -> bool:
        return float(self.svg.split('width="', 1)[1].split("pt", 1)[0]) > _WIDE_POINTS


def task_pictures(task: TaskView, tasks: int, folder: Path) -> dict[str, list[Picture]]:
    """By the heading that they go under."""
    alone, sections = TaskGroup([task]), {}
    if tasks <= MOST_TASKS_IN_FULL:
        of_scores = (scores.scores, scores.ranks, scores.running_mean, scores.score_against_time, scores.metric_ranks)
        sections = {
            "Scores": [figures(task) for figures in of_scores],
            "Predictions": [predictions.all_figures(task)],
            "What the choices were worth": [
                choices.gains(alone),
                choices.inner_loop(task),
                choices.ranker_by_learner(alone),
            ],
            "Genes and rankers": [features.top_features(task), features.similarity(alone), features.stability(alone)],
        }
    elif tasks <= MOST_TASKS_WITH_FIGURES:
        sections = {"Figures": [scores.scores(task), predictions.main_figure(task), features.top_features(task)]}
    written = {heading: _written(parts, f"{task.name}-", folder) for heading, parts in sections.items()}
    return {heading: pictures for heading, pictures in written.items() if pictures}


def group_pictures(group: TaskGroup, folder: Path) -> list[Picture]:
    kinds = (across.all_figures, choices.gains, choices.ranker_by_learner, features.similarity, features.stability)
    return _written([figures(group) for figures in kinds], f"tasks_{group.metric.name}_", folder)


def _written(parts: Iterable[Iterator[Figure]], prefix: str, folder: Path) -> list[Picture]:
    pictures = []
    with house_style():
        for figure in (figure for part in parts for figure in part):
            stem = prefix + figure.name
            pictures.append(Picture(stem, figure.title, figure.caption, figure.svg(stem)))
            append_table(folder / f"{stem}.tsv", figure.table)
            (folder / f"{stem}.svg").write_text(pictures[-1].svg, encoding="utf-8")
    return pictures
