"""What the page of a run holds, in the order in which a reviewer asks for it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from harness.options import DEFAULT_NAME
from harness.reporting import listings, words
from harness.reporting.class_table import class_listing
from harness.reporting.drawing import Figure
from harness.reporting.figures import across, choices, features, genes, scores
from harness.reporting.figures.agreement import agreement
from harness.reporting.figures.assays import assay_gains
from harness.reporting.figures.cohorts import forest_plots
from harness.reporting.figures.components import components
from harness.reporting.figures.panel import panel_listing, size_curve
from harness.reporting.figures.random_genes import random_genes
from harness.reporting.figures.subgroups import subgroups
from harness.reporting.findings import group_answer, task_answer
from harness.reporting.folder import RunFolder
from harness.reporting.gallery import Gallery, Picture
from harness.reporting.kinds import kind_of
from harness.reporting.page import Block, Page, Section
from harness.reporting.patients import patients_listing
from harness.reporting.signatures import signature_listing
from harness.reporting.task import LEADERS, TaskGroup, TaskView
from harness.reporting.words import counted
from harness.results.overview import MOST_TASKS
from harness.results.record import RunRecord

# Drawing is slow, so the more tasks there are, the fewer figures each has.
_MOST_TASKS_IN_FULL = MOST_TASKS
_MOST_TASKS_WITH_FIGURES = 15
# The leaderboards share this many rows, but each has at least a few.
_MOST_ROWS, _LEAST_ROWS = 5000, 10
_MARKERS = "the genes that are most raised in each class, over all samples"


def run_page(run: RunFolder, gallery: Gallery) -> Page:
    tasks, name = [TaskView(run, name) for name in run.record.tasks], run.record.name
    sections = [_task_section(task, len(tasks), gallery.named(f"{task.name}-")) for task in tasks]
    genre = "omics-harness report" if name == DEFAULT_NAME else f"omics-harness report: {name}"
    troubles = [Block("Failed fits", listings.failures(run)), Block("Fits with warnings", listings.fit_warnings(run))]
    warnings, footer = _warnings(run), _footer(run.record)
    if len(tasks) == 1:
        section = replace(sections[0], title="", about="", blocks=[*sections[0].blocks, *troubles])
        return Page(
            genre=genre,
            title=_title(tasks[0]),
            about=_about(tasks[0]),
            warnings=warnings,
            sections=[section],
            footer=footer,
        )

    groups = TaskGroup.by_metric(tasks)
    across_tasks = [_group_section(group, gallery.named(f"tasks_{group.metric.name}_")) for group in groups]
    overview = Section("The best model of each task", blocks=[Block("", listings.overview(tasks)), *troubles])
    title = f"A comparison of models on {len(tasks):,} prediction tasks"
    return Page(
        genre=genre,
        title=title,
        about="",
        warnings=warnings,
        sections=[*across_tasks, overview],
        footer=footer,
        tasks=sections,
        tasks_note=_figures_note(len(tasks)),
    )


def _task_section(task: TaskView, tasks: int, gallery: Gallery) -> Section:
    kind, group, rows = kind_of(task.record), TaskGroup([task]), max(_MOST_ROWS // tasks, _LEAST_ROWS)
    answer, in_full = task_answer(task), tasks <= _MOST_TASKS_IN_FULL
    draw_main = gallery.draw if tasks <= _MOST_TASKS_WITH_FIGURES else _draw_nothing
    draw_further = gallery.draw if in_full else _draw_nothing
    draw_comparative = draw_further if _compares_methods(task) else _draw_nothing
    predicted: list[Picture] = []
    predicted_further: list[Picture] = []
    if task.leaders and tasks <= _MOST_TASKS_WITH_FIGURES:
        predictions = task.predictions(*kind.columns(task.record))
        predicted = draw_main(islice(kind.main_figures(task, predictions), None if in_full else 1))
        agreement_figures = agreement(task, predictions.table, kind.ordering(task.record))
        predicted_further = draw_comparative(kind.further_figures(task, predictions), agreement_figures)
    blocks = [
        Block("Assays", pictures=draw_main(assay_gains(task))),
        Block("Signatures and random genes", signature_listing(task), draw_main(random_genes(task))),
        Block("Each class", class_listing(task.breakdowns, task.run.read("associations", task.name), _MARKERS)),
        Block("Discrimination and calibration", pictures=predicted),
        Block("Subgroups", pictures=draw_main(subgroups(task.breakdowns))),
        Block("Cohorts", pictures=draw_main(forest_plots(task))),
        Block("A small panel", panel_listing(task), draw_main(size_curve(task))),
        Block("Genes", pictures=draw_main(genes.of_task(task))),
        Block("Patients", patients_listing(task.patients, task.record)),
        Block(
            "Models compared", listings.leaderboard(task, rows), draw_comparative(scores.scores(task)), answer.details
        ),
        Block("Permutation test", listings.permutations(task, rows)),
    ]
    of_scores = (scores.ranks(task), scores.metric_ranks(task), scores.score_against_time(task))
    of_choices = (choices.gains(group), choices.ranker_by_learner(group), features.similarity(group))
    tuning = [*draw_further(choices.inner_loop(task), features.stability(group)), *draw_comparative(*of_choices)]
    steps = (sentence for analysis in task.analyses.values() for sentence in analysis.preprocessing)
    folded = [
        Block(
            "Samples",
            pictures=draw_further(components(task.run.read("components", task.name), list(task.record.classes))),
        ),
        Block("More on the predictions", pictures=predicted_further),
        Block("Ranks and timings", pictures=draw_comparative(*of_scores)),
        Block("Tuning and selection", pictures=tuning),
        Block("How the input was read and prepared", notes=[*task.record.notices, *dict.fromkeys(steps)]),
    ]
    return Section(task.name, f"{_title(task)}. {_about(task)}", answer, blocks, folded)


def _compares_methods(task: TaskView) -> bool:
    """Whether the run has several rankers, or more learners than a glance at the leaderboard takes in."""
    rankers = set(task.learners["ranker"]) - {""}
    return len(rankers) > 1 or task.learners["algorithm"].nunique() > LEADERS


def _draw_nothing(*figures: Iterable[Figure]) -> list[Picture]:
    return []


def _warnings(run: RunFolder) -> list[str]:
    """Those about the data and the design. The warnings of single fits have a table further down."""
    of_fits = tuple(run.table("fit_warnings")["warning"].unique())
    return [warning for warning in run.record.warnings if not warning.endswith(of_fits)]


def _group_section(group: TaskGroup, gallery: Gallery) -> Section:
    title, rows = f"Across the {len(group.tasks)} tasks judged by {group.metric.title}", group.standings
    of_choices = (choices.gains, choices.ranker_by_learner, features.similarity, features.stability)
    folded = [
        Block(
            "Predictors, tuning and gene selection", pictures=gallery.draw(*(figures(group) for figures in of_choices))
        )
    ]
    if rows is None:
        return Section(title, "These tasks have too few scored models in common to be ranked together.", folded=folded)
    blocks = [Block("Mean ranks", listings.standings(rows), gallery.draw(across.main_figures(group, rows)))]
    folded.insert(0, Block("Ranks, wins and timings", pictures=gallery.draw(across.further_figures(group, rows))))
    return Section(title, "", group_answer(group), blocks, folded)


def _title(task: TaskView) -> str:
    used = {analysis.predictors for analysis in task.analyses.values()}
    predictors = words.sources_name(task.record, used.pop() if len(used) == 1 else "both")
    return f"Predicting {kind_of(task.record).subject(task.record)} from {predictors}"


def _about(task: TaskView) -> str:
    record = task.record
    tally = kind_of(record).tally(record)
    samples = counted(record.samples, "sample") + (f" ({tally})" if tally else "")
    groups = f" in {counted(record.groups, 'group')}" if record.groups else ""
    left_out = sum(out.count for out in record.left_out if out.what == "samples")
    omitted = f", with {left_out:,} more left out" if left_out else ""
    listed = max(analysis.genes for analysis in task.analyses.values())
    predictors = [(f"{listed:,} of " if listed < record.features else "") + counted(record.features, "feature")]
    if record.covariates:
        predictors.append(counted(len(record.covariates), "clinical predictor"))
    longest = max(task.analyses.values(), key=lambda analysis: analysis.splits)
    limit = "up to " if any(analysis.splits < longest.splits for analysis in task.analyses.values()) else ""
    return f"{samples}{groups}{omitted}; {words.series(predictors)}; {limit}{words.design(record, longest)}."


def _figures_note(tasks: int) -> str:
    remedy = "For all of a task's figures, run it alone."
    if tasks > _MOST_TASKS_WITH_FIGURES:
        return f"With over {_MOST_TASKS_WITH_FIGURES} tasks, single tasks get no figures. {remedy}"
    if tasks > _MOST_TASKS_IN_FULL:
        return f"With over {_MOST_TASKS_IN_FULL} tasks, each gets its main figures only. {remedy}"
    return ""


def _footer(record: RunRecord) -> list[str]:
    run = f"{record.runtime} runtime, seed {record.seed}, finished {record.finished}"
    libraries = words.libraries(record.versions)
    return [f"omics-harness {record.harness_version}, {run}.", f"Libraries: {libraries}." if libraries else ""]
