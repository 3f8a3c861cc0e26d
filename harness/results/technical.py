"""Whether batch, depth or gaps alone do as well as the best model, which then has no claim to a win."""

from dataclasses import dataclass

import pandas as pd

from harness.engine.planning.added import UNMARKED
from harness.engine.planning.analysis_plan import Role
from harness.preprocessing.substituting import Substitute
from harness.results.intervals import LEVEL
from harness.results.paired import paired_table, paired_tests
from harness.results.record import TechnicalRecord
from harness.results.scores import summary_table
from harness.results.significance import BETTER, NOT_SHOWN
from harness.results.standings import Standings, distinct_models
from harness.results.task_results import ModelResults
from harness.results.uncertainty import Uncertainty

_CLAIMS = ("beats_baseline", "recommended_beats_baseline", "secondary_beats_baseline")  # columns of winner.tsv


@dataclass(frozen=True, eq=False)
class Confounding:
    record: TechnicalRecord
    summary: pd.DataFrame  # the technical model's rows of summary.tsv
    comparisons: pd.DataFrame  # each model of genes against it
    covariates_win: bool  # whether the covariates, which it holds too, beat the baseline by themselves

    def without_claims(self, winner: pd.DataFrame) -> pd.DataFrame:
        return winner if self.covariates_win else winner.replace({claim: {"yes": NOT_SHOWN} for claim in _CLAIMS})


def find_confounding(uncertainty: Uncertainty) -> Confounding | None:
    """None unless the technical model beats chance, and the best model has genes and is not shown to beat it."""
    task = uncertainty.task
    baseline, *models = distinct_models(task)
    technical = next((model for model in models if model.analysis.role == Role.TECHNICAL), None)
    ranked = Standings.among((model for model in models if model.analysis.role == Role.CONTENDER), task.metric).models
    if not technical or not ranked or ranked[0].analysis.predictors == "clinical":
        return None
    # Tests of discrimination have the most power, and do not ask that the technical model be well calibrated.
    metric = task.plan.outcome.metrics[task.metric.chance_metric or task.metric.name]

    def beats(model: ModelResults, other: ModelResults) -> bool:
        return paired_tests(uncertainty, [(model, other)], metric)["verdict"].item() == BETTER

    step = technical.analysis.pipeline.steps[0]
    assert isinstance(step, Substitute)
    clinical = [model for model in ranked if model.analysis.predictors == "clinical" and step.keeps_covariates]
    reference = clinical[0] if clinical else baseline
    if not beats(technical, reference):
        return None
    if any(beats(model, reference) for model in models if model.analysis.name == UNMARKED):
        return None  # the assays that show no trace of the technical variables earn the win by themselves
    pairs = [(model, technical) for model in ranked if model.analysis.predictors != "clinical"]
    comparisons = paired_table(uncertainty, "against", {Role.TECHNICAL.value: pairs}, metric)
    # Only a lead is of interest here, so the test is one-sided.
    if metric.sign * comparisons["difference"].iloc[0] > 0 and comparisons["p_adjusted"].iloc[0] < 2 * LEVEL:
        return None
    return Confounding(
        record=TechnicalRecord(
            analysis=technical.analysis.name, variables=list(step.variables), with_covariates=step.keeps_covariates
        ),
        summary=summary_table(uncertainty, [technical]),
        comparisons=comparisons,
        covariates_win=bool(clinical) and beats(clinical[0], baseline),
    )
