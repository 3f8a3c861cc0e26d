"""Fit the candidate that the inner loop chose on all samples, and describe it in a model's folder."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness import __version__
from harness.engine.executing.inputs import FoldInputs
from harness.engine.executing.runner import learner_training
from harness.engine.planning.candidates import Candidate, Model
from harness.engine.planning.plan import AnalysisPlan
from harness.engine.split import LearnerJob, Split, selection
from harness.engine.storing.entries import Failure, RankerFit, Success
from harness.errors import FitError, InputError
from harness.model.folder import FITTED, SavedModel, fingerprints, write_model
from harness.preprocessing.basic import CodeCovariates, Scale, Select, medians
from harness.preprocessing.pipeline import FittedPipeline, Predictors
from harness.preprocessing.scales import Reference
from harness.progress import Recorder
from harness.results import history
from harness.results.tables import append_table
from harness.tasks.load import batch_column
from harness.workers import calls
from harness.workers.failure import FitFailure
from harness.workers.pool import WorkerPool

# `predict` takes these options over from training.
_TAKEN_OVER = ("target", "time", "event", "event_value", "horizon", "group", "log2", "measure", "id_column")


def fit_final_model(split: Split, pool: WorkerPool, folder: Path, progress: Recorder) -> None:
    """`split` trains on all samples, and holds the inner fits and rankings of its last model."""
    analysis, model = split.models[-1]
    candidate = _chosen(split, analysis, model, progress)
    _fit(split, LearnerJob(analysis, candidate), pool, folder, progress)
    if rows := list(history.tuning_rows(split)):
        tuning = pd.DataFrame(rows, columns=history.TUNING).astype({"num_features": "Int64"})
        append_table(folder / "tuning.tsv", tuning[["parameters", "num_features", "inner_score", "chosen"]])


def _chosen(split: Split, analysis: AnalysisPlan, model: Model, progress: Recorder) -> Candidate:
    candidate = next(iter(split.choice(analysis, model)), None)
    failures = [entry for entry in split.entries.values() if isinstance(entry, Failure)]
    if candidate is None and not failures:
        raise InputError(f"{analysis.metric.title} is undefined on every inner split.", "Choose another --metric.")
    if candidate is None or split.result(split.outer, analysis, candidate):  # its ranking failed
        failure = FitFailure(failures[-1].status, failures[-1].message, failures[-1].log)
        raise FitError(failure.report(f"{model.algorithm} {model.ranker}".strip()))
    if failures:
        progress.warning(f"{len(failures)} inner fits failed, so their candidates are out: {failures[0].message}")
    return candidate


def _fit(split: Split, job: LearnerJob, pool: WorkerPool, folder: Path, progress: Recorder) -> None:
    analysis, candidate, data = job.analysis, job.candidate, split.plan.data
    pipeline = analysis.pipeline_for(candidate)
    ranking = split.ranking(split.outer, analysis, candidate.ranker) if candidate.ranker else None
    with pool.exchange.files() as files:
        inputs = FoldInputs(split, split.outer, files)
        training, prepared = learner_training(split, split.outer, job, inputs), inputs.prepared(pipeline)
        fitted, used, ranks = prepared.fitted, prepared.train, {}
        if isinstance(ranking, RankerFit):
            ranks = {place: rank for rank, place in enumerate(selection(ranking, candidate).tolist(), 1)}
            places = inputs.places(pipeline)[inputs.ranked_rows(pipeline, ranking)[0][: training.count]]
            genes, coded = np.sort(places[places < data.genes]), split.data.names[places[places >= data.genes]]
            select = Select(tuple(genes.tolist()), tuple(coded))
            fitted, used = fitted.then(select, {}), select.apply({}, used)
        labels = split.data.names[data.places(used)].tolist() if training.algorithm.feature_names else None
        features = files.features(used.values, len(used.coded), labels)
        training = replace(training, features=features, index=None, count=0)
        try:
            usage = calls.train_and_save(pool, training, folder / FITTED)
            prediction = calls.predict_saved(pool, training.algorithm, folder / FITTED, split.outcome, features)
        except FitFailure as failure:
            raise FitError(failure.report(training.algorithm.id)) from None
    if prediction.is_constant:
        raise FitError(
            f"{training.algorithm.id} gives all {features.samples:,} training samples the same prediction, so the "
            "model ignores its input and was not saved.\nTry another learner or a lighter penalty; `harness run` shows "
            "whether any model beats the baseline."
        )
    for warning in [*usage.warnings, *(ranking.warnings if isinstance(ranking, Success) else ())]:
        progress.warning(f"{training.algorithm.id}: {warning}")

    places = data.places(used)
    table = _feature_table(prepared.fitted, used, np.searchsorted(inputs.places(pipeline), places))
    table = table.assign(feature=split.data.names[places], rank=pd.array([*map(ranks.get, places.tolist())], "Int64"))
    genes_table, scale = _gene_table(split, analysis, fitted)
    ranked_with = json.loads(ranking.versions) if isinstance(ranking, Success) else {}
    record = {
        **_describe(split, analysis, candidate),
        **scale,
        "seed": training.seed,
        "features": len(places),
        "covariates": (fitted.state(CodeCovariates) or {}).get("codings", []),
        "fingerprints": fingerprints(data.task.samples, used.values),
        "runtime": pool.runtime.name,
        "versions": {**ranked_with, training.algorithm.plugin.name: pool.versions[training.algorithm.plugin]},
        "packages": pool.packages[training.algorithm.plugin],
        "warnings": progress.warnings,
    }
    write_model(SavedModel(folder, record, table, genes_table, fitted), training.algorithm)


def _feature_table(fitted: FittedPipeline, used: Predictors, rows: np.ndarray) -> pd.DataFrame:
    """`rows` are those that the used features had when they were scaled."""
    scaling = fitted.state(Scale)
    centre, spread = (scaling["centre"][rows], scaling["spread"][rows]) if scaling else (0.0, 1.0)
    kind = np.where(np.arange(len(rows)) < len(used.genes), "gene", "covariate")
    return pd.DataFrame(
        {"kind": kind, "fill": medians(used.values) * spread + centre, "centre": centre, "spread": spread}
    )


def _gene_table(split: Split, analysis: AnalysisPlan, fitted: FittedPipeline) -> tuple[pd.DataFrame, dict[str, Any]]:
    """What a new cohort's genes are compared with, and what model.json says of their scale."""
    data = split.data.predictors
    if analysis.predictors == "clinical":
        data = Select().apply({}, data)
    normalized = fitted.parted()[0].apply(data)
    read, reference = Reference.of(data.values), Reference.of(normalized.values)
    table = pd.DataFrame({"feature": split.data.names[data.genes], "mean": read.mean, "sd": read.sd})
    table = table.join(
        pd.DataFrame({"normalized_mean": reference.mean, "normalized_sd": reference.sd}, normalized.genes)
    )
    return table, {"input_scale": analysis.recipe.scale, "sample_sizes": reference.sizes}


def _describe(split: Split, analysis: AnalysisPlan, candidate: Candidate) -> dict[str, Any]:
    data, learner, ranker = split.plan.data, candidate.learner, candidate.ranker
    assert learner is not None
    return {
        "harness_version": __version__,
        "algorithm": learner.algorithm.id,
        "parameters": learner.parameters,
        "chosen": learner.shown,
        "ranker": ranker and {"id": ranker.algorithm.id, "parameters": ranker.parameters, "count": candidate.count},
        "scale": analysis.options.scale,
        "preprocessing": analysis.pipeline_for(candidate).sentences,
        "outcome": {"kind": split.outcome.kind, **split.outcome.saved()},
        "input": {key: getattr(data.spec, key) for key in _TAKEN_OVER} | {"batch": batch_column(data.spec)},
        "samples": len(data.task.samples),
        "input_hashes": data.task.input_hashes,
    }
