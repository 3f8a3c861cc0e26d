"""What the records and tables of release 0.1.0 lack, filled in as they are read."""

import re
from typing import Any

_MISSING = float("nan")
_UNTESTED = (
    "This run's tests and intervals are those of release 0.1.0, which were too optimistic. "
    "Run the same command again to get today's."
)
# Table -> column -> the value of each row
COLUMNS: dict[str, dict[str, Any]] = {
    "winner": {"beats_baseline": "not tested", "corrected_note": "", "baseline_note": _UNTESTED},
    "comparisons": {"verdict": "not tested"},
    "mean_ranks": {"verdict": "not tested", "dataset_rank": _MISSING},
    "friedman": {"critical_difference": _MISSING},
}
_STATISTICS = {
    "intervals": "Intervals and paired tests used the corrected resampled t statistic (Nadeau and Bengio 2003).",
    "correction": "The best model's score was corrected for its selection by a bootstrap (Tsamardinos et al. 2018).",
}
# Why samples were left out, as those records say it and without the flags.
_REASONS = {
    r"--keep (.*?)=(.*) does not hold": r"'\1' is none of \2",
    r"--min-class-size (\d+) drops (.*)": r"their class has under \1 samples (\2)",
    r"before --horizon": "before time",
    r" \(--[a-z-]+\) is missing": " is missing",
}
_SCALES = {
    "standard": "Features were standardised to the training samples' mean and standard deviation.",
    "robust": "Features were scaled by the training samples' median and interquartile range.",
    "minmax": "Features were scaled to run from 0 to 1 in the training samples.",
    "rank": "Each value was replaced by its rank among the genes of its own sample.",
}


def complete_run(record: dict[str, Any]) -> dict[str, Any]:
    for task in record["tasks"].values():
        task.setdefault("gene_sets", None)
        for out in task["left_out"]:
            for old, new in _REASONS.items():
                out["reason"] = re.sub(old, new, out["reason"])
        for analysis in task["analyses"].values():
            defaults = {"grids": {}, "genes": task["features"], "combine": [], "sensitivity": None, "specificity": None}
            analysis |= defaults | analysis
            analysis.setdefault("preprocessing", [_SCALES[analysis["scale"]]] if analysis["scale"] in _SCALES else [])
    return {"warnings": [], "statistics": _STATISTICS, **record}


def complete_model(record: dict[str, Any]) -> dict[str, Any]:
    return {"warnings": [], "threshold": None, "risk_cutpoints": None, **record, **record.get("decision", {})}
