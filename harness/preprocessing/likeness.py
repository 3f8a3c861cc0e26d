"""How unlike the training samples a sample or a cohort is: the Mahalanobis distance under probabilistic PCA."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from harness.preprocessing.combat import moments

_MOST_GENES, _MOST_SAMPLES = 2000, 400  # more would cost time, and tell little more
_FOLDS = 10
_MOST_COMPONENTS = 10
# With a component for nearly every sample, the saved axes would give away the samples' profiles.
_SAMPLES_PER_COMPONENT, _GENES_PER_COMPONENT = 5, 3
_LEAST_NOISE = 0.05  # of the mean variance; genes that copy each other would otherwise leave none

_UNUSUAL_SHARE = 0.025
_LEAST_LIMIT = 1.3  # among many independent genes all distances are nearly 1, and a little more means nothing
_FAR_ALONE = 4.0  # times the limit
# On 63 public tables, one class of the training cohort had a common share of about 0.02, and another cohort 0.3 to 1.
_MOST_COMMON_SHARE = 0.15
_STANDARD_ERRORS, _MOST_DIMENSIONS = 3.0, 60


@dataclass(frozen=True, eq=False)
class Probe:
    """The most variable genes, and how they are standardised."""

    rows: np.ndarray
    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, mean: np.ndarray, sd: np.ndarray, keep_constant: bool = False) -> "Probe":
        varying = np.flatnonzero(sd > 0)
        rows = np.sort(varying[np.argsort(-sd[varying], kind="stable")[:_MOST_GENES]])
        # The added constant keeps a gene that hardly varied in training from deciding alone, as in SAM (Tusher 2001).
        floor = np.median(sd[rows]) / 2 if len(rows) else 0.0
        if keep_constant and floor:
            rows = np.union1d(rows, np.flatnonzero((sd == 0) & ~np.isnan(mean)))
            sd = np.maximum(sd, sd[varying].min())
        return cls(rows, mean[rows], sd[rows] + floor)

    @classmethod
    def fit(cls, values: np.ndarray, keep_constant: bool = False) -> "Probe":
        _, mean, variance = moments(values)
        return cls.of(mean, np.sqrt(variance), keep_constant)

    def standardized(self, values: np.ndarray) -> np.ndarray:
        return (values[self.rows] - self.mean[:, None]) / self.scale[:, None]


@dataclass(frozen=True, eq=False)
class ProbabilisticPCA:
    """A normal distribution with a few principal axes, and equal noise in all other directions (Tipping 1999)."""

    probe: Probe
    axes: np.ndarray  # genes x components, orthonormal
    variances: np.ndarray  # along each axis
    noise: float

    @classmethod
    def fit(cls, values: np.ndarray, keep_constant: bool = False) -> "ProbabilisticPCA":
        probe = Probe.fit(values, keep_constant)
        standard = np.nan_to_num(probe.standardized(values))
        genes, samples = standard.shape
        count = min(_MOST_COMPONENTS, samples // _SAMPLES_PER_COMPONENT, genes // _GENES_PER_COMPONENT)
        eigenvalues, vectors = np.linalg.eigh(standard.T @ standard / samples)
        total = eigenvalues.sum()
        noise = max(eigenvalues[: samples - count].sum(), _LEAST_NOISE * total) / max(genes - count, 1)
        top = [place for place in range(samples - count, samples) if eigenvalues[place] > noise]
        axes = standard @ vectors[:, top] / np.sqrt(samples * eigenvalues[top])
        return cls(probe, axes, eigenvalues[top], float(noise) or 1.0)

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """Genes x samples, whitened: a column's sum of squares is its squared Mahalanobis distance per known gene."""
        standard = self.probe.standardized(values)
        known, standard = ~np.isnan(standard), np.nan_to_num(standard)
        loadings = self.axes * np.sqrt(self.variances - self.noise)
        for sample in np.flatnonzero(~known.all(axis=0)):
            # With each gap at its conditional mean, the distance is that of the known genes alone.
            seen, gaps = loadings[known[:, sample]], ~known[:, sample]
            precision = seen.T @ seen + self.noise * np.eye(len(self.variances))
            standard[gaps, sample] = loadings[gaps] @ np.linalg.solve(precision, loadings.T @ standard[:, sample])
        shrinking = self.variances**-0.5 - self.noise**-0.5
        whitened = standard / np.sqrt(self.noise) + (self.axes * shrinking) @ (self.axes.T @ standard)
        return whitened / np.sqrt(np.maximum(known.sum(axis=0), 1))


