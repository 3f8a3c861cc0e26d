"""Run a plugin that is written in R. Its `worker.R` defines plain functions; all but those it needs are optional:

    start(algorithms)       load packages; give their versions, as a named character vector
    train(x, y)             give any object, the model
    predict(model, x)       classes: a matrix with a column named after each class, or list(probabilities, predicted)
                            survival: list(risk, curves), the curves as samples x times
    rank(x, y)              one score per column, larger is better and NA is no score; or some scores, named by column
    save(model, folder), load(folder)      default: saveRDS and readRDS

`x` is a numeric matrix, samples x features. `y` is a factor, or a data frame of `time` and the logical `event`.
A function also gets those of these arguments that it declares:

    algorithm                           all but `start`: list(id, role, implementation)
    parameters, seed, covariate, depth  `train` and `rank`, as in `Fit`; R's generator is already seeded
    classes, times                      `predict`, as in `Query`

At its top level worker.R may `source()` the files beside it. Within its functions `predict`, `rank`, `save` and `load`
still mean R's own.
"""

import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from harness_worker.types import Algorithm, Classes, ClassPrediction, Fit, Query, Ranking, SurvivalPrediction

# A roomy first heap spares the collections that otherwise take much of the time to load a package.
_R_OPTIONS = ("R", "--vanilla", "--quiet", "--max-ppsize=500000", "--min-nsize=2M", "--min-vsize=128M")


class RError(Exception):
    """An R function stopped."""


class RPlugin:
    """Gives a worker.R the functions of a worker.py. A model is an R list of the algorithm and what `train` gave."""

    def __init__(self, path: Path) -> None:
        self._r = _start_r()
        self._bridge = self._r.evalr("new.env(parent = baseenv())")
        self._r.baseenv["sys.source"](str(Path(__file__).with_name("bridge.R")), self._bridge)
        self._call("read_plugin", str(path))

    def start(self, algorithms: list[Algorithm]) -> dict[str, str]:
        versions = self._call("call_start", [asdict(algorithm) for algorithm in algorithms])
        return dict(zip(versions.names, versions, strict=True))

    def train(self, fit: Fit) -> Any:
        return self._call("call_train", *self._training(fit))

    def predict(self, model: Any, query: Query) -> ClassPrediction | SurvivalPrediction:
        extras = {"classes": query.classes or None, "times": query.times}
        first, second = map(np.array, self._call("call_predict", model, query.features.matrix, extras))
        if query.times is None:
            return ClassPrediction(first.reshape(len(second), -1), second)
        return SurvivalPrediction(first, second.reshape(len(first), -1))

    def rank(self, fit: Fit) -> Ranking:
        return Ranking.by_score(np.array(self._call("call_rank", *self._training(fit))))

    def save(self, model: Any, folder: Path) -> None:
        self._call("call_save", model, str(folder))

    def load(self, folder: Path, algorithm: Algorithm) -> Any:
        return self._call("call_load", str(folder), asdict(algorithm))

    def _training(self, fit: Fit) -> tuple[np.ndarray, dict[str, Any], dict[str, Any]]:
        outcome: dict[str, Any]
        if isinstance(fit.outcome, Classes):
            outcome = {"classes": fit.outcome.names, "codes": fit.outcome.codes}
        else:
            outcome = {"time": fit.outcome.time, "event": fit.outcome.event}
        extras = {
            "algorithm": asdict(fit.algorithm),
            "parameters": fit.parameters,
            "seed": fit.seed,
            "covariate": fit.features.covariate,
            "depth": fit.depth,
        }
        return fit.features.matrix, outcome, extras

    def _call(self, name: str, *arguments: Any) -> Any:
        failed, value = self._bridge["attempt"](self._bridge[name], *map(self._to_r, arguments))
        if failed[0]:
            raise (MemoryError if "cannot allocate" in value[0] else RError)(value[0])
        return value

    def _to_r(self, value: Any) -> Any:
        """Everything crosses as a value, so no text is ever parsed as R code."""
        r = self._r
        if isinstance(value, r.Sexp):
            return value
        if value is None:
            return r.NULL
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, dict):
            named = r.ListSexpVector([self._to_r(item) for item in value.values()])
            named.names = r.StrSexpVector([str(key) for key in value])
            return named
        items = value if isinstance(value, list | tuple) else [value]
        types = {type(item) for item in items}
        if types == {str}:
            return r.StrSexpVector(items)
        if types == {bool}:
            return r.BoolSexpVector(items)
        if types == {int} and max(map(abs, items)) < 2**31:
            return r.IntSexpVector(items)
        if types and types <= {int, float}:
            return r.FloatSexpVector(items)
        return r.ListSexpVector([self._to_r(item) for item in items])

    def _array(self, values: np.ndarray) -> Any:
        r = self._r
        vector, dtype = {"f": (r.FloatSexpVector, "d"), "i": (r.IntSexpVector, "i"), "b": (r.BoolSexpVector, "i")}[
            values.dtype.kind
        ]
        array = vector.from_memoryview(values.ravel(order="F").astype(dtype, copy=False).data)
        if values.ndim == 2:
            array.do_slot_assign("dim", r.IntSexpVector(values.shape))
            array.do_slot_assign("dimnames", self._bridge["matrix_names"](values.shape[1]))
        return array


def _start_r() -> Any:
    os.environ["R_HOME"] = str(Path(sys.prefix, "lib", "R"))
    # rpy2 runs Rscript twice to learn its settings. With few packages that is quick; bridge.R attaches the rest.
    os.environ["R_DEFAULT_PACKAGES"] = "utils"
    try:
        from rpy2 import rinterface
    except ModuleNotFoundError:
        raise RError("a plugin written in R needs r-base and rpy2: add them to its environment.yml") from None

    rinterface.embedded.set_initoptions(_R_OPTIONS)
    rinterface.initr(interactive=False, _want_setcallbacks=False)  # R prints straight to the worker's log
    del os.environ["R_DEFAULT_PACKAGES"]
    return rinterface
