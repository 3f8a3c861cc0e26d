"""The steps that select, impute, code and scale."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from harness.outcomes.base import Outcome
from harness.preprocessing.pipeline import Predictors, Profile, State, Step

# A constant feature's spread can come out as rounding error rather than 0.
_ROUNDING = 1e-13
_USUAL_RANGE = (0.05, 0.95)  # the quantiles of a covariate that a new cohort's units are checked against


@dataclass(frozen=True, eq=False)
class Select(Step):
    """Keep some genes, by their place among the task's, and some coded covariates, by name."""

    name, learns = "select", False

    genes: tuple[int, ...] = ()
    coded: tuple[str, ...] = ()
    listed: bool = False  # whether the user listed them, which the methods text must say

    @property
    def sentence(self) -> str:
        return f"Only the {len(self.genes):,} features of a list given beforehand were used." if self.listed else ""

    def rows(self, data: Predictors) -> np.ndarray:
        return np.flatnonzero(np.r_[np.isin(data.genes, self.genes), np.isin(data.coded, self.coded)])

    def apply(self, state: State, data: Predictors) -> Predictors:
        rows, coded = self.rows(data), tuple(name for name in data.coded if name in self.coded)
        return replace(data, values=data.values[rows], genes=data.genes[rows[: len(rows) - len(coded)]], coded=coded)


@dataclass(frozen=True, eq=False)
class RankWithinSamples(Step):
    name, learns = "rank_within_samples", False
    sentence = "Each value was replaced by its rank among the genes of its own sample."

    def apply(self, state: State, data: Predictors) -> Predictors:
        return replace(data, values=np.array(pd.DataFrame(data.values).rank(pct=True), order="C"), relative=())

    def profile(self, state: State, genes: np.ndarray) -> Profile:
        return Profile(genes, "ranks each sample's genes", enough=1000)


@dataclass(frozen=True, eq=False)
class Impute(Step):
    name = "impute"

    has_gaps: bool = False  # in the task's own data, which only the methods text needs to know
    fill: str = "median"  # or "low" or "high", where a gap is a value beyond the limit of detection

    @property
    def sentence(self) -> str:
        if not self.has_gaps:
            return ""
        if self.fill == "median":
            return "Missing values were replaced by the feature's median in the training samples."
        return (
            "Missing values were taken to be beyond the limit of detection, and replaced by the feature's "
            f"{self.fill}est value in the training samples."
        )

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        rows = np.flatnonzero(train.may_be_missing[train.genes])
        if self.fill == "median":
            return {"rows": rows, "fill": medians(train.values[rows])}
        extreme = np.fmin if self.fill == "low" else np.fmax
        return {"rows": rows, "fill": np.nan_to_num(extreme.reduce(train.values[rows], axis=1))}

    def apply(self, state: State, data: Predictors) -> Predictors:
        rows = state["rows"]
        if not len(rows):
            return data
        values = data.values.copy()
        values[rows] = np.where(np.isnan(values[rows]), state["fill"][:, None], values[rows])
        return replace(data, values=values)


@dataclass(frozen=True, eq=False)
class CodeCovariates(Step):
    """Add the covariates below the genes. A level that training did not see is 0 in each of its category's rows."""

    name, reads = "code_covariates", "covariates"
    sentence = ""  # The methods text says this where it names the covariates.

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        return {"codings": fit_codings(train.covariates)}

    def apply(self, state: State, data: Predictors) -> Predictors:
        rows: list[np.ndarray] = []
        for coding in state["codings"]:
            column = data.covariates[coding["name"]]
            filled = np.where(pd.isna(column), coding["fill"], column)
            rows += [filled] if coding["levels"] is None else [filled == level for level in coding["levels"]]
        coded = np.array(rows, dtype=np.float64).reshape(len(rows), data.values.shape[1])
        return replace(data, values=np.vstack([data.values, coded]), coded=coded_names(state["codings"]))


@dataclass(frozen=True, eq=False)
class Scale(Step):
    name = "scale"

    method: str  # "standard", "robust", "minmax", or "covariates", which puts those alone between 0 and 1

    @property
    def sentence(self) -> str:
        return {
            "standard": "Features were standardised to the training samples' mean and standard deviation.",
            "robust": "Features were scaled by the training samples' median and interquartile range.",
            "minmax": "Features were scaled to run from 0 to 1 in the training samples.",
        }.get(self.method, "")

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        values = train.values
        if self.method == "standard":
            centre, spread = values.mean(axis=1), values.std(axis=1)
        elif self.method == "robust":
            low, centre, high = np.quantile(values, [0.25, 0.5, 0.75], axis=1)
            spread = high - low
        else:
            centre, spread = values.min(axis=1), np.ptp(values, axis=1)
        if self.method == "covariates":
            centre[: len(train.genes)], spread[: len(train.genes)] = 0, 1
        return {"centre": centre, "spread": np.where(spread <= _ROUNDING * np.abs(centre), 1.0, spread)}

    def apply(self, state: State, data: Predictors) -> Predictors:
        values = data.values - state["centre"][:, None]
        values /= state["spread"][:, None]
        return replace(data, values=values, relative=())


def medians(values: np.ndarray) -> np.ndarray:
    """Each feature's median over the samples that have it; 0 if none does."""
    ordered = np.sort(values, axis=1)  # NaN sorts last
    known = (~np.isnan(values)).sum(axis=1)
    features = np.arange(len(values))
    return np.nan_to_num((ordered[features, (known - 1) // 2] + ordered[features, known // 2]) / 2)


def fit_codings(covariates: Mapping[str, np.ndarray]) -> list[dict[str, Any]]:
    return [_coding(name, column) for name, column in covariates.items()]


def coded_names(codings: list[dict[str, Any]]) -> tuple[str, ...]:
    names: list[str] = []
    for name, levels in ((coding["name"], coding["levels"]) for coding in codings):
        names += [name] if levels is None else [f"{name}={level}" for level in levels]
    return tuple(names)


def _coding(name: str, column: np.ndarray) -> dict[str, Any]:
    """A number is filled with its median, and a category with its commonest level."""
    if column.dtype.kind == "f":
        fill = float(medians(column[None, :])[0])
        usual = np.quantile(np.where(np.isnan(column), fill, column), _USUAL_RANGE).tolist()
        return {"name": name, "fill": fill, "levels": None, "usual": usual}
    counts = Counter(column[~pd.isna(column)].tolist() or [""])
    return {"name": name, "fill": max(sorted(counts), key=counts.__getitem__), "levels": sorted(counts)}
