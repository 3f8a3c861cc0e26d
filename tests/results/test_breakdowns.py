"""A run's scores at each time, of each class and in subgroups, recomputed from its table of predictions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score
from sksurv.metrics import cumulative_dynamic_auc
from sksurv.util import Surv

from harness.errors import InputError
from harness.reporting.findings import task_answer
from harness.reporting.folder import RunFolder
from harness.reporting.task import TaskView
from tests.support import make_data

QUICK = {"algorithms": "native/glm", "iterations": 3, "group": "none", "jobs": 1}
SURVIVAL = {"time": "time", "event": "event", **QUICK}
OF_THE_MODEL = "algorithm == 'native/glm'"


def test_each_split_is_scored_at_the_chosen_times_and_no_fit_depends_on_them(run):
    data = make_data(samples=120, genes=5)
    results = run(data, times="20,40", time_unit="months", **SURVIVAL)
    everyone = data[1].assign(event=data[1]["event"] == 1)
    areas = []
    for _, test in results.predictions().query(OF_THE_MODEL).groupby("split"):
        sides = everyone.drop(test["sample"]), everyone.loc[test["sample"]]
        train, tested = (
            Surv.from_arrays(side["event"] & (side["time"] < 45), side["time"].clip(upper=45)) for side in sides
        )
        areas.append(cumulative_dynamic_auc(train, tested, test[["risk_at_20", "risk_at_40"]], [20, 40])[0])
    found = results.table("time_points").query(f"{OF_THE_MODEL} and metric == 'auc'")
    assert found["value"].tolist() == pytest.approx(np.mean(areas, axis=0), abs=1e-3)
    assert ((found["ci_low"] < found["value"]) & (found["value"] < found["ci_high"])).all()
    assert run(data, times=30, **SURVIVAL).record["fits"]["computed"] == 0


def test_a_late_time_gets_a_risk_in_every_split_and_one_past_the_follow_up_is_refused(run):
    data = make_data(genes=5)
    late = int(data[1]["time"].quantile(0.95))
    assert run(data, times=late, **SURVIVAL).predictions()[f"risk_at_{late}"].between(0, 1).all()
    with pytest.raises(InputError, match=r"--times has 100000, but .* the follow-up ends at"):
        run(data, times=100_000, **SURVIVAL)
    with pytest.raises(InputError, match="--times"):
        run(data, times=20, **QUICK)


def test_subgroups_divide_the_scores_and_change_no_prediction(run):
    expression, clinical = make_data(samples=90, genes=5)
    clinical.loc[clinical.index[:5], "site"] = None
    plain = run((expression, clinical), **QUICK).predictions()
    results = run((expression, clinical), subgroups=["site", "age", "age>65"], **QUICK)
    pd.testing.assert_frame_equal(results.predictions(), plain)
    table = results.table("subgroups").query(f"{OF_THE_MODEL} and metric == 'auroc'").set_index("level")
    assert table.groupby("column")["samples"].sum().to_dict() == {"site": 85, "age": 90, "age>65": 90}
    for level, members in {"north": clinical["site"] == "north", "<=65": clinical["age"] <= 65}.items():
        rows = plain.query(OF_THE_MODEL)
        splits = rows[rows["sample"].map(members)].groupby("split")
        expected = np.mean([roc_auc_score(test["truth"], test["prob_b"]) for _, test in splits])
        assert table.loc[level, "value"] == pytest.approx(expected)
    with pytest.raises(InputError, match="--subgroup"):
        run((expression, clinical), subgroups="nowhere", **QUICK)


def test_a_class_that_is_never_called_is_named_and_has_markers_of_its_own(run):
    expression, clinical = make_data(samples=90, genes=300, signal=0, classes=("a", "b"))
    expression.iloc[:, :150] += 3 * (clinical[["Class"]] == "b").to_numpy()
    clinical.loc[clinical.index[clinical["Class"] == "a"][:3], "Class"] = "rare"
    results = run((expression, clinical), **QUICK | {"algorithms": "sklearn/knn"})
    table = results.table("classes").query("algorithm != 'baseline'").set_index("class")
    splits = results.predictions().query("algorithm != 'baseline'").groupby("split")
    recalls = np.mean([recall_score(test["truth"], test["predicted"], average=None) for _, test in splits], axis=0)
    areas = [
        np.mean([roc_auc_score(test["truth"] == name, test[f"prob_{name}"]) for _, test in splits])
        for name in table.index
    ]
    np.testing.assert_allclose(table[["samples", "recall", "auroc"]].T, [[42, 45, 3], recalls, areas])
    assert (
        "The model never calls 'rare' (3 samples)." in task_answer(TaskView(RunFolder(results.folder), "main")).cautions
    )
    assert results.table("associations")["direction"].value_counts().min() >= 10


def test_a_subgroup_that_is_a_tested_cohort_gets_that_cohorts_interval(run):
    results = run(make_data(samples=90, genes=5), test_by="site", subgroups="site", **QUICK | {"iterations": None})
    subgroups, cohorts = (
        results.table(name).query(f"{OF_THE_MODEL} and metric == 'auroc'") for name in ("subgroups", "cohorts")
    )
    np.testing.assert_allclose(subgroups[["value", "ci_low", "ci_high"]], cohorts[["value", "ci_low", "ci_high"]])
