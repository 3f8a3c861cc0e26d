"""What `predict` says of a new cohort beyond its overall scores."""

import numpy as np
import pandas as pd
import pytest
from sksurv.metrics import concordance_index_censored

import harness
from harness.errors import InputError
from harness.results.tables import read_table
from tests.reporting.studies import answer, figures
from tests.support import make_data

LOCAL = {"runtime": "local", "jobs": 1}
TASK = {"time": "days", "event": "event", "covariates": ["age", "site", "stage"], "algorithms": "native/glm", **LOCAL}


def cohort(seed):
    expression, clinical = make_data(samples=150, genes=4, seed=seed)
    clinical = clinical.assign(days=clinical["time"] * 20, stage=np.arange(150) % 3 + 1)
    clinical = clinical.drop(columns="patient")
    return {"data": expression, "clinical": clinical.assign(months=clinical["days"] * 12 / 365)}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return harness.train(**cohort(1), **TASK, output_dir=tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def validated(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("validated")
    harness.predict(model, **cohort(2), subgroups="age>=60", output_dir=folder, **LOCAL)
    return folder


def c_index(rows):
    return concordance_index_censored(rows["event"].astype(bool), rows["time"].astype(float), rows["risk"])[0]


def test_the_gain_is_over_the_model_that_the_covariates_alone_would_give(validated, tmp_path):
    alone = harness.train(**cohort(1), **TASK, predictors="clinical", output_dir=tmp_path)
    clinical = harness.predict(alone, **cohort(2), **LOCAL).predictions
    gain = read_table(validated / "comparisons.tsv").set_index("metric").loc["c_index"]
    assert gain["difference"] == pytest.approx(c_index(read_table(validated / "predictions.tsv")) - c_index(clinical))
    assert gain["against"] == "clinical" and gain["ci_low"] > 0 and gain["p_value"] < 0.05
    assert "improves discrimination" in answer(validated) and "Adjusted for the clinical" in answer(validated)
    assert "clinical" in read_table(validated / "figures" / "decision_curve.tsv")
    assert not (tmp_path / "clinical").exists()


def test_subgroups_are_scored_and_drawn(validated):
    rows = read_table(validated / "predictions.tsv")
    found = read_table(validated / "subgroups.tsv").query("metric == 'c_index'").set_index("level")["value"]
    assert found[">=60"] == pytest.approx(c_index(rows[cohort(2)["clinical"]["age"].to_numpy() >= 60]))
    assert figures(validated, "") >= {"subgroups", "adjusted", "roc"}


def test_the_patients_of_training_stand_beside_the_new_ones_with_stage_as_counts(validated):
    table = read_table(validated / "patients.tsv")
    stages = table[table["variable"] == "stage"].set_index(["subgroup", "level"])["count"]
    assert stages.to_dict() == {(subgroup, level): 50 for subgroup in ("", "(training)") for level in "123"}
    ages = table[table["variable"] == "age"]["median"]
    assert ages.tolist() == pytest.approx([cohort(seed)["clinical"]["age"].median() for seed in (2, 1)])


def test_a_cohort_in_months_gets_the_same_risks_and_scores(model, validated, tmp_path):
    in_months = harness.predict(model, **cohort(2), time="months", output_dir=tmp_path, report=False, **LOCAL)
    in_days = read_table(validated / "predictions.tsv")
    np.testing.assert_allclose(in_months.predictions["risk_at_36"], in_days["risk_at_1095"])
    months, days = (read_table(folder / "time_points.tsv") for folder in (tmp_path, validated))
    assert months["time"].unique().tolist() == [12, 36, 60]
    np.testing.assert_allclose(months["value"], days["value"])


def test_other_times_and_an_earlier_end_can_be_chosen_when_predicting(model):
    found = harness.predict(model, **cohort(2), times=500, max_time=700, **LOCAL)
    rows = found.predictions
    assert list(rows.filter(like="risk_at")) == ["risk_at_500"]
    ended = rows.assign(event=rows["event"] * (rows["time"] <= 700)).astype({"event": int, "time": float})
    assert found.scores.set_index("metric").loc["c_index", "value"] == pytest.approx(c_index(ended))
    with pytest.raises(InputError, match="the model predicts only up to"):
        harness.predict(model, **cohort(2), times=10**6, **LOCAL)


def test_the_commonest_level_is_the_reference_and_the_formula_still_gives_the_risk(model, validated):
    table, new = model.table("coefficients").set_index("feature"), cohort(2)
    assert table.loc[f"site={cohort(1)['clinical']['site'].mode()[0]}"].tolist() == [0, 1]
    values = pd.get_dummies(new["data"].join(new["clinical"]), columns=["site"], prefix_sep="=").assign(
        **{"(intercept)": 1}
    )
    by_hand = values[table.index].to_numpy(float) @ table["coefficient"]
    np.testing.assert_allclose(by_hand, read_table(validated / "predictions.tsv")["risk"], atol=1e-8)
