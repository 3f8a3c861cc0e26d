"""Estimating the shares of the classes in a cohort from another platform, without its outcomes.

The cohort's mean cannot tell them, as the platform has moved it. The shape of its samples' discriminant scores can:
a few cases among many controls make a small, separate cluster.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import helmert
from scipy.special import softmax

from harness.numerics import defined_mean
from harness.preprocessing.likeness import Probe, folds, spaced_samples

_RIDGE = 1.0  # beside gene weights whose squares sum to 1
_DEGREES = 4  # of freedom of the t distributions of scores, whose heavy tails allow for odd samples
# On another platform the classes lie closer and are wider than in training. The logarithms of those two factors
# have t distributions too, with these locations and scales.
_SEPARATION, _WIDTH, _LONGEST_TAIL = (-0.4, 0.4), (0.0, 0.5), 6
_PLATFORM_NOISE = 0.3  # added to the spread within a class, as a share of that of the class centres
_OFFSET = 0.7  # a platform moves the scores by about this many standard deviations for each that it moves the genes
_DRAWS = 4096  # from the prior, times the number of classes
_EM_STEPS = 2  # move each draw's shares uphill, as draws alone cover the shares of many classes thinly


@dataclass(frozen=True, eq=False)
class ClassModel:
    """How the classes differ in the training samples."""

    shares: np.ndarray
    effects: np.ndarray  # genes x classes: how far a class's mean is from that of all samples
    probe: Probe
    weights: np.ndarray  # (classes - 1) x the probe's genes, for scores of unit variance within a class
    centres: np.ndarray  # classes x (classes - 1): the mean score of each class's held-out samples

    @classmethod
    def fit(cls, values: np.ndarray, mean: np.ndarray, sd: np.ndarray, indicators: np.ndarray) -> "ClassModel":
        """`mean` and `sd` are those of `values`. `indicators` is samples x classes, and every class occurs."""
        probe, sizes = Probe.of(mean, sd), indicators.sum(axis=0)
        centred = values - mean[:, None]
        centred[np.isnan(centred)] = 0
        effects = centred @ indicators / sizes
        rows = spaced_samples(indicators.argmax(axis=1))
        standard, members = np.nan_to_num(probe.standardized(values[:, rows])), indicators[rows]
        targets = members @ helmert(len(sizes)).T
        scores = np.zeros(targets.shape)
        for held_out in folds(len(rows)):
            training = standard[:, ~held_out]
            new = standard[:, held_out] - training.mean(axis=1, keepdims=True)
            scores[held_out] = (_discriminant(training, targets[~held_out]) @ new).T
        weights = _discriminant(standard, targets)
        scores -= scores.mean(axis=0)
        centres = members.T @ scores / members.sum(axis=0)[:, None]

        # The class means flatter the difference between classes, as they hold the samples' noise too.
        apparent = (weights @ (effects[probe.rows] / probe.scale[:, None])).T
        shrinkage = np.clip(np.vdot(centres, apparent) / (np.vdot(apparent, apparent) or 1), 0, 1)
        within = scores - members @ centres
        platform_variance = _PLATFORM_NOISE**2 * centres.var(axis=0).mean() or 1.0
        covariance = within.T @ within / len(rows) + platform_variance * np.eye(len(sizes) - 1)
        whitening = np.linalg.inv(np.linalg.cholesky(covariance))
        return cls(sizes / sizes.sum(), shrinkage * effects, probe, whitening @ weights, centres @ whitening.T)

    def moments(self, mean: np.ndarray, sd: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the training samples' mean and standard deviation: those that another mix of classes would have."""
        moved = self.effects @ shares
        variance = sd**2 + self.effects**2 @ (shares - self.shares) - moved**2
        return mean + moved, np.sqrt(np.maximum(variance, 0))

    def estimate(self, values: np.ndarray, stretch: float) -> np.ndarray:
        """The posterior mean of the shares, by importance sampling. `stretch` is the cohort's relative spread."""
        standard = self.probe.standardized(values)
        gene_shifts = np.nan_to_num(defined_mean(standard, axis=1))[:, None]
        scores = self.weights @ np.nan_to_num(standard - gene_shifts) / stretch
        shares, separation, width = _prior_draws(self.shares)
        for step in range(_EM_STEPS + 1):
            joint = shares[:, :, None] * self._densities(scores, shares, separation, width)
            if step < _EM_STEPS:
                shares = (joint / joint.sum(axis=1, keepdims=True)).mean(axis=2)
        log_likelihood = np.log(joint.sum(axis=1)).sum(axis=1)
        # If the platform has moved the genes little, the mean score is evidence too.
        offset_sd = _OFFSET * np.sqrt(np.mean(gene_shifts**2) + 1 / values.shape[1])
        unexplained = ((self.weights @ gene_shifts).T - shares @ self.centres) / offset_sd
        log_likelihood += np.log(self._t_kernel(np.square(unexplained).sum(axis=1)))
        return softmax(log_likelihood) @ shares

    def _densities(
        self, scores: np.ndarray, shares: np.ndarray, separation: np.ndarray, width: np.ndarray
    ) -> np.ndarray:
        """Draws x classes x samples. The scores have mean 0, so the shares decide where the class centres lie."""
        centres = separation[:, None, None] * (self.centres - (shares @ self.centres)[:, None, :])
        squares = np.square(centres).sum(axis=2)[:, :, None] - 2 * centres @ scores + np.square(scores).sum(axis=0)
        scale = width[:, None, None] * np.sqrt((_DEGREES - 2) / _DEGREES)
        return self._t_kernel(squares / scale**2) / scale ** len(scores) + np.finfo(float).tiny

    def _t_kernel(self, squares: np.ndarray) -> np.ndarray:
        return (1 + squares / _DEGREES) ** (-(_DEGREES + len(self.weights)) / 2)


def _discriminant(standard: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Ridge regression in its dual form, with each gene weighted by its covariance with the targets."""
    standard, targets = standard - standard.mean(axis=1, keepdims=True), targets - targets.mean(axis=0)
    relevance = np.linalg.norm(standard @ targets, axis=1)
    relevance /= np.linalg.norm(relevance) or 1
    weighted = standard * relevance[:, None]
    dual = np.linalg.solve(weighted.T @ weighted + _RIDGE * np.eye(len(targets)), targets)
    return (weighted @ dual).T * relevance


def _prior_draws(trained: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The shares' prior is Jeffreys's Dirichlet, plus one sample's worth of the training shares."""
    random, draws = np.random.RandomState(1), max(_DRAWS // len(trained), 200)
    shares = random.dirichlet(0.5 + trained, draws)
    tails = random.standard_t(_DEGREES, (2, draws)).clip(-_LONGEST_TAIL, _LONGEST_TAIL)
    return shares, np.exp(_SEPARATION[0] + _SEPARATION[1] * tails[0]), np.exp(_WIDTH[0] + _WIDTH[1] * tails[1])
