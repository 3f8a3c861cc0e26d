from pathlib import Path

import numpy as np
import pytest

from harness.outcomes.classes.outcome import ClassOutcome
from harness.preprocessing.aligning import Align, Target, is_another_batch
from harness.preprocessing.batch_plan import plan_cohorts
from harness.preprocessing.combat import batch_effect, corrected
from tests.support import predictors

ORACLE = Path(__file__).with_name("oracle")


def classes(codes):
    return ClassOutcome(tuple("abcd"[: codes.max() + 1]), codes)


def cohort(sizes, seed, shifted=0.0, genes=200):
    """Each class raises ten genes of its own, and the platform moves every gene."""
    random, codes = np.random.RandomState(seed), np.repeat(np.arange(len(sizes)), sizes)
    values = random.normal(8, 1, (genes, len(codes))) + shifted * random.normal(size=(genes, 1))
    return values + 1.6 * (np.arange(genes)[:, None] // 10 == codes), codes


def named(name, samples):
    return np.full(samples, name, object)


def test_a_batchs_effect_equals_svas_combat():
    values, batches = np.loadtxt(ORACLE / "batches.tsv"), np.repeat([0, 1, 2], [8, 6, 4])
    parts = [values[:, batches == batch] for batch in range(3)]
    mean = values.mean(axis=1)
    sd = np.hstack([part - part.mean(axis=1, keepdims=True) for part in parts]).std(axis=1)
    sd[np.any([np.ptp(part, axis=1) == 0 for part in parts], axis=0)] = 0
    aligned = np.hstack([corrected(part, mean, *batch_effect(part, mean, sd)) for part in parts])
    np.testing.assert_allclose(aligned, np.loadtxt(ORACLE / "sva_combat.tsv"), atol=1e-3)


@pytest.mark.parametrize("size", [2, 4, 8, 12])
@pytest.mark.parametrize("effect", [0, 0.5, 3])
def test_aligned_noise_is_uncorrelated_with_that_of_its_batch(size, effect):
    """In a balanced batch, any such correlation gives a learner the class of a test sample."""
    random, batch = np.random.RandomState(size), np.arange(96) // size
    values = random.normal(size=(1500, 96)) + effect * random.normal(size=(1500, 96))[:, batch]
    data, held_out = predictors(values, batches=batch.astype(str).astype(object)), random.rand(96) < 1 / 3
    outcome = classes(np.arange(96) % 2).take(~held_out)
    state, train = Align().fit_and_apply(data.take(np.flatnonzero(~held_out)), outcome)
    test = Align().apply(state, data.take(np.flatnonzero(held_out)))
    products = (np.c_[test.values, train.values] - state["mean"][:, None]).T @ (train.values - state["mean"][:, None])
    same_batch = np.r_[batch[held_out], batch[~held_out]][:, None] == batch[~held_out]
    for rows, itself in (
        (slice(held_out.sum()), False),
        (slice(held_out.sum(), None), np.eye(len(outcome), dtype=bool)),
    ):
        mates, others = products[rows][same_batch[rows] ^ itself], products[rows][~same_batch[rows]]
        assert abs(mates.mean() - others.mean()) / 1500 < 0.02


@pytest.mark.parametrize("size", [4, 12])
def test_training_and_held_out_plates_both_lose_their_effect(size):
    random, plate = np.random.RandomState(0), np.arange(96) // size
    clean = random.normal(size=(300, 96))
    data = predictors(clean + 3 * random.normal(size=(300, 96))[:, plate], batches=plate.astype(str).astype(object))
    step = Align(new_batches=True)
    state, train = step.fit_and_apply(data.take(np.arange(72)), classes(np.arange(72) % 2))
    test = step.apply(state, data.take(np.arange(72, 96)))
    for aligned, expected in ((train.values, clean[:, :72]), (test.values, clean[:, 72:])):
        assert np.corrcoef((aligned - state["mean"][:, None]).ravel(), expected.ravel())[0, 1] > 0.75  # 0.3 as read


def test_one_gene_with_a_large_batch_effect_is_corrected_among_many_without():
    values, codes = cohort([30, 30], 0, genes=3000)
    site = np.arange(60) % 2
    values[-1] += 10 * site
    data = predictors(values, batches=site.astype(str).astype(object))
    aligned = Align().apply(Align().fit(data, classes(codes)), data).values
    assert abs(aligned[-1, site == 1].mean() - aligned[-1, site == 0].mean()) < 0.5


def test_only_a_batch_that_training_never_saw_is_aligned_from_its_own_samples():
    values, codes = cohort([20, 20], 0)
    state = Align().fit(predictors(values, batches=np.tile(["x", "y"], 20).astype(object)), classes(codes))
    new = cohort([5, 5], 1, shifted=2)[0]
    for batch, independent in (("x", True), ("new", False)):
        first, second = (
            Align().apply(state, predictors(given, batches=named(batch, 10))).values[:, :9]
            for given in (new, new + 50 * (np.arange(10) == 9))
        )
        assert np.array_equal(first, second) == independent


@pytest.mark.parametrize("sizes", [(34, 6), (20, 20), (6, 34), (30, 5, 15), (0, 25, 25), (4, 4, 30, 12)])
def test_the_class_mix_of_another_platform_is_found_without_its_outcomes(sizes):
    values, codes = cohort([30] * len(sizes), 0)
    target, (new, _) = Target.fit(values, classes(codes)), cohort(sizes, 1, shifted=3)
    new[np.random.RandomState(0).rand(*new.shape) < 0.05] = np.nan
    np.testing.assert_allclose(target.class_mix(2 * new), np.divide(sizes, sum(sizes)), atol=0.06)
    markers = np.nanmean(target.aligned(2 * new)[:10] - cohort(sizes, 1)[0][:10])
    assert abs(markers) < 0.2


def test_a_batch_is_trainings_only_if_its_values_bear_that_out():
    (first, codes), (second, _) = (cohort([30, 30], seed, shifted=1) for seed in (0, 1))
    data = predictors(np.c_[first[:, ::2], second[:, ::2]], batches=np.repeat(["1", "2"], 30).astype(object))
    state = Align().fit(data, classes(np.tile(codes[::2], 2)))

    def knows(name, values):
        return not is_another_batch(Align().evidence_against(state, name, values))

    for samples in (slice(1, None, 2), slice(1, 30, 2), slice(1, 2)):  # all, one class, one sample
        assert knows("1", first[:, samples])
        assert not knows("2", first[:, samples])
        assert not knows("1", cohort([30, 30], 2, shifted=1)[0][:, samples])
    assert not knows("3", first)


def test_cohorts_that_differ_only_in_their_class_mix_are_not_aligned_with_each_other():
    parts = [cohort([45, 5], 0), cohort([5, 45], 1), cohort([25, 25], 2, shifted=1)]
    values, outcome = np.hstack([part[0] for part in parts]), classes(np.hstack([part[1] for part in parts]))
    names = np.repeat(["a", "b", "c"], 50).astype(object)
    assert plan_cohorts(values, names, names, outcome).step.pooled == {"b": "a"}
    assert plan_cohorts(values[:, :100], names[:100], None, outcome.take(np.arange(100))).step is None
