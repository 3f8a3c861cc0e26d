"""The project's own filters and ridge Cox. An algorithm's `implementation` is its name here."""

import importlib

import numpy as np
import scores
from harness_worker import Algorithm, Classes, Fit, Query, Ranking, Survival, SurvivalPrediction
from information import Information, binned, mim
from ridge_cox import Model, Trainer

_SURVIVAL_SCORES = {"correlation": scores.correlation, "cox_score": scores.cox_score, "carss": scores.carss}
_GREEDY = {"mrmr", "jmi", "jmim", "disr", "njmim", "cmim"}

_trainer = Trainer()


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    versions = {"numpy": np.__version__}
    if any(algorithm.implementation in _GREEDY for algorithm in algorithms):
        importlib.import_module("greedy")  # compiles its inner loop, which nothing else needs
        versions["numba"] = importlib.import_module("numba").__version__
    return versions


def rank(fit: Fit) -> Ranking:
    name, values, outcome = fit.algorithm.implementation, fit.features.matrix.T, fit.outcome
    if name == "variance":
        return Ranking.by_score(scores.variance(values))
    if name in _SURVIVAL_SCORES:
        assert isinstance(outcome, Survival)
        return Ranking.by_score(_SURVIVAL_SCORES[name](values, outcome))
    target = outcome.codes if isinstance(outcome, Classes) else binned(scores.martingale_residuals(outcome)[None])[0]
    information = Information(values, target)
    if name == "mim":
        return Ranking(*mim(information))
    from greedy import select

    return Ranking.in_order(select(name, information, fit.depth or len(values)))


def train(fit: Fit) -> Model:
    assert isinstance(fit.outcome, Survival)
    penalty = None if fit.parameters["penalty"] == "cv" else float(fit.parameters["penalty"])
    return _trainer.train(fit.features, fit.outcome, penalty, int(fit.parameters["folds"]), fit.seed)


def predict(model: Model, query: Query) -> SurvivalPrediction:
    assert query.times is not None
    return model.predict(query.features, query.times)
