"""A saved model's folder. The harness reads only its JSON and tables; `fitted/` is opened by a worker alone."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

import harness
from harness.digests import digest
from harness.errors import InputError
from harness.model.format_2_steps import FORMAT_2_STEPS
from harness.model.migration import from_format_1, with_one_assay
from harness.model.record import ModelRecord
from harness.model.reference import AssayReference, old_references
from harness.outcomes import KINDS
from harness.outcomes.base import Outcome
from harness.preprocessing.flat_state import flattened, rebuilt
from harness.preprocessing.pipeline import FittedPipeline
from harness.preprocessing.saving import from_plain, plain_state, restored_state, to_plain
from harness.results.tables import append_table, read_table
from harness.tasks.assays import Assay
from harness.tasks.kinds import VALUE_KINDS
from harness.workers.manifest import MANIFEST, Algorithm, read_manifest

FORMAT_VERSION = 3
FITTED, MEMBERS, COMPANION = "fitted", "members", "clinical"
_FEATURE_NUMBERS = ["rank", "fill", "centre", "spread"]
_GENE_NUMBERS = ["mean", "sd", "normalized_mean", "normalized_sd"]


@dataclass(frozen=True, eq=False)
class SavedModel:
    folder: Path
    details: ModelRecord
    features: pd.DataFrame  # the learner's inputs in its own order, with their preprocessing
    genes: pd.DataFrame  # every gene of the training file; one that normalising left out has no normalized_mean
    pipeline: FittedPipeline  # from the values of `genes` and the covariates to those of `features`
    members: tuple["SavedModel", ...] = ()  # of an average, whose record has their weights
    references: tuple[AssayReference, ...] = ()

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"<model of {self.details.algorithm} in {self.folder}>"

    def predict(self, data: Any = None, **options: Any) -> Any:
        """The same as `harness.predict(model, data=data, ...)`."""
        return harness.predict(self, data=data, **options)

    def table(self, name: str) -> pd.DataFrame:
        """One of its tables: "importance", "coefficients", "patients" or "tuning"."""
        if not (path := self.folder / f"{name}.tsv").is_file():
            raise InputError(f"{self.folder} has no {name}.tsv.", "Only linear models have coefficients.")
        return read_table(path)

    @property
    def record(self) -> dict[str, Any]:
        """model.json, as plain data."""
        return self.details.model_dump(mode="json")

    @property
    def companion(self) -> "SavedModel | None":
        """The model of its covariates alone, if it uses genes too."""
        return read_model(self.folder / COMPANION) if (self.folder / COMPANION).is_dir() else None

    @cached_property
    def assays(self) -> tuple[Assay, ...]:
        """With their rows of `genes`."""
        stops = np.cumsum([assay.features for assay in self.details.assays]).tolist()
        return tuple(
            Assay(assay.name, stop - assay.features, stop, VALUE_KINDS[assay.kind], assay.reason)
            for assay, stop in zip(self.details.assays, stops, strict=True)
        )

    @cached_property
    def used_genes(self) -> np.ndarray:
        """The rows of `genes` that the learner gets."""
        used, columns = self.features[self.features["kind"] == "gene"], key_columns(self.genes)
        return pd.MultiIndex.from_frame(self.genes[columns]).get_indexer(pd.MultiIndex.from_frame(used[columns]))

    def unscaled(self, values: np.ndarray) -> np.ndarray:
        """From the learner's inputs, the values that coefficients.tsv is for."""
        return values * self.features[["spread"]].to_numpy() + self.features[["centre"]].to_numpy()

    @property
    def outcome(self) -> Outcome:
        saved = self.details.outcome
        return KINDS[saved["kind"]].outcome.from_saved(saved)

    def algorithm(self) -> Algorithm:
        """From the model's own copy of the plugin, so that a later release uses the libraries that trained it."""
        for algorithm in read_manifest(self.folder / "plugin"):
            if (algorithm.role, algorithm.id) == ("learner", self.details.algorithm):
                return algorithm.for_outcome(self.details.outcome["kind"])
        raise _damaged(self.folder / "plugin" / MANIFEST, f"it lacks {self.details.algorithm}")


