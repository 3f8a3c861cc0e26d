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
        self.stacking = Stacking(self.null, self.validation.design_effect)
        self.assays = fit_assays(self.null, self.validation)

    def weigh(self, assays: Sequence[Assay]) -> tuple[list[np.ndarray], np.ndarray, float]:
        """Each assay's shares for its members; the held-out scores of their sum; and that sum's weight.

        Members are averaged within their assay, where a large one cannot drown a small one. The candidates are then
        each assay alone, which suits assays that are useless or redundant, and their sum, which suits those that add.
        """
        averages = [self.stacking.average(assay.held_out_scores, prior_weights()) for assay in assays]
        pairs = zip(averages, assays, strict=True)
        scores = np.array([np.tensordot(average.shares, assay.held_out_scores, 2) for average, assay in pairs])
        if len(assays) == 1:
            return [averages[0].shares], scores[0], averages[0].trust
        candidates = np.vstack([np.eye(len(assays)), np.ones(len(assays))])
        overall = self.stacking.average(np.tensordot(candidates, scores, 1), np.ones(len(candidates)))
        weights = overall.shares @ candidates
        shares = [weight * average.shares for weight, average in zip(weights, averages, strict=True)]
        return shares, np.tensordot(weights, scores, 1), overall.trust

    def linear_model(self, numbers: Sequence[int] | None = None) -> LinearModel:
        """The blend of the covariates and these assays, by default all."""
        assays = [assay for assay in self.assays if numbers is None or assay.is_clinical or assay.number in numbers]
        if not assays:
            return self.null.linear_model()
        shares, scores, trust = self.weigh(assays)
        factors, correction = (trust * part for part in self.stacking.corrections(scores))
        pairs = list(zip(assays, shares, strict=True))
        effects = GeneEffects(
            coefficients=[(assay.genes, factors * assay.coefficients(0, share)) for assay, share in pairs],
            unpenalised=factors * sum(assay.unpenalised(0, share) for assay, share in pairs) + correction,
            held_out=factors * scores + correction @ self.null.whole.unpenalised,
        )
        return self.null.linear_model(effects)


class BlendTrainer:
    """Keeps the last blend of several assays, which a fit of some of those assays only has to weigh again."""

    def __init__(self) -> None:
        self._last: tuple[list[object], Blend] | None = None

    def train(self, fit: Fit) -> LinearModel:
        arrays = (fit.features.rows, fit.groups, *vars(fit.outcome).values())
        key = [fit.features.source, fit.seed, fit.preselected, *(np.asarray(array).tolist() for array in arrays)]
        numbers = fit.parameters.get("assays")
        # A fit of all assays is always made afresh, since its time is a result.
        if numbers is not None and self._last and self._last[0] == key:
            return self._last[1].linear_model(numbers)
        self._last = None  # frees its memory first
        blend = Blend(fit)
        if len(blend.assays) > 1:
            self._last = key, blend
        return blend.linear_model(numbers)
