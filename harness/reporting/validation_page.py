"""The page and the methods text for a saved model on a new cohort."""

from collections.abc import Iterator

import pandas as pd

from harness.outcomes import METRICS
from harness.reporting import listing, markdown, words
from harness.reporting.class_table import class_listing
from harness.reporting.figures import added_value
from harness.reporting.figures.genes import importance
from harness.reporting.figures.shift import shift
from harness.reporting.figures.subgroups import subgroups
from harness.reporting.findings import likeness, validation_answer
from harness.reporting.gallery import Gallery
from harness.reporting.kinds import kind_of
from harness.reporting.markdown import name, plain
from harness.reporting.methods import algorithm_list, data_sentences
from harness.reporting.page import Block, Page, Section
from harness.reporting.patients import patients_listing
from harness.reporting.validation import Validation
from harness.reporting.words import counted

_MARKERS = "the genes that the model relies on most for each class"


def validation_page(validation: Validation, gallery: Gallery) -> Page:
    cohort, model, kind = validation.cohort, validation.model, kind_of(validation.cohort)
    distance = Block(
        "Distance from the training data",
        _unusual_listing(validation.unusual),
        gallery.draw(shift(validation.table("shift"))),
    )
    raised = kind.raised(cohort) if cohort.scored else ""
    genes = Block("Genes", pictures=gallery.draw(importance(validation.table("importance"), validation.label, raised)))
    trained, features = counted(model["samples"], "sample"), counted(model["features"], "feature")
    about = f"The model was trained on {trained}, and uses {features}."
    answer = validation_answer(validation)
    if cohort.scored:
        predictions = validation.predictions(*kind.columns(cohort))
        pictures = gallery.draw(kind.validation_figures(validation, predictions))
        blocks = [
            Block("Patients", patients_listing(validation.table("patients"), cohort)),
            Block("Scores", _scores_listing(validation.scores.dropna(subset="value"))),
            Block("Each class", class_listing(validation.breakdowns, validation.table("importance"), _MARKERS)),
            Block("Predictions", pictures=pictures, notes=[*filter(None, [likeness.assumption(validation)])]),
            Block(
                "What the genes add",
                added_value.comparison_listing(validation.table("comparisons")),
                gallery.draw(added_value.adjusted(validation.table("adjusted"))),
            ),
            Block("Subgroups", pictures=gallery.draw(subgroups(validation.breakdowns))),
            genes,
            distance,
        ]
        title, tally = f"Validation of a model of {kind.subject(cohort)}", kind.tally(cohort)
        about = f"{counted(cohort.scored, 'sample')} with an outcome{f' ({tally})' * bool(tally)}. {about}"
    else:
        title, blocks = "Predictions for a new cohort", [genes, distance]
    section = Section(
        answer=answer, blocks=blocks, folded=[Block("How the input was read", notes=validation.record.notices)]
    )
    footer = [f"omics-harness {validation.record.harness_version}, {validation.record.runtime} runtime."]
    warnings = [*validation.record.warnings, *(f"In training: {text}" for text in model["warnings"])]
    return Page("omics-harness report", title, about, warnings, [section], footer)


def validation_methods(validation: Validation) -> str:
    cohort, model = validation.cohort, validation.model
    libraries = words.libraries(model["versions"])
    software = f"omics-harness {plain(model['harness_version'])}"
    software += f", using {plain(libraries)}" * bool(libraries)
    trained = [
        f"The model was {name(validation.label)}, trained on {counted(model['samples'], 'sample')} with {software}.",
        f"It used {counted(model['features'], 'feature')}"
        + (f", selected by {name(model['ranker']['id'])}." if model["ranker"] else "."),
        *map(plain, validation.record.preprocessing),
    ]
    if shares := [f"{name(one['algorithm'])} ({one['weight']:.0%})" for one in model.get("members", ())]:
        trained.append(f"It averaged {words.series(shares)}, with weights learned from held-out training samples.")
    applied = [f"The model was applied without refitting to {counted(cohort.samples, 'new sample')}."]
    if cohort.aligned:
        applied.append(
            "Their values were first aligned to those of the training samples by ComBat (Johnson et al. 2007), which "
            "used all new samples' values together, and no outcome."
        )
    if cohort.class_mix:
        applied.append(
            "They were given the means and variances that the training samples would have at this cohort's mix of "
            "classes, which was estimated by fitting a mixture of t distributions to linear discriminant scores."
        )
    if cohort.scored < cohort.samples:
        applied.append(f"Of these, {cohort.scored:,} had an outcome that could be scored.")
    if cohort.scored:
        applied += data_sentences(cohort, validation.table("patients"))
    return markdown.document(
        {
            "Model": [" ".join(trained)],
            "Validation cohort": [" ".join(applied)],
            "Statistics": [" ".join(_statistics(validation))] if cohort.scored else [],
            "Algorithms": [algorithm_list(validation.record.algorithms)],
        }
    )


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
        yield f"The same predictions were scored within subgroups of {markdown.names(levels['column'].unique())}."


def _unusual_listing(unusual: pd.DataFrame) -> listing.Listing | None:
    if unusual.empty:
        return None
    columns = {
        "Unusual sample": listing.texts(unusual["sample"]),
        "Distance": listing.numbers(unusual["distance"], "{:,.1f}".format),
    }
    return listing.Listing(columns, "A typical training sample has a distance of 1, and about 1 in 40 is unusual.")


def _scores_listing(scores: pd.DataFrame) -> listing.Listing:
    columns = {
        "": listing.texts(words.capitalised(_title(metric)) for metric in scores.index),
        "Value": listing.numbers(scores["value"]),
        "95% interval": listing.intervals(scores["ci_low"], scores["ci_high"]),
        "Without predictors": listing.numbers(scores["baseline"]),
    }
    note = "The last column gives every patient this cohort's average prediction. scores.tsv has every metric."
    return listing.Listing(columns, note, sortable=False)


def _title(metric: object) -> str:
    return METRICS[str(metric)].title
