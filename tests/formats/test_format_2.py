"""Runs and models as release 0.2.0 wrote them. The archive is never made again."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import harness
from harness.engine.storing.store import Store

# For each model, the files of the new cohort that it takes.
MODELS = {
    "counts": ["counts"],
    "thinned": ["deep"],
    "batch": ["logs"],
    "two_files": ["logs", "protein"],
    "threshold": ["linear"],
    "average": ["counts"],
    "survival": ["counts"],
    "number": ["linear"],
    "ranks": ["logs"],
    "cohorts": ["counts"],
}


@pytest.fixture
def stored(tmp_path):
    subprocess.run(["tar", "-xf", Path(__file__).with_name("format2.tar.gz"), "-C", tmp_path], check=True)
    return tmp_path


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_as_it_did(stored, name):
    harness.predict(
        stored / "models" / name,
        data=[stored / f"new_{file}.tsv" for file in MODELS[name]],
        clinical=stored / "new_clinical.tsv",
        align=name == "cohorts",
        runtime="local",
        output_dir=stored / "again",
        report=name in ("average", "survival"),
    )
    for before in (stored / "predicted" / name).glob("*.tsv"):
        if before.stem in ("predictions", "curves"):
            expected, found = (pd.read_csv(path, sep="\t") for path in (before, stored / "again" / before.name))
            pd.testing.assert_frame_equal(found[expected.columns], expected, atol=1e-6)


@pytest.mark.parametrize("name", ["run", "survival_run"])
def test_a_run_gives_its_tables_its_report_and_its_fits(stored, name):
    results, store = harness.Results(stored / name), Store(stored / name / "store", harness.Progress())
    assert "native/blend" in results.leaderboard()["algorithm"].tolist()
    assert "native/blend" in harness.report(results.folder).read_text()
    partitions = (str(path.relative_to(store.folder)) for path in store.folder.glob("*/*"))
    assert sum(len(store.read(partition)) for partition in partitions) == results.record["fits"]["computed"]


@pytest.mark.parametrize(
    ("name", "file", "change"),
    [
        ("counts", "counts", lambda x: np.log2(x + 1)),
        ("number", "linear", lambda x: x * 30),
        ("batch", "logs", np.exp2),
    ],
)
@pytest.mark.parametrize("samples", [1, 30])
def test_a_model_still_refuses_another_scale(stored, name, file, change, samples):
    changed = change(pd.read_csv(stored / f"new_{file}.tsv", sep="\t", index_col=0))[:samples]
    with pytest.raises(harness.InputError, match="not on the scale"):
        harness.predict(stored / "models" / name, data=changed, clinical=stored / "new_clinical.tsv", runtime="local")
