"""Say how the files of a task were understood, and export them in that form."""

import csv
import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness.api.setup import set_up
from harness.data.cells import number_text
from harness.data.clinical import Column
from harness.data.names import make_unique, split_comparison
from harness.data.read_log import counted
from harness.data.readers import hash_file
from harness.data.selection import Selection
from harness.errors import InputError, printable
from harness.option_types import NamedSource, as_list
from harness.options import TaskSpec, flag_name, with_keywords
from harness.outcomes.flags import OutcomeFlags
from harness.preprocessing.recipe import RecipeOptions, recipe_for
from harness.progress import Progress
from harness.tasks.assays import feature_columns, joined_assays, unique_labels
from harness.tasks.grouping import find_groups
from harness.tasks.inputs import covariate_names
from harness.tasks.load import make_task, select_samples
from harness.tasks.quality import quality_warnings
from harness.tasks.suggestions import suggest_outcomes
from harness.tasks.task import Task

_RECEIPT = ".harness-export.json"  # the hashes of what was exported, so that nothing else is ever overwritten
_SHOWN_LEVELS = 6


@dataclass(frozen=True, eq=False)
class Inspection:
    expression: pd.DataFrame  # samples in rows
    clinical: pd.DataFrame  # text as it was written; None is missing
    task: Task | None  # None if no outcome was named
    columns: dict[str, str]  # a summary of each clinical column
    layouts: dict[str, dict[str, object]]  # for each file, its parts under the flags that overrule them
    notices: tuple[str, ...]
    warnings: tuple[str, ...]
    exported: tuple[Path, ...] = ()
    suggestions: tuple[str, ...] = ()  # without an outcome: commands for the likely ones

    def lines(self) -> list[str]:
        values = self.expression.to_numpy()
        facts = {
            "Samples": _count_with_examples(self.expression.index),
            "Features": _count_with_examples(self.expression.columns),
        }
        if known := int(pd.notna(values).sum()):
            low, high = pd.Series(values.ravel("K")).agg(["min", "max"])
            facts["Values"] = f"{low:g} to {high:g}; {values.size - known:,} missing"
        if self.task is None:
            facts["Outcome"] = "none yet: name one with --target, or with --time and --event"
        else:
            facts[self.task.outcome.title] = self.task.outcome.summary()
        layouts = [
            [label, *(f"  {part}" for part in _two_columns(parts))] for label, parts in self.layouts.items() if parts
        ]
        sections = {
            "Layout, with the flags that overrule it": [line for lines in layouts for line in lines],
            "Clinical columns": _two_columns(self.columns),
            "How the input was read": list(self.notices),
            "Warnings": list(self.warnings),
            "Likely outcomes, as commands to paste": list(self.suggestions),
            "Exported": list(map(str, self.exported)),
        }
        lines = _two_columns(facts)
        for title, entries in sections.items():
            if entries:
                lines += ["", title, *(f"  {entry}" for entry in entries)]
        return list(map(printable, lines))


