"""Run a plugin that is written in R. Its `worker.R` defines plain functions; all but those it needs are optional:

    start(algorithms)       load packages; give their versions, as a named character vector
    train(x, y)             give any object, the model
    predict(model, x)       classes: a matrix with a column named after each class, or list(probabilities, predicted)
                            survival: list(risk, curves), the curves as samples x times
                            regression: a number for each sample
    decide(model, x)        in place of `predict` if `train` gave uncalibrated(model): samples x pairs of classes
    explain(model)          NULL, or list(importance, coefficients, intercepts), as in `Explanation`
    selected(model)         NULL, or the numbers of the columns of `x` that a learner picked, if it uses only a few
    rank(x, y)              one score per column, larger is better and NA is no score; or some scores, named by column.
                            A test may give its p-values as the scores' attribute "p_values"
    save(model, folder), load(folder)      default: saveRDS and readRDS
    describe(id), check(algorithm, parameters)      for a manifest with `stock`; entries are nested lists

`x` is a numeric matrix, samples x features. `y` is a factor, a numeric vector, or a data frame of `time` and the
logical `event`. A function also gets those of these arguments that it declares:

    algorithm                                   all but `start`: list(id, role, implementation)
    parameters, seed, covariate, groups, depth  `train` and `rank`, as in `Fit`; R's generator is already seeded
    assay, relative, preselected                `train` and `rank`, as in `Features` and `Fit`
    feature_names                               `train` and `rank`, if the manifest asks for them
    classes, times                              `predict`, as in `Query`

`inner_folds()` gives each training sample's fold, 1 to 10, and keeps groups together. `warn(text)` tells the user
that a fit is doubtful; a package's own warning that it did not converge is passed on without it.

At its top level worker.R may `source()` the files beside it. Within its functions `predict`, `rank`, `save` and `load`
still mean R's own.
"""

import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from harness_worker.resampling import folds
from harness_worker.types import (
    Algorithm,
    Classes,
    ClassPrediction,
    Explanation,
    Fit,
    Prediction,
    Query,
    Ranking,
    RegressionPrediction,
    SurvivalPrediction,
    Uncalibrated,
)
from harness_worker.warning import warn

# A roomy first heap spares the collections that otherwise take much of the time to load a package.
_R_OPTIONS = ("R", "--vanilla", "--quiet", "--max-ppsize=500000", "--min-nsize=2M", "--min-vsize=128M")
_INNER_FOLDS = 10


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
        model = self._call_on("call_train", fit)
        parts = dict(zip(model.names, model, strict=True))
        return Uncalibrated(model, parts["keeps_labels"][0]) if "keeps_labels" in parts else model

    def decide(self, model: Any, query: Query) -> np.ndarray:
        return np.array(self._call("call_decide", model, query.features.matrix, {"classes": query.classes}))

    def predict(self, model: Any, query: Query) -> Prediction:
        extras = {"classes": query.classes or None, "times": query.times}
        first, *others = map(np.array, self._call("call_predict", model, query.features.matrix, extras))
        if query.kind == "class":
            return ClassPrediction(first, *others)
        return SurvivalPrediction(first, *others) if query.kind == "survival" else RegressionPrediction(first)

    def explain(self, model: Any, algorithm: Algorithm) -> Explanation | None:
        parts = self._arrays(self._call("call_explain", model))
        return Explanation(**parts) if parts else None

    def selected(self, model: Any) -> np.ndarray | None:
        columns = self._call("call_selected", model)
        return None if columns is self._r.NULL else np.array(columns, dtype=int) - 1

    def rank(self, fit: Fit) -> Ranking:
        return Ranking.by_score(**self._arrays(self._call_on("call_rank", fit)))

    def save(self, model: Any, folder: Path) -> None:
        self._call("call_save", model, str(folder))

    def load(self, folder: Path, algorithm: Algorithm) -> Any:
        return self._call("call_load", str(folder), asdict(algorithm))

    def describe(self, wanted: str | None) -> list[dict[str, Any]]:
        return self._from_r(self._call("call_describe", wanted))

    def check(self, algorithm: Algorithm, parameters: dict[str, Any]) -> None:
        self._call("call_check", asdict(algorithm), parameters)

    def _call_on(self, name: str, fit: Fit) -> Any:
        outcome = fit.outcome
        extras = {
            "algorithm": asdict(fit.algorithm),
            "parameters": fit.parameters,
            "seed": fit.seed,
            "covariate": fit.features.covariate,
            "assay": fit.features.assay,
            "relative": fit.features.relative,
            "preselected": fit.preselected,
            "groups": fit.groups,
            "depth": fit.depth,
        }
        if fit.features.all_labels is not None:
            extras["feature_names"] = fit.features.labels
        columns = {"classes": outcome.names, "codes": outcome.codes} if isinstance(outcome, Classes) else vars(outcome)
        inner_folds = 1 + folds(outcome, _INNER_FOLDS, fit.seed, fit.groups)
        return self._call(name, fit.features.matrix, columns, extras, inner_folds)

    def _call(self, name: str, *arguments: Any) -> Any:
        failed, value, warnings = self._bridge["attempt"](self._bridge[name], *map(self._to_r, arguments))
        for text in warnings:
            warn(text)
        if failed[0]:
            raise (MemoryError if "cannot allocate" in value[0] else RError)(value[0])
        return value

    @staticmethod
    def _arrays(named: Any) -> dict[str, Any]:
        return dict(zip(named.names, map(np.array, named), strict=True)) if len(named) else {}

    def _from_r(self, value: Any) -> Any:
        """A list becomes a dict if it has names. A vector of one value becomes that value."""
        r = self._r
        if value is r.NULL:
            return None
        if not isinstance(value, r.ListSexpVector):
            return value[0] if len(value) == 1 else list(value)
        items = [self._from_r(item) for item in value]
        return items if value.names is r.NULL else dict(zip(value.names, items, strict=True))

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
        by_kind = {"f": (r.FloatSexpVector, "d"), "i": (r.IntSexpVector, "i"), "b": (r.BoolSexpVector, "i")}
        vector, dtype = by_kind[values.dtype.kind]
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
