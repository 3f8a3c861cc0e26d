"""`harness train`: choose in the inner loop as a run does, then fit one model on all samples and save it."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from harness import __version__
from harness.api.job import Job
from harness.api.output import OutputFolder
from harness.api.performance import HeldOut
from harness.api.results import Results
from harness.api.run_inputs import RunInputs
from harness.api.series import with_series_as_columns
from harness.api.setup import set_up
from harness.api.winner import study_of_winner
from harness.engine.planning.added import BLEND
from harness.engine.planning.candidates import COMBINED, Model
from harness.engine.planning.plan import AnalysisPlan, Plan, TaskPlan, plan_companion, plan_study
from harness.engine.planning.resampling import ALL_SAMPLES
from harness.engine.storing.store import Store
from harness.errors import FitError, InputError, listing
from harness.model.fitting import fit_final_model
from harness.model.folder import COMPANION, SavedModel, read_model, write_record
from harness.model.formula import Formula
from harness.model.record import ModelRecord
from harness.option_types import as_path
from harness.options import MACHINE, options_of, with_keywords
from harness.progress import Progress, Recorder
from harness.reporting.formula_text import WHOLE_PROFILES, formula_text
from harness.results.tables import read_table
from harness.results.task_results import stored_split
from harness.workers.scratch import scratch_folder
from harness.workers.startup import build_missing, open_pool

_OPTIONS_THAT_KEEP_THE_SCORE = {
    "data",
    "clinical",
    "estimators",
    "sensitivity",
    "specificity",
    "times",
    "time_unit",
    "name",
} | {field.name for field in options_of("train") if field.metadata["flag"].heading == MACHINE}


@with_keywords("train")
def train(
    run: str | Path | Results | None = None,
    *,
    output_dir: str | Path,
    task: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> SavedModel:
    """Train one model on all samples, and save it: a finished run's winner, or the model that the options describe."""
    recorder, output = Recorder(progress), OutputFolder(output_dir, "model")
    study, inputs = None, None
    finished = None if run is None else Results(as_path(run, "run"))
    if finished:
        study, options = study_of_winner(finished, task, with_series_as_columns(options), recorder)
        inputs = RunInputs(finished.folder, finished.details.input_hashes)
        study = inputs.relocated(study)
    elif task:
        raise InputError("--task names a task of a finished run.", "Name the run's folder too, or leave it out.")
    elif not (options.get("algorithms") or options.get("combine")) and options.get("estimators") is None:
        options["algorithms"] = BLEND
    job = Job(set_up(study, options, recorder), recorder, retry_failed=True)
    plan = plan_study(job.setup.study, job.setup.registry, recorder, final=True)
    _require_one_model(plan)
    if inputs:
        inputs.require_unchanged(plan.input_hashes, plan.tasks[0].data.spec, options)
    job.announce()
    with output.locked(), output.publishing(recorder) as staging:
        # The store stays in the model's folder, so that an interrupted training resumes.
        store = Store(output.private / "store", recorder)
        formula = _train(job, plan, store, staging, recorder)
        held_out = _from_run(finished, plan, options) if finished else None
        if formula and not held_out:
            held_out = HeldOut.resampled(job, plan, store)
        _write_documents(staging, plan, formula, held_out)
        _train_companion(job, plan, store, staging / COMPANION)
    return read_model(output.path)


def final_importance(
    job: Job, plan: Plan, task: TaskPlan, analysis: AnalysisPlan, model: Model, store: Store
) -> pd.DataFrame:
    """The `importance.tsv` that `train` would give for one of a run's models; empty if it refuses the model."""
    alone = replace(task, final=True, analyses=(replace(analysis, models=(*model.members, model)),))
    with scratch_folder(job.setup.scratch) as scratch:
        final = replace(plan, study=replace(plan.study, permutations=0), tasks=(alone,))
        try:
            _train(job, final, store, scratch / "model", Recorder(Progress()))
        except FitError as error:
            job.progress.warning(str(error).partition("\n")[0])
            return pd.DataFrame(columns=["feature", "importance", "direction"])
        return read_table(scratch / "model" / "importance.tsv")


def _train(job: Job, plan: Plan, store: Store, folder: Path, progress: Recorder) -> Formula | None:
    setup = job.setup
    job.compute(plan, store, job.work(plan, store))
    build_missing(setup.runtime, (algorithm.plugin for algorithm in plan.algorithms), progress)
    with open_pool(setup.runtime, plan.algorithms, 1, setup.limits, setup.scratch) as pool:
        return fit_final_model(stored_split(plan.tasks[0], ALL_SAMPLES, store), pool, folder, progress)


def _from_run(run: Results, plan: Plan, options: dict[str, Any]) -> HeldOut | None:
    """The run's results for this model, unless the data, the release or a further option makes it another model."""
    [task] = plan.tasks
    same_data = set(task.data.task.input_hashes.values()) <= set(run.details.input_hashes.values())
    given = {key for key, value in options.items() if value is not None} - _OPTIONS_THAT_KEEP_THE_SCORE
    if given or not same_data or run.details.harness_version != __version__:
        return None
    model = task.analyses[0].models[-1]
    return HeldOut.of_run(run, task.name, [task.analyses[0].name, model.algorithm, model.ranker])


def _write_documents(folder: Path, plan: Plan, formula: Formula | None, held_out: HeldOut | None) -> None:
    """Add the model's score to its record, and write what lets it be used without the harness."""
    record = ModelRecord.model_validate_json((folder / "model.json").read_bytes())
    if held_out:
        record = held_out.added_to(record)
        write_record(folder, record)
    if (folder / "coefficients.tsv").exists():
        (folder / "formula.md").write_text(formula_text(formula) if formula else WHOLE_PROFILES, "utf-8")
    if formula:
        from harness.reporting.calculator import calculator_page

        page = calculator_page(formula, record, plan.tasks[0].outcome.summary())
        (folder / "calculator.html").write_text(page, "utf-8")


def _train_companion(job: Job, plan: Plan, store: Store, folder: Path) -> None:
    """The model itself is kept even if the covariates alone give none."""
    if companion := plan_companion(plan, job.setup.registry):
        quiet = Recorder(Progress())
        try:
            _train(Job(job.setup, quiet, retry_failed=True), companion, store, folder, quiet)
        except FitError as error:
            shutil.rmtree(folder, ignore_errors=True)
            cause = str(error).partition("\n")[0]
            job.progress.warning(f"There is no clinical-only model for `predict` to compare with: {cause}")


def _require_one_model(plan: Plan) -> None:
    models = [model for analysis in plan.tasks[0].analyses for model in analysis.models[1:]]
    models = [model for model in models if model.algorithm.startswith(COMBINED)] or models
    if len(models) != 1:
        names = (f"{model.algorithm} {model.ranker}".strip() for model in models)
        raise InputError(
            f"`harness train` makes one model, but these options name {len(models)}: {listing(names, 5)}.",
            "Give one --algorithm, at most one --ranker and one of --predictors, or join several with "
            "--combine best or --combine average. `harness run` compares them.",
        )
