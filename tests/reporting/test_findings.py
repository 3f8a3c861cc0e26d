"""Sentences and tables that must agree where several features of a run or a model meet."""

import pandas as pd
import pytest

import harness
from harness.errors import FitError
from harness.progress import Recorder
from harness.reporting.findings import task_answer
from harness.reporting.findings.finding import difference
from harness.reporting.folder import RunFolder
from harness.reporting.methods import run_methods
from harness.reporting.task import TaskView
from harness.results.tables import read_table
from tests.reporting.studies import SURVIVAL, answer
from tests.support import make_data

LOCAL = {"runtime": "local", "jobs": 1}


def first_box(results):
    found = task_answer(TaskView(RunFolder(results.folder), "main"))
    return " ".join([*found.headlines, *found.points])


def test_an_interval_without_0_beside_no_verdict_is_explained():
    test = {"difference": 0.05, "ci_low": 0.01, "ci_high": 0.09, "p_value": 0.02, "verdict": "not shown"}
    text = difference(pd.Series(test | {"p_adjusted": 0.08}))
    assert text.endswith("0.010 to 0.090 for this pair alone, but p = 0.080 allowing for the other comparisons)")
    assert difference(pd.Series(test | {"p_adjusted": 0.04})).endswith("0.010 to 0.090, adjusted p = 0.040)")


def test_a_control_that_wins_is_tested_against_its_closest_rival(run):
    data = make_data(samples=60, genes=36, signal=1)
    results = run(data, algorithms=["native/blend", "native/glm"], control="native/blend", iterations=4, jobs=1)
    [test] = results.table("comparisons").query("against == 'control'").itertuples()
    assert "the control itself. Its closest rival, native/glm, " in first_box(results)
    assert f"it: {test.difference:+.3f} (95% interval {test.ci_low:.3f}" in first_box(results)


def test_the_assays_headline_has_its_rows_in_gains_and_the_methods_name_each_added_fit(run):
    expression, clinical = make_data(samples=60, genes=6)
    assays = {"rna": expression.iloc[:, :3], "protein": expression.iloc[:, 3:]}
    results = run((assays, clinical), **SURVIVAL, algorithms="native/panel", iterations=2, jobs=1)
    gains = results.table("gains").set_index(["gain", "metric"])["difference"]
    assert set(gains["assay:rna"].index) == {"ibs", "c_index"}
    assert f"the C-index changes by {gains['assay:rna', 'c_index']:+.3f} with rna" in first_box(results)
    methods = run_methods(RunFolder(results.folder))
    assert "with 90% intervals" in methods and "its size fixed at 1, 2, 3 and 5" in methods


def test_a_panel_beside_a_signature_is_not_called_a_model_of_all_genes(run):
    results = run(algorithms="native/panel", signature={"two": ["g0", "g1"]}, iterations=2, jobs=1)
    assert "model of all" not in first_box(results)


def test_a_signature_that_runs_against_its_weights_is_not_flipped_in_silence(run):
    signatures = {"right": {"g0": 1, "g1": 1}, "reversed": {"g0": -1, "g1": -1}}
    results = run(make_data(signal=2), algorithms="baseline", signature=signatures, positive="b", iterations=2, jobs=1)
    points = task_answer(TaskView(RunFolder(results.folder), "main")).points
    for name, side in (("right", "higher"), ("reversed", "lower")):
        [text] = (point for point in points if f"genes of '{name}'" in point)
        assert f"Its weighted sum is {side} in 'b'" in text


def test_risk_groups_end_at_max_time(tmp_path):
    expression, clinical = make_data(samples=120, genes=120)
    given, progress = {"clinical": clinical, **LOCAL}, Recorder(None)
    model = harness.train(
        data=expression[:70], **SURVIVAL, covariates="age", progress=progress, output_dir=tmp_path / "model", **given
    )
    assert sum(notice.startswith("Fits:") for notice in progress.notices) == 1
    end, new = float(clinical["time"].median()), clinical[70:]
    harness.predict(model, data=expression[70:], max_time=end, output_dir=tmp_path / "new", **given)
    assert read_table(tmp_path / "new/figures/risk_groups.tsv")["time"].max() == pytest.approx(end)
    groups = read_table(tmp_path / "new/figures/risk_groups_statistics.tsv")
    assert groups["events"].sum() == new["event"][new["time"] <= end].sum() < new["event"].sum()
    with pytest.raises(harness.InputError, match="past --max-time"):
        harness.predict(model, data=expression[70:], max_time=end / 2, times=[end], **given)
    harness.predict(model, data=expression[70:], max_time=1e-3, progress=progress, **given)
    assert "before the first event" in " ".join(progress.warnings)


def test_an_empty_panel_says_so(tmp_path):
    expression, clinical = make_data(samples=80, genes=120, signal=0)
    given = {"data": expression, "clinical": clinical, **LOCAL}
    with pytest.raises(FitError, match="native/panel:size=10"):
        harness.train(**given, algorithms="native/panel", output_dir=tmp_path / "none")
    model = harness.train(**given, algorithms="native/panel", covariates="age", output_dir=tmp_path / "model")
    assert "native/panel kept no molecular feature" in " ".join(model.details.warnings)
    harness.predict(model, **given, output_dir=tmp_path / "new")
    assert "Adding" not in answer(tmp_path / "new")
