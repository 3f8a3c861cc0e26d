"""Cutting a sparse linear model loose from the genes that it does not use, so that their values are not needed."""

from dataclasses import dataclass, replace

import numpy as np

from harness.model.formula import MOST_INPUTS
from harness.model.record import SparseRecord
from harness.preprocessing.basic import Select
from harness.preprocessing.normalizing import Normalize, NormalizePanel
from harness.preprocessing.pipeline import FittedPipeline, Predictors, apply_step
from harness.preprocessing.thinning import Thin

_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Standalone:
    pipeline: FittedPipeline  # gives the features that count, and no others
    rows: np.ndarray  # where those stand among the learner's inputs
    sparse: SparseRecord | None  # None if that is all of them


def standalone(fitted: FittedPipeline, raw: Predictors, used: Predictors, slopes: np.ndarray) -> Standalone:
    """`raw` are the training samples before `fitted`, and `used` after it. `slopes` are for the unscaled `used`."""
    is_used = np.r_[slopes[: len(used.genes)].any(axis=1), np.ones(len(used.coded), bool)]
    rows = np.flatnonzero(is_used)
    gene_rows = rows[: len(rows) - len(used.coded)]
    genes, weights = used.genes[gene_rows], slopes[gene_rows]
    steps, data, needs_no_depth = [], raw, set()
    for step, state in fitted.split_after_normalization()[0].steps:
        if isinstance(step, Normalize) and step.span:
            given = data.take_genes(data.rows_of(step.span))
            in_assay, panel = np.isin(genes, given.genes), np.flatnonzero(np.isin(given.genes, genes))
            if len(panel) and _sum_to_zero(weights[in_assay]):
                sizes = step.sizes(state, given.values)
                step = NormalizePanel(step.zeros_are_gaps, span=step.span)
                state = step.state_for(panel, given.values, sizes, state["offset"])
            elif not len(panel):  # an assay that the model ignores need not be given at all
                state = {**state, "reference_rows": panel, "reference": np.empty(0)}
            if np.isin(state["reference_rows"], panel).all() and len(genes) <= MOST_INPUTS:
                needs_no_depth.add(step.span)
        steps.append((step, state))
        if not isinstance(step, Thin | Normalize):
            data = apply_step(step, state, data)
    # A library's total needs all its genes, so a model that does without them leaves new samples unthinned.
    kept = [
        (step, {"depth": None} if isinstance(step, Thin) and step.span in needs_no_depth else state)
        for step, state in steps
    ]
    pipeline = FittedPipeline((*kept, *fitted.steps[len(steps) :]))
    if is_used.all():
        return Standalone(pipeline, rows, None)
    sparse = SparseRecord(width=len(is_used), rows=rows.tolist())
    return Standalone(pipeline.then(Select(tuple(genes.tolist()), used.coded), {}), rows, sparse)


def learner_inputs(data: Predictors, sparse: SparseRecord | None) -> Predictors:
    """With a row of zeros for each feature that the learner was trained with, but gave no weight."""
    if sparse is None:
        return data
    values = np.zeros((sparse.width, data.values.shape[1]))
    values[sparse.rows] = data.values
    return replace(data, values=values, genes=np.arange(sparse.width - len(data.coded)), assays=(), relative=())


def _sum_to_zero(weights: np.ndarray) -> bool:
    return bool((np.abs(weights.sum(axis=0)) <= _ROUNDING * np.abs(weights).sum(axis=0)).all())
