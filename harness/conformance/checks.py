"""The checks that hold for every kind of outcome. Each is named for a property."""

from dataclasses import replace

import numpy as np

from harness.conformance.kinds import KINDS
from harness.conformance.trial import FEATURES, PLANTED, TEST, TRAIN, Check, Trial, numbers, require
from harness.workers import parameters
from harness.workers.failure import FitFailure

_MOST_LOST_TO_A_CONSTANT = 0.15
# Solvers stop within a tolerance, and rounding can change where.
_SHORTCUT_TOLERANCE = 0.02


def learns(trial: Trial) -> None:
    trial.require_learned(trial.toy)


def one_feature(trial: Trial) -> None:
    trial.run(trial.toy.changed(lambda values: values[:, PLANTED[:1]]))


def constant_feature(trial: Trial) -> None:
    task = trial.toy.changed(lambda values: np.c_[values, np.full(len(values), 2.0)])
    if trial.algorithm.role == "ranker":
        require(trial.run(task).order[0] != FEATURES, "a constant feature is ranked first")
    else:
        lost = trial.score(trial.toy) - trial.score(task)
        require(not lost >= _MOST_LOST_TO_A_CONSTANT, f"a constant feature lowers the score by {lost:.2f}")


def clinical_only(trial: Trial) -> None:
    """A number and both columns of a one-hot coded category, all marked as covariates."""
    task = trial.toy.changed(lambda values: np.c_[values[:, PLANTED[0]], values[:, 0] > 0, values[:, 0] <= 0])
    trial.run(replace(task, covariates=3))


def takes_groups(trial: Trial) -> None:
    trial.run(trial.toy, groups=np.arange(TRAIN) % 4 + np.arange(TRAIN) // (TRAIN // 2))


def independent_rows(trial: Trial) -> None:
    """A sample's prediction must not depend on the other test rows."""
    test = trial.toy.test
    among_others = trial.run(replace(trial.toy, test=np.vstack([test[:5], 50 + 10 * test[TEST // 2 :]])))
    alone = trial.run(replace(trial.toy, test=test[:1]))
    for answer, rows in ((among_others, 5), (alone, 1)):
        same = np.allclose(numbers(answer)[:rows], numbers(trial.toy_answer)[:rows], rtol=1e-5, atol=1e-5)
        require(same, "a sample's prediction changes with the other test rows")


def repeatable(trial: Trial) -> None:
    """The same seed gives the same answer, whatever the worker did before."""
    before = numbers(trial.toy_answer)
    trial.run(trial.kind.toy(1), seed=2)
    require(np.array_equal(before, numbers(trial.run(trial.toy))), "the same request gave another answer")


def saves(trial: Trial) -> None:
    task = trial.toy
    saved = trial.bench.predict_after_saving(
        trial.algorithm, task.train, task.outcome, task.test, setting=trial.setting
    )
    require(np.allclose(numbers(saved), numbers(trial.toy_answer), atol=1e-9), "the saved model predicts differently")


def explains(trial: Trial) -> None:
    trial.require_explained(trial.toy)


def shortcut_is_exact(trial: Trial) -> None:
    """Each value that the shortcut or the grid names is tried. One feature is constant in the training rows only."""
    task = trial.toy.widened(samples=24, features=60)
    task.train[:, -1] = 7.0
    shortcut = trial.algorithm.shortcut or {}
    conditions = [shortcut.get("only", {}), *(rule["when"] for rule in shortcut.get("rules", []))]
    base = {**trial.setting, **{name: values[0] for name, values in shortcut.get("only", {}).items()}}
    changes = [{name: value} for axes in (trial.algorithm.grid, *conditions) for name in axes for value in axes[name]]
    settings = [{**trial.algorithm.defaults, **base, **change} for change in [{}, *changes]]
    for label, setting in {parameters.label(setting): setting for setting in settings}.items():
        plain, short = (numbers(trial.run(task, setting=setting, inner=inner)) for inner in (False, True))
        gap = np.abs(plain - short).max()
        require(gap < _SHORTCUT_TOLERANCE, f"the shortcut changes a prediction by {gap:.3g} with {label}")


def one_core(trial: Trial) -> None:
    trial.run(trial.toy)
    usage = trial.bench.usage
    wall = usage.train_seconds + usage.predict_seconds
    # A container's quota is counted over tenths of a second, so a short burst may pass it.
    require((usage.cpu_seconds or 0) <= 1.1 * wall + 0.15, f"it used {usage.cpu_seconds} s of CPU in {wall:.2f} s")


def finds_planted(trial: Trial) -> None:
    require(trial.toy_answer.order[0] in PLANTED, "a feature of pure noise is ranked first")
    # The columns are reversed too, so that an order by position cannot pass by chance.
    reverse = trial.run(trial.toy.changed(np.fliplr))
    require(FEATURES - 1 - reverse.order[0] in PLANTED, "a feature of pure noise is ranked first")


def any_depth(trial: Trial) -> None:
    """A shorter ranking is the start of a longer one."""
    short = trial.run(trial.toy, depth=3)
    require(np.array_equal(short.order[:3], trial.toy_answer.order[:3]), "the depth changes the top features")


def trains_on_grid(trial: Trial) -> None:
    failures = []
    for setting in parameters.settings(trial.algorithm, tune=True):
        try:
            trial.run(trial.toy, setting=setting)
        except FitFailure as failure:
            failures.append(f"{parameters.label(setting)}: {failure.message}")
    require(not failures, f"{len(failures)} settings fail:\n" + "\n".join(failures[:5]))


GENERAL_CHECKS = (
    Check(learns, "learner"),
    Check(clinical_only, "learner"),
    Check(independent_rows, "learner"),
    Check(saves, "learner"),
    Check(explains, "learner", lambda algorithm: algorithm.explains),
    Check(shortcut_is_exact, "learner", lambda algorithm: algorithm.shortcut is not None),
    Check(finds_planted, "ranker"),
    Check(any_depth, "ranker", lambda algorithm: algorithm.greedy),
    Check(one_feature),
    Check(constant_feature),
    Check(takes_groups),
    Check(repeatable),
    Check(one_core),
)
CHECKS = (*GENERAL_CHECKS, *(check for kind in KINDS.values() for check in kind.checks))
GRID_CHECK = Check(trains_on_grid)
