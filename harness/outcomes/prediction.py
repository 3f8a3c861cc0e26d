"""What a model answers for some samples, whatever the kind of outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's answers. Every field is an array with a row for each sample."""

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(**{name: values[rows] for name, values in vars(self).items()})

    @classmethod
    def joined(cls, predictions: Sequence[Self], join: Any = np.concatenate) -> Self:
        """One after another; or with `np.stack`, along a new first axis of models."""
        return cls(**{name: join([vars(part)[name] for part in predictions]) for name in vars(predictions[0])})

    @classmethod
    def average(cls, predictions: Sequence[Self], weights: Sequence[float]) -> Self:
        return cls.joined(predictions, lambda arrays: np.tensordot(weights, arrays, 1))

    @property
    def is_constant(self) -> bool:
        return all(np.allclose(values, values[:1], rtol=1e-12, atol=0) for values in vars(self).values())

    def packed(self) -> Arrays:
        """Flat arrays, for the store."""
        return {name: values.ravel() for name, values in vars(self).items()}

    @classmethod
    def unpacked(cls, arrays: Arrays) -> Self:
        return cls(**arrays)
