"""Narrowing a dataset to the samples of a task, with an account of each one left out."""

from collections import Counter

import numpy as np
import pandas as pd

from harness.data.account import Account, counted
from harness.data.clinical import Clinical, Column, require_level, spelling_key
from harness.data.dataset import Dataset
from harness.data.ids import tcga_patient
from harness.errors import InputError
from harness.options import TaskSpec


class Selection:
    """The samples that are still in, sorted by id."""

    def __init__(self, dataset: Dataset, account: Account) -> None:
        self.dataset, self.account = dataset, account
        self.rows = np.argsort(dataset.clinical.samples)
        self.clinical: Clinical = dataset.clinical.take(self.rows)

    @property
    def samples(self) -> np.ndarray:
        return self.clinical.samples

    def name(self, column: str, flag: str) -> str:
        found = self.clinical.require(column, flag)
        if found != column:
            self.account.tell(f"The column {found!r} was taken for {column!r} ({flag}).")
        return found

    def column(self, name: str, flag: str) -> Column:
        return self.clinical.columns([self.name(name, flag)]).popitem()[1]

    def retain(self, which: np.ndarray, reason: str) -> None:
        if not which.any():
            raise InputError(
                f"No sample is left: the last {len(which):,} went because {reason}.",
                "`harness inspect` without that flag shows the columns and their values.",
            )
        if not which.all():
            self.account.leave_out("samples", reason, self.samples[~which])
            self.rows, self.clinical = self.rows[which], self.clinical.take(np.flatnonzero(which))

    def apply_keep(self, keep: dict[str, tuple[str, ...]]) -> None:
        for name, wanted in keep.items():
            column = self.column(name, "--keep")
            everyone, _ = self.dataset.clinical.merge(column.name)
            keys = {spelling_key(require_level(value, list(everyone.levels), "--keep", column)) for value in wanted}
            holds = [value is not None and spelling_key(value) in keys for value in column.values]
            self.retain(np.array(holds), f"--keep {name}={','.join(wanted)} does not hold")

    def covariates(self, spec: TaskSpec) -> pd.DataFrame:
        index = pd.Index(self.samples, dtype=object)
        columns = {}
        for name in spec.covariates:
            column = self.column(name, "--covariate")
            numeric = name not in spec.categorical and (column.is_numeric() or not column.present.any())
            values = column.numbers() if numeric else column.categories(self.account)
            columns[name] = pd.Series(values, index, dtype=values.dtype)
            kind = "numeric" if numeric else f"categorical, with {counted(columns[name].nunique(), 'level')}"
            missing = int(columns[name].isna().sum())
            gaps = f", and missing for {counted(missing, 'sample')}" if missing else ""
            self.account.tell(f"The covariate {name!r} is {kind}{gaps}.")
        return pd.DataFrame(columns, index=index)

    def groups(self, name: str | None) -> np.ndarray | None:
        """The column `name`, where a sample without a value is a group of its own; or else TCGA's patients."""
        if name:
            values = self.column(name, "--group").categories(self.account)
            groups = np.where(pd.isna(values), self.samples, values)
            self.account.tell(f"The samples form {counted(len(set(groups)), 'group')} by {name!r}.")
            return groups
        patients = [tcga_patient(sample) for sample in self.samples]
        if shared := sum(count > 1 for count in Counter(patients).values()):
            self.account.tell(
                f"The TCGA barcodes show {counted(shared, 'patient')} with several samples, "
                "so samples are grouped by patient."
            )
            return np.array(patients, object)
        return None
