import numpy as np
import pytest

from harness.data.task import ClassOutcome, SurvivalOutcome
from harness.evaluation.metrics import metric_names
from harness.evaluation.predictions import ClassPrediction, SurvivalPrediction
from harness.evaluation.scoring import score
from harness.evaluation.survival import time_grid
from harness.results import weighted

SAMPLES = 12


def class_case(random, classes):
    truth = ClassOutcome(tuple("abcd"[:classes]), random.randint(classes, size=SAMPLES), 0 if classes == 2 else None)
    votes = random.randint(3, size=(4, SAMPLES, classes)) + np.eye(classes)[0]  # many ties, and some zeros
    votes[0] = 1
    return (
        truth,
        truth,
        [ClassPrediction(own / own.sum(axis=1, keepdims=True), own.argmax(axis=1)) for own in votes],
        None,
    )


def survival_case(random):
    train, test = (
        SurvivalOutcome(random.randint(9, size=n) * 1.0, random.uniform(size=n) < 0.6) for n in (30, SAMPLES)
    )
    times, risks = time_grid(train), random.randint(4, size=(4, SAMPLES)) * 1.0
    return train, test, [SurvivalPrediction(risk, np.exp(-risk[:, None] * times / 9)) for risk in risks], times


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [2, 4, None], ids=["two classes", "four classes", "survival"])
def test_weights_score_as_repeated_samples_do(classes, seed, monkeypatch):
    monkeypatch.setattr(weighted, "_CELLS_AT_ONCE", 1000)  # so that the models come in several parts
    random = np.random.RandomState(seed)
    train, test, predictions, times = class_case(random, classes) if classes else survival_case(random)
    weights = random.poisson(np.linspace(0.05, 1.5, 25), (SAMPLES, 25))
    weights[:, 0] = 0
    expected = np.full((len(predictions), 25), None)
    for model, prediction in enumerate(predictions):
        for draw in np.flatnonzero(weights.any(axis=0)):
            rows = np.repeat(np.arange(SAMPLES), weights[:, draw])
            repeated = type(prediction)(*(values[rows] for values in vars(prediction).values()))
            expected[model, draw] = score(train, test.take(rows), repeated, times)
    for metric in metric_names(test.kind):
        found = weighted.weighted_scores(metric, train, test, predictions, times, weights.astype(np.float32))
        wanted = [[scores[metric] if scores else np.nan for scores in row] for row in expected]
        np.testing.assert_allclose(found, wanted, atol=1e-9, err_msg=metric)
