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
    trained: Any  # what the plugin's `train` gave; None if the training samples had one class
    calibration: Calibration | None = None
    projection: tuple[Basis, Features] | None = None  # if it was trained in a basis: that, and the full features


def train(plugin: Any, fit: Fit, shortcut: dict[str, Any] | None, inner: bool, order_only: bool = False) -> Model:
    """Only an inner fit takes the shortcut itself. Any other is a plain call, though its calibration folds are not.

    Calibration keeps the order of two classes' samples, so it is skipped where only that order will be scored.
    """
    if isinstance(fit.outcome, Classes) and len(fit.outcome.names) == 1:
        return Model(None)
    used, projection = _shortened(fit, shortcut if inner else None)
    trained = plugin.train(used)
    if not isinstance(trained, Uncalibrated):
        return Model(trained, projection=projection)
    if order_only:
        return Model(trained.model, Calibration(classes=2, slopes=[1.0], intercepts=[0.0]), projection)
    # The twin is the same model in the basis, where its decision values cost far less.
    twin_fit = used if inner else _shortened(fit, shortcut)[0]
    twin = trained if twin_fit is used else plugin.train(twin_fit)
    final = _decisions(plugin, twin.model, _query(twin_fit, twin_fit.features))

    def fold_decisions(part: Fit, test: Features) -> np.ndarray | None:
        # Behind a ranker each fold has its own features, and so its own basis.
        part, in_basis = _shortened(part, shortcut if fit.preselected else None)
        model = plugin.train(part)
        if not isinstance(model, Uncalibrated):
            return None
        return _decisions(plugin, model.model, _query(part, _projected(test, in_basis)))

    calibration = calibrate(fit if fit.preselected else twin_fit, final, fold_decisions, trained.keeps_labels)
    return Model(trained.model, calibration, projection)


def predict(plugin: Any, model: Model, query: Query) -> Prediction:
    if len(query.classes) == 1:
        return ClassPrediction(np.ones((query.features.values.shape[1], 1)))
    query = replace(query, features=_projected(query.features, model.projection))
    if model.calibration:
        return ClassPrediction(model.calibration.probabilities(_decisions(plugin, model.trained, query)))
    return plugin.predict(model.trained, query)


def save(plugin: Any, model: Model, folder: Path) -> None:
    folder.mkdir()
    if hasattr(plugin, "save"):
        plugin.save(model.trained, folder)
    else:
        (folder / _PICKLE_FILE).write_bytes(pickle.dumps(model.trained))
    if model.calibration:
        (folder / _CALIBRATION_FILE).write_text(json.dumps(asdict(model.calibration)))


def load(plugin: Any, folder: Path, algorithm: Algorithm) -> Model:
    if hasattr(plugin, "load"):
        trained = plugin.load(folder, algorithm)
    else:
        trained = pickle.loads((folder / _PICKLE_FILE).read_bytes())
    saved = folder / _CALIBRATION_FILE
    return Model(trained, Calibration(**json.loads(saved.read_text())) if saved.exists() else None)


def _shortened(fit: Fit, shortcut: dict[str, Any] | None) -> tuple[Fit, tuple[Basis, Features] | None]:
    if (shortened := shorten(fit, shortcut)) is None:
        return fit, None
    fit_in_basis, basis = shortened
    return fit_in_basis, (basis, fit.features)


def _projected(features: Features, projection: tuple[Basis, Features] | None) -> Features:
    return features if projection is None else projection[0].project(features, projection[1])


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
