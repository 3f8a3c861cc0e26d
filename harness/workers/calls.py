"""Train, predict and rank through the pool: the contract as Python functions."""

import contextlib
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from harness.outcomes.base import Outcome, Prediction
from harness.workers import outputs
from harness.workers.exchange import FeaturesFile, OutcomeFile
from harness.workers.failure import FitFailure
from harness.workers.manifest import Algorithm
from harness.workers.parameters import Setting
from harness.workers.pool import WorkerPool
from harness.workers.process import Message, WorkerProcess

_OUTPUT_NUMBERS = itertools.count(1)
_MOST_WARNINGS, _LONGEST_WARNING = 10, 500


@dataclass(frozen=True)
class Training:
    """What a learner or a ranker is fitted on."""

    algorithm: Algorithm
    parameters: Setting
    seed: int
    features: FeaturesFile
    outcome: OutcomeFile
    index: str | None = None  # with `count`, selects features
    count: int = 0
    inner: bool = False  # it only serves a choice among candidates
    order_only: bool = False  # and only the order of its probabilities counts

    def request(self, kind: str) -> Message:
        request = {
            "type": kind,
            "algorithm": self.algorithm.message,
            "parameters": self.parameters,
            "seed": self.seed,
            "features": self.features.reference(self.index, self.count),
            "outcome": self.outcome.reference,
        }
        if kind == "train" and self.index:
            request["preselected"] = True
        if kind == "train" and self.algorithm.shortcut is not None:
            request["shortcut"] = self.algorithm.shortcut
            if self.inner:
                request["inner"] = True
            if self.order_only:
                request["order_only"] = True
        return request


@dataclass
class Usage:
    """Seconds are measured here, outside the worker; CPU time and memory are the worker's own account."""

    train_seconds: float = 0.0
    predict_seconds: float = 0.0
    cpu_seconds: float | None = None
    peak_memory_bytes: int = 0
    warnings: list[str] = field(default_factory=list)
    selected: np.ndarray | None = None  # rows of the features file, from a learner that picks a few


@dataclass(frozen=True, eq=False)
class FeatureOrder:
    order: np.ndarray  # every feature on offer: the scored ones, best first, then the rest
    scores: np.ndarray  # of the scored ones
    p_values: np.ndarray | None = None  # of the scored ones, in the same order, if the ranker is a test


def train_and_predict(pool: WorkerPool, training: Training, test: FeaturesFile) -> tuple[Prediction, Usage]:
    def work(worker: WorkerProcess) -> tuple[Prediction, Usage]:
        fit = _Conversation(worker, pool.limits.timeout)
        reply = fit.ask(training.request("train"))
        if "selected" in reply:
            with fit.checking():
                fit.usage.selected = outputs.selected(reply["selected"], training.features.features)
        features = test.reference(training.index, training.count)
        return _predict(fit, training.algorithm, training.outcome.outcome, test, features=features), fit.usage

    return pool.call(training.algorithm.plugin, work)


def train_and_save(pool: WorkerPool, training: Training, folder: Path) -> Usage:
    def work(worker: WorkerProcess) -> Usage:
        name = pool.exchange.new_name("model")
        fit = _Conversation(worker, pool.limits.timeout)
        fit.ask({**training.request("train"), "save_to": name})
        with fit.checking():
            outputs.copy_model(worker.sandbox.outputs / name, folder)
        return fit.usage

    return pool.call(training.algorithm.plugin, work)


def predict_saved(
    pool: WorkerPool, algorithm: Algorithm, folder: Path, trained_on: Outcome, test: FeaturesFile
) -> Prediction:
    name = pool.exchange.new_name("model")
    outputs.copy_model(folder, pool.exchange.folder / name)

    def work(worker: WorkerProcess) -> Prediction:
        fit = _Conversation(worker, pool.limits.timeout)
        return _predict(fit, algorithm, trained_on, test, features=test.reference(), model=name)

    return pool.call(algorithm.plugin, work)


