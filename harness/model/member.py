"""Fit one candidate on all samples, and describe it as a saved model."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness import __version__
from harness.engine.executing.inputs import FoldInputs, write_features
from harness.engine.executing.runner import learner_training
from harness.engine.planning.candidates import Candidate
from harness.engine.planning.plan import AnalysisPlan
from harness.engine.split import LearnerJob, Split, selection
from harness.engine.storing.entries import RankerFit, Success
from harness.errors import FitError
from harness.model.folder import FITTED, FORMAT_VERSION, SavedModel, fingerprints
from harness.model.importance import coefficient_table, importance_table, permutation_importance
from harness.model.record import InputRecord, ModelRecord
from harness.model.reference import fit_references
from harness.model.standalone import learner_inputs, standalone
from harness.outcomes.base import Prediction
from harness.preprocessing.basic import CodeCovariates, RankWithinSamples, Scale, Select, medians
from harness.preprocessing.pipeline import FittedPipeline, Predictors
from harness.progress import Recorder
from harness.results.assays import assay_records
from harness.tasks.load import batch_column
from harness.workers import calls
from harness.workers.failure import FitFailure
from harness.workers.manifest import copy_plugin
from harness.workers.pool import WorkerPool

# `predict` takes these options over from training.
_TAKEN_OVER = InputRecord.model_fields.keys() - {"batch"}


@dataclass(frozen=True, eq=False)
class FinalFit:
    model: SavedModel  # of which only the learner's own files are written yet
    prediction: Prediction  # for the training samples
    tables: dict[str, pd.DataFrame]


def fit_candidate(split: Split, job: LearnerJob, pool: WorkerPool, folder: Path, progress: Recorder) -> FinalFit:
    analysis, candidate, data = job.analysis, job.candidate, split.plan.data
    pipeline = analysis.pipeline_for(candidate)
    ranking = split.ranking(split.outer, analysis, candidate.ranker) if candidate.ranker else None
    folder.mkdir(parents=True, exist_ok=True)
    with pool.exchange.files() as files:
        inputs = FoldInputs(split, split.outer, files)
        training, prepared = learner_training(split, split.outer, job, inputs), inputs.prepared(pipeline)
        fitted, used, ranks = prepared.fitted, prepared.train, {}
        if isinstance(ranking, RankerFit):  # the ranker's choice becomes the pipeline's last step
            ranks = {place: rank for rank, place in enumerate(selection(ranking, candidate).tolist(), 1)}
            places = inputs.places(pipeline)[inputs.ranked_rows(pipeline, ranking)[0][: training.count]]
            genes, coded = np.sort(places[places < data.genes]), split.data.names[places[places >= data.genes]]
            select = Select(tuple(genes.tolist()), tuple(coded))
            fitted, used = fitted.then(select, {}), select.apply({}, used)
        labels = split.data.labels(data.places(used)) if training.algorithm.feature_names else None
        table = _feature_table(prepared.fitted, used, np.searchsorted(inputs.places(pipeline), data.places(used)))
        try:
            usage = calls.train_and_save(pool, training, folder / FITTED)
            explanation = calls.explain_saved(pool, training.algorithm, folder / FITTED, len(used.values))
            sparse, raw = None, split.data.predictors
            # A linear model is saved without the genes that have no coefficient, unless it looks them up by name.
            if explanation and explanation.coefficients is not None and explanation.coefficients.any() and not labels:
                reduced = standalone(fitted, raw, used, explanation.coefficients / table[["spread"]].to_numpy())
                fitted, sparse, table = (
                    reduced.pipeline,
                    reduced.sparse,
                    table.iloc[reduced.rows].reset_index(drop=True),
                )
                explanation = replace(explanation, coefficients=explanation.coefficients[reduced.rows], importance=None)
            used = fitted.apply(raw)  # as `predict` would prepare these samples
            features = write_features(files, learner_inputs(used, sparse), labels)
            prediction = calls.predict_saved(pool, training.algorithm, folder / FITTED, split.outcome, features)
            permuted = None
            if not explanation and not prediction.is_constant:
                permuted = permutation_importance(split, pool, replace(training, index=None, count=0), used, labels)
        except FitFailure as failure:
            raise FitError(failure.report(training.algorithm.id)) from None
    for warning in [*usage.warnings, *(ranking.warnings if isinstance(ranking, Success) else ())]:
        progress.warning(f"{training.algorithm.id}: {warning}")

    places = data.places(used)
    named = pd.DataFrame(split.data.feature_columns(places))
    table = named.join(table).assign(rank=pd.array([*map(ranks.get, places.tolist())], "Int64"))
    ranked_with = json.loads(ranking.versions) if isinstance(ranking, Success) else {}
    record = ModelRecord(
        **_describe(split, analysis, candidate),
        seed=training.seed,
        features=len(places),
        covariates=(fitted.state(CodeCovariates) or {}).get("codings", []),
        fingerprints=fingerprints(data.task.samples, used.values),
        sparse=sparse,
        preprocessing=replace(pipeline, steps=tuple(step for step, _ in fitted.steps)).sentences,
        runtime=pool.runtime.name,
        versions={**ranked_with, training.algorithm.plugin.name: pool.versions[training.algorithm.plugin]},
        packages=pool.packages[training.algorithm.plugin],
        importance="the library's own weights or importances" if explanation else "permutation, on held-out rows",
    )
    copy_plugin(training.algorithm, folder / "plugin")
    tables = {"importance": importance_table(named, used, split.outcome, explanation, permuted)}
    # Ranks within a sample are no values that a spreadsheet would have.
    if explanation and explanation.coefficients is not None and fitted.state(RankWithinSamples) is None:
        tables["coefficients"] = coefficient_table(table, split.outcome, explanation, record.covariates)
    references = fit_references(fitted, split.data.predictors, used.genes, split.outcome)
    model = SavedModel(folder, record, table, _gene_table(split, analysis, fitted), fitted, references=references)
    return FinalFit(model, prediction, tables)


def _feature_table(fitted: FittedPipeline, used: Predictors, rows: np.ndarray) -> pd.DataFrame:
    """`rows` are those that the used features had when they were scaled."""
    scaling = fitted.state(Scale)
    centre, spread = (scaling["centre"][rows], scaling["spread"][rows]) if scaling else (0.0, 1.0)
    kind = np.where(np.arange(len(rows)) < len(used.genes), "gene", "covariate")
    return pd.DataFrame(
        {"kind": kind, "fill": medians(used.values) * spread + centre, "centre": centre, "spread": spread}
    )


def _gene_table(split: Split, analysis: AnalysisPlan, fitted: FittedPipeline) -> pd.DataFrame:
    """Each gene's mean and standard deviation, as it was read and after normalising."""
    data = split.data.predictors
    if analysis.predictors == "clinical":
        data = Select().apply({}, data)
    normalized = fitted.split_after_normalization()[0].apply(data)
    before, after = (pd.DataFrame(part.values.T, columns=part.genes, copy=False) for part in (data, normalized))
    table = pd.DataFrame(split.data.feature_columns(data.genes))
    return table.assign(mean=before.mean(), sd=before.std(), normalized_mean=after.mean(), normalized_sd=after.std())


def _describe(split: Split, analysis: AnalysisPlan, candidate: Candidate) -> dict[str, Any]:
    data, learner, ranker = split.plan.data, candidate.learner, candidate.ranker
    assert learner is not None
    return {
        "format_version": FORMAT_VERSION,
        "harness_version": __version__,
        "algorithm": learner.algorithm.id,
        "parameters": learner.parameters,
        "chosen": learner.shown,
        "ranker": ranker and {"id": ranker.algorithm.id, "parameters": ranker.parameters, "count": candidate.count},
        "scale": analysis.options.scale,
        "outcome": {"kind": split.outcome.kind, **split.outcome.saved()},
        "input": {key: getattr(data.spec, key) for key in _TAKEN_OVER} | {"batch": batch_column(data.spec)},
        "samples": len(data.task.samples),
        "assays": [] if analysis.predictors == "clinical" else assay_records(analysis.recipe),
        "input_hashes": data.task.input_hashes,
    }
