"""An analysis as it is carried out on one task."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from harness.engine.planning.candidates import Candidate, Model
from harness.engine.planning.resampling import Design
from harness.engine.planning.signatures import Signature
from harness.options import Analysis
from harness.outcomes.metric import Metric
from harness.preprocessing.pipeline import Pipeline
from harness.preprocessing.recipe import Recipe


class Role(StrEnum):
    """Why an analysis is in a run."""

    CONTENDER = "contender"  # Only these can win, or be trained.
    SIGNATURE = "signature"  # It is a published list of genes, which the others are compared with.
    TECHNICAL = "technical"  # It shows what batch, depth and gaps predict, and is reported only if that matters.
    ASSAYS = "assays"  # It uses some of the assays, and is reported only by what each assay adds.
    PANEL_SIZES = "panel_sizes"  # It is one point of the curve of the score against the number of genes.

    @property
    def is_reported(self) -> bool:
        """Whether its models have rows in the tables of scores."""
        return self in (Role.CONTENDER, Role.SIGNATURE)


@dataclass(frozen=True, eq=False)
class AnalysisPlan:
    options: Analysis
    predictors: str  # "genes", "clinical" or "both"
    recipe: Recipe
    pipeline: Pipeline
    scaled_pipeline: Pipeline  # for the learners that need scaling; another one only with --scale auto
    ranker_pipeline: Pipeline
    models: tuple[Model, ...]
    metric: Metric
    iterations: int
    splits: int
    inner: Design
    rankable: int  # how many features its rankers choose among
    depth: int  # how far a greedy ranker must go
    role: Role = Role.CONTENDER
    signature: Signature | None = None

    @property
    def name(self) -> str:
        return self.options.name

    @cached_property
    def is_tuned(self) -> bool:
        single = (model for model in self.models if not model.members)
        return any(len({candidate.learner for candidate in model.candidates}) > 1 for model in single)

    def pipeline_for(self, candidate: Candidate) -> Pipeline:
        if candidate.learner and candidate.learner.algorithm.needs_scaling:
            return self.scaled_pipeline
        return self.pipeline
