"""The folder that `harness predict` writes, as the report sees it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from harness.model.prediction_record import PredictionRecord
from harness.reporting import migration
from harness.reporting.folder import Folder
from harness.reporting.predictions import Predictions
from harness.results.columns import PREDICTION_TABLES

# For each kind of outcome, the scores that are shown. The first measures discrimination.
_SHOWN_METRICS = {
    "class": ["auroc", "recall", "specificity", "ppv", "npv", "balanced_accuracy", "accuracy", "auprc", "brier"],
    "survival": ["c_index", "uno_c", "ibs"],
    "regression": ["spearman", "r2", "rmse", "mae"],
}


class Validation(Folder):
    def __init__(self, path: Path) -> None:
        super().__init__(path, PREDICTION_TABLES, "Run `harness predict` again.")
        self.record = self.document("prediction.json", PredictionRecord)
        self.model = migration.complete_model(self.record.model)
        self.cohort = self.record.cohort
        self.threshold: float | None = self.model["threshold"]
        self.label: str = self.model["algorithm"]

    @cached_property
    def scores(self) -> pd.DataFrame:
        """By metric, in the order in which they are shown."""
        return self.table("scores").set_index("metric").reindex(_SHOWN_METRICS[self.cohort.outcome])

    @property
    def chance(self) -> float:
        """The first score of a model that knows nothing."""
        return 0.0 if self.cohort.outcome == "regression" else 0.5

    def predictions(self, texts: Sequence[str], numbers: Sequence[str]) -> Predictions:
        """Those of the samples that have an outcome."""
        table = self.read("predictions", texts=texts, numbers=numbers)
        table = table[table[[*numbers]].notna().all(axis=1) & (table[[*texts]] != "").all(axis=1)]
        if len(table) != self.cohort.scored:
            raise self.damaged("predictions.tsv", "some of its rows or values are missing")
        return Predictions(self.cohort, table.assign(label=self.label, split=1), [self.label], resampled=False)
