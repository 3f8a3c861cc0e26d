"""Aligning batches: those of the training samples with each other, and new ones with the training samples.

A test sample is corrected by an estimate that its batch's training samples gave. Unless that estimate is the effect's
conditional mean, what is left of their noise tells a learner the test sample's class in a balanced batch. So the batch
means are random effects, whose variance is estimated beyond the sampling noise, and ComBat gives only the stretch.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from harness.outcomes.base import Outcome
from harness.outcomes.classes.outcome import ClassOutcome
from harness.preprocessing.class_mix import ClassModel
from harness.preprocessing.combat import batch_effect, corrected, moments
from harness.preprocessing.flat_state import flattened, rebuilt
from harness.preprocessing.pipeline import Predictors, State, Step

# With fewer samples, a batch's own means and spreads say more about who is in it than about how it was measured.
FEWEST_TO_ALIGN = 8
_PRIOR_GRID_POINTS, _PRIOR_GENES, _EM_STEPS = 40, 300, 500  # for the prior of the genes' variance ratios
# Genes and replicates are not independent, so it takes this much log likelihood to overrule a batch's name.
_EVIDENCE_IN_ALL, _EVIDENCE_FOR_EACH_GENE = 15, 0.1
_CASE_MIX_VARIANCE = 0.1  # the variance by which another choice of patients moves a gene's standardised mean


@dataclass(frozen=True, eq=False)
class Target:
    """The training samples' genes, as a new cohort is aligned to them."""

    mean: np.ndarray
    sd: np.ndarray
    classes: ClassModel | None = None

    @classmethod
    def fit(cls, values: np.ndarray, outcome: Outcome) -> "Target":
        _, mean, variance = moments(values)
        has_mix = isinstance(outcome, ClassOutcome) and outcome.is_informative and variance.any()
        mean, sd = np.nan_to_num(mean), np.sqrt(variance)
        return cls(mean, sd, ClassModel.fit(values, mean, sd, _indicators(outcome)) if has_mix else None)

    def class_mix(self, values: np.ndarray) -> np.ndarray | None:
        """A new cohort's estimated share of each class; None for other outcomes."""
        if self.classes is None:
            return None
        rows = self.classes.probe.rows
        stretch = batch_effect(values[rows], self.mean[rows], self.sd[rows])[1]
        return self.classes.estimate(values, float(np.median(stretch)))

    def aligned(self, values: np.ndarray) -> np.ndarray:
        """A new cohort, with the means and spreads that the training samples would have at its mix of classes."""
        mean, sd = self.mean, self.sd
        if self.classes is not None and (shares := self.class_mix(values)) is not None:
            mean, sd = self.classes.moments(mean, sd, shares)
        return corrected(values, mean, *batch_effect(values, mean, sd))


