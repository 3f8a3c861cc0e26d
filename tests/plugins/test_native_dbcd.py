"""The breast cancer data of van de Vijver et al. 2002, read from $HARNESS_TEST_DATA/dbcd.

data/dbcd-rankings.tsv was computed in R, with survival 3.8.9, corpcor 1.6.10 and praznik 11.0.0.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.data.task import SurvivalOutcome
from harness.evaluation.scoring import baseline_prediction
from harness.evaluation.survival import survival_scores, time_grid

REFERENCE = pd.read_csv(Path(__file__).parent / "data" / "dbcd-rankings.tsv", sep="\t")


@pytest.fixture(scope="module")
def dbcd():
    if "HARNESS_TEST_DATA" not in os.environ:
        pytest.skip("HARNESS_TEST_DATA does not name a folder that holds dbcd")
    folder = Path(os.environ["HARNESS_TEST_DATA"], "dbcd")
    expression = pd.read_csv(folder / "expression.tsv.gz", sep="\t", index_col=0)
    clinical = pd.read_csv(folder / "clinical.tsv", sep="\t")
    return expression, SurvivalOutcome(clinical["time"].to_numpy(), clinical["event"].to_numpy(dtype=bool))


@pytest.mark.parametrize("name", REFERENCE["ranker"].unique())
def test_rankings_equal_those_of_r(dbcd, bench, name):
    (expression, outcome), expected = dbcd, REFERENCE[REFERENCE["ranker"] == name]
    [ranker] = bench.registry.matching(f"native/{name}")
    ranking = bench.rank(ranker, expression.to_numpy(), outcome, len(expected))
    assert expression.columns[ranking.order[: len(expected)]].tolist() == expected["feature"].tolist()
    if not ranker.greedy:
        assert ranking.scores[: len(expected)] == pytest.approx(expected["score"].to_numpy(), rel=1e-8)


def test_ridge_cox_beats_kaplan_meier(dbcd, bench):
    x, outcome = dbcd[0].to_numpy(), dbcd[1]
    fold = np.random.default_rng(0).permutation(len(x)) % 3
    own, baseline = [], []
    for held_out in (fold == number for number in range(3)):
        train, test = outcome.take(~held_out), outcome.take(held_out)
        times = time_grid(train)
        prediction = bench.predict("native/ridge_cox", x[~held_out], train, x[held_out])
        own.append(survival_scores(train, test, prediction, times))
        baseline.append(survival_scores(train, test, baseline_prediction(train, held_out.sum(), times), times))
    own, baseline = pd.DataFrame(own).mean(), pd.DataFrame(baseline).mean()
    assert own["c_index"] > 0.68
    assert own["ibs"] < baseline["ibs"]