@with_keywords("inspect")
def inspect(
    *,
    export: str | Path | None = None,
    figure: str | Path | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Inspection:
    """The options are the task keys of a study file. `figure` names a file for the principal components."""
    [spec] = set_up(None, options, progress or Progress()).study.tasks.values()
    inspection = inspect_task(spec, Path(export) if export else None)
    if figure is None:
        return inspection
    from harness.api.figures import save_components

    save_components(inspection.task, RecipeOptions.of(spec), Path(figure))
    return replace(inspection, exported=(*inspection.exported, Path(figure)))


def inspect_task(spec: TaskSpec, export: Path | None = None) -> Inspection:
    selection, outcome_flags = select_samples(spec), OutcomeFlags.of(spec)
    log = selection.log
    task = make_task(spec, selection) if outcome_flags.name_an_outcome(selection) else None
    if task:
        recipe = recipe_for(task, RecipeOptions.of(spec))
        log.notice(*recipe.notices)
        assays, features, values = task.assays, task.features, task.expression
        warnings = [*quality_warnings(task), *recipe.warnings]
    else:
        # The covariates and the groups are read only for the notices that they give.
        selection.covariates(covariate_names(spec, selection, ()), spec.categorical)
        assays, joined = joined_assays(
            selection.dataset.assays(selection.rows, log),
            samples=len(selection.rows),
            normalize=spec.normalize,
            is_logged=spec.log2,
            cohorts=None,
            log=log,
        )
        features, values = joined.features, joined.values
        find_groups(selection, spec.group, [values])
        warnings = log.warnings
        log.notice(*(assay.finding for assay in assays))

    labels = unique_labels(feature_columns(assays, np.array(features, object), np.arange(len(features))))
    index = pd.Index(selection.samples, name="sample")
    expression = pd.DataFrame(values.T, index, labels, copy=False)
    cells, summaries = _clinical_columns(selection)
    clinical = pd.DataFrame(cells, index, dtype=object)
    tables = {"expression.tsv": expression, "clinical.tsv": clinical}
    exported = () if export is None else _export(tables, Path(export), list(log.hashes))
    suggested = [] if task else suggest_outcomes(outcome_flags, selection)
    return Inspection(
        expression=expression,
        clinical=clinical,
        task=task,
        columns=summaries,
        layouts=log.layouts,
        notices=tuple(log.notices),
        warnings=tuple(warnings),
        exported=exported,
        suggestions=tuple(_command(replace(spec, **options)) for options in suggested),
    )


def _command(spec: TaskSpec) -> str:
    """The `harness run` command for a task."""
    words = ["harness", "run"]
    for key, value in vars(spec).items():
        if key == "name" or value is getattr(TaskSpec, key, None):  # the class holds the defaults
            continue
        arguments = value
        if key == "keep":
            arguments = [_keep_argument(condition, kept) for condition, kept in value.items()]
        elif isinstance(value, dict):
            arguments = [f"{name}={_shown(item)}" for name, item in value.items()]
        for argument in as_list(arguments):
            if argument is True:
                words.append(flag_name(key))
            elif argument is not False:
                words += [flag_name(key), _shown(argument)]
    return shlex.join(words)


def _keep_argument(condition: str, values: tuple[str, ...]) -> str:
    """`condition` is a column's name, with its comparison unless that is `=`."""
    has_comparison = split_comparison(condition)[1]
    listed = ",".join(f'"{value}"' if "," in value else value for value in values)
    return condition + listed if has_comparison else f"{condition}={listed}"


def _shown(value: object) -> str:
    if isinstance(value, NamedSource):
        return f"{value.name}={_shown(value.source)}"
    if isinstance(value, Path):
        return str(value.relative_to(Path.cwd()) if value.is_relative_to(Path.cwd()) else value)
    return str(value) if isinstance(value, str | int | float) else "FILE"


def _clinical_columns(selection: Selection) -> tuple[dict[str, object], dict[str, str]]:
    cells: dict[str, object] = {}
    summaries = {}
    for name in selection.clinical.names:
        column, conflicts = selection.clinical.merge(name)
        if (column.values == selection.samples).all():
            continue
        cells[name] = column.values
        parts = [_summary(column)]
        if missing := int((~column.present).sum()) - len(conflicts):
            parts.append(f"{missing:,} missing")
        if conflicts:
            parts.append(f"rows disagree for {counted(len(conflicts), 'sample')}")
        summaries[name] = "; ".join(filter(None, parts))
    return cells, summaries


def _summary(column: Column) -> str:
    levels = sorted(column.levels.items(), key=lambda level: -level[1])
    if len(levels) > _SHOWN_LEVELS and column.is_numeric():
        try:
            numbers = pd.Series(replace(column, has_no_codes=True).numbers())  # the range shows a -999
        except InputError:
            return "mostly numbers, but some are unclear or text"
        return f"numbers from {numbers.min():g} to {numbers.max():g}"
    shown = levels[: _SHOWN_LEVELS if levels and levels[0][1] > 1 else 2]
    text = ", ".join(f"{level[:40]} ({count:,})" for level, count in shown)
    return text if len(shown) == len(levels) else f"{text} and {len(levels) - len(shown):,} more"


def _count_with_examples(names: pd.Index) -> str:
    if not len(names):
        return "0"
    more = ", ..." if len(names) > 3 else ""
    return f"{len(names):,} ({', '.join(names[:3])}{more})"


def _two_columns(entries: Mapping[str, object]) -> list[str]:
    width = min(max(map(len, entries), default=0), 40)
    return [f"{name:<{width}}  {text}" for name, text in entries.items()]


def _export(tables: dict[str, pd.DataFrame], folder: Path, inputs: list[str]) -> tuple[Path, ...]:
    receipt = folder / _RECEIPT
    try:
        exported_hashes = receipt.read_text(encoding="utf-8") if receipt.is_file() else ""
        for path in (folder / name for name in tables):
            is_input = path.exists() and any(Path(name).exists() and path.samefile(name) for name in inputs)
            if is_input or path.is_symlink() or (path.exists() and hash_file(path) not in exported_hashes):
                problem = "is an input of this task" if is_input else "is there already, and is not an untouched export"
                raise InputError(f"{path} {problem}.", "Give --export another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            _write(table, folder / name)
        receipt.write_text(json.dumps({name: hash_file(folder / name) for name in tables}), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot export to {folder}: {error.strerror}.", "Give --export another folder.") from None
    return tuple(folder / name for name in tables)


def _write(table: pd.DataFrame, path: Path) -> None:
    values = table.to_numpy()
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(make_unique(["sample", *table.columns]))
        for sample, row in zip(table.index, values, strict=True):
            writer.writerow([sample, *(map(number_text, row.tolist()) if values.dtype.kind == "f" else row)])
