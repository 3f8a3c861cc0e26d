"""What a model's record keeps of how the training samples were predicted, for a new patient to be placed among them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

PERCENTILES = np.arange(5, 100, 5)
EVERYONE = ""


def result_percentiles(predictions: pd.DataFrame, outcome: Mapping[str, Any]) -> dict[str, list[float]]:
    """From a table of predictions, the `PERCENTILES` of the result within each class, or else among everyone.

    `outcome` is that of the model's record.
    """
    if outcome["kind"] == "class":
        by_class = predictions.groupby("truth")
        results = {str(label): rows[f"prob_{outcome['positive'] or label}"] for label, rows in by_class}
    else:
        results = {EVERYONE: predictions["risk" if outcome["kind"] == "survival" else "predicted"]}
    return {
        label: [float(f"{value:.4g}") for value in np.percentile(values, PERCENTILES)]
        for label, values in results.items()
    }
