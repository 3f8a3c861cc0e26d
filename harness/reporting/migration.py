"""What the records of earlier releases lack, filled in as they are read."""

import re

from harness.results.record import RunRecord

_STATISTICS = {
    "intervals": "Intervals and paired tests used the corrected resampled t statistic (Nadeau and Bengio 2003).",
    "adjustment": "Within a task, p-values against the same reference were adjusted for their number (Holm 1979).",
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


def complete_run(record: RunRecord) -> RunRecord:
    record.statistics = _STATISTICS | record.statistics
    for task in record.tasks.values():
        for left_out in task.left_out:
            for old, new in _REASONS.items():
                left_out.reason = re.sub(old, new, left_out.reason)
        for analysis in task.analyses.values():
            if "genes" not in analysis.model_fields_set:
                analysis.genes = task.features
            if "preprocessing" not in analysis.model_fields_set and analysis.scale in _SCALES:
                analysis.preprocessing = [_SCALES[analysis.scale]]
            if not task.assays and analysis.genes < task.features and analysis.predictors != "clinical":
                analysis.preprocessing.append(
                    f"Only a list of {analysis.genes:,} features, given in advance, was used."
                )
    return record
