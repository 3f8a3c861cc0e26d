"""Numbers and lists as the report's sentences give them."""

import math
import re
from collections.abc import Iterable
from typing import SupportsInt

from harness.data import read_log
from harness.outcomes.survival.time_points import in_words
from harness.results.record import AnalysisRecord, OutcomeRecord, TaskRecord

_ROUNDING = 1e-12
MISSING = "\N{EN DASH}"
# By a pattern in an assay's name: its features, and its kind of data. The first that matches counts.
_OMICS = {
    "protein(?!.?coding)|proteom": ("the proteins", "protein levels"),
    "metabol": ("the metabolites", "metabolite levels"),
    "methyl": ("the methylation sites", "DNA methylation"),
    "microbio|taxa|species": ("the taxa", "the microbiome"),
    "mirna|microrna": ("the microRNAs", "microRNA levels"),
    "expression|genes|transcript|rna.?seq": ("the genes", "gene expression"),
}


def number(value: float, signed: bool = False) -> str:
    """Three decimals, unless the units of a numeric outcome would leave no digit or too many."""
    digits = ",.0f" if abs(value) >= 1000 else ".3f"
    if _ROUNDING < abs(value) < 0.001:
        digits = ".5f" if 1e-5 < abs(value) < 1e-4 else ".2g"
    return MISSING if math.isnan(value) else f"{value:{'+' if signed else ''}z{digits}}"


def interval(low: float, high: float) -> str:
    return MISSING if math.isnan(low) else f"{number(low)} to {number(high)}"


def quantity(value: float) -> str:
    """A number in the user's own units: three significant digits, or all of its whole ones."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def estimate(numbers: Iterable[float], named: bool = False) -> str:
    """A ratio or a slope, followed by the ends of its interval, which may be NaN."""
    value, low, high = numbers
    if math.isnan(value):
        return MISSING
    if math.isnan(low):
        return f"{value:z.2f}"
    name = "95% interval " if named else ""
    return f"{value:z.2f} ({name}{low:z.2f} to {high:z.2f})"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else number(value)


def p_clause(value: float) -> str:
    return f"p {'' if value < 0.001 else '= '}{p_value(value)}"


def series(items: Iterable[object], most: int = 1000, last: str = "and") -> str:
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} others"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def outcome_name(record: OutcomeRecord) -> str:
    """What is predicted, as the object of a sentence."""
    if record.outcome == "survival":
        return "survival"
    if record.horizon is not None:
        return f"the event by {in_words(record.horizon, record.time_unit)}"
    return "the class" if (record.target or "").lower() == "class" else _spaced(record.target or "the outcome")


def predictors_name(record: OutcomeRecord, predictors: str, brief: bool = False) -> str:
    """What a model uses, from its analysis's `predictors`. Clinical columns are named unless that takes too long."""
    genes = _assay_names(record)[0]
    clinical = series(map(_spaced, record.covariates))
    if len(clinical) > (30 if brief else 70):
        clinical = "the clinical predictors"
    return {"genes": genes, "clinical": clinical, "both": f"{genes} with {clinical}"}[predictors]


def features_name(record: OutcomeRecord) -> str:
    """Such as "the proteins"."""
    return "the features" if len(record.assays) > 1 else _assay_names(record)[0]


def sources_name(record: OutcomeRecord, predictors: str) -> str:
    """The same for a title, as in "gene expression and clinical data"."""
    sources = [] if predictors == "clinical" else _assay_names(record)[1]
    return series(sources if predictors == "genes" else [*sources, "clinical data"])


def _assay_names(record: OutcomeRecord) -> tuple[str, list[str]]:
    """The features as a plural noun, and the kinds of data. Nothing but an assay's name says what it measures."""
    names = [assay.name for assay in record.assays] or ["expression"]
    if len(names) > 1:
        return f"the {len(names)} assays", [*map(_spaced, names)]
    matches = (words for pattern, words in _OMICS.items() if re.search(pattern, names[0], re.IGNORECASE))
    features, data = next(matches, ("the molecular features", "molecular data"))
    return features, [data]


def _spaced(column: str) -> str:
    return column.replace("_", " ")


def design(task: TaskRecord, analysis: AnalysisRecord) -> str:
    """An analysis's outer splits, from the run's record."""
    resampling = task.resampling
    if resampling.test_by:
        return f"{analysis.splits} splits that each leave one cohort out"
    if resampling.folds:
        return cross_validation(resampling.folds, analysis.iterations)
    splits = counted(analysis.splits, "Monte Carlo split")
    return f"{splits} with {resampling.train_proportion:.0%} of the samples for training"


def cross_validation(folds: int, repeats: int) -> str:
    return f"{folds}-fold cross-validation" + (f" repeated {repeats} times" if repeats > 1 else "")


def libraries(versions: dict[str, dict[str, str]]) -> str:
    """Each library once, from the versions by plugin."""
    return series(
        dict.fromkeys(f"{name} {version}" for by_library in versions.values() for name, version in by_library.items())
    )


def counted(count: SupportsInt, noun: str) -> str:
    return read_log.counted(int(count), noun)
