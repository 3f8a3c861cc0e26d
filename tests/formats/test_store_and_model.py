"""What earlier releases stored must open whole. Each archive is as its release wrote it, and is never made again."""

import subprocess
from pathlib import Path

import pandas as pd
import pytest

import harness
from harness.engine.storing.store import Store
from tests.support import make_data


@pytest.fixture(params=[Path(__file__).with_name("format1.tar.gz")], ids=lambda path: path.name)
def stored(request, tmp_path):
    subprocess.run(["tar", "-xf", request.param, "-C", tmp_path], check=True)
    return tmp_path


def test_a_run_gives_its_tables_its_report_and_its_fits(stored):
    results, store = harness.Results(stored / "run"), Store(stored / "run" / "store", harness.Progress())
    assert "sklearn/logistic_regression" in harness.report(results.folder).read_text()
    fits = [
        fit for path in store.folder.glob("*/*") for fit in store.read(str(path.relative_to(store.folder))).values()
    ]
    assert len(fits) == results.record["fits"]["computed"]
    kept = [value for fit in fits for value in fit.arrays.get("probabilities", [])[::2]]
    assert sorted(kept) == sorted(results.predictions()["prob_a"])


def test_a_model_predicts_as_it_did(stored):
    expression, clinical = make_data(samples=24, genes=5)
    predicted = harness.predict(stored / "model", data=expression, clinical=clinical, runtime="local")
    before = pd.read_csv(stored / "predicted" / "predictions.tsv", sep="\t")
    assert predicted.predictions["prob_a"].tolist() == pytest.approx(before["prob_a"].tolist())
