"""A weighted average of ridge fits, calibrated on samples that they did not see. The result is one linear model."""

from collections.abc import Sequence

import numpy as np
from assays import Assay, fit_assays
from covariates import affordable
from cross_validation import CrossValidation
from harness_worker import Fit
from linear_model import LinearModel
from members import prior_weights
from null_model import GeneEffects, NullModel
from stacking import Stacking


class Blend:
    """The members of each assay in each training set, and the shares that their held-out scores earn them."""

    def __init__(self, fit: Fit) -> None:
        self.null = NullModel(fit, affordable(fit))
        self.validation = CrossValidation(self.null)
        self.stacking = Stacking(self.null.whole, self.null.predictors, self.validation.design_effect)
        self.assays = fit_assays(self.null, self.validation)

    def weigh(self, assays: Sequence[Assay]) -> tuple[list[np.ndarray], np.ndarray, float]:
        """Each assay's shares for its members; the held-out scores of their sum; and its posterior probability.

        Members are averaged within their assay, where a large one cannot drown a small one. The candidates are then
        each assay alone, which suits assays that are useless or redundant, and their sum, which suits those that add.
        """
        averages = [self.stacking.average(assay.held_out_scores, prior_weights()) for assay in assays]
        pairs = zip(averages, assays, strict=True)
        scores = np.array([np.tensordot(average.shares, assay.held_out_scores, 2) for average, assay in pairs])
        if len(assays) == 1:
            return [averages[0].shares], scores[0], averages[0].posterior_probability
        candidates = np.vstack([np.eye(len(assays)), np.ones(len(assays))])
        overall = self.stacking.average(np.tensordot(candidates, scores, 1), np.ones(len(candidates)))
        weights = overall.shares @ candidates
        shares = [weight * average.shares for weight, average in zip(weights, averages, strict=True)]
        return shares, np.tensordot(weights, scores, 1), overall.posterior_probability

    def effects(self, assays: Sequence[Assay]) -> GeneEffects:
        if not assays:
            return self.null.no_effects
        shares, scores, posterior_probability = self.weigh(assays)
        factors, correction = (posterior_probability * part for part in self.stacking.corrections(scores))
        pairs = list(zip(assays, shares, strict=True))
        return GeneEffects(
            coefficients=[(assay.genes, factors * assay.coefficients(0, share)) for assay, share in pairs],
            unpenalised=factors * sum(assay.unpenalised(0, share) for assay, share in pairs) + correction,
            held_out=factors * scores + correction @ self.null.whole.unpenalised,
        )

    def linear_model(self, numbers: Sequence[int] | None) -> LinearModel:
        """The blend of the covariates and the assays with these numbers, or all."""
        assays = [assay for assay in self.assays if numbers is None or assay.is_clinical or assay.number in numbers]
        return self.null.linear_model(self.effects(assays))


class LastBlend:
    """Keeps the last fit's members, for the same learner's other settings: fewer assays, or another size of panel."""

    def __init__(self) -> None:
        self._key: list[object] = []
        self._blend: Blend | None = None

    def of(self, fit: Fit) -> Blend:
        arrays = (fit.features.rows, fit.groups, *vars(fit.outcome).values())
        key = [fit.algorithm.id, fit.features.source, fit.seed, fit.preselected]
        key += [np.asarray(array).tolist() for array in arrays]
        if self._blend is None or key != self._key:
            self._blend = None  # frees its memory first
            self._blend, self._key = Blend(fit), key
        return self._blend
