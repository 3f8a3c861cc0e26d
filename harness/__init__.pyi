# Written by scripts/generate_from_options.py, for editors. Do not edit.

from collections.abc import Sequence as Sequence
from harness.api.inspect import Inspection as Inspection
from harness.api.job import FitCount as FitCount
from harness.api.predict import Predicted as Predicted
from harness.api.results import Results as Results
from harness.errors import HarnessError as HarnessError
from harness.errors import InputError as InputError
from harness.model.folder import SavedModel as SavedModel
from harness.progress import Progress as Progress
from harness.workers.hooks import hookimpl as hookimpl
from pandas import DataFrame
from pathlib import Path
from typing import Any

def algorithms(pattern: str = '*', plugin: Sequence[str | Path] = (), stock: bool = False) -> 'DataFrame':
    """The algorithms that match a glob, a row each. With `stock`, the libraries' others, which starts workers.

    plugin: A plugin's folder.
    """

def dry_run(study: str | Path | None = None, *, output_dir: str | Path | None = None, retry_failed: bool = False, progress: Progress | None = None, shard: str | None = None, estimate: bool = False, data: Any = None, cohort: Any = None, clinical: Any = None, missing: Any = None, feature_map: Any = None, genes_in: Any = None, separator: Any = None, header_row: Any = None, id_column: Any = None, value_columns: Any = None, measure: Any = None, keep_flagged: Any = None, clinical_separator: Any = None, clinical_header_row: Any = None, target: Any = None, outcome: Any = None, positive: Any = None, min_class_size: Any = None, time: Any = None, event: Any = None, event_value: Any = None, horizon: Any = None, max_time: Any = None, times: Any = None, time_unit: Any = None, covariates: Any = None, categorical: Any = None, exclude: Any = None, group: Any = None, subgroups: Any = None, keep: Any = None, features: Any = None, predictors: Any = None, normalize: Any = None, log2: Any = None, impute: Any = None, batch: Any = None, scale: Any = None, metric: Any = None, algorithms: Any = None, param: Any = None, tune: Any = None, tune_budget: Any = None, combine: Any = None, sensitivity: Any = None, specificity: Any = None, rankers: Any = None, ranker_param: Any = None, num_features: Any = None, rank_covariates: Any = None, test_by: Any = None, iterations: Any = None, inner_iterations: Any = None, inner_folds: Any = None, train_proportion: Any = None, folds: Any = None, seed: Any = None, name: Any = None, control: Any = None, permutations: Any = None, signature: Any = None, random_genes: Any = None, gene_sets: Any = None, top_genes: Any = None, figure_format: Any = None, jobs: Any = None, runtime: Any = None, timeout: Any = None, memory: Any = None, scratch: Any = None, plugin: Any = None, executor: Any = None, estimators: Any = None) -> FitCount:
    """Check a study and count its fits. That writes nothing and starts no worker.

    With `estimate`, it also times a few fits, keeps them for the run, and gives the time and memory of the rest.

    data: An assay's matrix, or a pattern for its samples' files.
    cohort: In place of --data: stack cohorts on their shared genes.
    clinical: Annotations, joined by sample id.
    missing: A value that means missing, such as -999. NAME=CODE is for one column or assay.
    feature_map: Rename features; repeats are averaged.
    genes_in: Default: told from the sample ids.
    separator: tab, comma, semicolon, bar, space or aligned.
    header_row: The line of the header; 0 if there is none.
    id_column: Names the rows, in whichever table has it.
    value_columns: The only columns that hold values.
    measure: Which of a sample's measures, layers or assays to take.
    keep_flagged: Keep decoys, contaminants, control probes and silent mutations.
    clinical_separator: As --separator, for --clinical.
    clinical_header_row: As --header-row, for --clinical.
    target: The column of classes or numbers. Default: Class.
    outcome: Default: regression for a number with over 10 distinct values.
    positive: The class that sensitivity is about. Default: the diseased one.
    min_class_size: Drop smaller classes.
    time: Survival time. Twice: for events, then for the censored.
    event: Whether the event happened.
    event_value: A value that means it did.
    horizon: Turn survival into two classes at this time.
    max_time: End of follow-up for scores. Default: while enough remain.
    times: Report risks at these times. Default: such as 1, 3 and 5 years.
    time_unit: The unit of --time. Default: told from the column's name.
    covariates: A clinical predictor, or a glob.
    categorical: A covariate whose numbers are codes.
    exclude: A column, gene or sample of --data to leave out, or a glob.
    group: Patients that stay on one side of a split, or none. Default: detected.
    subgroups: Also score within each of its values, or 'age>=65'.
    keep: Keep these samples only; also 'age>=60' or 'site!=X'. All must hold.
    features: Use only the genes of a list or a matrix, or those common to several.
    predictors: Any of genes, clinical, both. Default: both with covariates.
    normalize: What an assay holds: counts, log (linear amounts), intensity, composition or none. Default: auto.
    log2: Take log2(x + 1).
    impute: Default: low where a gap means below detection, else median.
    batch: Align these batches; none never aligns. Default: cohorts that are unlike.
    scale: Default: auto, which standardises for the learners that need it.
    metric: What to choose and sort by. Default: auroc, ibs or rmse.
    algorithms: A learner, or a glob: 'weka/*'.
    param: Set a parameter; several values are tuned.
    tune: Choose from each learner's grid in the inner loop.
    tune_budget: Tune over a seeded N settings of each grid.
    combine: Also pick the best model, or average them, in the inner loop.
    sensitivity: Set the threshold to find this share of positives.
    specificity: Set it to clear this share of negatives.
    rankers: A ranker or a glob; none is all features.
    ranker_param: As --param, for a ranker.
    num_features: Counts, percentages or all.
    rank_covariates: Rank covariates among the genes. Default: always keep them.
    test_by: Leave one cohort out at a time.
    iterations: Splits. Default: 50, or 10 with an inner loop.
    inner_iterations: Inner Monte Carlo splits. Default: 5.
    inner_folds: Use k-fold in the inner loop.
    train_proportion: Of each Monte Carlo split. Default: 2/3.
    folds: Use k-fold, repeated --iterations times (default once).
    seed: Decides the splits and every fit.
    name: Names the task and the output folder.
    control: The learner or ranker that the others are compared with.
    permutations: Rerun everything on N shuffles of the outcome.
    signature: A published list of genes to compare with, and their weights if it has them.
    random_genes: Compare the best panel, and each signature, with N random sets of as many genes.
    gene_sets: A GMT file of sets to test the top genes against.
    top_genes: How many genes that is. Default: 50.
    figure_format: Also save the figures as pdf or png.
    jobs: Workers at once. Default: the cores, if memory allows.
    runtime: auto, docker, podman, apptainer or local.
    timeout: For one fit.
    memory: For one worker, such as 4G. Default: a fair share.
    scratch: For files in transit. Default: the temporary folder.
    plugin: A plugin's folder.
    executor: local, slurm or parsl.
    """

