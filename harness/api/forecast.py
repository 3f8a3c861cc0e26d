"""The estimate of a dry run: time a few fits, unless the store has already timed enough."""

from dataclasses import replace
from pathlib import Path

from harness.api.job import FitCount, Job, plugins_of
from harness.api.output import OutputFolder
from harness.engine.executing.batches import Batch
from harness.engine.executing.estimate import LONG_RUN_SECONDS, ways_to_shorten
from harness.engine.executing.executors.local import fit_threads
from harness.engine.executing.sampling import Sampler, time_limit
from harness.engine.executing.sharding import Shard
from harness.engine.executing.timings import Timings
from harness.engine.planning.plan import Plan
from harness.engine.storing.store import Store
from harness.errors import listing
from harness.workers.manifest import Plugin
from harness.workers.startup import open_pool

_ENOUGH_TIMINGS = 2


def forecast(job: Job, plan: Plan, output: OutputFolder, store_folder: Path, shard: Shard | None) -> FitCount:
    """The counts are those after the timed fits, so they are what a run would find."""
    work = job.work(plan, Store(store_folder, job.progress, read_only=True), shard)
    timings, count, runtime = Timings(work), FitCount.of(work), job.setup.runtime
    untimed = {
        kind.plugin
        for batch in {batch.plan.data: batch for batch in work if batch.pending}.values()
        for kind in batch.fits
        if kind.plugin and timings.count(batch.plan.data, kind) < _ENOUGH_TIMINGS
    }
    # Building an environment would take minutes.
    built = {plugin for plugin in untimed if plugin.own_python or runtime.is_built(plugin)}
    if unbuilt := [plugin.name for plugin in plugins_of(work) if plugin in untimed - built]:
        job.progress.notice(
            f"Fits of {listing(unbuilt)} cannot be timed until `harness plugin build` or a run has built them."
        )
    if built:
        if store_folder.is_relative_to(output.path):
            output.make()
        kept = _time_some_fits(job, plan, work, built, Store(store_folder, job.progress), timings)
        count = FitCount(count.stored + kept, count.to_compute - kept)
    if not count.to_compute:
        return count
    if plan.study.random_genes:
        job.progress.notice("The fits of --random-genes come on top of these, as they depend on the results.")
    estimate = job.estimate(plan, timings)
    advice = ways_to_shorten(plan, estimate) if estimate.seconds > LONG_RUN_SECONDS else ""
    return replace(count, estimate=estimate, advice=advice)


def _time_some_fits(
    job: Job, plan: Plan, work: list[Batch], plugins: set[Plugin], store: Store, timings: Timings
) -> int:
    """Gives the number of fits that it stored."""
    setup, pending = job.setup, [batch for batch in work if batch.pending]
    if job.executor.runs_here:
        allocation = job.allocation(plan)
        jobs, limits = allocation.jobs, allocation.limits
    else:  # this is a login node, which others share
        jobs, limits = 1, setup.limits
    limits = replace(limits, timeout=min(limits.timeout, time_limit(pending, jobs)))
    job.progress.notice("Timing a few fits, which the run will reuse.")
    with (
        open_pool(setup.runtime, plan.algorithms, jobs, limits, setup.scratch) as pool,
        store.saving(),
        fit_threads(pool) as threads,
    ):
        sampler = Sampler(
            pool=pool, threads=threads, plugins=plugins, store=store, retry=job.retry(plan), timings=timings
        )
        return sampler.run(pending)
