"""`harness run`: plan a study, compute what the store lacks, and write the tables and the report."""

import json
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from harness import __version__
from harness.api.output import OutputFolder
from harness.api.results import Results
from harness.api.setup import Setup, set_up
from harness.engine.executing.batches import Batch, Retry, batch, batches
from harness.engine.executing.executors import find_executor
from harness.engine.executing.executors.remote import RemoteExecutor
from harness.engine.executing.sharding import Shard, shard_pieces
from harness.engine.executor import Workload
from harness.engine.planning.plan import Plan, plan_study
from harness.engine.planning.resolved import resolved_study, study_digest, study_yaml
from harness.engine.planning.task_data import forget_matrices
from harness.engine.storing.store import Store
from harness.errors import InputError
from harness.progress import Progress
from harness.results.record import FORMAT_VERSION, study_record
from harness.results.write import Findings, write_tables
from harness.workers.startup import build_missing

DEFAULT_PARENT = Path("results")


@dataclass(frozen=True)
class FitCount:
    """With an inner loop these are upper bounds: two analyses may choose the same outer fit, and failures cut work."""

    stored: int
    to_compute: int

    @property
    def total(self) -> int:
        return self.stored + self.to_compute

    @classmethod
    def of(cls, work: list[Batch]) -> "FitCount":
        return cls(sum(batch.stored for batch in work), sum(batch.pending for batch in work))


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
    progress = progress or Progress()
    job = _Job(set_up(study, options, progress), output_dir, retry_failed, progress)
    try:
        with job.output.locked():
            store = Store(job.store, progress)
            work = job.work(store)
            computed = job.compute(work)
            with job.output.publishing(progress) as staging:
                findings = write_tables(job.plan, store, staging)
                (staging / "study.yaml").write_text(study_yaml(job.resolved), encoding="utf-8")
                record = job.record(findings, computed, FitCount.of(work).stored)
                (staging / "run.json").write_text(json.dumps(record, indent=2, ensure_ascii=False) + "\n", "utf-8")
    finally:
        forget_matrices()
    if report:
        from harness.api.report import report as make_report

        make_report(job.output.path, progress)
    return Results(job.output.path)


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
    progress, own = progress or Progress(), Shard.parse(shard)
    if options.get("executor") not in (None, "local"):
        raise InputError("--shard and --executor are two ways to spread a study.", "Give one of them.")
    job = _Job(set_up(study, {**options, "executor": "local"}, progress), output_dir, retry_failed, progress)
    try:
        job.output.make()
        return job.compute(job.work(Store(job.store, progress), own))
    finally:
        forget_matrices()


def dry_run(
    study: str | Path | None = None,
    *,
    output_dir: str | Path | None = None,
    retry_failed: bool = False,
    progress: Progress | None = None,
    shard: str | None = None,
    **options: Any,
) -> FitCount:
    """Check a study and count its fits. Writes nothing and starts no worker."""
    progress = progress or Progress()
    job = _Job(set_up(study, options, progress), output_dir, retry_failed, progress, dry=True)
    return FitCount.of(job.work(Store(job.store, progress, read_only=True), Shard.parse(shard) if shard else None))


class _Job:
    """A study that has passed every check, and where its results go."""

    def __init__(
        self, setup: Setup, output_dir: str | Path | None, retry_failed: bool, progress: Progress, dry: bool = False
    ) -> None:
        given = OutputFolder(Path(output_dir)) if output_dir else None
        self.executor_name = setup.document.get("executor", "local")
        self.executor = find_executor(self.executor_name, setup.registry)
        remote = isinstance(self.executor, RemoteExecutor)  # then this machine says nothing about the nodes
        if remote and setup.document.get("runtime", "auto") == "auto":
            setup.document["runtime"] = "local"
        self.plan: Plan = plan_study(setup.study, setup.registry, progress, check_quality=not dry)
        self.resolved = resolved_study(setup.document, self.plan)
        if dry:  # it needs no engine
            setup.document["runtime"] = "local"
        self.limits = replace(setup.limits, memory_bytes=setup.memory_bytes or 0) if remote else setup.limits
        self.setup, self.progress, self.retry = setup, progress, Retry(self.limits, retry_failed)
        self.of_nodes: dict[str, Any] = {}
        name = re.sub(r"[^\w.-]+", "_", setup.study.name)[:60].lstrip(".")
        self.output = given or OutputFolder(DEFAULT_PARENT / f"{name}-{study_digest(self.resolved, self.plan)[:8]}")
        self.store = (given.path if given else DEFAULT_PARENT) / "store"
        if not dry:
            progress.notice(
                f"Runtime: {setup.runtime.name}. Executor: {self.executor_name}." if remote else setup.runtime_notice()
            )

    def work(self, store: Store, shard: Shard | None = None) -> list[Batch]:
        if shard is None:
            return list(batches(self.plan, store, self.retry))
        return [batch(one.task, one.split, one.part, store, self.retry) for one in shard_pieces(self.plan, shard)]

    def compute(self, work: list[Batch]) -> int:
        setup, count = self.setup, FitCount.of(work)
        self.progress.notice(f"Fits: {count.total:,}, of which {count.stored:,} are already stored.")
        if not count.to_compute:
            return 0
        if isinstance(self.executor, RemoteExecutor):
            self.executor.check(setup.document.get("cluster", {}), self.limits.memory_bytes)
        plugins = sorted({plugin for batch in work for plugin in batch.plugins}, key=lambda plugin: plugin.name)
        build_missing(setup.runtime, plugins, self.progress)
        workload = Workload(
            self.plan,
            [batch for batch in work if batch.pending],
            self.store.absolute(),
            setup.runtime,
            setup.jobs,
            self.limits,
            self.retry,
            setup.scratch,
            setup.document.get("cluster", {}),
            self.of_nodes,
        )
        self.progress.start(count.to_compute)
        try:
            return self.executor.run(workload, self.progress)
        finally:
            self.progress.pause()

    def record(self, findings: Findings, computed: int, reused: int) -> dict[str, Any]:
        setup = self.setup
        return {
            "format_version": FORMAT_VERSION,
            "harness_version": __version__,
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "runtime": setup.runtime.name,
            "enforced": setup.runtime.enforced(),
            "executor": self.executor_name,
            "jobs": setup.jobs,
            "timeout": setup.limits.timeout,
            "memory_bytes": setup.limits.memory_bytes,
            **self.of_nodes,
            "fits": {"computed": computed, "reused": reused, "failed": findings.failed_fits},
            "versions": findings.versions,
            **study_record(self.plan),
            "tasks": findings.tasks,
        }
