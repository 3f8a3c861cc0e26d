"""A task: samples with their predictors and outcome, ready to be split."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from harness.data.read_log import LeftOut
from harness.outcomes.base import Outcome
from harness.tasks.assays import Assay


@dataclass(frozen=True, eq=False)
class Task:
    """Every per-sample field follows `samples`, which is sorted, so the order of input rows decides nothing."""

    name: str
    samples: tuple[str, ...]
    features: tuple[str, ...]  # those of each assay in turn; unique within an assay
    expression: np.ndarray  # features x samples, C-contiguous float64, NaN where missing; after --log2
    covariates: pd.DataFrame  # float64 columns (NaN is missing) or object columns of str (None is missing)
    outcome: Outcome
    groups: np.ndarray | None = None  # object array of str
    cohorts: np.ndarray | None = None  # object array of str: the column named by --test-by
    left_out: tuple[LeftOut, ...] = ()
    notices: tuple[str, ...] = ()  # how the input was understood, a sentence each
    input_hashes: dict[str, str] = field(default_factory=dict)  # path, or a label for a DataFrame -> SHA-256
    warnings: tuple[str, ...] = ()  # those that reading raised; `quality_warnings` has all
    batches: np.ndarray | None = None  # object array of str: by --batch, or else the cohorts
    subgroups: pd.DataFrame = field(default_factory=pd.DataFrame)  # a categorical column for each --subgroup
    assays: tuple[Assay, ...] = ()
    batch_columns: dict[str, np.ndarray] = field(default_factory=dict)  # by name, whether they are aligned or not
    grouped_by: tuple[str, ...] = ()  # what gave the groups, such as "the column 'donor'"


@dataclass(frozen=True, eq=False)
class Cohort:
    """Samples to predict. The fields that it shares with `Task` mean the same."""

    samples: tuple[str, ...]
    features: tuple[str, ...]
    expression: np.ndarray
    covariates: pd.DataFrame
    groups: np.ndarray | None
    outcome: Outcome | None  # of the rows in `scored` only
    scored: np.ndarray  # indices of the samples that have an outcome
    notices: tuple[str, ...] = ()
    batches: np.ndarray | None = None
    subgroups: pd.DataFrame = field(default_factory=pd.DataFrame)
    assays: tuple[Assay, ...] = ()