def explain_saved(pool: WorkerPool, algorithm: Algorithm, folder: Path, features: int) -> outputs.Explanation | None:
    """What a saved model uses, in the order of its training features. None if the library has nothing to offer."""
    if not algorithm.explains:
        return None
    name = pool.exchange.new_name("model")
    outputs.copy_model(folder, pool.exchange.folder / name)

    def work(worker: WorkerProcess) -> outputs.Explanation | None:
        fit = _Conversation(worker, pool.limits.timeout)
        reply = fit.ask({"type": "explain", "algorithm": algorithm.message, "model": name, "output": fit.new_output()})
        if not reply.get("explained"):
            return None
        with fit.checking():
            table = outputs.read_output(fit.output)
            return outputs.explanation(table, reply.get("intercepts"), features)

    return pool.call(algorithm.plugin, work)


def rank(pool: WorkerPool, training: Training, depth: int) -> tuple[FeatureOrder, Usage]:
    """Rank a whole file, or with an index its first `count` rows. Ties and unscored features go in seeded order."""
    offered = training.count if training.index else training.features.features

    def work(worker: WorkerProcess) -> tuple[FeatureOrder, Usage]:
        fit = _Conversation(worker, pool.limits.timeout)
        fit.ask({**training.request("rank"), "depth": depth, "output": fit.new_output()})
        with fit.checking():
            table = outputs.read_output(fit.output)
            (index, scores), p_values = outputs.ranking(table, offered), outputs.p_values(table)
        score_by_column = np.full(offered, -np.inf)
        score_by_column[index] = scores
        shuffled = np.random.RandomState(training.seed).permutation(offered)
        order = shuffled[np.argsort(-score_by_column[shuffled], kind="stable")]
        if p_values is not None:
            p_value_by_column = score_by_column.copy()
            p_value_by_column[index] = p_values
            p_values = p_value_by_column[order[: len(index)]]
        return FeatureOrder(order.astype(np.int32), scores, p_values), fit.usage

    return pool.call(training.algorithm.plugin, work)


class _Conversation:
    """The requests of one fit, under one time limit."""

    def __init__(self, worker: WorkerProcess, timeout: float) -> None:
        self.worker, self.usage = worker, Usage()
        self._deadline = time.monotonic() + timeout

    def new_output(self) -> str:
        """Name the next output. No name returns, as Docker Desktop for macOS remembers files that the host deleted."""
        self.output = self.worker.sandbox.outputs / f"output-{next(_OUTPUT_NUMBERS)}.arrow"
        return self.output.name

    def ask(self, request: Message) -> Message:
        started = time.perf_counter()
        reply = self.worker.ask(request, self._deadline)
        seconds = time.perf_counter() - started
        if request["type"] == "predict":
            self.usage.predict_seconds = seconds
        else:
            self.usage.train_seconds = seconds
        if "cpu_seconds" in reply:
            self.usage.cpu_seconds = (self.usage.cpu_seconds or 0.0) + reply["cpu_seconds"]
        self.usage.peak_memory_bytes = self.worker.peak_memory_bytes
        warnings = (storable(text[:_LONGEST_WARNING]) for text in reply.get("warnings", ())[:_MOST_WARNINGS])
        self.usage.warnings = list(dict.fromkeys([*self.usage.warnings, *warnings]))
        return reply

    @contextlib.contextmanager
    def checking(self) -> Iterator[None]:
        """Give the worker's log to any fault that is found in its output."""
        try:
            yield
        except FitFailure as failure:
            failure.log = self.worker.log
            raise


def storable(text: str) -> str:
    """A worker's text may hold half of a surrogate pair, which UTF-8 files cannot."""
    return text.encode(errors="replace").decode()


def _predict(
    fit: _Conversation, algorithm: Algorithm, trained_on: Outcome, test: FeaturesFile, **fields: Any
) -> Prediction:
    fit.ask(
        {"type": "predict", "algorithm": algorithm.message, "output": fit.new_output()}
        | trained_on.predict_fields()
        | fields
    )
    with fit.checking():
        table = outputs.read_output(fit.output)
        return trained_on.read_prediction(outputs.PredictionOutput(table, test.samples))
