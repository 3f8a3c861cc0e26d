import numpy as np
import pytest
from scipy.stats import gmean

from harness.outcomes.classes.outcome import ClassOutcome
from harness.preprocessing.normalizing import DropAbsent, Normalize, size_factors
from tests.support import fit_steps, predictors

OUTCOME = ClassOutcome(("a", "b"), np.repeat([0, 1], [12, 6]))


def amounts(seed, genes=400, samples=18):
    random = np.random.RandomState(seed)
    return random.lognormal(random.normal(3, 2, (genes, 1)), 0.3, (genes, samples))


@pytest.mark.parametrize("seed", range(3))
def test_size_factors_equal_the_median_of_ratios_and_ignore_a_few_dominant_genes(seed):
    depths = np.random.RandomState(seed).lognormal(0, 1, 18)
    values = amounts(seed) * depths
    values[:5, :9] *= 1e4
    state = Normalize().fit(predictors(values), OUTCOME)
    reference = values[state["reference_rows"]]
    factors = size_factors(reference, state["reference"])
    expected = np.exp(np.median(np.log(reference / gmean(reference, axis=1, keepdims=True)), axis=0))
    np.testing.assert_allclose(factors, expected)
    assert np.std(np.log(factors / depths)) < 0.06


def test_a_sample_is_normalized_alike_alone_among_others_and_at_any_depth():
    counts = amounts(0).round()
    fitted = fit_steps([Normalize()], predictors(counts), OUTCOME)
    alone = fitted.apply(predictors(counts[:, :1])).values
    among = fitted.apply(predictors(np.c_[counts[:, 0], 10 * counts[:, 0], np.zeros(len(counts))])).values
    np.testing.assert_allclose(among[:, :2], np.c_[alone, alone])
    assert np.isfinite(among).all()


def test_only_a_feature_that_is_nearly_always_absent_and_not_listed_is_dropped():
    values, outcome = amounts(0, samples=100), ClassOutcome(("a", "b"), np.repeat([0, 1], [94, 6]))
    values[0], values[1], values[2], values[3] = 1e-9, outcome.codes, np.arange(100) < 2, 0
    kept = fit_steps([DropAbsent(spared=(3,))], predictors(values), outcome).apply(predictors(values)).genes
    assert kept.tolist() == [0, 1, *range(3, 400)]