def inspect(*, export: str | Path | None = None, figure: str | Path | None = None, progress: Progress | None = None, data: Any = None, cohort: Any = None, clinical: Any = None, missing: Any = None, feature_map: Any = None, genes_in: Any = None, separator: Any = None, header_row: Any = None, id_column: Any = None, value_columns: Any = None, measure: Any = None, keep_flagged: Any = None, clinical_separator: Any = None, clinical_header_row: Any = None, target: Any = None, outcome: Any = None, positive: Any = None, min_class_size: Any = None, time: Any = None, event: Any = None, event_value: Any = None, horizon: Any = None, covariates: Any = None, categorical: Any = None, exclude: Any = None, group: Any = None, keep: Any = None, features: Any = None, normalize: Any = None, log2: Any = None, impute: Any = None, batch: Any = None, name: Any = None) -> Inspection:
    """The options are the task keys of a study file. `figure` names a file for the principal components.

    data: An assay's matrix, or a pattern for its samples' files.
    cohort: In place of --data: stack cohorts on their shared genes.
    clinical: Annotations, joined by sample id.
    missing: A value that means missing, such as -999. NAME=CODE is for one column or assay.
    feature_map: Rename features; repeats are averaged.
    genes_in: Default: told from the sample ids.
    separator: tab, comma, semicolon, bar, space or aligned.
    header_row: The line of the header; 0 if there is none.
    id_column: Names the rows, in whichever table has it.
    value_columns: The only columns that hold values.
    measure: Which of a sample's measures, layers or assays to take.
    keep_flagged: Keep decoys, contaminants, control probes and silent mutations.
    clinical_separator: As --separator, for --clinical.
    clinical_header_row: As --header-row, for --clinical.
    target: The column of classes or numbers. Default: Class.
    outcome: Default: regression for a number with over 10 distinct values.
    positive: The class that sensitivity is about. Default: the diseased one.
    min_class_size: Drop smaller classes.
    time: Survival time. Twice: for events, then for the censored.
    event: Whether the event happened.
    event_value: A value that means it did.
    horizon: Turn survival into two classes at this time.
    covariates: A clinical predictor, or a glob.
    categorical: A covariate whose numbers are codes.
    exclude: A column, gene or sample of --data to leave out, or a glob.
    group: Patients that stay on one side of a split, or none. Default: detected.
    keep: Keep these samples only; also 'age>=60' or 'site!=X'. All must hold.
    features: Use only the genes of a list or a matrix, or those common to several.
    normalize: What an assay holds: counts, log (linear amounts), intensity, composition or none. Default: auto.
    log2: Take log2(x + 1).
    impute: Default: low where a gap means below detection, else median.
    batch: Align these batches; none never aligns. Default: cohorts that are unlike.
    name: Names the task and the output folder.
    """

