"""The AUC and the Brier score at one time, with censoring allowed for by inverse probability weights."""

from functools import partial

import numpy as np

from harness.outcomes.metric import Metric, weight_below, weighted_mean
from harness.outcomes.survival.metrics import uncensored
from harness.outcomes.survival.time_points import risk_at
from harness.outcomes.survival.truth import SurvivalPrediction, SurvivalTruth


def metrics_at(time: float) -> dict[str, Metric]:
    return {
        "auc": Metric(f"auc_at_{time}", "AUC", partial(_auc, time), effective_size=partial(_auc_sample_size, time)),
        "brier": Metric(f"brier_at_{time}", "Brier score", partial(_brier, time), higher_is_better=False),
    }


def _cases_and_controls(time: float, truth: SurvivalTruth) -> tuple[np.ndarray, np.ndarray]:
    """Who had the event by that time, and who was followed past it. Those censored before are neither."""
    return truth.event & (truth.time <= time), truth.time > time


def _censoring_weights(time: float, truth: SurvivalTruth) -> np.ndarray:
    """1 / G(T-) for an event at T, and 1 / G(t) for a control, where G is the chance of being uncensored."""
    train, (cases, controls) = truth.training or truth, _cases_and_controls(time, truth)
    return cases / uncensored(train, truth.time, just_before=True) + controls / uncensored(train, np.array([time]))


def _auc(time: float, truth: SurvivalTruth, prediction: SurvivalPrediction, weights: np.ndarray) -> np.ndarray:
    """The weighted share of pairs in which a case has a higher risk than a control (Uno et al. 2007)."""
    risk, (cases, controls) = risk_at(time, truth.times, prediction.curves), _cases_and_controls(time, truth)
    case_weights, control_weights = (_censoring_weights(time, truth)[:, None] * weights)[cases], weights[controls]
    lower, not_higher = weight_below(
        risk[:, controls], control_weights, (risk[:, cases], "left"), (risk[:, cases], "right")
    )
    pairs = case_weights.sum(axis=0) * control_weights.sum(axis=0)
    area = np.einsum("msd,sd->md", lower + not_higher, case_weights) / (2 * pairs)
    return np.where(np.isnan(risk).any(), np.nan, area)


def _brier(time: float, truth: SurvivalTruth, prediction: SurvivalPrediction, weights: np.ndarray) -> np.ndarray:
    """The weighted mean of (had the event - risk)^2 (Graf et al. 1999). It is undefined once follow-up has ended."""
    risk, (cases, controls) = risk_at(time, truth.times, prediction.curves), _cases_and_controls(time, truth)
    score = weighted_mean((cases - risk) ** 2 * _censoring_weights(time, truth), weights)
    return score if controls.any() or truth.training else np.full_like(score, np.nan)


def _auc_sample_size(time: float, truth: SurvivalTruth, weights: np.ndarray) -> float:
    """As for the AUROC: the harmonic mean of the numbers of cases and controls."""
    cases, controls = (float(weights @ side) for side in _cases_and_controls(time, truth))
    return 2 * cases * controls / (cases + controls) if cases and controls else 0.0
