"""A fit's features, as covariates that need no penalty and assays that each get their own ridge fits."""

from dataclasses import dataclass, replace

import numpy as np
from cross_validation import CrossValidation
from gene_matrix import GeneMatrix
from harness_worker import rows_for_folds
from members import Weighting, fit_members
from null_model import NullModel


@dataclass(frozen=True, eq=False)
class Assay:
    """One assay, or the covariates that are too many to go unpenalised. Lists have an entry for each training set."""

    number: int  # -1 for the covariates
    genes: GeneMatrix
    offered: np.ndarray  # training sets x genes: behind a ranker, each fold has its own
    members: list[list[Weighting]]
    held_out_scores: np.ndarray  # weightings x penalties x width x samples
    is_relative: bool  # weights that sum to 0 cancel a sample's depth

    @property
    def is_clinical(self) -> bool:
        return self.number < 0

    def unpenalised(self, training: int, shares: np.ndarray) -> np.ndarray:
        """The change to the null model's coefficients, for a sum of the members' scores with these shares."""
        return np.tensordot(shares, [weighting.unpenalised for weighting in self.members[training]], 2)

    def coefficients(self, training: int, shares: np.ndarray) -> np.ndarray:
        """Width x genes, for a sum of the members' scores with these shares."""
        pairs = zip(self.members[training], shares, strict=True)
        return np.sum([weighting.coefficients(self.genes, share) for weighting, share in pairs], axis=0)


def fit_assays(null: NullModel, validation: CrossValidation) -> list[Assay]:
    """All the features that the null model leaves. An assay in which nothing varies is left out."""
    fit, features, order = null.fit, null.fit.features, null.order
    trainings = ~validation.held_out[:, np.argsort(order)]
    rows_by_set = [features.rows, *rows_for_folds(fit, trainings)]
    in_use = np.zeros((len(rows_by_set), len(features.values)), dtype=bool)
    for used, rows in zip(in_use, rows_by_set, strict=True):
        used[rows] = True
    in_use[:, features.rows[null.unpenalised]] = False
    rows = np.flatnonzero(in_use.any(axis=0))
    penalised = replace(features, selection=rows)
    assays = []
    for number in np.unique(penalised.assay):
        columns = penalised.assay == number
        genes = GeneMatrix(features.values, rows[columns], order)
        if genes.spreads.any():
            offered = in_use[:, genes.rows]
            members = fit_members(genes, validation.trainings, offered)
            scores = validation.pooled([np.array([weighting.scores for weighting in row]) for row in members])
            assays.append(Assay(int(number), genes, offered, members, scores, penalised.relative[columns].all()))
    return assays
