"""A saved model on a new cohort: the tables and the record that `harness predict` writes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from harness import __version__
from harness.model.folder import SavedModel
from harness.model.prediction_record import CohortRecord, PredictionRecord
from harness.options import TaskSpec
from harness.outcomes.base import Outcome, Prediction
from harness.progress import Progress, Recorder
from harness.results.characteristics import patients_table
from harness.results.columns import PREDICTION_TABLES
from harness.results.intervals import Bounds, with_wilson
from harness.results.recording import algorithm_records
from harness.results.uncertainty import trials_worth
from harness.tasks.task import Cohort

_RESAMPLES = 1000
_RESAMPLES_AT_ONCE = 100


@dataclass(frozen=True, eq=False)
class Scored:
    """The samples of a cohort that have an outcome which the model knows."""

    rows: np.ndarray
    truth: Outcome
    prediction: Prediction
    groups: np.ndarray | None
    covariates: pd.DataFrame

    @classmethod
    def of(cls, trained: Outcome, cohort: Cohort, prediction: Prediction, progress: Progress) -> "Scored | None":
        if not cohort.outcome:
            return None
        truth, prediction, known = trained.validation(cohort.outcome, prediction.take(cohort.scored), progress)
        rows = cohort.scored[known]
        groups = None if cohort.groups is None else cohort.groups[rows]
        return cls(rows, truth, prediction, groups, cohort.covariates.iloc[rows]) if len(rows) else None

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "scores": score_table(self.truth, self.prediction, self.groups),
            "patients": patients_table(self.truth, self.covariates, self.groups, None),
        }


def predictions_table(trained: Outcome, cohort: Cohort, prediction: Prediction, scored: Scored | None) -> pd.DataFrame:
    table = pd.DataFrame({"sample": cohort.samples} | ({} if cohort.groups is None else {"group": cohort.groups}))
    if scored:
        table = table.join(pd.DataFrame(scored.truth.truth_columns(), index=scored.rows).convert_dtypes())
    return table.assign(**trained.prediction_columns(prediction))


def score_table(truth: Outcome, prediction: Prediction, groups: np.ndarray | None) -> pd.DataFrame:
    """Percentile intervals from drawing samples, or whole groups. The baseline knows this cohort's outcomes."""
    unit = np.arange(len(truth)) if groups is None else np.unique(groups, return_inverse=True)[1]
    units, random, resampled = unit.max() + 1, np.random.RandomState(1), []
    for _ in range(_RESAMPLES // _RESAMPLES_AT_ONCE):
        draws = random.randint(units, size=(_RESAMPLES_AT_ONCE, units))
        weights = np.column_stack([np.bincount(draw, minlength=units) for draw in draws])[unit].astype(float)
        scores = {name: truth.scores(metric, [prediction], weights)[0] for name, metric in truth.metrics.items()}
        resampled.append(pd.DataFrame(scores))
    percentiles = pd.concat(resampled).quantile([0.025, 0.975]) * (1 if units > 1 else np.nan)
    rows, worth, baseline = [], trials_worth(unit, truth.strata), truth.baseline(len(truth))
    for name, metric in truth.metrics.items():
        bounds = Bounds(*truth.metric_range(metric), metric.trials(truth, worth) if metric.trials else None)
        value = truth.score(name, prediction)
        low, high = percentiles[name].to_numpy()
        low, high = with_wilson(np.array(value), low, high, bounds)
        rows.append((name, value, float(low), float(high), len(truth), truth.score(name, baseline)))
    return PREDICTION_TABLES["scores"].of_rows(rows)


def cohort_record(kind: str, spec: TaskSpec, cohort: Cohort, scored: Scored | None, aligned: bool) -> CohortRecord:
    return CohortRecord(
        outcome=kind,
        samples=len(cohort.samples),
        scored=len(scored.rows) if scored else 0,
        aligned=aligned,
        groups=None if cohort.groups is None else len(set(cohort.groups)),
        covariates=list(spec.covariates),
        target=spec.target,
        time=list(spec.time),
        event=spec.event,
        horizon=spec.horizon,
        **(scored.truth.record([scored.truth]) if scored else {}),
    )


def prediction_record(model: SavedModel, cohort: CohortRecord, runtime: str, said: Recorder) -> PredictionRecord:
    members = model.members or (model,)
    sentences = (step.sentence for member in members for step, _ in member.pipeline.steps if step.sentence)
    return PredictionRecord(
        harness_version=__version__,
        runtime=runtime,
        notices=said.notices,
        warnings=said.warnings,
        resamples=_RESAMPLES,
        algorithms=algorithm_records(member.algorithm() for member in members),
        preprocessing=list(dict.fromkeys(sentences)),
        cohort=cohort,
        model=model.record,
    )
