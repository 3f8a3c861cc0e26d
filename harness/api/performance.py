"""How well a final model's recipe predicted held-out samples: from a finished run, or else from a few splits."""

from dataclasses import dataclass, replace

import pandas as pd

from harness.api.job import Job
from harness.api.results import Results
from harness.engine.planning.plan import Plan
from harness.engine.planning.resampling import check_outer_splits
from harness.engine.storing.store import Store
from harness.errors import InputError
from harness.model.performance import result_percentiles
from harness.model.record import ModelRecord, ScoreRecord
from harness.results import scores
from harness.results.columns import NAME
from harness.results.task_results import stored_results
from harness.results.uncertainty import Uncertainty

_SPLITS = 10
_METRICS = {"class": "auroc", "survival": "c_index", "regression": "r2"}


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One model's rows of summary.tsv and of its task's predictions."""

    summary: pd.DataFrame
    predictions: pd.DataFrame

    @classmethod
    def of_run(cls, run: Results, task: str, name: list[str]) -> "HeldOut":
        summary, predictions = run.summary[run.summary["task"] == task], run.predictions(task)
        return cls(*(table[(table[NAME] == name).all(axis=1)] for table in (summary, predictions)))

    @classmethod
    def resampled(cls, job: Job, plan: Plan, store: Store) -> "HeldOut | None":
        """None for a model with an inner loop, whose splits would take many times as long as its training."""
        [task] = plan.tasks
        [analysis] = task.analyses
        model = replace(analysis.models[-1], needs_held_out=False)
        try:
            check_outer_splits(task.resampler, task.name)
        except InputError:
            return None
        if model.nested:
            return None
        splits = task.resampler.split_count(1 if task.resampler.folds else _SPLITS)
        task = replace(task, final=False, analyses=(replace(analysis, models=(model,), splits=splits),))
        plan = replace(plan, tasks=(task,))
        job.progress.notice("Scoring the model on held-out samples, for its calculator.")
        job.compute(plan, store, job.work(plan, store))
        results = stored_results(task, store)
        if not any(fitted.packed for fitted in results.models.values()):
            return None
        return cls(scores.summary_table(Uncertainty(results)), scores.predictions_table(results))

    def added_to(self, record: ModelRecord) -> ModelRecord:
        rows = self.summary[self.summary["metric"] == _METRICS[record.outcome["kind"]]].dropna(subset="mean")
        for row in rows.itertuples():
            ends = None if pd.isna(row.ci_low) else (row.ci_low, row.ci_high)
            score = ScoreRecord(metric=row.metric, value=row.mean, interval=ends, splits=row.splits)
            record = record.model_copy(update={"score": score})
        # Each fit has its own scale of risk, so only probabilities carry over to the final model.
        if record.outcome["kind"] == "class" and len(self.predictions):
            percentiles = result_percentiles(self.predictions, record.outcome)
            record = record.model_copy(update={"percentiles": percentiles, "percentiles_are_held_out": True})
        return record
