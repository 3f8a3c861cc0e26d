"""Call algorithms on plain arrays, through the real contract. Matrices here are samples x features."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from harness.outcomes.base import Outcome
from harness.outcomes.classes.outcome import ClassOutcome
from harness.progress import Progress
from harness.workers import calls, parameters
from harness.workers.exchange import Files
from harness.workers.limits import Limits, fair_memory
from harness.workers.manifest import Algorithm
from harness.workers.pool import WorkerPool
from harness.workers.runtime import Runtime
from harness.workers.startup import build_missing, open_pool

TIMEOUT = 600.0


def classes(codes: Sequence[int] | np.ndarray) -> ClassOutcome:
    """The outcome with these codes, which count from 0."""
    codes = np.asarray(codes, dtype=np.int64)
    labels = tuple(str(code) for code in range(codes.max() + 1))
    return ClassOutcome(labels, codes, positive=1 if len(labels) == 2 else None)


class Bench:
    """Each call takes `seed`, `covariates` (how many of the last columns are) and `setting` (changed parameters)."""

    def __init__(self, pool: WorkerPool) -> None:
        self.pool = pool
        self.usage = calls.Usage()  # of the last fit

    def predict(
        self,
        algorithm: Algorithm,
        train: np.ndarray,
        outcome: Outcome,
        test: np.ndarray,
        **options: Any,
    ) -> Any:
        with self.pool.exchange.files() as files:
            training = _training(files, algorithm, train, outcome, **options)
            query = files.features(test.T, options.get("covariates", 0))
            prediction, self.usage = calls.train_and_predict(self.pool, training, query)
        return prediction

    def predict_after_saving(
        self, algorithm: Algorithm, train: np.ndarray, outcome: Outcome, test: np.ndarray, **options: Any
    ) -> Any:
        folder = self.pool.exchange.folder.parent / self.pool.exchange.new_name("saved")
        with self.pool.exchange.files() as files:
            training = _training(files, algorithm, train, outcome, **options)
            calls.train_and_save(self.pool, training, folder)
            query = files.features(test.T, options.get("covariates", 0))
            return calls.predict_saved(self.pool, training.algorithm, folder, training.outcome.outcome, query)

    def rank(
        self, algorithm: Algorithm, train: np.ndarray, outcome: Outcome, depth: int | None = None, **options: Any
    ) -> calls.FeatureOrder:
        with self.pool.exchange.files() as files:
            training = _training(files, algorithm, train, outcome, **options)
            ranking, self.usage = calls.rank(self.pool, training, depth or train.shape[1])
        return ranking


@contextlib.contextmanager
def open_bench(runtime: Runtime, algorithms: Sequence[Algorithm], progress: Progress | None = None) -> Iterator[Bench]:
    """One worker a plugin, so that each call follows the last in the same process."""
    build_missing(runtime, (algorithm.plugin for algorithm in algorithms), progress or Progress())
    variants = [algorithm.for_outcome(kind) for algorithm in algorithms for kind in algorithm.outcomes]
    with open_pool(runtime, variants, 1, Limits(TIMEOUT, min(fair_memory(1), 4 << 30))) as pool:
        yield Bench(pool)


def _training(
    files: Files,
    algorithm: Algorithm,
    train: np.ndarray,
    outcome: Outcome,
    seed: int = 1,
    covariates: int = 0,
    setting: parameters.Setting | None = None,
    groups: np.ndarray | None = None,
    times: np.ndarray | None = None,
) -> calls.Training:
    algorithm = algorithm.for_outcome(outcome.kind)
    outcome = outcome.fixed_by(np.arange(len(outcome))) if times is None else replace(outcome, times=times)  # type: ignore[call-arg]
    [complete] = parameters.settings(algorithm, {name: [value] for name, value in (setting or {}).items()})
    return calls.Training(
        algorithm, complete, seed, files.features(train.T, covariates), files.outcome(outcome, groups)
    )
