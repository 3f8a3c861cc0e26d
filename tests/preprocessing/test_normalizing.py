from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.outcomes.classes.outcome import ClassOutcome
from harness.preprocessing.normalizing import DropUnexpressed, NormalizeCounts, TakeLog
from harness.preprocessing.scales import Reference, scale_of, signed_log
from tests.support import fit_steps, predictors

OUTCOME = ClassOutcome(("a", "b"), np.repeat([0, 1], [12, 6]))


def oracle(name):
    return pd.read_csv(Path(__file__).with_name("oracle") / f"{name}.tsv", sep="\t", header=None).to_numpy(float)


def test_counts_equal_edgers_filter_tmm_and_log_cpm():
    counts, expected = predictors(oracle("counts")), oracle("edger_log_cpm")
    once = NormalizeCounts().fit_and_apply(counts, OUTCOME)[1]
    for normalized in (once, fit_steps([NormalizeCounts()], counts, OUTCOME).apply(counts)):
        assert normalized.genes.tolist() == np.flatnonzero(~np.isnan(expected[:, 0])).tolist()
        np.testing.assert_allclose(normalized.values, expected[normalized.genes], atol=1e-5)


def test_a_sample_is_normalized_alike_alone_among_others_and_at_any_depth():
    counts = oracle("counts")
    fitted = fit_steps([NormalizeCounts()], predictors(counts), OUTCOME)
    alone = fitted.apply(predictors(counts[:, :1])).values
    among = fitted.apply(predictors(np.c_[counts[:, 0], 10 * counts[:, 0], np.zeros(len(counts))])).values
    np.testing.assert_allclose(among[:, :1], alone)
    np.testing.assert_allclose(among[:, 1:2], alone, atol=0.1)
    assert np.isfinite(among).all()


def test_a_marker_of_the_small_class_passes_the_filter_and_a_stray_value_does_not():
    values = np.random.RandomState(0).lognormal(4, 1, (40, 18))
    values[0], values[1] = 50.0 * OUTCOME.codes, 500.0 * (np.arange(18) < 2)
    for steps, given in (([TakeLog(), DropUnexpressed()], values), ([NormalizeCounts()], values.round())):
        assert fit_steps(steps, predictors(given), OUTCOME).apply(predictors(given)).genes.tolist() == [
            0,
            *range(2, 40),
        ]


@pytest.mark.parametrize("seed", range(5))
def test_the_scale_is_told_from_most_samples(seed):
    random = np.random.RandomState(seed)
    linear = random.lognormal(random.normal(3, 2, (300, 1)), 0.5, (300, 20))
    cases = {
        "counts": [random.poisson(linear), random.poisson(30, (50, 20))],
        "linear": [linear, linear.round() - 20],
        "log": [np.log2(linear), random.randint(3, size=(300, 20)), random.uniform(0, 100, (300, 20))],
    }
    for scale, matrices in cases.items():
        for values in matrices:
            assert scale_of(values * 1.0) == scale_of(np.c_[values[:, :1] * 1000.5, values[:, 1:]]) == scale


@pytest.mark.parametrize("seed", range(3))
def test_the_scale_check_passes_single_dim_samples_and_stops_logarithms(seed):
    random = np.random.RandomState(seed)
    linear = random.lognormal(random.normal(4, 1.5, (200, 1)), 0.4, (200, 400)) * random.lognormal(0, 0.7, 400)
    for own, other in ((linear, signed_log(linear)), (signed_log(linear), linear)):
        reference = Reference.of(own[:, :60])
        assert np.mean([reference.difference(own[:, [at]]) is None for at in range(60, 400)]) >= 0.99
        assert reference.difference(other[:, 60:]) or reference.were_logged(other[:, 60:])
