"""The SDK's calibration around scikit-learn's SVC, in this process."""

from types import SimpleNamespace

import numpy as np
import pytest
from harness_worker import Algorithm, Classes, Features, Fit, Query, Uncalibrated, models
from harness_worker.calibration import Calibration
from scipy.stats import rankdata
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, roc_auc_score
from sklearn.svm import SVC

ALGORITHM = Algorithm("test/svm", "learner", None)


def wide(sizes, seed, shift=0.6):
    codes = np.repeat(np.arange(len(sizes)), sizes)
    values = np.random.RandomState(seed).normal(size=(len(codes), 300))
    values[:, : 40 * len(sizes)] += shift * np.eye(len(sizes))[codes].repeat(40, axis=1)
    return values, codes


def calibrated(values, codes, test, keeps_labels=False, groups=None, trained_on=None):
    def train(fit):
        if trained_on is not None:
            trained_on.append(fit)
        svm = SVC(decision_function_shape="ovo").fit(fit.features.matrix, fit.outcome.codes)
        return Uncalibrated(svm, keeps_labels)

    def decide(svm, query):
        return svm.decision_function(query.features.matrix) * (1 if len(query.classes) == 2 else -1)

    plugin, names = SimpleNamespace(train=train, decide=decide), tuple(map(str, range(codes.max() + 1)))
    fit = Fit(ALGORITHM, {}, 1, Features.of_matrix(values), Classes(names, codes), groups=groups)
    model = models.train(plugin, fit, None, inner=False)
    return model.trained, models.predict(plugin, model, Query(ALGORITHM, Features.of_matrix(test), names)).probabilities


@pytest.mark.parametrize("shift", [0, 0.4, 3])
@pytest.mark.parametrize("sizes", [(8, 8), (9, 8), (1, 12), (1, 1), (30, 6)])
def test_probabilities_keep_the_order_of_the_decision_values(sizes, shift):
    test, _ = wide((20, 20), 1, shift)
    svm, probabilities = calibrated(*wide(sizes, 0, shift), test)
    np.testing.assert_array_equal(rankdata(probabilities[:, 1]), rankdata(svm.decision_function(test)))


def test_extreme_decision_values_do_not_round_to_ties():
    probabilities = Calibration(2, [10.0], [0.0]).probabilities(np.linspace(-1000, 1000, 20001)[:, None])
    assert (np.diff(probabilities[:, 1]) > 0).all()
    assert (np.diff(probabilities[:, 0]) < 0).all()


def test_the_boundary_moves_when_the_library_gives_everyone_one_class_unless_labels_are_kept():
    train, (test, truth) = wide((45, 15), 0), wide((150, 50), 1)
    svm, probabilities = calibrated(*train, test)
    assert not svm.predict(test).any()
    assert balanced_accuracy_score(truth, probabilities.argmax(axis=1)) > 0.9
    assert brier_score_loss(truth, probabilities[:, 1]) < 0.05
    assert not calibrated(*train, test, keeps_labels=True)[1].argmax(axis=1).any()


def test_noise_gives_about_the_class_frequencies():
    _, probabilities = calibrated(*wide((45, 15), 0, shift=0), wide((50, 50), 1, shift=0)[0])
    assert np.abs(probabilities[:, 1] - 0.25).mean() < 0.1


def test_several_classes_are_told_apart_although_one_has_a_single_sample():
    test, truth = wide((20, 20, 20, 20), 1, shift=1)
    _, probabilities = calibrated(*wide((12, 1, 9, 20), 0, shift=1), test)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (probabilities.argmax(axis=1) == truth)[truth != 1].mean() > 0.95
    assert roc_auc_score(truth == 1, probabilities[:, 1]) > 0.8


def test_calibration_folds_keep_each_group_together():
    values, codes = wide((15, 15), 0, shift=0)
    groups, fits = np.tile(np.arange(30), 3), []
    calibrated(values[groups], codes[groups], values, groups=groups, trained_on=fits)
    assert len(fits) == 6
    assert all(set(np.bincount(fit.groups)) <= {0, 3} for fit in fits)
