"""The folder that `harness predict` writes, as the report sees it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from harness.model.prediction_record import PredictionRecord
from harness.outcomes.survival.time_points import risk_at, risk_column, round_times
from harness.reporting.breakdowns import Breakdowns
from harness.reporting.folder import Folder
from harness.reporting.predictions import Predictions
from harness.results.columns import PREDICTION_TABLES

# For each kind of outcome, the scores that are shown. The first measures discrimination.
_SHOWN_METRICS = {
    "class": ["auroc", "recall", "specificity", "ppv", "npv", "balanced_accuracy", "accuracy", "auprc", "brier"],
    "survival": ["c_index", "uno_c", "ibs"],
    "regression": ["spearman", "r2", "rmse", "mae"],
}
_CLINICAL = "the clinical-only model"


class Validation(Folder):
    def __init__(self, path: Path) -> None:
        super().__init__(path, PREDICTION_TABLES, "Run `harness predict` again.")
        self.record = self.document("prediction.json", PredictionRecord)
        self.model, self.cohort = self.record.model, self.record.cohort
        self.label = self.model.algorithm
        self.threshold: float | None = self.model.decision.get("threshold")
        self.risk_cutpoints: list[float] | None = self.model.decision.get("risk_cutpoints")
        self.cohort.assays = self.model.assays
        self.cohort.categorical = [covariate.name for covariate in self.model.covariates if covariate.levels]
        # Before release 0.3.0, a prediction had curves but no reported times. It gets round ones.
        self._old_times = () if self.cohort.reported_times else round_times(max(self.cohort.cutoffs, default=0), None)
        self.cohort.reported_times += self._old_times

    @cached_property
    def scores(self) -> pd.DataFrame:
        """By metric, in the order in which they are shown."""
        return self.table("scores").set_index("metric").reindex(_SHOWN_METRICS[self.cohort.outcome])

    @cached_property
    def unusual(self) -> pd.DataFrame:
        """The samples that are unlike the training samples, the furthest first. Release 0.2.0 marked none."""
        table = self.table("predictions")
        if "unusual" not in table:
            return pd.DataFrame(columns=["sample", "distance"])
        return table[table["unusual"].astype(str).str.lower() == "true"].sort_values("distance", ascending=False)

    @property
    def predictors(self) -> str:
        """What the model uses, as an analysis's `predictors` says it."""
        if not self.model.covariates:
            return "genes"
        return "both" if len(self.table("shift")) else "clinical"

    @property
    def chance(self) -> float:
        """The first score of a model that knows nothing."""
        return self.breakdowns.chance

    @cached_property
    def breakdowns(self) -> Breakdowns:
        return Breakdowns.read(self.cohort, self.table)

    def predictions(self, texts: Sequence[str], numbers: Sequence[str]) -> Predictions:
        """Those of the samples that have an outcome, by the model and by its clinical-only companion."""
        table, rivals = self._scored("predictions", texts, numbers).assign(label=self.label), {"model": self.label}
        if self._old_times:
            curves = self.table("curves").pivot(index="sample", columns="time", values="survival").loc[table["sample"]]
            grid, curves = curves.columns.to_numpy(), curves.to_numpy()
            table = table.assign(**{risk_column(time): risk_at(time, grid, curves) for time in self._old_times})
        if len(self.table("comparisons")):
            rivals["clinical"] = _CLINICAL
            table = pd.concat([table, self._scored("clinical_predictions", texts, numbers).assign(label=_CLINICAL)])
        return Predictions(
            self.cohort, table.assign(split=1), [self.label], resampled=False, breakdowns=self.breakdowns, rivals=rivals
        )

    def _scored(self, name: str, texts: Sequence[str], numbers: Sequence[str]) -> pd.DataFrame:
        table = self.read(name, texts=texts, numbers=numbers)
        table = table[table[[*numbers]].notna().all(axis=1) & (table[[*texts]] != "").all(axis=1)]
        if len(table) != self.cohort.scored:
            raise self.damaged(f"{name}.tsv", "some of its rows or values are missing")
        return table
