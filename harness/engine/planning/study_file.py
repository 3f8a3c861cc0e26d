"""From a study file and flags to a checked `Study`, in which each task and analysis has all its options."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from harness import resources
from harness.documents import TextLoader, read_yaml
from harness.errors import InputError, did_you_mean
from harness.option_types import NamedSource, as_list, map_paths, parse_parameters
from harness.options import DEFAULT_NAME, NO_RANKER, OPTIONS, SECTIONS, Analysis, Cluster, Study, TaskSpec, flag_name

Document = dict[str, Any]

TASK_KEYS, _ANALYSIS_KEYS, _RESAMPLING_KEYS, _STUDY_KEYS = (
    {field.name for field in fields(section) if field.metadata} for section in SECTIONS
)
_KEYWORDS = OPTIONS.keys() - {"analyses", "resampling"}
_SELECTION_KEYS = {"num_features", "rank_covariates"}
_FOR_THE_EXAMPLE_TOO = {"features", "batch", "covariates", "positive", "feature_map", "group"}

EXAMPLE_NOTICE = "No data given, so this is the bundled example: B-lineage leukaemia, BCR/ABL against NEG."
EXAMPLE_TASK: Document = {
    "data": str(resources.EXAMPLE_DATA / "expression.tsv.gz"),
    "clinical": str(resources.EXAMPLE_DATA / "clinical.tsv"),
    "target": "mol.biol",
    "keep": {"lineage": ["B"], "mol.biol": ["BCR/ABL", "NEG"]},
}


def names_a_task(options: Mapping[str, Any]) -> bool:
    """Without a study file and without such an option, the task is the bundled example."""
    return any(
        options.get(key) is not None for key in TASK_KEYS - _STUDY_KEYS - _RESAMPLING_KEYS - _FOR_THE_EXAMPLE_TOO
    )


def read_study(path: Path) -> Document:
    """Read a study file. Paths come out absolute, and names of columns and labels exactly as they were written."""
    document, as_text = read_yaml(path), read_yaml(path, TextLoader)
    if isinstance(document, dict):
        document |= {key: as_text[key] for key in as_text.keys() & {"tasks", "plugin"}}
    study = _validated(document, path)
    document["tasks"] = {
        name: {**entry, **_absolute_paths(study.tasks[name], path.parent)} for name, entry in document["tasks"].items()
    }
    document["analyses"] = dict(zip(as_text.get("analyses", ()), document.get("analyses", {}).values(), strict=True))
    for name, analysis in zip(document["analyses"], study.analyses.values(), strict=True):
        if analysis.features is not None:
            document["analyses"][name]["features"] = _absolute(analysis.features, path.parent)
    document["signature"] = _absolute(study.signature, path.parent)
    document["plugin"] = [str(_absolute(Path(folder), path.parent)) for folder in study.plugin]
    for section, key in ((document, "scratch"), (document, "gene_sets"), (document.get("cluster", {}), "config")):
        if section.get(key):
            section[key] = str(_absolute(Path(section[key]), path.parent))
    return {"name": path.stem, **document}


def build_study(document: Document | None, options: Mapping[str, Any]) -> Study:
    """Put flags on a study file, if any. Algorithms, rankers, plugins and signatures add; others override."""
    if unknown := next((key for key in options if key not in _KEYWORDS), None):
        raise InputError(
            f"There is no option '{unknown}'. {did_you_mean(unknown, _KEYWORDS)}".strip(), "See docs/python.md."
        )
    options = {key: _plain(value) for key, value in options.items() if value is not None}
    if document is None:
        name, task = (DEFAULT_NAME, {}) if names_a_task(options) else ("example", EXAMPLE_TASK)
        document = {"name": name, "tasks": {str(options.get("name", DEFAULT_NAME)): task}}
    resampling = {**document.get("resampling", {}), **_only(options, _RESAMPLING_KEYS)}
    shared = {**document, **resampling}
    added = [str(_absolute(Path(str(folder)), Path.cwd())) for folder in as_list(options.get("plugin"))]
    tasks = {
        name: {**_only(shared, TASK_KEYS), **entry, **_only(options, TASK_KEYS), "name": name}
        for name, entry in document["tasks"].items()
    }
    analyses = _analyses(
        document.get("analyses") or {DEFAULT_NAME: {}}, _only(shared, _ANALYSIS_KEYS - TASK_KEYS), options
    )
    merged = {**document, **_only(options, _STUDY_KEYS), "resampling": resampling, "tasks": tasks, "analyses": analyses}
    study = _validated({**merged, "plugin": list(dict.fromkeys([*document.get("plugin", ()), *added]))})
    study = replace(study, signature=_absolute({**document.get("signature", {}), **study.signature}, Path.cwd()))

    expanded = [variant for name, analysis in study.analyses.items() for variant in _by_predictors(name, analysis)]
    _check_names("task", list(study.tasks))
    _check_names("analysis", [*(analysis.name for analysis in expanded), *study.signature])
    if study.resampling.folds and any(task.test_by for task in study.tasks.values()):
        raise InputError("--folds and --test-by are two ways to split.", "Give one of them.")
    specs = {name: replace(task, **_absolute_paths(task, Path.cwd())) for name, task in study.tasks.items()}
    return replace(study, tasks=specs, analyses={analysis.name: analysis for analysis in expanded})


@cache
def study_adapter() -> TypeAdapter[Study]:
    return TypeAdapter(Study)


def _validated(document: Any, path: Path | None = None) -> Study:
    try:
        return study_adapter().validate_python(document)
    except ValidationError as error:
        first = error.errors()[0]
    place = [str(part) for part in first["loc"]]
    problem = first["msg"].removeprefix("Value error, ").replace("Input should", f"{first['input']!r:.60} should")
    if first["type"] in ("unexpected_keyword_argument", "extra_forbidden"):
        keys = set(Cluster.__annotations__ if place[0] == "cluster" else OPTIONS) - {place[-1]}
        problem = f"unknown key '{place[-1]}'. {did_you_mean(place[-1], keys)}".rstrip(". ")
    elif first["type"] in ("dataclass_type", "dict_type"):
        problem = "it should be keys with their values"
    if path:
        where = f" (at {'.'.join(place)})" if place else ""
        raise InputError(f"{path} is not a valid study: {problem}{where}.", "docs/studies.md describes the format.")
    key = place[{"tasks": 2, "analyses": 2, "resampling": 1}.get(place[0], 0)]  # as in tasks.NAME.target
    raise InputError(f"{flag_name(key)} has a bad value: {problem}.", "`harness run --help` describes the options.")


def _only(given: Mapping[str, Any], keys: set[str]) -> Document:
    return {key: value for key, value in given.items() if key in keys}


def _plain(value: Any) -> Any:
    """Python callers may pass paths, tuples, ranges and NumPy numbers."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    is_numpy = type(value).__module__ == "numpy" and getattr(value, "ndim", 2) < 2
    if is_numpy:
        return value.tolist()
    return str(value) if isinstance(value, Path) else value


