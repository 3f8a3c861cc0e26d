from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as sk
from sksurv import metrics as sksurv
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

from harness.outcomes.classes.outcome import ClassOutcome, ClassPrediction
from harness.outcomes.survival.kaplan_meier import kaplan_meier
from harness.outcomes.survival.outcome import SurvivalOutcome, SurvivalPrediction
from harness.outcomes.survival.truth import time_grid
from tests.support import scores as all_scores


def one_versus_rest(truth, predicted, probability):
    tn, fp, fn, tp = sk.confusion_matrix(truth, predicted, labels=[False, True]).ravel()
    ppv = sk.precision_score(truth, predicted, zero_division=0)
    return {
        "auroc": sk.roc_auc_score(truth, probability),
        "auprc": sk.average_precision_score(truth, probability),
        "f1": sk.f1_score(truth, predicted),
        "ppv": ppv,
        "npv": sk.precision_score(~truth, ~predicted, zero_division=0),
        "recall": sk.recall_score(truth, predicted),
        "specificity": tn / (tn + fp),
        "fdr": 1 - ppv,
        "fnr": fn / (fn + tp),
        "fpr": fp / (fp + tn),
    }


@pytest.mark.parametrize("seed", range(24))
def test_class_metrics_equal_scikit_learns(seed):
    random = np.random.RandomState(seed)
    classes, positive = (2, seed // 2 % 2) if seed % 2 else (random.randint(3, 6), None)
    truth = random.permutation(np.arange(random.randint(12, 60)) % classes)
    weights = random.randint(0, 5, (len(truth), classes)) + 2.0 * np.eye(classes)[truth] + 1e-30  # ties and zeros
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    predicted = probabilities.argmax(axis=1)
    ours = all_scores(
        ClassOutcome(tuple("abcde"[:classes]), truth, positive), ClassPrediction(probabilities, predicted)
    )

    codes = range(classes) if positive is None else [positive]
    each = [one_versus_rest(truth == code, predicted == code, probabilities[:, code]) for code in codes]
    expected = {name: np.nanmean([one[name] for one in each]) for name in each[0]} | {
        "accuracy": sk.accuracy_score(truth, predicted),
        "mmce": sk.zero_one_loss(truth, predicted),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, predicted),
        "mcc": sk.matthews_corrcoef(truth, predicted),
        "brier": sk.brier_score_loss(truth, probabilities),
        "log_loss": sk.log_loss(truth, probabilities),
    }
    assert set(ours) == set(ClassOutcome.metrics)
    assert ours == pytest.approx(expected, abs=1e-12)


def test_only_the_truth_leaves_a_score_undefined():
    never_positive = ClassPrediction(np.tile([0.6, 0.4], (4, 1)), np.zeros(4, dtype=int))
    mixed = all_scores(ClassOutcome(("a", "b"), np.array([0, 0, 1, 1]), 1), never_positive)
    assert [mixed[name] for name in ("ppv", "fdr", "mcc", "auroc")] == [0, 1, 0, 0.5]
    one_class = all_scores(ClassOutcome(("a", "b"), np.zeros(4, dtype=int), 1), never_positive)
    assert np.isnan([one_class[name] for name in ("auroc", "auprc", "recall", "balanced_accuracy", "mcc")]).all()


@pytest.mark.parametrize("seed", range(20))
def test_all_models_are_scored_on_the_same_test_sets(seed):
    random, classes = np.random.RandomState(seed), 2 + seed % 2
    truth = ClassOutcome(tuple("abc"[:classes]), random.randint(classes, size=3), 1 if classes == 2 else None)
    models = [ClassPrediction(np.eye(classes)[calls], calls) for calls in random.randint(classes, size=(30, 3))]
    for metric in truth.metrics.values():
        assert len(set(np.isnan(truth.scores(metric, models)))) == 1


def test_a_class_that_is_never_called_counts_in_the_mean_ppv():
    calls = np.array([0, 1, 1])
    scores = all_scores(ClassOutcome(("a", "b", "c"), np.arange(3)), ClassPrediction(np.eye(3)[calls], calls))
    assert scores["ppv"] == pytest.approx((1 + 0.5 + 0) / 3)


def test_a_class_absent_from_the_test_split_is_left_out_of_the_mean():
    probabilities = np.array([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1]])
    truth = ClassOutcome(("a", "b", "c"), np.array([0, 1]))
    scores = all_scores(truth, ClassPrediction(probabilities, np.array([0, 1])))
    assert scores["auroc"] == scores["f1"] == scores["balanced_accuracy"] == 1


def survival_data(random, samples):
    risk = random.normal(size=samples).round(1)
    time, censoring = random.exponential(np.exp(-risk)), random.exponential(2, samples)
    return SurvivalOutcome(np.minimum(time, censoring), time <= censoring), risk