@dataclass(frozen=True, eq=False)
class Align(Step):
    """Shift and rescale each gene in each batch, toward the training rows' mean and spread.

    A batch that training never saw is aligned from its own unlabelled samples. That is the one case in which a
    sample's result depends on other test samples.
    """

    name, reads, normalizes = "align", "batches", True

    new_batches: bool = False  # whether batches are held out whole
    pooled: dict[str, str] = field(default_factory=dict)  # cohorts that are like another, and so count as that one

    @property
    def sentence(self) -> str:
        text = (
            "Batches were aligned by ComBat's location and scale model (Johnson et al. 2007) with random batch means, "
            "fitted on training samples"
        )
        if not self.new_batches:
            return f"{text} without the outcome. A batch of test samples alone was aligned from its own values."
        return (
            f"{text}. A held-out batch or cohort was aligned to them from its own unlabelled values, so its samples' "
            "predictions depend on each other. Where the outcome is a class, aligning allowed for each batch's mix of "
            f"classes, which in a held-out batch of {FEWEST_TO_ALIGN} or more was estimated from its values."
        )

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        return self.fit_and_apply(train, outcome)[0]

    def fit_and_apply(self, train: Predictors, outcome: Outcome) -> tuple[State, Predictors]:
        names, codes = np.unique(self._batches(train), return_inverse=True)
        state, values = _fit_batches(train.values, codes)
        target = Target.fit(values, outcome)
        if self.new_batches and target.classes is not None and len(names) > 1:
            # A cohort with more cases should keep its higher mean. Where batches are not held out whole, that would
            # hand test samples their batch's share of cases.
            state, values = _fit_batches(train.values, codes, target.classes.effects @ _indicators(outcome).T)
            target = Target.fit(values, outcome)
        return {**state, **flattened(target), "batches": names.tolist()}, replace(train, values=values)

    def apply(self, state: State, data: Predictors) -> Predictors:
        if data.batches is None:
            return data
        values, batches, target = data.values.copy(), self._batches(data), rebuilt(Target, state)
        for batch in set(batches) - {None}:
            members = batches == batch
            if batch in state["batches"]:
                values[:, members] = _as_in_training(state, batch, values[:, members])
            elif np.count_nonzero(members) >= FEWEST_TO_ALIGN:
                values[:, members] = target.aligned(values[:, members])
            elif "ratio" in state:  # models of format 2 have none
                count, mean, _ = moments(values[:, members])
                shift = _reliability(count, state["ratio"]) * np.nan_to_num(mean - target.mean)
                values[:, members] -= shift[:, None]
        return replace(data, values=values)

    def evidence_against(self, state: State, batch: str, values: np.ndarray) -> np.ndarray:
        """For each gene, the log likelihood ratio that these samples are not of the training batch of that name.

        Their means should be training's after that batch's correction. Those of another batch would instead be
        scattered as widely as batches are.
        """
        if (batch := self.pooled.get(batch, batch)) not in state["batches"]:
            return np.array([np.inf])
        count, mean, _ = moments(values)
        genes = (count > 0) & (state["sd"] > 0)
        count, ratio, sd = count[genes], state["ratio"][genes], state["sd"][genes]
        size = state["sizes"][state["batches"].index(batch)]
        residual = (_as_in_training(state, batch, mean[:, None])[:, 0] - state["mean"])[genes] / sd
        log_density_if_same = _log_density(residual, 1 / count + _reliability(size, ratio) / size + _CASE_MIX_VARIANCE)
        return (
            _log_density((mean - state["mean"])[genes] / sd, 1 / count + ratio + _CASE_MIX_VARIANCE)
            - log_density_if_same
        )

    def _batches(self, data: Predictors) -> np.ndarray:
        assert data.batches is not None
        return np.array([self.pooled.get(batch, batch) for batch in data.batches], object)


def _as_in_training(state: State, batch: str, values: np.ndarray) -> np.ndarray:
    number = state["batches"].index(batch)
    return corrected(values, state["mean"], state[f"shift_{number}"], state[f"stretch_{number}"])


def is_another_batch(evidence: np.ndarray) -> bool:
    """From `Align.evidence_against` for the genes of all assays."""
    return bool(evidence.sum() > _EVIDENCE_IN_ALL + _EVIDENCE_FOR_EACH_GENE * len(evidence))


