"""The statistics under a known truth. With `-m slow -s`, these print the figures in docs/statistics.md."""

import numpy as np
import pytest
from scipy import stats

from harness.engine.planning.resampling import Resampler
from harness.evaluation.permutation import permuted
from harness.outcomes.classes.outcome import ClassOutcome
from harness.results.comparisons import comparison_table
from harness.results.intervals import corrected_estimate
from harness.results.winner import winner_table
from tests.results.simulation import contest_of, linear_prediction, noise, simulated_task, two_classes

SAMPLES = 80


def sizes(quick, full):
    return pytest.mark.parametrize("repeats", [quick, pytest.param(full, marks=pytest.mark.slow)])


def subsets_of_one_matrix(random):
    genes = random.normal(size=(SAMPLES, 200))
    return {f"noise/{number}": genes[:, random.permutation(200)[:50]] for number in range(30)}


def unrelated_matrices(random):
    return noise(random, 30, SAMPLES, 50)


def untrained_scores(random):
    return {f"noise/{number}": random.normal(size=SAMPLES) for number in range(30)}


# A trained model has seen the samples that a draw leaves out, and so keeps a part of its luck.
@sizes(4, 100)
@pytest.mark.parametrize(
    ("models", "kept"), [(untrained_scores, 0), (subsets_of_one_matrix, 0.05), (unrelated_matrices, 0.05)]
)
def test_the_best_of_30_models_on_noise_is_corrected_towards_chance(models, kept, repeats):
    rows = []
    for seed in range(repeats):
        task = simulated_task(two_classes(SAMPLES), {"main": (20, models(np.random.RandomState(seed)))}, seed=seed)
        standings = contest_of(task)
        winner = winner_table(task, standings).iloc[0]
        paired = comparison_table(task, standings, "baseline").query("against == 'baseline'").set_index("algorithm")
        passes = paired["p_holm"].get(winner["algorithm"], 1) < 0.05
        above, below = winner["ci_low"] > 0.5, winner["ci_high"] < 0.5
        rows.append((winner["apparent"], winner["corrected"], above or below, passes, passes and above))
    apparent, corrected, missed, passed, claimed = np.mean(rows, axis=0)
    print(f"\n{models.__name__}: {apparent=:.3f} {corrected=:.3f} {missed=:.0%} {passed=:.0%} {claimed=:.0%}")
    assert apparent > 0.6 and corrected < apparent - 0.06
    assert corrected == pytest.approx(0.5 + kept, abs=0.15 / repeats**0.5)
    assert missed <= 0.05 and claimed <= 0.05


@sizes(20, 500)
def test_the_corrected_test_has_few_false_positives_where_the_plain_one_has_many(repeats):
    outcome, found = two_classes(SAMPLES), {}
    for seed in range(repeats):
        features = noise(np.random.RandomState(seed), 4, SAMPLES)
        for name in list(features)[2:]:
            features[name] += 0.25 * outcome.codes[:, None]
        task = simulated_task(outcome, {"main": (50, features)}, seed=seed)
        baseline, *scores = (model.scores("auroc") for model in task.models.values())
        nulls = {"noise - baseline": scores[0] - baseline, "noise - noise": scores[0] - scores[1]}
        for name, gaps in (nulls | {"signal - equal signal": scores[2] - scores[3]}).items():
            for splits in (5, 10, 50):
                p_values = (
                    corrected_estimate(gaps[:splits], task.test_to_train(splits)),
                    corrected_estimate(gaps[:splits], 0),
                )
                found.setdefault((name, splits), []).append([estimate.p_value < 0.05 for estimate in p_values])
    rates = {case: np.mean(rejected, axis=0) for case, rejected in found.items()}
    for case, (corrected, plain) in rates.items():
        print(f"\n{case}: {corrected=:.1%} {plain=:.1%}", end="")
    corrected, plain = np.mean(list(rates.values()), axis=0)
    assert corrected < 0.13 and plain > 0.35


def mean_auroc(features, outcome, groups):
    resampler = Resampler(outcome, groups, None, 1, 2 / 3, None)
    folds = [resampler.outer(split) for split in (1, 2)]
    predictions = [linear_prediction(features, outcome, fold, None) for fold in folds]
    return np.mean([outcome.take(f.test).score("auroc", p) for f, p in zip(folds, predictions, strict=True)])


def permutation_p(features, outcome, groups, shuffled_by, seed):
    shuffles = (permuted(outcome, shuffled_by, 100 * seed + number) for number in range(19))
    null = [mean_auroc(features, shuffle, groups) for shuffle in shuffles]
    return (1 + np.sum(np.array(null) >= mean_auroc(features, outcome, groups))) / 20


def patients(random, mixed):
    """16 patients with 2 to 6 samples that look alike. Outcomes cluster in patients, whatever the features."""
    groups = np.repeat(np.arange(16), np.resize([2, 4, 4, 6], 16))
    features = random.normal(size=(16, 10))[groups] + 0.2 * random.normal(size=(len(groups), 10))
    codes = random.permutation(np.arange(16) % 2)[groups]
    if mixed:
        codes ^= random.uniform(size=len(groups)) < 0.1
    return features, ClassOutcome(("a", "b"), codes, positive=1), groups


@sizes(8, 200)
@pytest.mark.parametrize("mixed", [False, True], ids=["one outcome a group", "mixed groups"])
def test_permutation_p_values_are_uniform_on_grouped_noise(mixed, repeats):
    cases = [patients(np.random.RandomState(seed), mixed) for seed in range(repeats)]
    p_values = np.array([permutation_p(*case, case[2], seed) for seed, case in enumerate(cases)])
    print(f"\n{mixed=}: {np.mean(p_values <= 0.05):.1%} false positives, mean p {p_values.mean():.3f}")
    assert stats.binomtest(int((p_values <= 0.05).sum()), repeats, 0.05, "greater").pvalue > 0.01
    assert abs(p_values.mean() - 0.525) < 3 * 0.29 / repeats**0.5


@pytest.mark.slow
def test_shuffling_single_samples_would_give_false_positives_on_grouped_noise():
    p_values = np.array(
        [permutation_p(*patients(np.random.RandomState(seed), False), None, seed) for seed in range(200)]
    )
    print(f"\nignoring groups: {np.mean(p_values <= 0.05):.1%} false positives")
    assert np.mean(p_values <= 0.05) > 0.1


@pytest.mark.parametrize("mixed", [False, True])
def test_a_perfect_classifier_of_grouped_samples_gets_the_smallest_p_value(mixed):
    features, outcome, groups = patients(np.random.RandomState(0), mixed)
    assert permutation_p(features + 10 * outcome.codes[:, None], outcome, groups, groups, 0) == 1 / 20