def predict(model: str | Path | SavedModel, *, output_dir: str | Path | None = None, allow_missing_genes: bool = False, allow_scale_change: bool = False, align: bool = False, write_normalized: bool = False, report: bool = True, progress: Progress | None = None, data: Any = None, clinical: Any = None, missing: Any = None, feature_map: Any = None, genes_in: Any = None, separator: Any = None, header_row: Any = None, id_column: Any = None, value_columns: Any = None, measure: Any = None, keep_flagged: Any = None, clinical_separator: Any = None, clinical_header_row: Any = None, target: Any = None, time: Any = None, event: Any = None, event_value: Any = None, max_time: Any = None, times: Any = None, time_unit: Any = None, exclude: Any = None, group: Any = None, subgroups: Any = None, keep: Any = None, normalize: Any = None, log2: Any = None, batch: Any = None, figure_format: Any = None, jobs: Any = None, runtime: Any = None, timeout: Any = None, memory: Any = None, scratch: Any = None, plugin: Any = None) -> Predicted:
    """Outcome columns and `log2` are those of training, unless the options name others.

    data: An assay's matrix, or a pattern for its samples' files.
    clinical: Annotations, joined by sample id.
    missing: A value that means missing, such as -999. NAME=CODE is for one column or assay.
    feature_map: Rename features; repeats are averaged.
    genes_in: Default: told from the sample ids.
    separator: tab, comma, semicolon, bar, space or aligned.
    header_row: The line of the header; 0 if there is none.
    id_column: Names the rows, in whichever table has it.
    value_columns: The only columns that hold values.
    measure: Which of a sample's measures, layers or assays to take.
    keep_flagged: Keep decoys, contaminants, control probes and silent mutations.
    clinical_separator: As --separator, for --clinical.
    clinical_header_row: As --header-row, for --clinical.
    target: The column of classes or numbers. Default: Class.
    time: Survival time. Twice: for events, then for the censored.
    event: Whether the event happened.
    event_value: A value that means it did.
    max_time: End of follow-up for scores. Default: while enough remain.
    times: Report risks at these times. Default: such as 1, 3 and 5 years.
    time_unit: The unit of --time. Default: told from the column's name.
    exclude: A column, gene or sample of --data to leave out, or a glob.
    group: Patients that stay on one side of a split, or none. Default: detected.
    subgroups: Also score within each of its values, or 'age>=65'.
    keep: Keep these samples only; also 'age>=60' or 'site!=X'. All must hold.
    normalize: What an assay holds: counts, log (linear amounts), intensity, composition or none. Default: auto.
    log2: Take log2(x + 1).
    batch: Align these batches; none never aligns. Default: cohorts that are unlike.
    figure_format: Also save the figures as pdf or png.
    jobs: Workers at once. Default: the cores, if memory allows.
    runtime: auto, docker, podman, apptainer or local.
    timeout: For one fit.
    memory: For one worker, such as 4G. Default: a fair share.
    scratch: For files in transit. Default: the temporary folder.
    plugin: A plugin's folder.
    """

