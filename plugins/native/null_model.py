"""The model of the unpenalised covariates alone, and the way from it and some genes' effects to a `LinearModel`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from blocks import centred
from gene_matrix import GeneMatrix
from harness_worker import Fit, Regression
from likelihoods import likelihood_of
from linear_model import LinearModel
from risk_sets import RiskSets
from training_set import TrainingSet, warn_of_separation


@dataclass(frozen=True, eq=False)
class GeneEffects:
    """What genes add to the null model."""

    coefficients: Sequence[tuple[GeneMatrix, np.ndarray]]  # width x genes, for each assay
    unpenalised: np.ndarray  # the change to the null model's coefficients
    held_out: np.ndarray  # the change to its predictors, for samples that the genes were not fitted to


class NullModel:
    def __init__(self, fit: Fit, unpenalised: np.ndarray) -> None:
        """`unpenalised` marks columns of the feature matrix."""
        self.fit, self.unpenalised = fit, unpenalised
        self.likelihood, self.order = likelihood_of(fit.outcome)
        self._values = fit.features.values[fit.features.rows[unpenalised]]
        self.covariates = centred(self._values.take(self.order, axis=1))
        self.whole = TrainingSet(self.likelihood, self.covariates, np.ones(len(self.order), dtype=bool))
        self.predictors = self.whole.null_coefficients @ self.whole.unpenalised

    @property
    def no_effects(self) -> GeneEffects:
        return GeneEffects((), np.zeros_like(self.whole.null_coefficients), np.zeros_like(self.predictors))

    def linear_model(self, effects: GeneEffects) -> LinearModel:
        warn_of_separation(self.whole)
        rows, outcome = self.fit.features.rows, self.fit.outcome
        unpenalised_coefficients = self.whole.null_coefficients + effects.unpenalised
        coefficients = np.zeros((self.likelihood.width, len(rows)))
        means, spreads = np.zeros((2, len(rows)))
        coefficients[:, self.unpenalised] = unpenalised_coefficients[:, 1:] @ self.whole.covariate_loadings
        means[self.unpenalised], spreads[self.unpenalised] = self._values.mean(axis=1), self._values.std(axis=1)
        for genes, gene_coefficients in effects.coefficients:
            selected = np.isin(genes.rows, rows, kind="table")  # the others stood in for these in the folds
            columns = np.searchsorted(rows, genes.rows[selected])
            coefficients[:, columns] = gene_coefficients[:, selected]
            means[columns], spreads[columns] = genes.means[selected], genes.spreads[selected]

        at_means = coefficients @ means  # the intercepts so far are for centred columns
        if isinstance(self.likelihood, RiskSets):
            # Risks of held-out samples are spread as new samples' will be; those of the final fit are spread wider.
            [risk] = self.predictors + effects.held_out
            return LinearModel(coefficients, -at_means, spreads, self.likelihood.baseline(risk - risk.mean()))
        intercepts = unpenalised_coefficients[:, 0] - at_means
        if isinstance(outcome, Regression):
            centre, spread = outcome.values.mean(), outcome.values.std()
            return LinearModel(coefficients * spread, intercepts * spread + centre, spreads)
        return LinearModel(coefficients, intercepts, spreads)
