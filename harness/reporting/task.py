"""One task of a run, or several that share a metric, as the report sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from harness.options import BASELINE
from harness.outcomes import METRICS
from harness.outcomes.metric import Metric
from harness.reporting.breakdowns import Breakdowns
from harness.reporting.folder import RunFolder
from harness.reporting.predictions import Predictions
from harness.results.across import tasks_by_metric
from harness.results.columns import NAME, OTHER, RECOMMENDED
from harness.results.leaderboard import model_label, ranked, with_winners_interval

MOST_ROWS = 60  # A figure with a row for each model shows this many.
LEADERS = 6  # There are this many colours that everyone can tell apart.


class TaskView:
    def __init__(self, run: RunFolder, name: str) -> None:
        self.run, self.name = run, name
        self.record = run.record.tasks[name]
        self.analyses = self.record.analyses
        self.metric = METRICS[self.record.metric]

    @cached_property
    def board(self) -> pd.DataFrame:
        """The leaderboard, with each model's `label` and `place`, and the baseline once."""
        summary = self._task_rows("summary")
        board = ranked(summary, self.metric.name)
        is_intact = len(summary) == len(board) * summary["metric"].nunique()
        longest = max(self.analyses, key=lambda name: self.analyses[name].splits)
        board = board[(board["algorithm"] != BASELINE) | (board["analysis"] == longest)].reset_index(drop=True)
        is_intact &= set(board["analysis"]) <= set(self.analyses) and BASELINE in set(board["algorithm"])
        if not is_intact or board.duplicated(NAME).any() or board[["splits", "failed"]].isna().any(axis=None):
            raise self.run.damaged("summary.tsv", f"its rows for the task '{self.name}' do not match run.json")
        board = with_winners_interval(board, self._task_rows("winner"))
        return board.assign(label=self.labels(board), place=board.index + 1)

    @cached_property
    def learners(self) -> pd.DataFrame:
        """The models that compete."""
        return self.board[self.board["algorithm"] != BASELINE].drop(self.signatures.index)

    @cached_property
    def signatures(self) -> pd.DataFrame:
        names = [name for name, analysis in self.analyses.items() if analysis.signature]
        return self.board[self.board["analysis"].isin(names) & (self.board["algorithm"] != BASELINE)]

    @cached_property
    def lineup(self) -> pd.DataFrame:
        """The learners that have a score and finished every split."""
        return self.learners[self.learners["mean"].notna() & (self.learners["failed"] == 0)]

    @cached_property
    def shown(self) -> pd.DataFrame:
        """The rows of the leaderboard that have a score and fit in a figure."""
        board = self.board.dropna(subset="mean")
        return board[(board["place"] <= MOST_ROWS) | (board["algorithm"] == BASELINE)]

    @cached_property
    def leaders(self) -> list[str]:
        """The labels of the models that curves are drawn for, the featured one first. Each keeps one colour."""
        if self.lineup.empty or self.winner is None:
            return list(self.learners.dropna(subset="mean")["label"][:LEADERS])
        return list(dict.fromkeys([self.featured["label"], *self.lineup["label"]]))[:LEADERS]

    @cached_property
    def featured(self) -> pd.Series:
        """The leaderboard's row of the model that the first box and the figures are about.

        That is the recommended model, which the reader will go on to use. The winner takes its place if it needs no
        genes, if it alone is shown to beat the baseline, or if the recommended model is far down the leaderboard.
        """
        winner, recommended = self.best, self.recommended
        rows = self.lineup[self.lineup["label"] == winner["label"]]
        first = (rows if len(rows) else self.lineup).iloc[0]
        if recommended is None or recommended["place"] > LEADERS or self.predictors_of(first) == "clinical":
            return first
        only_winner_beats = winner["beats_baseline"] == "yes" and winner["recommended_beats_baseline"] != "yes"
        return first if only_winner_beats else recommended

    def predictors_of(self, model: pd.Series) -> str:
        return self.analyses[model["analysis"]].predictors

    def score(self, label: str, metric: Metric) -> pd.Series:
        """A model's row of summary.tsv."""
        rows = self.board if metric is self.metric else self.rows("summary")
        return rows[(rows["label"] == label) & (rows["metric"] == metric.name)].iloc[0]

    @cached_property
    def winner(self) -> pd.Series | None:
        rows = self.rows("winner")
        if rows.empty and (self.board["mean"].notna() & (self.board["failed"] == 0)).any():
            raise self.run.damaged("winner.tsv", f"it names no model of the task '{self.name}'")
        return rows.iloc[0] if len(rows) else None

    @property
    def best(self) -> pd.Series:
        """The winner, where there must be one."""
        assert self.winner is not None
        return self.winner

    @cached_property
    def recommended(self) -> pd.Series | None:
        """The leaderboard's row of the model to train. Runs before release 0.3.0 name none."""
        if self.winner is None:
            return None
        rows = self.board[(self.board[NAME] == self.winner[RECOMMENDED].to_list()).all(axis=1)]
        return rows.iloc[0] if len(rows) else None

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Splits x labels, for the task's metric."""
        rows = self.rows("metrics")
        rows = rows[rows["metric"] == self.metric.name]
        table = rows.groupby(["split", "label"])["value"].first().unstack().reindex(columns=self.board["label"])
        if (table.count().to_numpy() != self.board["splits"]).any():
            raise self.run.damaged("metrics.tsv", f"its rows for the task '{self.name}' do not match summary.tsv")
        return table

    @cached_property
    def seconds(self) -> pd.Series:
        """By label: the median over splits of the time to tune, rank, train and predict."""
        rows = self.rows("timings")
        return rows.filter(like="_seconds").sum(axis=1).groupby(rows["label"]).median()

    @cached_property
    def means(self) -> pd.DataFrame:
        """Labels x metrics."""
        table = self.rows("summary").groupby(["label", "metric"])["mean"].first().unstack()
        return table.reindex(index=self.board["label"], columns=self.rows("summary")["metric"].unique())

    def comparisons(self, against: str) -> pd.DataFrame:
        """Indexed by label. `other` is the label of what each is compared with."""
        rows = self._comparisons
        return rows[rows["against"] == against].drop_duplicates("label").set_index("label")

    def secondary_comparisons(self, against: str) -> pd.DataFrame:
        """Likewise on the secondary metric, which only survival has."""
        rows = self.rows("secondary_comparisons")
        rows = rows.assign(other=self.labels(rows, OTHER))
        return rows[rows["against"] == against].drop_duplicates("label").set_index("label")

    def signature_tests(self, label: str, table: str = "comparisons") -> dict[str, pd.Series]:
        """A signature's comparisons with other models, by what they are `against`."""
        rows = self.rows(table).query("against != 'signature'")
        rows = rows.assign(other=self.labels(rows, OTHER))
        return {row["against"]: row for _, row in rows[rows["label"] == label].iterrows()}

    def rows(self, name: str) -> pd.DataFrame:
        """The task's rows of a shared table, labelled, in the order of the leaderboard."""
        return self._labelled(self._task_rows(name))

    def task_table(self, name: str, texts: Sequence[str] = (), numbers: Sequence[str] = ()) -> pd.DataFrame:
        """The task's own file of that kind, labelled, in the order of the leaderboard."""
        return self._labelled(self.run.read(name, self.name, texts, numbers))

    def predictions(self, texts: Sequence[str], numbers: Sequence[str]) -> Predictions:
        """The test predictions, with the columns of the outcome kind."""
        table = self.task_table("predictions", texts, numbers)
        sizes = table.groupby("label")["split"].nunique().reindex(self.board["label"], fill_value=0).to_numpy()
        if table[["split", *numbers]].isna().any(axis=None) or (sizes < self.board["splits"]).any():
            raise self.run.damaged(f"predictions/{self.name}.tsv", "some of its rows or values are missing")
        return Predictions(
            self.record, table, self.leaders, resampled=True, breakdowns=self.breakdowns, rivals=self._rivals()
        )

    @cached_property
    def breakdowns(self) -> Breakdowns:
        """Those of the first of the leaders."""

        def first_rows(name: str) -> pd.DataFrame:
            table = self.task_table(name)
            return table[table["label"].isin(self.leaders[:1])]

        return Breakdowns.read(self.record, first_rows)

    def _rivals(self) -> dict[str, str]:
        is_clinical = [self.analyses[name].predictors == "clinical" for name in self.lineup["analysis"]]
        best = self.lineup.groupby(np.where(is_clinical, "clinical", "model"))["label"].first()
        if len(best) < 2:
            return {"model": self.leaders[0]}
        if self.leaders[0] == best["clinical"]:
            return best.to_dict()
        return {"model": self.leaders[0], "clinical": best["clinical"]}

    @cached_property
    def patients(self) -> pd.DataFrame:
        return self.run.read("patients", self.name)

    @cached_property
    def cohorts(self) -> pd.DataFrame:
        return self.task_table("cohorts")

    def labels(self, table: pd.DataFrame, columns: list[str] = NAME) -> list[str]:
        return _labels(table[columns], len(self.analyses) > 1)

    @cached_property
    def _comparisons(self) -> pd.DataFrame:
        rows = self.rows("comparisons")
        rows = rows[~rows["label"].isin(self.signatures["label"])]
        if (rows["against"] == "baseline").sum() != len(self.learners):
            raise self.run.damaged("comparisons.tsv", f"its rows for the task '{self.name}' do not match summary.tsv")
        return rows.assign(other=self.labels(rows, OTHER))

    def _task_rows(self, name: str) -> pd.DataFrame:
        table = self.run.table(name)
        rows, technical = table[table["task"] == self.name], self.record.technical
        return rows[rows["analysis"] != technical.analysis] if technical else rows  # it is on no leaderboard

    def _labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        return self.board[[*NAME, "label"]].merge(table, on=NAME)


