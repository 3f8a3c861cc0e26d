from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from harness.digests import derive_seed
from harness.outcomes import METRICS
from harness.outcomes.regression.outcome import RegressionOutcome
from harness.results import winner
from harness.results.comparisons import comparison_table
from harness.results.winner import drawn_counts, winner_table
from tests.results.simulation import contest_of, noise, simulated_task, survival, two_classes

OUTCOME = two_classes(60)


@pytest.fixture
def random():
    return np.random.RandomState(0)


def informative(random, strength):
    return random.normal(size=(60, 5)) + strength * OUTCOME.codes[:, None]


def best(task):
    return winner_table(task, contest_of(task)).iloc[0]


def model_named(task, algorithm):
    return next(model for model in task.models.values() if model.model.algorithm == algorithm)


def test_the_correction_matches_a_plain_loop_over_scikit_learn(random, monkeypatch):
    monkeypatch.setattr(winner, "DRAWS", 100)
    task = simulated_task(OUTCOME, {"main": (2, {f"m/{number}": informative(random, 0.4) for number in range(3)})})
    counts = drawn_counts(60, None, derive_seed(1, "bootstrap"))

    def auroc(model, weights):
        tests = ((model.prediction(split).probabilities[:, 1], fold.test) for split, fold in task.folds.items())
        weighed = [(OUTCOME.codes[rows], chance, weights[rows]) for chance, rows in tests]
        return np.mean(
            [roc_auc_score(y, p, sample_weight=w) for y, p, w in weighed if w[y == 0].any() and w[y == 1].any()]
        )

    models = list(task.models.values())
    scores = [auroc(max(models, key=lambda model: auroc(model, drawn)), 1.0 * (drawn == 0)) for drawn in counts.T]
    assert best(task)["corrected"] == pytest.approx(np.mean(scores), abs=0.015)
    assert best(task)["corrected"] < best(task)["apparent"] - 0.015


@pytest.mark.parametrize("metric", ["auroc", "auprc", "mcc", "log_loss"])
def test_a_model_without_a_rival_keeps_its_score_even_on_small_test_sets(random, metric):
    found = best(simulated_task(OUTCOME, {"main": (10, {"m/good": informative(random, 1.3)})}, metric, folds=10))
    assert found["corrected"] == pytest.approx(found["apparent"], abs=0.01)
    assert found["ci_low"] <= found["corrected"] <= found["ci_high"]


@pytest.mark.parametrize(
    "metric", [m for m in METRICS.values() if m.name not in RegressionOutcome.metrics], ids=list(METRICS)
)
def test_every_metric_is_corrected_towards_the_worse_and_stays_in_range(random, metric):
    outcome = OUTCOME if metric.name in OUTCOME.metrics else survival(random, 60)
    found = best(simulated_task(outcome, {"main": (3, noise(random, 8, 60, 3))}, metric.name))
    assert metric.sign * found["corrected"] <= metric.sign * found["apparent"] + 1e-12
    assert metric.low <= found["ci_low"] <= found["corrected"] <= found["ci_high"] <= metric.high


def test_groups_are_drawn_whole():
    groups = np.array(["b", "a", "b", "c", "a", "b"], dtype=object)
    counts = drawn_counts(6, groups, 1)
    assert (counts[0] == counts[2]).all() and (counts[0] == counts[5]).all() and (counts[1] == counts[4]).all()
    assert (counts[[0, 1, 3]].sum(axis=0) == 3).all()


def test_copies_of_a_patient_do_not_narrow_the_interval(random):
    rows = np.repeat(np.arange(60), 4)
    task = simulated_task(OUTCOME.take(rows), {"main": (10, {"m/a": informative(random, 0.6)[rows]})}, groups=rows)
    by_group = best(task)
    task.plan = replace(task.plan, resampler=replace(task.plan.resampler, groups=None))
    by_sample = best(task)
    assert by_group["ci_high"] - by_group["ci_low"] > 1.7 * (by_sample["ci_high"] - by_sample["ci_low"])


