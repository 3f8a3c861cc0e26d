"""methods.md for a run: a methods text for a paper, which says what was done and nothing else."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath

import pandas as pd

from harness.options import BASELINE
from harness.outcomes import METRICS
from harness.reporting import markdown, words
from harness.reporting.folder import RunFolder
from harness.reporting.kinds import kind_of
from harness.reporting.markdown import name, names, plain
from harness.reporting.signatures import signature_methods
from harness.reporting.task import TaskView
from harness.reporting.words import counted, series
from harness.results.across import tasks_by_metric
from harness.results.record import AlgorithmRecord, AnalysisRecord, AssayRecord, OutcomeRecord, TaskRecord

_PREDICTORS = {
    "genes": "the molecular features",
    "clinical": "the clinical predictors only",
    "both": "the molecular features and the clinical predictors",
}
_COMBINED = {
    "best": "The model `combined/best` was the learner, setting and ranker with the best score in that inner loop.",
    "average": (
        "The model `combined/average` averaged the other models' predictions, with non-negative weights that "
        "minimised the squared error of their inner predictions, under a ridge penalty that draws them toward "
        "equal weights."
    ),
}
_KINDS = {
    "counts": "read counts",
    "linear": "amounts on a linear scale",
    "intensity": "intensities",
    "composition": "relative abundances",
    "log": "logarithms, ratios or calls",
}
_MOST_SIZES = 8  # A longer list of feature counts is given as a range.


def run_methods(run: RunFolder) -> str:
    record, tasks = run.record, [TaskView(run, task) for task in run.record.tasks]
    designs = _by_owners(
        {task.name: [*_design(task.record), *_further_analyses(task), *signature_methods(task)] for task in tasks}
    )
    if len(tasks) == 1:
        [task] = tasks
        data = [" ".join([f"The study had {counted(task.record.samples, 'sample')}.", *_task_sentences(task)])]
    else:
        data = _task_table(tasks, {task.name: designs.pop((task.name,), "") for task in tasks})
    software = f"The analysis used omics-harness {plain(record.harness_version)} (seed {record.seed})"
    if libraries := words.libraries(record.versions):
        software += f", with {plain(libraries)}"
    return markdown.document(
        {
            "Data": data,
            "Models and their evaluation": [
                text if len(owners) == len(tasks) else f"For {names(owners)}: {text}"
                for owners, text in designs.items()
            ],
            "Algorithms": algorithm_paragraphs(record.algorithms),
            "Statistics": [" ".join(_statistics(run, tasks))],
            "Software": [f"{software}. The file `study.yaml` repeats it."],
        }
    )


def data_sentences(record: OutcomeRecord, patients: pd.DataFrame) -> Iterator[str]:
    """The outcome, the clinical predictors, and their missing values."""
    patients = patients[patients["subgroup"] == ""]
    yield from kind_of(record).outcome_methods(record, patients)
    if record.covariates:
        subject = "predictors were" if len(record.covariates) > 1 else "predictor was"
        yield f"The clinical {subject} {names(record.covariates)}."
    if record.categorical:
        yield f"Each level of {names(record.categorical)} was coded as an indicator."
    gaps = patients[patients["statistic"] == "missing"]
    if len(gaps):
        where = series(f"{name(row.variable)} in {counted(row.count, 'sample')}" for row in gaps.itertuples())
        yield f"Missing values ({where}) were replaced by the training median, or a category's commonest level."


def assay_sentence(assays: Sequence[AssayRecord]) -> str:
    def contents(assay: AssayRecord) -> str:
        text = f"{counted(assay.features, 'feature')}, taken to be {_KINDS[assay.kind]}"
        if assay.kept < assay.features:
            text += f", of which about {assay.kept:,} were kept"
        return f"{text}; {100 * assay.missing:.2g}% of values were missing" if assay.missing else text

    if len(assays) == 1:
        return f"The molecular data had {contents(assays[0])}."
    listed = series(f"{name(assay.name)} ({contents(assay)})" for assay in assays)
    return f"There were {len(assays)} assays, each preprocessed apart: {listed}."


def _task_sentences(task: TaskView) -> Iterator[str]:
    if task.record.assays:
        yield assay_sentence(task.record.assays)
    else:  # Releases before 0.3.0 recorded no assays.
        yield f"The molecular data had {counted(task.record.features, 'feature')}."
    yield from data_sentences(task.record, task.patients)
    for left_out in task.record.left_out:
        subject = f"{counted(left_out.count, left_out.what[:-1])} {'was' if left_out.count == 1 else 'were'}"
        reason = left_out.reason
        for path in task.run.record.input_hashes:  # A paper names no folder of its author's machine.
            reason = reason.replace(path, PurePath(path).name)
        yield f"{subject} left out because {plain(reason)}."


def algorithm_paragraphs(algorithms: Sequence[AlgorithmRecord]) -> list[str]:
    """A paragraph for each that has a `method`, and a list of the rest by their descriptions' first sentences."""

    def described(algorithm: AlgorithmRecord) -> str:
        text = algorithm.method or re.split(r"(?<=[a-z)]{2}\.) (?=[A-Z])", algorithm.description)[0]
        source = f" See {plain(algorithm.citation).rstrip('.')}." if algorithm.citation else ""
        return f"{name(algorithm.id)} ({algorithm.role}): {plain(text)}{source}"

    return [
        *(described(algorithm) for algorithm in algorithms if algorithm.method),
        markdown.bullets(described(algorithm) for algorithm in algorithms if not algorithm.method),
    ]


