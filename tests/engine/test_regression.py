import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn import metrics as sk

import harness
from tests.support import make_data


def numbers(samples=60, seed=0):
    expression, clinical = make_data(samples=samples, seed=seed)
    noise = np.random.RandomState(seed).normal(0, 0.5, samples)
    return expression, clinical.assign(dose=(10 + 2 * expression["g0"] + noise).round(1))


def test_a_number_is_regression_and_its_metrics_equal_scikit_learns(run):
    expression, clinical = numbers()
    results = run((expression, clinical), target="dose", algorithms="debug/centroid", iterations=2)
    assert results.record["tasks"]["main"]["metric"] == "rmse"
    splits, metrics = results.table("splits"), results.metrics.set_index(["algorithm", "split", "metric"])["value"]
    for (algorithm, split), rows in results.predictions().groupby(["algorithm", "split"]):
        truth, predicted = rows["truth"], rows["predicted"]
        mean = clinical["dose"][splits.query("split == @split and role == 'train'")["sample"]].mean()
        assert metrics[algorithm, split].to_dict() == pytest.approx(
            {
                "rmse": sk.root_mean_squared_error(truth, predicted),
                "mae": sk.mean_absolute_error(truth, predicted),
                "r2": 1 - sk.mean_squared_error(truth, predicted) / sk.mean_squared_error(truth, 0 * truth + mean),
                "spearman": 0 if algorithm == "baseline" else spearmanr(truth, predicted).statistic,
            }
        )
        assert algorithm != "baseline" or predicted.tolist() == pytest.approx([mean] * len(rows))
        assert abs(truth.median() - clinical["dose"].median()) < 0.7  # the splits are stratified


def test_the_outcome_flag_overrules_the_count_of_values(run):
    expression, clinical = numbers()
    graded = expression, clinical.assign(grade=np.arange(60) % 4, code=np.arange(60) % 12)
    for target, outcome, kind in [
        ("grade", None, "class"),
        ("grade", "regression", "regression"),
        ("code", "class", "class"),
    ]:
        results = run(graded, target=target, outcome=outcome, algorithms="baseline", iterations=2)
        assert results.record["tasks"]["main"]["outcome"] == kind


def test_a_regression_model_is_trained_and_validated(tmp_path):
    (expression, clinical), (new, truth) = numbers(), numbers(seed=1)
    options = {
        "algorithms": "sklearn/ridge",
        "rankers": "sklearn/correlation",
        "num_features": "3,10",
        "runtime": "local",
    }
    model = harness.train(data=expression, clinical=clinical, target="dose", **options, output_dir=tmp_path / "model")
    predicted = harness.predict(model, data=new, clinical=truth, runtime="local")
    assert predicted.predictions["truth"].tolist() == truth["dose"].tolist()
    assert predicted.scores.set_index("metric")["value"]["r2"] > 0.8
