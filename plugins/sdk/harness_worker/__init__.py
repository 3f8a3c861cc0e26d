"""The worker SDK: speaks the contract, so that a plugin only trains, predicts and ranks.

A plugin's `worker.py` defines plain functions; all but those its algorithms need are optional:

    start(algorithms: list[Algorithm]) -> dict[str, str]    load libraries; give their versions
    train(fit: Fit) -> model
    predict(model, query: Query) -> ClassPrediction | SurvivalPrediction | RegressionPrediction
    decide(model, query: Query) -> samples x pairs of classes    if `train` gave `Uncalibrated(model)`
    explain(model, algorithm: Algorithm) -> Explanation | None
    selected(model) -> columns of the training matrix | None    for a learner that picks a few features
    rank(fit: Fit) -> Ranking
    describe(id: str | None) -> list of manifest entries    if the manifest has `stock`
    check(algorithm: Algorithm, parameters: dict)    raise an error if a stock algorithm refuses them
    save(model, folder: Path), load(folder: Path, algorithm: Algorithm) -> model    default: pickle
"""

from harness_worker.calibration import pairwise
from harness_worker.preselection import rows_for_folds
from harness_worker.resampling import folds
from harness_worker.types import (
    Algorithm,
    Classes,
    ClassPrediction,
    Explanation,
    Features,
    Fit,
    Outcome,
    Prediction,
    Query,
    Ranking,
    Regression,
    RegressionPrediction,
    Survival,
    SurvivalPrediction,
    Uncalibrated,
)
from harness_worker.usage import count_process, memory_limit
from harness_worker.warning import warn

__all__ = [
    "Algorithm",
    "ClassPrediction",
    "Classes",
    "Explanation",
    "Features",
    "Fit",
    "Outcome",
    "Prediction",
    "Query",
    "Ranking",
    "Regression",
    "RegressionPrediction",
    "Survival",
    "SurvivalPrediction",
    "Uncalibrated",
    "count_process",
    "folds",
    "memory_limit",
    "pairwise",
    "rows_for_folds",
    "warn",
]
