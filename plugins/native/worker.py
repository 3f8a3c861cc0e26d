"""The project's own rankers and linear learners. An algorithm's `implementation` is its name here."""

import importlib

import numpy as np
import p_values
import panel
import scores
from blend import LastBlend
from harness_worker import Algorithm, Classes, Explanation, Fit, Prediction, Query, Ranking, Regression, Survival
from information import Information, binned, mim
from linear_model import LinearModel
from null_model import NullModel
from ridge_cox import RidgeCox

_GREEDY = {"mrmr", "jmi", "jmim", "disr", "njmim", "cmim"}

_last_blend, _ridge_cox = LastBlend(), RidgeCox()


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
    if name in ("cox_score", "carss"):
        assert isinstance(outcome, Survival)
        if name == "carss":
            return Ranking.by_score(scores.carss(values, outcome))
        statistics = scores.cox_score(values, outcome)
        return Ranking.by_score(statistics, p_values.of_chi_square(statistics))
    if isinstance(outcome, Classes):
        target = outcome.codes
    else:
        response = outcome.values if isinstance(outcome, Regression) else scores.martingale_residuals(outcome)
        if name == "correlation":
            correlations = scores.correlation(values, response)
            return Ranking.by_score(correlations, p_values.of_correlation(correlations, len(response)))
        target = binned(response[None])[0]
    information = Information(values, target)
    if name == "mim":
        return Ranking(*mim(information))
    from greedy import select

    return Ranking.in_order(select(name, information, fit.depth or len(values)))


def train(fit: Fit) -> LinearModel:
    name = fit.algorithm.implementation
    if name == "ridge_cox":
        return _ridge_cox.train(fit)
    if name == "glm":
        null = NullModel(fit, unpenalised=np.ones(len(fit.features.rows), dtype=bool))
        return null.linear_model(null.no_effects)
    if name == "panel":
        size = fit.parameters["size"]
        return panel.train(_last_blend.of(fit), None if size == "auto" else int(size))
    return _last_blend.of(fit).linear_model(fit.parameters.get("assays"))


def selected(model: LinearModel) -> tuple[int, ...] | None:
    return model.genes if isinstance(model, panel.Panel) else None


def predict(model: LinearModel, query: Query) -> Prediction:
    return model.predict(query)


def explain(model: LinearModel, algorithm: Algorithm) -> Explanation:
    return model.explain()
