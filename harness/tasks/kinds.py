"""The kinds of values that an assay can hold, and how one is told: by the flag, else the source, else the values."""

import warnings
from dataclasses import dataclass

import numpy as np

from harness.data.names import is_like


@dataclass(frozen=True)
class ValueKind:
    name: str
    flag: str  # the value of --normalize that asks for it
    described: str
    measures: str  # a pattern for the names that sources give to such values

    @property
    def is_linear(self) -> bool:
        return self.name != "log"


COUNTS = ValueKind(
    "counts",
    "counts",
    "counts",
    r"((raw|read|expected|est)[._ ]?)?counts?|(num|raw[._ ]?)?reads|unstranded|stranded_(first|second)",
)
LINEAR = ValueKind(
    "linear",
    "log",
    "linear amounts",
    r"(tpm|[fr]pkm(_uq)?)(_unstranded)?|scaled_estimate|[cr]pm|norm(ali[sz]ed)?[._ ]?counts?"
    r"|reads_per_million_mirna_mapped",
)
INTENSITY = ValueKind(
    "intensity",
    "intensity",
    "intensities",
    r"(((max)?lfq|reporter)[._ ])?intensity([._ ]corrected)?|ibaq|pg\.(quantity|normalised|maxlfq)"
    r"|abundances?[._ ]+\(normalized\)|peak[._ ]area",
)
COMPOSITION = ValueKind("composition", "composition", "shares of a total", r"rel(ative)?[._ ]?abundance")
# This stands for all that needs no transform: logarithms, ratios, methylation levels, genotypes and calls.
LOG = ValueKind("log", "none", "logs, ratios or calls", r"npx|c[tq]|presence|beta([._ ]value)?|log[._ ]?(counts|cpm)")
VALUE_KINDS = {kind.name: kind for kind in (COUNTS, LINEAR, INTENSITY, COMPOSITION, LOG)}
KIND_OF_FLAG = {kind.flag: kind for kind in VALUE_KINDS.values()}

# With fewer features, a table is likely to be separate measurements, such as laboratory values, with no common scale.
WIDE_FROM = 100

_SAMPLED_COLUMNS, _SAMPLED_FEATURES = 50, 5000
_FEWEST_ABUNDANT = 25
_MOST_NEGATIVE = 0.05  # of the abundant features' values: old microarrays go below 0 only where a gene is silent
# On real linear data `_gain_from_logarithm` was at least 2.5, and on logarithms and methylation levels at most 1.1.
_LEAST_GAIN = 1.4
_LARGEST_LOG, _LARGEST_CALL = 100, 20  # no logarithm or percentage exceeds the first, and no genotype the second
_LEAST_RANGE = 3  # of the top values over the typical one; calls such as 0, 1 and 2 have less
_COMMONEST_VALUES = 30
_TOTALS_TOLERANCE = 0.02  # allows for rounding
# Somers' D between a feature's level and its gaps was 0.35 to 0.9 in mass spectrometry, and at most 0.26 for the
# failed spots of arrays.
_LEAST_SOMERS_D, _LEAST_Z = 1 / 3, 2.5
_DETECTION_LIMIT = 0.02  # of the median: intensities stop at a floor this high, while expression tails off to 0


def settle_kind(values: np.ndarray, flag: str | None = None, measure: str | None = None) -> tuple[ValueKind, str]:
    """The kind of some features x samples, and what says so."""
    if flag and flag != "auto":
        return KIND_OF_FLAG[flag], "--normalize"
    by_measure = next(
        (kind for kind in VALUE_KINDS.values() if measure and is_like(measure, f"^({kind.measures})$")), None
    )
    found = _kind_of_values(values)
    # A column keeps its heading when its values are logged or normalised in place, so those must bear the name out.
    if by_measure and (not by_measure.is_linear or found.is_linear or resolution(values) == 1):
        return by_measure, f"the measure {measure!r}"
    return found, "the values"


