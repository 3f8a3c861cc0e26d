"""`harness rank`: rank features on all samples."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness.api.job import Job
from harness.api.output import OutputFolder
from harness.api.setup import set_up
from harness.engine.executing.inputs import FoldData
from harness.engine.planning import candidates
from harness.engine.planning.plan import Plan, plan_study
from harness.engine.planning.resampling import ALL_SAMPLES
from harness.engine.split import Split
from harness.engine.storing.entries import Failure, RankerFit
from harness.engine.storing.store import Store
from harness.errors import FitError, InputError
from harness.options import BASELINE, with_keywords
from harness.progress import Progress
from harness.results.gene_sets import GeneSets, borda_order
from harness.results.tables import append_table
from harness.results.task_results import stored_split
from harness.workers.failure import FitFailure
from harness.workers.scratch import scratch_folder

GREEDY_DEPTH = 100


@with_keywords("rank")
def rank(
    *,
    num_features: int | str | None = None,
    output_dir: str | Path | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The columns are ranker, rank, feature, score, direction, and for tests p_value and fdr. NaN is no score.

    Without `num_features`, every feature is listed; a greedy ranker lists its first 100.
    With `gene_sets`, the table is that of the top genes' overlaps. `output_dir` gets both, and a figure.
    If some rankers fail, FitError carries the others' table as `partial`.
    """
    progress = progress or Progress()
    job = Job(set_up(None, {**options, "algorithms": BASELINE}, progress), progress, retry_failed=True)
    output = OutputFolder(output_dir, "ranking") if output_dir else None
    sets = GeneSets.of(job.setup.study)
    plan = _rankings_only(job, num_features)
    job.announce()
    with scratch_folder(job.setup.scratch) as scratch:
        store = Store(scratch / "store", progress)
        job.compute(plan, store, job.work(plan, store))
        split = stored_split(plan.tasks[0], ALL_SAMPLES, store)
    directions = _directions(split)
    table = _ranking_table(split, directions, bool(num_features), progress)
    measured = split.data.names[directions.index]
    genes = [name for name in measured if name not in split.plan.data.coded]
    overlaps, top_genes = sets.overlaps(borda_order(table, "rank"), genes, progress) if sets else (None, 0)
    if output:
        with output.locked(), output.publishing(progress) as staging:
            append_table(staging / "ranking.tsv", table)
            if overlaps is not None:
                from harness.api.figures import save_gene_sets

                append_table(staging / "gene_sets" / f"{split.plan.name}.tsv", overlaps)
                save_gene_sets(overlaps, top_genes, staging / "figures")
    return table if overlaps is None else overlaps


def _ranking_table(split: Split, directions: pd.Series, cut: bool, progress: Progress) -> pd.DataFrame:
    tables, failures = [], []
    for wanted in split.outer_rankings():
        algorithm, entry = wanted.ranker.algorithm, split.ranking(split.outer, wanted.analysis, wanted.ranker)
        if isinstance(entry, Failure):
            failures.append(FitFailure(entry.status, entry.message, entry.log).report(algorithm.id))
        elif isinstance(entry, RankerFit):
            for warning in entry.warnings:
                progress.warning(f"{algorithm.id}: {warning}")
            columns = {
                "ranker": algorithm.id,
                "rank": np.arange(1, len(entry.order) + 1),
                **split.data.feature_columns(entry.order),
            }
            table = pd.DataFrame(columns).assign(
                score=pd.Series(entry.arrays["scores"]), direction=directions[entry.order].to_numpy()
            )
            if "p_values" in entry.arrays:
                p_values = pd.Series(entry.arrays["p_values"]).dropna()
                table = table.assign(p_value=p_values, fdr=_benjamini_hochberg(p_values))
            tables.append(table[: wanted.analysis.depth if cut or algorithm.greedy else None])
    if failures:
        raise FitError("\n".join(failures), partial=pd.concat(tables, ignore_index=True) if tables else None)
    return pd.concat(tables, ignore_index=True)


def _directions(split: Split) -> pd.Series:
    """For the place of each feature that the rankers got, which way it goes with the outcome."""
    data = FoldData(split, split.outer).prepared(split.plan.analyses[0].ranker_pipeline).train
    return pd.Series(split.outcome.directions(split.outcome.correlations(data.values)), split.plan.data.places(data))


def _benjamini_hochberg(p_values: pd.Series) -> pd.Series:
    from scipy.stats import false_discovery_control

    return pd.Series(false_discovery_control(p_values.clip(0, 1)), p_values.index, dtype=float)


def _rankings_only(job: Job, num_features: int | str | None) -> Plan:
    """A plan whose models have a ranker and no learner."""
    study, registry = job.setup.study, job.setup.registry
    [options] = study.analyses.values()
    if not options.rankers:
        raise InputError("No ranker is named.", "Name one with --ranker, such as sklearn/anova.")
    plan = plan_study(study, registry, job.progress, final=True)
    [task] = plan.tasks
    [analysis], rankers = task.analyses, candidates.lineup(options, task.outcome, registry, study.seed).rankers
    if any(len(settings) > 1 for settings in rankers):
        raise InputError("`harness rank` has no inner loop to tune in.", "Give each --ranker-param one value.")
    if not analysis.rankable or not rankers:
        raise InputError("There are no genes to rank.", "Give --data, or rank covariates with --rank-covariates.")
    [depth] = candidates.feature_counts(
        (str(GREEDY_DEPTH if num_features is None else num_features),), analysis.rankable
    )
    models = tuple(
        replace(candidates.BASELINE_MODEL, ranker=ranker.algorithm.id, rankers=(ranker,)) for [ranker] in rankers
    )
    return replace(
        plan, tasks=(replace(task, analyses=(replace(analysis, models=models, depth=depth or analysis.rankable),)),)
    )
