"""The samples' first two principal components, before and after preprocessing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from harness.outcomes.base import Outcome
from harness.preprocessing.pipeline import Predictors, Step
from harness.results.diagnostics import of_kind

MOST_TASKS = 3  # The report of a larger study has no room for the figure.
_GENES = 500  # The most variable genes carry the picture, and keep it cheap.
_BLOCK = 2000  # Variances are computed for this many genes at a time, so that the matrix is not copied.


def components_table(
    samples: Sequence[str], data: Predictors, steps: Sequence[Step], outcome: Outcome
) -> pd.DataFrame | None:
    """The steps are fitted on all samples here. That is for the eye only, and reaches no model."""
    if min(data.values.shape) < 3:
        return None
    stages, batches = {"as read": _components(data.values)}, data.batches
    for step in steps:
        data = step.fit_and_apply(data, outcome)[1]
    if any(step.normalizes for step in steps) and len(data.values) > 1:
        stages["after preprocessing"] = _components(data.values)
    labels = of_kind(outcome.kind).sample_labels(pd.DataFrame(outcome.truth_columns()))
    about = pd.DataFrame({"sample": samples, "outcome": labels, "batch": "" if batches is None else batches})
    return pd.concat([about.assign(**own) for own in stages.values()], keys=stages, names=["stage", None]).reset_index(
        "stage"
    )


def _components(values: np.ndarray) -> dict[str, np.ndarray]:
    """From genes x samples. A missing value counts as its gene's mean."""
    spreads = [(_centred(values[start : start + _BLOCK]) ** 2).sum(axis=1) for start in range(0, len(values), _BLOCK)]
    top = _centred(values[np.argsort(-np.concatenate(spreads), kind="stable")[:_GENES]])
    _, singular, axes = np.linalg.svd(top, full_matrices=False)
    variances, columns = singular**2 / ((singular**2).sum() or 1), {}
    for number, place in enumerate(np.minimum([0, 1], len(singular) - 1), 1):
        # The sign and the last digits would otherwise depend on the machine's linear algebra.
        scores = axes[place] * np.sqrt(variances[place] * top.shape[1])
        columns[f"pc{number}"] = (scores * np.sign(scores[np.abs(scores).round(6).argmax()])).round(4) + 0.0
        columns[f"pc{number}_share"] = variances[place].round(4)
    return columns


def _centred(values: np.ndarray) -> np.ndarray:
    if not np.isnan(means := values.mean(axis=1, keepdims=True)).any():
        return values - means
    return np.nan_to_num(values - pd.DataFrame(values).mean(axis=1).to_numpy()[:, None])
