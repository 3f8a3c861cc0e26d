"""`--random-genes`. It follows the run's other fits, which decide which panel is the best and how large it is."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness.api.job import FitCount, Job
from harness.engine.planning import candidates
from harness.engine.planning.plan import Plan, TaskPlan
from harness.engine.planning.random_genes import with_random_sets
from harness.engine.planning.signatures import REFITTING, measured_genes
from harness.engine.storing.store import Store
from harness.options import Analysis
from harness.preprocessing.signature import KeepSignature
from harness.results.random_genes import best_panel, random_gene_tables
from harness.results.tables import append_table
from harness.results.task_results import stored_results


def compare_with_random_genes(job: Job, plan: Plan, store: Store, folder: Path) -> tuple[int, int]:
    """Writes the tables, and gives the numbers of fits that were computed and reused."""
    computed = reused = 0
    for task in plan.tasks if plan.study.random_genes else ():
        comparisons = list(_comparisons(job, task.reported(), store))
        if not comparisons:
            job.progress.warning(
                f"--random-genes found nothing to compare in task '{task.name}': no model picked a panel of genes. "
                "It needs --signature, --ranker, or native/panel on data with a signal."
            )
        for with_sets, genes, rivals in comparisons:
            job.progress.notice(f"Fitting {plan.study.random_genes:,} random sets of {genes:,} genes.")
            sets_alone = _plan_of_sets(plan, with_sets)
            work = job.work(sets_alone, store)
            computed += job.compute(sets_alone, store, work)
            reused += FitCount.of(work).stored
            test, scores = random_gene_tables(stored_results(with_sets, store), genes, rivals)
            append_table(folder / "random_genes.tsv", test)
            append_table(folder / "random_sets" / f"{task.name}.tsv", scores)
    return computed, reused


def _plan_of_sets(plan: Plan, task: TaskPlan) -> Plan:
    sets = task.analyses[1:]
    learner = sets[0].models[0].candidates[0].learner
    assert learner is not None
    return Plan(replace(plan.study, permutations=0), (replace(task, analyses=sets),), (learner.algorithm,))


def _comparisons(job: Job, task: TaskPlan, store: Store) -> Iterator[tuple[TaskPlan, int, int]]:
    """For each signature and the best panel: a plan with its random sets, their size, and of how many it is best."""
    study = job.setup.study
    for analysis in task.analyses:
        if signature := analysis.signature:
            model, step = analysis.models[1], signature.step
            plan = with_random_sets(
                task, analysis, model, learner=model, genes=step, pool=signature.pool, sets=study.random_genes
            )
            yield plan, len(step.genes), 1
    if found := best_panel(task, store):
        panel, size, rivals = found
        pool = measured_genes(task.data.load().predictors, task.outcome, panel.analysis.recipe)
        lineup = candidates.lineup(Analysis(algorithms=(REFITTING,)), task.outcome, job.setup.registry, study.seed)
        _, blend = candidates.models(lineup, ())
        if size < len(pool):
            genes = KeepSignature(tuple(pool[:size].tolist()))
            plan = with_random_sets(
                task, panel.analysis, panel.model, learner=blend, genes=genes, pool=pool, sets=study.random_genes
            )
            yield plan, size, rivals
