"""`harness train` and `harness predict`."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import harness
from harness import InputError
from harness.conformance.bench import classes
from harness.outcomes.survival.outcome import SurvivalOutcome
from tests.support import Notes, command, flags, make_data, save_data

SURVIVAL = {"time": "time", "event": "event"}
TRAINING, COHORT = make_data(samples=80, signal=1.5), make_data(samples=30, signal=1.5, seed=1)


def train(folder, data=TRAINING, **options):
    return harness.train(data=data[0], clinical=data[1], output_dir=folder / "model", runtime="local", **options)


def predict(model, data=COHORT, **options):
    return harness.predict(model, data=data[0], clinical=data[1], runtime="local", **options)


@pytest.fixture(scope="module")
def model(tmp_path_factory, debug_plugin):
    options = {
        "rankers": "debug/difference",
        "num_features": [3, 5],
        "covariates": ["age", "site"],
        "scale": "standard",
    }
    return train(tmp_path_factory.mktemp("trained"), algorithms="debug/centroid", plugin=debug_plugin, **options)


@pytest.mark.parametrize(
    ("algorithm", "outcome"),
    [
        ("sklearn/random_forest", {}),
        ("native/ridge_cox", SURVIVAL),
        *(
            pytest.param(name, {}, marks=pytest.mark.ci)
            for name in ("weka/LibSVM", "mlr/ranger", "mlr/kknn", "keras/dnn", "mlr/h2o.gbm")
        ),
        pytest.param("mlr/xgboost", SURVIVAL, marks=pytest.mark.ci),
    ],
)
def test_a_saved_model_predicts_in_a_new_process_as_it_did_in_memory(algorithm, outcome, bench, tmp_path):
    (expression, clinical), cohort = TRAINING, COHORT[0]
    saved = train(tmp_path, algorithms=algorithm, group="none", **outcome)
    files = save_data(tmp_path, cohort.iloc[::-1, ::-1].assign(extra=1.0), COHORT[1])
    done = command("predict", saved.folder, *flags(files), "--runtime", "local", "-o", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    table = pd.read_csv(tmp_path / "out" / "predictions.tsv", sep="\t")

    survival = SurvivalOutcome(clinical["time"].to_numpy(), clinical["event"].to_numpy() == 1)
    truth = survival if outcome else classes(clinical["Class"] == "b")
    held = bench.predict(algorithm, expression.to_numpy(), truth, cohort.to_numpy(), seed=saved.record["seed"])
    assert table["risk" if outcome else "prob_b"].to_numpy() == pytest.approx(
        held.risk if outcome else held.probabilities[:, 1], abs=1e-9
    )
    assert ("C-index" if outcome else "AUROC") in done.stdout


def test_the_model_carries_its_ranking_and_preprocessing(tmp_path):
    (expression, clinical), cohort = TRAINING, COHORT[0].copy()
    cohort.iloc[::4, 1] = np.nan
    options = {"rankers": "sklearn/anova", "num_features": 4, "scale": "standard"}
    predicted = predict(train(tmp_path, algorithms="sklearn/logistic_regression", **options), (cohort, COHORT[1]))
    steps = SimpleImputer(strategy="median"), SelectKBest(f_classif, k=4), StandardScaler(), LogisticRegression()
    expected = make_pipeline(*steps).fit(expression, clinical["Class"]).predict_proba(cohort)[:, 1]
    assert predicted.predictions["prob_b"].to_numpy() == pytest.approx(expected, abs=1e-6)
    auroc = predicted.scores.set_index("metric").loc["auroc"]
    assert auroc["value"] == pytest.approx(roc_auc_score(COHORT[1]["Class"], expected))
    assert 0.6 < auroc["ci_low"] < auroc["value"] <= auroc["ci_high"]


def test_one_sample_without_an_outcome_is_predicted_as_among_others(model):
    alone = predict(model, (COHORT[0][:1], COHORT[1][["age", "site"]][:1]))
    assert alone.scores is None
    assert alone.predictions["prob_a"][0] == pytest.approx(predict(model).predictions["prob_a"][0])


def test_an_absent_model_gene_is_refused_unless_allowed(model):
    unused = sorted(set(COHORT[0]) - set(model.features["feature"]))
    assert predict(model, (COHORT[0].drop(columns=unused), COHORT[1])).predictions.equals(predict(model).predictions)
    without = (COHORT[0].drop(columns="g0"), COHORT[1])
    with pytest.raises(InputError, match=r"not in the data: 'g0'"):
        predict(model, without)
    assert len(predict(model, without, allow_missing_genes=True).predictions) == 30


@pytest.mark.parametrize("change", [lambda x: 2 ** (x + 8), lambda x: x + 10, lambda x: x / 100])
def test_a_gross_change_of_scale_is_refused_unless_allowed(model, change):
    changed = (change(COHORT[0]), COHORT[1])
    with pytest.raises(InputError, match="not on the scale"):
        predict(model, changed)
    assert len(predict(model, changed, allow_scale_change=True).predictions) == 30


def test_a_model_on_ranks_crosses_platforms(tmp_path, debug_plugin):
    saved = train(tmp_path, algorithms="debug/centroid", plugin=debug_plugin, scale="rank")
    other_platform = (2 ** (COHORT[0] + 8)).assign(extra=0.0)
    assert predict(saved, (other_platform, COHORT[1])).predictions.equals(predict(saved).predictions)


def test_scoring_the_training_samples_is_pointed_out(model):
    notes = Notes()
    predict(model, progress=notes)
    assert notes.warnings == []
    predict(model, TRAINING, progress=notes)
    assert "80 of the 80 scored samples trained this model" in notes.warnings[0]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.json", json.dumps({"format_version": 9}), "has format 9"),
        ("model.json", "{", "model.json is damaged"),
        ("features.tsv", "feature\tkind\trank\tfill\tcentre\tspread\n", "features.tsv is damaged"),
        ("fitted/model.pickle", "", "failed"),
    ],
)
def test_a_damaged_or_later_model_is_refused(model, tmp_path, file, content, message):
    copy = shutil.copytree(model.folder, tmp_path / "copy")
    (copy / file).write_text(content)
    with pytest.raises(harness.HarnessError, match=message):
        predict(copy)


def test_predictions_cannot_replace_the_model(model):
    with pytest.raises(InputError, match="holds a model"):
        predict(model, output_dir=model.folder)


def test_training_makes_one_model(tmp_path):
    with pytest.raises(InputError, match="makes one model"):
        train(tmp_path, algorithms=["sklearn/svm", "weka/J48"])
