"""Give the AutoML peers the values that the harness gives its own learners, and score their answers as it would."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from harness.api.setup import set_up
from harness.engine.planning.plan import plan_study
from harness.outcomes.classes.outcome import ClassPrediction
from harness.preprocessing.pipeline import apply_step, fit_step
from harness.progress import Progress

AUTOML_PEERS = ("autogluon", "flaml")


def automl_scores(python: str, study: Path, splits: int, folder: Path, metrics: list[str]) -> pd.DataFrame:
    """The metrics and the CPU seconds, by task, algorithm and split."""
    setup, truths = set_up(study, {}, Progress()), {}
    folder.mkdir(exist_ok=True)
    for task in plan_study(setup.study, setup.registry, Progress(), check_quality=False).tasks:
        data = task.data.load().after(())
        for split in range(1, splits + 1):
            fold = task.resampler.outer(split)
            train, test, outcome = data.take(fold.train), data.take(fold.test), task.outcome.take(fold.train)
            for step in task.analyses[0].pipeline.steps:
                state, train = fit_step(step, train, outcome)
                test = apply_step(step, state, test)
            arrays = {"train": train.values.T, "classes": outcome.strata, "test": test.values.T}
            np.savez(folder / f"{task.name}-{split}.input.npz", **arrays)
            truths[task.name, split] = task.outcome.truth(fold.train, fold.test)
    subprocess.run([python, Path(__file__).parent / "blend_peers" / "automl.py", folder], check=True)

    rows = []
    for (name, split), truth in truths.items():
        for peer in AUTOML_PEERS:
            with np.load(folder / f"{name}-{split}.{peer}.npz") as answer:
                prediction = ClassPrediction(answer["probabilities"], answer["probabilities"].argmax(axis=1))
                scores = [truth.score(metric, prediction) for metric in metrics]
                rows.append((name, peer, split, *scores, float(answer["seconds"])))
    keys = ["task", "algorithm", "split"]
    return pd.DataFrame(rows, columns=[*keys, *metrics, "seconds"]).set_index(keys)
