"""The tables of a task's outer fits: summary, metrics, predictions and splits."""

import numpy as np
import pandas as pd

from harness.data.task import ClassOutcome, Outcome
from harness.evaluation.metrics import metric_names
from harness.evaluation.predictions import ClassPrediction, Prediction
from harness.results.intervals import corrected_estimate
from harness.results.tables import MODEL
from harness.results.task_results import TaskResults


def summary_table(task: TaskResults) -> pd.DataFrame:
    rows = []
    for results in task.models.values():
        ratio = task.test_to_train(results.analysis.splits)
        for name in metric_names(task.plan.outcome.kind):
            estimate = corrected_estimate(results.scores(name), ratio)
            interval = estimate.interval(*task.metric_range(name))
            rows.append((*results.name, name, estimate.mean, *interval, estimate.splits, results.failed))
    return pd.DataFrame(rows, columns=[*MODEL, "metric", "mean", "ci_low", "ci_high", "splits", "failed"])


def metrics_table(task: TaskResults) -> pd.DataFrame:
    names = metric_names(task.plan.outcome.kind)
    rows = [
        (*results.name, split, name, fit.scores[name])
        for results in task.models.values()
        for split, fit in results.fits.items()
        for name in names
    ]
    return pd.DataFrame(rows, columns=[*MODEL, "split", "metric", "value"])


def predictions_table(task: TaskResults) -> pd.DataFrame:
    fits = [(results.name, split, fit) for results in task.models.values() for split, fit in results.fits.items()]
    tested = [task.folds[split].test for _, split, _ in fits]
    rows = np.concatenate(tested)
    table = pd.DataFrame([(*name, split) for name, split, _ in fits], columns=[*MODEL, "split"])
    table = table.take(np.repeat(np.arange(len(fits)), [len(test) for test in tested])).reset_index(drop=True)
    table["sample"] = np.array(task.plan.source.task.samples, dtype=object)[rows]
    truth = task.plan.outcome.take(rows)
    answers = prediction_columns([fit.prediction for _, _, fit in fits if fit.prediction], getattr(truth, "labels", ()))
    return pd.concat([table, pd.DataFrame({**truth_columns(truth), **answers})], axis=1)


def truth_columns(truth: Outcome) -> dict[str, np.ndarray]:
    if isinstance(truth, ClassOutcome):
        return {"truth": np.array(truth.labels, dtype=object)[truth.codes]}
    return {"time": truth.time, "event": truth.event.astype(int)}


def prediction_columns(predictions: list[Prediction], labels: tuple[str, ...]) -> dict[str, np.ndarray]:
    of_classes = [one for one in predictions if isinstance(one, ClassPrediction)]
    if not of_classes:
        return {"risk": np.concatenate([one.risk for one in predictions if not isinstance(one, ClassPrediction)])}
    probabilities = np.concatenate([one.probabilities for one in of_classes])
    return {
        "predicted": np.array(labels, dtype=object)[np.concatenate([one.predicted for one in of_classes])],
        **{f"prob_{label}": probabilities[:, code] for code, label in enumerate(labels)},
    }


def splits_table(task: TaskResults) -> pd.DataFrame:
    samples = task.plan.source.task.samples
    rows = [
        (split, samples[row], role)
        for split, fold in task.folds.items()
        for role, members in (("train", fold.train), ("test", fold.test))
        for row in members
    ]
    return pd.DataFrame(rows, columns=["split", "sample", "role"])
