"""Checks for class outcomes."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from harness.conformance.bench import classes
from harness.conformance.trial import FEATURES, PLANTED, TEST, TRAIN, Check, KindChecks, Toy, Trial, agree, require
from harness.outcomes.classes.outcome import ClassPrediction

_REVERSED_BELOW = 0.3  # chance alone rarely gives so low a score on the test rows


def toy(seed: int, levels: int = 2) -> Toy:
    values = np.random.RandomState(seed).normal(size=(TRAIN + TEST, FEATURES))
    # The first row is not of the first class, which catches columns in order of appearance.
    codes = levels - 1 - np.arange(TRAIN + TEST) % levels
    for place, column in enumerate(PLANTED):
        values[:, column] += 3 * (codes if levels == 2 else codes == place)
    return Toy.of(values, classes(codes))


def follows_sums(prediction: ClassPrediction, sums: np.ndarray) -> bool:
    logits = np.c_[np.zeros(len(sums)), sums] if sums.shape[1] == 1 else sums
    return agree(prediction.probabilities, softmax(logits, axis=1))


def several_classes(trial: Trial) -> None:
    task = toy(0, levels=3)
    trial.require_learned(task)
    if trial.algorithm.explains:
        trial.require_explained(task)


def swapped_labels(trial: Trial) -> None:
    task = trial.toy
    swapped = replace(task, outcome=classes(1 - task.outcome.strata), truth=classes(1 - task.truth.strata))
    for labels, answer in ((task, trial.toy_answer), (swapped, trial.run(swapped))):
        require(labels.truth.score("auroc", answer) >= 0.5, "the probabilities belong to the other class")
        require(labels.truth.score("accuracy", answer) >= 0.5, "the predicted labels belong to the other class")


def small_and_wide(trial: Trial) -> None:
    """Few samples in equal classes are where a calibration by cross-validation can reverse a good model."""
    task = trial.toy.widened(samples=16, features=100)
    answer = trial.run(task)
    for metric in ("auroc", "accuracy"):
        score = task.truth.score(metric, answer)
        require(score >= _REVERSED_BELOW, f"its predictions are reversed on 16 samples: the {metric} is {score:.2f}")


def ranks_several_classes(trial: Trial) -> None:
    require(trial.run(toy(0, levels=3)).order[0] in PLANTED, "a feature of pure noise is ranked first")


KIND = KindChecks(
    toy,
    "auroc",
    follows_sums,
    (
        Check(several_classes, "learner"),
        Check(swapped_labels, "learner"),
        Check(small_and_wide, "learner"),
        Check(ranks_several_classes, "ranker"),
    ),
)
