"""The result of each sample, where there are so few that a reader has come for those."""

from collections.abc import Iterator

from harness.reporting.each_patient import PatientResult, patient_results
from harness.reporting.findings.finding import Finding, Prominence
from harness.reporting.validation import Validation

MOST_HEADLINES = 3


def findings(validation: Validation) -> Iterator[Finding]:
    results = patient_results(validation)
    if len(results) > MOST_HEADLINES:
        if not validation.cohort.scored:
            yield from (Finding(_sentence(patient)) for patient in results)
        return
    for patient in results:
        yield Finding(_sentence(patient), Prominence.HEADLINE)
        if patient.position:
            yield Finding(f"Among the training samples, {patient.sample} lies {patient.position}.")
        if patient.contributors:
            yield Finding(f"The largest contributions to its score are those of {patient.contributors}.")


def _sentence(patient: PatientResult) -> str:
    claim = f"For {patient.sample}, the model gives {patient.result}"
    return f"{claim}: {patient.detail}." if patient.detail else f"{claim}."
