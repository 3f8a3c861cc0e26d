"""Whether the genes add anything to the clinical predictors in a new cohort."""

import math
from collections.abc import Iterator

from harness.reporting import words
from harness.reporting.findings.finding import Finding, Prominence
from harness.reporting.validation import Validation
from harness.reporting.words import number
from harness.results.diagnostics.scorer import ESTIMATE
from harness.results.intervals import LEVEL


def findings(validation: Validation) -> Iterator[Finding]:
    if validation.predictors == "clinical":  # an empty panel has a companion too
        return
    metric, comparisons = validation.breakdowns.discrimination, validation.table("comparisons")
    genes, clinical = (words.predictors_name(validation.cohort, used) for used in ("genes", "clinical"))
    for test in comparisons[comparisons["metric"] == metric.name].dropna(subset="difference").itertuples():
        verdict = "is not shown to improve discrimination"
        if test.p_value < LEVEL:
            verdict = "improves discrimination" if test.difference > 0 else "makes discrimination worse"
        elif test.difference == 0 and math.isnan(test.p_value):
            verdict = "changes nothing in how well the patients are ranked"
        spread = f" (95% interval {words.interval(test.ci_low, test.ci_high)}, {words.p_clause(test.p_value)})"
        yield Finding(
            f"Adding {genes} to {clinical} {verdict}: {metric.title} {number(test.value)} against "
            f"{number(test.clinical_value)}, a difference of {number(test.difference, signed=True)}"
            f"{'' if math.isnan(test.p_value) else spread}.",
            Prominence.HEADLINE,
        )
    for _, score in validation.table("adjusted").head(1).dropna(subset="value").iterrows():
        yield Finding(
            f"Adjusted for the clinical predictors, the {score['effect'].replace('_', ' ')} for one standard deviation "
            f"of the score that they do not explain is {words.estimate(score[ESTIMATE], named=True)}."
        )
