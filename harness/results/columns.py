"""The columns of every result table, for those who write it and those who read it. docs/outputs.md explains them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Table:
    """A file may have further columns, such as `group` or those of the kind of outcome."""

    columns: Mapping[str, type]  # str or float, in the file's order
    optional: bool = False  # Only some runs write it, and one that is absent reads as empty.
    added: Mapping[str, Any] = field(default_factory=dict)  # the columns that older runs lack, and what stands in
    formerly: Mapping[str, str] = field(default_factory=dict)  # likewise, where another of their columns stands in

    def of_rows(self, rows: Iterable[Sequence[Any]] = ()) -> pd.DataFrame:
        return pd.DataFrame(list(rows), columns=list(self.columns))

    def of_columns(self, *values: Any) -> pd.DataFrame:
        return pd.DataFrame(dict(zip(self.columns, values, strict=True)))


def texts(*names: str) -> dict[str, type]:
    return dict.fromkeys(names, str)


def numbers(*names: str) -> dict[str, type]:
    return dict.fromkeys(names, float)


_NAME = texts("analysis", "algorithm", "ranker")
_MODEL = texts("task") | _NAME
_OTHER = texts("other_analysis", "other_algorithm", "other_ranker")
_INTERVAL = numbers("ci_low", "ci_high")
_SCORE = texts("metric") | numbers("value") | _INTERVAL
PAIRED_TEST = (
    _OTHER
    | texts("metric")
    | numbers("difference", *_INTERVAL, "p_value", "p_holm", "splits", "failed")
    | texts("verdict")
    | numbers("p_adjusted")
)
_RECOMMENDED = texts("recommended_analysis", "recommended_algorithm", "recommended_ranker")
_ADVICE = _RECOMMENDED | texts("recommended_because", "recommended_beats_baseline", "secondary_beats_baseline")
_HOLM = {"p_adjusted": "p_holm"}
_UNTESTED = (
    "This run's tests and intervals are those of release 0.1.0, which were too optimistic. "
    "Run the same command again to get today's."
)

_BREAKDOWNS = {
    "time_points": numbers("time") | _SCORE,
    "classes": texts("class") | numbers("samples", "recall", "ppv", "auroc", "specificity", "called"),
    "subgroups": texts("column", "level") | numbers("samples") | _SCORE,
}

_OF_BOTH = {
    "patients": Table(
        texts("subgroup", "variable", "statistic", "level")
        | numbers("count", "share", "quartile_1", "median", "quartile_3"),
        optional=True,
    ),
    "importance": Table(texts("feature") | numbers("importance") | texts("direction"), optional=True),
}

RUN_TABLES = _OF_BOTH | {
    # Scores
    "summary": Table(_MODEL | texts("metric") | numbers("mean", *_INTERVAL, "splits", "failed")),
    "metrics": Table(_MODEL | numbers("split") | texts("metric") | numbers("value")),
    "predictions": Table(_MODEL | numbers("split") | texts("sample")),
    "splits": Table(numbers("split") | texts("sample", "role")),
    "thresholds": Table(_MODEL | numbers("split", "threshold", "sensitivity", "specificity"), optional=True),
    "cohorts": Table(_MODEL | texts("cohort") | numbers("samples") | _SCORE, optional=True),
    "brier": Table(_MODEL | numbers("time", "brier")),
    "calibration": Table(_MODEL | numbers("time", "quarter", "predictions", "expected", "observed")),
    **{name: Table(_MODEL | columns, optional=True) for name, columns in _BREAKDOWNS.items()},
    # Tests within a task
    "winner": Table(
        _MODEL
        | texts("metric")
        | numbers("apparent", "corrected", *_INTERVAL, "candidates", "splits", "baseline")
        | texts("beats_baseline", "corrected_note", "baseline_note")
        | _ADVICE,
        added={"baseline": nan, "beats_baseline": "not tested", "baseline_note": _UNTESTED}
        | dict.fromkeys(["corrected_note", *_ADVICE], ""),
    ),
    "comparisons": Table(_MODEL | texts("against") | PAIRED_TEST, added={"verdict": "not tested"}, formerly=_HOLM),
    "secondary_comparisons": Table(_MODEL | texts("against") | PAIRED_TEST, optional=True),
    "gains": Table(_MODEL | texts("gain") | PAIRED_TEST, optional=True, formerly=_HOLM),
    "assays": Table(
        texts("assay", "added_to", "metric")
        | numbers("with_it", "without_it", "difference", *_INTERVAL, "p_value", "p_adjusted", "splits", "failed")
        | texts("verdict"),
        optional=True,
    ),
    "permutations": Table(
        _MODEL | texts("metric") | numbers("observed", "null_mean", "permutations", "as_good", "p_value", "p_adjusted")
    ),
    "random_genes": Table(
        _MODEL
        | texts("metric")
        | numbers("genes", "observed", "null_mean", "sets", "as_good")
        | numbers("p_value", "p_adjusted", "candidates", "splits"),
        optional=True,
    ),
    "random_sets": Table(_MODEL | numbers("set", "value")),
    # Across tasks
    "mean_ranks": Table(
        _NAME
        | texts("metric")
        | numbers("mean_rank", "tasks", "datasets")
        | _OTHER
        | numbers("wins", "ties", "losses", "median_difference", "p_value", "p_holm")
        | texts("verdict")
        | numbers("dataset_rank", "p_holm_best")
        | texts("verdict_best"),
        optional=True,
        added={"verdict": "not tested", "dataset_rank": nan, "p_holm_best": nan, "verdict_best": "not tested"},
    ),
    "wins": Table(_NAME | _OTHER | texts("metric") | numbers("wins", "ties", "losses")),
    "task_scores": Table(_MODEL | texts("metric", "dataset") | numbers("mean", "rank", "failed"), optional=True),
    "friedman": Table(
        texts("metric") | numbers("models", "datasets", "statistic", "p_value", "critical_difference"),
        optional=True,
        added={"critical_difference": nan},
    ),
    # Features
    "rankings": Table(
        texts("analysis", "ranker") | numbers("rank") | texts("feature") | numbers("mean_rank") | texts("parameters")
    ),
    "selected": Table(_MODEL | texts("feature") | numbers("times_selected")),
    "panels": Table(
        _MODEL | texts("feature") | numbers("times_selected") | texts("direction", "stand_ins"), optional=True
    ),
    "panel_sizes": Table(_MODEL | numbers("median", "fewest", "most", "splits"), optional=True),
    "size_curve": Table(numbers("genes") | _SCORE, optional=True),
    "stability": Table(_MODEL | numbers("split", "num_features", "sma_count")),
    "similarity": Table(texts("task", "analysis", "ranker", "other_ranker") | numbers("ordered_list")),
    "associations": Table(texts("feature") | numbers("correlation") | texts("direction"), optional=True),
    "gene_sets": Table(
        texts("gene_set") | numbers("size", "overlap", "p_value", "fdr") | texts("genes"), optional=True
    ),
    "components": Table(
        texts("stage", "sample", "outcome", "batch") | numbers("pc1", "pc1_share", "pc2", "pc2_share"), optional=True
    ),
    # How the fits came about
    "tuning": Table(
        _MODEL | numbers("split") | texts("parameters") | numbers("num_features", "inner_score", "chosen", "weight"),
        added={"weight": nan},
    ),
    "inner_splits": Table(texts("analysis") | numbers("split", "inner_split") | texts("sample", "role")),
    "timings": Table(
        _MODEL
        | numbers("split", "tune_seconds", "rank_seconds", "train_seconds", "predict_seconds", "cpu_seconds")
        | numbers("worker_peak_mb", "seed")
    ),
    "failures": Table(
        _MODEL
        | numbers("split", "inner_split")
        | texts("parameters")
        | numbers("num_features")
        | texts("status", "message", "log")
    ),
    "fit_warnings": Table(_MODEL | texts("warning") | numbers("fits"), optional=True),
}

PREDICTION_TABLES = _OF_BOTH | {
    "predictions": Table(texts("sample")),
    "curves": Table(texts("sample") | numbers("time", "survival")),
    "scores": Table(_SCORE | numbers("samples", "baseline"), optional=True),
    **{name: Table(columns, optional=True) for name, columns in _BREAKDOWNS.items()},
    "contributions": Table(texts("sample", "feature") | numbers("contribution"), optional=True),
    "clinical_predictions": Table(texts("sample")),
    "comparisons": Table(
        texts("against", "metric") | numbers("difference", *_INTERVAL, "p_value", "value", "clinical_value"),
        optional=True,
    ),
    "adjusted": Table(texts("term", "effect") | numbers("value", *_INTERVAL, "p_value", "samples"), optional=True),
    "shift": Table(texts("feature") | numbers("training_mean", "cohort_mean", "shift"), optional=True),
}

NAME = list(_NAME)  # of a model within its task
MODEL = list(_MODEL)
OTHER = list(_OTHER)  # of the model that it is compared with
RECOMMENDED = list(_RECOMMENDED)
