"""Bring a model of format 1 up to date in memory. Its folder is never changed."""

from typing import Any

import numpy as np
import pandas as pd

from harness.preprocessing.basic import CodeCovariates, Impute, RankWithinSamples, Scale, Select
from harness.preprocessing.pipeline import FittedPipeline
from harness.preprocessing.scales import scale_of


def from_format_1(
    record: dict[str, Any], features: pd.DataFrame, genes: pd.DataFrame
) -> tuple[dict[str, Any], pd.DataFrame, FittedPipeline]:
    """Format 1 kept no steps, but a fill, a centre and a spread for each of the learner's features."""
    is_gene = (features["kind"] == "gene").to_numpy()
    places = tuple(pd.Index(genes["feature"]).get_indexer(features["feature"][is_gene]).tolist())
    pipeline = FittedPipeline()
    if record["scale"] == "rank" and places:
        pipeline = pipeline.then(RankWithinSamples(), {})
    pipeline = (
        pipeline.then(CodeCovariates(), {"codings": record["covariates"]})
        .then(Select(places, tuple(features["feature"][~is_gene])), {})
        .then(Impute(), {"rows": np.arange(len(places)), "fill": features["fill"].to_numpy()[is_gene]})
        .then(Scale(record["scale"]), {name: features[name].to_numpy() for name in ("centre", "spread")})
    )
    added = {
        "preprocessing": [step.sentence for step, _ in pipeline.steps if step.sentence],
        "input": {**record["input"], "batch": None},
        "input_scale": scale_of(genes[["mean"]].to_numpy()),
        "sample_sizes": [1.0, 1.0],
        "covariates": [{**coding, "usual": [coding["fill"]] * 2} for coding in record["covariates"]],
        "decision": {},
        "warnings": [],
    }
    return {**record, **added}, genes.assign(normalized_mean=genes["mean"], normalized_sd=genes["sd"]), pipeline
