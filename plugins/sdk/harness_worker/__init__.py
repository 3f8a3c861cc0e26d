"""The worker SDK: speaks the contract, so that a plugin only trains, predicts and ranks.

A plugin's `worker.py` defines plain functions; all but those its algorithms need are optional:

    start(algorithms: list[Algorithm]) -> dict[str, str]    load libraries; give their versions
    train(fit: Fit) -> model
    predict(model, query: Query) -> ClassPrediction | SurvivalPrediction
    rank(fit: Fit) -> Ranking
    save(model, folder: Path), load(folder: Path, algorithm: Algorithm) -> model    default: pickle
"""

from harness_worker.types import (
    Algorithm,
    Classes,
    ClassPrediction,
    Features,
    Fit,
    Query,
    Ranking,
    Survival,
    SurvivalPrediction,
)
from harness_worker.usage import count_process, memory_limit

__all__ = [
    "Algorithm",
    "ClassPrediction",
    "Classes",
    "Features",
    "Fit",
    "Query",
    "Ranking",
    "Survival",
    "SurvivalPrediction",
    "count_process",
    "memory_limit",
]
