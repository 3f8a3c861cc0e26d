"""For a few new samples: each one's result, where it lies among the training samples, and what contributed most."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from harness.model.performance import EVERYONE, PERCENTILES
from harness.outcomes.survival.time_points import in_words, risk_column
from harness.reporting import words
from harness.reporting.validation import Validation

MOST_SAMPLES = 20
_NAMED_FEATURES = 3


@dataclass(frozen=True)
class PatientResult:
    sample: str
    result: str  # the call, the risk group or the number
    detail: str  # the probability or the risks
    value: float  # on the scale of the model's percentiles; NaN without a result
    position: str
    contributors: str


def patient_results(validation: Validation) -> list[PatientResult]:
    """Empty for a cohort, whose page is about all its samples together."""
    if validation.cohort.samples > MOST_SAMPLES:
        return []
    contributions = validation.table("contributions")
    return [
        _result(validation, row, contributions[contributions["sample"] == row["sample"]])
        for _, row in validation.table("predictions").iterrows()
    ]


def _result(validation: Validation, row: pd.Series, contributions: pd.DataFrame) -> PatientResult:
    outcome, percentiles = validation.model.outcome, validation.model.percentiles
    predicted = row["risk" if outcome["kind"] == "survival" else "predicted"]
    if pd.isna(predicted) or predicted == "":
        return PatientResult(row["sample"], "no result", "too many values are missing", np.nan, "", "")
    if outcome["kind"] == "class":
        label = outcome["positive"] or row["predicted"]
        value = row[f"prob_{label}"]
        result, detail = row["predicted"], f"the probability of {label} is {_percent(value)}"
        percentiles = {name: values for name, values in percentiles.items() if outcome["positive"] or name == label}
    elif outcome["kind"] == "survival":
        value, unit, times = row["risk"], validation.cohort.time_unit, validation.cohort.reported_times
        risks = [
            f"{_percent(row[risk_column(time)])} by {in_words(time, unit)}"
            for time in times
            if risk_column(time) in row
        ]
        result = f"{row['risk_group']} risk" if "risk_group" in row else f"risk score {words.number(value)}"
        detail = f"the risk of the event is {words.series(risks)}" if risks else ""
    else:
        value = float(row["predicted"])
        result, detail = words.quantity(value), ""
    places = [f"{_share_below(value, values)} of {_group(name)}" for name, values in percentiles.items()]
    largest = contributions[contributions["contribution"] != 0].head(_NAMED_FEATURES)
    return PatientResult(
        sample=row["sample"],
        result=result,
        detail="; ".join(filter(None, [detail, "it is unlike the training samples" if row.get("unusual") else ""])),
        value=value,
        position=f"above {words.series(places)}" if places else "",
        contributors=", ".join(f"{top.feature} ({top.contribution:+.2g})" for top in largest.itertuples()),
    )


def _percent(probability: float) -> str:
    if probability < 0.01:
        return "under 1%"
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def _share_below(value: float, percentiles: list[float]) -> str:
    passed = int(np.searchsorted(percentiles, value))
    if passed == 0:
        return "almost none"
    return "almost all" if passed == len(PERCENTILES) else f"{PERCENTILES[passed - 1]}%"


def _group(name: str) -> str:
    return "them" if name == EVERYONE else name
