"""The checks. Each is named for a property, and says which roles and outcomes it applies to."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from harness.conformance.bench import classes
from harness.conformance.trial import FEATURES, PLANTED, TEST, Toy, Trial, numbers, require, toy
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.workers import parameters
from harness.workers.failure import FitFailure
from harness.workers.manifest import Algorithm

Test = Callable[[Trial], None]


@dataclass(frozen=True)
class Check:
    test: Test
    role: str | None = None
    kind: str | None = None

    @property
    def name(self) -> str:
        return self.test.__name__

    def applies(self, algorithm: Algorithm, kind: str) -> bool:
        return self.role in (None, algorithm.role) and self.kind in (None, kind)


def learns(trial: Trial) -> None:
    _require_learned(trial, trial.toy)


def several_classes(trial: Trial) -> None:
    _require_learned(trial, toy("class", levels=3))


def swapped_labels(trial: Trial) -> None:
    task = trial.toy
    swapped = replace(task, outcome=classes(1 - task.outcome.strata), truth=classes(1 - task.truth.strata))
    prediction = trial.run(swapped)
    for labels, answer in ((task, trial.first), (swapped, prediction)):
        scores = labels.scores(answer)
        require(scores["auroc"] >= 0.5, "the probabilities belong to the other class")
        require(scores["accuracy"] >= 0.5, "the predicted labels belong to the other class")


def one_feature(trial: Trial) -> None:
    trial.run(trial.toy.with_columns([PLANTED[0]]))


def constant_feature(trial: Trial) -> None:
    task = trial.toy.with_constant_column()
    answer = trial.run(task)
    if trial.algorithm.role == "ranker":
        require(answer.order[0] != FEATURES, "a constant feature is ranked first")
    else:
        lost = trial.toy.concordance(trial.first) - task.concordance(answer)
        require(lost < 0.15, f"a constant feature lowers the score by {lost:.2f}")


def clinical_only(trial: Trial) -> None:
    """A number and both columns of a one-hot coded category, all marked as covariates."""

    def covariates(values: np.ndarray) -> np.ndarray:
        return np.c_[values[:, PLANTED[0]], values[:, 0] > 0, values[:, 0] <= 0]

    trial.run(replace(trial.toy, train=covariates(trial.toy.train), test=covariates(trial.toy.test), covariates=3))


def independent_rows(trial: Trial) -> None:
    """A sample's prediction must not depend on the other test rows."""
    test = trial.toy.test
    among_others = trial.run(replace(trial.toy, test=np.vstack([test[:5], 50 + 10 * test[TEST // 2 :]])))
    alone = trial.run(replace(trial.toy, test=test[:1]))
    for answer, rows in ((among_others, 5), (alone, 1)):
        same = np.allclose(numbers(answer)[:rows], numbers(trial.first)[:rows], rtol=1e-5, atol=1e-5)
        require(same, "a sample's prediction changes with the other test rows")


def repeatable(trial: Trial) -> None:
    """The same seed gives the same answer, whatever the worker did before."""
    before = numbers(trial.first)
    trial.run(toy(trial.kind, seed=1), seed=2)
    require(np.array_equal(before, numbers(trial.run(trial.toy))), "the same request gave another answer")


def saves(trial: Trial) -> None:
    task, setting = trial.toy, trial.algorithm.check.get("parameters")
    saved = trial.bench.predict_after_saving(trial.algorithm, task.train, task.outcome, task.test, setting=setting)
    require(np.allclose(numbers(saved), numbers(trial.first), atol=1e-9), "the saved model predicts differently")


def one_core(trial: Trial) -> None:
    trial.run(trial.toy)
    usage = trial.bench.usage
    wall = usage.train_seconds + usage.predict_seconds
    # A container's quota is counted over tenths of a second, so a short burst may pass it.
    require((usage.cpu_seconds or 0) <= 1.1 * wall + 0.15, f"it used {usage.cpu_seconds} s of CPU in {wall:.2f} s")


def beats_kaplan_meier(trial: Trial) -> None:
    task = trial.toy
    assert isinstance(task.outcome, SurvivalOutcome)
    own = task.scores(trial.first)["ibs"]
    baseline = task.scores(task.outcome.baseline(TEST))["ibs"]
    require(own < baseline, f"its integrated Brier score is {own:.3f}, and Kaplan-Meier's is {baseline:.3f}")


def risk_lowers_curve(trial: Trial) -> None:
    by_risk = trial.first.curves[np.argsort(trial.first.risk)].mean(axis=1)
    require(by_risk[: TEST // 3].mean() > by_risk[-TEST // 3 :].mean(), "a higher risk does not give a lower curve")


def tied_and_zero_times(trial: Trial) -> None:
    outcome = trial.toy.outcome
    assert isinstance(outcome, SurvivalOutcome)
    time = outcome.time.round(1)
    time[np.argsort(time)[:3]] = 0
    answer = trial.run(replace(trial.toy, outcome=SurvivalOutcome(time, outcome.event)))
    if trial.algorithm.role == "ranker":
        require(len(answer.scores), "no feature is scored when a time is 0")


def finds_planted(trial: Trial) -> None:
    task = trial.toy
    require(trial.first.order[0] in PLANTED, "a feature of pure noise is ranked first")
    # Reversed, so that an order by position cannot pass by luck.
    reverse = trial.run(task.with_columns(list(range(FEATURES))[::-1]))
    require(FEATURES - 1 - reverse.order[0] in PLANTED, "a feature of pure noise is ranked first")


def ranks_several_classes(trial: Trial) -> None:
    require(trial.run(toy("class", levels=3)).order[0] in PLANTED, "a feature of pure noise is ranked first")


def any_depth(trial: Trial) -> None:
    """A shorter ranking is the start of a longer one."""
    if trial.algorithm.greedy:
        short = trial.run(trial.toy, depth=3)
        require(np.array_equal(short.order[:3], trial.first.order[:3]), "the depth changes the top features")


def trains_on_grid(trial: Trial) -> None:
    failures = []
    for setting in parameters.settings(trial.algorithm, tune=True):
        try:
            trial.run(trial.toy, setting=setting)
        except FitFailure as failure:
            failures.append(f"{parameters.label(setting)}: {failure.message}")
    require(not failures, f"{len(failures)} settings fail:\n" + "\n".join(failures[:5]))


def _require_learned(trial: Trial, task: Toy) -> None:
    reached = task.concordance(trial.first if task is trial.toy else trial.run(task))
    require(reached > 0.7, f"it scores {reached:.2f} on an easy task, where chance is 0.5")


CHECKS = (
    Check(learns, "learner"),
    Check(several_classes, "learner", "class"),
    Check(swapped_labels, "learner", "class"),
    Check(beats_kaplan_meier, "learner", "survival"),
    Check(risk_lowers_curve, "learner", "survival"),
    Check(clinical_only, "learner"),
    Check(independent_rows, "learner"),
    Check(saves, "learner"),
    Check(finds_planted, "ranker"),
    Check(ranks_several_classes, "ranker", "class"),
    Check(any_depth, "ranker"),
    Check(tied_and_zero_times, kind="survival"),
    Check(one_feature),
    Check(constant_feature),
    Check(repeatable),
    Check(one_core),
)
GRID_CHECK = Check(trains_on_grid)
