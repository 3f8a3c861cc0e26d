"""Make every result table from the store, a task at a time, so that memory does not grow with the study."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from harness.engine.planning.candidates import Model
from harness.engine.planning.plan import AnalysisPlan, Plan, TaskPlan
from harness.engine.split import Split
from harness.engine.storing.entries import Entry, Failure, Key
from harness.engine.storing.store import Store
from harness.options import DEFAULT_NAME, Study
from harness.results import history, overview, scores
from harness.results.across import across_tables
from harness.results.assay_gains import AssayGains
from harness.results.characteristics import patients_table
from harness.results.columns import MODEL, RUN_TABLES, Table
from harness.results.comparisons import comparison_table
from harness.results.environments import count_environments, mixing_warnings
from harness.results.features import FeatureTables
from harness.results.gains import gain_table
from harness.results.leaderboard import model_label
from harness.results.panels import LISTED_GENES, PanelTables, size_curve
from harness.results.permutations import permutation_table
from harness.results.record import TaskRecord
from harness.results.recording import datasets, task_record
from harness.results.signatures import signature_comparisons
from harness.results.standings import Standings, distinct_models, is_baseline
from harness.results.tables import append_table
from harness.results.task_results import TaskResults, stored_results, stored_split
from harness.results.technical import Confounding, find_confounding
from harness.results.uncertainty import Uncertainty
from harness.results.winner import winner_table

_WHOLE_NUMBERS = ("num_features", "inner_split", "seed")
_LEADING = 10  # the models that get diagnostic tables


@dataclass
class Findings:
    """What the run's record needs from the stored fits."""

    tasks: dict[str, TaskRecord] = field(default_factory=dict)
    versions: dict[str, dict[str, str]] = field(default_factory=dict)
    environments: Counter[str] = field(default_factory=Counter)  # the number of fits that each made
    best_with_genes: dict[str, tuple[AnalysisPlan, Model]] = field(default_factory=dict)  # by task
    failed_fits: int = 0
    warnings: list[str] = field(default_factory=list)  # about the fits, one for each model and kind


def write_tables(plan: Plan, store: Store, folder: Path) -> Findings:
    findings, dataset_of, headlines = Findings(), datasets(plan), []
    for task in plan.tasks:
        in_full = len(plan.tasks) <= overview.MOST_TASKS
        results = _write_splits(task.reported(), store, folder, findings, in_full)
        uncertainty = Uncertainty(results)
        summary = _write_scores(uncertainty, folder)
        headlines.append(summary[summary["metric"] == results.metric.name])
        _describe_samples(results.plan, folder, in_full)

        with_added = uncertainty if results.plan is task else _with_added(task, store, findings)
        confounding = find_confounding(with_added)
        _write_statistics(uncertainty, confounding, plan.study, store, folder)
        if len(curve := size_curve(with_added)):
            append_table(folder / "size_curve" / f"{task.name}.tsv", curve)
        _write_assay_gains(AssayGains(with_added), task.name, folder)

        findings.tasks[task.name] = task_record(results, dataset_of[task.name])
        if confounding:
            findings.tasks[task.name].technical = confounding.record
            append_table(folder / "summary.tsv", confounding.summary)
            append_table(folder / "comparisons.tsv", confounding.comparisons)
        with_genes = [model for model in distinct_models(results)[1:] if model.analysis.predictors != "clinical"]
        if ranked := Standings.among(with_genes, results.metric).models:
            findings.best_with_genes[task.name] = ranked[0].analysis, ranked[0].model
        findings.environments += _environments_of_shuffles(results.plan, plan.study.permutations, store)

    findings.warnings += mixing_warnings(findings.environments)
    for name, table in across_tables(pd.concat(headlines, ignore_index=True), findings.tasks, plan.study.control):
        append_table(folder / name, table)
    return findings


