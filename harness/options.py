"""Every option, defined once. The flags, the study file's schema and the Python keywords all follow from these classes.

Each class is one section of a study file. After adding an option, `make docs` writes the schema and the editor's stub.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, get_args

from pydantic import ConfigDict, Field, with_config
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from harness.option_types import (
    AssaySources,
    CommaList,
    GeneLists,
    Heading,
    Kept,
    NamedSources,
    Normalizing,
    OneOrMore,
    Parameters,
    Signatures,
    Source,
    Text,
    option,
)

Function = TypeVar("Function", bound=Callable[..., Any])

BASELINE = "baseline"
DEFAULT_NAME = "main"  # of a study, task or analysis that the user has not named
NO_RANKER = NO_BATCH = "none"

INPUT = Heading("Input files", "run inspect rank train predict")
LAYOUT = Heading("Layout of the files, where `harness inspect` shows a wrong guess", INPUT.commands)
OUTCOME = Heading("Outcome", "run inspect rank train predict")
SAMPLES = Heading("Samples and predictors", "run inspect rank train predict")
PREPARING = Heading("Preprocessing", "run train")
LEARNERS = Heading("Learners and tuning", "run train")
RANKERS = Heading("Gene selection", "run rank train")
SPLITS = Heading("Splits", "run train")
RESULTS = Heading("Results", "run")
MACHINE = Heading("Machine", "run rank train predict")
HEADINGS = (INPUT, LAYOUT, OUTCOME, SAMPLES, PREPARING, LEARNERS, RANKERS, SPLITS, RESULTS, MACHINE)
# The commands that build a task from the data. `predict` takes these options from its model instead.
_BUILDING = "run inspect rank train"
_SCORING = "run train predict"

_STRICT = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
Separator: TypeAlias = Literal["tab", "comma", "semicolon", "bar", "space", "aligned"]
FigureFormat: TypeAlias = Literal["svg", "pdf", "png"]
FIGURE_FORMATS = get_args(FigureFormat)
Predictors: TypeAlias = Literal["genes", "clinical", "both"]


@dataclass(frozen=True, eq=False, kw_only=True)
class _ForAllTasks:
    """Task options that a study may also give once, under `resampling`."""

    test_by: Text | None = option(None, SPLITS, "COL", "Leave one cohort out at a time.", commands="run")


@dataclass(frozen=True, eq=False, kw_only=True)
class _Normalizing:
    """A task's normalisation. A study may also give it at its top, or in an analysis, which overrules."""

    normalize: Normalizing = option(
        (),
        PREPARING,
        "[NAME=]KIND",
        "What an assay holds: counts, log (linear amounts), intensity, composition or none. Default: auto.",
        commands=INPUT.commands,
    )


