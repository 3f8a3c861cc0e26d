"""A small linear model as plain arithmetic on the values of the training file, for use outside the harness."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from harness.model.folder import SavedModel
from harness.model.gaps import feature_importance
from harness.preprocessing.normalizing import LogEachFeature, Normalize, NormalizePanel
from harness.preprocessing.pipeline import Predictors
from harness.results.record import Record
from harness.tasks.assays import unique_labels

MOST_INPUTS = 100


class Gene(Record):
    name: str
    assay: str
    coefficients: list[float]
    """One for each score. They multiply the transformed value."""
    share: float
    """Of the model's importance."""
    fill: float
    """The transformed value that stands in for a missing one."""
    typical: float
    """The transformed value of a typical training sample, from which contributions are measured."""
    example: float
    low: float
    high: float
    """The range of the training file's values, rounded outward so that it gives no sample's value."""
    offset: float | None = None
    """c in sign(x) log2(1 + |x| / (s c)). Without it the value is not transformed."""
    zero_is_missing: bool = False
    reference: float | None = None
    """With it, the gene takes part in its assay's size factor s, which is otherwise 1."""
    weight: float | None = None
    """With it, s is the weighted mean of x / reference. Without, their median."""


class Covariate(Record):
    name: str
    share: float
    fill: float | str
    coefficients: list[float] | None = None
    """Of a number."""
    low: float | None = None
    high: float | None = None
    levels: dict[str, list[float]] | None = None
    """Of a category: what each level adds."""


class Formula(Record):
    kind: Literal["class", "survival", "regression"]
    log2_first: bool
    """Whether each value becomes log2(x + 1) before all else."""
    has_several_assays: bool
    """In training. Two of them may measure one gene, so each gene is then shown with its assay."""
    genes: list[Gene]
    covariates: list[Covariate]
    intercepts: list[float]
    classes: list[str] = []  # noqa: RUF012
    """With one score, the other class and then the positive one, whose log odds the score is."""
    threshold: float | None = None
    log_hazards: dict[str, float] = {}  # noqa: RUF012
    """By time: the risk is 1 - exp(-exp(score + this))."""
    time_unit: str | None = None
    risk_cutpoints: list[float] = []  # noqa: RUF012


def formula_of(model: SavedModel, raw: Predictors, predicted: pd.DataFrame) -> Formula | None:
    """None if the model is large, or needs more than its inputs' values, as one that ranks or aligns does.

    `raw` are the training samples, and `predicted` their predictions.
    """
    details, used = model.details, model.used_genes
    needed = [profile.genes for profile in model.pipeline.profiles(len(model.genes))]
    needs_others = not all(np.isin(genes, used).all() for genes in needed)
    needs_batches = any(step.reads == "batches" for step, _ in model.pipeline.steps)
    if len(used) + len(details.covariates) > MOST_INPUTS or needs_others or needs_batches:
        return None
    table = model.table("coefficients").filter(regex="^coefficient").to_numpy(float)
    intercepts, slopes = table[0], table[1:]
    shares = feature_importance(model) / feature_importance(model).sum()
    coded = pd.DataFrame({"slopes": slopes.tolist(), "share": shares}, model.features["feature"])[len(used) :]
    formula = Formula(
        kind=details.outcome["kind"],
        log2_first=details.input.log2,
        has_several_assays=len(model.assays) > 1,
        genes=_genes(model, slopes, shares, raw),
        covariates=_covariates(model, coded, len(intercepts), raw),
        intercepts=intercepts.tolist(),
    )
    return formula.model_copy(update=_outcome_fields(model, predicted))