def test_the_order_of_the_models_decides_nothing(random):
    features = {f"m/{number}": informative(random, 1.5) for number in range(5)}  # perfect in many draws, and so tied
    forward, backward = (
        simulated_task(OUTCOME, {"main": (3, own)}) for own in (features, dict(reversed(features.items())))
    )
    pd.testing.assert_series_equal(best(forward)[4:], best(backward)[4:])


def test_a_model_with_a_failed_split_cannot_win(random):
    task = simulated_task(
        OUTCOME, {"main": (5, {"m/strong": informative(random, 2), "m/weak": informative(random, 0.6)})}
    )
    strong = model_named(task, "m/strong")
    del strong.packed[3]
    strong.failed = 1
    assert best(task)[["algorithm", "candidates"]].tolist() == ["m/weak", 2]
    row = comparison_table(task, contest_of(task), "baseline").query("algorithm == 'm/strong'").iloc[0]
    assert row[["splits", "failed"]].tolist() == [4, 1]


def test_analyses_compete_on_the_splits_that_they_share(random):
    first, second = {"m/a": informative(random, 0.5)}, {"m/b": informative(random, 0.5)}
    uneven = simulated_task(OUTCOME, {"long": (12, first), "short": (3, second)})
    even = simulated_task(OUTCOME, {"long": (3, first), "short": (3, second)})
    pd.testing.assert_series_equal(best(uneven), best(even))


def test_no_model_wins_where_the_metric_is_undefined(random):
    task = simulated_task(OUTCOME, {"main": (60, {"m/a": informative(random, 1)})}, folds=60)
    assert winner_table(task, contest_of(task)).empty


def test_comparisons_use_the_corrected_t_statistic_on_shared_splits(random):
    genes = {"m/a": informative(random, 1.2), "m/b": informative(random, 0.4), "m/c": informative(random, 0.3)}
    task = simulated_task(OUTCOME, {"genes": (12, genes), "clinical": (6, {"m/age": informative(random, 0.2)})})
    table = comparison_table(task, contest_of(task), "m/b")
    assert table.groupby("against")["other_algorithm"].agg(lambda others: (*set(others), len(others))).to_dict() == {
        "baseline": ("baseline", 4),
        "control": ("m/b", 3),
        "best": ("m/a", 4),
        "clinical": ("m/age", 3),
    }
    row = table.query("against == 'clinical' and algorithm == 'm/a'").iloc[0]
    gaps = model_named(task, "m/a").scores("auroc")[:6] - model_named(task, "m/age").scores("auroc")
    error = np.sqrt((1 / 6 + 20 / 40) * gaps.var(ddof=1))
    expected = [gaps.mean(), *stats.t.interval(0.95, 5, gaps.mean(), error), 2 * stats.t.sf(gaps.mean() / error, 5)]
    assert row[["difference", "ci_low", "ci_high", "p_value"]].tolist() == pytest.approx(expected)
    assert row["p_holm"] == pytest.approx(3 * row["p_value"])


def test_a_model_does_not_differ_from_its_copy(random):
    features = informative(random, 1)
    task = simulated_task(OUTCOME, {"main": (4, {"m/a": features, "m/copy": features})})
    row = comparison_table(task, contest_of(task), "m/a").query("against == 'control'").iloc[0]
    assert row[["difference", "p_value"]].tolist() == [0, 1]


@pytest.mark.parametrize(("splits", "gap", "differs"), [(2, 0.1, False), (5, 0.5, True)])
def test_splits_that_agree_exactly_are_not_taken_for_certainty(splits, gap, differs, random):
    task = simulated_task(OUTCOME, {"main": (splits, {"m/a": informative(random, 1)})})
    model_named(task, "m/a").scores("auroc")[:] = 0.5 + gap
    row = comparison_table(task, contest_of(task), "baseline").query("against == 'baseline'").iloc[0]
    assert row["p_value"] > 0
    assert (row["p_value"] < 0.05) == (row["ci_low"] > 0) == differs
