"""`harness.run(estimators=...)`, and plugins that ask for the features' names."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sksurv.linear_model import CoxPHSurvivalAnalysis

import harness
from harness.api.scaffold import new_plugin
from harness.conformance.bench import open_bench
from harness.conformance.kinds import toy
from harness.errors import InputError
from harness.workers.estimators import estimator_plugins
from harness.workers.manifest import read_manifest
from harness.workers.registry import Registry
from tests.support import make_data


def predicted(estimator, task, **options):
    [algorithm] = read_manifest(estimator_plugins({"mine": estimator})["python/mine"])
    with open_bench(Registry().runtime("local"), [algorithm]) as bench:
        return bench.predict(algorithm, task.train, task.outcome, task.test, **options)


def test_a_pipeline_equals_a_direct_call_and_takes_nested_parameters():
    task = toy("class")
    prediction = predicted(make_pipeline(PCA(5), LogisticRegression()), task, setting={"pca__n_components": 2})
    direct = make_pipeline(PCA(2), LogisticRegression()).fit(task.train, task.outcome.codes)
    np.testing.assert_allclose(prediction.probabilities, direct.predict_proba(task.test), atol=1e-9)


def test_an_object_forgets_what_it_learned_before_and_keeps_its_own_seed():
    task = toy("class")
    peeked = RandomForestClassifier(5, warm_start=True, random_state=3).fit(task.test, task.truth.codes)
    direct = RandomForestClassifier(5, random_state=3).fit(task.train, task.outcome.codes)
    np.testing.assert_allclose(predicted(peeked, task).probabilities, direct.predict_proba(task.test))


def test_a_survival_estimator_equals_a_direct_call():
    task = toy("survival")
    y = np.rec.fromarrays([task.outcome.event, task.outcome.time])
    direct, prediction = CoxPHSurvivalAnalysis(1).fit(task.train, y), predicted(CoxPHSurvivalAnalysis(1), task)
    np.testing.assert_allclose(prediction.risk, direct.predict(task.test))
    observed = task.outcome.times >= task.outcome.time.min()
    curves = [step(task.outcome.times[observed]) for step in direct.predict_survival_function(task.test)]
    np.testing.assert_allclose(prediction.curves[:, observed], curves)
    assert (prediction.curves[:, ~observed] == 1).all()


@pytest.mark.parametrize(
    ("estimators", "message"),
    [
        ([Ridge()], "must be a dict"),
        ({"a b": Ridge()}, "cannot name an estimator"),
        ({"a": Ridge}, r"Pass an object: Ridge\(\)"),
        ({"a": PCA()}, "lacks `fit` or `predict`"),
        ({"a": Ridge(threading.Lock())}, "cannot be sent to a worker"),
        ({"a": Ridge()}, "python/a cannot handle a class outcome"),
    ],
)
def test_a_wrong_object_gets_a_plain_error(run, estimators, message):
    with pytest.raises(InputError, match=message):
        run(estimators=estimators)


SCRIPT = """
import json, sys
import numpy as np, pandas as pd
import harness
from estimators import weight

class Slope:
    def fit(self, x, y):
        self.line = np.polyfit(x[:, 0], y, 1)
    def predict(self, x):
        return weight() * np.polyval(self.line, x[:, 0])

genes = pd.DataFrame(np.random.RandomState(0).normal(size=(30, 3)), [f"s{i}" for i in range(30)], ["a", "b", "c"])
options = dict(data=genes, clinical=pd.DataFrame({"y": 2 * genes["a"] + 1}), target="y", runtime="local", jobs=1)
if sys.argv[1] == "train":
    harness.train(estimators={"slope": Slope()}, output_dir="model", **options)
    genes.T.iloc[:, :2].to_csv("genes.csv")
else:
    harness.run(estimators={"slope": Slope()}, iterations=2, report=False, output_dir="out", **options)