def _genes(model: SavedModel, slopes: np.ndarray, shares: np.ndarray, raw: Predictors) -> list[Gene]:
    used, features = model.used_genes, model.features[: len(model.used_genes)]
    blank = raw.take(np.zeros(1, int))
    blank.values[:] = np.nan
    fills = model.unscaled(model.pipeline.apply(blank).values)[: len(used), 0]
    values = np.exp2(raw.values[used]) - 1 if model.details.input.log2 else raw.values[used]
    ranges = pd.DataFrame(values).quantile([0, 0.5, 1], axis=1).fillna(0).to_numpy().T if len(used) else values
    transforms, names = _transforms(model), unique_labels(model.genes.iloc[used])
    return [
        Gene(
            name=names[row],
            assay=next(assay.name for assay in model.assays if place < assay.stop),
            coefficients=slopes[row].tolist(),
            share=shares[row],
            fill=fills[row],
            typical=features["fill"].iloc[row],
            example=_rounded(ranges[row, 1], np.round),
            low=_rounded(ranges[row, 0], np.floor),
            high=_rounded(ranges[row, 2], np.ceil),
            **transforms.get(place, {}),
        )
        for row, place in enumerate(used.tolist())
    ]


def _transforms(model: SavedModel) -> dict[int, dict[str, Any]]:
    """For the place of each gene that is transformed, the fields of its `Gene`."""
    found: dict[int, dict[str, Any]] = {}
    for step, state, given in model.pipeline.with_genes(len(model.genes)):
        if not isinstance(step, Normalize | LogEachFeature) or not len(given):
            continue
        offsets = np.broadcast_to(state["offset"] if isinstance(step, Normalize) else state["offsets"], len(given))
        for row in np.flatnonzero(np.isin(given, model.used_genes)):
            found[given[row]] = {"offset": offsets[row], "zero_is_missing": step.zeros_are_gaps}
        for number, row in enumerate(state.get("reference_rows", ())):
            found[given[row]]["reference"] = state["reference"][number]
            if isinstance(step, NormalizePanel):
                found[given[row]]["weight"] = state["weights"][number]
    return found


def _covariates(model: SavedModel, coded: pd.DataFrame, scores: int, raw: Predictors) -> list[Covariate]:
    """`coded` has the slopes and the share of each row that covariates became. A ranker may have dropped some."""
    covariates, no_effect = [], [0.0] * scores
    for coding in model.details.covariates:
        names = {level: f"{coding.name}={level}" for level in coding.levels or ()}
        share = coded["share"].reindex([*names.values()] or [coding.name]).sum()
        covariate = Covariate(name=coding.name, share=share, fill=coding.fill)
        if names:
            covariate.levels = {level: coded["slopes"].get(name, no_effect) for level, name in names.items()}
        else:
            values, covariate.coefficients = raw.covariates[coding.name], coded["slopes"].get(coding.name, no_effect)
            covariate.low, covariate.high = _rounded(np.nanmin(values), np.floor), _rounded(np.nanmax(values), np.ceil)
        covariates.append(covariate)
    return covariates


def _outcome_fields(model: SavedModel, predicted: pd.DataFrame) -> dict[str, Any]:
    outcome, decision = model.details.outcome, model.details.decision
    classes = sorted(outcome.get("classes", ()), key=lambda label: label == outcome["positive"])
    log_hazards = {}
    for column in (column for column in predicted if column.startswith("risk_at_")):
        with np.errstate(divide="ignore"):
            # Under proportional hazards, log(-log S(t)) less the risk score is the same for every sample.
            per_sample = np.log(-np.log1p(-predicted[column])) - predicted["risk"]
        usable = per_sample[(predicted[column] > 1e-6) & (predicted[column] < 1 - 1e-6)]
        if len(usable) and np.ptp(usable) < 1e-6:  # otherwise the model's hazards are not proportional
            log_hazards[column.removeprefix("risk_at_")] = float(np.median(usable))
    return {
        "classes": classes,
        "threshold": decision.get("threshold"),
        "log_hazards": log_hazards,
        "time_unit": outcome.get("time_unit"),
        "risk_cutpoints": decision.get("risk_cutpoints", []),
    }


def _rounded(value: float, direction: Any) -> float:
    """To two significant digits."""
    step = 10 ** (np.floor(np.log10(abs(value))) - 1) if value else 1
    return float(f"{direction(value / step) * step:.2g}")
