"""Bring a model of an older format up to date in memory. Its folder is never changed."""

import numpy as np
import pandas as pd

from harness.model.record import ModelRecord
from harness.preprocessing.basic import CodeCovariates, Impute, RankWithinSamples, Scale, Select
from harness.preprocessing.pipeline import FittedPipeline
from harness.results.record import AssayRecord
from harness.tasks.kinds import settle_kind

MIXED = "mixed"  # format 2's kind for cohorts of several kinds


def from_format_1(
    record: ModelRecord, features: pd.DataFrame, genes: pd.DataFrame
) -> tuple[ModelRecord, pd.DataFrame, FittedPipeline]:
    """Format 1 kept no steps, but a fill, a centre and a spread for each of the learner's features."""
    is_gene = (features["kind"] == "gene").to_numpy()
    places = tuple(pd.Index(genes["feature"]).get_indexer(features["feature"][is_gene]).tolist())
    pipeline = FittedPipeline()
    if record.scale == "rank" and places:
        pipeline = pipeline.then(RankWithinSamples(), {})
    pipeline = (
        pipeline.then(CodeCovariates(), {"codings": [coding.model_dump() for coding in record.covariates]})
        .then(Select(places, tuple(features["feature"][~is_gene])), {})
        .then(Impute(), {"rows": np.arange(len(places)), "fill": features["fill"].to_numpy()[is_gene]})
        .then(Scale(record.scale), {name: features[name].to_numpy() for name in ("centre", "spread")})
    )
    added = {
        "preprocessing": [step.sentence for step, _ in pipeline.steps if step.sentence],
        "input_scale": "linear" if settle_kind(genes[["mean"]].to_numpy(float))[0].is_linear else "log",
    }
    genes = genes.assign(normalized_mean=genes["mean"], normalized_sd=genes["sd"])
    return record.model_copy(update=added), genes, pipeline


def with_one_assay(record: ModelRecord, genes: pd.DataFrame) -> ModelRecord:
    """Formats 1 and 2 joined all files into one matrix, with one kind of values."""
    assay = {
        "name": "",
        "kind": "log" if record.input_scale == MIXED else record.input_scale,
        "reason": "the values",
        "features": len(genes),
        "kept": int(genes["normalized_mean"].notna().sum()),
    }
    return record.model_copy(update={"assays": [AssayRecord.model_validate(assay)] if len(genes) else []})