def rank(*, num_features: int | str | None = None, output_dir: str | Path | None = None, progress: Progress | None = None, data: Any = None, cohort: Any = None, clinical: Any = None, missing: Any = None, feature_map: Any = None, genes_in: Any = None, separator: Any = None, header_row: Any = None, id_column: Any = None, value_columns: Any = None, measure: Any = None, keep_flagged: Any = None, clinical_separator: Any = None, clinical_header_row: Any = None, target: Any = None, outcome: Any = None, positive: Any = None, min_class_size: Any = None, time: Any = None, event: Any = None, event_value: Any = None, horizon: Any = None, covariates: Any = None, categorical: Any = None, exclude: Any = None, group: Any = None, keep: Any = None, features: Any = None, normalize: Any = None, log2: Any = None, impute: Any = None, batch: Any = None, rankers: Any = None, ranker_param: Any = None, rank_covariates: Any = None, seed: Any = None, name: Any = None, gene_sets: Any = None, top_genes: Any = None, jobs: Any = None, runtime: Any = None, timeout: Any = None, memory: Any = None, scratch: Any = None, plugin: Any = None) -> DataFrame:
    """The columns are ranker, rank, feature, score, direction, and for tests p_value and fdr. NaN is no score.

    Without `num_features`, every feature is listed; a greedy ranker lists its first 100.
    With `gene_sets`, the table is that of the top genes' overlaps. `output_dir` gets both, and a figure.
    If some rankers fail, FitError carries the others' table as `partial`.

    num_features: Counts, percentages or all.
    data: An assay's matrix, or a pattern for its samples' files.
    cohort: In place of --data: stack cohorts on their shared genes.
    clinical: Annotations, joined by sample id.
    missing: A value that means missing, such as -999. NAME=CODE is for one column or assay.
    feature_map: Rename features; repeats are averaged.
    genes_in: Default: told from the sample ids.
    separator: tab, comma, semicolon, bar, space or aligned.
    header_row: The line of the header; 0 if there is none.
    id_column: Names the rows, in whichever table has it.
    value_columns: The only columns that hold values.
    measure: Which of a sample's measures, layers or assays to take.
    keep_flagged: Keep decoys, contaminants, control probes and silent mutations.
    clinical_separator: As --separator, for --clinical.
    clinical_header_row: As --header-row, for --clinical.
    target: The column of classes or numbers. Default: Class.
    outcome: Default: regression for a number with over 10 distinct values.
    positive: The class that sensitivity is about. Default: the diseased one.
    min_class_size: Drop smaller classes.
    time: Survival time. Twice: for events, then for the censored.
    event: Whether the event happened.
    event_value: A value that means it did.
    horizon: Turn survival into two classes at this time.
    covariates: A clinical predictor, or a glob.
    categorical: A covariate whose numbers are codes.
    exclude: A column, gene or sample of --data to leave out, or a glob.
    group: Patients that stay on one side of a split, or none. Default: detected.
    keep: Keep these samples only; also 'age>=60' or 'site!=X'. All must hold.
    features: Use only the genes of a list or a matrix, or those common to several.
    normalize: What an assay holds: counts, log (linear amounts), intensity, composition or none. Default: auto.
    log2: Take log2(x + 1).
    impute: Default: low where a gap means below detection, else median.
    batch: Align these batches; none never aligns. Default: cohorts that are unlike.
    rankers: A ranker or a glob; none is all features.
    ranker_param: As --param, for a ranker.
    rank_covariates: Rank covariates among the genes. Default: always keep them.
    seed: Decides the splits and every fit.
    name: Names the task and the output folder.
    gene_sets: A GMT file of sets to test the top genes against.
    top_genes: How many genes that is. Default: 50.
    jobs: Workers at once. Default: the cores, if memory allows.
    runtime: auto, docker, podman, apptainer or local.
    timeout: For one fit.
    memory: For one worker, such as 4G. Default: a fair share.
    scratch: For files in transit. Default: the temporary folder.
    plugin: A plugin's folder.
    """

def report(folder: str | Path | Results, progress: Progress | None = None, *, figure_format: str | Sequence[str] = ()) -> Path:
    """Gives the path of report.html. Needs neither the store nor the input files.

    figure_format: Also save the figures as pdf or png.
    """

