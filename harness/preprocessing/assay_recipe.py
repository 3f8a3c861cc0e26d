"""The steps that normalise one assay, which follow from its kind of values, and what the user is told of them."""

from dataclasses import dataclass, replace

import numpy as np

from harness.data.read_log import counted
from harness.errors import InputError
from harness.outcomes.base import Outcome
from harness.preprocessing.normalizing import DropAbsent, LogEachFeature, Normalize
from harness.preprocessing.pipeline import Predictors, Span, Step
from harness.preprocessing.thinning import Thin, depth_follows_outcome, libraries_to_thin, size_of_a_read
from harness.tasks.assays import Assay
from harness.tasks.kinds import COMPOSITION, COUNTS, INTENSITY, LINEAR, side_of_gaps

_FEWEST_GENES_TO_ASK = 20  # a narrower table of whole numbers is measurements, not a sequencing run
_MOST_NEGATIVE_COUNTS = 0.01  # a few, left by a subtraction, do no harm
_FILLS = {"median": "median", "low": "lowest value", "high": "highest value"}


@dataclass(frozen=True)
class AssayRecipe:
    """What is done to one assay."""

    assay: Assay
    steps: tuple[Step, ...]  # those that normalise it
    kept: int  # of its features, as the steps leave them when they are fitted on all samples
    missing: float  # the share of their values that are gaps
    fill: str

    @property
    def span(self) -> Span:
        return self.assay.span

    @property
    def has_size_factors(self) -> bool:
        return any(isinstance(step, Normalize) for step in self.steps)

    @property
    def may_hide_depth(self) -> bool:
        """Values such as TPM keep the noise and the zeros of a shallow library, but cannot be thinned."""
        return self.assay.kind in (LINEAR, COMPOSITION) and not any(isinstance(step, Thin) for step in self.steps)

    @property
    def notice(self) -> str:
        assay, treatment = self.assay, "They are used as they are"
        if assay.kind.is_linear:
            treatment = "Each sample is corrected for its depth, and" if self.has_size_factors else "Of each feature,"
            treatment += " logarithms are taken"
        parts = [
            f"{assay.finding} {treatment} (--normalize {assay.kind.flag}).",
            f"{self.kept:,} of its {counted(assay.size, 'feature')} are kept.",
        ]
        if self.missing:
            gaps = "zero or missing" if assay.kind == INTENSITY else "missing"
            flag = "median" if self.fill == "median" else "low"
            share = f"{100 * self.missing:.2g}%"
            parts.append(f"{share} of values are {gaps}, and get the feature's {_FILLS[self.fill]} (--impute {flag}).")
        if assay.lacking:
            parts.append(f"It lacks {counted(assay.lacking, 'sample')} of the other assays, which cannot be used.")
        return " ".join(parts)


def assay_recipe(
    assay: Assay, values: np.ndarray, outcome: Outcome, listed: tuple[int, ...] | None, impute: str | None
) -> AssayRecipe:
    """`listed` are the places of the genes of --features, and `impute` is --impute."""
    if assay.kind == COUNTS and assay.is_guessed and not assay.is_wide:
        _refuse_if_depth_matters(assay, values, outcome)
        assay = replace(assay, kind=LINEAR)
    span, steps, kept = assay.span, list[Step](), np.arange(assay.size)
    places = np.arange(assay.start, assay.stop)
    if assay.is_wide and (assay.kind.is_linear or assay.reason == "--log2"):
        spared = tuple(place for place in listed or () if assay.start <= place < assay.stop)
        steps.append(DropAbsent(spared, span=span))
        kept = steps[0].fit(Predictors(values, places, np.empty(0)), outcome)["rows"]
    if assay.kind.is_linear:
        steps += _logarithm_steps(assay, values, outcome)
    if listed is not None:
        kept = np.flatnonzero(np.isin(places, listed))
    gaps = assay.gaps(values)
    missing = float(gaps[kept].mean()) if len(kept) else 0.0
    side = None
    if assay.kind == INTENSITY:
        side = "low"
    elif missing:
        side = side_of_gaps(values)
    fill = "median" if impute == "median" else side or impute or "median"
    return AssayRecipe(assay, tuple(steps), len(kept), missing, fill)


def _logarithm_steps(assay: Assay, values: np.ndarray, outcome: Outcome) -> list[Step]:
    span, zeros_are_gaps = assay.span, assay.kind == INTENSITY
    if not (assay.is_wide or assay.kind in (COUNTS, COMPOSITION)):
        return [LogEachFeature(zeros_are_gaps, span=span)]
    if assay.kind == COUNTS and (values < 0).mean() > _MOST_NEGATIVE_COUNTS:
        raise InputError(
            f"The assay {assay.name!r} should hold counts, judging by {assay.reason}, but has many negative values.",
            "Give the raw counts, or say what the values are with --normalize.",
        )
    steps: list[Step] = [Normalize(zeros_are_gaps, span=span)]
    if assay.kind in (COUNTS, LINEAR) and (read := size_of_a_read(values, assay.kind == COUNTS)):
        steps.insert(0, Thin(read, expected=len(libraries_to_thin(values, read, outcome)) > 0, span=span))
    return steps


def _refuse_if_depth_matters(assay: Assay, values: np.ndarray, outcome: Outcome) -> None:
    """In a narrow table of whole numbers, a higher total may be the signal, or only deeper sequencing."""
    if assay.size >= _FEWEST_GENES_TO_ASK and depth_follows_outcome(values, outcome):
        raise InputError(
            f"The {assay.size} features of {assay.name!r} are whole numbers whose total goes with the outcome. If they "
            "are counts, that is sequencing depth and must be removed. If they are measurements, it may be the signal.",
            "Say which they are: --normalize counts, or --normalize log for measurements. "
            f"Among several assays, write --normalize {assay.name}=counts.",
        )
