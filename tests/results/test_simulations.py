"""The statistics under a known truth. With `-m slow -s`, these print the figures in docs/statistics.md."""

import itertools

import numpy as np
import pytest
from scipy import stats

from harness.outcomes import KINDS
from harness.results.intervals import paired_test
from harness.results.uncertainty import Uncertainty
from tests.results.simulation import (
    LEARNERS,
    features_of,
    judged_by,
    learner_of,
    made_up,
    predictor,
    simulated_task,
    statistics,
)

SIZES = (40, 80, 300)
FRESH = 300  # the patients on whom a winner's true score is measured


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def is_at_most(events, rate):
    """Whether the events are no more frequent than the rate, give or take the simulation's sampling error."""
    return stats.binomtest(int(np.sum(events)), np.size(events), rate, "greater").pvalue > 0.01


def winner_and_truth(kind, metric, samples, copies, strongest, seed):
    """The best of 30 models, from useless to `strongest`, and what its fits score on fresh patients."""
    random = np.random.default_rng([seed, samples, copies])
    outcome, cause = made_up(kind, random, samples // copies + FRESH)
    patient = np.arange(len(cause)).repeat(copies)
    outcome, studied, fresh = outcome.take(patient), np.arange(samples), np.arange(samples, len(patient), copies)
    names = [f"{learner}/{number}" for number in range(10) for learner in LEARNERS]
    strengths = np.linspace(0, strongest, len(names))
    features = {name: features_of(random, cause, size, 20, copies) for name, size in zip(names, strengths, strict=True)}
    groups = patient[studied] if copies > 1 else None
    task = simulated_task(outcome.take(studied), {"main": (20, features)}, metric, groups, seed=seed)
    winner, scores = statistics(task)[1].iloc[0], []
    for fold in list(task.folds.values())[:5]:
        truth = outcome.with_time_grid(fold.train).truth(fold.train, fresh)
        targets, as_prediction = predictor(truth)
        if (name := winner["algorithm"]) in features:
            prediction = as_prediction(learner_of(name)(features[name], fold.train, targets, fresh))
        else:
            prediction = truth.training.baseline(len(fresh))
        scores.append(truth.score(metric, prediction))
    return *winner[["apparent", "corrected", "ci_low", "ci_high"]], np.mean(scores)


@pytest.mark.parametrize(
    ("kind", "metric", "samples", "copies", "repeats"),
    [
        ("class", "auroc", 80, 2, 12),
        ("survival", "c_index", 80, 1, 6),
        *(
            slow(*scored, samples, copies, repeats)
            for *scored, counts in (("class", "auroc", (150, 100, 30)), ("survival", "c_index", (100, 60, 15)))
            for samples, repeats in zip(SIZES, counts, strict=True)
            for copies in (1, 2)
        ),
        slow("three classes", "auroc", 80, 1, 80),
        slow("rare class", "auprc", 80, 1, 30),
        slow("class", "accuracy", 80, 1, 30),
        slow("survival", "ibs", 80, 1, 30),
        slow("regression", "r2", 80, 1, 30),
        slow("regression", "spearman", 80, 1, 30),
    ],
)
def test_the_corrected_score_of_the_best_of_30_models_is_its_true_one(kind, metric, samples, copies, repeats):
    for strongest in (0, 0.35):
        runs = [winner_and_truth(kind, metric, samples, copies, strongest, seed) for seed in range(repeats)]
        apparent, corrected, low, high, truth = np.transpose(runs)
        bias, error, missed = np.mean(corrected - truth), stats.sem(corrected - truth), (truth < low) | (truth > high)
        print(
            f"\n{kind} {metric} {samples=} {copies=} {strongest=}: truth {truth.mean():.3f}, apparent "
            f"{np.mean(apparent - truth):+.3f}, corrected {bias:+.3f} +- {error:.3f}, missed {missed.mean():.1%}",
            end="",
        )
        if metric in ("auprc", "r2"):  # none is given, but for a baseline that wins with its 0
            assert not np.nan_to_num(corrected).any()
        else:
            assert abs(bias) < 0.015 + 2 * error
        assert is_at_most(missed, 0.05)


def estimates(kind, metric, samples, strength, splits, seed, folds=None, copies=1):
    """For each learner: its score, its interval, and its p-values against an equally good twin and the baseline."""
    random = np.random.default_rng([seed, samples])
    outcome, cause = made_up(kind, random, samples // copies)
    patient = np.arange(len(cause)).repeat(copies)
    features = {
        f"{learner}/{twin}": features_of(random, cause, strength, 100, copies) for twin in "ab" for learner in LEARNERS
    }
    groups = patient if copies > 1 else None
    task = simulated_task(outcome.take(patient), {"main": (splits, features)}, metric, groups, folds, seed)
    uncertainty, (baseline, *models) = Uncertainty(task), task.models.values()
    scores, bounds = uncertainty.scores(task.metric, models), uncertainty.bounds(task.metric)
    p_values = [
        paired_test(uncertainty.differences(task.metric, models, others), bounds, others[0] is baseline)[2]
        for others in (models[3:] + models[:3], [baseline] * 6)
    ]
    return scores.mean, *uncertainty.intervals(task.metric, models, scores), *p_values


def error_rates(repeats, *scenario, **design):
    """Errors x runs x learners: the interval misses the learner's true mean, and a test tells it from its twin."""
    runs = np.array([estimates(*scenario, seed, **design) for seed in range(repeats)])
    mean, low, high, twin, baseline = runs.transpose(1, 0, 2).reshape(5, -1, len(LEARNERS))
    truth = mean.mean(axis=0)
    errors = np.array([(truth < low) | (truth > high), twin < 0.05])
    found = {"truth": truth, "missed": errors[0], "twin": errors[1], "baseline": baseline < 0.05}
    shown = {name: np.atleast_2d(values).mean(axis=0).round(3).tolist() for name, values in found.items()}
    print(f"\n{scenario} {design}: {shown}", end="")
    return errors


@pytest.mark.parametrize("full", [False, slow(True)])
def test_intervals_and_paired_tests_hold_their_level(full):
    scenarios = itertools.product(SIZES, (0, 0.33, 0.6), (10, 50)) if full else [(80, 0, 10), (80, 0.33, 10)]
    errors = [error_rates(200 if full else 40, "class", "auroc", *scenario) for scenario in scenarios]
    assert np.mean(errors) <= 0.06
    assert all(is_at_most(events, 0.09) for scenario in errors for kind in scenario for events in kind.T)


@pytest.mark.slow
@pytest.mark.parametrize("splits", [10, 50])
def test_the_hardest_scenario_holds_its_level(splits):
    """Whether a ranker finds a weak signal is up to the training samples. 200 runs cannot tell 7% from 10%."""
    assert error_rates(800, "class", "auroc", 80, 0.33, splits).mean(axis=1).max() <= 0.09


@pytest.mark.slow
@pytest.mark.parametrize("strength", [0, 0.33])
@pytest.mark.parametrize(
    ("kind", "metric", "splits", "design"),
    [
        ("class", "auroc", 5, {"folds": 5}),
        ("class", "auroc", 10, {"copies": 2}),
        ("rare class", "f1", 10, {}),
        ("three classes", "balanced_accuracy", 10, {}),
        ("class", "brier", 10, {}),
        ("survival", "c_index", 10, {}),
        ("survival", "ibs", 10, {}),
        ("regression", "rmse", 10, {}),
    ],
)
def test_other_metrics_and_designs_hold_their_level(kind, metric, splits, design, strength):
    errors = error_rates(200, kind, metric, 80, strength, splits, **design)
    assert all(is_at_most(events, 0.09) for kind in errors for events in kind.T)


@pytest.mark.parametrize(("splits", "repeats"), [(20, 60), slow(10, 1000), slow(50, 500)])
def test_an_auroc_of_070_in_80_samples_is_usually_found(splits, repeats):
    rows = []
    for seed in range(repeats):
        random = np.random.default_rng(seed)
        outcome, cause = made_up("class", random, 80)
        features = {"linear": features_of(random, cause, 0.341, 100)}
        rows.append(statistics(simulated_task(outcome, {"main": (splits, features)}, seed=seed))[1].iloc[0])
    score, missed = np.mean([row["apparent"] for row in rows]), [row["beats_baseline"] != "yes" for row in rows]
    print(f"\n{splits=}: AUROC {score:.3f}, power {1 - np.mean(missed):.3f}", end="")
    assert score == pytest.approx(0.7, abs=0.02) and is_at_most(missed, 0.35)


DESIGNS = {  # for 48 samples: the splits, and how they are made
    "Monte Carlo": (10, {}),
    "k-fold": (6, {"folds": 6}),
    "leave one out": (48, {"folds": 48}),
    "groups": (10, {"groups": np.arange(48) // 3}),
    "cohorts": (4, {"cohorts": np.array(list("wxyz"), dtype=object).repeat(12)}),
}


@pytest.mark.parametrize("repeats", [2, slow(40)])
@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("kind", ["rare class", "survival", "regression", slow("class")])
def test_no_metric_or_design_claims_wins_on_noise(kind, design, repeats):
    (splits, how), claims = DESIGNS[design], {}
    copies = 3 if "groups" in how else 1
    for seed in range(repeats):
        random = np.random.default_rng(seed)
        outcome, cause = made_up(kind, random, 48 // copies)
        # One learner alone has no correction for multiplicity to hide behind.
        features = {name: features_of(random, cause, 0, 20, copies) for name in list(LEARNERS)[: 1 + seed % 2 * 2]}
        outcome = outcome.take(np.arange(48) // copies)
        task = simulated_task(outcome, {"main": (splits, features)}, seed=seed, **how)
        for metric in KINDS[outcome.kind].outcome.metrics:
            winner = statistics(judged_by(task, metric))[1]
            claims.setdefault(metric, []).append((winner["beats_baseline"] == "yes").any())
    rates = [np.mean(events) for events in claims.values()]
    print(f"\n{kind}, {design}: {np.mean(rates):.1%} over the metrics, at most {max(rates):.1%} with any", end="")
    assert all(is_at_most(events, 0.05) for events in claims.values())