def fingerprints(samples: tuple[str, ...], values: np.ndarray) -> list[str]:
    """A hash of each sample's id and features, by which a training sample is known again without being stored."""
    return [digest(sample, column.tobytes())[:16] for sample, column in zip(samples, values.T, strict=True)]


def write_record(folder: Path, record: ModelRecord) -> None:
    (folder / "model.json").write_text(record.model_dump_json(indent=2) + "\n", "utf-8")


def write_model(model: SavedModel) -> None:
    write_record(model.folder, model.details)
    (model.folder / "steps.json").write_text(json.dumps(to_plain(model.pipeline), ensure_ascii=False) + "\n", "utf-8")
    references = [plain_state(flattened(reference)) for reference in model.references]
    (model.folder / "reference.json").write_text(json.dumps(references) + "\n", "utf-8")
    append_table(
        model.folder / "features.tsv", model.features[[*key_columns(model.features), "kind", *_FEATURE_NUMBERS]]
    )
    append_table(model.folder / "genes.tsv", model.genes[[*key_columns(model.genes), *_GENE_NUMBERS]])


def key_columns(table: pd.DataFrame) -> list[str]:
    """The columns that tell a table's features apart."""
    return ["feature", "assay"] if "assay" in table else ["feature"]


def read_model(folder: Path) -> SavedModel:
    path = folder / "model.json"
    if not path.is_file():
        raise InputError(
            f"{folder} is not a model: it has no model.json.", "Name the folder that `harness train` made."
        )
    try:
        written = json.loads(path.read_bytes())
        if (version := written["format_version"]) not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"The model {folder} has format {version}, and this release reads formats up to {FORMAT_VERSION}.",
                "Upgrade omics-harness.",
            )
        record = ModelRecord.model_validate(written)
        KINDS[record.outcome["kind"]].outcome.from_saved(record.outcome)
        genes = read_table(path := folder / "genes.tsv")
        features = read_table(path := folder / "features.tsv").astype(dict.fromkeys(_FEATURE_NUMBERS, float))
        if version == 1:
            record, genes, pipeline = from_format_1(record, features, genes)
        else:
            pipeline = from_plain(json.loads((path := folder / "steps.json").read_bytes()), FORMAT_2_STEPS)
        path = folder / "genes.tsv"
        genes = genes.astype(dict.fromkeys(_GENE_NUMBERS, float))
        if version < 3:
            record, references = with_one_assay(record, genes), old_references(genes, record.scale == "rank")
        else:
            saved = json.loads((path := folder / "reference.json").read_bytes())
            references = tuple(rebuilt(AssayReference, restored_state(entry)) for entry in saved)
    except ValidationError as error:
        first = error.errors()[0]
        raise _damaged(path, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _damaged(path, getattr(error, "strerror", None) or str(error)) from None
    if len(features) != record.features or features[["centre", "spread"]].isna().any(axis=None):
        raise _damaged(folder / "features.tsv", f"it should describe {record.features:,} features")
    if len(genes) != sum(assay.features for assay in record.assays):
        raise _damaged(folder / "genes.tsv", "it should list every gene of the model's assays")
    members = tuple(read_model(folder / MEMBERS / str(number + 1)) for number in range(len(record.members)))
    if not members and not (folder / FITTED).is_dir():
        raise _damaged(folder / FITTED, "it is missing")
    return SavedModel(
        folder=folder,
        details=record,
        features=features,
        genes=genes,
        pipeline=pipeline,
        members=members,
        references=references,
    )


def _damaged(path: Path, problem: str) -> InputError:
    return InputError(f"{path} is damaged: {problem}.", "Copy the model's whole folder again, or train it again.")
