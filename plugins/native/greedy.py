"""The six filters that pick one feature at a time, each judged beside the features picked so far."""

import heapq

import numpy as np
from contingency import Tabulator
from information import MOST_BINS, Information

_SUMMED = ("mrmr", "jmi", "disr")  # the others take the minimum over the picked features
_EAGER_STEPS = 16  # after these, minima are tight enough that few candidates need another look


def select(criterion: str, information: Information, depth: int) -> np.ndarray:
    """The first `depth` picks, or fewer if the criterion stops. Ties go to the earlier column."""
    if information.relevance.max() <= 0:
        return np.empty(0, dtype=np.int64)
    search = _Search(criterion, information)
    depth = min(depth, len(information.bins))
    if criterion in _SUMMED:
        search.pick_eagerly(depth)
    else:
        search.pick_eagerly(min(depth, _EAGER_STEPS))
        search.pick_lazily(depth)
    return search.features[: search.picked]


class _Search:
    """Features are kept in an order of their own, the picked ones first, so that either kind is one run of columns."""

    def __init__(self, criterion: str, information: Information) -> None:
        self.criterion, self.information = criterion, information
        self.tabulator = Tabulator(information.table, MOST_BINS * information.levels)
        self.columns = Tabulator.layout(information.bins)
        self.features = np.arange(len(information.bins))
        self.picked = 0
        # By place in `features`: the running sum or minimum over the picked features.
        if criterion == "cmim":
            self.values = information.relevance.astype(np.float64)
        else:
            self.values = np.full(len(self.features), 0.0 if criterion in _SUMMED else np.inf)
        self._pick(int(information.relevance.argmax()))

    def pick_eagerly(self, depth: int) -> None:
        """Each step sets the latest pick against every candidate."""
        while self.picked < depth:
            values, candidates = self.values[self.picked :], self.features[self.picked :]
            latest = self.features[self.picked - 1]
            terms = self._terms(latest, self.picked, len(self.features), given=latest)
            (np.add if self.criterion in _SUMMED else np.minimum)(values, terms, out=values)
            if self.criterion == "mrmr":
                values = self.information.relevance[candidates] - values / self.picked
            best = values.max()
            if best <= 0 and self.criterion not in _SUMMED:
                return
            tied = np.flatnonzero(values == best)
            self._pick(self.picked + tied[candidates[tied].argmin()])

    def pick_lazily(self, depth: int) -> None:
        """A minimum only falls, so just the leading candidate needs to meet the picks that it has missed."""
        if self.picked >= depth:
            return
        waiting = slice(self.picked, None)
        queue = [
            (-value, feature, self.picked - 1)
            for value, feature in zip(self.values[waiting].tolist(), self.features[waiting].tolist(), strict=True)
        ]
        heapq.heapify(queue)
        while self.picked < depth and queue[0][0] < 0:
            negated, feature, met = queue[0]
            if met == self.picked:
                heapq.heappop(queue)
                self._pick(int((self.features == feature).argmax()))
            else:
                terms = self._terms(feature, met, self.picked, given=self.features[met : self.picked])
                heapq.heapreplace(queue, (max(negated, -float(terms.min())), feature, self.picked))

    def _pick(self, place: int) -> None:
        swapped = [self.picked, place]
        for array in (self.features, self.values, self.columns.T):
            array[swapped] = array[swapped[::-1]]
        self.picked += 1

    def _terms(self, feature: int, start: int, stop: int, given: np.ndarray) -> np.ndarray:
        """The criterion's term for `feature` with each of a run of others. `given` is the picked one of each pair."""
        information = self.information
        bins = information.bins[feature].astype(np.int64)
        pair = information.table[-1] - self.tabulator.sums(bins, self.columns, start, stop)
        if self.criterion == "mrmr":
            return information.entropy[feature] + information.entropy[self.features[start:stop]] - pair
        triple = information.table[-1] - self.tabulator.sums(
            bins * information.levels + information.target, self.columns, start, stop
        )
        joint = pair + information.target_entropy - triple
        if self.criterion == "cmim":
            return joint - information.relevance[given]
        return joint / triple if self.criterion in ("disr", "njmim") else joint
