"""Checks for survival outcomes."""

from dataclasses import replace

import numpy as np

from harness.conformance.trial import FEATURES, PLANTED, TEST, TRAIN, Check, KindChecks, Toy, Trial, agree, require
from harness.outcomes.survival.outcome import SurvivalOutcome, SurvivalPrediction


def toy(seed: int) -> Toy:
    random = np.random.RandomState(seed)
    values, hazard = random.normal(size=(TRAIN + TEST, FEATURES)), random.normal(size=TRAIN + TEST)
    values[:, PLANTED] = hazard[:, None] + 0.4 * values[:, PLANTED]
    event_time = random.exponential(size=TRAIN + TEST) ** 0.25 * np.exp(-0.6 * hazard)
    censoring_time = random.uniform(0.3, 6, TRAIN + TEST)
    return Toy.of(values, SurvivalOutcome(np.minimum(event_time, censoring_time), event_time <= censoring_time))


def follows_sums(prediction: SurvivalPrediction, sums: np.ndarray) -> bool:
    return agree(prediction.risk[:, None], sums)


def beats_kaplan_meier(trial: Trial) -> None:
    score = trial.toy.truth.score("ibs", trial.toy_answer)
    baseline = trial.toy.truth.score("ibs", trial.toy.outcome.baseline(TEST))
    require(score < baseline, f"its integrated Brier score is {score:.3f}, and Kaplan-Meier's is {baseline:.3f}")


def risk_lowers_curve(trial: Trial) -> None:
    by_risk = trial.toy_answer.curves[np.argsort(trial.toy_answer.risk)].mean(axis=1)
    require(by_risk[: TEST // 3].mean() > by_risk[-TEST // 3 :].mean(), "a higher risk does not give a lower curve")


def tied_and_zero_times(trial: Trial) -> None:
    outcome = trial.toy.outcome
    assert isinstance(outcome, SurvivalOutcome)
    time = outcome.time.round(1)
    time[np.argsort(time)[:3]] = 0
    answer = trial.run(replace(trial.toy, outcome=SurvivalOutcome(time, outcome.event)))
    if trial.algorithm.role == "ranker":
        require(len(answer.scores), "no feature is scored when a time is 0")


KIND = KindChecks(
    toy,
    "c_index",
    follows_sums,
    (Check(beats_kaplan_meier, "learner"), Check(risk_lowers_curve, "learner"), Check(tied_and_zero_times)),
)