def _log_density(offsets: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Of normal distributions, but for a constant."""
    return -(offsets**2 / variances + np.log(variances)) / 2


def _indicators(outcome: Outcome) -> np.ndarray:
    return (outcome.strata[:, None] == np.unique(outcome.strata)).astype(float)


def _fit_batches(values: np.ndarray, codes: np.ndarray, expected: np.ndarray | float = 0.0) -> tuple[State, np.ndarray]:
    """Each batch's correction, and the aligned training values. `expected` is the part of them that is no batch's."""
    unexplained = values - expected
    parts = [unexplained[:, codes == code] for code in range(codes.max() + 1)]
    counts, means, variances = np.array([moments(part) for part in parts]).transpose(1, 0, 2)
    mean = np.nansum(counts * means, axis=0) / np.maximum(counts.sum(axis=0), 1)
    offsets, within = np.nan_to_num(means - mean), (variances * (counts - 1)).sum(axis=0)
    sd = np.sqrt(within / np.maximum(np.maximum(counts - 1, 0).sum(axis=0), 1))
    ratio = _variance_ratios(counts, (counts * offsets**2).sum(axis=0), within)
    noise_shares = 1 - _reliability(counts, ratio)

    aligned, stretches = values.copy(), np.ones(offsets.shape)
    for code, part in enumerate(parts):
        if part.shape[1] >= FEWEST_TO_ALIGN and len(parts) > 1:
            stretches[code] = batch_effect(part, mean, np.where(variances[code] > 0, sd, 0))[1]
        # Training samples keep a little more of their batch's mean, which leaves them uncorrelated (Fuller and Battese
        # 1973). A learner's own cross-validation would otherwise find a signal in the noise of balanced batches.
        shift = offsets[code] * (1 - stretches[code] * np.sqrt(noise_shares[code]))
        aligned[:, codes == code] = corrected(values[:, codes == code], mean, shift, stretches[code])

    # The saved shifts are for stretching about the mean of the aligned values, which the state holds.
    moved = np.nan_to_num(moments(aligned)[1]) - mean
    shifts = offsets * (1 - stretches * noise_shares) + moved * (stretches - 1)
    state: State = {"ratio": ratio, "sizes": np.bincount(codes)}
    for code, (shift, stretch) in enumerate(zip(shifts, stretches, strict=True)):
        state |= {f"shift_{code}": shift, f"stretch_{code}": stretch}
    return state, aligned


def _reliability(count: np.ndarray, ratio: np.ndarray) -> np.ndarray:
    """The share of the variance of a batch's mean that is the batch's effect, and not its samples' noise."""
    return count * ratio / (1 + count * ratio)


def _variance_ratios(counts: np.ndarray, between: np.ndarray, within: np.ndarray) -> np.ndarray:
    """For each gene, the variance of batch effects over that within a batch, from its one-way sums of squares.

    The F statistic divided by (1 + size * ratio) has an F distribution. The prior of that factor is fitted to all genes
    on a grid (Kiefer and Wolfowitz 1956), so that it suits both no effect and a few large ones.
    """
    ratios, batches = np.zeros(len(between)), np.count_nonzero(counts, axis=0)
    genes = np.flatnonzero((batches > 1) & (within > 0))
    if not len(genes):
        return ratios
    counts, batches, quotient = counts[:, genes], batches[genes], between[genes] / within[genes]
    total = counts.sum(axis=0)
    f_statistic = quotient * (total - batches) / (batches - 1)
    factors = np.geomspace(1, max(2.0, f_statistic.max()), _PRIOR_GRID_POINTS)
    log_likelihoods = -np.outer(batches - 1, np.log(factors)) / 2 - (total - 1)[:, None] / 2 * np.log1p(
        quotient[:, None] / factors
    )
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max(axis=1, keepdims=True))
    quantiles = (np.arange(_PRIOR_GENES) + 0.5) / _PRIOR_GENES
    typical = likelihoods[np.argsort(f_statistic, kind="stable")[(quantiles * len(genes)).astype(int)]]
    prior = np.r_[_PRIOR_GRID_POINTS, np.ones(_PRIOR_GRID_POINTS - 1)]
    for _ in range(_EM_STEPS):
        prior *= (1 / (typical @ prior)) @ typical / _PRIOR_GENES
    prior += 1 / (_PRIOR_GRID_POINTS * len(genes))  # a single gene may lie beyond the quantiles
    noise_share = (likelihoods @ (prior / factors)) / (likelihoods @ prior)
    size = (total - np.square(counts).sum(axis=0) / total) / (batches - 1)  # Searle's n0, for unequal batches
    ratios[genes] = np.maximum(1 / noise_share - 1, 0) / size
    return ratios
