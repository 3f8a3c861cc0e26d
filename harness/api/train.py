"""`harness train`: choose in the inner loop as a run does, then fit one model on all samples and save it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness import __version__
from harness.api.output import OutputFolder
from harness.api.setup import set_up
from harness.data.task import ClassOutcome
from harness.engine.executing.executors.local import fit_threads
from harness.engine.executing.inputs import feature_names, predictors, with_kept_covariates
from harness.engine.executing.runner import SplitRunner
from harness.engine.planning.candidates import Candidate, Model
from harness.engine.planning.plan import AnalysisPlan, Plan, plan_study
from harness.engine.planning.resampling import ALL_SAMPLES
from harness.engine.planning.task_data import forget_matrices
from harness.engine.split import RankingJob, Split, selection
from harness.errors import FitError, InputError, listing
from harness.evaluation import preprocessing
from harness.model.folder import FITTED, SavedModel, fingerprints, write_model
from harness.progress import Progress
from harness.results import history
from harness.results.tables import append_table
from harness.workers import calls
from harness.workers.failure import FitFailure
from harness.workers.pool import WorkerPool
from harness.workers.startup import build_missing, open_pool


def train(*, output_dir: str | Path, progress: Progress | None = None, **options: Any) -> SavedModel:
    progress = progress or Progress()
    if not options.get("algorithms"):
        raise InputError("No learner is named.", "Name one with --algorithm, such as the best of a `harness run`.")
    setup, output = set_up(None, options, progress), OutputFolder(Path(output_dir), "model")
    plan = plan_study(setup.study, setup.registry, progress)
    analysis, model = _only_model(plan)
    split = Split(plan.tasks[0], ALL_SAMPLES)
    progress.notice(setup.runtime_notice())
    build_missing(setup.runtime, (algorithm.plugin for algorithm in plan.algorithms), progress)
    try:
        with (
            output.locked(),
            open_pool(setup.runtime, plan.algorithms, setup.jobs, setup.limits, setup.scratch) as pool,
            output.publishing(progress) as staging,
        ):
            candidate = _choose(split, analysis, model, pool, progress)
            saved = _fit(split, analysis, candidate, pool, staging)
            if rows := list(history.tuning_rows(split)):
                tuning = pd.DataFrame(rows, columns=history.TUNING).astype({"num_features": "Int64"})
                append_table(staging / "tuning.tsv", tuning[["parameters", "num_features", "inner_score", "chosen"]])
    finally:
        forget_matrices()
    return SavedModel(output.path, saved.record, saved.features, saved.genes)


def _only_model(plan: Plan) -> tuple[AnalysisPlan, Model]:
    models = [(analysis, model) for analysis in plan.tasks[0].analyses for model in analysis.models[1:]]
    if len(models) != 1:
        names = (f"{model.algorithm} {model.ranker}".strip() for _, model in models)
        raise InputError(
            f"`harness train` makes one model, but these options name {len(models)}: {listing(names, 5)}.",
            "Give one --algorithm, at most one --ranker, and one of --predictors. `harness run` compares several.",
        )
    return models[0]


def _choose(split: Split, analysis: AnalysisPlan, model: Model, pool: WorkerPool, progress: Progress) -> Candidate:
    """The best candidate, with its ranking of all samples computed."""
    progress.start(sum(len(rankings) + len(learners) for _, rankings, learners in split.inner_work()))
    try:
        with fit_threads(pool) as threads:
            runner = SplitRunner(split, pool, threads, lambda _: progress.advance(1))
            runner.run_inner()
            candidate = split.choice(analysis, model)
            if candidate and candidate.ranker:
                runner.compute(split.outer, [RankingJob(analysis, candidate.ranker)], [])
    finally:
        progress.pause()
    failures = [FitFailure(fit.status, fit.message, fit.log) for fit in split.fits.values() if not fit.ok]
    if candidate is None and not failures:
        raise InputError(f"{analysis.metric.title} is undefined on every inner split.", "Choose another --metric.")
    if candidate is None or split.result(split.outer, analysis, candidate):  # its ranking failed
        raise FitError(failures[-1].report(f"{model.algorithm} {model.ranker}".strip()))
    if failures:
        progress.warning(f"{len(failures)} inner fits failed, so their candidates are out: {failures[0].message}")
    return candidate


def _fit(split: Split, analysis: AnalysisPlan, candidate: Candidate, pool: WorkerPool, folder: Path) -> SavedModel:
    source, fold, learner = split.plan.source, split.outer, candidate.learner
    assert learner is not None
    given = predictors(source, fold, analysis.view)
    names = np.array(feature_names(source, fold, analysis.view), dtype=object)
    centre, spread = preprocessing.fit_scaling(given.train, analysis.view.scale, given.genes)
    used, rank = np.arange(len(names)), np.full(len(names), np.nan)
    if candidate.ranker and (ranking := split.ranking(fold, analysis, candidate.ranker)) and ranking.order is not None:
        chosen = selection(ranking, candidate)
        rank[chosen] = np.arange(1, len(chosen) + 1)
        used = np.sort(with_kept_covariates(chosen, len(ranking.order), len(names)))

    with pool.exchange.files() as files:
        values = preprocessing.scaled(given.train[used], centre[used], spread[used])
        features, outcome = files.features(values, int((used >= given.genes).sum())), files.outcome(split.plan.outcome)
        training = calls.Training(learner.algorithm, learner.parameters, split.seed(fold, learner), features, outcome)
        try:
            calls.train_and_save(pool, training, folder / FITTED)
        except FitFailure as failure:
            raise FitError(failure.report(learner.algorithm.id)) from None

    table = pd.DataFrame(
        {
            "feature": names[used],
            "kind": np.where(used < given.genes, "gene", "covariate"),
            "rank": pd.array(rank[used], dtype="Int64"),
            "fill": preprocessing.medians(given.train[used]),
            "centre": centre[used],
            "spread": spread[used],
        }
    )
    raw = pd.DataFrame(source.matrix().values[: given.genes].T)
    genes = pd.DataFrame({"feature": names[: given.genes], "mean": raw.mean(), "sd": raw.std()})
    record = {
        **_describe(split, analysis, candidate),
        "seed": training.seed,
        "features": len(used),
        "covariates": [asdict(coding) for coding in given.codings],
        "fingerprints": fingerprints(source.task.samples, values),
        "runtime": pool.runtime.name,
        "versions": {plugin.name: versions for plugin, versions in pool.versions.items()},
    }
    saved = SavedModel(folder, record, table, genes)
    write_model(saved, learner.algorithm)
    return saved


def _describe(split: Split, analysis: AnalysisPlan, candidate: Candidate) -> dict[str, Any]:
    source, outcome, learner, ranker = split.plan.source, split.plan.outcome, candidate.learner, candidate.ranker
    assert learner is not None
    described: dict[str, Any] = {"kind": outcome.kind}
    if isinstance(outcome, ClassOutcome):
        positive = None if outcome.positive is None else outcome.labels[outcome.positive]
        described |= {"classes": list(outcome.labels), "positive": positive}
    elif split.times is not None:
        described |= {"events": int(outcome.event.sum()), "times": split.times.tolist()}
    return {
        "harness_version": __version__,
        "algorithm": learner.algorithm.id,
        "parameters": learner.parameters,
        "chosen": learner.shown,
        "ranker": ranker and {"id": ranker.algorithm.id, "parameters": ranker.parameters, "count": candidate.count},
        "scale": analysis.view.scale,
        "outcome": described,
        "input": {
            key: getattr(source.spec, key)
            for key in ("target", "time", "event", "event_value", "horizon", "group", "log2")
        },
        "samples": len(source.task.samples),
        "input_hashes": source.task.input_hashes,
    }
