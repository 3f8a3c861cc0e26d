from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from harness.outcomes import KINDS
from harness.outcomes.classes.outcome import ClassOutcome
from harness.results import nested
from harness.results.intervals import Bounds, Estimate, paired_test
from harness.results.scores import cohort_table, summary_table
from harness.results.uncertainty import Uncertainty
from tests.results.simulation import judged_by, made_up, noise, simulated_task, statistics, two_classes

OUTCOME = two_classes(60)


@pytest.fixture
def random():
    return np.random.RandomState(0)


def informative(random, strength):
    return random.normal(size=(60, 5)) + strength * OUTCOME.codes[:, None]


def best(task):
    return statistics(task)[1].iloc[0]


def model_named(task, algorithm):
    return next(model for model in task.models.values() if model.model.algorithm == algorithm)


def summary_row(task, algorithm):
    rows = summary_table(Uncertainty(task)).set_index(["algorithm", "metric"])
    return rows.loc[algorithm, task.metric.name]


def test_the_correction_equals_picking_without_each_sample_in_a_plain_loop(random):
    task = simulated_task(OUTCOME, {"main": (10, {f"m/{one}": informative(random, 0.6) for one in range(4)})}, "brier")
    errors = np.full((4, 10, 60), np.nan)
    for row, model in enumerate(list(task.models.values())[1:]):
        for split, fold in task.folds.items():
            chance = model.prediction(split).probabilities[:, 1]
            errors[row, split - 1, fold.test] = (chance - OUTCOME.codes[fold.test]) ** 2
    credited = []
    for sample in range(60):
        testing = errors[:, ~np.isnan(errors[0, :, sample])]
        pick = np.nansum(np.delete(testing, sample, axis=2), axis=(1, 2)).argmin()
        credited += list(testing[pick, :, sample])
    assert best(task)["apparent"] < best(task)["corrected"] == pytest.approx(np.mean(credited))


@pytest.mark.parametrize("metric", ["auroc", "auprc", "mcc", "log_loss"])
def test_one_learner_keeps_the_score_and_interval_of_the_summary(random, metric):
    task = simulated_task(OUTCOME, {"main": (10, {"m/good": informative(random, 0.8)})}, metric, folds=10)
    expected = summary_row(task, "m/good")[["mean", "ci_low", "ci_high"]].tolist()
    assert best(task)[["corrected", "ci_low", "ci_high"]].tolist() == pytest.approx(expected)


def test_a_clear_winner_keeps_its_score_and_beats_the_baseline(random):
    found = best(simulated_task(OUTCOME, {"main": (10, {"m/good": informative(random, 2), **noise(random, 5, 60)})}))
    assert found["corrected"] == pytest.approx(found["apparent"]) and found["beats_baseline"] == "yes"


@pytest.mark.parametrize("kind", KINDS)
def test_every_metric_is_corrected_towards_the_worse_and_stays_in_range(random, kind):
    outcome = made_up(kind, random, 60)[0]
    task = simulated_task(outcome, {"main": (10, noise(random, 8, 60, 3))})
    for metric in outcome.metrics.values():
        found = best(judged_by(task, metric.name))
        if metric.correctable_as and found["algorithm"] != "baseline":
            assert np.isnan(found["corrected"]) and f"--metric {metric.correctable_as}" in found["corrected_note"]
            continue
        assert metric.sign * found["corrected"] <= metric.sign * found["apparent"] + 1e-12
        assert metric.low <= found["ci_low"] <= found["corrected"] <= found["ci_high"] <= metric.high


@pytest.mark.parametrize(
    ("splits", "design", "advice"),
    [(5, {"folds": 5}, "--iterations"), (3, {"cohorts": np.array(list("xyz"), object).repeat(20)}, "--combine")],
)
def test_a_design_that_allows_no_sound_correction_gets_advice_instead(random, splits, design, advice):
    found = best(simulated_task(OUTCOME, {"main": (splits, noise(random, 8, 60))}, **design))
    assert np.isnan(found["corrected"]) and advice in found["corrected_note"]
    assert found["ci_low"] < 0.5 < found["apparent"] < found["ci_high"]


def test_blocks_of_a_large_task_are_never_trained_on_where_they_are_tested(random):
    tests = [random.permutation(3000)[:1000] for _ in range(20)]
    block, count = nested._blocks(tests, np.arange(3000))
    assert 5 < count < 20
    for test in tests[:count]:
        assert len(set(block[test])) <= 128 and set(block[test]).isdisjoint(np.delete(block, test))


