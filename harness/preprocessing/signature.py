"""The last step of a signature's pipeline. All signatures and random sets share the steps before it."""

from dataclasses import dataclass, replace

import numpy as np

from harness.preprocessing.pipeline import Predictors, State, Step


@dataclass(frozen=True, eq=False)
class KeepSignature(Step):
    """Keep the covariates, and some genes or their weighted sum. A gene that an earlier step dropped is left out."""

    name, learns = "keep_signature", False

    genes: tuple[int, ...]  # their places among the task's, ascending
    weights: tuple[float, ...] = ()

    @property
    def sentence(self) -> str:
        if self.weights:
            return "The signature's score was the sum of its genes' values times their published weights."
        return "Only the signature's genes were kept."

    def apply(self, state: State, data: Predictors) -> Predictors:
        genes, rows, listed = np.intersect1d(data.genes, self.genes, assume_unique=True, return_indices=True)
        values, relative = data.values[rows], data.relative
        if self.weights:  # the score takes the first gene's place
            values, genes, relative = np.array([self.weights])[:, listed] @ values, np.array(self.genes[:1]), ()
        values = np.vstack([values, data.values[len(data.genes) :]])
        return replace(data, values=values, genes=genes, relative=relative)
