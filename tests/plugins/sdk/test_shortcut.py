import numpy as np
import pytest
from harness_worker import Algorithm, Features, Fit, Regression
from harness_worker.shortcut import shorten
from scipy.spatial.distance import cdist

DECLARED = {
    "only": {"kernel": ["rbf"]},
    "rules": [
        {"when": {"scale": ["range"]}, "scale": "range", "set": {"scale": None}},
        {"when": {"scale": ["standard"]}, "scale": "standard", "set": {"scale": None}},
        {"when": {"gamma": [0]}, "derive": {"gamma": "1/(features*variance)"}},
    ],
}


def fit_of(features, **parameters):
    outcome = Regression(np.zeros(features.values.shape[1]))
    return Fit(
        Algorithm("a/b", "learner", None),
        {"kernel": "rbf", "scale": None, "gamma": 0, **parameters},
        1,
        features,
        outcome,
    )


@pytest.mark.parametrize("scale", [None, "range", "standard"])
def test_inner_products_distances_and_gamma_are_those_of_the_scaled_matrix(scale):
    values = np.random.RandomState(0).normal(8, 2, size=(25, 3000))
    values[1] = values[0]
    train, test = values[:20], values[20:]
    features = Features.of_matrix(train)
    short, basis = shorten(fit_of(features, scale=scale), DECLARED)
    rows = np.vstack([short.features.matrix, basis.project(Features.of_matrix(test), features).matrix])

    if scale == "range":
        values = (values - train.min(axis=0)) / np.ptp(train, axis=0)
    elif scale == "standard":
        values = (values - train.mean(axis=0)) / train.std(axis=0, ddof=1)
    assert rows.shape[1] <= 21
    assert np.ptp(short.features.matrix, axis=0).min() > 1e-6
    np.testing.assert_allclose(rows @ rows[:20].T, values @ values[:20].T, atol=1e-6)
    np.testing.assert_allclose(cdist(rows, rows[:20]), cdist(values, values[:20]), atol=1e-6)
    assert short.parameters == {"kernel": "rbf", "scale": None, "gamma": pytest.approx(1 / 3000 / values[:20].var())}


def test_a_basis_is_shared_only_by_the_same_file_and_selection():
    values = np.random.RandomState(0).normal(size=(100, 10))

    def basis(source, selection):
        return shorten(fit_of(Features(source, values, np.zeros(100, dtype=bool), selection)), DECLARED)[1]

    first = basis("one", np.arange(50))
    assert basis("two", np.arange(50)) is not first
    assert basis("one", np.arange(50, 100)) is not first
    assert basis("one", np.arange(50)[::-1]) is first


def test_other_parameters_narrow_data_and_constant_data_are_left_to_the_library():
    values = np.random.RandomState(0).normal(size=(10, 100))
    assert shorten(fit_of(Features.of_matrix(values), kernel="laplace"), DECLARED) is None
    assert shorten(fit_of(Features.of_matrix(values[:, :15])), DECLARED) is None
    assert shorten(fit_of(Features.of_matrix(np.ones((10, 100)))), DECLARED) is None
