"""Answer requests by calling a plugin's functions."""

import errno
import gc
import importlib
import json
import sys
import traceback
from pathlib import Path
from typing import IO, Any

import numpy as np

from harness_worker import files, models, usage, warning
from harness_worker.packages import installed_packages
from harness_worker.types import (
    Algorithm,
    ClassPrediction,
    Explanation,
    Fit,
    Query,
    Ranking,
    RegressionPrediction,
    SurvivalPrediction,
)

CONTRACT = 1
Message = dict[str, Any]
_PREDICTIONS = {"class": ClassPrediction, "survival": SurvivalPrediction, "regression": RegressionPrediction}


def serve(folder: Path, requests: IO[bytes], replies: IO[bytes]) -> None:
    worker = Worker(folder)
    for line in requests:
        cpu_before = usage.cpu_seconds()
        try:
            request = json.loads(line)
            reply = {"status": "ok", **getattr(worker, request["type"])(request)}
        except Exception as error:
            traceback.print_exc()
            advice = ". Add its package to environment.yml." if isinstance(error, ModuleNotFoundError) else ""
            reply = {"status": _status(error), "message": f"{type(error).__name__}: {error}{advice}"[:2000]}
        if warnings := warning.take_warnings():
            reply["warnings"] = warnings
        reply["cpu_seconds"] = max(usage.cpu_seconds() - cpu_before, 0.0)
        reply["peak_memory_bytes"] = usage.peak_memory_bytes()
        sys.stderr.flush()
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()


def _status(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out_of_memory"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "disk_full"
    return "error"


def _require_type(answer: object, expected: type, function: str) -> None:
    if not isinstance(answer, expected):
        raise TypeError(f"{function} must return a harness_worker.{expected.__name__}, not {type(answer).__name__}")


class Worker:
    """One method per request type. Holds at most one model."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.model: models.Model | None = None

    def hello(self, request: Message) -> Message:
        self.inputs, self.outputs = Path(request["input_dir"]), Path(request["output_dir"])
        gc.disable()  # importing libraries makes many objects and no garbage
        self.plugin = self._import_plugin()
        algorithms = [Algorithm(**algorithm) for algorithm in request["algorithms"]]
        versions = self.plugin.start(algorithms) if hasattr(self.plugin, "start") else {}
        gc.freeze()
        gc.enable()
        versions = {name: str(version) for name, version in versions.items()}
        return {"contract": CONTRACT, "versions": versions, "packages": installed_packages()}

    def train(self, request: Message) -> Message:
        self.model = None
        fit = self._fit(request)
        self.model = models.train(
            self.plugin,
            fit,
            request.get("shortcut"),
            inner=request.get("inner", False),
            order_only=request.get("order_only", False),
        )
        if "save_to" in request:
            models.save(self.plugin, self.model, self.outputs / request["save_to"])
        if self.model.trained is None or self.model.projection or not hasattr(self.plugin, "selected"):
            return {}
        columns = self.plugin.selected(self.model.trained)
        return {} if columns is None else {"selected": fit.features.rows[np.asarray(columns, dtype=int)].tolist()}

    def predict(self, request: Message) -> Message:
        query = Query(
            Algorithm(**request["algorithm"]),
            files.read_features(self.inputs, request["features"]),
            tuple(request.get("classes", ())),
            np.array(request["times"], dtype=np.float64) if "times" in request else None,
        )
        prediction = models.predict(self.plugin, self._model(request), query)
        _require_type(prediction, _PREDICTIONS[query.kind], "predict")
        files.write_prediction(self.outputs / request["output"], prediction, query.classes)
        return {}

    def explain(self, request: Message) -> Message:
        explanation = self.plugin.explain(self._model(request).trained, Algorithm(**request["algorithm"]))
        if explanation is None:
            return {"explained": False}
        _require_type(explanation, Explanation, "explain")
        files.write_explanation(self.outputs / request["output"], explanation)
        if explanation.intercepts is None:
            return {"explained": True}
        return {"explained": True, "intercepts": np.ravel(explanation.intercepts).astype(float).tolist()}

    def rank(self, request: Message) -> Message:
        fit = self._fit(request)
        ranking = self.plugin.rank(fit)
        _require_type(ranking, Ranking, "rank")
        files.write_ranking(self.outputs / request["output"], ranking, fit.features)
        return {}

    def describe(self, request: Message) -> Message:
        return {"algorithms": self.plugin.describe(request.get("id"))}

    def check(self, request: Message) -> Message:
        if hasattr(self.plugin, "check"):
            for parameters in request["settings"]:
                self.plugin.check(Algorithm(**request["algorithm"]), parameters)
        return {}

    def _model(self, request: Message) -> models.Model:
        """The saved model that the request names, or else the one held."""
        if "model" in request:
            self.model = models.load(self.plugin, self.inputs / request["model"], Algorithm(**request["algorithm"]))
        if self.model is None:
            raise ValueError("no model has been trained")
        return self.model

    def _fit(self, request: Message) -> Fit:
        return Fit(
            algorithm=Algorithm(**request["algorithm"]),
            parameters=request["parameters"],
            seed=request["seed"],
            features=files.read_features(self.inputs, request["features"]),
            outcome=files.read_outcome(self.inputs, request["outcome"]),
            depth=request.get("depth"),
            groups=files.read_groups(self.inputs, request["outcome"]),
            preselected=request.get("preselected", False),
        )

    def _import_plugin(self) -> Any:
        if not (self.folder / "worker.py").exists():
            from harness_worker.r import RPlugin

            return RPlugin(self.folder / "worker.R")
        sys.path.insert(0, str(self.folder))
        return importlib.import_module("worker")
