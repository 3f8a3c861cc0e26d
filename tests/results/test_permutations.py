"""Shuffles of grouped outcomes. With `-m slow -s`, these print the figures in docs/statistics.md."""

import numpy as np
import pytest
from scipy import stats

from harness.evaluation.permutation import permuted
from harness.outcomes.classes.outcome import ClassOutcome
from tests.results.simulation import simulated_task


def mean_auroc(features, outcome, groups):
    *_, model = simulated_task(outcome, {"main": (2, {"linear": features})}, groups=groups).models.values()
    return model.scores("auroc").mean()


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


@pytest.mark.parametrize("repeats", [8, pytest.param(200, marks=pytest.mark.slow)])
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