def _task_table(tasks: list[TaskView], particulars: dict[str, str]) -> list[str]:
    columns = {
        "Task": [name(task.name) for task in tasks],
        "Samples": [f"{task.record.samples:,}" for task in tasks],
        "Features": [f"{task.record.features:,}" for task in tasks],
        "Outcome and samples": [" ".join(_task_sentences(task)) for task in tasks],
        "Particular to this task": list(particulars.values()),
    }
    datasets = len({task.record.dataset for task in tasks})
    return [f"There were {len(tasks):,} prediction tasks, on {counted(datasets, 'dataset')}.", markdown.table(columns)]


def _by_owners(sentences: Mapping[str, Iterable[str]]) -> dict[tuple[str, ...], str]:
    """Says each sentence once, in a paragraph for the tasks or analyses that share it. The most shared come first."""
    owners, paragraphs = defaultdict(list), defaultdict(list)
    for owner, texts in sentences.items():
        for sentence in dict.fromkeys(texts):
            owners[sentence].append(owner)
    for sentence, sharing in owners.items():
        paragraphs[tuple(sharing)].append(sentence)
    return {sharing: " ".join(paragraphs[sharing]) for sharing in sorted(paragraphs, key=len, reverse=True)}


def _design(task: TaskRecord) -> Iterator[str]:
    kind, analyses = kind_of(task), task.analyses
    if task.log2:
        yield "Values were transformed to log2(x + 1)."
    by_analysis = {title: list(_analysis(task, analysis)) for title, analysis in analyses.items()}
    for owners, text in _by_owners(by_analysis).items():
        if len(owners) == len(analyses):
            yield from (sentence for sentence in by_analysis[owners[0]] if sentence in text)
        else:
            noun = "analyses" if len(owners) > 1 else "analysis"
            yield f"In the {noun} {names(owners)}, {text[0].lower()}{text[1:]}"
    if task.groups:
        source = name(task.group) if task.group else "the patient in the samples' barcodes"
        source = plain(series(task.grouped_by)) or source
        yield f"No split divided any of the {counted(task.groups, 'group')} given by {source}."
    if any(analysis.preprocessing or analysis.num_features for analysis in analyses.values()):
        yield "Each step that learns from data was fitted anew on each training set."
    baseline = f"a baseline that predicts the training samples' {kind.BASELINE_PREDICTS}"
    yield f"All models shared their splits, as did {baseline}."
    yield f"They were compared by {METRICS[task.metric].title}, computed on each test set and then averaged."
    yield from kind.run_methods(task)
    if sets := task.gene_sets:
        source = "a Borda count over rankers and training sets" if sets.from_rankers else "the best model's importance"
        yield (
            f"The top {sets.top_genes:,} genes by {source} were tested for overlap with each gene set of "
            f"{name(sets.file)} by the one-sided hypergeometric test, with the measured genes as the universe, and "
            "false discovery rates were estimated (Benjamini and Hochberg 1995)."
        )


