"""Which of a task's models is best, chosen as fairly as the splits allow."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from harness.numerics import defined_mean
from harness.options import BASELINE
from harness.outcomes.metric import Metric
from harness.results.task_results import ModelResults, TaskResults


@dataclass(frozen=True)
class Standings:
    """Models that finished every split and have a score, best first, judged on the splits that they all have."""

    models: list[ModelResults]
    scores: list[float]
    splits: int

    @classmethod
    def among(cls, models: Iterable[ModelResults], metric: Metric) -> "Standings":
        complete = [model for model in models if not model.failed]
        splits = min((model.analysis.splits for model in complete), default=0)
        scores = {model: float(defined_mean(model.scores(metric.name)[:splits])) for model in complete}
        scored = [model for model in complete if not np.isnan(scores[model])]
        order = sorted(scored, key=lambda model: -metric.sign * round(scores[model], 12))
        return cls(order, [scores[model] for model in order], splits)

    @property
    def learners(self) -> list[ModelResults]:
        return [model for model in self.models if not is_baseline(model)]


def distinct_models(task: TaskResults) -> list[ModelResults]:
    """Every analysis holds the same baseline. It comes first here, and once, with the most splits.

    Signatures are left out: they are there to be compared with, and do not compete.
    """
    models = [model for model in task.models.values() if not model.analysis.signature]
    baseline = max((model for model in models if is_baseline(model)), key=lambda model: model.analysis.splits)
    return [baseline, *(model for model in models if not is_baseline(model))]


def is_baseline(model: ModelResults) -> bool:
    return model.model.algorithm == BASELINE
