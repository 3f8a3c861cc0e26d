import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis

from harness.preprocessing.flat_state import flattened, rebuilt
from harness.preprocessing.likeness import Likeness, ProbabilisticPCA


def samples(genes, count, seed):
    """Correlated genes, of which the first five tell the two classes apart."""
    fixed, random, codes = np.random.RandomState(0), np.random.RandomState(seed), np.arange(count) % 2
    values = fixed.normal(8, 2, (genes, 1)) + fixed.normal(0, 0.4, (genes, 4)) @ random.normal(size=(4, count))
    return values + random.normal(0, 0.5, values.shape) + 2 * np.outer(np.arange(genes) < 5, codes), codes


def test_the_distance_is_mahalanobis_on_the_genes_that_a_sample_has():
    spread, new = ProbabilisticPCA.fit(samples(30, 60, 1)[0]), samples(30, 2, 2)[0]
    new[::3, 1] = np.nan
    covariance = spread.axes * (spread.variances - spread.noise) @ spread.axes.T + spread.noise * np.eye(30)
    for standard, residuals in zip(spread.probe.standardized(new).T, spread.residuals(new).T, strict=True):
        known = ~np.isnan(standard)
        expected = mahalanobis(standard[known], 0 * standard[known], np.linalg.inv(covariance[np.ix_(known, known)]))
        assert np.square(residuals).sum() == pytest.approx(expected**2 / known.sum())


@pytest.mark.parametrize("genes", [1, 10, 3000])
def test_more_samples_of_the_training_cohort_pass_and_another_scale_does_not(genes):
    likeness = rebuilt(Likeness, flattened(Likeness.fit(*samples(genes, 80, 1))))
    new, codes = samples(genes, 300, 2)
    distances = likeness.distances(new)
    assert 0.6 < np.median(distances) < 1.5 and np.mean(distances > likeness.limit) < 0.06
    assert not any(likeness.is_far(new[:, [sample]]) for sample in range(100))
    assert not any(likeness.is_unlike(part) for part in (new, new[:, codes == 1], new[:, codes == 0][:, :8]))
    assert likeness.is_unlike(np.log(2) * new) and likeness.is_far(2 ** new[:, :1])


def test_a_shift_too_small_to_show_in_one_sample_shows_in_a_cohort():
    likeness = Likeness.fit(*samples(500, 80, 1))
    new = samples(500, 60, 2)[0] + np.random.RandomState(3).normal(0, 0.3, (500, 1))
    assert likeness.is_unlike(new) and not likeness.is_far(new[:, :1])


def test_no_training_sample_can_be_rebuilt_from_what_is_saved():
    values, codes = samples(500, 12, 1)
    spread = Likeness.fit(values, codes).spread
    standard = spread.probe.standardized(values)
    lost = standard - spread.axes @ spread.axes.T @ standard
    assert (np.linalg.norm(lost, axis=0) > 0.3 * np.linalg.norm(standard, axis=0)).all()


def test_genes_that_never_vary_make_nothing_unusual():
    likeness = Likeness.fit(np.ones((3, 20)), np.arange(20) % 2)
    assert not likeness.is_unlike(np.ones((3, 10)))


@pytest.mark.parametrize("seed", range(3))
def test_carriers_of_rare_mutations_are_not_unusual(seed):
    mutations = (np.random.RandomState(seed).rand(100, 340) < 0.008).astype(float)
    likeness = Likeness.fit(mutations[:, :40], np.arange(40) % 2)
    for samples in (mutations[:, :40], mutations[:, 40:]):
        assert (likeness.distances(samples) > likeness.limit).mean() <= 0.05
        assert not likeness.is_unlike(samples)