def run(study: str | Path | None = None, *, output_dir: str | Path | None = None, report: bool = True, retry_failed: bool = False, progress: Progress | None = None, data: Any = None, cohort: Any = None, clinical: Any = None, missing: Any = None, feature_map: Any = None, genes_in: Any = None, separator: Any = None, header_row: Any = None, id_column: Any = None, value_columns: Any = None, measure: Any = None, keep_flagged: Any = None, clinical_separator: Any = None, clinical_header_row: Any = None, target: Any = None, outcome: Any = None, positive: Any = None, min_class_size: Any = None, time: Any = None, event: Any = None, event_value: Any = None, horizon: Any = None, max_time: Any = None, times: Any = None, time_unit: Any = None, covariates: Any = None, categorical: Any = None, exclude: Any = None, group: Any = None, subgroups: Any = None, keep: Any = None, features: Any = None, predictors: Any = None, normalize: Any = None, log2: Any = None, impute: Any = None, batch: Any = None, scale: Any = None, metric: Any = None, algorithms: Any = None, param: Any = None, tune: Any = None, tune_budget: Any = None, combine: Any = None, sensitivity: Any = None, specificity: Any = None, rankers: Any = None, ranker_param: Any = None, num_features: Any = None, rank_covariates: Any = None, test_by: Any = None, iterations: Any = None, inner_iterations: Any = None, inner_folds: Any = None, train_proportion: Any = None, folds: Any = None, seed: Any = None, name: Any = None, control: Any = None, permutations: Any = None, signature: Any = None, random_genes: Any = None, gene_sets: Any = None, top_genes: Any = None, figure_format: Any = None, jobs: Any = None, runtime: Any = None, timeout: Any = None, memory: Any = None, scratch: Any = None, plugin: Any = None, executor: Any = None, estimators: Any = None) -> Results:
    """Run a study file, or the study that the options describe. They are named as the keys of a study file.

    data: An assay's matrix, or a pattern for its samples' files.
    cohort: In place of --data: stack cohorts on their shared genes.
    clinical: Annotations, joined by sample id.
    missing: A value that means missing, such as -999. NAME=CODE is for one column or assay.
    feature_map: Rename features; repeats are averaged.
    genes_in: Default: told from the sample ids.
    separator: tab, comma, semicolon, bar, space or aligned.
    header_row: The line of the header; 0 if there is none.
    id_column: Names the rows, in whichever table has it.
    value_columns: The only columns that hold values.
    measure: Which of a sample's measures, layers or assays to take.
    keep_flagged: Keep decoys, contaminants, control probes and silent mutations.
    clinical_separator: As --separator, for --clinical.
    clinical_header_row: As --header-row, for --clinical.
    target: The column of classes or numbers. Default: Class.
    outcome: Default: regression for a number with over 10 distinct values.
    positive: The class that sensitivity is about. Default: the diseased one.
    min_class_size: Drop smaller classes.
    time: Survival time. Twice: for events, then for the censored.
    event: Whether the event happened.
    event_value: A value that means it did.
    horizon: Turn survival into two classes at this time.
    max_time: End of follow-up for scores. Default: while enough remain.
    times: Report risks at these times. Default: such as 1, 3 and 5 years.
    time_unit: The unit of --time. Default: told from the column's name.
    covariates: A clinical predictor, or a glob.
    categorical: A covariate whose numbers are codes.
    exclude: A column, gene or sample of --data to leave out, or a glob.
    group: Patients that stay on one side of a split, or none. Default: detected.
    subgroups: Also score within each of its values, or 'age>=65'.
    keep: Keep these samples only; also 'age>=60' or 'site!=X'. All must hold.
    features: Use only the genes of a list or a matrix, or those common to several.
    predictors: Any of genes, clinical, both. Default: both with covariates.
    normalize: What an assay holds: counts, log (linear amounts), intensity, composition or none. Default: auto.
    log2: Take log2(x + 1).
    impute: Default: low where a gap means below detection, else median.
    batch: Align these batches; none never aligns. Default: cohorts that are unlike.
    scale: Default: auto, which standardises for the learners that need it.
    metric: What to choose and sort by. Default: auroc, ibs or rmse.
    algorithms: A learner, or a glob: 'weka/*'.
    param: Set a parameter; several values are tuned.
    tune: Choose from each learner's grid in the inner loop.
    tune_budget: Tune over a seeded N settings of each grid.
    combine: Also pick the best model, or average them, in the inner loop.
    sensitivity: Set the threshold to find this share of positives.
    specificity: Set it to clear this share of negatives.
    rankers: A ranker or a glob; none is all features.
    ranker_param: As --param, for a ranker.
    num_features: Counts, percentages or all.
    rank_covariates: Rank covariates among the genes. Default: always keep them.
    test_by: Leave one cohort out at a time.
    iterations: Splits. Default: 50, or 10 with an inner loop.
    inner_iterations: Inner Monte Carlo splits. Default: 5.
    inner_folds: Use k-fold in the inner loop.
    train_proportion: Of each Monte Carlo split. Default: 2/3.
    folds: Use k-fold, repeated --iterations times (default once).
    seed: Decides the splits and every fit.
    name: Names the task and the output folder.
    control: The learner or ranker that the others are compared with.
    permutations: Rerun everything on N shuffles of the outcome.
    signature: A published list of genes to compare with, and their weights if it has them.
    random_genes: Compare the best panel, and each signature, with N random sets of as many genes.
    gene_sets: A GMT file of sets to test the top genes against.
    top_genes: How many genes that is. Default: 50.
    figure_format: Also save the figures as pdf or png.
    jobs: Workers at once. Default: the cores, if memory allows.
    runtime: auto, docker, podman, apptainer or local.
    timeout: For one fit.
    memory: For one worker, such as 4G. Default: a fair share.
    scratch: For files in transit. Default: the temporary folder.
    plugin: A plugin's folder.
    executor: local, slurm or parsl.
    """

