"""How well a saved model tells the patients of a new cohort apart."""

import math
from collections.abc import Iterator

from harness.outcomes import METRICS
from harness.reporting import words
from harness.reporting.findings.each_patient import MOST_HEADLINES
from harness.reporting.findings.finding import Finding, Prominence, with_interval
from harness.reporting.validation import Validation
from harness.reporting.words import counted


def discrimination(validation: Validation) -> Iterator[Finding]:
    score = validation.scores.iloc[0]
    title, chance = METRICS[score.name].title, validation.chance
    if math.isnan(score["value"]):
        # With so few samples, their own results lead.
        prominence = Prominence.POINT if validation.cohort.samples <= MOST_HEADLINES else Prominence.HEADLINE
        yield Finding(f"The model's {title} is undefined here, as the outcomes do not vary enough.", prominence)
        return
    outcome = words.outcome_name(validation.cohort)
    verdict = f"is not shown to predict {outcome} better than chance"
    if score["ci_low"] > chance or score["ci_high"] < chance:
        verdict = f"predicts {outcome} {'better' if score['value'] > chance else 'worse'} than chance"
    predictors = words.predictors_name(validation.cohort, validation.predictors, brief=True)
    estimate = with_interval(*score[["value", "ci_low", "ci_high"]])
    yield Finding(f"In this cohort, the model of {predictors} {verdict}: {title} {estimate}.", Prominence.HEADLINE)


def unscored(validation: Validation) -> Iterator[Finding]:
    if not validation.cohort.scored and validation.cohort.samples > MOST_HEADLINES:
        yield Finding(f"The model predicted {counted(validation.cohort.samples, 'sample')}.", Prominence.HEADLINE)
        yield Finding("No outcomes were given, so nothing is scored. Add them with --clinical.")
