"""The study that a run writes as `study.yaml`: defaults and globs spelled out, so that it means the same later."""

from pathlib import Path
from typing import Any

import yaml

from harness.digests import digest
from harness.engine.planning.plan import Plan
from harness.engine.planning.study_file import Document
from harness.option_types import NamedSource
from harness.options import BASELINE, NO_RANKER, Analysis

IN_MEMORY = "<DataFrame>"  # stands for an input that has no file


def resolved_study(plan: Plan) -> Document:
    study = plan.study
    return _written(
        {
            **{key: getattr(study, key) for key in ("version", "name", "seed", "control", "permutations", "plugin")},
            "gene_sets": study.gene_sets and Path(study.gene_sets).expanduser().absolute(),
            "signature": study.signature,
            "random_genes": study.random_genes or None,
            "top_genes": study.top_genes,
            "resampling": _written({key: getattr(study.resampling, key) for key in ("train_proportion", "folds")}),
            "tasks": {
                name: _written({**vars(spec), "name": None, "normalize": spec.normalize or ["auto"]})
                for name, spec in study.tasks.items()
            },
            "analyses": {name: _analysis(analysis, plan) for name, analysis in study.analyses.items()},
        }
    )


def study_yaml(resolved: Document) -> str:
    return yaml.safe_dump(resolved, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)


def study_digest(resolved: Document, plan: Plan) -> str:
    """A hash of the study and the content of its inputs, wherever they lie."""
    design = {key: value for key, value in resolved.items() if key not in ("tasks", "plugin")}
    tasks = [
        (
            (task.name, task.key, task.outcome.saved(), task.data.digests, list(task.data.covariates)),
            [analysis.pipeline.key for analysis in task.analyses],
            None if task.resampler.cohorts is None else task.resampler.cohorts.tolist(),
        )
        for task in plan.tasks
    ]
    return digest(design, tasks)


def _analysis(analysis: Analysis, plan: Plan) -> Document:
    entry = {**vars(analysis), "name": None}
    planned = [
        analysis_plan
        for task in plan.tasks
        for analysis_plan in task.reported().analyses
        if analysis_plan.name == analysis.name
    ]
    # Where tasks differ in their kind of outcome, only the globs say which algorithms go with which.
    if len({task.outcome.kind for task in plan.tasks}) == 1 and planned:
        models = [
            model
            for model in max((analysis_plan.models[1:] for analysis_plan in planned), key=len)
            if not model.members
        ]
        entry["algorithms"] = list(dict.fromkeys(model.algorithm for model in models)) or [BASELINE]
        if any(model.ranker for model in models):
            entry["rankers"] = list(dict.fromkeys(model.ranker or NO_RANKER for model in models))
    if len({analysis_plan.iterations for analysis_plan in planned}) == 1:
        entry["iterations"] = planned[0].iterations
    if not analysis.rankers:
        del entry["num_features"]
    return _written(entry)


def _written(entry: Document) -> Document:
    """The entry as plain data, without the options that are not set."""
    plain = {key: _plain(value) for key, value in entry.items()}
    return {key: value for key, value in plain.items() if not (value is None or value is False or value in ([], {}))}


def _plain(value: Any) -> Any:
    if isinstance(value, NamedSource):
        return f"{value.name}={_plain(value.source)}"
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    return value if isinstance(value, str | int | float | None) else IN_MEMORY
