"""The folder that `harness predict` writes, as the report sees it."""

from collections.abc import Sequence
from pathlib import Path

from harness.reporting import migration
from harness.reporting.folder import Folder, Record
from harness.reporting.predictions import Predictions


class Validation(Folder):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "Run `harness predict` again.")
        self.record = self.document("prediction")
        self.model: Record = migration.complete_model(self.record["model"])
        self.cohort: Record = self.record["cohort"]
        self.threshold: float | None = self.model["threshold"]
        self.label: str = self.model["algorithm"]

    def predictions(self, texts: Sequence[str], numbers: Sequence[str]) -> Predictions:
        """Those of the samples that have an outcome."""
        table = self.read("predictions", texts=texts, numbers=numbers)
        table = table[table[[*numbers]].notna().all(axis=1) & (table[[*texts]] != "").all(axis=1)]
        if len(table) != self.cohort["scored"]:
            raise self.damaged("predictions.tsv", "some of its rows or values are missing")
        return Predictions(self.cohort, table.assign(label=self.label, split=1), [self.label], resampled=False)
