"""What the records of runs and models say of each assay."""

from harness.preprocessing.recipe import Recipe
from harness.results.record import AssayRecord


def assay_records(recipe: Recipe) -> list[AssayRecord]:
    return [
        AssayRecord.model_validate(
            {
                "name": planned.assay.name,
                "kind": planned.assay.kind.name,
                "reason": planned.assay.reason,
                "features": planned.assay.size,
                "kept": planned.kept,
                "missing": planned.missing,
                "fill": planned.fill,
                "lacking": planned.assay.lacking,
            }
        )
        for planned in recipe.assays
    ]
