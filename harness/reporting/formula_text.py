"""formula.md: a linear model's arithmetic in words and numbers, with a worked example that is made up."""

import math
from collections.abc import Iterable

import numpy as np

from harness.model.formula import Formula, Gene
from harness.outcomes.survival.outcome import RISK_GROUPS
from harness.outcomes.survival.time_points import in_words
from harness.reporting import markdown
from harness.reporting.markdown import plain

WHOLE_PROFILES = """\
# The model's formula

The score is the row `(intercept)` of coefficients.tsv, plus each feature's coefficient times its prepared value.

This model is too large for a calculator, or prepares a value with the help of other genes or samples. So the values of
your file cannot be used as they are. `harness predict --write-normalized` writes the prepared values to normalized.tsv.
"""


def formula_text(formula: Formula) -> str:
    example = _example(formula)
    sizes = {gene.assay: _size_factor(formula, example, gene.assay) for gene in formula.genes}
    prepared = [_prepared(gene, example[gene.name], sizes[gene.assay]) for gene in formula.genes]
    scores = np.array(formula.intercepts)
    rows = [["(intercept)", *[""] * 6, *_numbers(formula.intercepts)]]
    for gene, value in zip(formula.genes, prepared, strict=True):
        scores += np.array(gene.coefficients) * value
        constants = _numbers([gene.offset, gene.reference, gene.weight, gene.fill, gene.example, value])
        label = f"{gene.name} (in {gene.assay})" if formula.has_several_assays else gene.name
        rows.append([plain(label), *constants, *_numbers(gene.coefficients)])
    for covariate in formula.covariates:
        name, fill = plain(covariate.name), covariate.fill
        for level, added in (covariate.levels or {}).items():
            indicator = float(level == fill)
            scores += np.array(added) * indicator
            rows.append(
                [
                    f"{name} is {plain(level)}",
                    "",
                    "",
                    "",
                    *_numbers([indicator, indicator, indicator]),
                    *_numbers(added),
                ]
            )
        if covariate.coefficients:
            scores += np.array(covariate.coefficients) * float(fill)
            rows.append([name, "", "", "", *_numbers([float(fill)] * 3), *_numbers(covariate.coefficients)])
    coefficient_headings = (
        [f"Coefficient for {plain(label)}" for label in formula.classes] if len(scores) > 1 else ["Coefficient"]
    )
    header = ["Input", "c", "Reference", "Weight", "v if missing", "Example x", "Example v", *coefficient_headings]
    factors = [f"s = {size:.10g} for {plain(assay)}" for assay, size in sizes.items() if size != 1]
    found = [*factors, f"a score of {' and '.join(_numbers(scores))}", *_results(formula, scores)]
    paragraphs = [
        "# The model's formula",
        "x is a value as the training file gave it, and v is that value once it is prepared.",
        "\n".join(f"{number}. {step}" for number, step in enumerate(_steps(formula), 1)),
        markdown.table({heading: [row[column] for row in rows] for column, heading in enumerate(header)}),
        "## A worked example",
        f"The table's last columns are a made-up patient with typical values. They give {'; '.join(found)}.",
    ]
    return "\n\n".join(paragraphs) + "\n"


def _steps(formula: Formula) -> Iterable[str]:
    genes = formula.genes
    if formula.log2_first and genes:
        yield "Replace each gene's x by log2(x + 1)."
    if any(gene.zero_is_missing for gene in genes):
        yield "An intensity of 0 counts as missing."
    if any(gene.weight for gene in genes):
        yield (
            "Among the genes of one assay that have a weight, find the size factor: s = the sum of weight * x / "
            "reference. Leave out missing genes, and scale the other weights to sum to 1. A negative x counts as 0 "
            "here, and if the sum is 0, s is 1."
        )
    if any(gene.reference and not gene.weight for gene in genes):
        yield "In an assay without weights, s = exp(the median of ln(x / reference)), over the x above 0."
    if any(gene.offset for gene in genes):
        yield "For a gene with a c, v = sign(x) * log2(1 + |x| / (s * c)). An assay without references has s = 1."
    yield "For every other input v = x. A level of a category is 1 if it applies, and otherwise 0."
    yield "The score is the intercept plus the sum of coefficient * v."
    if len(formula.intercepts) > 1:
        yield "A class's probability is exp(its score) / the sum of exp(score) over all classes."
    elif formula.classes:
        yield (
            f"The probability of {plain(formula.classes[1])} is 1 / (1 + exp(-score)). That class is called from "
            f"{formula.threshold or 0.5:.10g} on."
        )
    for time, log_hazard in formula.log_hazards.items():
        yield f"The risk by {in_words(float(time), formula.time_unit)} is 1 - exp(-exp(score + {log_hazard:.10g}))."
    if formula.risk_cutpoints:
        low, high = _numbers(formula.risk_cutpoints)
        yield f"The risk group is low up to a score of {low}, and high above {high}."


def _example(formula: Formula) -> dict[str, float]:
    values = {gene.name: math.log2(gene.example + 1) if formula.log2_first else gene.example for gene in formula.genes}
    return {
        gene.name: math.nan if gene.zero_is_missing and not values[gene.name] else values[gene.name]
        for gene in formula.genes
    }


def _size_factor(formula: Formula, values: dict[str, float], assay: str) -> float:
    genes = [gene for gene in formula.genes if gene.assay == assay and not math.isnan(values[gene.name])]
    ratios = np.array([max(values[gene.name], 0) / gene.reference for gene in genes if gene.reference])
    if not ratios.any():
        return 1.0
    if weights := [gene.weight for gene in genes if gene.weight]:
        return float(np.average(ratios, weights=weights))
    return math.exp(np.median(np.log(ratios[ratios > 0])))


def _prepared(gene: Gene, value: float, size: float) -> float:
    if math.isnan(value):
        return gene.fill
    return math.copysign(math.log2(1 + abs(value) / (size * gene.offset)), value) if gene.offset else value


def _results(formula: Formula, scores: np.ndarray) -> Iterable[str]:
    if formula.classes:
        logits = scores if len(scores) > 1 else np.r_[0, scores]
        odds = np.exp(logits - logits.max())
        probabilities = list(zip(formula.classes, odds / odds.sum(), strict=True))
        for label, probability in probabilities if len(scores) > 1 else probabilities[1:]:  # the positive class alone
            yield f"a probability of {probability:.6f} for {plain(label)}"
    for time, log_hazard in formula.log_hazards.items():
        risk = -math.expm1(-math.exp(scores[0] + log_hazard))
        yield f"a risk of {risk:.6f} by {in_words(float(time), formula.time_unit)}"
    if formula.risk_cutpoints:
        yield f"the {RISK_GROUPS[np.searchsorted(formula.risk_cutpoints, scores[0])]} risk group"


def _numbers(values: Iterable[float | None]) -> list[str]:
    return ["" if value is None else f"{value:.10g}" for value in values]
