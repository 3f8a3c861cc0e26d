"""Runs an object from `harness.run(estimators=...)`. The harness copies it beside the sklearn plugin's modules."""

import pickle
import random
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cloudpickle
import learners
import numpy as np
from estimators import configured
from explanations import explain
from harness_worker import Algorithm, Fit, Prediction, Query, Survival, SurvivalPrediction
from learners import decide

__all__ = ["decide", "explain", "predict", "save", "start", "train"]

_FOLDER = Path(__file__).parent

# The user's own modules may have the same names as ours.
sys.path.remove(str(_FOLDER))
for _file in _FOLDER.glob("*.py"):
    if _file.stem != __name__:
        sys.modules.pop(_file.stem, None)


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    learners.pass_on_convergence_warnings()
    _fresh_estimator()  # imports its libraries before any fit is timed
    packages = [name for algorithm in algorithms for name in algorithm.implementation["packages"]]
    return {"python": sys.version.split()[0], **{name: version(name) for name in packages}}


def train(fit: Fit) -> Any:
    random.seed(fit.seed)
    np.random.seed(fit.seed)
    estimator = configured(_fresh_estimator(), fit.parameters, fit.seed)
    if isinstance(fit.outcome, Survival):
        y = np.rec.fromarrays([fit.outcome.event, fit.outcome.time], dtype=[("event", bool), ("time", float)])
        estimator.fit(fit.features.matrix, y)
        return estimator
    return learners.fitted(learners.with_folds(estimator, fit), fit)


def predict(model: Any, query: Query) -> Prediction:
    if query.times is None:
        return learners.predict(model, query)
    # scikit-survival's step functions refuse times outside those of training.
    steps = model.predict_survival_function(query.features.matrix)
    curves = [np.r_[1.0, step(step.x)][np.searchsorted(step.x, query.times, "right")] for step in steps]
    return SurvivalPrediction(model.predict(query.features.matrix), np.array(curves))


def save(model: Any, folder: Path) -> None:
    (folder / "model.pickle").write_bytes(cloudpickle.dumps(model))


def _fresh_estimator() -> Any:
    """Cloning drops whatever the object has already learned, which may have come from test rows."""
    estimator = pickle.loads((_FOLDER / "estimator.pickle").read_bytes())
    return estimator.__sklearn_clone__() if hasattr(estimator, "__sklearn_clone__") else estimator
