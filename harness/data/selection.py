"""Narrowing a dataset to the samples of a task, and logging each one that is left out."""

import operator
import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from harness.data.clinical import Clinical, Column, find_level, require_level, spelling_key
from harness.data.dataset import Dataset
from harness.data.names import ANY_ID, globbed, is_like, split_comparison
from harness.data.read_log import ReadLog, counted
from harness.errors import InputError, did_you_mean

_FEW_CODES = 10  # a numeric covariate with no more values than this may hold codes
_COMPARISONS = {
    ">=": (operator.ge, "at least"),
    "<=": (operator.le, "at most"),
    ">": (operator.gt, "above"),
    "<": (operator.lt, "below"),
}


class Selection:
    """The samples that are still in, sorted by id."""

    def __init__(self, dataset: Dataset, log: ReadLog) -> None:
        self.dataset, self.log = dataset, log
        self.rows = np.argsort(dataset.clinical.samples)
        self.clinical: Clinical = dataset.clinical.take(self.rows)

    @property
    def samples(self) -> np.ndarray:
        return self.clinical.samples

    def name(self, column: str, flag: str) -> str:
        found = self.clinical.require(column, flag)
        if found != column:
            self.log.notice(f"The column {found!r} was taken for {column!r} ({flag}).")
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
            self.log.leave_out("samples", reason, self.samples[~which])
            self.rows, self.clinical = self.rows[which], self.clinical.take(np.flatnonzero(which))

    def apply_keep(self, keep: dict[str, tuple[str, ...]]) -> None:
        """A key is a column, which may be followed by a comparison: {"sex": ("F",), "age>=": ("60",)}."""
        for key, wanted in keep.items():
            name, sign = (key, "") if self.clinical.find(key) else split_comparison(key)
            column = self.column(name, "--keep")
            levels = list(self.dataset.clinical.merge(column.name)[0].levels)
            if not sign and all(value[:1] in "<>" and value and not find_level(value, levels) for value in wanted):
                for value in wanted:  # as a study file may have it: {age: ">=60"}
                    bound = value.lstrip("<>=")
                    self._compare(column.name, value[:2] if value[1:2] == "=" else value[0], bound)
            elif sign in _COMPARISONS:
                for value in wanted:
                    self._compare(column.name, sign, value)
            else:
                keys = {spelling_key(require_level(value, levels, "--keep", column)) for value in wanted}
                holds = [value is not None and (spelling_key(value) in keys) != bool(sign) for value in column.values]
                reason = f"{column.name!r} is {'missing or' if sign else 'not'} {' or '.join(map(repr, wanted))}"
                self.retain(np.array(holds), reason)

    def _compare(self, name: str, sign: str, value: str) -> None:
        if not re.fullmatch(r"\s*-?\d*\.?\d+(e-?\d+)?\s*", value):
            raise InputError(f"--keep compares {name!r} with {value!r}, which is no number.", "Write 'age>=60', say.")
        holds, words = _COMPARISONS[sign]
        self.retain(
            holds(self.column(name, "--keep").numbers(), float(value)), f"{name!r} is not {words} {value.strip()}"
        )

    def covariate_names(
        self,
        globs: Sequence[str],
        *,
        categorical: Sequence[str],
        exclude: Sequence[str],
        other_roles: Iterable[str | None],
    ) -> tuple[str, ...]:
        """The covariates with their globs expanded. A glob skips ids, blank columns and those with other roles."""
        taken = {self.clinical.find(name) for name in other_roles if name}
        taken |= {table.sheet.names[0] for table in self.clinical.tables if not table.sheet.label}
        free = [name for name in self.clinical.names if name not in taken and not is_like(name, ANY_ID)]
        names = []
        for glob in globs:
            if self.clinical.find(glob) or not re.search(r"[*?[]", glob):
                names.append(glob)
                continue
            columns = [
                self.clinical.merge(name)[0]
                for name in np.array(free, object)[globbed(free, [glob]) & ~globbed(free, exclude)]
            ]
            if not (
                found := [
                    column.name for column in columns if column.present.any() and (column.values != self.samples).any()
                ]
            ):
                raise InputError(f"No clinical column matches {glob!r} (--covariate).", self.clinical.overview)
            names += found
        for glob in categorical:
            if not globbed(names, [glob]).any():
                remedy = f"{did_you_mean(glob, names)}Name it with --covariate too."
                raise InputError(f"No covariate matches {glob!r} (--categorical).", remedy)
        return tuple(dict.fromkeys(names))

    def covariates(self, names: Sequence[str], categorical: Sequence[str]) -> pd.DataFrame:
        index = pd.Index(self.samples, dtype=object)
        columns = {}
        for name in names:
            column = self.column(name, "--covariate")
            numeric = not globbed([name], categorical)[0] and (column.is_numeric() or not column.present.any())
            values = column.numbers() if numeric else column.categories(self.log)
            columns[name] = pd.Series(values, index, dtype=values.dtype)
            kind = "numeric" if numeric else f"categorical, with {counted(columns[name].nunique(), 'level')}"
            if numeric and len(column.levels) <= _FEW_CODES:
                kind += " (--categorical takes its numbers for codes)"
            missing = int(columns[name].isna().sum())
            gaps = f", and missing for {counted(missing, 'sample')}" if missing else ""
            self.log.notice(f"The covariate {name!r} is {kind}{gaps}.")
        return pd.DataFrame(columns, index=index)
