"""A plugin's model, with the calibration and the shortcut that the SDK puts around it."""

import json
import pickle
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from harness_worker.calibration import Calibration, calibrate, class_pairs
from harness_worker.shortcut import Basis, shorten
from harness_worker.types import Algorithm, Classes, ClassPrediction, Features, Fit, Prediction, Query, Uncalibrated

_PICKLE_FILE = "model.pickle"
_CALIBRATION_FILE = "harness-calibration.json"


@dataclass(frozen=True, eq=False)
class Model:
    own: Any  # what the plugin's `train` gave
    calibration: Calibration | None = None
    projection: tuple[Basis, Features] | None = None  # if it was trained in a basis: that, and the full features


def train(plugin: Any, fit: Fit, shortcut: dict[str, Any] | None, inner: bool) -> Model:
    """Only an inner fit takes the shortcut itself. Any other is a plain call, though its calibration folds are not."""
    if inner and (short := shorten(fit, shortcut)):
        return replace(train(plugin, short[0], None, inner), projection=(short[1], fit.features))
    trained = plugin.train(fit)
    if not isinstance(trained, Uncalibrated):
        return Model(trained)
    # The twin is the same model in the basis, where its decision values cost far less.
    fit, twin = (short[0], plugin.train(short[0])) if (short := shorten(fit, shortcut)) else (fit, trained)

    def fold_decisions(train_rows: np.ndarray, test_rows: np.ndarray) -> np.ndarray | None:
        part = fit.take(train_rows)
        model = plugin.train(part)
        if not isinstance(model, Uncalibrated):
            return None
        return _decisions(plugin, model.model, _query(part, fit.features.take(test_rows)))

    final = _decisions(plugin, twin.model, _query(fit, fit.features))
    return Model(trained.model, calibrate(fit, final, fold_decisions, trained.keeps_labels))


def predict(plugin: Any, model: Model, query: Query) -> Prediction:
    if model.projection:
        basis, trained_on = model.projection
        query = replace(query, features=basis.project(query.features, trained_on))
    if model.calibration:
        return ClassPrediction(model.calibration.probabilities(_decisions(plugin, model.own, query)))
    return plugin.predict(model.own, query)


def save(plugin: Any, model: Model, folder: Path) -> None:
    folder.mkdir()
    if hasattr(plugin, "save"):
        plugin.save(model.own, folder)
    else:
        (folder / _PICKLE_FILE).write_bytes(pickle.dumps(model.own))
    if model.calibration:
        (folder / _CALIBRATION_FILE).write_text(json.dumps(asdict(model.calibration)))


def load(plugin: Any, folder: Path, algorithm: Algorithm) -> Model:
    if hasattr(plugin, "load"):
        own = plugin.load(folder, algorithm)
    else:
        own = pickle.loads((folder / _PICKLE_FILE).read_bytes())
    saved = folder / _CALIBRATION_FILE
    return Model(own, Calibration(**json.loads(saved.read_text())) if saved.exists() else None)


def _query(fit: Fit, features: Features) -> Query:
    if not isinstance(fit.outcome, Classes):
        raise TypeError("only a model of classes can be Uncalibrated")
    return Query(fit.algorithm, features, fit.outcome.names)


def _decisions(plugin: Any, model: Any, query: Query) -> np.ndarray:
    values = np.asarray(plugin.decide(model, query), dtype=np.float64)
    values = values[:, None] if values.ndim == 1 else values
    shape = (query.features.values.shape[1], len(class_pairs(len(query.classes))))
    if values.shape != shape:
        raise ValueError(f"decide must give samples x pairs of classes, {shape}, not {values.shape}")
    if not np.isfinite(values).all():
        raise ValueError("the library's decision values are not finite; try --scale standard")
    return values
