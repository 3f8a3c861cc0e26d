"""The flags that several commands share, as dataclasses that `flag_groups` spreads into a command's signature."""

import csv
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from harness.errors import InputError


def flag(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


@dataclass
class InputFlags:
    data: Annotated[
        list[Path] | None, flag("Expression matrix, or one table with the outcome too. Repeats.", metavar="FILE")
    ] = None
    clinical: Annotated[list[Path] | None, flag("Annotations, joined by sample id. Repeats.", metavar="FILE")] = None
    genes_in: Annotated[Literal["rows", "columns"] | None, flag("Default: told from the sample ids.")] = None
    target: Annotated[str | None, flag("The column of classes. Default: Class.", metavar="COL")] = None
    time: Annotated[
        list[str] | None, flag("Survival time. Twice: for events, then for the censored.", metavar="COL")
    ] = None
    event: Annotated[str | None, flag("Whether the event happened.", metavar="COL")] = None
    event_value: Annotated[str | None, flag("The value that means it did.", metavar="V")] = None
    group: Annotated[str | None, flag("Patients or batches that stay on one side of a split.", metavar="COL")] = None
    keep: Annotated[list[str] | None, flag("Keep these samples only. Repeats; all must hold.", metavar="COL=V1,V2")] = (
        None
    )
    log2: Annotated[bool | None, flag("Take log2(x + 1).", "--log2/--no-log2")] = None
    feature_map: Annotated[Path | None, flag("Rename features; repeats are averaged.", metavar="FILE")] = None


@dataclass
class TaskFlags:
    cohort: Annotated[
        list[str] | None, flag("In place of --data: stack cohorts on their shared genes.", metavar="NAME=FILE")
    ] = None
    positive: Annotated[
        str | None, flag("The positive class. Default: 1, true or yes; else the rarer.", metavar="LABEL")
    ] = None
    horizon: Annotated[float | None, flag("Turn survival into two classes at this time.", metavar="T")] = None
    covariates: Annotated[list[str] | None, flag("A clinical predictor. Repeats.", "--covariate", metavar="COL")] = None
    min_class_size: Annotated[int | None, flag("Drop smaller classes.", metavar="N")] = None
    name: Annotated[str | None, flag("The task's name. Default: main.", "--name", metavar="NAME")] = None


@dataclass
class RankerFlags:
    rankers: Annotated[
        list[str] | None, flag("A ranker or a glob; none is all features. Repeats.", "--ranker", metavar="ID")
    ] = None
    ranker_param: Annotated[list[str] | None, flag("As --param, for a ranker.", metavar="ID:NAME=VALUES")] = None
    rank_covariates: Annotated[
        bool | None, flag("Rank covariates among the genes. Default: always keep them.", "--rank-covariates")
    ] = None
    seed: Annotated[int | None, flag("Default: 1.", metavar="N")] = None


@dataclass
class LearnerFlags:
    algorithms: Annotated[
        list[str] | None, flag("A learner, or a glob such as 'weka/*'. Repeats.", "--algorithm", "-a", metavar="ID")
    ] = None
    param: Annotated[
        list[str] | None, flag("Set a parameter; several values are tuned. Repeats.", metavar="ID:NAME=VALUES")
    ] = None
    tune: Annotated[bool | None, flag("Choose from each learner's grid in the inner loop.", "--tune")] = None
    tune_budget: Annotated[int | None, flag("Tune over a seeded N settings of each grid.", metavar="N")] = None
    metric: Annotated[str | None, flag("What to choose and sort by. Default: auroc, or ibs.", metavar="NAME")] = None
    num_features: Annotated[str | None, flag("Counts, percentages or all. Default: 10,100,1000.", metavar="LIST")] = (
        None
    )
    predictors: Annotated[
        str | None, flag("Any of genes, clinical, both. Default: both with covariates.", metavar="LIST")
    ] = None
    scale: Annotated[Literal["none", "standard", "robust", "minmax", "rank"] | None, flag("Default: none.")] = None
    train_proportion: Annotated[float | None, flag("Of each Monte Carlo split. Default: 2/3.", metavar="P")] = None
    inner_iterations: Annotated[int | None, flag("Inner Monte Carlo splits. Default: 5.", metavar="N")] = None
    inner_folds: Annotated[int | None, flag("Use k-fold in the inner loop.", metavar="K")] = None


@dataclass
class StudyFlags:
    iterations: Annotated[int | None, flag("Splits. Default: 50, or 10 with an inner loop.", metavar="N")] = None
    folds: Annotated[int | None, flag("Use k-fold, repeated --iterations times (default once).", metavar="K")] = None
    test_by: Annotated[str | None, flag("Leave one cohort out.", metavar="COL")] = None
    control: Annotated[str | None, flag("What others are compared with. Default: baseline.", metavar="ID")] = None
    permutations: Annotated[int | None, flag("Rerun everything on N shuffles of the outcome.", metavar="N")] = None
    executor: Annotated[str | None, flag("local (default), slurm or parsl.", metavar="NAME")] = None


@dataclass
class MachineFlags:
    jobs: Annotated[int | None, flag("Workers at once. Default: the cores.", metavar="N")] = None
    runtime: Annotated[str | None, flag("auto (default), docker, podman, apptainer or local.", metavar="NAME")] = None
    timeout: Annotated[float | None, flag("For one fit. Default: 3600.", metavar="SECONDS")] = None
    memory: Annotated[str | None, flag("For one worker, such as 4G. Default: a fair share.", metavar="SIZE")] = None
    scratch: Annotated[Path | None, flag("For files in transit. Default: the temporary folder.", metavar="DIR")] = None
    plugin: Annotated[list[Path] | None, flag("A plugin's folder. Repeats.", metavar="DIR")] = None


def flag_groups(*groups: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these flags. Those that the user sets reach it as `**options`, keyed as in a study file."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        shared = [
            inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=field.type)
            for group in groups
            for field in fields(group)
        ]

        @functools.wraps(command)
        def with_flags(**values: Any) -> None:
            unset = {p.name for p in shared if values[p.name] in (None, [])}
            command(**{key: _parsed(key, value) for key, value in values.items() if key not in unset})

        with_flags.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        with_flags.__annotations__ = {p.name: p.annotation for p in (*own, *shared)}
        return with_flags

    return decorate


def _parsed(key: str, value: Any) -> Any:
    if key == "keep":
        kept: dict[str, list[str]] = {}
        for column, text in _pairs(value, "--keep COL=V1,V2"):
            values = next(csv.reader([text], skipinitialspace=True))  # a value with a comma goes in double quotes
            kept[column] = [one for one in kept.get(column, values) if one in values]
        return kept
    if key == "cohort":
        cohorts = dict(_pairs(value, "--cohort NAME=FILE"))
        if len(cohorts) < len(value):
            raise InputError("Two cohorts have the same name.", "Give each --cohort its own.")
        return cohorts
    return value


def _pairs(texts: list[str], form: str) -> list[tuple[str, str]]:
    parts = [text.partition("=") for text in texts]
    for text, (name, _, value) in zip(texts, parts, strict=True):
        if not name or not value:
            raise InputError(f"Cannot read '{text}'.", f"Write {form}.")
    return [(name, value) for name, _, value in parts]
