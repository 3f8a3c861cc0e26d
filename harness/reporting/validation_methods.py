"""methods.md for a saved model on a new cohort."""

import json
from collections.abc import Iterator

from harness.reporting import markdown, words
from harness.reporting.kinds import kind_of
from harness.reporting.markdown import name, names, plain
from harness.reporting.methods import algorithm_paragraphs, assay_sentence, data_sentences
from harness.reporting.validation import Validation
from harness.reporting.words import counted, series

_MOST_NAMED = 30  # A model with more features is no panel, and its features are not listed.


def validation_methods(validation: Validation) -> str:
    return markdown.document(
        {
            "Model": [" ".join(_model(validation)), *algorithm_paragraphs(validation.record.algorithms)],
            "Validation cohort": [" ".join(_cohort(validation))],
            "Statistics": [" ".join(_statistics(validation))] if validation.cohort.scored else [],
        }
    )


def _model(validation: Validation) -> Iterator[str]:
    model = validation.model
    software = f"omics-harness {plain(model.harness_version)}"
    if libraries := words.libraries(model.versions):
        software += f", using {plain(libraries)}"
    yield f"The model was {name(model.algorithm)}, trained on {counted(model.samples, 'sample')} with {software}."
    if model.assays:
        yield assay_sentence(model.assays)
    yield from map(plain, model.preprocessing or validation.record.preprocessing)
    if model.chosen:
        yield f"It had {series(f'{name(key)} = {plain(json.dumps(value))}' for key, value in model.chosen.items())}."
    if 0 < len(used := validation.table("shift")["feature"]) <= _MOST_NAMED:
        yield f"The final model used {counted(len(used), 'molecular feature')}: {names(used)}."
    if model.ranker:
        yield f"It was given the top {counted(model.ranker.count, 'feature')} of {name(model.ranker.id)}."
    if shares := [f"{name(member.algorithm)} ({member.weight:.0%})" for member in model.members]:
        yield f"It averaged {series(shares)}, with weights learned from held-out training samples."


def _cohort(validation: Validation) -> Iterator[str]:
    cohort = validation.cohort
    yield f"The model was applied without refitting to {counted(cohort.samples, 'new sample')}."
    if 0 < cohort.scored < cohort.samples:
        yield f"Of these, {cohort.scored:,} had an outcome that could be scored."
    shift = validation.table("shift")
    if absent := shift["cohort_mean"].isna().sum():
        yield f"They lacked {absent:,} of the model's {len(shift):,} features, for which training values stood in."
    if cohort.aligned:
        yield (
            "Their values were first aligned to those of the training samples by ComBat (Johnson et al. 2007), which "
            "used all new samples' values together, and no outcome."
        )
    if cohort.class_mix:
        yield (
            "They were given the means and variances that the training samples would have at this cohort's mix of "
            "classes, which was estimated by fitting a mixture of t distributions to linear discriminant scores."
        )
    if cohort.scored:
        yield from data_sentences(cohort, validation.table("patients"))


def _statistics(validation: Validation) -> Iterator[str]:
    units = "whole groups" if validation.cohort.groups else "samples"
    yield f"Scores have 95% percentile intervals from {validation.record.resamples:,} bootstrap draws of {units}."
    yield "The interval of a proportion or a concordance was never taken to be narrower than Wilson's."
    yield from kind_of(validation.cohort).validation_methods(validation)
    if len(validation.table("comparisons")):
        yield (
            "The model was compared with a regression on the clinical predictors alone, fitted on the same training "
            "samples, by the paired difference of their scores and its bootstrap standard error. The effect of its "
            "score was adjusted for the clinical predictors in one regression, on the samples that had all of them."
        )
    if len(levels := validation.breakdowns.subgroups):
        yield f"The same predictions were scored within subgroups of {names(levels['column'].unique())}."