def _write_scores(uncertainty: Uncertainty, folder: Path) -> pd.DataFrame:
    """The tables of the outer fits. Gives the task's rows of summary.tsv."""
    results, summary = uncertainty.task, scores.summary_table(uncertainty)
    append_table(folder / "summary.tsv", summary)
    append_table(folder / "metrics.tsv", scores.metrics_table(results))
    append_table(folder / "predictions" / f"{results.plan.name}.tsv", scores.predictions_table(results))
    append_table(folder / "splits" / f"{results.plan.name}.tsv", scores.splits_table(results))
    if len(thresholds := scores.threshold_table(results)):
        append_table(folder / "thresholds.tsv", thresholds)
    return summary


def _environments_of_shuffles(task: TaskPlan, permutations: int, store: Store) -> Counter[str]:
    fits: Counter[str] = Counter()
    for shuffled in map(task.shuffled, range(1, permutations + 1)):
        for number in shuffled.splits:
            split = stored_split(shuffled, number, store, with_rankings=False)
            fits += count_environments(_used_fits(split).values())
    return fits


def _with_added(task: TaskPlan, store: Store, findings: Findings) -> Uncertainty:
    """Over all of a task's models, with those that have no rows in the tables of scores."""
    results = stored_results(task, store)
    for model in results.models.values():
        if model.failed and not model.analysis.role.is_reported:
            name, splits = model.analysis.name, model.analysis.splits
            findings.warnings.append(f"The added analysis '{name}' failed in {model.failed} of {splits} splits.")
    return Uncertainty(results)


def _write_assay_gains(gains: AssayGains, task: str, folder: Path) -> None:
    if gains.assays:
        append_table(folder / "gains.tsv", gains.gains())
        append_table(folder / "assays" / f"{task}.tsv", gains.table())


def _write_statistics(
    uncertainty: Uncertainty, confounding: Confounding | None, study: Study, store: Store, folder: Path
) -> None:
    task, permutations = uncertainty.task, None
    if study.permutations:
        permutations = permutation_table(task, study.permutations, store)
        append_table(folder / "permutations.tsv", permutations)
    standings = Standings.among(distinct_models(task), task.metric)
    comparisons = comparison_table(uncertainty, standings, study.control)
    append_table(folder / "comparisons.tsv", comparisons)
    append_table(folder / "comparisons.tsv", signature_comparisons(uncertainty, standings))
    secondary = None
    if metric := task.plan.outcome.metrics.get(task.metric.secondary_metric):
        secondary = comparison_table(uncertainty, standings, study.control, metric)
        append_table(folder / "secondary_comparisons.tsv", secondary)
        append_table(folder / "secondary_comparisons.tsv", signature_comparisons(uncertainty, standings, metric))
    winner = winner_table(uncertainty, standings, comparisons, permutations, secondary)
    append_table(folder / "winner.tsv", confounding.without_claims(winner) if confounding else winner)
    if len(gains := gain_table(uncertainty)):
        append_table(folder / "gains.tsv", gains)
    if task.plan.resampler.cohort_names:
        append_table(folder / "cohorts" / f"{task.plan.name}.tsv", scores.cohort_table(uncertainty))
    leading = [model for model in standings.models if not is_baseline(model)][:_LEADING]
    for name, table in scores.diagnostic_tables(task, [distinct_models(task)[0], *leading]):
        append_table(folder / name / f"{task.plan.name}.tsv", table)


def _describe_samples(plan: TaskPlan, folder: Path, in_full: bool) -> None:
    task, file = plan.data.task, f"{plan.name}.tsv"
    append_table(folder / "patients" / file, patients_table(task.outcome, task.covariates, task.groups, task.cohorts))
    if in_full and plan.data.genes:
        loaded = plan.data.load()
        after = overview.normalized(loaded.predictors, plan.analyses[0].recipe.steps, task.outcome)
        if (table := overview.components_table(task.samples, loaded.predictors, after, task.outcome)) is not None:
            append_table(folder / "components" / file, table)
            append_table(folder / "associations" / file, overview.associations_table(loaded, after, task.outcome))


