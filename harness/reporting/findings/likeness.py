"""Whether a new cohort's samples are like those that trained the model, and what aligning them assumed."""

from collections.abc import Iterator

from harness.reporting import words
from harness.reporting.findings.finding import MOST_NAMED, Finding, Prominence
from harness.reporting.validation import Validation
from harness.reporting.words import counted

_MANY = 0.2  # of the samples; about 2.5% of those of the training cohort are unusual


def aligning(validation: Validation) -> Iterator[Finding]:
    if text := assumption(validation):
        yield Finding(text, Prominence.POINT if validation.cohort.class_mix else Prominence.CAUTION)


def assumption(validation: Validation) -> str:
    """What the predictions' level rests on, if the cohort was aligned."""
    cohort = validation.cohort
    if not cohort.aligned:
        return ""
    if cohort.class_mix:
        shares = words.series(f"{share:.0%} '{name}'" for name, share in cohort.class_mix.items())
        return f"The cohort was aligned for a mix of {shares}, which was estimated from its values without outcomes."
    return (
        "Aligning assumed that these patients are similar to those of training. The mean prediction therefore "
        "follows training's, and cannot show that this cohort differs."
    )


def unusual_samples(validation: Validation) -> Iterator[Finding]:
    if not len(unusual := validation.unusual):
        return
    samples, when = validation.cohort.samples, ", even after aligning" if validation.cohort.aligned else ""
    subject = f"{len(unusual):,} of the {counted(samples, 'sample')}" if samples > 1 else "The sample"
    text = (
        f"{subject} {'is' if len(unusual) == 1 else 'are'} unlike the training samples{when}: "
        f"{words.series(unusual['sample'], MOST_NAMED)}. Take such predictions with more care."
    )
    yield Finding(text, Prominence.CAUTION if len(unusual) > _MANY * samples else Prominence.POINT)
