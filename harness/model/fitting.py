"""Make the final model: fit what the inner loop chose on all samples, and save it with its decision rule."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from harness.engine.planning.added import PANEL
from harness.engine.planning.candidates import Model
from harness.engine.planning.plan import AnalysisPlan
from harness.engine.split import Choice, LearnerJob, Split
from harness.engine.storing.entries import Failure
from harness.errors import FitError, InputError
from harness.model.folder import MEMBERS, SavedModel, key_columns, write_model
from harness.model.formula import Formula, formula_of
from harness.model.member import FinalFit, fit_candidate
from harness.model.performance import result_percentiles
from harness.model.record import MemberRecord
from harness.preprocessing.pipeline import FittedPipeline
from harness.progress import Recorder
from harness.results import history
from harness.results.characteristics import patients_table
from harness.results.columns import RUN_TABLES
from harness.results.tables import append_table
from harness.workers.failure import FitFailure
from harness.workers.pool import WorkerPool


def fit_final_model(split: Split, pool: WorkerPool, folder: Path, progress: Recorder) -> Formula | None:
    """`split` trains on all samples, and holds the inner fits and rankings of its last model.

    Gives the model's formula, if it is a small linear one.
    """
    analysis, model = split.models[-1]
    choice = _choice(split, analysis, model, progress)
    is_average = len(choice) > 1
    folders = [folder / MEMBERS / str(number + 1) for number in range(len(choice))] if is_average else [folder]
    fits = [
        fit_candidate(split, LearnerJob(analysis, candidate), pool, member_folder, progress)
        for candidate, member_folder in zip(choice, folders, strict=True)
    ]
    final = _average(fits, list(choice.values()), model.algorithm, folder) if is_average else fits[0]
    if final.prediction.is_constant:
        remedy = "Try another learner or a lighter penalty."
        if model.algorithm == PANEL:
            remedy = f"No feature showed a signal; --param {PANEL}:size=10 picks ten regardless."
        raise FitError(
            f"{model.algorithm} gives all {len(split.outcome):,} training samples the same prediction, so the model "
            f"ignores its input and was not saved.\n{remedy} `harness run` shows whether any model beats the baseline."
        )
    if analysis.predictors == "both" and not any(len(fit.model.used_genes) for fit in fits):
        progress.warning(f"{model.algorithm} kept no molecular feature, so the model uses the covariates alone.")
    fitted = pd.DataFrame(split.outcome.truth_columns() | split.outcome.prediction_columns(final.prediction))
    final_fields = {
        "percentiles": result_percentiles(fitted, final.model.details.outcome),
        "decision": split.outcome.decision(analysis.options, split.held_out(analysis, choice), final.prediction),
        "combined": model.algorithm if model.members else None,
        "warnings": progress.warnings,
    }
    for fit in dict.fromkeys([*fits, final]):
        write_model(replace(fit.model, details=fit.model.details.model_copy(update=final_fields)))
        for name, table in fit.tables.items():
            append_table(fit.model.folder / f"{name}.tsv", table)
    task = split.plan.data.task
    patients = patients_table(task.outcome, task.covariates, task.groups)
    append_table(folder / "patients.tsv", patients[patients["subgroup"] == ""])
    if len(model.candidates) > 1:
        rows = [row for row in history.tuning_rows(split) if row[2:4] == (model.algorithm, model.ranker)]
        tuning = RUN_TABLES["tuning"].of_rows(rows).astype({"num_features": "Int64"})
        append_table(folder / "tuning.tsv", tuning.loc[:, "parameters":])
    if "coefficients" not in final.tables:
        return None
    saved = replace(final.model, details=final.model.details.model_copy(update=final_fields))
    return formula_of(saved, split.data.predictors, fitted)


def _choice(split: Split, analysis: AnalysisPlan, model: Model, progress: Recorder) -> Choice:
    choice = split.choice(analysis, model)
    failures = [entry for entry in split.entries.values() if isinstance(entry, Failure)]
    if not choice and not failures:
        raise InputError(f"{analysis.metric.title} is undefined on every inner split.", "Choose another --metric.")
    if not choice or any(split.result(split.outer, analysis, candidate) for candidate in choice):  # a ranking failed
        failure = FitFailure(failures[-1].status, failures[-1].message, failures[-1].log)
        raise FitError(failure.report(f"{model.algorithm} {model.ranker}".strip()))
    if failures:
        progress.warning(f"{len(failures)} inner fits failed, so their candidates are out: {failures[0].message}")
    return choice


def _average(fits: list[FinalFit], weights: list[float], algorithm: str, folder: Path) -> FinalFit:
    """The members are whole models in folders of their own. This describes what they use together."""
    members = [fit.model for fit in fits]
    features = pd.concat([member.features for member in members])
    features = features.drop_duplicates([*key_columns(features), "kind"])
    features = features.sort_values("kind", ascending=False, kind="stable", ignore_index=True)
    changed = {
        "algorithm": algorithm,
        "parameters": {},
        "chosen": {},
        "ranker": None,
        "features": len(features),
        "importance": "the members' importances, each as a share of its total, in the members' weights",
        "versions": {plugin: versions for member in members for plugin, versions in member.details.versions.items()},
        "members": [
            MemberRecord(algorithm=member.details.algorithm, weight=weight)
            for member, weight in zip(members, weights, strict=True)
        ],
    }
    shares = []
    for fit, weight in zip(fits, weights, strict=True):
        positive_part = fit.tables["importance"]["importance"].clip(lower=0)
        shares.append(fit.tables["importance"].assign(importance=weight * positive_part / (positive_part.sum() or 1)))
    by_feature = pd.concat(shares).sort_values("importance", ascending=False).groupby(key_columns(features), sort=False)
    importance = by_feature.agg({"importance": "sum", "direction": "first"}).reset_index()
    tables = {"importance": importance.sort_values("importance", ascending=False, kind="stable")}
    prediction = type(fits[0].prediction).average([fit.prediction for fit in fits], weights)
    record = members[0].details.model_copy(update=changed)
    return FinalFit(SavedModel(folder, record, features, members[0].genes, FittedPipeline()), prediction, tables)