"""


def test_a_class_of_a_script_is_stored_across_sessions_refitted_when_its_helper_changes_and_saved(tmp_path):
    def session(*arguments):
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

    def run_again():
        session("-c", SCRIPT, "run")
        results = harness.Results(tmp_path / "out")
        rmse = results.summary.query("algorithm == 'python/slope' and metric == 'rmse'")["mean"].item()
        return results.record["fits"]["computed"], round(rmse, 6) == 0

    (tmp_path / "estimators.py").write_text("def weight(): return 2")
    assert [run_again(), run_again()] == [(4, False), (0, False)]
    (tmp_path / "estimators.py").write_text("def weight(): return 1")
    assert run_again() == (2, True)

    session("-c", SCRIPT, "train")
    session("-m", "harness", "predict", "model", "--data", "genes.csv", "-o", "new", "--runtime", "local")
    header, first, *_ = (line.split("\t") for line in (tmp_path / "new" / "predictions.tsv").read_text().splitlines())
    assert float(first[header.index("predicted")]) == pytest.approx(2 * np.random.RandomState(0).normal() + 1, abs=1e-4)


BY_NAME = """
import numpy as np
from harness_worker import Ranking, RegressionPrediction

def train(fit):
    return fit.features.labels

def predict(labels, query):
    assert labels == query.features.labels
    return RegressionPrediction(query.features.matrix[:, labels.index("g7")])

def rank(fit):
    return Ranking.by_score([label in ("g7", "g9") for label in fit.features.labels])
"""


def test_a_plugin_may_ask_for_names_and_is_refitted_when_they_change(run, tmp_path):
    folder = new_plugin("mine", parent=tmp_path)
    (folder / "worker.py").write_text(BY_NAME)
    manifest = (folder / "plugin.yaml").read_text().replace("[class]", "[class, regression]")
    (folder / "plugin.yaml").write_text(manifest.replace("    role:", "    feature_names: true\n    role:"))
    expression, clinical = make_data()
    clinical["y"] = expression["g7"]
    options = {"plugin": folder, "algorithms": "mine/centroid", "rankers": "mine/mean_difference", "num_features": 2}
    options |= {"target": "y", "jobs": 1}

    def error(expression):
        summary = run((expression, clinical), iterations=1, **options).summary
        return summary.query("algorithm == 'mine/centroid' and metric == 'rmse'")["mean"].item()

    assert error(expression) == 0
    assert error(expression.rename(columns={"g7": "g9", "g9": "g7"})) > 0.5

    harness.train(data=expression, clinical=clinical, output_dir=tmp_path / "model", runtime="local", **options)
    new = harness.predict(tmp_path / "model", data=expression.iloc[:, ::-1], runtime="local").predictions
    np.testing.assert_allclose(new["predicted"], expression["g7"])


FINGERPRINT = """
from harness.workers.estimators import estimator_plugins
from lab.model import Packaged

class InScript:
    def fit(self, x, y):
        import late
        self.value = late.VALUE
    def predict(self, x): ...

print(*estimator_plugins({"packaged": Packaged(), "script": InScript()}).values())
"""
PACKAGED = """
from pathlib import Path
from .constants import SIGN
LIMIT = int(Path("limit.txt").read_text())

class Packaged:
    def fit(self, x, y):
        from lab import inside
    def predict(self, x): ...
"""


def test_an_estimator_is_new_when_any_constant_that_it_imports_has_changed(tmp_path):
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab" / "model.py").write_text(PACKAGED)
    (tmp_path / "limit.txt").write_text("1")
    modules = {"lab/constants.py": "SIGN = 1", "lab/inside.py": "K = 1", "late.py": "VALUE = 1", "unused.py": "K = 1"}
    for name, content in modules.items():
        (tmp_path / name).write_text(content)

    def plugin_folders():
        environment = {**os.environ, "HARNESS_CACHE": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", FINGERPRINT]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    before = plugin_folders()
    for name, expected in [
        ("unused.py", [False, False]),
        ("lab/constants.py", [True, False]),
        ("lab/inside.py", [True, False]),
        ("limit.txt", [True, False]),
        ("late.py", [False, True]),
    ]:
        (tmp_path / name).write_text((tmp_path / name).read_text().replace("1", "2"))
        after = plugin_folders()
        assert [old != new for old, new in zip(before, after, strict=True)] == expected, name
        before = after
