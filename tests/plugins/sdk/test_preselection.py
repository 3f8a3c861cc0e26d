"""Folds behind a ranker, and the SDK's calibration on them."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from harness_worker import (
    Algorithm,
    Classes,
    Features,
    Fit,
    Query,
    Regression,
    Survival,
    Uncalibrated,
    models,
    rows_for_folds,
)
from sklearn.feature_selection import f_classif, f_regression
from sklearn.metrics import brier_score_loss
from sklearn.svm import SVC

ALGORITHM = Algorithm("test/svm", "learner", None)
SVM = SimpleNamespace(
    train=lambda fit: Uncalibrated(SVC(kernel="linear").fit(fit.features.matrix, fit.outcome.codes)),
    decide=lambda svm, query: svm.decision_function(query.features.matrix),
)
TRAININGS = np.arange(60) % 3 != np.arange(3)[:, None]


def behind_ranker(x, outcome, rows, covariate=None):
    features = replace(Features.of_matrix(x, covariate), selection=np.asarray(rows))
    return Fit(ALGORITHM, {}, 1, features, outcome, preselected=True)


@pytest.mark.parametrize("kind", ["class", "regression"])
def test_a_fold_takes_the_features_at_the_same_places_of_its_own_ranking(kind):
    rng = np.random.default_rng(0)
    x, places = rng.normal(size=(60, 1500)), [0, 1, 39]
    y, test = (np.arange(60) // 20, f_classif) if kind == "class" else (rng.normal(size=60), f_regression)
    outcome = Classes(("a", "b", "c"), y) if kind == "class" else Regression(y)
    fit = behind_ranker(x, outcome, np.argsort(-test(x, y)[0])[places])
    for training, rows in zip(TRAININGS, rows_for_folds(fit, TRAININGS), strict=True):
        assert rows.tolist() == sorted(np.argsort(-test(x[training], y[training])[0])[places])


def test_folds_keep_the_covariates_the_count_of_each_assay_and_a_plain_marker_of_survival():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(60, 202))
    outcome = Survival(rng.exponential(size=60) * np.exp(-3 * x[:, 7]), rng.random(60) < 0.8)
    fit = behind_ranker(x, outcome, [7, 20, 150, 201], np.arange(202) >= 200)
    fit = replace(fit, features=replace(fit.features, all_assays=np.repeat([0, 1, -1], [100, 100, 2])))
    for rows in rows_for_folds(fit, TRAININGS):
        assert {7, 201} <= set(rows)
        assert fit.features.all_assays[rows].tolist() == [0, 0, 1, -1]


@pytest.mark.parametrize("shortcut", [None, {}])
@pytest.mark.parametrize(("shift", "brier"), [(0, 0.26), (1.5, 0.08)])
def test_calibration_behind_a_ranker_claims_nothing_of_noise_and_keeps_a_signal(shift, brier, shortcut):
    codes, scores = np.arange(340) % 2, []
    for seed in range(8):
        x = np.random.default_rng(seed).normal(size=(340, 1000))
        x[:, :20] += shift * codes[:, None]
        rows = np.argsort(-f_classif(x[:40], codes[:40])[0])[:100]
        model = models.train(SVM, behind_ranker(x[:40], Classes(("a", "b"), codes[:40]), rows), shortcut, inner=True)
        query = Query(ALGORITHM, replace(Features.of_matrix(x[40:]), selection=rows), ("a", "b"))
        scores.append(brier_score_loss(codes[40:], models.predict(SVM, model, query).probabilities[:, 1]))
    assert np.mean(scores) < brier


def test_training_samples_of_one_class_predict_that_class_with_any_learner():
    features = Features.of_matrix(np.eye(4))
    model = models.train(SVM, Fit(ALGORITHM, {}, 1, features, Classes(("a",), np.zeros(4, dtype=int))), None, False)
    assert models.predict(SVM, model, Query(ALGORITHM, features, ("a",))).probabilities.tolist() == [[1.0]] * 4
