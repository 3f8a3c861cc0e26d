"""Write the schemas of the records from their models. With --check, fail if any is out of date."""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from harness.model.prediction_record import PredictionRecord
from harness.model.record import ModelRecord
from harness.results.record import RunRecord

SCHEMAS = Path(__file__).resolve().parents[1] / "schemas"
RECORDS: dict[str, type[BaseModel]] = {
    "run.json": RunRecord,
    "prediction.json": PredictionRecord,
    "model.json": ModelRecord,
}


class WithoutTitles(GenerateJsonSchema):
    """A field's title would only repeat its name."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def main() -> None:
    for name, record in RECORDS.items():
        schema = {"$schema": WithoutTitles.schema_dialect, **record.model_json_schema(schema_generator=WithoutTitles)}
        path, content = SCHEMAS / name, json.dumps(schema, indent=2) + "\n"
        if "--check" not in sys.argv:
            path.write_text(content, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != content:
            sys.exit(f"{path} is out of date. Run `make docs`.")


if __name__ == "__main__":
    main()
