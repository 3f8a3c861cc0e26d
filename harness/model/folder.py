"""A saved model's folder. The harness reads only its JSON and tables; `fitted/` is opened by a worker alone."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import harness
from harness.digests import digest
from harness.documents import schema_problem
from harness.errors import InputError
from harness.model.migration import from_format_1
from harness.outcomes import KINDS
from harness.outcomes.base import Outcome
from harness.preprocessing.pipeline import FittedPipeline
from harness.preprocessing.saving import from_plain, to_plain
from harness.results.tables import append_table, read_table
from harness.workers.manifest import MANIFEST, Algorithm, read_manifest

FORMAT_VERSION = 2
FITTED, MEMBERS = "fitted", "members"
_FEATURES = ["feature", "kind", "rank", "fill", "centre", "spread"]
_GENES = ["feature", "mean", "sd", "normalized_mean", "normalized_sd"]


@dataclass(frozen=True, eq=False)
class SavedModel:
    folder: Path
    record: dict[str, Any]  # model.json, which `schemas/model.json` describes
    features: pd.DataFrame  # the learner's inputs in its own order, with their preprocessing
    genes: pd.DataFrame  # every gene of the training file; one that normalising left out has no normalized_mean
    pipeline: FittedPipeline  # from the values of `genes` and the covariates to those of `features`
    members: tuple["SavedModel", ...] = ()  # of an average, whose record has their weights

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"<model of {self.record['algorithm']} in {self.folder}>"

    def predict(self, data: Any = None, **options: Any) -> Any:
        """The same as `harness.predict(model, data=data, ...)`."""
        return harness.predict(self, data=data, **options)

    def table(self, name: str) -> pd.DataFrame:
        """One of its tables: "importance", "coefficients" or "tuning"."""
        if not (path := self.folder / f"{name}.tsv").is_file():
            raise InputError(f"{self.folder} has no {name}.tsv.", "Only linear models have coefficients.")
        return read_table(path)

    @property
    def outcome(self) -> Outcome:
        saved = self.record["outcome"]
        return KINDS[saved["kind"]].outcome.from_saved(saved)

    def algorithm(self) -> Algorithm:
        """From the model's own copy of the plugin, so that a later release uses the libraries that trained it."""
        for algorithm in read_manifest(self.folder / "plugin"):
            if (algorithm.role, algorithm.id) == ("learner", self.record["algorithm"]):
                return algorithm.for_outcome(self.record["outcome"]["kind"])
        raise _damaged(self.folder / "plugin" / MANIFEST, f"it lacks {self.record['algorithm']}")


def fingerprints(samples: tuple[str, ...], values: np.ndarray) -> list[str]:
    """A hash of each sample's id and features, by which a training sample is known again without being stored."""
    return [digest(sample, column.tobytes())[:16] for sample, column in zip(samples, values.T, strict=True)]


def write_model(model: SavedModel) -> None:
    record = {"format_version": FORMAT_VERSION, **model.record}
    (model.folder / "model.json").write_text(json.dumps(record, indent=2, ensure_ascii=False) + "\n", "utf-8")
    (model.folder / "steps.json").write_text(json.dumps(to_plain(model.pipeline), ensure_ascii=False) + "\n", "utf-8")
    append_table(model.folder / "features.tsv", model.features[_FEATURES])
    append_table(model.folder / "genes.tsv", model.genes[_GENES])


def read_model(folder: Path) -> SavedModel:
    path = folder / "model.json"
    if not path.is_file():
        raise InputError(
            f"{folder} is not a model: it has no model.json.", "Name the folder that `harness train` made."
        )
    try:
        record = json.loads(path.read_bytes())
        if (version := record["format_version"]) not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"The model {folder} has format {version}, and this release reads formats up to {FORMAT_VERSION}.",
                "Upgrade omics-harness.",
            )
        if problem := schema_problem(record, "model"):
            raise _damaged(path, problem)
        path = folder / "genes.tsv"
        genes = read_table(path)
        path = folder / "features.tsv"
        features = read_table(path).astype(dict.fromkeys(_FEATURES[2:], float))[_FEATURES]
        if version == 1:
            record, genes, pipeline = from_format_1(record, features, genes)
        else:
            pipeline = from_plain(json.loads((path := folder / "steps.json").read_bytes()))
        path = folder / "genes.tsv"
        genes = genes.astype(dict.fromkeys(_GENES[1:], float))[_GENES]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _damaged(path, getattr(error, "strerror", None) or str(error)) from None
    if len(features) != record["features"] or features[["centre", "spread"]].isna().any(axis=None):
        raise _damaged(folder / "features.tsv", f"it should describe {record['features']:,} features")
    members = tuple(read_model(folder / MEMBERS / str(at + 1)) for at in range(len(record.get("members", ()))))
    if not members and not (folder / FITTED).is_dir():
        raise _damaged(folder / FITTED, "it is missing")
    return SavedModel(folder, record, features, genes, pipeline, members)


def _damaged(path: Path, problem: str) -> InputError:
    return InputError(f"{path} is damaged: {problem}.", "Copy the model's whole folder again, or train it again.")
