"""An inner fit skips calibration only where nothing would notice."""

import pandas as pd
import pytest

from harness.engine import split
from tests.support import make_data, tables

TUNED = {
    "algorithms": "sklearn/svm",
    "param": "sklearn/svm:C=0.01,1,100",
    "iterations": 2,
    "inner_iterations": 2,
    "jobs": 1,
}


def test_the_tables_are_those_of_calibrated_inner_fits(run, tmp_path, monkeypatch):
    data = make_data(genes=200, signal=0.7)
    run(data, "skipped", **TUNED)
    monkeypatch.setattr(split, "_RANK_METRICS", ())
    run(data, "calibrated", **TUNED)
    assert tables(tmp_path / "skipped") == tables(tmp_path / "calibrated")
    assert pd.read_csv(tmp_path / "skipped" / "tuning" / "main.tsv", sep="\t")["chosen"].sum() == 2


@pytest.mark.parametrize("needs_probabilities", [{"metric": "brier"}, {"sensitivity": 0.8}])
def test_uncalibrated_fits_never_serve_a_run_that_needs_probabilities(run, needs_probabilities):
    run(**TUNED)
    inner_fits = 2 * 2 * 3
    assert run(**TUNED, **needs_probabilities).record["fits"]["computed"] >= inner_fits