@dataclass(frozen=True, eq=False)
class Likeness:
    """One assay's training samples, summed up so that new ones can be compared with them."""

    spread: ProbabilisticPCA
    typical: float  # the median squared distance of held-out training samples, which is the unit of `distances`
    limit: float  # the distance beyond which a sample is unusual
    class_share: float  # the largest `_common_share` of the held-out samples of one class

    @classmethod
    def fit(cls, values: np.ndarray, strata: np.ndarray, assays: int = 1) -> "Likeness":
        """With several `assays` the limit is wider, so that no more samples are unusual in any of them than in one."""
        samples = spaced_samples(strata)
        spread, strata = ProbabilisticPCA.fit(values[:, samples]), strata[samples]
        residuals = _held_out_residuals(values[np.ix_(spread.probe.rows, samples)])
        squares = np.square(residuals).sum(axis=0)
        typical = float(np.median(squares)) or float(squares.mean()) or 1.0
        limit = max(float(np.quantile(squares / typical, 1 - _UNUSUAL_SHARE, method="weibull")), _LEAST_LIMIT)
        # Bonferroni's correction, for distances that are log-normal.
        limit **= float(ndtri(_UNUSUAL_SHARE / assays) / ndtri(_UNUSUAL_SHARE))
        shares = [_common_share(residuals[:, strata == stratum]) for stratum in np.unique(strata)]
        return cls(spread, typical, limit, max(0.0, *shares))

    def distances(self, values: np.ndarray) -> np.ndarray:
        """1 for a typical training sample, and NaN for a sample without values."""
        squares = np.square(self.spread.residuals(values)).sum(axis=0)
        return np.where(np.isnan(values[self.spread.probe.rows]).all(axis=0), np.nan, squares / self.typical)

    def is_far(self, values: np.ndarray, single_sample_margin: float = _FAR_ALONE) -> bool:
        """Whether most of the samples are far outside. The fewer there are, the further they may stray by chance."""
        distances = self.distances(values)
        if not len(distances := distances[~np.isnan(distances)]):
            return False
        margin = 1 + (single_sample_margin - 1) / len(distances)
        return bool(np.quantile(distances, 0.5, method="lower") > margin * self.limit)

    def is_unlike(self, values: np.ndarray) -> bool:
        """Whether a cohort is far outside, has shrunk, or strays in a common direction by more than a class does."""
        # Equal profiles count once, or patients without any mutation would seem to stray in a common direction.
        _, distinct = np.unique(np.nan_to_num(values[self.spread.probe.rows]), axis=1, return_index=True)
        residuals = self.spread.residuals(values[:, np.sort(distinct)])
        if not (residuals := residuals[:, residuals.any(axis=0)]).size:
            return False
        has_shrunk = np.median(np.square(residuals).sum(axis=0)) / self.typical < 1 / (_FAR_ALONE * self.limit)
        # Two samples' cosine has a variance of 1 / dimensions, and correlated genes span few dimensions.
        standard_error = (np.clip(len(residuals), 1, _MOST_DIMENSIONS) * residuals.shape[1]) ** -0.5
        largest_usual_share = _MOST_COMMON_SHARE + self.class_share + _STANDARD_ERRORS * standard_error
        return _common_share(residuals) > largest_usual_share or bool(has_shrunk) or self.is_far(values)


def _common_share(residuals: np.ndarray) -> float:
    """The mean cosine between two samples' residuals: 0 if each strays in its own way, and 1 if all stray alike."""
    lengths = np.linalg.norm(residuals, axis=0)
    units = residuals[:, lengths > 0] / lengths[lengths > 0]
    count = units.shape[1]
    return float((np.square(units.sum(axis=1)).sum() - count) / (count * (count - 1))) if count > 1 else 0.0


def spaced_samples(strata: np.ndarray) -> np.ndarray:
    """A few hundred samples, of every stratum and sorted by it, so that every tenth makes a stratified fold."""
    order, step = np.argsort(strata, kind="stable"), math.ceil(len(strata) / _MOST_SAMPLES)
    return np.concatenate([order[strata[order] == stratum][::step] for stratum in np.unique(strata)])


def folds(samples: int) -> list[np.ndarray]:
    """Masks of the held-out samples."""
    return [np.arange(samples) % _FOLDS == fold for fold in range(min(_FOLDS, samples))]


def _held_out_residuals(values: np.ndarray) -> np.ndarray:
    """Each sample's residuals from a distribution that was fitted without its fold."""
    residuals = np.zeros(values.shape)
    for held_out in folds(values.shape[1]):
        # A rare mutation is constant without its carrier. Leaving it out would make every held-out sample look typical.
        fitted = ProbabilisticPCA.fit(values[:, ~held_out], keep_constant=True)
        residuals[np.ix_(fitted.probe.rows, held_out)] = fitted.residuals(values[:, held_out])
    return residuals
