"""The outer predictions of one task, model by model, and their scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from harness.engine.planning.candidates import Model
from harness.engine.planning.plan import AnalysisPlan, TaskPlan
from harness.engine.planning.resampling import Fold
from harness.engine.split import Split
from harness.engine.storing.entries import Entry, LearnerFit
from harness.engine.storing.store import Store
from harness.errors import MachineError
from harness.outcomes.base import Arrays, Outcome, Prediction
from harness.outcomes.metric import Metric

_SAMPLES_AT_ONCE = 20_000


@dataclass(eq=False)
class ModelResults:
    task: "TaskResults"
    analysis: AnalysisPlan
    model: Model
    packed: dict[int, Arrays] = field(default_factory=dict)  # the predictions of the splits that succeeded
    failed: int = 0
    # By split: what its decision rule achieved.
    operating_points: dict[int, dict[str, float]] = field(default_factory=dict)

    @property
    def name(self) -> tuple[str, str, str, str]:
        """The columns `columns.MODEL`."""
        return self.task.plan.name, self.analysis.name, self.model.algorithm, self.model.ranker

    def scores(self, metric: str) -> np.ndarray:
        """One for each split of the analysis; NaN where the fit failed or the metric is undefined."""
        return self.task.scores(metric)[self][: self.analysis.splits]

    def prediction(self, split: int) -> Prediction:
        return self.task.plan.outcome.prediction_type.unpacked(self.packed[split])


class TaskResults:
    def __init__(self, plan: TaskPlan) -> None:
        self.plan = plan
        self.folds: dict[int, Fold] = {}
        self.truths: dict[int, Outcome] = {}
        self.models = {
            (analysis, model): ModelResults(self, analysis, model)
            for analysis in plan.analyses
            for model in analysis.models
        }
        self._scores: dict[str, dict[ModelResults, np.ndarray]] = {}

    def add(self, split: Split) -> None:
        self.folds[split.number], self.truths[split.number] = split.outer, split.truth(split.outer)
        for analysis, model in split.models:
            choice, results = split.choice(analysis, model), self.models[analysis, model]
            entries = [present(split.result(split.outer, analysis, candidate)) for candidate in choice]
            if len(entries) == 1 and not model.needs_held_out and isinstance(entries[0], LearnerFit):
                results.packed[split.number] = entries[0].arrays
            elif prediction := split.prediction(split.outer, analysis, choice):
                if model.needs_held_out:
                    trained_on = split.outcome.take(split.outer.train)
                    decision = trained_on.decision(analysis.options, split.held_out(analysis, choice))
                    prediction = trained_on.decided(prediction, decision)
                    truth = self.truths[split.number]
                    results.operating_points[split.number] = truth.operating_point(prediction, decision)
                results.packed[split.number] = prediction.packed()
            else:
                results.failed += 1

    def scores(self, metric: str) -> dict[ModelResults, np.ndarray]:
        """Every model's score on every split, computed from the stored predictions when first asked for."""
        if metric not in self._scores:
            models = list(self.models.values())
            scores = np.full((len(models), len(self.plan.splits)), np.nan)
            for split, truth in self.truths.items():
                rows = [row for row, model in enumerate(models) if split in model.packed]
                scores[rows, split - 1] = self.weighted(truth.metrics[metric], [models[row] for row in rows], split)
            self.keep_scores(metric, scores)
        return self._scores[metric]

    def keep_scores(self, metric: str, scores: np.ndarray) -> None:
        """From models x splits. The jackknife finds them on its way, which saves computing them again."""
        self._scores[metric] = dict(zip(self.models.values(), scores.copy(), strict=True))

    def weighted(
        self, metric: Metric, models: Sequence[ModelResults], split: int, weights: np.ndarray | None = None
    ) -> np.ndarray:
        """The models' scores on one split; with weights for its test samples, models x draws."""
        # Unpacked survival curves are large, so only a few models' exist at a time.
        step = max(_SAMPLES_AT_ONCE // len(self.truths[split]), 1)
        parts = (
            [model.prediction(split) for model in models[start : start + step]] for start in range(0, len(models), step)
        )
        return np.concatenate([self.truths[split].scores(metric, part, weights) for part in parts])

    @property
    def metric(self) -> Metric:
        """What the task's models are ordered and compared by."""
        return self.plan.analyses[0].metric

    def test_to_train(self, splits: int) -> float:
        """The ratio of sizes over the first splits, which intervals need."""
        folds = [self.folds[number] for number in range(1, splits + 1)]
        return sum(len(fold.test) for fold in folds) / sum(len(fold.train) for fold in folds)


def stored_split(plan: TaskPlan, number: int, store: Store, with_rankings: bool = True) -> Split:
    split = Split(plan, number)
    split.entries = store.read(split.partition, with_rankings)
    return split


def stored_results(plan: TaskPlan, store: Store) -> TaskResults:
    results = TaskResults(plan)
    for number in plan.splits:
        results.add(stored_split(plan, number, store, with_rankings=False))
    return results


def present(entry: Entry | None) -> Entry:
    if entry is None:
        raise MachineError("A finished fit has gone from the store.", "Run the same command to compute it again.")
    return entry
