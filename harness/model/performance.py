"""What a model's record keeps of how the training samples were predicted, for a new patient to be placed among them."""

import numpy as np
import pandas as pd

PERCENTILES = np.arange(5, 100, 5)
EVERYONE = ""


def result_percentiles(predictions: pd.DataFrame, positive: str | None) -> dict[str, list[float]]:
    """From a table of predictions, the `PERCENTILES` of the result within each class, or else among everyone."""
    if "risk" in predictions or not any(column.startswith("prob_") for column in predictions):
        results = {EVERYONE: predictions["risk" if "risk" in predictions else "predicted"]}
    else:
        results = {str(label): rows[f"prob_{positive or label}"] for label, rows in predictions.groupby("truth")}
    return {
        label: [float(f"{value:.4g}") for value in np.percentile(values, PERCENTILES)]
        for label, values in results.items()
    }
