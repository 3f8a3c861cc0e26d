"""What Weka's models say about their features."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from harness.conformance.bench import classes
from harness.outcomes.regression.outcome import RegressionOutcome
from harness.workers.registry import Registry
from tests.plugins.weka_direct import numbers, task

REGISTRY = Registry(runtime="local")


def fitted(bench, name, train, outcome, **setting):
    [algorithm] = REGISTRY.matching(f"weka/{name}", "learner")
    return bench.save(algorithm, train, outcome, setting=setting)


def with_constant(values):
    """Weka drops a constant feature from some models, which moves the others."""
    return np.insert(values, 1, 3.0, axis=1)


@pytest.mark.parametrize(
    ("name", "levels", "setting"),
    [
        ("SimpleLogistic", 2, {}),
        ("SimpleLogistic", 3, {}),
        ("Logistic", 2, {"ridge": 1.0}),
        ("Logistic", 3, {"ridge": 1.0}),
        ("LibLINEAR", 2, {"normalize": True, "bias": 2.0}),
        ("LibLINEAR", 2, {"SVMType": 6, "bias": -1.0}),
    ],
)
@pytest.mark.parametrize("first_row", [0, 1])
def test_coefficients_give_the_probabilities(bench, name, levels, setting, first_row):
    train, codes, test = task(levels)
    model = fitted(bench, name, with_constant(train)[first_row:], classes(codes[first_row:]), **setting)
    explanation = model.explain()
    logits = with_constant(test) @ explanation.coefficients + explanation.intercepts
    expected = softmax(np.c_[0 * logits, logits] if levels == 2 else logits, axis=1)
    np.testing.assert_allclose(model.predict(with_constant(test)).probabilities, expected, atol=1e-9)


@pytest.mark.parametrize(("name", "setting"), [("LinearRegression", {}), ("LibLINEAR", {"normalize": True})])
def test_coefficients_give_the_predicted_numbers(bench, name, setting):
    train, _, test = task()
    model = fitted(bench, name, with_constant(train), RegressionOutcome(numbers()), **setting)
    explanation = model.explain()
    expected = with_constant(test) @ explanation.coefficients[:, 0] + explanation.intercepts
    np.testing.assert_allclose(model.predict(with_constant(test)).estimate, expected, atol=1e-9)


def test_smo_has_the_weights_of_a_linear_svm_and_none_with_another_kernel(bench):
    train, codes, _ = task(levels=2)
    weights = fitted(bench, "SMO", train, classes(codes), filterType=2).explain().importance
    np.testing.assert_allclose(weights, SVC(kernel="linear").fit(train, codes).coef_[0], atol=0.01)
    assert fitted(bench, "SMO", train, classes(codes), kernel="RBFKernel").explain() is None


def test_the_importances_of_a_full_tree_add_up_to_the_impurity_that_it_removes(bench):
    train, codes, _ = task()
    gini = 1 - np.square(np.bincount(codes) / len(codes)).sum()
    assert fitted(bench, "RandomTree", train, classes(codes)).explain().importance.sum() == pytest.approx(gini)
    importance = fitted(bench, "RandomTree", train, RegressionOutcome(numbers())).explain().importance
    assert importance.sum() == pytest.approx(numbers().var(), rel=0.01)


def test_liblinear_weighs_a_feature_over_the_models_of_three_classes(bench):
    train, codes, _ = task()
    each = [LogisticRegression(solver="liblinear").fit(train, codes == code).coef_[0] for code in range(3)]
    importance = fitted(bench, "LibLINEAR", train, classes(codes)).explain().importance
    np.testing.assert_allclose(importance, np.linalg.norm(each, axis=0), atol=0.01)


@pytest.mark.parametrize("name", ["RandomForest", "SMO"])
def test_planted_features_lead_among_three_classes(bench, name):
    train, codes, _ = task(features=40)
    assert fitted(bench, name, train, classes(codes)).explain().importance.argmax() in (0, 1)
