"""What each part of a model adds: the model against the same one without that part, and alike in all else."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from harness.results.comparisons import most_alike
from harness.results.paired import Pair, paired_table
from harness.results.standings import distinct_models
from harness.results.task_results import ModelResults
from harness.results.uncertainty import Uncertainty


class _Parts(NamedTuple):
    algorithm: str
    ranker: str
    predictors: str
    tuned: bool
    scale: str
    gene_steps: str  # a hash of how the genes are normalised, aligned and listed; empty without genes


# For each gain, how the model without it differs.
_GAINS: dict[str, dict[str, Any]] = {
    "clinical": {"predictors": "genes"},
    "genes": {"predictors": "clinical", "ranker": "", "gene_steps": ""},
    "tuning": {"tuned": False},
    "selection": {"ranker": ""},
}


def gain_table(uncertainty: Uncertainty) -> pd.DataFrame:
    """Each model against the same learner without its clinical predictors, genes, tuning or ranker."""
    by_parts = defaultdict(list)
    for results in distinct_models(uncertainty.task)[1:]:
        if not results.failed:
            by_parts[_parts(results)].append(results)
    families = {gain: list(_counterparts(by_parts, without)) for gain, without in _GAINS.items()}
    return paired_table(uncertainty, "gain", families)


def _parts(results: ModelResults) -> _Parts:
    analysis = results.analysis
    return _Parts(
        algorithm=results.model.algorithm,
        ranker=results.model.ranker,
        predictors=analysis.predictors,
        tuned=analysis.is_tuned,
        scale=analysis.options.scale,
        gene_steps="" if analysis.predictors == "clinical" else analysis.recipe.pipeline("genes").key,
    )


def _counterparts(by_parts: dict[_Parts, list[ModelResults]], without: dict[str, Any]) -> Iterator[Pair]:
    for parts, models in by_parts.items():
        plainer = parts._replace(**without)
        if plainer == parts or ("predictors" in without and parts.predictors != "both"):
            continue
        for model in models:
            if others := [other for other in by_parts.get(plainer, []) if _have_same_settings(model, other)]:
                yield model, most_alike(model, others)


def _have_same_settings(model: ModelResults, other: ModelResults) -> bool:
    """Whether the learners have the same values for the parameters that the first does not tune."""
    if model.model.members:
        return _learner_ids(model) == _learner_ids(other)
    other_settings = _settings(other)
    for name, values in _settings(model).items():
        is_the_gain = len(values) > 1 and not other.analysis.is_tuned
        if values != other_settings.get(name) and not is_the_gain:
            return False
    return other_settings.keys() <= _settings(model).keys()


def _settings(results: ModelResults) -> dict[str, set[str]]:
    """The values that each of the learner's parameters takes."""
    values = defaultdict(set)
    for learner in {candidate.learner for candidate in results.model.candidates}:
        for name, value in learner.parameters.items() if learner else ():
            values[name].add(repr(value))
    return values


def _learner_ids(results: ModelResults) -> set[str]:
    return {member.algorithm for member in results.model.members}
