import numpy as np
import pytest
from scipy import integrate, stats

from harness.results.significance import holm, max_t


def against_one_reference(tests):
    """The influence of tests that correlate at 0.5, as in Dunnett's design."""
    return np.c_[np.ones(tests), np.eye(tests)]


def dunnett(p_value, tests):
    limit = stats.norm.isf(p_value / 2) * np.sqrt(2)

    def any_extreme(shared):
        single = stats.norm.sf(limit - shared) + stats.norm.sf(limit + shared)
        return stats.norm.pdf(shared) * -np.expm1(tests * np.log1p(-min(single, 1 - 1e-16)))

    return integrate.quad(any_extreme, -12, 12, epsabs=0)[0]


@pytest.mark.parametrize("smallest", [1e-9, 0.004])
def test_it_steps_down_through_dunnetts_probabilities(smallest):
    p_values = np.array([0.03, smallest, np.nan, 0.01, 0.6, 0.2])
    expected = [dunnett(0.03, 3), dunnett(smallest, 5), np.nan, dunnett(0.01, 4), 0.6, dunnett(0.2, 2)]
    assert max_t(p_values, against_one_reference(6)) == pytest.approx(expected, rel=0.02, abs=0, nan_ok=True)


def test_a_large_family_is_still_close_to_dunnetts():
    p_values = np.r_[0.0002, np.linspace(0.01, 1, 299)]
    assert max_t(p_values, against_one_reference(300))[0] == pytest.approx(dunnett(0.0002, 300), rel=0.15)


def test_copies_of_a_test_cost_nothing_and_independent_tests_cost_sidaks():
    assert max_t(np.full(10, 0.02), np.ones((10, 5))) == pytest.approx(0.02)
    for independent in (np.eye(10), np.zeros((10, 5))):
        assert max_t(np.full(10, 0.02), independent) == pytest.approx(1 - 0.98**10, rel=0.02)


def test_it_lies_between_the_p_value_and_holms():
    random = np.random.default_rng(0)
    for tests in range(1, 12):
        p_values = np.r_[random.uniform(size=tests) ** 4, 0, 1]
        adjusted = max_t(p_values, random.normal(size=(tests + 2, 4)))
        assert (p_values <= adjusted).all() and (adjusted <= holm(p_values) + 1e-12).all()
