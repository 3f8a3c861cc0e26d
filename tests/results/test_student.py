import pytest
from scipy import stats

from harness.results.student import critical_value, two_sided_p


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 49, 100, 999])
def test_equals_scipy(freedom):
    assert critical_value(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-9)
    for t in (0, 0.3, -2, 4.5, 6, 30, 1e7):
        assert two_sided_p(t, freedom) == pytest.approx(2 * stats.t.sf(abs(t), freedom), rel=1e-7, abs=1e-300)
