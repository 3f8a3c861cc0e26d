"""Scores broken down by time, by class and by subgroup, for a run's leading models and for a validation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from harness.numerics import defined_mean
from harness.outcomes.base import Outcome
from harness.outcomes.metric import Metric
from harness.results import intervals
from harness.results.columns import MODEL
from harness.results.diagnostics import of_kind
from harness.results.diagnostics.scorer import ESTIMATE, Scorer, stacked
from harness.results.standings import is_baseline
from harness.results.task_results import ModelResults, TaskResults
from harness.results.uncertainty import Uncertainty


def breakdown_tables(outcome: Outcome, scorer: Scorer, subgroups: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By their names. `subgroups` has a categorical column for each --subgroup, and a row for each sample."""
    tables = of_kind(outcome.kind).score_tables(outcome, scorer)
    parts = []
    for column, levels in subgroups.items():
        for level, rows in levels.groupby(levels, observed=True).indices.items():
            labels, subgroup = {"column": column, "level": level, "samples": len(rows)}, scorer.within(rows)
            parts += [
                (labels | {"metric": name}, subgroup.estimates(metric)) for name, metric in outcome.metrics.items()
            ]
    if parts:
        tables["subgroups"] = stacked(parts, ESTIMATE)
    return tables


class RunScorer(TaskResults):
    """A `Scorer` of some of a task's models. Each split is scored on those of its test samples that are in `rows`."""

    def __init__(self, task: TaskResults, models: Sequence[ModelResults], rows: np.ndarray | None = None) -> None:
        super().__init__(task.plan)
        self.folds, self.truths = task.folds, task.truths
        self.models = {(results.analysis, results.model): results for results in models}
        self._rows = np.arange(len(task.plan.outcome)) if rows is None else rows
        self._is_counted = np.isin(np.arange(len(task.plan.outcome)), self._rows)

    def weighted(
        self, metric: Metric, models: Sequence[ModelResults], split: int, weights: np.ndarray | None = None
    ) -> np.ndarray:
        counted = self._is_counted[self.folds[split].test, None] * (1.0 if weights is None else weights)
        scores = super().weighted(metric, models, split, counted)
        return scores[:, 0] if weights is None else scores

    def test_to_train(self, splits: int) -> float:
        """A subgroup has its share of each test set, while the models are trained on everyone."""
        return super().test_to_train(splits) * float(self._is_counted.mean())

    def values(self, **metrics: Metric) -> pd.DataFrame:
        models, table = list(self.models.values()), self._names()
        for name, metric in metrics.items():
            scores = np.full((len(models), len(self.folds)), np.nan)
            for split in self.folds:
                places = [place for place, results in enumerate(models) if split in results.packed]
                scores[places, split - 1] = self.weighted(metric, [models[place] for place in places], split)
            table[name] = defined_mean(scores, axis=1)
        return table

    def estimates(self, metric: Metric) -> pd.DataFrame:
        models, uncertainty = list(self.models.values()), self._uncertainty
        scores, bounds = uncertainty.scores(metric, models), uncertainty.bounds(metric, self._rows)
        units = len(np.unique(uncertainty.units[self._rows]))
        scores = replace(scores, dof=np.minimum(scores.dof, max(units - 1, 1)))
        # The baseline's score does not depend on the sample size: its AUROC is always 0.5.
        low, high = np.where(
            [is_baseline(results) for results in models],
            intervals.interval(scores, replace(bounds, effective_size=None)),
            intervals.interval(scores, bounds),
        )
        splits = [split for split, fold in self.folds.items() if self._is_counted[fold.test].any()]
        if self.plan.resampler.cohorts is not None and len(splits) == 1:  # the subgroup lies within one cohort
            low, high = intervals.with_wilson(*uncertainty.within_split(metric, splits[0]), bounds)
        return self._names().assign(value=scores.mean, ci_low=low, ci_high=high)

    def within(self, rows: np.ndarray) -> "RunScorer":
        return RunScorer(self, list(self.models.values()), rows)

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        return Uncertainty(self)

    def _names(self) -> pd.DataFrame:
        return pd.DataFrame([results.name for results in self.models.values()], columns=MODEL)
