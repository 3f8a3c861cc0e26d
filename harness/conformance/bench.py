"""Call algorithms on plain arrays, through the real contract. Matrices here are samples x features."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from harness.outcomes.base import Outcome
from harness.outcomes.classes.outcome import ClassOutcome
from harness.progress import Progress
from harness.workers import calls, parameters
from harness.workers.exchange import FeaturesFile, Files
from harness.workers.limits import Limits, fair_memory
from harness.workers.manifest import Algorithm
from harness.workers.outputs import Explanation
from harness.workers.pool import WorkerPool
from harness.workers.runtime import Runtime
from harness.workers.startup import build_missing, open_pool

TIMEOUT = 600.0


def classes(codes: Sequence[int] | np.ndarray) -> ClassOutcome:
    """The outcome with these codes, which count from 0."""
    codes = np.asarray(codes, dtype=np.int64)
    labels = tuple(str(code) for code in range(codes.max() + 1))
    return ClassOutcome(labels, codes, positive=1 if len(labels) == 2 else None)


@dataclass(frozen=True)
class SavedFit:
    pool: WorkerPool
    training: calls.Training
    folder: Path
    covariates: int

    def predict(self, test: np.ndarray) -> Any:
        algorithm, outcome = self.training.algorithm, self.training.outcome.outcome
        with self.pool.exchange.files() as files:
            features = _features(files, algorithm, test, self.covariates)
            return calls.predict_saved(self.pool, algorithm, self.folder, outcome, features)

    def explain(self) -> Explanation | None:
        return calls.explain_saved(self.pool, self.training.algorithm, self.folder, self.training.features.features)


class Bench:
    """Each call takes the keywords of `_training`. `setting` holds changed parameters, and covariates come last."""

    def __init__(self, pool: WorkerPool) -> None:
        self.pool = pool
        self.usage = calls.Usage()  # of the last fit

    def predict(
        self, algorithm: Algorithm, train: np.ndarray, outcome: Outcome, test: np.ndarray, **options: Any
    ) -> Any:
        with self.pool.exchange.files() as files:
            training = _training(files, algorithm, train, outcome, **options)
            query = _features(files, algorithm, test, options.get("covariates", 0))
            prediction, self.usage = calls.train_and_predict(self.pool, training, query)
        return prediction

    def save(self, algorithm: Algorithm, train: np.ndarray, outcome: Outcome, **options: Any) -> SavedFit:
        folder = self.pool.exchange.folder.parent / self.pool.exchange.new_name("saved")
        with self.pool.exchange.files() as files:
            training = _training(files, algorithm, train, outcome, **options)
            self.usage = calls.train_and_save(self.pool, training, folder)
        return SavedFit(self.pool, training, folder, options.get("covariates", 0))

    def predict_after_saving(
        self, algorithm: Algorithm, train: np.ndarray, outcome: Outcome, test: np.ndarray, **options: Any
    ) -> Any:
        return self.save(algorithm, train, outcome, **options).predict(test)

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
    inner: bool = False,
) -> calls.Training:
    algorithm = algorithm.for_outcome(outcome.kind)
    outcome = outcome.with_time_grid(np.arange(len(outcome))) if times is None else replace(outcome, times=times)  # type: ignore[call-arg]
    [complete] = parameters.settings(algorithm, {name: [value] for name, value in (setting or {}).items()})
    features = _features(files, algorithm, train, covariates)
    return calls.Training(algorithm, complete, seed, features, files.outcome(outcome, groups), inner=inner)


def _features(files: Files, algorithm: Algorithm, values: np.ndarray, covariates: int) -> FeaturesFile:
    labels = [f"GENE{column + 1}" for column in range(values.shape[1])] if algorithm.feature_names else None
    return files.features(values.T, covariates, labels)
