"""native/panel."""

import numpy as np
import pytest
from harness_worker import Classes
from sklearn.linear_model import LogisticRegression

from tests.plugins.native_direct import KINDS, draw, effects, numbers, train


def panel(x, y, **keywords):
    return train(x, y, learner="panel", **keywords)


def shared_signal(rng, samples, genes=300):
    signal = rng.normal(size=samples)
    return rng.normal(size=(samples, genes)) + signal[:, None] * rng.normal(0, 0.4, genes), signal


@pytest.mark.parametrize("kind", KINDS)
def test_it_finds_three_causes_and_their_effects_beside_a_covariate(kind):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 150))
    model = panel(x, draw(kind, x[:, 3] - x[:, 40] + x[:, 77] + x[:, -1], rng), covariates=1)
    assert model.genes == (3, 40, 77)
    assert effects(model)[[3, 40, 77, -1]] == pytest.approx([1, -1, 1, 1], abs=0.35)
    assert np.count_nonzero(effects(model)) == 4


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [1, 2, 7, 30])
def test_a_size_is_kept_and_weights_sum_to_zero_in_each_relative_assay(kind, size):
    rng = np.random.default_rng(1)
    x, signal = shared_signal(rng, 60, genes=90)
    assays = np.arange(90) // 30
    model = panel(x * (1 + assays), draw(kind, 2 * signal, rng), size=size, assays=assays, relative=assays < 2)
    assert len(model.genes) == size
    if size > 1:
        assert model.coefficients @ (assays[:, None] == [0, 1]) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("relative", [False, True])
def test_sex_takes_at_most_three_genes_even_if_all_markers_rise_together(relative):
    rng, male = np.random.default_rng(2), np.arange(70) % 2
    x = rng.normal(0, 0.5, size=(70, 2000))
    x[:, :10] += 6 * male[:, None]
    y = Classes(("female", "male"), male)
    model = panel(x[:50], y.take(np.arange(50)), relative=np.full(2000, relative))
    assert len(model.genes) <= 3
    assert numbers(model, x[50:], y)[:, 1] == pytest.approx(male[50:], abs=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_noise_mostly_gives_no_gene_and_the_baseline(kind):
    rng, empty = np.random.default_rng(3), 0
    for _ in range(10):
        x, y = rng.normal(size=(60, 200)), draw(kind, np.zeros(60), rng)
        if not (model := panel(x, y)).genes:
            empty += 1
            assert numbers(model, x, y) == pytest.approx(numbers(train(0 * x[:, :1], y, learner="glm"), x[:, :1], y))
    assert empty >= 5


def test_probabilities_are_calibrated_on_new_samples():
    rng, logits, codes = np.random.default_rng(4), [], []
    for _ in range(10):
        x, signal = shared_signal(rng, 600)
        y = draw("two classes", 2 * signal - 1, rng)
        probabilities = numbers(panel(x[:100], y.take(np.arange(100)), size=10), x[100:], y)
        logits.append(np.log(probabilities[:, 1:] / probabilities[:, :1]))
        codes.append(y.codes[100:])
    calibration = LogisticRegression(C=np.inf).fit(np.concatenate(logits), np.concatenate(codes))
    assert [calibration.coef_[0, 0], calibration.intercept_[0]] == pytest.approx([1, 0], abs=0.2)


def test_many_covariates_are_no_genes_of_the_panel():
    rng = np.random.default_rng(5)
    x, signal = shared_signal(rng, 80)
    model = panel(np.c_[x, rng.normal(size=(80, 30))], draw("two classes", 3 * signal, rng), covariates=30, size=5)
    assert len(model.genes) == 5
    assert max(model.genes) < 300


def test_a_size_beyond_the_genes_takes_those_that_vary():
    rng = np.random.default_rng(6)
    x, signal = shared_signal(rng, 50, genes=4)
    assert panel(np.c_[x, np.ones(50)], draw("regression", signal, rng), size=10).genes == (0, 1, 2, 3)
