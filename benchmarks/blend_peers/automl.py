"""AutoGluon and FLAML on the splits that blend.py saved in a folder. It runs in the interpreter that has them.

    python automl.py FOLDER

Each fit gets one core and minimises the log loss. Its result is saved beside its input, and is not computed again.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

AUTOGLUON_SECONDS, FLAML_SECONDS = 40, 20
AUTOGLUON_GENES = 2000  # the most variable; on all genes it runs out of time
KEEP_SMALL_CLASSES = {"label_count_threshold": 1}


def autogluon(train: np.ndarray, classes: np.ndarray, test: np.ndarray) -> np.ndarray:
    from autogluon.tabular import TabularPredictor

    genes = np.sort(np.argsort(-train.var(axis=0), kind="stable")[:AUTOGLUON_GENES])
    known, new = (pd.DataFrame(values[:, genes]).add_prefix("g") for values in (train, test))
    with tempfile.TemporaryDirectory() as folder:
        problem = "binary" if len(set(classes)) == 2 else "multiclass"
        predictor = TabularPredictor(
            "class", problem, eval_metric="log_loss", path=folder, verbosity=0, learner_kwargs=KEEP_SMALL_CLASSES
        )
        predictor.fit(
            known.assign(**{"class": classes}),
            time_limit=AUTOGLUON_SECONDS,
            num_cpus=1,
            excluded_model_types=["CAT", "NN_TORCH", "FASTAI"],
        )
        return predictor.predict_proba(new)[np.unique(classes)].to_numpy()


def flaml(train: np.ndarray, classes: np.ndarray, test: np.ndarray) -> np.ndarray:
    from flaml import AutoML

    search = AutoML()
    search.fit(
        train, classes, task="classification", metric="log_loss", time_budget=FLAML_SECONDS, n_jobs=1, seed=1, verbose=0
    )
    return search.predict_proba(test)


if __name__ == "__main__":
    time.time = time.process_time  # both read their time limits from this clock: a busy machine must not shorten them
    for peer in (autogluon, flaml):
        for source in sorted(Path(sys.argv[1]).glob("*.input.npz")):
            result = source.with_name(source.name.replace(".input.", f".{peer.__name__}."))
            if not result.exists():
                started = time.process_time()
                probabilities = peer(**np.load(source))
                np.savez(result, probabilities=probabilities, seconds=time.process_time() - started)
