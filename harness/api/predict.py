"""`harness predict`: apply a saved model to a new cohort, and score it if outcomes are there."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness.api.output import OutputFolder
from harness.api.setup import Setup, set_up
from harness.data.missing import require_assays
from harness.engine.executing.inputs import write_features
from harness.errors import FitError, InputError
from harness.model.cohort import PredictOptions, model_input
from harness.model.contributions import contributions_table, normalized_table
from harness.model.folder import FITTED, SavedModel, fingerprints, key_columns, read_model
from harness.model.standalone import learner_inputs
from harness.model.transfer import predict_cohort
from harness.model.validation import Scored, cohort_record, prediction_record, predictions_table, trained_outcome
from harness.option_types import as_list, as_path
from harness.options import NO_BATCH, TaskSpec, with_keywords
from harness.outcomes.base import Prediction
from harness.outcomes.flags import OutcomeFlags
from harness.outcomes.survival.time_points import conversion, unit_in_names
from harness.preprocessing.pipeline import Predictors
from harness.progress import Progress, Recorder
from harness.results.tables import append_table
from harness.tasks.assays import unique_labels
from harness.tasks.load import load_cohort
from harness.tasks.task import Cohort
from harness.workers import calls
from harness.workers.failure import FitFailure
from harness.workers.packages import pool_as_recorded

_REPORTED_FEATURES, _REPORTED_FOR_A_CLASS = 20, 5


@dataclass(frozen=True, eq=False)
class Predicted:
    predictions: pd.DataFrame
    scores: pd.DataFrame | None  # None without outcomes
    curves: pd.DataFrame | None  # survival only: sample, time, survival


@with_keywords("predict")
def predict(
    model: str | Path | SavedModel,
    *,
    output_dir: str | Path | None = None,
    allow_missing_genes: bool = False,
    allow_scale_change: bool = False,
    align: bool = False,
    write_normalized: bool = False,
    report: bool = True,
    progress: Progress | None = None,
    **options: Any,
) -> Predicted:
    """Outcome columns and `log2` are those of training, unless the options name others."""
    progress = Recorder(progress)
    saved = read_model(as_path(model, "model"))
    if options.get("data") is None and options.get("clinical") is None:
        raise InputError("There are no samples to predict.", "Name their file with --data.")
    setup = set_up(None, options, progress)
    output = OutputFolder(output_dir, "prediction") if output_dir else None
    [given] = setup.study.tasks.values()
    spec, members = _cohort_spec(saved, given, options.get("log2")), saved.members or (saved,)
    cohort = load_cohort(spec, [gene for member in members for gene in member.genes["feature"]])
    if not given.missing:
        require_assays(
            spec.missing, [assay.name for assay in members[0].assays], [assay.name for assay in cohort.assays]
        )
    for notice in cohort.notices:
        progress.notice(notice)
    if given.aligns_column and cohort.batches is None:
        raise InputError(f"There is no column {given.batch!r} (--batch).", "Check its name, or use --align.")
    predict_options = PredictOptions(
        missing_genes=allow_missing_genes,
        scale_change=allow_scale_change,
        align=align or given.aligns_column,
        no_batches=given.batch == NO_BATCH,
    )
    outcome_flags, decision = OutcomeFlags.of(spec), saved.details.decision
    trained = trained_outcome(saved, outcome_flags, progress)
    predicted = predict_cohort(
        saved, cohort, predict_options, partial(_ask_worker, setup=setup, progress=progress), progress
    )
    prediction, inputs, called = predicted.prediction, predicted.inputs, np.flatnonzero(predicted.called)

    scored = Scored.of(trained, predicted.scorable(cohort), prediction, progress)
    in_training = np.isin(fingerprints(cohort.samples, inputs[0].predictors.values), saved.details.fingerprints)
    if scored and (seen := in_training[scored.rows].sum()):
        progress.warning(
            f"{seen:,} of the {len(scored.rows):,} scored samples trained this model, so its scores flatter it."
        )
    results = trained.prediction_columns(prediction) | trained.decision_columns(prediction, decision)
    tables = {
        "predictions": predictions_table(trained, cohort, prediction, scored).assign(**predicted.columns(results)),
        **trained.prediction_tables([cohort.samples[row] for row in called], prediction.take(called)),
        "shift": pd.concat([model_inputs.shift for model_inputs in inputs]).drop_duplicates(key_columns(saved.genes)),
    }
    if (saved.folder / "importance.tsv").exists():  # a model of format 1 has none
        tables["importance"] = _leading_features(saved.table("importance"))
    if output and (saved.folder / "coefficients.tsv").exists():
        tables["contributions"] = contributions_table(saved, inputs[0].predictors, tables["predictions"], called)
    if write_normalized:
        tables["normalized"] = normalized_table(members[0], inputs[0].predictors, cohort.samples)
    if output:
        described = cohort_record(trained, outcome_flags, cohort, scored, predicted)
        record = prediction_record(saved, described, setup.runtime.name, progress)
        # The predictions are safe on disk before anything is scored or drawn.
        with output.locked(), output.publishing(progress) as staging:
            _write(tables, staging)
            (staging / "prediction.json").write_text(record.json_text(), "utf-8")
    scores = scored.tables(saved, _clinical_prediction(saved, cohort, setup, progress)) if scored else {}
    if output:
        with output.locked(), output.publishing(progress, whole=False) as staging:
            _write(scores, staging)
        if report:
            from harness.api.report import report as make_report

            make_report(output.path, progress, figure_format=setup.study.figure_format)
    return Predicted(tables["predictions"], scores.get("scores"), tables.get("curves"))


def _leading_features(importance: pd.DataFrame) -> pd.DataFrame:
    """With several classes, the markers of a few would fill the list, so each class gets some."""
    is_marker = (importance.groupby("direction").cumcount() < _REPORTED_FOR_A_CLASS) & (importance["importance"] > 0)
    return importance[(importance.index < _REPORTED_FEATURES) | is_marker]


def _clinical_prediction(model: SavedModel, cohort: Cohort, setup: Setup, progress: Progress) -> Prediction | None:
    if not (companion := model.companion):
        return None
    # The covariates have been checked, and any warning given, for the model itself.
    model_inputs = model_input(companion, cohort, PredictOptions(scale_change=True), Progress())
    prediction = _ask_worker(companion, model_inputs.predictors, setup, progress)
    return companion.outcome.decided(prediction, companion.details.decision)


def _write(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    for name, table in tables.items():
        flags = {column: np.where(table[column], "true", "false") for column in table.select_dtypes(bool)}
        append_table(folder / f"{name}.tsv", table.assign(**flags))


def _cohort_spec(model: SavedModel, given: TaskSpec, log2: bool | None) -> TaskSpec:
    """The options for reading the new cohort: those that were given, and otherwise those of training."""
    trained = model.details.input
    if (given.target and trained.event and not trained.horizon) or (given.event and not trained.event):
        raise InputError(
            f"The model predicts a {model.details.outcome['kind']} outcome, but these flags name the other kind.",
            "Name classes or numbers with --target, and survival with --time and --event.",
        )
    if not given.target:
        trained_unit = trained.time_unit or unit_in_names(trained.time)
        unit = given.time_unit or (None if list(given.time) == trained.time else unit_in_names(given.time))
        given = replace(
            given,
            target=trained.target,
            time=given.time or tuple(trained.time),
            event=given.event or trained.event,
            # Another column may code its events in another way.
            event_value=given.event_value or (() if given.event else tuple(as_list(trained.event_value))),
            time_unit=unit or trained_unit,
            horizon=trained.horizon and trained.horizon * conversion(trained_unit, unit),
        )
    return replace(
        given,
        outcome=None if trained.event else model.details.outcome["kind"],
        log2=trained.log2 if log2 is None else log2,
        batch=given.batch or trained.batch,
        group=given.group or trained.group,
        measure=given.measure or trained.measure,
        id_column=given.id_column or tuple(trained.id_column),
        missing=tuple(dict.fromkeys((*trained.missing, *given.missing))),
        keep_flagged=given.keep_flagged or trained.keep_flagged,
        covariates=tuple(coding.name for coding in model.details.covariates),
        categorical=tuple(coding.name for coding in model.details.covariates if coding.levels),
    )


def _ask_worker(model: SavedModel, data: Predictors, setup: Setup, progress: Progress) -> Prediction:
    recorded = model.details.packages
    opening = pool_as_recorded(setup.runtime, model.algorithm(), recorded, setup.limits, setup.scratch, progress)
    try:
        with opening as (pool, algorithm), pool.exchange.files() as files:
            labels = unique_labels(model.features) if algorithm.feature_names else None
            test = write_features(files, learner_inputs(data, model.details.sparse), labels)
            return calls.predict_saved(pool, algorithm, model.folder / FITTED, model.outcome, test)
    except FitFailure as failure:
        raise FitError(failure.report(f"The model in {model.folder}")) from None
