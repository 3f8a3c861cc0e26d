"""The report of `harness predict`, for each outcome kind."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import harness
from harness.errors import InputError
from harness.results.tables import read_table
from tests.reporting.studies import SURVIVAL, answer, figures, write_dataset

TASKS = {
    "class": {"target": "status", "algorithms": "sklearn/logistic_regression", "covariates": "site"},
    "survival": SURVIVAL | {"algorithms": "native/ridge_cox"},
    "regression": {"target": "age", "algorithms": "sklearn/ridge"},
}


@pytest.fixture(scope="module")
def validated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("validated")
    training, new = (write_dataset(folder, seed, samples=90, signal=2) for seed in (1, 2))
    clinical = pd.read_csv(new["clinical"], sep="\t")
    clinical.loc[:4, ["status", "time", "age"]] = np.nan
    clinical.to_csv(new["clinical"], sep="\t", index=False)
    for kind, task in TASKS.items():
        model = harness.train(**training, **task, runtime="local", jobs=1, output_dir=folder / f"{kind} model")
        harness.predict(model, **new, runtime="local", output_dir=folder / kind)
    return folder


def test_classes_get_discrimination_calibration_and_the_confusion_matrix(validated):
    folder = validated / "class"
    auroc = read_table(folder / "scores.tsv").set_index("metric").loc["auroc"]
    text = " ".join(answer(folder).split())
    assert f"predicts status better than chance: AUROC {auroc.value:.3f} (95% interval {auroc.ci_low:.3f}" in text
    assert "The calibration slope is" in text
    assert figures(folder, "") >= {"roc", "confusion", "calibration", "decision_curve"}
    assert read_table(folder / "figures" / "confusion.tsv")["predictions"].sum() == 85
    methods = (folder / "methods.md").read_text("utf-8")
    assert "90 new samples. Of these, 85 had an outcome" in methods and "Vickers AJ" in methods


def test_survival_gets_risk_groups_with_their_tests(validated):
    folder = validated / "survival"
    groups = read_table(folder / "figures" / "risk_groups_statistics.tsv")
    assert groups["patients"].sum() == 85 and groups["hazard_ratio"].iloc[-1] > 2
    assert "The risk groups differ (log-rank p" in answer(folder) and "high risk against low risk" in answer(folder)
    assert figures(folder, "") >= {"risk_groups", "calibration", "decision_curve"}


def test_risk_groups_use_the_saved_cut_points(validated, tmp_path):
    folder = shutil.copytree(validated / "survival", tmp_path / "copy")
    rows, record = (
        read_table(folder / "predictions.tsv").dropna(),
        json.loads((folder / "prediction.json").read_bytes()),
    )
    record["model"]["decision"]["risk_cutpoints"] = [cut := rows["risk"].quantile(0.8)]
    (folder / "prediction.json").write_text(json.dumps(record))
    harness.report(folder)
    groups = read_table(folder / "figures" / "risk_groups_statistics.tsv")
    sides = [own for _, own in rows.groupby(rows["risk"] > cut)]
    assert groups["patients"].tolist() == [len(own) for own in sides]
    expected = stats.logrank(*(stats.CensoredData.right_censored(own.time, own.event == 0) for own in sides))
    assert groups["log_rank_p"][0] == pytest.approx(expected.pvalue)


def test_a_number_gets_its_scatter_and_its_calibration_line(validated):
    folder = validated / "regression"
    rows = read_table(folder / "predictions.tsv").dropna()
    rows = rows.groupby(["group", "truth"], as_index=False)["predicted"].mean()  # a patient counts once
    slope = read_table(folder / "figures" / "observed_statistics.tsv").set_index("term")["value"]["slope"]
    assert slope == pytest.approx(stats.linregress(rows["predicted"], rows["truth"]).slope)
    assert figures(folder, "") >= {"observed", "residuals"} and "Spearman" in answer(folder)


@pytest.mark.parametrize("kind", TASKS)
@pytest.mark.filterwarnings("error")
def test_a_single_patient_gets_a_report_that_claims_nothing(validated, tmp_path, kind):
    data, clinical = (
        pd.read_csv(validated / f"{name}2.tsv", sep="\t", index_col=0) for name in ("expression", "clinical")
    )
    one = {"data": data.iloc[:, [9]], "clinical": clinical.iloc[[9]]}
    harness.predict(validated / f"{kind} model", **one, runtime="local", output_dir=tmp_path)
    assert "is undefined here" in answer(tmp_path) and "nan" not in answer(tmp_path)


def test_without_outcomes_nothing_is_scored_and_a_damaged_table_is_named(validated, tmp_path):
    harness.predict(
        validated / "survival model", data=validated / "expression2.tsv", runtime="local", output_dir=tmp_path / "a"
    )
    assert "nothing is scored" in answer(tmp_path / "a") and not (tmp_path / "a" / "scores.tsv").exists()
    table = shutil.copytree(validated / "class", tmp_path / "b") / "predictions.tsv"
    table.write_text(table.read_text("utf-8")[:900], "utf-8")
    with pytest.raises(InputError, match=r"predictions\.tsv.*\n.*harness predict"):
        harness.report(table.parent)
