"""What the records of runs and models say of each assay."""

from harness.preprocessing.recipe import Recipe
from harness.results.record import AssayRecord


def assay_records(recipe: Recipe) -> list[AssayRecord]:
    return [
        AssayRecord.model_validate(
            {
                "name": done.assay.name,
                "kind": done.assay.kind.name,
                "reason": done.assay.reason,
                "features": done.assay.size,
                "kept": done.kept,
                "missing": done.missing,
                "fill": done.fill,
                "lacking": done.assay.lacking,
            }
        )
        for done in recipe.assays
    ]
