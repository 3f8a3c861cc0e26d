"""`harness train`: choose in the inner loop as a run does, then fit one model on all samples and save it."""

from pathlib import Path
from typing import Any

from harness.api.job import Job
from harness.api.output import OutputFolder
from harness.api.setup import set_up
from harness.engine.planning.plan import Plan, plan_study
from harness.engine.planning.resampling import ALL_SAMPLES
from harness.engine.planning.task_data import forget_matrices
from harness.engine.storing.store import Store
from harness.errors import InputError, listing
from harness.model.fitting import fit_final_model
from harness.model.folder import SavedModel, read_model
from harness.options import with_keywords
from harness.progress import Progress, Recorder
from harness.results.task_results import stored_split
from harness.workers.startup import build_missing, open_pool


@with_keywords("train")
def train(*, output_dir: str | Path, progress: Progress | None = None, **options: Any) -> SavedModel:
    """Train one model on all samples, and save it in `output_dir`."""
    recorder = Recorder(progress)
    if not options.get("algorithms") and options.get("estimators") is None:
        raise InputError("No learner is named.", "Name one with --algorithm, such as the best of a `harness run`.")
    setup, output = set_up(None, options, recorder), OutputFolder(Path(output_dir), "model")
    job = Job(setup, recorder, retry_failed=True)
    plan = plan_study(setup.study, setup.registry, recorder, final=True)
    _require_one_model(plan)
    job.announce()
    try:
        with output.locked():
            store = Store(output.private / "store", recorder)  # so that an interrupted training resumes
            job.compute(plan, store, job.work(plan, store))
            build_missing(setup.runtime, (algorithm.plugin for algorithm in plan.algorithms), recorder)
            with (
                open_pool(setup.runtime, plan.algorithms, 1, setup.limits, setup.scratch) as pool,
                output.publishing(recorder) as staging,
            ):
                fit_final_model(stored_split(plan.tasks[0], ALL_SAMPLES, store), pool, staging, recorder)
    finally:
        forget_matrices()
    return read_model(output.path)


def _require_one_model(plan: Plan) -> None:
    models = [model for analysis in plan.tasks[0].analyses for model in analysis.models[1:]]
    if len(models) != 1:
        names = (f"{model.algorithm} {model.ranker}".strip() for model in models)
        raise InputError(
            f"`harness train` makes one model, but these options name {len(models)}: {listing(names, 5)}.",
            "Give one --algorithm, at most one --ranker, and one of --predictors. `harness run` compares several.",
        )
