"""scikit-learn's learners and rankers. plugin.yaml describes the `implementation` keys."""

import contextlib
import warnings

import sklearn
from estimators import import_named, resolve
from explanations import explain
from harness_worker import Algorithm
from learners import decide, pass_on_convergence_warnings, predict, train
from rankers import rank
from stock import check, describe

__all__ = ["check", "decide", "describe", "explain", "predict", "rank", "start", "train"]


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    # The version is pinned, so notices about later ones are of no use in a fit's log.
    warnings.simplefilter("ignore", FutureWarning)
    pass_on_convergence_warnings()
    for algorithm in algorithms:
        # A faulty entry fails its own fits, and not those of the algorithms that share this worker.
        with contextlib.suppress(ValueError):
            import_named(algorithm.implementation)
        if algorithm.role == "ranker":
            resolve("sklearn.feature_selection")
    return {"scikit-learn": sklearn.__version__}
