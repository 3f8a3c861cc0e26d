"""`run.json`, the record of a run. `make docs` writes `schemas/run.json` from these models.

A field that older runs lack has a default, so that they still open.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from harness.outcomes import METRICS


class Record(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)

    def json_text(self) -> str:
        """Without the fields that were never set, such as those of another kind of outcome."""
        return self.model_dump_json(indent=2, exclude_unset=True) + "\n"


class AssayRecord(Record):
    name: str
    kind: Literal["counts", "linear", "intensity", "composition", "log"]
    reason: str
    """What says that the values are of this kind."""
    features: int
    kept: int
    """Those that remain when the steps are fitted on all samples."""
    missing: float = 0
    """The share of the kept features' values that are gaps."""
    fill: Literal["median", "low", "high"] = "median"
    lacking: int = 0
    """The samples of the other assays that it lacks, which were left out."""


class OutcomeRecord(Record):
    """Samples and their outcome, as a run's task and a validation cohort both have them."""

    outcome: str = Field(pattern="^(class|survival|regression)$")
    samples: int
    groups: int | None
    assays: list[AssayRecord] = []
    covariates: list[str]
    categorical: list[str] = []
    """The covariates that are coded by their levels."""
    target: str | None
    time: list[str]
    event: str | None
    horizon: float | None

    classes: dict[str, int] = {}
    """Classes: the number of samples with each label."""
    positive: str | None = None
    """Classes: the positive one, if there are two."""

    events: int = 0
    """Survival: the number of events."""
    cutoffs: list[float] = []
    """Survival: for each split, the time up to which predictions are scored."""
    max_time: float | None = None
    """Survival: where --max-time ends the follow-up."""
    reported_times: list[float] = []
    """Survival: the times at which risks are given and scored."""
    time_unit: str | None = None
    """Survival, or classes at a horizon: the unit of the time column, if it is known."""

    mean: float | None = None
    """A number: its mean, as `sd` and `range` are its spread."""
    sd: float | None = None
    range: list[float] = []


class LeftOutRecord(Record):
    what: str
    """Either "samples" or "features"."""
    reason: str
    count: int


class ResamplingRecord(Record):
    folds: int | None
    train_proportion: float
    test_by: str | None
    test_cohorts: list[str]


class GeneSetsRecord(Record):
    file: str
    top_genes: int
    from_rankers: bool
    """Whether the top genes are the rankers', or else those of the best model."""


class SignatureRecord(Record):
    listed: int
    found: int
    weighted: bool
    """Whether it came with weights, so that only its score is calibrated."""
    direction: str = ""
    """With weights: how its score goes with the outcome over all samples, in the words of importance.tsv."""
    absent: list[str]
    """Its genes that the data lack, or that preprocessing leaves out."""


class AnalysisRecord(Record):
    predictors: str = Field(pattern="^(genes|clinical|both)$")
    scale: str
    preprocessing: list[str] = []
    """A sentence for each step."""
    sensitivity: float | None = None
    specificity: float | None = None
    combine: list[str] = []
    metric: str
    iterations: int
    splits: int
    test_to_train: float
    """Test rows over training rows, which the corrected intervals use."""
    nested: bool
    tuned: bool
    genes: int = 0
    """The features that the analysis may use, which a list of features makes fewer than the task's."""
    grids: dict[str, dict[str, list[Any]]] = {}
    """For each algorithm, the values of each parameter that was tuned or set."""
    inner_iterations: int
    inner_folds: int | None
    num_features: list[int]
    rank_covariates: bool
    signature: SignatureRecord | None = None


class TechnicalRecord(Record):
    analysis: str
    variables: list[str]
    """What it predicts from, in words."""
    with_covariates: bool


class TaskRecord(OutcomeRecord):
    dataset: str
    """The same for tasks that are linked by an expression or clinical file."""
    features: int
    metric: str
    group: str | None
    grouped_by: list[str] = []
    """What gave the groups, in words."""
    log2: bool
    left_out: list[LeftOutRecord]
    notices: list[str]
    resampling: ResamplingRecord
    analyses: dict[str, AnalysisRecord] = Field(min_length=1)
    gene_sets: GeneSetsRecord | None = None
    technical: TechnicalRecord | None = None
    """The model of batch, depth and gaps, if it beats chance and the best model is not shown to beat it."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.metric not in METRICS:
            raise ValueError(f"there is no metric '{self.metric}'")
        if self.outcome == "class" and not self.classes:
            raise ValueError("a task of classes must list its `classes`")
        return self


class AlgorithmRecord(Record):
    id: str
    role: str
    plugin: str = ""
    category: str = ""
    description: str
    citation: str
    method: str = ""
    """What it does, for the methods text."""


class EnvironmentRecord(Record):
    plugin: str
    packages: list[str]
    """Conda's as name=version=build, and others as name==version."""
    fits: int


class FitsRecord(Record):
    computed: NonNegativeInt
    reused: NonNegativeInt
    failed: NonNegativeInt


# A task's name is part of the names of its files.
TaskName = Annotated[str, Field(pattern=r"^[^./\\][^/\\]*$")]


class RunRecord(Record):
    """The record of a run, run.json."""

    format_version: Literal[1]
    harness_version: str
    name: str
    finished: str
    """UTC, in ISO 8601."""
    runtime: str
    enforced: list[Literal["one_cpu", "memory", "no_network", "isolated_files"]]
    """The limits that the runtime enforced."""
    executor: str
    jobs: int
    timeout: float
    memory_bytes: int
    fits: FitsRecord
    versions: dict[str, dict[str, str]]
    """Plugin -> library -> version, as the workers that made the fits reported them."""
    environments: list[EnvironmentRecord] = []
    """The packages that made the fits. A plugin that is listed twice has fits of mixed versions."""
    seed: int
    control: str
    permutations: int
    statistics: dict[str, str] = {}
    """The methods text's sentences on the statistics, kept so that they stay true under later releases."""
    input_hashes: dict[str, str]
    """File -> SHA-256."""
    algorithms: list[AlgorithmRecord]
    tasks: dict[TaskName, TaskRecord] = Field(min_length=1)
    warnings: list[str] = []
