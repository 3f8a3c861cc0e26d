"""An exact shortcut for learners that see wide data only through inner products and Euclidean distances.

Such a learner gives the same answer on the training rows written in their own basis, which has no more columns than
rows. One further column holds the length of the part of a test row that lies outside that basis.
"""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from harness_worker.types import Features, Fit

_LEAST_FEATURES_PER_SAMPLE = 2  # narrower data gain too little to pay for the basis
_BLOCK = 2048  # features that are scaled at a time, so that the matrix is never copied whole
_CACHE_BYTES = 128 << 20


@dataclass(frozen=True, eq=False)
class Scaling:
    """What the library would do to each feature: `(value - centre) * factor`."""

    centre: np.ndarray
    factor: np.ndarray

    def blocks(self, features: Features) -> Iterator[np.ndarray]:
        for start in range(0, len(features.rows), _BLOCK):
            part = slice(start, start + _BLOCK)
            block = features.values[features.rows[part]]
            block -= self.centre[part, None]
            block *= self.factor[part, None]
            yield block


@dataclass(frozen=True, eq=False)
class Basis:
    scaling: Scaling
    to_coordinates: np.ndarray  # from a row's inner products with the training rows
    training: Features
    derived: dict[str, float]  # the numbers that a library would work out from the full matrix
    _last_test: dict[str, Features] = field(default_factory=dict)

    @property
    def nbytes(self) -> int:
        return 3 * self.to_coordinates.nbytes + 3 * self.scaling.centre.nbytes

    def project(self, test: Features, train: Features) -> Features:
        if test.source not in self._last_test:
            products = np.zeros((test.values.shape[1], train.values.shape[1]))
            squared_lengths = np.zeros(len(products))
            for tested, trained in zip(self.scaling.blocks(test), self.scaling.blocks(train), strict=True):
                products += tested.T @ trained
                squared_lengths += np.einsum("ij,ij->j", tested, tested)
            coordinates = products @ self.to_coordinates
            outside = np.sqrt(np.maximum(squared_lengths - np.square(coordinates).sum(axis=1), 0))
            self._last_test.clear()
            self._last_test[test.source] = _reflected(coordinates, outside)
        return self._last_test[test.source]


def shorten(fit: Fit, declared: dict[str, Any] | None) -> tuple[Fit, Basis] | None:
    """The same fit in its rows' own basis, if the manifest's `shortcut` covers these parameters and it would pay."""
    if declared is None or not _matches(declared.get("only", {}), fit.parameters):
        return None
    if len(fit.features.selection) < _LEAST_FEATURES_PER_SAMPLE * fit.features.values.shape[1]:
        return None
    rules = [rule for rule in declared.get("rules", []) if _matches(rule["when"], fit.parameters)]
    scale = next((rule["scale"] for rule in rules if "scale" in rule), None)
    basis = _cached_basis(fit.features, scale, declared.get("drops_constants", False))
    if basis is None:
        return None
    parameters = dict(fit.parameters)
    for rule in rules:
        parameters |= rule.get("set", {})
        parameters |= {name: basis.derived[formula] for name, formula in rule.get("derive", {}).items()}
    return replace(fit, features=basis.training, parameters=parameters), basis


def _matches(allowed: dict[str, list[Any]], parameters: dict[str, Any]) -> bool:
    return all(parameters[name] in values for name, values in allowed.items())


# A worker gets the settings of one training set among those of others, so several bases are kept.
_bases: OrderedDict[tuple[Any, ...], Basis] = OrderedDict()


def _cached_basis(features: Features, scale: str | None, drops_constants: bool) -> Basis | None:
    key = (features.source, features.rows.tobytes(), scale, drops_constants)
    basis = _bases.pop(key, None) or _basis(features, scale, drops_constants)
    while _bases and sum(kept.nbytes for kept in _bases.values()) > _CACHE_BYTES:
        _bases.popitem(last=False)
    if basis:
        _bases[key] = basis
    return basis


def _basis(features: Features, scale: str | None, drops_constants: bool) -> Basis | None:
    """None if no feature varies, which is left to the library."""
    scaling, varies = _scaling(features, scale, drops_constants)
    if not varies.any():
        return None
    samples = features.values.shape[1]
    products, total = np.zeros((samples, samples)), 0.0
    for block in scaling.blocks(features):
        products += block.T @ block
        total += block.sum()
    eigenvalues, vectors = np.linalg.eigh(products)
    real = eigenvalues > eigenvalues[-1] * samples * np.finfo(float).eps
    lengths, vectors = np.sqrt(eigenvalues[real]), vectors[:, real]
    count = int(varies.sum()) if drops_constants else len(varies)
    total_variance = np.trace(products) / samples - (total / samples) ** 2 / count
    derived = {"1/features": 1 / count, "1/(features*variance)": float(1 / total_variance)}
    return Basis(scaling, vectors / lengths, _reflected(vectors * lengths, np.zeros(samples)), derived)


def _scaling(features: Features, scale: str | None, drops_constants: bool) -> tuple[Scaling, np.ndarray]:
    matrix = features.matrix
    varies = (matrix != matrix[0]).any(axis=0)
    if scale == "range":
        centre = matrix.min(axis=0)
        spread = matrix.max(axis=0) - centre
    elif scale == "standard":
        centre, spread = matrix.mean(axis=0), matrix.std(axis=0, ddof=1)
    else:
        centre, spread = np.zeros(len(varies)), np.ones(len(varies))
    for_constants = 0.0 if drops_constants or scale == "range" else 1.0
    return Scaling(centre, np.divide(1, spread, out=np.full(len(varies), for_constants), where=varies)), varies


def _reflected(coordinates: np.ndarray, outside: np.ndarray) -> Features:
    """`outside` is 0 in training, and a library may drop a constant column. A reflection mixes it into the others."""
    columns = np.c_[coordinates, outside]
    normal = np.sqrt(np.arange(2.0, columns.shape[1] + 2))
    return Features.of_matrix(columns - np.outer(columns @ normal, 2 * normal / (normal @ normal)))