def _write_splits(task: TaskPlan, store: Store, folder: Path, findings: Findings, in_full: bool) -> TaskResults:
    """Write the tables that need inner fits or rankings, which are held for one split at a time."""
    results, features, warned = TaskResults(task), FeatureTables(task), Counter[history.Row]()
    panels = PanelTables(task)
    tables = [
        (_Rows(folder / "timings.tsv", RUN_TABLES["timings"]), history.timing_rows),
        (_Rows(folder / "failures.tsv", RUN_TABLES["failures"]), history.failure_rows),
        (_Rows(folder / "tuning" / f"{task.name}.tsv", RUN_TABLES["tuning"], optional=True), history.tuning_rows),
        (
            _Rows(folder / "inner_splits" / f"{task.name}.tsv", RUN_TABLES["inner_splits"], optional=True),
            history.inner_split_rows,
        ),
    ]
    for number in task.splits:
        split = stored_split(task, number, store)
        results.add(split)
        features.add(split)
        panels.add(split)
        _note_fits(split, findings)
        warned.update(history.fit_warnings(split))
        for rows, make in tables:
            rows.extend(make(split))
    for rows, _ in tables:
        rows.write()
    _write_warnings(warned, results, folder, findings)
    selected = [features.selected()] if task.has_rankers else []
    if len(sizes := panels.sizes()):
        genes = panels.genes(describe=in_full)
        append_table(folder / "panel_sizes.tsv", sizes)
        append_table(folder / "panels" / f"{task.name}.tsv", genes.groupby(MODEL, sort=False).head(LISTED_GENES))
        selected.append(genes[genes["ranker"] == ""].drop(columns=["direction", "stand_ins"]))
    if selected:
        append_table(folder / "selected" / f"{task.name}.tsv", pd.concat(list(filter(len, selected)) or selected[:1]))
    if task.has_rankers:
        append_table(folder / "rankings" / f"{task.name}.tsv", features.rankings())
        append_table(folder / "stability.tsv", features.stability())
        append_table(folder / "similarity.tsv", features.similarity())
    return results


def _write_warnings(warned: Counter[history.Row], task: TaskResults, folder: Path, findings: Findings) -> None:
    rows: list[history.Row] = sorted((*warning, fits) for warning, fits in warned.items())
    append_table(folder / "fit_warnings.tsv", RUN_TABLES["fit_warnings"].of_rows(rows))
    splits = {analysis.name: analysis.splits for analysis in task.plan.analyses}
    for name, analysis, algorithm, ranker, text, fits in rows:
        model = model_label(analysis, algorithm, ranker, with_analysis=len(splits) > 1)
        where = "" if name == DEFAULT_NAME else f" of task '{name}'"
        findings.warnings.append(f"{model}, in {fits:,} of {splits[analysis]:,} splits{where}: {text}")


def _used_fits(split: Split) -> dict[Key, Entry]:
    used: dict[Key, Entry] = {}
    for fold, rankings, learners in (*split.inner_work(), (split.outer, split.outer_rankings(), split.outer_fits())):
        used |= {fit.key: fit for job in rankings if (fit := split.ranking(fold, job.analysis, job.ranker))}
        used |= {fit.key: fit for job in learners if (fit := split.result(fold, job.analysis, job.candidate))}
    return used


def _note_fits(split: Split, findings: Findings) -> None:
    used = _used_fits(split)
    findings.environments += count_environments(used.values())
    findings.failed_fits += sum(isinstance(fit, Failure) for fit in used.values())
    for text in sorted({fit.versions for fit in used.values() if not isinstance(fit, Failure)}):
        for plugin, versions in json.loads(text).items():
            findings.versions.setdefault(plugin, {}).update(versions)


@dataclass
class _Rows:
    """Rows on their way to a table. An optional table is not written if it has none."""

    path: Path
    declared: Table
    optional: bool = False
    rows: list[history.Row] = field(default_factory=list)

    def extend(self, rows: Iterable[history.Row]) -> None:
        self.rows.extend(rows)
        if len(self.rows) > 10_000:
            self.write()

    def write(self) -> None:
        if self.rows or not self.optional:
            table = self.declared.of_rows(self.rows)
            append_table(self.path, table.astype({name: "Int64" for name in _WHOLE_NUMBERS if name in table}))
        self.rows = []
