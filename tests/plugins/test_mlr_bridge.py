"""A plugin written as a worker.R."""

import json
import shutil

import numpy as np
import pytest

from harness import resources
from harness.conformance.bench import classes, open_bench
from harness.outcomes.regression.outcome import RegressionOutcome
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.workers.failure import FitFailure
from harness.workers.manifest import read_manifest
from harness.workers.runtimes.local import LocalRuntime

TEXT = "\"); stop('ran as code') # é"
PARAMETERS = {"text": TEXT, "count": 3, "sizes": [1, 2.5], "flag": True, "nothing": None, "nested": {"a": ["x"]}}
WORKER = r"""
source("beside.R")

train <- function(features, outcome, parameters, groups, covariate, assay, relative, preselected) {
  stopifnot(assay == -covariate, identical(relative, logical(ncol(features))), !preselected)
  stopifnot(identical(parameters[c("text", "count", "sizes", "flag", "nothing", "nested")], expected))
  if (parameters$fault == "stop") stop("too few samples")
  if (is.numeric(outcome)) {
    stopifnot(length(groups) == nrow(features), tapply(inner_folds(), groups, var) == 0, max(inner_folds()) == 10)
    warning("chatter")
    warning("glm.fit: algorithm did not converge")
    warn("a doubt")
    return(lm(outcome ~ features))
  }
  fit <- if (is.factor(outcome)) glm(outcome ~ features, binomial) else mean(outcome$time[outcome$event])
  list(fit = fit, levels = levels(outcome), fault = parameters$fault)
}

selected <- function(model) if (!inherits(model, "lm")) c(1, 3)

explain <- function(model) list(coefficients = coef(model)[-1], intercepts = coef(model)[1])

predict <- function(model, x, times) {
  if (inherits(model, "lm")) return(predict(model, list(features = x)))
  if (!is.null(times)) return(list(risk = x[, 1], curves = exp(-outer(x[, 1], times) / model$fit)))
  second <- predict(model$fit, list(features = x), type = "response")
  matrix(c(second, 1 - second), ncol = 2, dimnames = if (model$fault != "unnamed") list(NULL, rev(model$levels)))
}

rank <- function(x, y) setNames(rank(c(5, 9)) + runif(1), colnames(x)[c(1, 3)])
"""
BESIDE = """
expected <- list(
  text = "\\"); stop('ran as code') # \\u00e9", count = 3L, sizes = c(1, 2.5), flag = TRUE, nothing = NULL,
  nested = list(a = "x")
)
"""
X = np.random.RandomState(0).rand(40, 3)
Y = classes(X[:, 0] + np.random.RandomState(1).rand(40) > 1)


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r_plugin")
    shutil.copy(resources.CONTAINERS / "template" / "r" / "environment.yml", folder)
    (folder / "worker.R").write_text(WORKER)
    (folder / "beside.R").write_text(BESIDE)
    parameters = {name: {"default": value} for name, value in {**PARAMETERS, "fault": ""}.items()}
    entry = {
        "id": "r/x",
        "outcomes": ["class", "survival", "regression"],
        "description": "A test.",
        "explains": True,
        "parameters": parameters,
    }
    entries = [{**entry, "role": role} for role in ("learner", "ranker")]
    (folder / "plugin.yaml").write_text(json.dumps({"name": "r", "contract": 1, "algorithms": entries}))
    algorithms = read_manifest(folder)
    with open_bench(LocalRuntime(), algorithms) as bench:
        yield bench, *algorithms


def test_probabilities_are_matched_by_name_and_survive_saving(plugin):
    from sklearn.linear_model import LogisticRegression

    bench, learner, _ = plugin
    expected = LogisticRegression(C=1e12, tol=1e-10).fit(X, Y.codes).predict_proba(X[:5])
    for predict in bench.predict, bench.predict_after_saving:
        np.testing.assert_allclose(predict(learner, X, Y, X[:5]).probabilities, expected, atol=1e-5)


def test_survival_curves_keep_their_shape(plugin):
    bench, learner, _ = plugin
    outcome, times = SurvivalOutcome(X[:, 1], Y.codes == 1), np.array([0.0, 0.5, 2.0])
    prediction = bench.predict(learner, X, outcome, X[:5], times=times)
    np.testing.assert_allclose(prediction.curves, np.exp(-np.outer(X[:5, 0], times) / X[outcome.event, 1].mean()))


def test_a_regression_gets_its_groups_and_gives_warnings_and_coefficients(plugin):
    bench, learner, _ = plugin
    outcome, groups = RegressionOutcome(5 + X @ [1, -2, 3]), np.arange(40) // 2
    np.testing.assert_allclose(bench.predict(learner, X, outcome, X[:5], groups=groups).estimate, outcome.value[:5])
    assert bench.usage.warnings == ["the fit did not converge", "a doubt"]
    explanation = bench.save(learner, X, outcome, groups=groups).explain()
    np.testing.assert_allclose([*explanation.intercepts, *explanation.coefficients[:, 0]], [5, 1, -2, 3])


def test_named_scores_rank_only_those_columns_and_follow_the_seed(plugin):
    bench, _, ranker = plugin
    first, other, again = (bench.rank(ranker, X, Y, seed=seed) for seed in (1, 2, 1))
    assert first.order.tolist() == [2, 0, 1]
    np.testing.assert_allclose(first.scores, [2.2655087, 1.2655087])  # set.seed(1); runif(1)
    assert first.scores[0] == again.scores[0] != other.scores[0]


@pytest.mark.parametrize(("fault", "message"), [("stop", "too few samples"), ("unnamed", "named after each class")])
def test_a_fault_in_r_is_a_clear_failure(plugin, fault, message):
    bench, learner, _ = plugin
    with pytest.raises(FitFailure, match=message):
        bench.predict(learner, X, Y, X, setting={"fault": fault})


def test_the_columns_that_r_says_it_picked_come_back_as_rows_from_0(plugin):
    bench, learner, _ = plugin
    bench.predict(learner, X, Y, X, covariates=1)
    assert bench.usage.selected.tolist() == [0, 2]