@dataclass(frozen=True)
class TaskGroup:
    """Tasks that share a metric. Figures that suit one task or many take a group."""

    tasks: list[TaskView]

    @classmethod
    def by_metric(cls, tasks: list[TaskView]) -> list["TaskGroup"]:
        """Each metric that two or more tasks are judged by gives a group."""
        groups = tasks_by_metric({task.name: task.record for task in tasks}).values()
        return [cls([task for task in tasks if task.name in names]) for names in groups]

    @property
    def run(self) -> RunFolder:
        return self.tasks[0].run

    @property
    def metric(self) -> Metric:
        return self.tasks[0].metric

    @cached_property
    def standings(self) -> pd.DataFrame | None:
        """Its rows of mean_ranks.tsv, if the tasks have models in common."""
        return rows if len(rows := self.rows("mean_ranks")) else None

    @property
    def friedman(self) -> pd.DataFrame:
        """One row, or none if there are too few datasets or learners."""
        table = self.run.table("friedman")
        return table[table["metric"] == self.metric.name]

    def rows(self, name: str) -> pd.DataFrame:
        """Its rows of a table that spans tasks, with `label` and `other`."""
        table = self.run.table(name)
        rows = table[table["metric"] == self.metric.name]
        return rows.assign(label=self.labels(rows), other=self.labels(rows, OTHER))

    def labels(self, table: pd.DataFrame, columns: list[str] = NAME) -> list[str]:
        return _labels(table[columns], any(len(task.analyses) > 1 for task in self.tasks))


def _labels(names: pd.DataFrame, with_analysis: bool) -> list[str]:
    return [model_label(analysis, algorithm, ranker, with_analysis) for analysis, algorithm, ranker in names.to_numpy()]
