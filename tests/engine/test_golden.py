"""Stored fits are reused while METHOD_VERSION stays the same, so it must rise whenever their results change."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.engine.planning.plan import METHOD_VERSION
from harness.outcomes import METRICS
from harness.outcomes.classes.outcome import ClassOutcome
from harness.outcomes.metric import Metric, weighted_mean
from tests.support import make_data

GOLDEN = Path(__file__).with_name("golden") / f"method-{METHOD_VERSION}"
SHARED = {"algorithms": "debug/centroid", "rankers": "debug/difference", "num_features": "3,all", "iterations": 2}
STUDIES = {
    "class": {"covariates": ["age", "site"], "scale": "standard", "param": "debug/centroid:sharpness=1,2"},
    "survival": {"time": "time", "event": "event", "scale": "rank", "group": "patient"},
    "regression": {"target": "age", "scale": "robust"},
}


def data():
    expression, clinical = make_data(samples=30, genes=8)
    expression.iloc[2, 1] = expression.iloc[7, 5] = np.nan
    return expression, clinical


@pytest.mark.parametrize("name", STUDIES)
def test_results_change_only_with_the_method_version(run, name, tmp_path):
    results = run(data(), **SHARED, **STUDIES[name], predictors="both" if name == "class" else "genes")
    for table in ("predictions", "rankings"):
        made, kept = results.folder / table / "main.tsv", GOLDEN / f"{name}-{table}.tsv"
        if not kept.exists():
            GOLDEN.mkdir(exist_ok=True)
            shutil.copy(made, kept)
            pytest.fail(f"{kept} is new. Run this again, commit it, and delete the folder of the earlier version.")
        expected = pd.read_table(kept)
        pd.testing.assert_frame_equal(pd.read_table(made)[expected.columns], expected, atol=1e-9)


def test_a_new_metric_and_another_positive_class_need_no_refit(run, monkeypatch):
    options = {"algorithms": "debug/centroid", "param": "debug/centroid:sharpness=1,2", "iterations": 3}
    first = run(**options, positive="a").leaderboard(metric="recall")["mean"].tolist()

    def confidence(truth, prediction, weights):
        return weighted_mean(prediction.probabilities.max(axis=2), weights)

    for table in (ClassOutcome.metrics, METRICS):
        monkeypatch.setitem(table, "confidence", Metric("confidence", "confidence", confidence))
    again = run(**options, positive="b")
    assert again.record["fits"]["computed"] == 0
    assert again.leaderboard(metric="specificity")["mean"].tolist() == pytest.approx(first)
    rows = again.predictions().query("algorithm != 'baseline'")
    assert again.leaderboard(metric="confidence")["mean"][0] == pytest.approx(
        rows.filter(like="prob_").max(axis=1).mean()
    )
