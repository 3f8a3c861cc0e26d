"""The intervals of a task's scores, and of the differences between its models. Every table takes them from here."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harness.digests import derive_seed
from harness.outcomes.metric import Metric
from harness.results import intervals
from harness.results.intervals import Bounds, Estimate
from harness.results.standings import is_baseline
from harness.results.task_results import ModelResults, TaskResults

_MOST_BLOCKS = 64  # of samples that the jackknife leaves out in turn


class Uncertainty:
    def __init__(self, task: TaskResults) -> None:
        self.task = task
        resampler = task.plan.resampler
        groups, strata = resampler.groups, task.plan.outcome.strata
        # A unit is a group, or without groups a sample: what is independent of the others.
        self.units = np.arange(len(strata)) if groups is None else np.unique(groups, return_inverse=True)[1]
        sizes = np.bincount(self.units)
        self._blocks = min(len(sizes), _MOST_BLOCKS)
        shuffled = np.random.RandomState(derive_seed(resampler.seed, "jackknife")).permutation(len(sizes))
        self._block = (shuffled % self._blocks)[self.units]
        self._counts = effective_counts(self.units, strata)
        self._tests_cohorts = resampler.cohorts is not None
        self._test_to_train = task.test_to_train(len(task.folds))
        self._row = {model: row for row, model in enumerate(task.models.values())}
        self._kept: dict[str, np.ndarray] = {}

    def bounds(self, metric: Metric, rows: np.ndarray | None = None) -> Bounds:
        outcome = self.task.plan.outcome
        rows = np.arange(len(outcome)) if rows is None else rows
        effective_size = (
            metric.effective_size(outcome.take(rows), self._counts[rows]) if metric.effective_size else None
        )
        return Bounds(*outcome.metric_range(metric), effective_size)

    def scores(self, metric: Metric, models: Sequence[ModelResults], splits: int | None = None) -> Estimate:
        """Each model's mean score, over the first splits if their number is given."""
        return self._estimate(self._jackknifed(metric)[self._rows(models), :splits])

    def intervals(self, metric: Metric, models: Sequence[ModelResults], scores: Estimate) -> np.ndarray:
        """The lower and the upper ends. The baseline gets no binomial interval, as its AUROC is always 0.5."""
        bounds = self.bounds(metric)
        of_baseline = intervals.interval(scores, replace(bounds, effective_size=None))
        return np.where([is_baseline(model) for model in models], of_baseline, intervals.interval(scores, bounds))

    def differences(self, metric: Metric, models: Sequence[ModelResults], others: Sequence[ModelResults]) -> Estimate:
        """Each model's score less its other's, on the splits where both have one.

        A lead over the baseline is as uncertain as the score itself, so only pairs of learners get `paired_estimate`.
        """
        first, second = (self._jackknifed(metric)[self._rows(side)] for side in (models, others))
        plain = self._estimate(first - second)
        of_learners = [not any(map(is_baseline, pair)) for pair in zip(models, others, strict=True)]
        if self._tests_cohorts or not any(of_learners):
            return plain
        paired = intervals.paired_estimate(first, second, self._test_to_train, self.units.max() + 1)
        return replace(
            plain,
            standard_error=np.where(of_learners, paired.standard_error, plain.standard_error),
            dof=np.where(of_learners, paired.dof, plain.dof),
        )

    def within_split(self, metric: Metric, split: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every model's score on one test set, and the ends of its interval."""
        test = self.task.folds[split].test
        draws = np.r_[0, 1 + np.unique(self._block[test])]
        score = intervals.jackknife(self._jackknifed(metric)[:, split - 1 : split, draws])
        return score.mean, *intervals.interval(score, self.bounds(metric, test))

    def _rows(self, models: Sequence[ModelResults]) -> list[int]:
        return [self._row[model] for model in models]

    def _estimate(self, scores: np.ndarray) -> Estimate:
        if self._tests_cohorts:
            return intervals.estimate_over_cohorts(scores)
        return intervals.estimate(scores, self._test_to_train, self.units.max() + 1)

    def _jackknifed(self, metric: Metric) -> np.ndarray:
        """Models x splits x (1 + blocks): each score, then the score without each block. NaN where there is none."""
        if metric.name not in self._kept:
            if not self._tests_cohorts:  # with many splits, there is no room to keep every metric
                needed = (self.task.metric.name, self.task.metric.chance_metric, self.task.metric.secondary_metric)
                self._kept = {name: kept for name, kept in self._kept.items() if name in needed}
            scores = np.full((len(self._row), len(self.task.folds), 1 + self._blocks), np.nan)
            for split, fold in self.task.folds.items():
                models = [model for model in self._row if split in model.packed]
                block, tested = self._block[fold.test], np.unique(self._block[fold.test])
                weights = np.c_[np.ones(len(block)), block[:, None] != tested]
                draws = np.zeros(1 + self._blocks, dtype=int)  # leaving out an untested block changes nothing
                draws[1 + tested] = 1 + np.arange(len(tested))
                scores[self._rows(models), split - 1] = self.task.weighted(metric, models, split, weights)[:, draws]
            self._kept[metric.name] = scores
            self.task.keep_scores(metric.name, scores[:, :, 0])
        return self._kept[metric.name]


def effective_counts(units: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """What each sample adds to the effective sample size. A group with one outcome may be copies, and counts once."""
    has_one_outcome = np.bincount(np.unique(np.c_[units, strata], axis=0)[:, 0]) == 1
    return np.where(has_one_outcome, 1 / np.bincount(units), 1)[units]
