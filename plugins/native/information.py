"""Plug-in information between binned features and a discrete target.

Entropies are held as integers, n times the entropy in units of 2^-40 nats. Integer sums do not depend on their order,
so values that are mathematically equal, or zero, are exactly so here, and ties fall the same way on every machine.
"""

import numpy as np
from blocks import blocks

MOST_BINS = 10
_UNITS_PER_NAT = 2**40


def binned(values: np.ndarray) -> np.ndarray:
    """Equal-width bins for each row, with the edges that the R package praznik uses."""
    count = max(2, min(values.shape[1] // 3, MOST_BINS))

    def bins(block: np.ndarray) -> np.ndarray:
        low, high = block.min(axis=1), block.max(axis=1)
        magnitudes = np.abs([low, high])
        padded = np.all((magnitudes > 1e-14) & (magnitudes < 1e300), axis=0)
        low = low - padded * (high - low) / 1000
        high = high + padded * (high - low) / 1000
        position = block - low[:, None]
        position *= count
        position /= np.where(high > low, high - low, 1.0)[:, None]
        return np.minimum(position.astype(np.uint8), count - 1)

    return np.concatenate([bins(block) for block in blocks(values)])


class Information:
    """Binned features (features x samples) with what each says alone about the target."""

    def __init__(self, values: np.ndarray, target: np.ndarray) -> None:
        self.bins, self.target = binned(values), target.astype(np.int64)
        self.levels = int(self.target.max()) + 1
        self.table = _count_log_count(len(target))
        self.target_entropy = self.table[-1] - self.table[np.bincount(self.target)].sum()
        self.entropy, with_target = np.concatenate([self._entropies(block) for block in blocks(self.bins)], axis=1)
        self.relevance = self.entropy + self.target_entropy - with_target

    def _entropies(self, bins: np.ndarray) -> np.ndarray:
        size = self.levels * MOST_BINS
        cells = np.arange(len(bins))[:, None] * size + self.target * MOST_BINS
        cells += bins
        counts = np.bincount(cells.ravel(), minlength=len(bins) * size).reshape(len(bins), self.levels, MOST_BINS)
        sums = [self.table[counts.sum(axis=1)].sum(axis=1), self.table[counts].sum(axis=(1, 2))]
        return self.table[-1] - np.array(sums)


def mim(information: Information) -> tuple[np.ndarray, np.ndarray]:
    """The features that say anything about the target, best first, and their mutual information with it in nats."""
    order = np.argsort(-information.relevance, kind="stable")[: np.count_nonzero(information.relevance > 0)]
    nats = information.relevance[order] / (_UNITS_PER_NAT * len(information.target))
    # The harness shuffles equal scores, but here the earlier column wins: step each tie down to the next float.
    steps = np.arange(len(order))
    return order, (np.minimum.accumulate(nats.view(np.int64) + steps) - steps).view(np.float64)


def _count_log_count(samples: int) -> np.ndarray:
    """c log c for c from 0 to `samples`. Each logarithm is a sum over prime factors, so log 6 = log 2 + log 3 holds."""
    logs = np.zeros(samples + 1, dtype=np.int64)
    for number in range(2, samples + 1):
        if logs[number] == 0:  # no smaller prime divides it
            power = number
            while power <= samples:
                logs[power::power] += round(np.log(number) * _UNITS_PER_NAT)
                power *= number
    return np.arange(samples + 1) * logs
