"""`harness run`: plan a study, compute what the store lacks, and write the tables and the report."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from harness import __version__
from harness.api.forecast import forecast
from harness.api.job import FitCount, Job
from harness.api.output import OutputFolder
from harness.api.random_genes import compare_with_random_genes
from harness.api.results import Results
from harness.api.setup import set_up
from harness.engine.executing.sharding import Shard
from harness.engine.planning.plan import Plan, plan_study
from harness.engine.planning.resolved import resolved_study, study_digest, study_yaml
from harness.engine.storing.store import Store
from harness.errors import InputError, MachineError
from harness.options import with_keywords
from harness.progress import Progress, Recorder
from harness.results.environments import environment_records
from harness.results.gene_sets import GeneSets, write_overlaps
from harness.results.record import FitsRecord, RunRecord
from harness.results.recording import STATISTICS, algorithm_records
from harness.results.tables import append_table
from harness.results.write import Findings, write_tables

DEFAULT_PARENT = Path("results")


@with_keywords("run")
def run(
    study: str | Path | None = None,
    *,
    output_dir: str | Path | None = None,
    report: bool = True,
    retry_failed: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> Results:
    """Run a study file, or the study that the options describe. They are named as the keys of a study file."""
    recorder = Recorder(progress)
    job = Job(set_up(study, options, recorder), recorder, retry_failed)
    gene_sets = GeneSets.of(job.setup.study)
    plan, output, store_folder = _planned(job, output_dir)
    job.announce()
    with output.locked():
        store = Store(store_folder, recorder)
        work = job.work(plan, store)
        computed = job.compute(plan, store, work)
        with output.publishing(recorder) as staging:
            findings = write_tables(plan, store, staging)
            for task in plan.tasks:
                if gene_sets and not task.has_rankers and (best := findings.best_with_genes.get(task.name)):
                    from harness.api.train import final_importance

                    importance = final_importance(job, plan, task, *best, store)
                    append_table(staging / "importance" / f"{task.name}.tsv", importance)
                findings.tasks[task.name].gene_sets = write_overlaps(task, gene_sets, staging, recorder)
            random_computed, random_reused = compare_with_random_genes(job, plan, store, staging)
            computed, reused = computed + random_computed, FitCount.of(work).stored + random_reused
            for warning in findings.warnings:
                recorder.warning(warning)
            (staging / "study.yaml").write_text(study_yaml(resolved_study(plan)), encoding="utf-8")
            record = _record(job, plan, findings, computed, reused, recorder.warnings)
            (staging / "run.json").write_text(record.json_text(), "utf-8")
    if report:
        from harness.api.report import report as make_report

        make_report(output.path, recorder, figure_format=plan.study.figure_format)
    return Results(output.path)


@with_keywords("run")
def run_shard(
    study: str | Path | None = None,
    *,
    shard: str,
    output_dir: str | Path | None = None,
    retry_failed: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> int:
    """Compute shard I/N of a study into its store, on this machine. Gives the number of fits computed.

    Shards may run at once. They write no tables: `run` with the same arguments does that.
    """
    progress, part = progress or Progress(), Shard.parse(shard)
    if options.get("executor") not in (None, "local"):
        raise InputError("--shard and --executor are two ways to spread a study.", "Give one of them.")
    job = Job(set_up(study, {**options, "executor": "local"}, progress), progress, retry_failed)
    plan, output, store_folder = _planned(job, output_dir)
    job.announce()
    output.make()
    store = Store(store_folder, progress)
    return job.compute(plan, store, job.work(plan, store, part))


@with_keywords("run")
def dry_run(
    study: str | Path | None = None,
    *,
    output_dir: str | Path | None = None,
    retry_failed: bool = False,
    progress: Progress | None = None,
    shard: str | None = None,
    estimate: bool = False,
    **options: Any,
) -> FitCount:
    """Check a study and count its fits. That writes nothing and starts no worker.

    With `estimate`, it also times a few fits, keeps them for the run, and gives the time and memory of the rest.
    """
    progress = progress or Progress()
    setup, part = set_up(study, options, progress), Shard.parse(shard) if shard else None
    without_engine = Job(setup.with_local_runtime(), progress, retry_failed)
    plan, output, store_folder = _planned(without_engine, output_dir, check_quality=False)
    if not estimate:
        return FitCount.of(without_engine.work(plan, Store(store_folder, progress, read_only=True), part))
    try:
        return forecast(Job(setup, progress, retry_failed), plan, output, store_folder, part)
    except MachineError as error:
        progress.notice(f"No fit could be timed. {error}")
        return FitCount.of(without_engine.work(plan, Store(store_folder, progress, read_only=True), part))


def _planned(job: Job, output_dir: str | Path | None, check_quality: bool = True) -> tuple[Plan, OutputFolder, Path]:
    """The study's plan, its output folder and its store's folder. Runs without -o share one store."""
    given = OutputFolder(output_dir) if output_dir else None  # refused, if at all, before the data are read
    plan = plan_study(job.setup.study, job.setup.registry, job.progress, check_quality)
    if given:
        return plan, given, given.path / "store"
    name = re.sub(r"[^\w.-]+", "_", plan.study.name)[:60].lstrip(".")
    folder = DEFAULT_PARENT / f"{name}-{study_digest(resolved_study(plan), plan)[:8]}"
    return plan, OutputFolder(folder), DEFAULT_PARENT / "store"


def _record(job: Job, plan: Plan, findings: Findings, computed: int, reused: int, warnings: list[str]) -> RunRecord:
    study = plan.study
    return RunRecord(
        format_version=1,
        harness_version=__version__,
        name=study.name,
        finished=datetime.now(UTC).isoformat(timespec="seconds"),
        **job.machine_record(plan),
        fits=FitsRecord(computed=computed, reused=reused, failed=findings.failed_fits),
        versions=findings.versions,
        environments=environment_records(findings.environments),
        seed=study.seed,
        control=study.control,
        permutations=study.permutations,
        statistics=STATISTICS,
        input_hashes=plan.input_hashes,
        algorithms=algorithm_records(plan.algorithms),
        tasks=findings.tasks,
        warnings=warnings,
    )
