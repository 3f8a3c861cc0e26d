from dataclasses import asdict

import numpy as np
import pytest

from harness.engine.storing.entries import Failure, LearnerFit, RankerFit
from harness.engine.storing.store import Store
from harness.outcomes.classes.outcome import ClassPrediction
from harness.outcomes.survival.outcome import SurvivalPrediction
from harness.progress import Progress


def test_fits_come_back_whole_and_a_finished_partition_is_one_file(tmp_path):
    random = np.random.RandomState(0)
    classes = ClassPrediction(random.rand(4, 3), np.array([0, 2, 1, 0]))
    survival = SurvivalPrediction(random.rand(2), random.rand(2, 5))
    fits = [
        LearnerFit(("data", "classes"), warnings=["slow"], arrays=classes.packed(), selected=[3, 7]),
        LearnerFit(("data", "survival"), arrays=survival.packed(), selected=[]),
        RankerFit(("data", "ranking"), arrays={"order": random.permutation(9)}, scored=4, depth=9),
        Failure(("data", "failure"), "timeout", "too slow", "a\nlog", timeout=3.0),
    ]
    store = Store(tmp_path, Progress())
    for fit in fits:
        store.add("task/split", fit)
        store.flush()
    assert len(list(tmp_path.rglob("*.parquet"))) == len(store.read("task/split")) == 4
    store.finish("task/split")
    assert len(list(tmp_path.rglob("*.parquet"))) == 1
    for stored, fit in zip(Store(tmp_path, Progress()).read("task/split").values(), fits, strict=True):
        assert type(stored) is type(fit)
        np.testing.assert_equal(asdict(stored), asdict(fit))


@pytest.mark.filterwarnings("error")
def test_curves_of_far_apart_risks_are_packed_without_an_overflow():
    prediction = SurvivalPrediction(np.array([-20.0, 20.0]), np.array([[1, 1, 0.1], [0.5, 0, 0]]))
    assert SurvivalPrediction.unpacked(prediction.packed()).curves == pytest.approx(prediction.curves)
