"""`sklearn/<Class>`, which stands for the stock mechanism as a whole."""

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB

import harness
from harness.conformance.bench import classes
from harness.errors import InputError
from harness.workers.registry import Registry
from tests.support import make_data

REGISTRY = Registry(runtime="local")


@pytest.mark.parametrize("levels", [2, 3])
def test_a_classifier_without_probabilities_keeps_its_labels_and_order(bench, levels):
    random = np.random.RandomState(0)
    codes = random.choice(levels, 90, p=[0.7, 0.3] if levels == 2 else None)
    values = random.normal(size=(90, 8)) + 0.3 * codes[:, None]
    [algorithm] = REGISTRY.matching("sklearn/RidgeClassifier")
    prediction = bench.predict(algorithm, values[:50], classes(codes[:50]), values[50:], setting={"alpha": 30})
    direct = RidgeClassifier(30).fit(values[:50], codes[:50])
    np.testing.assert_array_equal(prediction.predicted, direct.predict(values[50:]))
    if levels == 2:
        assert (rankdata(prediction.probabilities[:, 1]) == rankdata(direct.decision_function(values[50:]))).all()


def test_a_glob_means_the_curated_entries_unless_stock_is_asked_for():
    curated, stock = ({a.id for a in REGISTRY.matching("sklearn/*", stock=flag)} for flag in (False, True))
    assert "sklearn/svm" in curated - stock
    assert {"sklearn/SVC", "sklearn/Lasso"} <= stock - curated


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("RidgeClasifier", {}, "Did you mean 'sklearn/RidgeClassifier'"),
        ("VotingClassifier", {}, "wraps other estimators"),
        ("RidgeClassifier", {"alpah": 1}, "Did you mean 'alpha'"),
        ("RidgeClassifier", {"solver": ["svd", "sdv"]}, "must be a str among .* Got 'sdv'"),
    ],
)
def test_a_wrong_name_or_value_is_refused_before_any_fit(run, tmp_path, name, parameters, message):
    with pytest.raises(InputError, match=message):
        run(algorithms=f"sklearn/{name}", param={f"sklearn/{name}": parameters} if parameters else None)
    assert not (tmp_path / "out").exists()


def test_a_saved_model_predicts_as_the_library_does(tmp_path):
    expression, clinical = make_data()
    options = {"algorithms": "sklearn/GaussianNB", "runtime": "local", "jobs": 1}
    harness.train(data=expression, clinical=clinical, output_dir=tmp_path / "model", **options)
    predicted = harness.predict(tmp_path / "model", data=expression, runtime="local").predictions
    expected = GaussianNB().fit(expression, clinical["Class"]).predict_proba(expression)
    np.testing.assert_allclose(predicted.filter(like="prob").to_numpy(), expected, atol=1e-9)
