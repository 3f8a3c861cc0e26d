"""native/blend on several assays."""

from dataclasses import replace

import numpy as np
import pytest

from tests.plugins.native_direct import KINDS, draw, effects, make_fit, train, worker

ASSAYS = np.repeat([0, 1], [40, 3000])


def two_assays(rng):
    """A small assay with a faint signal in every feature, and a large one with a signal of its own in another unit."""
    small, large = rng.normal(size=(2, 400, 1))
    x = np.c_[rng.normal(size=(400, 40)) + small / 2, 100 * (rng.normal(size=(400, 3000)) + large / 6)]
    return x, small[:, 0], large[:, 0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_large_idle_assay_does_not_drown_a_small_one(kind):
    rng, losses = np.random.default_rng(0), []
    for _ in range(3):
        x, signal, _ = two_assays(rng)
        y = draw(kind, 2 * signal[:100], rng)
        alone = x[100:, :40] @ effects(train(x[:100, :40], y))
        beside = x[100:] @ effects(train(x[:100], y, assays=ASSAYS))
        losses.append(np.corrcoef(alone, signal[100:])[0, 1] - np.corrcoef(beside, signal[100:])[0, 1])
    assert np.mean(losses) < 0.02


@pytest.mark.parametrize("kind", KINDS)
def test_assays_with_separate_signals_both_count(kind):
    rng = np.random.default_rng(1)
    x, small, large = two_assays(rng)
    found = effects(train(x[:200], draw(kind, 1.5 * (small + large)[:200], rng), assays=ASSAYS))
    assert min(np.corrcoef(x[200:] @ found, signal[200:])[0, 1] for signal in (small, large)) > 0.25


def test_some_assays_give_the_blend_of_their_columns_whatever_was_fitted_before():
    rng = np.random.default_rng(2)
    x, small, large = (array[:80] for array in two_assays(rng))
    x, y = np.c_[x, rng.normal(size=80)], draw("two classes", small + large, rng)
    whole = make_fit(x, y, covariates=1, assays=np.append(ASSAYS, -1))
    first = replace(whole, parameters={"assays": [0]})
    fresh = effects(worker().train(first))
    worker().train(replace(whole, outcome=draw("two classes", small, rng)))
    assert np.array_equal(effects(worker().train(first)), fresh)
    worker().train(whole)
    assert np.array_equal(effects(worker().train(first)), fresh)
    assert not fresh[40:-1].any()
    assert np.delete(fresh, np.s_[40:-1]) == pytest.approx(effects(train(np.delete(x, np.s_[40:-1], axis=1), y, 1)))
