"""Models of each family and outcome kind, and runs with rankers, as release 0.1.0 wrote them. Never made again."""

import subprocess
from pathlib import Path

import pandas as pd
import pytest

import harness
from tests.support import command, tables

MODELS = [
    *("sklearn_svm", "sklearn_three_classes", "weka", "keras", "mlr_class", "mlr_survival"),
    *("native_survival", "horizon"),
]


@pytest.fixture
def stored(tmp_path):
    subprocess.run(["tar", "-xf", Path(__file__).with_name("format1_every_family.tar.gz"), "-C", tmp_path], check=True)
    return tmp_path


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_as_it_did(stored, name):
    new = {"data": stored / "new_expression.tsv", "clinical": stored / "new_clinical.tsv"}
    harness.predict(stored / "models" / name, **new, runtime="local", output_dir=stored / "again")
    for file in {"predictions.tsv", "curves.tsv"} & tables(stored / "predicted" / name).keys():
        now, before = (
            pd.read_csv(folder / file, sep="\t") for folder in (stored / "again", stored / "predicted" / name)
        )
        pd.testing.assert_frame_equal(now[before.columns], before, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "learner"), [("class", "sklearn/logistic_regression"), ("survival", "native/ridge_cox")]
)
def test_a_run_opens_and_its_study_runs_again_in_place(stored, name, learner):
    folder = stored / "runs" / name
    before = harness.Results(folder)
    assert learner in before.leaderboard()["algorithm"].tolist()
    assert learner in harness.report(folder).read_text()
    files, splits = set((folder / "store").rglob("*.parquet")), before.table("splits")
    given = {"data": stored / "train_expression.tsv", "clinical": stored / "train_clinical.tsv"}
    given["group"] = before.details.tasks["main"].group or "none"  # earlier releases grouped only when asked
    again = harness.run(folder / "study.yaml", **given, runtime="local", output_dir=folder, report=False)
    pd.testing.assert_frame_equal(again.table("splits"), splits)
    assert not len(again.failures)
    assert files < set((folder / "store").rglob("*.parquet"))


def test_the_winner_of_a_run_can_be_trained(stored):
    given = {"data": stored / "train_expression.tsv", "clinical": stored / "train_clinical.tsv"}
    model = harness.train(stored / "runs" / "class", **given, runtime="local", output_dir=stored / "model")
    assert model.record["algorithm"] == harness.Results(stored / "runs" / "class").table("winner")["algorithm"][0]
    assert any("the run's scores are not this model's" in warning for warning in model.record["warnings"])


def test_a_plugin_from_the_template_works_untouched(tmp_path):
    subprocess.run(["tar", "-xf", Path(__file__).with_name("format1_plugin.tar.gz"), "-C", tmp_path], check=True)
    done = command("plugin", "check", tmp_path / "plugin", "--runtime", "local")
    assert done.returncode == 0 and "ok     oldp/centroid" in done.stdout, done.stdout + done.stderr
