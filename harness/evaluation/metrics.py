"""The metrics by name: what each applies to, which way is better, and its range."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    outcome: str
    higher_is_better: bool = True
    low: float = 0.0
    high: float = 1.0

    @property
    def sign(self) -> int:
        """Multiplying a score by this makes larger better."""
        return 1 if self.higher_is_better else -1


METRICS = {
    metric.name: metric
    for metric in (
        Metric("auroc", "AUROC", "class"),
        Metric("auprc", "AUPRC", "class"),
        Metric("accuracy", "accuracy", "class"),
        Metric("balanced_accuracy", "balanced accuracy", "class"),
        Metric("brier", "Brier score", "class", higher_is_better=False, high=2.0),  # at most 1 with two classes
        Metric("log_loss", "log loss", "class", higher_is_better=False, high=math.inf),
        Metric("f1", "F1", "class"),
        Metric("mcc", "MCC", "class", low=-1.0),
        Metric("mmce", "error rate", "class", higher_is_better=False),
        Metric("ppv", "PPV", "class"),
        Metric("npv", "NPV", "class"),
        Metric("recall", "recall", "class"),
        Metric("specificity", "specificity", "class"),
        Metric("fdr", "false discovery rate", "class", higher_is_better=False),
        Metric("fnr", "false negative rate", "class", higher_is_better=False),
        Metric("fpr", "false positive rate", "class", higher_is_better=False),
        Metric("ibs", "IBS", "survival", higher_is_better=False),
        Metric("c_index", "C-index", "survival"),
        Metric("uno_c", "Uno's C", "survival"),
    )
}
DEFAULT_METRIC = {"class": "auroc", "survival": "ibs"}


def metric_names(outcome: str) -> list[str]:
    return [name for name, metric in METRICS.items() if metric.outcome == outcome]
