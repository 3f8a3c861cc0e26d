"""What the outer fits of one task came to, model by model."""

from dataclasses import dataclass, field

import numpy as np

from harness.data.task import ClassOutcome
from harness.engine.planning.candidates import Model
from harness.engine.planning.plan import AnalysisPlan, TaskPlan
from harness.engine.planning.resampling import Fold
from harness.engine.split import Split
from harness.engine.storing.entries import Fit
from harness.engine.storing.store import Store
from harness.errors import MachineError
from harness.evaluation.metrics import METRICS, Metric
from harness.evaluation.predictions import Prediction


@dataclass(eq=False)
class ModelResults:
    name: tuple[str, str, str, str]  # the columns `tables.MODEL`
    analysis: AnalysisPlan
    model: Model
    fits: dict[int, Fit] = field(default_factory=dict)  # by split: those that succeeded, with their predictions
    failed: int = 0

    def scores(self, metric: str) -> np.ndarray:
        """One for each split of the analysis; NaN where the fit failed or the metric is undefined."""
        splits = range(1, self.analysis.splits + 1)
        return np.array([self.fits[split].scores[metric] if split in self.fits else np.nan for split in splits])

    def prediction(self, split: int) -> Prediction:
        prediction = self.fits[split].prediction
        assert prediction is not None
        return prediction


class TaskResults:
    def __init__(self, plan: TaskPlan) -> None:
        self.plan = plan
        self.folds: dict[int, Fold] = {}
        self.times: dict[int, np.ndarray] = {}  # survival only: each split's time grid
        self.models = {
            (analysis, model): ModelResults((plan.name, analysis.name, model.algorithm, model.ranker), analysis, model)
            for analysis in plan.analyses
            for model in analysis.models
        }

    def add(self, split: Split) -> None:
        self.folds[split.number] = split.outer
        if split.times is not None:
            self.times[split.number] = split.times
        for analysis, model in split.models:
            candidate, results = split.choice(analysis, model), self.models[analysis, model]
            fit = present(split.result(split.outer, analysis, candidate)) if candidate else None
            if fit and fit.ok:
                results.fits[split.number] = fit
            else:
                results.failed += 1

    @property
    def metric(self) -> Metric:
        """What the task's models are ordered and compared by."""
        return self.plan.analyses[0].metric

    def metric_range(self, name: str) -> tuple[float, float]:
        outcome = self.plan.outcome
        two_classes = isinstance(outcome, ClassOutcome) and len(outcome.labels) == 2
        return METRICS[name].low, 1.0 if name == "brier" and two_classes else METRICS[name].high

    def test_to_train(self, splits: int) -> float:
        """The ratio of sizes over the first splits, which the corrected interval needs."""
        folds = [self.folds[number] for number in range(1, splits + 1)]
        return sum(len(fold.test) for fold in folds) / sum(len(fold.train) for fold in folds)


def stored_split(plan: TaskPlan, number: int, store: Store, with_arrays: bool = True) -> Split:
    split = Split(plan, number)
    split.fits = store.read(split.partition, with_arrays)
    return split


def present(fit: Fit | None) -> Fit:
    if fit is None:
        raise MachineError("A finished fit has gone from the store.", "Run the same command to compute it again.")
    return fit
