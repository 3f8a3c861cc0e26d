"""A gain is credited to the one thing in which two models differ."""

from tests.support import make_data, save_data


def test_tuning_is_not_credited_with_another_normalisation_or_parameter(run, tmp_path):
    expression, clinical = make_data()
    files = {key: str(path) for key, path in save_data(tmp_path, 2 ** (expression + 8), clinical).items()}
    learner = "sklearn/logistic_regression"
    analyses = {
        "plain": {},
        "tuned": {"param": {learner: {"C": [0.1, 10]}}},
        "raw": {"param": {learner: {"C": [0.1, 10]}}, "normalize": "none"},
        "weighted": {"param": {learner: {"C": [0.1, 10], "class_weight": "balanced"}}},
    }
    study = {"tasks": {"main": files}, "analyses": analyses}
    gains = run(study=study, algorithms=learner, iterations=2, inner_iterations=1).table("gains")
    assert gains[["analysis", "gain", "other_analysis"]].values.tolist() == [["tuned", "tuning", "plain"]]
