"""The study as a document: read from YAML, combined with flags, checked, and turned into a `Study`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml

from harness import resources
from harness.data.spec import TaskSpec
from harness.documents import TextLoader, ValueLoader, read_yaml, schema_problem
from harness.engine.planning.study import Analysis, Parameters, Study
from harness.errors import InputError, did_you_mean

Document = dict[str, Any]

TASK_KEYS = {field.name for field in fields(TaskSpec)} - {"name", "cohorts", "test_by", "categorical"} | {"cohort"}
ANALYSIS_KEYS = {field.name for field in fields(Analysis)} - {"name"}
RESAMPLING_KEYS = {"train_proportion", "folds", "test_by"}
MACHINE_KEYS = {"jobs", "runtime", "timeout", "memory", "scratch", "executor", "cluster"}
_STUDY_KEYS = {"name", "seed", "control", "permutations", "plugin", *MACHINE_KEYS}
_FILE_KEYS = ("data", "clinical", "cohort", "feature_map")
_TEXT_KEYS = TASK_KEYS - {"horizon", "min_class_size", "log2"} | {"test_by"}

EXAMPLE_NOTICE = "No data given, so this is the bundled example: B-lineage leukaemia, BCR/ABL against NEG."
EXAMPLE_TASK: Document = {
    "data": str(resources.EXAMPLE_DATA / "expression.tsv.gz"),
    "clinical": str(resources.EXAMPLE_DATA / "clinical.tsv"),
    "target": "mol.biol",
    "keep": {"lineage": ["B"], "mol.biol": ["BCR/ABL", "NEG"]},
}


def read_study(path: Path) -> Document:
    """Paths come out absolute, and what names a column or a label comes out as it was written."""
    document = read_yaml(path)
    if problem := schema_problem(document, "study"):
        raise InputError(f"{path} is not a valid study: {problem}.", "docs/studies.md describes the format.")
    as_text = read_yaml(path, TextLoader)
    document["tasks"] = {
        name: _with_files({**task, **{k: v for k, v in text.items() if k in _TEXT_KEYS}}, _resolver(path.parent))
        for task, (name, text) in zip(document["tasks"].values(), as_text["tasks"].items(), strict=True)
    }
    document["analyses"] = dict(zip(as_text.get("analyses", ()), document.get("analyses", {}).values(), strict=True))
    document["plugin"] = [_resolver(path.parent)(folder) for folder in as_list(as_text.get("plugin"))]
    for section, key in ((document, "scratch"), (document.get("cluster", {}), "config")):
        if key in section:
            section[key] = _resolver(path.parent)(section[key])
    return {"name": path.stem, **document}


def with_options(document: Document | None, options: Mapping[str, Any]) -> Document:
    """Put flags on top of a study file, or of nothing. Algorithms, rankers and plugins add; the others override."""
    known = {*TASK_KEYS, *ANALYSIS_KEYS, *RESAMPLING_KEYS, *_STUDY_KEYS}
    for key in options:
        if key not in known:
            raise InputError(f"There is no option '{key}'. {did_you_mean(key, known)}".strip(), "See docs/python.md.")
    options = {key: _plain(value) for key, value in options.items() if value is not None}
    task = _with_files({key: options[key] for key in options if key in TASK_KEYS}, _resolver(Path.cwd()))
    if document is None:
        name = str(options.get("name", "main"))
        document = {"name": options.get("name", "main" if task else "example"), "tasks": {name: task or EXAMPLE_TASK}}
    analyses = document.get("analyses") or {"main": {}}
    added = [_resolver(Path.cwd())(folder) for folder in as_list(options.get("plugin"))]
    merged = {
        **document,
        **{key: options[key] for key in options if key in _STUDY_KEYS},
        "plugin": list(dict.fromkeys([*document.get("plugin", ()), *added])),
        "resampling": {**document.get("resampling", {}), **{k: options[k] for k in options if k in RESAMPLING_KEYS}},
        "tasks": {name: {**own, **task} for name, own in document["tasks"].items()},
        "analyses": {name: _analysis_with(own, options) for name, own in analyses.items()},
    }
    if any(analysis.get("rankers") for analysis in merged["analyses"].values()):
        for name, analysis in merged["analyses"].items():  # flags about selection pass over the analyses without it
            for key in () if analysis.get("rankers") else {"num_features", "rank_covariates"} - analyses[name].keys():
                analysis.pop(key, None)
    if "test_by" in options:
        merged["tasks"] = {name: {**own, "test_by": options["test_by"]} for name, own in merged["tasks"].items()}
    if problem := schema_problem(without_frames(merged), "study"):
        raise InputError(f"An option has a bad value: {problem}.", "`harness run --help` describes the options.")
    return merged


def build_study(document: Document) -> Study:
    resampling = document["resampling"]
    shared = {key: source[key] for source in (document, resampling) for key in source if key in ANALYSIS_KEYS}
    analyses = [one for name, own in document["analyses"].items() for one in _analyses(name, {**shared, **own})]
    tasks = [_task(name, {"test_by": resampling.get("test_by"), **own}) for name, own in document["tasks"].items()]
    _check_names("task", [task.name for task in tasks])
    _check_names("analysis", [analysis.name for analysis in analyses])
    if "folds" in resampling and any(task.test_by for task in tasks):
        raise InputError("--folds and --test-by are two ways to split.", "Give one of them.")
    given = {key: source[key] for source in (document, resampling) for key in source}
    general = {
        key: given[key] for key in ("seed", "train_proportion", "folds", "control", "permutations") if key in given
    }
    return Study(str(document["name"]), tuple(tasks), tuple(analyses), **general)


def without_frames(document: Document) -> Document:
    """The document as plain data: a DataFrame cannot be written into it."""
    tasks = document["tasks"].items()
    named = {
        name: _with_files(task, lambda file: file if isinstance(file, str) else "<DataFrame>") for name, task in tasks
    }
    return {**document, "tasks": named}


def parse_parameters(given: Any) -> Parameters:
    """From a study file's mapping, or from ID:NAME=VALUES, where VALUES is a YAML list without its brackets."""
    if isinstance(given, Mapping) and all(isinstance(axes, Mapping) for axes in given.values()):
        return {
            algorithm: {name: values if isinstance(values, list) else [values] for name, values in axes.items()}
            for algorithm, axes in given.items()
        }
    parsed: Parameters = {}
    for text in as_list(given):
        match = re.fullmatch(r"([^:]+):([^=]+)=(.+)", str(text), re.DOTALL)
        try:
            values = yaml.load(f"[{match[3]}]", ValueLoader) if match else None
        except yaml.YAMLError:
            values = None
        if not match or not values or not isinstance(values, list):
            raise InputError(
                f"Cannot read the parameter '{text}'.",
                "Write ID:NAME=VALUES, such as sklearn/svm:C=0.1,1 or 'keras/dnn:layers=[16,16]'.",
            )
        parsed.setdefault(match[1], {}).setdefault(match[2].strip(), []).extend(values)
    return parsed


