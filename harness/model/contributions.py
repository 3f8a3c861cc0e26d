"""For a linear model, what each feature contributes to a sample's score, and the values that it multiplies."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from harness.model.folder import SavedModel, key_columns
from harness.preprocessing.pipeline import Predictors
from harness.tasks.assays import unique_labels

_LARGEST = 20


def contributions_table(
    model: SavedModel, data: Predictors, predictions: pd.DataFrame, called: np.ndarray
) -> pd.DataFrame:
    """coefficient x (value - the training median), for each sample's largest.

    With over two classes, the coefficients are those of the class that the sample is called.
    """
    coefficients = model.table("coefficients")[1:]  # without the intercept
    names = model.features[key_columns(model.features)]
    deviations = model.unscaled(data.values) - model.features["fill"].to_numpy()[:, None]
    rows, amounts = [np.empty(0, int)], [np.empty(0)]
    for sample in called:
        column = "coefficient"
        if column not in coefficients:
            column = f"coefficient_{predictions['predicted'].iloc[sample]}"
        terms = coefficients[column].to_numpy() * deviations[:, sample]
        largest = np.argpartition(-np.abs(terms), min(_LARGEST, len(terms)) - 1)[:_LARGEST]
        rows.append(largest[np.lexsort((largest, -np.abs(terms[largest])))])
        amounts.append(terms[rows[-1]] + 0.0)  # makes -0.0 into 0.0
    table = names.iloc[np.concatenate(rows)].reset_index(drop=True).assign(contribution=np.concatenate(amounts))
    table.insert(0, "sample", np.repeat(predictions["sample"].to_numpy()[called], min(_LARGEST, len(names))))
    return table


def normalized_table(model: SavedModel, data: Predictors, samples: Sequence[str]) -> pd.DataFrame:
    """Samples x the model's features, as coefficients.tsv takes them."""
    table = pd.DataFrame(model.unscaled(data.values).T, columns=unique_labels(model.features))
    table.insert(0, "sample", list(samples), allow_duplicates=True)
    return table