def _further_analyses(task: TaskView) -> Iterator[str]:
    """Those that a run adds by itself, and the subgroups."""
    if len(task.run.read("assays", task.name)):
        yield (
            "To see what each assay adds, `native/blend` was also fitted to each assay alone and to all but each, with "
            "any clinical predictors, and compared on the same splits by one-sided paired tests at the 5% level, "
            "with 90% intervals and no adjustment for the number of assays."
        )
    if len(curve := task.run.read("size_curve", task.name).dropna(subset="genes")):
        yield (
            f"To see how many features are needed, `native/panel` was also fitted on the same splits with its size "
            f"fixed at {series(curve['genes'].astype(int))}, beside `native/blend` on all features."
        )
    if technical := task.record.technical:
        yield (
            f"As a control, a model of {plain(series(technical.variables))}, without molecular features, was fitted on "
            "the same splits. No model was shown to beat it."
        )
    if len(levels := task.breakdowns.subgroups):
        yield f"The same test predictions were also scored within subgroups of {names(levels['column'].unique())}."


def _analysis(task: TaskRecord, analysis: AnalysisRecord) -> Iterator[str]:
    resampling, counts = task.resampling, analysis.num_features
    detail = f", stratified by {kind_of(task).STRATA}"
    if resampling.test_by:
        detail = f" ({name(resampling.test_by)}: {names(resampling.test_cohorts)})"
    yield f"Models were evaluated by {words.design(task, analysis)}{detail}."
    yield f"The models used {_PREDICTORS[analysis.predictors]}."
    yield from map(plain, analysis.preprocessing)
    if counts:
        sizes = (
            series(counts, last="or")
            if len(counts) <= _MOST_SIZES
            else f"{counts[0]} to {counts[-1]} ({len(counts)} sizes)"
        )
        pooled = "ranked among them" if analysis.rank_covariates else "always kept"
        clinical = f", and clinical predictors were {pooled}" if analysis.predictors == "both" else ""
        yield f"Models with a ranker took its top {sizes} features, ranked on each training set{clinical}."
    if analysis.nested:
        chosen = ["parameter settings"] if analysis.tuned else []
        if len(counts) > 1:
            chosen.append("the number of features")
        folds, repeats = analysis.inner_folds, analysis.inner_iterations
        inner = words.cross_validation(folds, repeats) if folds else counted(repeats, "Monte Carlo split")
        purpose = f"chose {series(chosen)} by {METRICS[analysis.metric].title}"
        yield f"An inner loop on each training set ({inner}) {purpose if chosen else 'gave held-out predictions'}."
    yield from (_COMBINED[way] for way in analysis.combine)
    for goal, share in (("sensitivity", analysis.sensitivity), ("specificity", analysis.specificity)):
        if share:
            yield f"Each model's threshold was set for a {goal} of {share:.0%}, from the inner loop's predictions."
    for algorithm, grid in analysis.grids.items():
        axes = (
            f"{name(key)} = {series((plain(json.dumps(value)) for value in values), last='or')}"
            for key, values in grid.items()
        )
        yield f"{name(algorithm)} had {'; '.join(axes)}."


def _statistics(run: RunFolder, tasks: list[TaskView]) -> Iterator[str]:
    record = run.record
    yield record.statistics["intervals"]
    if any(task.record.resampling.test_by for task in tasks):
        yield "When cohorts were left out in turn, the variance between splits was that between the cohorts."
    if any(task.record.groups for task in tasks):
        yield "The samples of one group counted as one unit."
    if any(len(task.learners) > 1 for task in tasks):
        yield record.statistics["adjustment"]
    if any(len(task.learners) > 1 and task.rows("winner")["corrected"].notna().any() for task in tasks):
        yield record.statistics["correction"]
    if record.control != BASELINE:
        yield f"The control was {name(record.control)}."
    if record.permutations:
        shuffles = counted(record.permutations, "shuffle")
        yield f"For a permutation test, the whole procedure was repeated on {shuffles} of the outcome."
    if tasks_by_metric(record.tasks):
        yield "Across tasks, models were compared by mean rank and by counts of wins."
    if len(ranks := run.table("mean_ranks")) and ranks["p_holm"].notna().any():
        yield (
            "Scores of tasks from the same dataset were averaged for signed-rank tests (Wilcoxon 1945) against "
            f"{name(record.control)}, with Holm's adjustment."
        )
    if len(friedman := run.table("friedman")):
        has_diagram = friedman["critical_difference"].notna().any()
        diagram = ", with Nemenyi's critical difference (Demšar 2006)" if has_diagram else ""
        yield f"Mean ranks over the datasets were compared by Friedman's test (Friedman 1937){diagram}."
    if failed := record.fits.failed:
        yield f"{counted(failed, 'fit')} failed; a model with a failed outer split was ranked after all complete ones."
