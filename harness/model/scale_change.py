"""For a cohort that is unlike the training samples: the likely cause, and whether it changes the predictions."""

from dataclasses import fields

import numpy as np

from harness.outcomes.base import Prediction
from harness.outcomes.classes.outcome import ClassPrediction
from harness.tasks.kinds import COUNTS, ValueKind

# Root mean square differences. On real pairs of cohorts, the first kept the Brier score within 0.04 of the aligned one.
_MOST_IN_PROBABILITY, _MOST_IN_SPREADS = 0.08, 0.3
_MOST_CHANGED_CALLS = 0.1  # a model with timid probabilities can change every call within that difference
_LOGARITHMS = {"natural logarithms": np.log(2), "logarithms to base 10": np.log10(2)}  # each as a multiple of log2
_TOLERANCE = 0.06
_LEAST_CORRELATION = 0.9  # of the genes' means here and in training, if only the unit differs
_FEWEST_GENES = 5


def disagreement(as_given: Prediction, aligned: Prediction) -> str | None:
    """How aligning would change the predictions; None if it would hardly do so."""
    if isinstance(as_given, ClassPrediction) and isinstance(aligned, ClassPrediction):
        return _change_of_calls(as_given, aligned)
    name = fields(as_given)[0].name  # "risk" or "estimate"
    return _change_of_numbers(name, getattr(as_given, name), getattr(aligned, name))


def _change_of_calls(as_given: ClassPrediction, aligned: ClassPrediction) -> str | None:
    moved = np.abs(as_given.probabilities - aligned.probabilities).sum(axis=1) / 2  # the total variation distance
    changed = np.count_nonzero(as_given.predicted != aligned.predicted)
    if _root_mean_square(moved) <= _MOST_IN_PROBABILITY and changed <= _MOST_CHANGED_CALLS * len(moved):
        return None
    return (
        f"Aligning would change {changed:,} of the {len(moved):,} calls, "
        f"and move a sample's probabilities by {moved.mean():.2f} on average."
    )


def _change_of_numbers(name: str, before: np.ndarray, after: np.ndarray) -> str | None:
    if _root_mean_square(before - after) <= _MOST_IN_SPREADS * after.std():
        return None
    return (
        f"The mean {name} is {before.mean():.3g} with a standard deviation of {before.std():.3g}, "
        f"and aligning would make them {after.mean():.3g} and {after.std():.3g}."
    )


def is_other_kind(trained: ValueKind, found: ValueKind) -> bool:
    return trained.is_linear != found.is_linear or (trained == COUNTS) != (found == COUNTS)


def likely_cause(trained: ValueKind, found: ValueKind, trained_means: np.ndarray, means: np.ndarray) -> str:
    """From the kind of values and each gene's mean as it was read, in training and here."""
    if is_other_kind(trained, found):
        looks = "TPM or FPKM" if trained == COUNTS else found.described
        looks = looks if found.is_linear else "logarithms"
        return f"The values look like {looks}, and training's were {trained.described}."
    known = ~np.isnan(trained_means + means)
    trained_means, means = trained_means[known], means[known]
    if len(means) >= _FEWEST_GENES and np.ptp(means) > 0 and np.ptp(trained_means) > 0:
        # Other units multiply every mean by one factor, which is fitted by least squares through the origin.
        factor = means @ trained_means / (trained_means @ trained_means)
        unexplained = np.square(means - factor * trained_means).mean() / means.var()
        if factor > 0 and unexplained < 1 - _LEAST_CORRELATION**2 and abs(np.log(factor)) > 3 * _TOLERANCE:
            for name, multiple in _LOGARITHMS.items():
                if abs(np.log(factor / multiple)) < _TOLERANCE:
                    return f"The values are {factor:.2f} times training's, as {name} are for a model of log2 values."
                if abs(np.log(factor * multiple)) < _TOLERANCE:
                    return f"The values are {factor:.2f} times training's, as log2 values are for a model of {name}."
            return f"The values are {factor:.3g} times training's, which suggests other units."
    return "Genes have moved by different amounts, as on another platform or in other units, such as FPKM for TPM."


def _root_mean_square(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2)))