def test_copies_of_a_patient_do_not_narrow_the_interval(random):
    rows, features = np.repeat(np.arange(60), 4), informative(random, 0.6)
    alone = best(simulated_task(OUTCOME, {"main": (20, {"m/a": features})}))
    copied = best(simulated_task(OUTCOME.take(rows), {"main": (20, {"m/a": features[rows]})}, groups=rows))
    assert copied["ci_high"] - copied["ci_low"] == pytest.approx(alone["ci_high"] - alone["ci_low"], rel=0.2)


def test_the_order_of_the_models_decides_nothing(random):
    features = {f"m/{number}": informative(random, 1.2) for number in range(5)}
    forward, backward = (
        simulated_task(OUTCOME, {"main": (10, own)}) for own in (features, dict(reversed(features.items())))
    )
    pd.testing.assert_series_equal(best(forward), best(backward))


def test_a_model_with_a_failed_split_cannot_win(random):
    features = {"m/strong": informative(random, 2), "m/weak": informative(random, 0.6)}
    task = simulated_task(OUTCOME, {"main": (5, features)})
    strong = model_named(task, "m/strong")
    del strong.packed[3]
    strong.failed = 1
    assert best(task)[["algorithm", "candidates"]].tolist() == ["m/weak", 2]
    assert statistics(task)[0].query("algorithm == 'm/strong'").iloc[0][["splits", "failed"]].tolist() == [4, 1]


def test_analyses_compete_on_the_splits_that_they_share(random):
    first, second = {"m/a": informative(random, 0.5)}, {"m/b": informative(random, 0.5)}
    uneven = simulated_task(OUTCOME, {"long": (20, first), "short": (8, second)})
    even = simulated_task(OUTCOME, {"long": (8, first), "short": (8, second)})
    pd.testing.assert_series_equal(best(uneven).drop("beats_baseline"), best(even).drop("beats_baseline"))


def test_a_comparison_follows_its_formula_on_the_shared_splits(random):
    genes = {"m/a": informative(random, 1.2), "m/b": informative(random, 0.4), "m/c": informative(random, 0.3)}
    task = simulated_task(OUTCOME, {"genes": (12, genes), "clinical": (4, {"m/age": informative(random, 0.2)})})
    table = statistics(task, "m/b")[0]
    assert table.groupby("against")["other_algorithm"].agg(lambda others: (*set(others), len(others))).to_dict() == {
        "baseline": ("baseline", 4),
        "control": ("m/b", 3),
        "best": ("m/a", 4),
        "clinical": ("m/age", 3),
    }

    def aurocs(name, without):
        scores = []
        for split in range(1, 5):
            test, chance = task.folds[split].test, model_named(task, name).prediction(split).probabilities[:, 1]
            codes, chance = OUTCOME.codes[test][test != without], chance[test != without]
            pairs_in_order = stats.mannwhitneyu(chance[codes == 1], chance[codes == 0], method="asymptotic")[0]
            scores.append(pairs_in_order / np.prod(np.bincount(codes)))
        return scores

    whole = np.array([aurocs(name, None) for name in ("m/a", "m/age")])
    left_out = np.array([[np.mean(aurocs(name, row)) for row in range(60)] for name in ("m/a", "m/age")])
    tested, trained = 60 * left_out.var(axis=1).sum(), whole.var(axis=1, ddof=1).sum() * 20 / 40
    dof, gap = (tested + trained) ** 2 / (tested**2 / 59 + trained**2 / 3), np.mean(whole[0] - whole[1])
    error = np.sqrt(60 * np.var(left_out[0] - left_out[1]) * max(2, (tested + trained) / tested))
    expected = [gap, *stats.t.interval(0.95, dof, gap, error), 2 * stats.t.sf(gap / error, dof)]
    row = table.query("against == 'clinical' and algorithm == 'm/a'").iloc[0]
    assert row[["difference", "ci_low", "ci_high", "p_value"]].tolist() == pytest.approx(expected)
    assert row["p_value"] < row["p_adjusted"] < row["p_holm"] == pytest.approx(3 * row["p_value"])


def test_a_model_does_not_differ_from_its_copy(random):
    features = informative(random, 1)
    task = simulated_task(OUTCOME, {"main": (4, {"m/a": features, "m/copy": features})})
    row = statistics(task, "m/a")[0].query("against == 'control'").iloc[0]
    assert row[["difference", "p_value", "verdict"]].tolist() == [0, 1, "not shown"]


