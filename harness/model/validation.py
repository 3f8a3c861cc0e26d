"""A saved model on a new cohort: the tables and the record that `harness predict` writes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from harness import __version__
from harness.data.read_log import ReadLog
from harness.model.added_value import adjusted_table, comparison_table
from harness.model.folder import SavedModel
from harness.model.prediction_record import CohortRecord, PredictionRecord
from harness.model.transfer import CohortPrediction
from harness.outcomes import KINDS
from harness.outcomes.base import Outcome, Prediction
from harness.outcomes.flags import OutcomeFlags
from harness.outcomes.survival.time_options import unit_of
from harness.progress import Progress, Recorder
from harness.results.bootstrap import RESAMPLES, CohortScorer
from harness.results.breakdowns import breakdown_tables
from harness.results.characteristics import patients_table
from harness.results.columns import PREDICTION_TABLES
from harness.results.recording import algorithm_records
from harness.tasks.task import Cohort


def trained_outcome(model: SavedModel, flags: OutcomeFlags, progress: Progress) -> Outcome:
    """The model's outcome, as the options for a new cohort ask for it to be reported."""
    log = ReadLog()
    outcome = KINDS[model.outcome.kind].for_cohort(model.outcome, flags, log)
    for notice in log.notices:
        progress.notice(notice)
    return outcome


@dataclass(frozen=True, eq=False)
class Scored:
    """The samples of a cohort that have an outcome which the model knows."""

    cohort: Cohort
    rows: np.ndarray
    truth: Outcome
    prediction: Prediction

    @classmethod
    def of(cls, trained: Outcome, cohort: Cohort, prediction: Prediction, progress: Progress) -> "Scored | None":
        if not cohort.outcome:
            return None
        truth, known = trained.as_truth(cohort.outcome, progress)
        rows = cohort.scored[known]
        return cls(cohort, rows, truth, prediction.take(rows)) if len(rows) else None

    def tables(self, model: SavedModel, clinical: Prediction | None) -> dict[str, pd.DataFrame]:
        """`clinical` is the prediction of the model's companion for the whole cohort."""
        cohort, rows = self.cohort, self.rows
        groups = None if cohort.groups is None else cohort.groups[rows]
        scorer, covariates = CohortScorer(self.truth, self.prediction, groups), cohort.covariates.iloc[rows]
        training = model.table("patients") if (model.folder / "patients.tsv").exists() else None
        tables = {
            "scores": score_table(scorer),
            "patients": patients_table(self.truth, covariates, groups, training=training),
            **breakdown_tables(self.truth, scorer, cohort.subgroups.reindex(rows)),
        }
        if clinical:
            tables["clinical_predictions"] = predictions_table(self.truth, cohort, clinical, self)
            tables["comparisons"] = comparison_table(scorer, clinical.take(rows))
        if model.details.covariates and len(model.genes):
            references = {coding.name: str(coding.fill) for coding in model.details.covariates}
            if (adjusted := adjusted_table(self.truth, self.prediction, covariates, references)) is not None:
                tables["adjusted"] = adjusted
        return tables


def predictions_table(trained: Outcome, cohort: Cohort, prediction: Prediction, scored: Scored | None) -> pd.DataFrame:
    table = pd.DataFrame({"sample": cohort.samples} | ({} if cohort.groups is None else {"group": cohort.groups}))
    if scored:
        table = table.join(pd.DataFrame(scored.truth.truth_columns(), index=scored.rows).convert_dtypes())
    return table.assign(**trained.prediction_columns(prediction))


def score_table(scorer: CohortScorer) -> pd.DataFrame:
    """Each metric with its interval, beside the baseline's score. The baseline is fitted on this cohort's outcomes."""
    truth = scorer.truth
    baseline = truth.baseline(len(truth))
    return PREDICTION_TABLES["scores"].of_rows(
        (name, *scorer.estimates(metric).iloc[0], len(truth), truth.score(name, baseline))
        for name, metric in truth.metrics.items()
    )


def cohort_record(
    trained: Outcome, flags: OutcomeFlags, cohort: Cohort, scored: Scored | None, predicted: CohortPrediction
) -> CohortRecord:
    mix = predicted.class_mix
    return CohortRecord(
        outcome=trained.kind,
        samples=len(cohort.samples),
        scored=len(scored.rows) if scored else 0,
        aligned=predicted.is_aligned,
        class_mix=None if mix is None else dict(zip(trained.saved()["classes"], mix.round(3).tolist(), strict=True)),
        groups=None if cohort.groups is None else len(set(cohort.groups)),
        covariates=list(cohort.covariates),
        target=flags.target,
        time=list(flags.time),
        event=flags.event,
        horizon=flags.horizon,
        **{"time_unit": unit_of(flags), **(scored.truth.record([scored.truth]) if scored else {})},
    )


def prediction_record(model: SavedModel, cohort: CohortRecord, runtime: str, recorder: Recorder) -> PredictionRecord:
    members = model.members or (model,)
    sentences = (sentence for member in members for sentence in member.details.preprocessing)
    return PredictionRecord(
        harness_version=__version__,
        runtime=runtime,
        notices=recorder.notices,
        warnings=recorder.warnings,
        resamples=RESAMPLES,
        algorithms=algorithm_records(member.algorithm() for member in members),
        preprocessing=list(dict.fromkeys(sentences)),
        cohort=cohort,
        model=model.details,
    )
