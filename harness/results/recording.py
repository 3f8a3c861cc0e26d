"""From a plan and its results to the parts of `run.json`."""

from collections.abc import Iterable
from typing import Any

from harness.engine.planning.plan import AnalysisPlan, Plan, TaskPlan
from harness.engine.planning.signatures import Signature
from harness.outcomes.flags import OutcomeFlags
from harness.outcomes.survival.time_options import unit_of
from harness.preprocessing.pipeline import Pipeline, fit_step
from harness.results.assays import assay_records
from harness.results.record import (
    AlgorithmRecord,
    AnalysisRecord,
    LeftOutRecord,
    ResamplingRecord,
    SignatureRecord,
    TaskRecord,
)
from harness.results.task_results import TaskResults
from harness.workers.manifest import Algorithm

# A run keeps the words for its own statistics, so that its methods text stays true under later releases.
STATISTICS = {
    "intervals": (
        "The 95% intervals of mean scores allowed for the overlap of splits: their variance was the jackknife "
        "variance over the test samples, plus the variance between splits scaled as for the corrected resampled t "
        "statistic (Nadeau and Bengio 2003). For two-sided paired tests between learners, the jackknife variance of "
        "the difference was multiplied by the ratio of total to jackknife variance of the two scores, or by 2 if "
        "that was more."
    ),
    "adjustment": (
        "Within a task, p-values against the same reference were adjusted for their number and their correlation "
        "by the step-down maximum-t method (Westfall and Young 1993)."
    ),
    "correction": (
        "The best model's score was corrected for its selection by picking again without each sample, on the splits "
        "that did not train on it, and scoring the pick on that sample."
    ),
}


def algorithm_records(algorithms: Iterable[Algorithm]) -> list[AlgorithmRecord]:
    """Each algorithm once."""
    return [
        AlgorithmRecord(
            id=algorithm.id,
            role=algorithm.role,
            plugin=algorithm.plugin.name,
            category=algorithm.category,
            description=algorithm.description,
            citation=algorithm.citation,
            method=algorithm.method,
        )
        for algorithm in {(algorithm.role, algorithm.id): algorithm for algorithm in algorithms}.values()
    ]


def task_record(results: TaskResults, dataset: str) -> TaskRecord:
    plan = results.plan
    task, spec, outcome = plan.data.task, plan.data.spec, plan.outcome
    notices = [*task.notices, *(text for analysis in plan.analyses for text in analysis.recipe.notices)]
    return TaskRecord(
        outcome=outcome.kind,
        dataset=dataset,
        samples=len(task.samples),
        features=max(analysis.recipe.genes for analysis in plan.analyses),
        assays=assay_records(plan.analyses[0].recipe),
        covariates=list(plan.data.covariates),
        categorical=[name for name, column in plan.data.covariates.items() if column.dtype.kind != "f"],
        groups=None if task.groups is None else len(set(task.groups)),
        metric=results.metric.name,
        target=spec.target,
        time=list(spec.time),
        event=spec.event,
        horizon=spec.horizon,
        group=spec.group,
        grouped_by=list(task.grouped_by),
        log2=spec.log2,
        left_out=[
            LeftOutRecord(what=left_out.what, reason=left_out.reason, count=len(left_out.names))
            for left_out in task.left_out
        ],
        notices=list(dict.fromkeys(notices)),
        resampling=ResamplingRecord(
            folds=plan.resampler.folds,
            train_proportion=plan.resampler.train_proportion,
            test_by=spec.test_by,
            test_cohorts=list(plan.resampler.cohort_names),
        ),
        analyses={analysis.name: _analysis_record(results, analysis) for analysis in plan.analyses},
        gene_sets=None,
        **{"time_unit": unit_of(OutcomeFlags.of(spec)), **outcome.record(list(results.truths.values()))},
    )


def datasets(plan: Plan) -> dict[str, str]:
    """Each task's dataset. Tasks linked by an expression or clinical file have the same, and count once in tests."""
    linked: list[tuple[set[str], list[str]]] = []  # the hashes of some files, and the tasks that read them
    for task in plan.tasks:
        data = task.data
        gene_map = str(data.spec.feature_map)
        files, names = {sha for file, sha in data.task.input_hashes.items() if file != gene_map}, [task.name]
        overlapping = [(other_files, other_names) for other_files, other_names in linked if other_files & files]
        for other_files, other_names in overlapping:
            linked.remove((other_files, other_names))
            files, names = files | other_files, names + other_names
        linked.append((files, names))
    return {name: min(files)[:16] for files, names in linked for name in names}


def _analysis_record(results: TaskResults, analysis: AnalysisPlan) -> AnalysisRecord:
    ranked = [candidate for model in analysis.models if model.ranker for candidate in model.candidates]
    return AnalysisRecord(
        predictors=analysis.predictors,
        scale=analysis.options.scale,
        preprocessing=_preprocessing(analysis),
        sensitivity=analysis.options.sensitivity,
        specificity=analysis.options.specificity,
        combine=list(analysis.options.combine),
        metric=analysis.metric.name,
        iterations=analysis.iterations,
        splits=analysis.splits,
        test_to_train=results.test_to_train(analysis.splits),
        nested=any(model.nested for model in analysis.models),
        tuned=analysis.is_tuned,
        genes=analysis.recipe.genes,
        grids=_grids(analysis),
        inner_iterations=analysis.inner.iterations,
        inner_folds=analysis.inner.folds,
        num_features=sorted({candidate.count or analysis.rankable for candidate in ranked}),
        rank_covariates=analysis.options.rank_covariates and analysis.predictors != "genes",
        signature=_signature_record(analysis.signature, analysis.pipeline, results.plan)
        if analysis.signature
        else None,
    )


def _signature_record(signature: Signature, pipeline: Pipeline, task: TaskPlan) -> SignatureRecord:
    return SignatureRecord(
        listed=len(signature.listed.names),
        found=signature.found,
        weighted=bool(signature.listed.weights),
        direction=_score_direction(pipeline, task) if signature.listed.weights else "",
        absent=list(signature.absent),
    )


def _score_direction(pipeline: Pipeline, task: TaskPlan) -> str:
    """Calibration flips a score that runs against its published direction, so only this shows that it does."""
    data = task.data.load().predictors
    for step in pipeline.steps:
        data = fit_step(step, data, task.outcome)[1]
    return str(task.outcome.directions(task.outcome.correlations(data.values[:1]))[0])


def _preprocessing(analysis: AnalysisPlan) -> list[str]:
    sentences = analysis.pipeline.sentences
    scaled = {
        model.algorithm
        for model in analysis.models
        if not model.members and analysis.pipeline_for(model.candidates[0]).key != analysis.pipeline.key
    }
    extra = analysis.scaled_pipeline.sentences[len(sentences) :] if scaled else []
    return [*sentences, *(f"For {' and '.join(sorted(scaled))}, {text[0].lower()}{text[1:]}" for text in extra)]


def _grids(analysis: AnalysisPlan) -> dict[str, dict[str, list[Any]]]:
    grids: dict[str, dict[str, list[Any]]] = {}
    candidates = (candidate for model in analysis.models for candidate in model.candidates)
    used = (part for candidate in candidates for part in (candidate.learner, candidate.ranker) if part)
    for configuration in dict.fromkeys(used):
        for name, value in configuration.shown.items():
            if value not in (values := grids.setdefault(configuration.algorithm.id, {}).setdefault(name, [])):
                values.append(value)
    return grids