def _absolute(value: Any, folder: Path) -> Any:
    return map_paths(value, lambda path: (folder / path.expanduser()).absolute())


def _absolute_paths(task: TaskSpec, folder: Path) -> Document:
    """The task's options that name files, with their paths made absolute."""
    named = (key for key in TASK_KEYS if "FILE" in OPTIONS[key].metadata["flag"].metavar)
    data = [
        NamedSource.of_path(source, folder) or source if isinstance(source, Path) else source for source in task.data
    ]
    return {key: _absolute(tuple(data) if key == "data" else getattr(task, key), folder) for key in named}


def _analyses(declared: Document, shared: Document, options: Mapping[str, Any]) -> Document:
    analyses = {}
    for name, entry in declared.items():
        merged = analyses[name] = {**shared, **entry, **_only(options, _ANALYSIS_KEYS)}
        merged["algorithms"] = [*as_list(entry.get("algorithms")), *as_list(options.get("algorithms"))]
        if "rankers" in options:
            # A study's analysis without rankers used all features; adding a ranker must not take that away.
            before = as_list(entry.get("rankers")) or ([NO_RANKER] if entry else [])
            merged["rankers"] = [*before, *as_list(options["rankers"])]
        for key in ("param", "ranker_param"):
            earlier, later = parse_parameters(entry.get(key)), parse_parameters(options.get(key))
            merged[key] = {
                pattern: {**earlier.get(pattern, {}), **later.get(pattern, {})} for pattern in {**earlier, **later}
            }
    any_ranks = any(merged.get("rankers") for merged in analyses.values())
    for name, merged in analyses.items():
        if merged.get("rankers"):
            continue
        for key in _SELECTION_KEYS:
            # A flag about selection passes over the analyses without a ranker, as long as another has one.
            if merged.pop(key, None) and (key in declared[name] or not any_ranks):
                raise InputError(f"{flag_name(key)} selects features, but no ranker is named.", "Add --ranker ID.")
    return analyses


def _by_predictors(name: str, analysis: Analysis) -> Iterator[Analysis]:
    """An analysis that lists several kinds of predictors becomes one analysis for each."""
    analysis = replace(analysis, name=name, tune=analysis.tune or bool(analysis.tune_budget))
    if len(analysis.predictors) < 2:
        yield analysis
        return
    for kind in analysis.predictors:
        yield replace(analysis, name=kind if name == DEFAULT_NAME else f"{name}_{kind}", predictors=(kind,))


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