def spaced_columns(values: np.ndarray) -> np.ndarray:
    """Some evenly spread samples, which are enough to tell what the values are like."""
    return values[:, :: values.shape[1] // _SAMPLED_COLUMNS + 1]


def resolution(values: np.ndarray) -> float | None:
    """The step of which the commonest values are multiples: 1 for reads. None if values are continuous.

    Counts that salmon, kallisto or RSEM estimate are mostly fractions, but their commonest values are 1, 2, 3...
    """
    subsample = spaced_columns(values)
    distinct, frequencies = np.unique(subsample[subsample > 0], return_counts=True)
    commonest = distinct[np.sort(np.argsort(-frequencies, kind="stable")[:_COMMONEST_VALUES])]
    if len(commonest) < 2:
        return None
    gaps, frequencies = np.unique([float(f"{gap:.6g}") for gap in np.diff(commonest)], return_counts=True)
    for step in gaps[np.argsort(-frequencies, kind="stable")[:3]].tolist():
        if is_multiple(commonest, step).mean() >= 2 / 3 and commonest[0] < 1000 * step:
            return step
    return None


def is_multiple(values: np.ndarray, step: float) -> np.ndarray:
    return np.abs(values / step - np.round(values / step)) < 1e-4


def side_of_gaps(values: np.ndarray) -> str | None:
    """Where values go missing: "low" below a detection limit, "high" as qPCR's Cq does, and None if anywhere."""
    gaps = np.isnan(values).sum(axis=1)
    seen = gaps < values.shape[1]
    if not gaps[seen].any():
        return None
    gaps, levels = gaps[seen], np.nanmean(values[seen], axis=1)
    below_middle = 0.5 - np.average((levels.argsort().argsort() + 0.5) / len(levels), weights=gaps)
    somers_d = 2 * below_middle / (1 - gaps.mean() / values.shape[1])
    # A uniform percentile has variance 1/12, and the features with gaps count by Kish's effective number.
    z = below_middle * np.sqrt(12) * gaps.sum() / np.linalg.norm(gaps)
    if abs(somers_d) < _LEAST_SOMERS_D or abs(z) < _LEAST_Z:
        return None
    if somers_d > 0:
        return "low"
    return "high" if levels.min() > 0 else None  # a high log ratio is no Cq


def _kind_of_values(values: np.ndarray) -> ValueKind:
    subsample = spaced_columns(values)
    if not _is_linear(subsample[:: len(subsample) // _SAMPLED_FEATURES + 1]):
        totals = np.nansum(subsample, axis=0)
        return COMPOSITION if len(subsample) > 2 and np.allclose(totals, 1, atol=_TOTALS_TOLERANCE) else LOG
    if (subsample < 0).mean() > _MOST_NEGATIVE / 5:
        return LINEAR
    step, totals = resolution(subsample), np.nansum(subsample, axis=0)
    if step == 1:
        return COUNTS
    if np.ptp(totals) <= 2 * _TOTALS_TOLERANCE * np.median(totals):
        return COMPOSITION
    lowest, typical = np.quantile(subsample[subsample > 0], [0.05, 0.5])
    has_floor = lowest >= _DETECTION_LIMIT * typical and (step is None or lowest > 100 * step)
    return INTENSITY if has_floor and side_of_gaps(np.where(subsample > 0, subsample, np.nan)) == "low" else LINEAR


def _is_linear(values: np.ndarray) -> bool:
    values = values[(values > 0).any(axis=1)]
    if not values.size:
        return False
    abundant = values[np.argsort(-np.nanmean(values, axis=1), kind="stable")[: max(len(values) // 5, _FEWEST_ABUNDANT)]]
    if (abundant < 0).mean() > _MOST_NEGATIVE:
        return False
    # The very largest values are passed over, as a stray column of days or ids could supply them.
    sizes = np.sort(np.abs(values[(values > 0) | (values < 0)]))
    top = sizes[-min(max(2 * values.shape[1], len(sizes) // 500), len(sizes) // 4 + 1)]
    if top > _LARGEST_LOG or (top > _LARGEST_CALL and is_multiple(sizes, 1).all()):
        return True
    in_range = sizes[-1 - len(sizes) // 500] > _LEAST_RANGE * np.median(sizes)
    return bool(in_range and _gain_from_logarithm(abundant) > _LEAST_GAIN)


def _gain_from_logarithm(values: np.ndarray) -> float:
    """How many times a logarithm shrinks the variance within features, whatever their unit.

    This is Box and Cox's (1964) criterion for lambda = 0 against 1: var(x) / (var(log x) * geometric mean of x ^ 2).
    """
    positive = np.where(values > 0, values, np.nan)
    logs = np.log(positive)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanvar(positive, axis=1).mean() / np.nanvar(logs, axis=1).mean() / np.exp(2 * np.nanmean(logs))
