"""`prediction.json`, the record of `harness predict`. `make docs` writes `schemas/prediction.json` from it."""

from harness.model.record import ModelRecord
from harness.results.record import AlgorithmRecord, OutcomeRecord, Record


class CohortRecord(OutcomeRecord):
    """The new samples. Their outcome is described if any is scored."""

    scored: int
    """The samples with an outcome that the model knows."""
    aligned: bool
    """Whether their values were aligned to the training samples'."""
    class_mix: dict[str, float] | None = None
    """The share of each class among the aligned samples, as aligning estimated it from their values."""


class PredictionRecord(Record):
    """The record of a prediction, prediction.json."""

    harness_version: str
    runtime: str
    notices: list[str]
    warnings: list[str]
    resamples: int
    """The bootstrap draws behind the intervals of scores.tsv."""
    algorithms: list[AlgorithmRecord]
    preprocessing: list[str]
    """A sentence for each step."""
    cohort: CohortRecord
    model: ModelRecord
    """The model's own model.json."""
