"""Cox regression with a ridge penalty on the genes, as glmnet defines it, at a cost that is linear in their number."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from blocks import BLOCK, blocks
from fold import Fold, GeneAxes
from harness_worker import Features, Survival, SurvivalPrediction
from penalty_path import Problem, fit_path, held_out_likelihood

_GRAM_FROM = 0.85  # genes per sample, from which the samples x samples form is the cheaper one


@dataclass(frozen=True, eq=False)
class Model:
    penalty: float
    coefficients: np.ndarray  # for the columns of `Features.matrix`, on their own scale
    mean_risk: float
    event_times: np.ndarray
    log_hazard: np.ndarray  # cumulative, at the mean risk: before the first event time, then at each

    def predict(self, features: Features, times: np.ndarray) -> SurvivalPrediction:
        risk = _linear_predictor(features, self.coefficients) - self.mean_risk
        log_hazard = self.log_hazard[np.searchsorted(self.event_times, times, side="right")]
        with np.errstate(over="ignore"):  # an infinite hazard is a survival of 0
            return SurvivalPrediction(risk, np.exp(-np.exp(risk[:, None] + log_hazard)))


class Trainer:
    """Remembers the last fit's Gram matrices, which a fit on more genes of the same ranking only has to extend."""

    def __init__(self) -> None:
        self._key: tuple[object, ...] = ()
        self._grams: _Grams

    def train(self, features: Features, outcome: Survival, penalty: float | None, folds: int, seed: int) -> Model:
        """Without a penalty, choose one by cross-validation."""
        is_covariate = features.is_covariate[features.selection]
        genes, covariates = features.selection[~is_covariate], np.sort(features.selection[is_covariate])
        folds = min(folds, len(outcome.time)) if penalty is None and len(genes) else 0
        key = (features.source, outcome.time.tobytes(), outcome.event.tobytes(), covariates.tobytes(), folds, seed)
        order = np.argsort(-outcome.time, kind="stable")
        if key != self._key:
            self._grams = _Grams(_folds(features.values[covariates][:, order], outcome, order, folds, seed))
            self._key = key
        data = _Genes(features.values, genes, order)
        dual = len(genes) >= _GRAM_FROM * len(order)
        problems = self._grams.problems(data) if dual else _direct_problems(self._grams.folds, data)

        whole, steepest = next(problems)
        if penalty is None:
            penalty = _cross_validated_penalty(whole, steepest, problems, len(genes))
        solution = whole.solve(penalty) if np.isfinite(penalty) else whole.null

        fold, coefficients = whole.fold, np.zeros(len(features.values))
        of_covariates, of_axes = np.split(solution, [len(fold.covariates)])
        coefficients[covariates] = (of_covariates - of_axes @ whole.axes.imitation) @ fold.covariate_loadings
        weights = of_axes @ whole.axes.loadings
        for start in range(0, len(genes), BLOCK):
            scaled, scale = fold.standardise(data.block(start))
            block = slice(start, start + BLOCK)
            coefficients[genes[block]] = scale * (scaled @ weights if dual else weights[block])

        risk = _linear_predictor(features, coefficients[features.rows])
        log_hazard = np.append(-np.inf, fold.sets.log_baseline_hazard(risk[order] - risk.mean()))
        return Model(penalty, coefficients[features.rows], risk.mean(), fold.sets.times[::-1], log_hazard)


@dataclass(frozen=True, eq=False)
class _Genes:
    values: np.ndarray
    rows: np.ndarray  # the selected ones, best ranked first
    order: np.ndarray  # of the samples, by falling time

    def block(self, start: int, size: int = BLOCK) -> np.ndarray:
        return self.values[self.rows[start : start + size]].take(self.order, axis=1)


class _Grams:
    """Each fold's sums over whole blocks of genes. Boundaries are fixed, so what is reused cannot change a bit."""

    def __init__(self, folds: list[Fold]) -> None:
        self.folds = folds
        self._clear()

    def _clear(self) -> None:
        self._rows = np.empty(0, dtype=np.int32)
        self._sums = [(np.zeros((1, 1)), 0.0)] * len(self.folds)

    def problems(self, genes: _Genes) -> Iterator[tuple[Problem, float]]:
        if not np.array_equal(self._rows, genes.rows[: len(self._rows)]):
            self._clear()
        whole_blocks = len(genes.rows) - len(genes.rows) % BLOCK
        for start in range(len(self._rows), whole_blocks, BLOCK):
            block = genes.block(start)
            self._sums = [_extended(fold, *sums, block) for fold, sums in zip(self.folds, self._sums, strict=True)]
            self._rows = genes.rows[: start + BLOCK].copy()
        rest = genes.block(whole_blocks)
        for fold, sums in zip(self.folds, self._sums, strict=True):
            gram, steepest = _extended(fold, *sums, rest)
            yield Problem(fold, GeneAxes.of_gram(fold, gram)), steepest


def _extended(fold: Fold, gram: np.ndarray, steepest: float, block: np.ndarray) -> tuple[np.ndarray, float]:
    scaled, _ = fold.standardise(block)
    extended = scaled.T @ scaled
    extended += gram
    return extended, np.abs(scaled @ fold.residuals).max(initial=steepest)


def _direct_problems(folds: list[Fold], genes: _Genes) -> Iterator[tuple[Problem, float]]:
    values = genes.block(0, len(genes.rows))
    for fold in folds:
        scaled, _ = fold.standardise(values)
        yield Problem(fold, GeneAxes.of_genes(fold, scaled)), np.abs(scaled @ fold.residuals).max(initial=0.0)


def _folds(covariates: np.ndarray, outcome: Survival, order: np.ndarray, count: int, seed: int) -> list[Fold]:
    """All the samples first, then each of `count` random folds left out."""
    held_out_in = np.random.RandomState(seed).permutation(len(order))[order] % max(count, 1)
    time, event = outcome.time[order], outcome.event[order]
    return [Fold(time, event, covariates, held_out_in != number) for number in range(-1, count)]


def _cross_validated_penalty(
    whole: Problem, steepest: float, folds: Iterator[tuple[Problem, float]], genes: int
) -> float:
    """The largest penalty with the best held-out likelihood; infinite if that is the model without genes."""
    penalties = fit_path(whole, steepest, genes).penalties
    likelihood = np.zeros(len(penalties))
    for problem, its_steepest in folds:
        path = fit_path(problem, its_steepest, genes)
        likelihood += held_out_likelihood(path, problem.fold, whole.fold.sets, penalties)
    best = np.argmax(likelihood > likelihood.max() - 1e-8)  # past the folds' own paths it is flat, but for rounding
    return float(penalties[best]) if best else np.inf


def _linear_predictor(features: Features, coefficients: np.ndarray) -> np.ndarray:
    """Sums in the same order for every sample, unlike BLAS, so that equal samples get exactly equal risks."""
    total = np.zeros(features.values.shape[1])
    for rows, weights in zip(blocks(features.rows), blocks(coefficients), strict=True):
        total += (features.values[rows] * weights[:, None]).sum(axis=0)
    return total