@with_config(_STRICT)
@dataclass(frozen=True, eq=False, kw_only=True)
class TaskSpec(_ForAllTasks, _Normalizing):
    """The files, samples, predictors and outcome of one task."""

    name: SkipJsonSchema[str] = DEFAULT_NAME
    data: AssaySources = option((), INPUT, "[NAME=]FILE", "An assay's matrix, or a pattern for its samples' files.")
    cohort: NamedSources = option(
        {}, INPUT, "NAME=FILE", "In place of --data: stack cohorts on their shared genes.", commands=_BUILDING
    )
    clinical: OneOrMore[Source] = option((), INPUT, "FILE", "Annotations, joined by sample id.")
    genes_in: Literal["rows", "columns"] | None = option(None, LAYOUT, "", "Default: told from the sample ids.")
    separator: Separator | None = option(None, LAYOUT, "NAME", "tab, comma, semicolon, bar, space or aligned.")
    header_row: int | None = option(None, LAYOUT, "N", "The line of the header; 0 if there is none.", ge=0)
    id_column: OneOrMore[Text] = option((), LAYOUT, "COL", "Names the rows, in whichever table has it.")
    value_columns: OneOrMore[Text] = option((), LAYOUT, "GLOB", "The only columns that hold values.")
    measure: Text | None = option(None, LAYOUT, "NAME", "Which of a sample's measures, layers or assays to take.")
    missing: OneOrMore[Text] = option(
        (), INPUT, "CODE", "A value that means missing, such as -999. NAME=CODE is for one column or assay."
    )
    keep_flagged: bool = option(False, LAYOUT, "", "Keep decoys, contaminants, control probes and silent mutations.")
    clinical_separator: Separator | None = option(None, LAYOUT, "NAME", "As --separator, for --clinical.")
    clinical_header_row: int | None = option(None, LAYOUT, "N", "As --header-row, for --clinical.", ge=0)
    feature_map: Source | None = option(None, INPUT, "FILE", "Rename features; repeats are averaged.")
    log2: bool = option(False, PREPARING, "", "Take log2(x + 1).", "--log2/--no-log2", commands=INPUT.commands)
    impute: Literal["median", "low"] | None = option(
        None, PREPARING, "", "Default: low where a gap means below detection, else median.", commands=_BUILDING
    )
    target: Text | None = option(None, OUTCOME, "COL", "The column of classes or numbers. Default: Class.")
    outcome: Literal["class", "regression"] | None = option(
        None, OUTCOME, "", "Default: regression for a number with over 10 distinct values.", commands=_BUILDING
    )
    positive: Text | None = option(
        None, OUTCOME, "LABEL", "The class that sensitivity is about. Default: the diseased one.", commands=_BUILDING
    )
    min_class_size: int | None = option(None, OUTCOME, "N", "Drop smaller classes.", commands=_BUILDING, ge=1)
    time: OneOrMore[Text] = option((), OUTCOME, "COL", "Survival time. Twice: for events, then for the censored.")
    event: Text | None = option(None, OUTCOME, "COL", "Whether the event happened.")
    event_value: OneOrMore[Text] = option((), OUTCOME, "V", "A value that means it did.")
    horizon: float | None = option(
        None, OUTCOME, "T", "Turn survival into two classes at this time.", commands=_BUILDING, gt=0
    )
    max_time: float | None = option(
        None, OUTCOME, "T", "End of follow-up for scores. Default: while enough remain.", commands=_SCORING, gt=0
    )
    times: CommaList[Annotated[float, Field(gt=0)]] = option(
        (), OUTCOME, "T1,T2", "Report risks at these times. Default: such as 1, 3 and 5 years.", commands=_SCORING
    )
    time_unit: Literal["days", "months", "years"] | None = option(
        None, OUTCOME, "", "The unit of --time. Default: told from the column's name.", commands=_SCORING
    )
    covariates: OneOrMore[Text] = option(
        (), SAMPLES, "COL", "A clinical predictor, or a glob.", "--covariate", commands=_BUILDING
    )
    categorical: OneOrMore[Text] = option(
        (), SAMPLES, "COL", "A covariate whose numbers are codes.", commands=_BUILDING
    )
    exclude: OneOrMore[Text] = option((), SAMPLES, "COL", "A column, gene or sample of --data to leave out, or a glob.")
    group: Text | None = option(
        None, SAMPLES, "COL", "Patients that stay on one side of a split, or none. Default: detected."
    )
    subgroups: OneOrMore[Text] = option(
        (), SAMPLES, "COL", "Also score within each of its values, or 'age>=65'.", "--subgroup", commands="run predict"
    )
    keep: Kept = option(
        {}, SAMPLES, "COL=V1,V2", "Keep these samples only; also 'age>=60' or 'site!=X'. All must hold."
    )
    features: GeneLists | None = option(
        None,
        SAMPLES,
        "FILE",
        "Use only the genes of a list or a matrix, or those common to several.",
        commands=_BUILDING,
    )
    batch: Text | None = option(
        None,
        PREPARING,
        "COL",
        "Align these batches; none never aligns. Default: cohorts that are unlike.",
        commands=INPUT.commands,
    )

    @property
    def aligns_column(self) -> bool:
        return self.batch not in (None, NO_BATCH)