@pytest.mark.parametrize("seed", range(10))
def test_survival_scores_equal_scikit_survivals(seed):
    random = np.random.RandomState(seed)
    (train, _), (test, risk) = survival_data(random, 150), survival_data(random, 70)
    # scikit-survival refuses times outside the test rows' follow-up, and test rows past the training rows'.
    cutoff = time_grid(train)[-1] * 0.99
    test = SurvivalOutcome(np.minimum(test.time, cutoff * 1.001), test.event & (test.time < cutoff))
    times = np.linspace(test.time.min() * 1.001, min(cutoff, test.time.max() * 0.999), 101)
    curves = np.exp(-np.outer(np.exp(risk), times))
    ours = all_scores(replace(test, times=times, training=train), SurvivalPrediction(risk, curves))
    known, tested = (Surv.from_arrays(outcome.event, outcome.time) for outcome in (train, test))
    assert ours == pytest.approx(
        {
            "ibs": sksurv.integrated_brier_score(known, tested, curves, times),
            "c_index": sksurv.concordance_index_censored(test.event, test.time, risk)[0],
            "uno_c": sksurv.concordance_index_ipcw(known, tested, risk, tau=times[-1])[0],
        },
        abs=1e-10,
    )


@pytest.mark.parametrize("seed", range(5))
def test_tied_times_in_kaplan_meier_and_harrells_c(seed):
    outcome, risk = survival_data(np.random.RandomState(seed), 80)
    tied = SurvivalOutcome(outcome.time.round(1), outcome.event)
    times, curve = kaplan_meier_estimator(tied.event, tied.time)
    assert kaplan_meier(tied.time, tied.event, times) == pytest.approx(curve)
    grid = time_grid(tied)
    scores = all_scores(replace(tied, times=grid), SurvivalPrediction(risk, np.ones((80, len(grid)))))
    assert scores["c_index"] == pytest.approx(sksurv.concordance_index_censored(tied.event, tied.time, risk)[0])


def in_whole_years(random, samples):
    outcome, risk = survival_data(random, samples)
    return SurvivalOutcome(np.ceil(3 * outcome.time), outcome.event), risk


@pytest.mark.parametrize("seed", range(5))
def test_survival_scores_equal_scikit_survivals_on_heavily_tied_times(seed):
    random = np.random.RandomState(seed)
    (train, _), (test, risk) = in_whole_years(random, 400), in_whole_years(random, 100)
    test, times = replace(test, time=test.time.clip(max=7), event=test.event & (test.time < 7)), np.linspace(1, 6, 101)
    curves = np.exp(-np.outer(np.exp(risk), times / 3))
    ours = all_scores(replace(test, times=times, training=train), SurvivalPrediction(risk, curves))
    known, tested = (Surv.from_arrays(outcome.event, outcome.time) for outcome in (train, test))
    assert ours["uno_c"] == pytest.approx(sksurv.concordance_index_ipcw(known, tested, risk, tau=6)[0], abs=1e-10)
    # scikit-survival weighs an event by the censoring curve after its ties, so it is given the events a moment early.
    early = Surv.from_arrays(test.event, test.time - 1e-9 * test.event)
    assert ours["ibs"] == pytest.approx(sksurv.integrated_brier_score(known, early, curves, times), abs=1e-10)


@pytest.mark.parametrize("seed", range(5))
def test_a_coin_has_an_ibs_of_a_quarter_on_heavily_tied_times(seed):
    outcome = in_whole_years(np.random.RandomState(seed), 200)[0].with_time_grid(np.arange(200))
    coin = SurvivalPrediction(np.zeros(200), np.full((200, 101), 0.5))
    assert outcome.score("ibs", coin) == pytest.approx(0.25, abs=1e-12)


def test_the_time_grid_ends_where_a_tenth_are_still_at_risk():
    assert time_grid(SurvivalOutcome(np.arange(1.0, 51), np.ones(50, dtype=bool)))[-1] == 46


def test_max_time_ends_the_follow_up_of_every_score():
    outcome, risk = survival_data(np.random.RandomState(0), 80)
    ended = replace(outcome, max_time=0.5).with_time_grid(np.arange(80))
    censored = replace(
        ended, time=outcome.time.clip(max=0.51), event=outcome.event & (outcome.time <= 0.5), max_time=None
    )
    prediction = SurvivalPrediction(risk, np.exp(-np.outer(np.exp(risk), ended.times)))
    assert ended.times[-1] == 0.5 and all_scores(ended, prediction) == pytest.approx(all_scores(censored, prediction))


def test_the_time_grid_ends_where_a_fifth_are_still_followed():
    grid = time_grid(SurvivalOutcome(np.arange(1.0, 13), np.zeros(12, dtype=bool)))
    assert (len(grid), grid[0], grid[-1]) == (101, 0, 9)
