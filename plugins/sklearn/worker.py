"""scikit-learn's learners and rankers. docs/families/sklearn.md describes the `implementation` keys."""

import contextlib
import warnings
from typing import Any

import sklearn
from estimators import import_named, resolve
from explanations import explain
from harness_worker import Algorithm, warn
from learners import decide, predict, train
from rankers import rank
from sklearn.exceptions import ConvergenceWarning
from stock import check, describe

__all__ = ["check", "decide", "describe", "explain", "predict", "rank", "start", "train"]


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    # The version is pinned, so notices about later ones are of no use in a fit's log.
    warnings.simplefilter("ignore", FutureWarning)
    _pass_on_convergence_warnings()
    for algorithm in algorithms:
        # A faulty entry fails its own fits, and not those of the algorithms that share this worker.
        with contextlib.suppress(ValueError):
            import_named(algorithm.implementation)
        if algorithm.role == "ranker":
            resolve("sklearn.feature_selection")
    return {"scikit-learn": sklearn.__version__}


def _pass_on_convergence_warnings() -> None:
    log = warnings.showwarning

    def show(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
        if issubclass(category, ConvergenceWarning):
            warn("The fit stopped before it converged. A larger max_iter may help.")
        log(message, category, *place, **more)

    warnings.simplefilter("always", ConvergenceWarning)
    warnings.showwarning = show
