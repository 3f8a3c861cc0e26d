"""From what the user says to a task."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from harness.data.spec import Source, TaskSpec
from harness.data.task import ClassOutcome, Outcome, SurvivalOutcome, Task
from harness.errors import InputError, did_you_mean, listing


def _read(source: Source) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    if not source.is_file():
        raise InputError(f"{source} is not a file.", "Check the path.")
    separator = "," if ".csv" in source.suffixes else "\t"
    table = pd.DataFrame(np.loadtxt(source, dtype=object, delimiter=separator, comments=None))
    return table.iloc[1:, 1:].set_axis(table.iloc[1:, 0]).set_axis(table.iloc[0, 1:], axis=1)


def load_task(spec: TaskSpec) -> Task:
    data = pd.concat([_read(source) for source in spec.data], axis=1, join="inner")
    clinical = pd.concat([_read(source) for source in spec.clinical], axis=1).replace("", None)
    if not data.index.isin(clinical.index).any():
        data = data.T
    clinical = clinical[clinical.index.isin(data.index)].sort_index()
    if clinical.empty:
        raise InputError("The sample ids of the data and the clinical table do not match.")
    outcome_columns = [*spec.time, spec.event] if spec.event else [spec.target or "Class"]
    for name in [*outcome_columns, *spec.keep, *spec.covariates, *filter(None, [spec.group, spec.test_by])]:
        if name not in clinical:
            raise InputError(f"No column {name!r}.", f"{did_you_mean(name, clinical)}Columns: {listing(clinical)}.")
    for name, values in spec.keep.items():
        clinical = clinical[clinical[name].isin(values)]
    clinical = clinical.dropna(subset=outcome_columns)
    outcome: Outcome
    if spec.event:
        event = clinical[spec.event].isin([spec.event_value] if spec.event_value else ["1", "TRUE"])
        outcome = SurvivalOutcome(clinical[spec.time[0]].to_numpy(float), event.to_numpy())
    else:
        labels, codes, counts = np.unique(clinical[outcome_columns[0]], return_inverse=True, return_counts=True)
        if len(labels) < 2 or counts.min() < 2:
            raise InputError("A task needs two classes or more, each with at least 2 samples.")
        positive = list(labels).index(spec.positive) if spec.positive else int(counts.argmin())
        outcome = ClassOutcome(tuple(labels), codes, positive if len(labels) == 2 else None)
    covariates = pd.DataFrame(index=clinical.index)
    for name in spec.covariates:
        try:
            covariates[name] = clinical[name].astype(float)
        except ValueError:
            covariates[name] = clinical[name].astype(object).where(clinical[name].notna(), None)
    cells = data.to_numpy()[data.index.get_indexer(clinical.index)]
    paths = [source for source in (*spec.data, *spec.clinical) if isinstance(source, Path)]
    return Task(
        spec.name,
        tuple(clinical.index),
        tuple(data.columns),
        np.ascontiguousarray(np.where(cells == "", np.nan, cells).astype(float).T),
        covariates,
        outcome,
        clinical[spec.group].to_numpy(object) if spec.group else None,
        clinical[spec.test_by].to_numpy(object) if spec.test_by else None,
        input_hashes={str(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths},
    )