@pytest.mark.parametrize(("samples", "beats"), [(6, "not shown"), (20, "yes")])
def test_a_perfect_score_is_not_taken_for_certainty(samples, beats):
    outcome = two_classes(samples)
    task = simulated_task(outcome, {"main": (10, {"m/a": outcome.codes[:, None] * 1.0})})
    found, lead = best(task), statistics(task)[0].query("against == 'baseline'").iloc[0]
    assert lead["ci_low"] < lead["difference"] == lead["ci_high"] == 0.5
    wilson = stats.binomtest(samples // 2, samples // 2).proportion_ci(method="wilson")
    assert found[["ci_low", "ci_high"]].tolist() == pytest.approx(list(wilson)) and found["beats_baseline"] == beats


@pytest.mark.parametrize("metric", ["f1", "recall", "ppv"])
def test_guesses_outscore_the_baseline_but_do_not_beat_it(random, metric):
    outcome = made_up("rare class", random, 400)[0]
    comparisons, winner = statistics(simulated_task(outcome, {"main": (10, noise(random, 1, 400, 400))}, metric))
    assert comparisons.iloc[0]["ci_low"] > 0 and comparisons.iloc[0]["p_value"] > 0.05
    assert winner["beats_baseline"].item() == "not shown"


def test_leave_one_out_makes_no_claim_and_says_why(random):
    found = best(simulated_task(OUTCOME, {"main": (60, noise(random, 1, 60))}, "accuracy", folds=60))
    assert found["baseline"] == 0 and found["beats_baseline"] == "not tested" and "--folds" in found["baseline_note"]


def test_a_cohort_that_differs_is_shown_and_widens_the_interval(random):
    outcome, cohorts = two_classes(800), np.array(list("wxyz"), dtype=object).repeat(200)
    features = random.normal(size=(800, 5)) + (outcome.codes * (cohorts != "z"))[:, None]
    task = simulated_task(outcome, {"main": (4, {"m/a": features})}, cohorts=cohorts)
    rows = cohort_table(Uncertainty(task)).query("algorithm == 'm/a' and metric == 'auroc'").set_index("cohort")
    chance = model_named(task, "m/a").prediction(4).probabilities[:, 1]
    assert rows.loc["z", "value"] == pytest.approx(roc_auc_score(outcome.codes[600:], chance))
    assert rows.loc["z", "ci_low"] < 0.5 < rows.loc["z", "ci_high"] < rows.loc["w", "ci_low"]
    between = stats.t.interval(0.95, 3, rows["value"].mean(), stats.sem(rows["value"]))
    assert between[0] - 0.02 < best(task)["ci_low"] < between[0]


def test_thirty_small_classes_that_are_told_apart_beat_the_baseline():
    outcome = ClassOutcome(tuple(f"c{code:02}" for code in range(30)), np.arange(150) % 30)
    found = best(simulated_task(outcome, {"main": (10, {"m/a": outcome.indicators * 1.0})}))
    assert found["apparent"] == 1 and found["ci_low"] > 0.95 and found["beats_baseline"] == "yes"


def test_the_binomial_floor_hides_no_small_lead_between_learners():
    """With 50 samples a class, a binomial count could not show a difference under 0.07."""
    lead = Estimate(*np.array([[0.03], [0.01], [60], [50]]), influence=np.zeros((1, 1)))
    assert paired_test(lead, Bounds(0, 1, effective_size=50))[2] == pytest.approx(2 * stats.t.sf(3, 60))
    assert paired_test(lead, Bounds(0, 1, effective_size=50), with_baseline=True)[2] > 0.05
    assert paired_test(replace(lead, standard_error=np.zeros(1)), Bounds(0, 1, effective_size=3))[2] > 0.05


@pytest.mark.parametrize(
    ("blend", "rival", "expected"),
    [(1.0, 0.3, "native/blend: scored best"), (1.0, 1.1, "native/blend: not beaten"), (0, 2, "m/a: beats the blend")],
)
def test_the_blend_is_recommended_unless_another_is_shown_to_be_better(random, blend, rival, expected):
    shared = informative(random, 0)
    features = {
        name: shared + strength * OUTCOME.codes[:, None] for name, strength in (("native/blend", blend), ("m/a", rival))
    }
    features["m/a"] += random.normal(0, 0.2, shared.shape)
    found = best(simulated_task(OUTCOME, {"main": (10, features)}))
    assert found["algorithm"] == ("m/a" if rival > blend else "native/blend")
    assert f"{found['recommended_algorithm']}: {found['recommended_because']}" == expected