def run_shard(study: str | Path | None = None, *, shard: str, output_dir: str | Path | None = None, retry_failed: bool = False, progress: Progress | None = None, data: Any = None, cohort: Any = None, clinical: Any = None, missing: Any = None, feature_map: Any = None, genes_in: Any = None, separator: Any = None, header_row: Any = None, id_column: Any = None, value_columns: Any = None, measure: Any = None, keep_flagged: Any = None, clinical_separator: Any = None, clinical_header_row: Any = None, target: Any = None, outcome: Any = None, positive: Any = None, min_class_size: Any = None, time: Any = None, event: Any = None, event_value: Any = None, horizon: Any = None, max_time: Any = None, times: Any = None, time_unit: Any = None, covariates: Any = None, categorical: Any = None, exclude: Any = None, group: Any = None, subgroups: Any = None, keep: Any = None, features: Any = None, predictors: Any = None, normalize: Any = None, log2: Any = None, impute: Any = None, batch: Any = None, scale: Any = None, metric: Any = None, algorithms: Any = None, param: Any = None, tune: Any = None, tune_budget: Any = None, combine: Any = None, sensitivity: Any = None, specificity: Any = None, rankers: Any = None, ranker_param: Any = None, num_features: Any = None, rank_covariates: Any = None, test_by: Any = None, iterations: Any = None, inner_iterations: Any = None, inner_folds: Any = None, train_proportion: Any = None, folds: Any = None, seed: Any = None, name: Any = None, control: Any = None, permutations: Any = None, signature: Any = None, random_genes: Any = None, gene_sets: Any = None, top_genes: Any = None, figure_format: Any = None, jobs: Any = None, runtime: Any = None, timeout: Any = None, memory: Any = None, scratch: Any = None, plugin: Any = None, executor: Any = None, estimators: Any = None) -> int:
    """Compute shard I/N of a study into its store, on this machine. Gives the number of fits computed.

    Shards may run at once. They write no tables: `run` with the same arguments does that.

    data: An assay's matrix, or a pattern for its samples' files.
    cohort: In place of --data: stack cohorts on their shared genes.
    clinical: Annotations, joined by sample id.
    missing: A value that means missing, such as -999. NAME=CODE is for one column or assay.
    feature_map: Rename features; repeats are averaged.
    genes_in: Default: told from the sample ids.
    separator: tab, comma, semicolon, bar, space or aligned.
    header_row: The line of the header; 0 if there is none.
    id_column: Names the rows, in whichever table has it.
    value_columns: The only columns that hold values.
    measure: Which of a sample's measures, layers or assays to take.
    keep_flagged: Keep decoys, contaminants, control probes and silent mutations.
    clinical_separator: As --separator, for --clinical.
    clinical_header_row: As --header-row, for --clinical.
    target: The column of classes or numbers. Default: Class.
    outcome: Default: regression for a number with over 10 distinct values.
    positive: The class that sensitivity is about. Default: the diseased one.
    min_class_size: Drop smaller classes.
    time: Survival time. Twice: for events, then for the censored.
    event: Whether the event happened.
    event_value: A value that means it did.
    horizon: Turn survival into two classes at this time.
    max_time: End of follow-up for scores. Default: while enough remain.
    times: Report risks at these times. Default: such as 1, 3 and 5 years.
    time_unit: The unit of --time. Default: told from the column's name.
    covariates: A clinical predictor, or a glob.
    categorical: A covariate whose numbers are codes.
    exclude: A column, gene or sample of --data to leave out, or a glob.
    group: Patients that stay on one side of a split, or none. Default: detected.
    subgroups: Also score within each of its values, or 'age>=65'.
    keep: Keep these samples only; also 'age>=60' or 'site!=X'. All must hold.
    features: Use only the genes of a list or a matrix, or those common to several.
    predictors: Any of genes, clinical, both. Default: both with covariates.
    normalize: What an assay holds: counts, log (linear amounts), intensity, composition or none. Default: auto.
    log2: Take log2(x + 1).
    impute: Default: low where a gap means below detection, else median.
    batch: Align these batches; none never aligns. Default: cohorts that are unlike.
    scale: Default: auto, which standardises for the learners that need it.
    metric: What to choose and sort by. Default: auroc, ibs or rmse.
    algorithms: A learner, or a glob: 'weka/*'.
    param: Set a parameter; several values are tuned.
    tune: Choose from each learner's grid in the inner loop.
    tune_budget: Tune over a seeded N settings of each grid.
    combine: Also pick the best model, or average them, in the inner loop.
    sensitivity: Set the threshold to find this share of positives.
    specificity: Set it to clear this share of negatives.
    rankers: A ranker or a glob; none is all features.
    ranker_param: As --param, for a ranker.
    num_features: Counts, percentages or all.
    rank_covariates: Rank covariates among the genes. Default: always keep them.
    test_by: Leave one cohort out at a time.
    iterations: Splits. Default: 50, or 10 with an inner loop.
    inner_iterations: Inner Monte Carlo splits. Default: 5.
    inner_folds: Use k-fold in the inner loop.
    train_proportion: Of each Monte Carlo split. Default: 2/3.
    folds: Use k-fold, repeated --iterations times (default once).
    seed: Decides the splits and every fit.
    name: Names the task and the output folder.
    control: The learner or ranker that the others are compared with.
    permutations: Rerun everything on N shuffles of the outcome.
    signature: A published list of genes to compare with, and their weights if it has them.
    random_genes: Compare the best panel, and each signature, with N random sets of as many genes.
    gene_sets: A GMT file of sets to test the top genes against.
    top_genes: How many genes that is. Default: 50.
    figure_format: Also save the figures as pdf or png.
    jobs: Workers at once. Default: the cores, if memory allows.
    runtime: auto, docker, podman, apptainer or local.
    timeout: For one fit.
    memory: For one worker, such as 4G. Default: a fair share.
    scratch: For files in transit. Default: the temporary folder.
    plugin: A plugin's folder.
    executor: local, slurm or parsl.
    """

