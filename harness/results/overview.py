"""A first look at a task's data: its principal components, and the genes that go most with the outcome."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from harness.engine.planning.task_data import LoadedData
from harness.numerics import centred_rows
from harness.outcomes.base import Outcome
from harness.preprocessing.pipeline import Predictors, Step, fit_step
from harness.results.diagnostics import of_kind

MOST_TASKS = 3  # The report of a larger study has no room for the figure.
_GENES = 500  # The most variable genes carry the picture, and keep it cheap.
_ASSOCIATED_GENES, _LEAST_FOR_A_CLASS = 100, 10
_BLOCK = 2000  # This many genes are handled at a time, so that the matrix is not copied.


def normalized(data: Predictors, steps: Sequence[Step], outcome: Outcome) -> Predictors:
    """The steps are fitted on all samples here. That is for the eye only, and reaches no model."""
    for step in steps:
        data = fit_step(step, data, outcome)[1]
    return data


def components_table(
    samples: Sequence[str], raw: Predictors, after: Predictors, outcome: Outcome
) -> pd.DataFrame | None:
    if min(raw.values.shape) < 3:
        return None
    stages = {"as read": _components(raw.values)}
    if after is not raw and len(after.values) > 1:
        stages["after preprocessing"] = _components(after.values)
    labels = of_kind(outcome.kind).sample_labels(pd.DataFrame(outcome.truth_columns()))
    about = pd.DataFrame({"sample": samples, "outcome": labels, "batch": "" if raw.batches is None else raw.batches})
    tables = {stage: about.assign(**components) for stage, components in stages.items()}
    return pd.concat(tables, names=["stage", None]).reset_index("stage")


def associations_table(loaded: LoadedData, data: Predictors, outcome: Outcome) -> pd.DataFrame:
    """The genes that correlate most with the outcome; with several classes, as many for each class."""
    signed = np.vstack([outcome.correlations(block) for block in centred_blocks(data.values)])
    strength = np.abs(signed).max(axis=1) if signed.shape[1] == 1 else signed.max(axis=1)
    order = np.argsort(-strength.round(6), kind="stable")
    # The classes take turns, as those that are large or distinct would otherwise fill the list.
    turn = pd.Series(order).groupby(signed[order].argmax(axis=1)).cumcount()
    top = order[turn < max(_ASSOCIATED_GENES // signed.shape[1], _LEAST_FOR_A_CLASS)]
    columns = {"correlation": strength[top].round(4), "direction": outcome.directions(signed[top])}
    return pd.DataFrame(loaded.feature_columns(data.genes[top]) | columns)


def _components(values: np.ndarray) -> dict[str, np.ndarray]:
    """From genes x samples. A missing value counts as its gene's mean."""
    spreads = [(block**2).sum(axis=1) for block in centred_blocks(values)]
    top = centred_rows(values[np.argsort(-np.concatenate(spreads), kind="stable")[:_GENES]])
    _, singular, axes = np.linalg.svd(top, full_matrices=False)
    variances, columns = singular**2 / ((singular**2).sum() or 1), {}
    for number, place in enumerate(np.minimum([0, 1], len(singular) - 1), 1):
        # The sign and the last digits would otherwise depend on the machine's linear algebra.
        scores = axes[place] * np.sqrt(variances[place] * top.shape[1])
        columns[f"pc{number}"] = (scores * np.sign(scores[np.abs(scores).round(6).argmax()])).round(4) + 0.0
        columns[f"pc{number}_share"] = variances[place].round(4)
    return columns


def centred_blocks(values: np.ndarray) -> Iterator[np.ndarray]:
    return (centred_rows(values[start : start + _BLOCK]) for start in range(0, len(values), _BLOCK))