def as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _plain(value: Any) -> Any:
    """Python callers may pass paths, tuples, ranges and NumPy numbers."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value.tolist() if hasattr(value, "tolist") else value


def _resolver(folder: Path) -> Callable[[Any], Any]:
    return lambda file: str((folder / Path(file).expanduser()).absolute()) if isinstance(file, str) else file


def _with_files(task: Document, change: Callable[[Any], Any]) -> Document:
    def changed(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: change(file) for name, file in value.items()}
        return [change(file) for file in value] if isinstance(value, list) else change(value)

    return {key: changed(value) if key in _FILE_KEYS else value for key, value in task.items()}


def _analysis_with(own: Document, options: Mapping[str, Any]) -> Document:
    merged = {**own, **{key: options[key] for key in options if key in ANALYSIS_KEYS}}
    if "algorithms" in options:
        merged["algorithms"] = [*as_list(own.get("algorithms")), *as_list(options["algorithms"])]
    if "rankers" in options:
        # A study's analysis without rankers used all features; adding a ranker must not take that away.
        before = as_list(own.get("rankers")) or (["none"] if own else [])
        merged["rankers"] = [*before, *as_list(options["rankers"])]
    for key in {"param", "ranker_param"} & merged.keys():
        earlier, later = parse_parameters(own.get(key)), parse_parameters(options.get(key))
        merged[key] = {name: {**earlier.get(name, {}), **later.get(name, {})} for name in {**earlier, **later}}
    for key in {"predictors", "num_features"} & merged.keys():
        merged[key] = [part.strip() for item in as_list(merged[key]) for part in str(item).split(",")]
    return merged


def _analyses(name: str, own: Document) -> list[Analysis]:
    for key in ("num_features", "rank_covariates"):
        if own.get(key) and not own.get("rankers"):
            raise InputError(f"--{key.replace('_', '-')} selects features, but no ranker is named.", "Add --ranker ID.")
    lists = {
        key: tuple(dict.fromkeys(map(str, as_list(own[key]))))
        for key in {"algorithms", "rankers", "num_features"} & own.keys()
    }
    own = {**own, **lists, "tune": bool(own.get("tune") or own.get("tune_budget"))}
    predictors = list(dict.fromkeys(own.pop("predictors", [None])))
    names = (
        [name] if len(predictors) == 1 else predictors if name == "main" else [f"{name}_{one}" for one in predictors]
    )
    return [Analysis(title, one, **own) for title, one in zip(names, predictors, strict=True)]


def _task(name: str, own: Document) -> TaskSpec:
    def source(file: Any) -> Any:
        return Path(file) if isinstance(file, str) else file

    given = {key: value for key, value in own.items() if value is not None}
    for key in given.keys() & {"target", "positive", "event", "event_value", "group", "test_by"}:
        given[key] = str(given[key])
    for key in given.keys() & {"time", "covariates", "data", "clinical"}:
        given[key] = tuple(map(source if key in _FILE_KEYS else str, as_list(given[key])))
    given["keep"] = {str(column): tuple(map(str, as_list(values))) for column, values in given.get("keep", {}).items()}
    given["cohorts"] = {str(cohort): source(file) for cohort, file in given.pop("cohort", {}).items()}
    return TaskSpec(name, **{**given, "feature_map": source(given.get("feature_map"))})


def _check_names(what: str, names: list[str]) -> None:
    seen = set()
    for name in names:
        if not re.fullmatch(r"[^./\\][^/\\]*", name) or not name.isprintable() or len(name.encode()) > 150:
            raise InputError(
                f"The {what} name '{name}' cannot be part of a file's name.",
                "Choose one of at most 150 bytes, without slashes or a leading dot.",
            )
        if name.casefold() in seen:
            raise InputError(f"The {what} name '{name}' is used twice, if letter case is ignored.", "Rename one.")
        seen.add(name.casefold())
