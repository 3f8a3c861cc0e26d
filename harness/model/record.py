"""`model.json`, the record of a saved model. `make docs` writes `schemas/model.json` from these models.

A field that older formats lack has a default, so that they still open.
"""

from typing import Any, Literal

from pydantic import Field, PositiveInt

from harness.results.record import AssayRecord, Record


class InputRecord(Record):
    """The task's options that `predict` takes over."""

    target: str | None
    time: list[str]
    event: str | None
    event_value: list[str] | str | None
    horizon: float | None
    time_unit: Literal["days", "months", "years"] | None = None
    group: str | None
    log2: bool
    batch: str | None = None
    measure: str | None = None
    id_column: list[str] = Field([])
    missing: list[str] = Field([])
    keep_flagged: bool = False


class CovariateRecord(Record):
    name: str
    fill: float | str
    """What a missing value becomes: the median, or the commonest level."""
    levels: list[str] | None
    """None for a number."""
    usual: list[float] | None = None
    """A number's 5th and 95th percentiles."""


class RankerRecord(Record):
    id: str
    parameters: dict[str, Any]
    count: int


class MemberRecord(Record):
    algorithm: str
    weight: float


class ScoreRecord(Record):
    metric: str
    value: float
    interval: tuple[float, float] | None
    splits: int


class SparseRecord(Record):
    """The learner takes `width` inputs, of which only `rows` have a coefficient. It gets 0 for the others."""

    width: int
    rows: list[int]


class ModelRecord(Record):
    """The record of a saved model, model.json."""

    format_version: Literal[1, 2, 3]
    harness_version: str
    algorithm: str
    parameters: dict[str, Any]
    chosen: dict[str, Any]
    """The parameters that were tuned or set."""
    ranker: RankerRecord | None
    combined: str | None = None
    """The --combine that picked or averaged it."""
    members: list[MemberRecord] = Field([])
    """Of an average: the models in members/, which are numbered from 1."""
    outcome: dict[str, Any]
    """Its `kind`, and the `classes`, the `times` of the curves or the `mean`."""
    decision: dict[str, Any] = Field({})
    """The threshold of the positive class's probability, or the risk_cutpoints of the risk groups."""
    score: ScoreRecord | None = None
    """What the same recipe scored on held-out samples."""
    percentiles: dict[str, list[float]] = Field({})
    """The 5th, 10th... 95th percentiles of the training samples' results: by class, or else of all."""
    percentiles_are_held_out: bool = False

    input: InputRecord
    samples: int
    assays: list[AssayRecord] = Field([])
    """In the order of genes.tsv."""
    features: PositiveInt
    """The rows of features.tsv."""
    sparse: SparseRecord | None = None
    covariates: list[CovariateRecord]
    scale: str
    preprocessing: list[str] = Field([])
    """A sentence for each step."""
    input_scale: str | None = None
    """Format 2: the kind of values, in place of `assays`."""
    fingerprints: list[str]
    """A hash of each training sample."""

    importance: str = ""
    """How importance.tsv was measured."""
    seed: int
    runtime: str
    versions: dict[str, Any]
    packages: list[str] = Field([])
    """The exact packages of the learner's environment."""
    input_hashes: dict[str, str]
    warnings: list[str] = Field([])

    @property
    def is_legacy(self) -> bool:
        """Formats 1 and 2 have one matrix in place of assays, and must go on predicting what they did."""
        return self.format_version < 3
