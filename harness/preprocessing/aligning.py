"""Aligning batches by ComBat (Johnson et al. 2007), without the outcome."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from harness.outcomes.base import Outcome
from harness.preprocessing.pipeline import Predictors, State, Step

# With fewer samples, a batch's own means say more about who is in it than about how it was measured.
FEWEST_TO_ALIGN = 8
_CONVERGED, _MOST_ROUNDS = 1e-8, 200


@dataclass(frozen=True, eq=False)
class Align(Step):
    """Shift and rescale each gene in each batch, toward the training rows' mean and spread.

    A batch that training never saw is aligned from its own unlabelled samples. That is the one case in which a
    sample's result depends on other test samples.
    """

    name, reads, normalizes = "align", "batches", True

    new_batches: bool = False  # whether test rows come in batches of their own, which the methods text must say

    @property
    def sentence(self) -> str:
        text = "Batches were aligned by ComBat (Johnson et al. 2007), fitted on training samples without the outcome."
        own = " A held-out cohort was aligned to the training samples from its own unlabelled expression values."
        return text + own * self.new_batches

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        assert train.batches is not None
        names = sorted(set(train.batches))
        parts = [train.values[:, train.batches == name] for name in names]
        counts, means, variances = np.array([_moments(part) for part in parts]).transpose(1, 0, 2)
        total = np.maximum(counts.sum(axis=0), 1)
        mean = np.nansum(counts * means, axis=0) / total
        sd = np.sqrt(np.nansum(variances * (counts - 1), axis=0) / total)
        # As in sva, a gene that is constant within a batch is left as it is.
        varies = (sd > 0) & ~((variances == 0) & (counts > 1)).any(axis=0)
        state: State = {"mean": mean, "sd": sd, "batches": names}
        for number, part in enumerate(parts):
            shift, stretch = _batch_effect(part, mean, np.where(varies & (len(names) > 1), sd, 0))
            state |= {f"shift_{number}": shift, f"stretch_{number}": stretch}
        return state

    def apply(self, state: State, data: Predictors) -> Predictors:
        values, mean = data.values.copy(), state["mean"][:, None]
        for batch in set(data.batches) - {None} if data.batches is not None else ():
            members = data.batches == batch
            if batch in state["batches"]:
                shift, stretch = (state[f"{part}_{state['batches'].index(batch)}"] for part in ("shift", "stretch"))
            elif np.count_nonzero(members) >= FEWEST_TO_ALIGN:
                shift, stretch = _batch_effect(values[:, members], state["mean"], state["sd"])
            else:
                continue
            values[:, members] = (values[:, members] - mean - shift[:, None]) / stretch[:, None] + mean
        return replace(data, values=values)


def _moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each gene's number of values, mean and variance; NaN where it has too few values."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        variances = np.where(
            np.nanmax(values, axis=1) > np.nanmin(values, axis=1), np.nanvar(values, axis=1, ddof=1), 0
        )
        return (values == values).sum(axis=1), np.nanmean(values, axis=1), variances


def _batch_effect(values: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each gene of a batch is shifted and stretched, with both shrunk toward those of the other genes."""
    shift, stretch = np.zeros(len(mean)), np.ones(len(mean))
    genes = np.flatnonzero((sd > 0) & (values == values).any(axis=1))
    count, offset, variance = _moments((values[genes] - mean[genes, None]) / sd[genes, None])
    location, spread = offset, np.where(variance > 0, variance, 1.0)
    if len(genes) > 1:
        # The prior is normal for the offsets, and inverse gamma for the variances. Both are fitted by their moments.
        centre, width, typical, scatter = offset.mean(), offset.var(ddof=1), variance.mean(), variance.var(ddof=1)
        for _ in range(_MOST_ROUNDS):
            before = spread
            location = (count * width * offset + spread * centre) / (count * width + spread)
            if scatter > 0:
                shape, squares = 2 + typical**2 / scatter, (count - 1) * variance + count * (offset - location) ** 2
                spread = (typical * (shape - 1) + squares / 2) / (shape - 1 + count / 2)
            if np.abs(spread / before - 1).max() < _CONVERGED:
                break
    shift[genes], stretch[genes] = location * sd[genes], np.sqrt(spread)
    return shift, stretch
