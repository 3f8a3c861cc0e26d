import numpy as np
import pytest

from harness.outcomes.classes.outcome import ClassOutcome, ClassPrediction
from harness.outcomes.regression.outcome import RegressionOutcome, RegressionPrediction
from harness.outcomes.survival.outcome import SurvivalOutcome, SurvivalPrediction

SAMPLES = 12
TRAIN, TEST = np.arange(SAMPLES, 42), np.arange(SAMPLES)


def classes(random, count):
    truth = ClassOutcome(tuple("abcd"[:count]), random.randint(count, size=SAMPLES), 0 if count == 2 else None)
    votes = random.randint(3, size=(4, SAMPLES, count)) + np.eye(count)[0]  # many ties, and some zeros
    votes[0] = 1
    return truth, [ClassPrediction(own / own.sum(axis=1, keepdims=True), own.argmax(axis=1)) for own in votes]


def survival(random):
    outcome = SurvivalOutcome(random.randint(9, size=42) * 1.0, random.uniform(size=42) < 0.6).with_time_grid(TRAIN)
    risks = random.randint(4, size=(4, SAMPLES)) * 1.0
    return outcome.truth(TRAIN, TEST), [SurvivalPrediction(r, np.exp(-r[:, None] * outcome.times / 9)) for r in risks]


def regression(random):
    truth = RegressionOutcome(random.randint(6, size=42) * 1.0).truth(TRAIN, TEST)
    return truth, [RegressionPrediction(own) for own in random.randint(5, size=(4, SAMPLES)) * 1.0]


CASES = {"two": lambda r: classes(r, 2), "four": lambda r: classes(r, 4), "survival": survival, "number": regression}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("case", CASES)
def test_weights_score_as_repeated_samples_do(case, seed, monkeypatch):
    monkeypatch.setattr("harness.outcomes.truth._CELLS_AT_ONCE", 1000)  # so that the models come in several parts
    random = np.random.RandomState(seed)
    truth, predictions = CASES[case](random)
    weights = random.poisson(np.linspace(0.05, 1.5, 25), (SAMPLES, 25))
    weights[:, 0] = 0
    for metric in truth.metrics.values():
        expected = np.full((len(predictions), 25), np.nan)
        for draw in np.flatnonzero(weights.any(axis=0)):
            rows = np.repeat(np.arange(SAMPLES), weights[:, draw])
            expected[:, draw] = truth.take(rows).scores(metric, [one.take(rows) for one in predictions])
        found = truth.scores(metric, predictions, weights.astype(np.float32))
        np.testing.assert_allclose(found, expected, atol=1e-9, err_msg=metric.name)


@pytest.mark.parametrize("proportional", [True, False])
def test_survival_curves_come_back_from_the_store_and_cox_curves_take_little_room(proportional):
    random = np.random.RandomState(0)
    risk, hazard = random.normal(0, 2, 50), np.r_[0, np.cumsum(random.exponential(0.02, 100))]
    powers = 1 if proportional else random.uniform(0.5, 2, (50, 1))
    prediction = SurvivalPrediction(risk, np.exp(-np.exp(risk)[:, None] * hazard**powers))
    packed = prediction.packed()
    np.testing.assert_allclose(SurvivalPrediction.unpacked(packed).curves, prediction.curves, atol=1e-7)
    assert (sum(map(len, packed.values())) < 250) == proportional