@dataclass(frozen=True, eq=False, kw_only=True)
class _SplitCounts:
    """Analysis options that a study may also give once, under `resampling`."""

    iterations: int | None = option(
        None, SPLITS, "N", "Splits. Default: 50, or 10 with an inner loop.", commands="run", ge=1, le=100_000
    )
    inner_iterations: int | None = option(None, SPLITS, "N", "Inner Monte Carlo splits. Default: 5.", ge=1, le=1000)
    inner_folds: int | None = option(None, SPLITS, "K", "Use k-fold in the inner loop.", ge=2, le=1000)


@dataclass(frozen=True, eq=False, kw_only=True)
class _ForAllAnalyses(_Normalizing):
    """Analysis options that a study may also give once, at its top."""

    scale: Literal["auto", "none", "standard", "robust", "minmax", "rank"] = option(
        "auto", PREPARING, "", "Default: auto, which standardises for the learners that need it."
    )
    metric: str | None = option(None, LEARNERS, "NAME", "What to choose and sort by. Default: auroc, ibs or rmse.")


@with_config(_STRICT)
@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis(_SplitCounts, _ForAllAnalyses):
    """Which predictors, learners and rankers to use, and whether to tune."""

    name: SkipJsonSchema[str] = DEFAULT_NAME
    predictors: CommaList[Predictors] = option(
        (), SAMPLES, "LIST", "Any of genes, clinical, both. Default: both with covariates.", commands="run train"
    )
    features: GeneLists | None = None  # of the task's features, the only ones to use; the flag sets the task's own list
    algorithms: OneOrMore[Text] = option((), LEARNERS, "ID", "A learner, or a glob: 'weka/*'.", "--algorithm", "-a")
    param: Parameters = option({}, LEARNERS, "ID:NAME=VALUES", "Set a parameter; several values are tuned.")
    tune: bool = option(False, LEARNERS, "", "Choose from each learner's grid in the inner loop.")
    tune_budget: int | None = option(None, LEARNERS, "N", "Tune over a seeded N settings of each grid.", ge=1)
    combine: CommaList[Literal["best", "average"]] = option(
        (), LEARNERS, "best,average", "Also pick the best model, or average them, in the inner loop."
    )
    sensitivity: float | None = option(
        None, LEARNERS, "P", "Set the threshold to find this share of positives.", gt=0, lt=1
    )
    specificity: float | None = option(None, LEARNERS, "P", "Set it to clear this share of negatives.", gt=0, lt=1)
    rankers: OneOrMore[Text] = option((), RANKERS, "ID", "A ranker or a glob; none is all features.", "--ranker")
    ranker_param: Parameters = option({}, RANKERS, "ID:NAME=VALUES", "As --param, for a ranker.")
    num_features: CommaList[Text] = option(
        ("10", "100", "1000"), RANKERS, "LIST", "Counts, percentages or all.", commands="run train", min_length=1
    )
    rank_covariates: bool = option(False, RANKERS, "", "Rank covariates among the genes. Default: always keep them.")


@with_config(_STRICT)
@dataclass(frozen=True, eq=False, kw_only=True)
class Resampling(_SplitCounts, _ForAllTasks):
    """How the samples are split."""

    train_proportion: float = option(2 / 3, SPLITS, "P", "Of each Monte Carlo split. Default: 2/3.", gt=0, lt=1)
    folds: int | None = option(
        None, SPLITS, "K", "Use k-fold, repeated --iterations times (default once).", commands="run", ge=2, le=100_000
    )


# These values are written into batch scripts, so the patterns allow nothing that could start another line or command.
_SchedulerName: TypeAlias = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.,:@+-]+$")] | int
_SbatchFlag: TypeAlias = Annotated[str, Field(pattern=r"^--[a-z-]+(=[A-Za-z0-9_.,:@+/=&|*()\[\]-]+)?$")]


@with_config(_STRICT)
class Cluster(TypedDict, total=False):
    """Settings for the executor, which docs/cluster.md describes."""

    partition: _SchedulerName
    account: _SchedulerName
    nodes: Annotated[int, Field(ge=1, le=10_000)]
    cores: Annotated[int, Field(ge=1, le=4096)]
    walltime: Annotated[str, Field(pattern=r"^([0-9]{1,3}-)?[0-9]{1,4}:[0-5][0-9]:[0-5][0-9]$")]
    options: list[_SbatchFlag]
    address: str
    config: str
    custom: dict[str, Any]


