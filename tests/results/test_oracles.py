"""Scores at a time, adjusted effects and paired differences against R (see oracle/make.R) and scikit-survival."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sksurv.metrics import brier_score, cumulative_dynamic_auc
from sksurv.util import Surv

from harness.model.added_value import adjusted_table, comparison_table
from harness.outcomes.classes.outcome import ClassOutcome, ClassPrediction
from harness.outcomes.regression.outcome import RegressionOutcome, RegressionPrediction
from harness.outcomes.survival.outcome import SurvivalOutcome, SurvivalPrediction
from harness.outcomes.survival.time_metrics import metrics_at
from harness.results.bootstrap import CohortScorer
from harness.results.breakdowns import breakdown_tables
from harness.results.diagnostics import survival

pytestmark = pytest.mark.filterwarnings("error")

COHORT = pd.read_csv(Path(__file__).with_name("oracle") / "cohort.tsv", sep="\t")
FROM_R = pd.read_csv(Path(__file__).with_name("oracle") / "results.tsv", sep="\t", index_col="what")
ESTIMATE = ["value", "ci_low", "ci_high"]
GRID, TIMES = np.linspace(0, 65, 101), (12.0, 36.0, 60.0)


def proportional_hazards(score):
    return SurvivalPrediction(score, np.exp(-np.outer(np.exp(score), GRID / 40)))


def of_log_odds(score):
    return ClassPrediction(np.c_[expit(-score), expit(score)], (score > 0).astype(int))


SCORE = COHORT["score"].to_numpy()
FOLLOWED = SurvivalOutcome(COHORT["time"].to_numpy(float), COHORT["event"].to_numpy() == 1, GRID, reported_times=TIMES)
CASES = ClassOutcome(("control", "case"), COHORT["case"].to_numpy(), positive=1)


@pytest.mark.parametrize("metric", ["auc", "brier"])
def test_scores_at_tied_times_equal_risk_regression(metric):
    tables = breakdown_tables(FOLLOWED, CohortScorer(FOLLOWED, proportional_hazards(SCORE)), pd.DataFrame())
    found, expected = tables["time_points"].query("metric == @metric"), FROM_R.loc[metric]
    np.testing.assert_allclose(found["value"], expected["value"], rtol=1e-10)
    # Wilson's interval widens that of the AUC a little, as it does the AUROC's.
    np.testing.assert_allclose(found[ESTIMATE][:2], expected[ESTIMATE][:2], atol=0.06)


def test_a_test_set_is_weighted_by_its_training_set_as_in_scikit_survival():
    untied = FOLLOWED.time + np.random.RandomState(0).uniform(size=len(FOLLOWED))
    outcome, rows = SurvivalOutcome(untied, FOLLOWED.event, GRID), np.arange(len(FOLLOWED))
    is_tested = (rows % 2 == 0) & (untied < 65)
    truth, prediction = outcome.truth(rows[~is_tested], rows[is_tested]), proportional_hazards(SCORE[is_tested])
    train, test = (Surv.from_arrays(side.event, side.time) for side in (truth.training, truth))
    times = np.array(TIMES[:2])
    free = np.exp(-np.outer(np.exp(prediction.risk), times / 40))
    expected = {
        "auc": cumulative_dynamic_auc(train, test, 1 - free, times)[0],
        "brier": brier_score(train, test, free, times)[1],
    }
    for name, values in expected.items():
        assert [truth.scores(metrics_at(time)[name], [prediction])[0] for time in times] == pytest.approx(values)


def test_the_area_under_the_drawn_curve_is_the_auc():
    curve = survival.roc_curve(COHORT.assign(split=1, chance=SCORE), 36)
    assert np.trapezoid(*curve.to_numpy().T[::-1]) == pytest.approx(FROM_R.loc["auc", "value"].iloc[1])


@pytest.mark.parametrize(
    ("effect", "truth", "prediction"),
    [
        ("hazard_ratio", FOLLOWED, proportional_hazards(SCORE)),
        ("odds_ratio", CASES, of_log_odds(SCORE)),
        ("difference", RegressionOutcome(FOLLOWED.time), RegressionPrediction(SCORE)),
    ],
)
def test_adjusted_effects_equal_r(effect, truth, prediction):
    covariates = COHORT[["age", "stage"]].assign(constant=1.0, blank=np.nan)
    table = adjusted_table(truth, prediction, covariates, {"stage": "II"})
    assert table["term"].tolist()[1:] == ["age", "stage=I vs II", "stage=III vs II", "(whole score)"]
    assert set(table["effect"]) == {effect} and set(table["samples"]) == {146}
    np.testing.assert_allclose(table[ESTIMATE], FROM_R.loc[effect], rtol=1e-4)


def test_the_paired_interval_of_aurocs_agrees_with_delong_in_proc():
    table = comparison_table(CohortScorer(CASES, of_log_odds(SCORE)), of_log_odds(COHORT["clinical"].to_numpy()))
    found, expected = table.set_index("metric").loc["auroc"], FROM_R.loc["auroc_gain"]
    assert found["difference"] == pytest.approx(expected["value"])
    assert [found["ci_low"], found["ci_high"]] == pytest.approx(expected[1:].tolist(), abs=0.004)
