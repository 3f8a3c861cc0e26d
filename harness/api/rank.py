"""`harness rank`: rank features on all samples."""

from typing import Any

import numpy as np
import pandas as pd

from harness.api.setup import set_up
from harness.data.load import load_task
from harness.digests import derive_seed
from harness.engine.executing.executors.local import fit_threads
from harness.engine.executing.inputs import feature_names, predictors
from harness.engine.planning import candidates
from harness.engine.planning.plan import View
from harness.engine.planning.resampling import ALL_SAMPLES, Fold
from harness.engine.planning.study import outcome_kind
from harness.engine.planning.task_data import TaskData
from harness.errors import FitError, InputError
from harness.progress import Progress
from harness.workers import calls
from harness.workers.failure import FitFailure
from harness.workers.startup import build_missing, open_pool

GREEDY_DEPTH = 100


def rank(*, num_features: int | str | None = None, progress: Progress | None = None, **options: Any) -> pd.DataFrame:
    """The columns are ranker, rank, feature and score, which is NaN where a ranker gave none.

    Without `num_features`, every feature is listed; a greedy ranker lists its first 100.
    If some rankers fail, FitError carries the others' table as `partial`.
    """
    progress = progress or Progress()
    setup = set_up(None, {**options, "algorithms": "baseline"}, progress)
    [spec], [analysis] = setup.study.tasks, setup.study.analyses
    rankers = candidates.lineup(analysis, outcome_kind(spec), setup.registry, setup.study.seed).rankers
    if not rankers:
        raise InputError(
            "No ranker that suits this outcome is named.", "Name one with --ranker, such as sklearn/anova."
        )
    if any(settings[1:] for settings in rankers):
        raise InputError("`harness rank` has no inner loop to tune in.", "Give each --ranker-param one value.")
    task = load_task(spec)
    for notice in task.notices:
        progress.notice(notice)
    source, rows = TaskData.of(spec, task, keep_matrix=True), np.arange(len(task.samples))
    fold, view = Fold(ALL_SAMPLES, 0, rows, rows[:0]), View("both" if analysis.rank_covariates else "genes")
    given, names = predictors(source, fold, view), np.array(feature_names(source, fold, view), dtype=object)
    if not len(names):
        raise InputError(
            "There are no genes to rank.", "Give --data, or rank clinical predictors with --rank-covariates."
        )
    wanted = num_features is not None and (candidates.feature_counts((str(num_features),), len(names))[0] or len(names))

    algorithms = [step.algorithm for [step] in rankers]
    progress.notice(setup.runtime_notice())
    build_missing(setup.runtime, (algorithm.plugin for algorithm in algorithms), progress)
    with (
        open_pool(setup.runtime, algorithms, setup.jobs, setup.limits, setup.scratch) as pool,
        pool.exchange.files() as files,
        fit_threads(pool) as threads,
    ):
        features, outcome = files.features(given.train, len(names) - given.genes), files.outcome(task.outcome)

        def ranked(step: candidates.Configuration) -> pd.DataFrame | str:
            algorithm = step.algorithm
            count = wanted or min(GREEDY_DEPTH if algorithm.greedy else len(names), len(names))
            seed = derive_seed(setup.study.seed, fold.split, fold.inner, algorithm.id)
            training = calls.Training(algorithm, step.parameters, seed, features, outcome)
            try:
                ranking, _ = calls.rank(pool, training, count if algorithm.greedy else len(names))
            except FitFailure as failure:
                return failure.report(algorithm.id)
            finally:
                progress.advance(1)
            scores = np.concatenate([ranking.scores, np.full(len(names), np.nan)])[:count]
            columns = {"rank": np.arange(1, count + 1), "feature": names[ranking.order[:count]], "score": scores}
            return pd.DataFrame({"ranker": algorithm.id, **columns})

        progress.start(len(rankers))
        try:
            answers = list(threads.map(ranked, (step for [step] in rankers)))
        finally:
            progress.pause()
    tables = [answer for answer in answers if not isinstance(answer, str)]
    table = pd.concat(tables, ignore_index=True) if tables else None
    if failures := [answer for answer in answers if isinstance(answer, str)]:
        raise FitError("\n".join(failures), partial=table)
    return table
