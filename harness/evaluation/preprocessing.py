"""Imputing, one-hot coding and scaling. All that is learned here is learned from training rows.

Matrices are features x samples.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

Columns = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Coding:
    """How one covariate becomes features."""

    name: str
    fill: float | str  # the training median, or the commonest level
    levels: tuple[str, ...] | None = None  # None for a number

    @property
    def feature_names(self) -> list[str]:
        return [self.name] if self.levels is None else [f"{self.name}={level}" for level in self.levels]

    def apply(self, values: np.ndarray) -> np.ndarray:
        """A level that training did not see is 0 in every column."""
        filled = np.where(pd.isna(values), self.fill, values)
        if self.levels is None:
            return filled.astype(np.float64)[None, :]
        return np.array([filled == level for level in self.levels], dtype=np.float64)


def fit_codings(covariates: Columns, rows: np.ndarray) -> list[Coding]:
    codings = []
    for name, column in covariates.items():
        values = column[rows]
        if values.dtype.kind == "f":
            codings.append(Coding(name, float(medians(values[None, :])[0])))
        else:
            counts = Counter(values[~pd.isna(values)].tolist() or [""])
            levels = tuple(sorted(counts))
            codings.append(Coding(name, max(levels, key=counts.__getitem__), levels))
    return codings


def with_covariates(genes: np.ndarray, codings: list[Coding], covariates: Columns, rows: np.ndarray) -> np.ndarray:
    if not codings:
        return genes
    return np.vstack([genes, *(coding.apply(covariates[coding.name][rows]) for coding in codings)])


def medians(values: np.ndarray) -> np.ndarray:
    """Each feature's median over the samples that have it; 0 if none does."""
    ordered = np.sort(values, axis=1)  # NaN sorts last
    known = (~np.isnan(values)).sum(axis=1)
    features = np.arange(len(values))
    return np.nan_to_num((ordered[features, (known - 1) // 2] + ordered[features, known // 2]) / 2)


def impute(train: np.ndarray, test: np.ndarray, incomplete: np.ndarray) -> None:
    """Fill the gaps of both, in place, with training medians. Only the features `incomplete` have any."""
    if len(incomplete):
        fill = medians(train[incomplete])[:, None]
        for values in (train, test):
            values[incomplete] = np.where(np.isnan(values[incomplete]), fill, values[incomplete])


def sample_ranks(genes: np.ndarray) -> np.ndarray:
    """Each value's rank within its own sample, as a share of that sample's genes. No other sample takes part."""
    return np.array(pd.DataFrame(genes).rank(pct=True), order="C")


def fit_scaling(train: np.ndarray, method: str, genes: int) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's centre and spread. The first `genes` features are genes, and the rest are covariates."""
    centre, spread = np.zeros(len(train)), np.ones(len(train))
    if method == "standard":
        centre, spread = train.mean(axis=1), train.std(axis=1)
    elif method == "robust":
        low, centre, high = np.quantile(train, [0.25, 0.5, 0.75], axis=1)
        spread = high - low
    elif method == "minmax":
        centre, spread = train.min(axis=1), np.ptp(train, axis=1)
    elif method == "rank":  # the genes already run from 0 to 1, and the covariates are made to match
        centre[genes:], spread[genes:] = train[genes:].min(axis=1), np.ptp(train[genes:], axis=1)
    # A constant feature's spread can come out as rounding error rather than 0.
    return centre, np.where(spread <= 1e-13 * np.abs(centre), 1.0, spread)


def scaled(values: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    result = values - centre[:, None]
    result /= spread[:, None]
    return result