def train(run: str | Path | Results | None = None, *, output_dir: str | Path, task: str | None = None, progress: Progress | None = None, data: Any = None, cohort: Any = None, clinical: Any = None, missing: Any = None, feature_map: Any = None, genes_in: Any = None, separator: Any = None, header_row: Any = None, id_column: Any = None, value_columns: Any = None, measure: Any = None, keep_flagged: Any = None, clinical_separator: Any = None, clinical_header_row: Any = None, target: Any = None, outcome: Any = None, positive: Any = None, min_class_size: Any = None, time: Any = None, event: Any = None, event_value: Any = None, horizon: Any = None, max_time: Any = None, times: Any = None, time_unit: Any = None, covariates: Any = None, categorical: Any = None, exclude: Any = None, group: Any = None, keep: Any = None, features: Any = None, predictors: Any = None, normalize: Any = None, log2: Any = None, impute: Any = None, batch: Any = None, scale: Any = None, metric: Any = None, algorithms: Any = None, param: Any = None, tune: Any = None, tune_budget: Any = None, combine: Any = None, sensitivity: Any = None, specificity: Any = None, rankers: Any = None, ranker_param: Any = None, num_features: Any = None, rank_covariates: Any = None, inner_iterations: Any = None, inner_folds: Any = None, train_proportion: Any = None, seed: Any = None, name: Any = None, jobs: Any = None, runtime: Any = None, timeout: Any = None, memory: Any = None, scratch: Any = None, plugin: Any = None, estimators: Any = None) -> SavedModel:
    """Train one model on all samples, and save it: a finished run's winner, or the model that the options describe.

    data: An assay's matrix, or a pattern for its samples' files.
    cohort: In place of --data: stack cohorts on their shared genes.
    clinical: Annotations, joined by sample id.
    missing: A value that means missing, such as -999. NAME=CODE is for one column or assay.
    feature_map: Rename features; repeats are averaged.
    genes_in: Default: told from the sample ids.
    separator: tab, comma, semicolon, bar, space or aligned.
    header_row: The line of the header; 0 if there is none.
    id_column: Names the rows, in whichever table has it.
    value_columns: The only columns that hold values.
    measure: Which of a sample's measures, layers or assays to take.
    keep_flagged: Keep decoys, contaminants, control probes and silent mutations.
    clinical_separator: As --separator, for --clinical.
    clinical_header_row: As --header-row, for --clinical.
    target: The column of classes or numbers. Default: Class.
    outcome: Default: regression for a number with over 10 distinct values.
    positive: The class that sensitivity is about. Default: the diseased one.
    min_class_size: Drop smaller classes.
    time: Survival time. Twice: for events, then for the censored.
    event: Whether the event happened.
    event_value: A value that means it did.
    horizon: Turn survival into two classes at this time.
    max_time: End of follow-up for scores. Default: while enough remain.
    times: Report risks at these times. Default: such as 1, 3 and 5 years.
    time_unit: The unit of --time. Default: told from the column's name.
    covariates: A clinical predictor, or a glob.
    categorical: A covariate whose numbers are codes.
    exclude: A column, gene or sample of --data to leave out, or a glob.
    group: Patients that stay on one side of a split, or none. Default: detected.
    keep: Keep these samples only; also 'age>=60' or 'site!=X'. All must hold.
    features: Use only the genes of a list or a matrix, or those common to several.
    predictors: Any of genes, clinical, both. Default: both with covariates.
    normalize: What an assay holds: counts, log (linear amounts), intensity, composition or none. Default: auto.
    log2: Take log2(x + 1).
    impute: Default: low where a gap means below detection, else median.
    batch: Align these batches; none never aligns. Default: cohorts that are unlike.
    scale: Default: auto, which standardises for the learners that need it.
    metric: What to choose and sort by. Default: auroc, ibs or rmse.
    algorithms: A learner, or a glob: 'weka/*'.
    param: Set a parameter; several values are tuned.
    tune: Choose from each learner's grid in the inner loop.
    tune_budget: Tune over a seeded N settings of each grid.
    combine: Also pick the best model, or average them, in the inner loop.
    sensitivity: Set the threshold to find this share of positives.
    specificity: Set it to clear this share of negatives.
    rankers: A ranker or a glob; none is all features.
    ranker_param: As --param, for a ranker.
    num_features: Counts, percentages or all.
    rank_covariates: Rank covariates among the genes. Default: always keep them.
    inner_iterations: Inner Monte Carlo splits. Default: 5.
    inner_folds: Use k-fold in the inner loop.
    train_proportion: Of each Monte Carlo split. Default: 2/3.
    seed: Decides the splits and every fit.
    name: Names the task and the output folder.
    jobs: Workers at once. Default: the cores, if memory allows.
    runtime: auto, docker, podman, apptainer or local.
    timeout: For one fit.
    memory: For one worker, such as 4G. Default: a fair share.
    scratch: For files in transit. Default: the temporary folder.
    plugin: A plugin's folder.
    """

__version__: str
__all__: list[str]
_HOMES: dict[str, str]
