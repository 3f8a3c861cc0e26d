"""The study that a run writes as `study.yaml`: defaults and globs spelled out, so that it means the same later."""

from dataclasses import asdict

import yaml

from harness.digests import digest
from harness.engine.planning.plan import Plan
from harness.engine.planning.study import BASELINE, NO_RANKER, Analysis
from harness.engine.planning.study_file import Document, without_frames


def resolved_study(document: Document, plan: Plan) -> Document:
    study = plan.study
    resampling = {"train_proportion": study.train_proportion, "folds": study.folds}
    tasks = without_frames(document)["tasks"]
    return _without_empty(
        {
            "version": 1,
            "name": study.name,
            "seed": study.seed,
            "control": study.control,
            "permutations": study.permutations,
            "plugin": document["plugin"],
            "resampling": _without_empty(resampling),
            "tasks": {spec.name: _without_empty({**tasks[spec.name], "test_by": spec.test_by}) for spec in study.tasks},
            "analyses": {analysis.name: _analysis(analysis, plan) for analysis in study.analyses},
        }
    )


def study_yaml(resolved: Document) -> str:
    return yaml.dump(resolved, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)


def study_digest(resolved: Document, plan: Plan) -> str:
    """Of the study and the content of its inputs, wherever they lie."""
    design = {key: value for key, value in resolved.items() if key not in ("tasks", "plugin")}
    tasks = [
        [task.name, task.key, task.source.covariates_digest, list(task.source.covariates)]
        + [None if column is None else column.tolist() for column in (task.resampler.groups, task.resampler.cohorts)]
        for task in plan.tasks
    ]
    return digest(design, tasks)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _analysis(analysis: Analysis, plan: Plan) -> Document:
    entry = {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(analysis).items()}
    del entry["name"]
    planned = [(task, own) for task in plan.tasks for own in task.analyses if own.name == analysis.name]
    # Where tasks differ in their kind of outcome, only the globs say which algorithms go with which.
    if len({task.outcome.kind for task in plan.tasks}) == 1 and planned:
        models = max((own.models[1:] for _, own in planned), key=len)
        entry["algorithms"] = list(dict.fromkeys(model.algorithm for model in models)) or [BASELINE]
        if any(model.ranker for model in models):
            entry["rankers"] = list(dict.fromkeys(model.ranker or NO_RANKER for model in models))
    if len({own.iterations for _, own in planned}) == 1:
        entry["iterations"] = planned[0][1].iterations
    if not analysis.rankers:
        del entry["num_features"]
    return _without_empty(entry)


def _without_empty(entry: Document) -> Document:
    return {
        key: value for key, value in entry.items() if value is not None and value is not False and value not in ([], {})
    }
