"""Bringing values of any kind to a log scale, without training samples."""

import numpy as np

from harness.preprocessing.normalizing import signed_log
from harness.tasks.kinds import COUNTS, ValueKind


def on_log_scale(values: np.ndarray, kind: ValueKind) -> np.ndarray:
    """Each sample on a log scale, with nothing learned from any other. Counts become counts per million first."""
    if kind == COUNTS:
        values = values * (1e6 / np.maximum(np.nansum(values, axis=0), 1))
    return signed_log(values) if kind.is_linear else values