@with_config(_STRICT)
@dataclass(frozen=True, eq=False, kw_only=True)
class Study(_ForAllAnalyses):
    """A study file: tasks x analyses, with one resampling design."""

    version: Literal[1] = 1
    tasks: Annotated[dict[Text, TaskSpec], Field(min_length=1)]
    analyses: dict[Text, Analysis] = option({})
    resampling: Resampling = option(Resampling())
    name: Text = option(DEFAULT_NAME, RESULTS, "NAME", "Names the task and the output folder.", commands=_BUILDING)
    seed: int = option(1, SPLITS, "N", "Decides the splits and every fit.", commands="run rank train", ge=0)
    control: str = option(BASELINE, RESULTS, "ID", "The learner or ranker that the others are compared with.")
    permutations: int = option(0, RESULTS, "N", "Rerun everything on N shuffles of the outcome.", ge=0, le=100_000)
    signature: Signatures = option(
        {}, RESULTS, "NAME=FILE", "A published list of genes to compare with, and their weights if it has them."
    )
    random_genes: int = option(
        0,
        RESULTS,
        "N",
        "Compare the best panel, and each signature, with N random sets of as many genes.",
        ge=0,
        le=2000,
    )
    gene_sets: Text | None = option(
        None, RESULTS, "FILE", "A GMT file of sets to test the top genes against.", commands="run rank"
    )
    top_genes: int | None = option(
        None, RESULTS, "N", "How many genes that is. Default: 50.", commands="run rank", ge=1
    )
    figure_format: CommaList[FigureFormat] = option(
        (), RESULTS, "LIST", "Also save the figures as pdf or png.", commands="run predict"
    )
    jobs: int | None = option(
        None, MACHINE, "N", "Workers at once. Default: the cores, if memory allows.", ge=1, le=4096
    )
    runtime: str = option("auto", MACHINE, "NAME", "auto, docker, podman, apptainer or local.")
    timeout: float = option(3600, MACHINE, "SECONDS", "For one fit.", gt=0)
    memory: Text | None = option(None, MACHINE, "SIZE", "For one worker, such as 4G. Default: a fair share.")
    scratch: Text | None = option(None, MACHINE, "DIR", "For files in transit. Default: the temporary folder.")
    plugin: OneOrMore[Text] = option((), MACHINE, "DIR", "A plugin's folder.")
    executor: str = option("local", MACHINE, "NAME", "local, slurm or parsl.", commands="run")
    cluster: Cluster = option({})


SECTIONS = (TaskSpec, Analysis, Resampling, Study)
OPTIONS = {field.name: field for section in SECTIONS for field in fields(section) if field.metadata}


def options_of(command: str) -> list[Any]:
    """The dataclass fields of the options that a command takes as flags and keywords, in the order of `--help`."""
    taken = [
        field for field in OPTIONS.values() if field.metadata["flag"] and command in field.metadata["flag"].commands
    ]
    return sorted(taken, key=lambda field: HEADINGS.index(field.metadata["flag"].heading))


def flag_name(key: str) -> str:
    flag = OPTIONS[key].metadata["flag"]
    return flag.names[0].partition("/")[0] if flag and flag.names else f"--{key.replace('_', '-')}"


def with_keywords(command: str) -> Callable[[Function], Function]:
    """Show a command's options in the signature of its Python function, so that notebooks can complete them."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        declared = [
            parameter for parameter in signature.parameters.values() if parameter.kind is not parameter.VAR_KEYWORD
        ]
        names = [field.name for field in options_of(command) if field.name not in signature.parameters]
        names += ["estimators"] if "algorithms" in names else []  # objects, which no flag or study file can hold
        keywords = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in names]
        function.__signature__ = signature.replace(parameters=[*declared, *keywords])  # type: ignore[attr-defined]
        return function

    return decorate
