"""The Python functions, as a notebook chains them."""

import pytest
from sklearn.linear_model import LogisticRegression

import harness
from tests.support import make_data


def test_a_run_on_objects_in_memory_leads_to_a_report_a_model_and_predictions(tmp_path):
    genes, clinical = make_data()
    task, quiet = {"data": genes, "target": clinical["Class"]}, {"runtime": "local"}
    mine = {"logistic": LogisticRegression()}
    results = harness.run(**task, **quiet, estimators=mine, iterations=2, report=False, output_dir=tmp_path / "run")
    assert harness.Results(str(tmp_path / "run")).leaderboard().equals(results.leaderboard())
    assert {harness.Results(str(tmp_path / "run"))} == {results}
    assert harness.report(results) == tmp_path / "run" / "report.html"
    with pytest.raises(harness.InputError, match="no metric 'auc'"):
        results.leaderboard(metric="auc")

    model = harness.train(results, **task, **quiet, output_dir=tmp_path / "model")
    direct = LogisticRegression().fit(genes, clinical["Class"]).predict_proba(genes)
    predicted = model.predict(genes, **quiet).predictions.set_index("sample").loc[genes.index]
    assert predicted.filter(like="prob_").to_numpy() == pytest.approx(direct, abs=1e-3)


@pytest.mark.parametrize("function", ["run", "dry_run", "report", "predict", "Results"])
def test_a_table_in_the_place_of_a_path_gets_a_plain_error(function):
    with pytest.raises(harness.InputError, match="should be a path, not DataFrame"):
        getattr(harness, function)(make_data()[0])
