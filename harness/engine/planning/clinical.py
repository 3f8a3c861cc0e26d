"""Naming covariates asks whether the genes add anything to them, so such a run also fits a clinical-only model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from harness.options import Analysis, Study

if TYPE_CHECKING:
    from harness.engine.planning.plan import AnalysisPlan, TaskPlan

# A plain logistic, Cox or linear model, which is what a clinician would fit.
_CLINICAL = Analysis(name="clinical", predictors=("clinical",), algorithms=("native/glm",))


def clinical_analysis(study: Study, analyses: Sequence["AnalysisPlan"]) -> Analysis | None:
    """The analysis to add to a task's, unless the user has chosen the predictors or has such an analysis already."""
    asking = [own for own in analyses if own.predictors == "both" and not own.options.predictors and own.models[1:]]
    is_taken = any(name.casefold() == _CLINICAL.name for name in study.analyses)
    if not asking or is_taken or any(own.predictors == "clinical" for own in analyses):
        return None
    return replace(_CLINICAL, metric=analyses[0].options.metric, iterations=max(own.iterations for own in asking))


def companion_analysis(analysis: Analysis) -> Analysis:
    """The clinical-only model that is saved beside a final model. It sets its threshold by the same rule."""
    return replace(_CLINICAL, sensitivity=analysis.sensitivity, specificity=analysis.specificity)


def with_clinical(study: Study, tasks: Sequence["TaskPlan"]) -> Study:
    """The study with the analysis that was added to any of its tasks, so that `study.yaml` lists all that ran."""
    added = [own.options for task in tasks for own in task.analyses if own.name not in study.analyses]
    return replace(study, analyses=study.analyses | {own.name: replace(own, iterations=None) for own in added})
