"""The step that puts given variables in place of the genes, for a control that must not see them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from harness.preprocessing.pipeline import Predictors, State, Step


@dataclass(frozen=True, eq=False)
class Substitute(Step):
    """It holds a value for each of the task's samples, so it comes first, and is in no saved model."""

    name, learns = "substitute", False

    variables: Mapping[str, list[Any]]  # numbers, or labels
    keeps_covariates: bool

    @classmethod
    def of(cls, variables: Mapping[str, np.ndarray], keeps_covariates: bool) -> Self:
        # Rounded, so that the step's key is the same on every machine.
        rounded = {name: values.round(8) if values.dtype.kind == "f" else values for name, values in variables.items()}
        return cls({name: values.tolist() for name, values in rounded.items()}, keeps_covariates)

    @property
    def sentence(self) -> str:
        return ""

    def apply(self, state: State, data: Predictors) -> Predictors:
        columns = {
            name: np.array(values, float if isinstance(values[0], float) else object)
            for name, values in self.variables.items()
        }
        kept = data.covariates if self.keeps_covariates else {}
        return replace(data.take_genes(slice(0)), covariates={**kept, **columns})
