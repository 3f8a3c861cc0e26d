"""The breast cancer data of van de Vijver et al. 2002, read from $HARNESS_TEST_DATA/dbcd.

data/dbcd-rankings.tsv was computed in R, with survival 3.8.9, corpcor 1.6.10 and praznik 11.0.0.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.outcomes.survival.outcome import SurvivalOutcome
from tests.support import scores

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
        truth = outcome.with_time_grid(~held_out).truth(~held_out, held_out)
        own.append(scores(truth, bench.predict("native/ridge_cox", x[~held_out], truth.training, x[held_out])))
        baseline.append(scores(truth, truth.training.baseline(held_out.sum())))
    own, baseline = pd.DataFrame(own).mean(), pd.DataFrame(baseline).mean()
    assert own["c_index"] > 0.68
    assert own["ibs"] < baseline["ibs"]
