"""Paired differences between the models of a task, on the splits that both have."""

from collections.abc import Iterator

import pandas as pd

from harness.options import BASELINE
from harness.outcomes.metric import Metric
from harness.results.paired import Pair, paired_table
from harness.results.standings import Standings, distinct_models
from harness.results.task_results import ModelResults
from harness.results.uncertainty import Uncertainty


def comparison_table(
    uncertainty: Uncertainty, standings: Standings, control: str, metric: Metric | None = None
) -> pd.DataFrame:
    """Each model against the baseline, the control, the winner and the best clinical-only model.

    The task's metric picks those two, whichever `metric` they are compared on.
    """
    baseline, *learners = models = distinct_models(uncertainty.task)
    clinical = Standings.among((model for model in learners if _is_clinical(model)), uncertainty.task.metric)
    pairs = {
        BASELINE: [(model, baseline) for model in learners],
        "control": list(_with_controls(learners, control)),
        "best": [(model, best) for best in standings.models[:1] for model in models if model is not best],
        "clinical": [(model, best) for best in clinical.models[:1] for model in learners if not _is_clinical(model)],
    }
    return paired_table(uncertainty, "against", pairs, metric)


def _with_controls(learners: list[ModelResults], control: str) -> Iterator[Pair]:
    """The control is a learner, or a ranker. A ranker is compared with the others behind the same learner."""
    controls = [model for model in learners if control in (model.model.algorithm, model.model.ranker)]
    for model in learners:
        suitable = [other for other in controls if other.model.algorithm in (control, model.model.algorithm)]
        if suitable and model not in controls:
            yield model, most_alike(model, suitable)


def most_alike(model: ModelResults, others: list[ModelResults]) -> ModelResults:
    """The other in the model's own analysis, and with its ranker or else with none, as far as the study has one."""
    ranker = model.model.ranker
    return max(
        others,
        key=lambda other: (other.analysis is model.analysis, other.model.ranker == ranker, not other.model.ranker),
    )


def _is_clinical(model: ModelResults) -> bool:
    return model.analysis.predictors == "clinical"
