"""A fitted pipeline as plain data, and back."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from harness.preprocessing import recipe  # noqa: F401  # it imports every step
from harness.preprocessing.pipeline import FittedPipeline, Step


def to_plain(pipeline: FittedPipeline) -> list[dict[str, Any]]:
    """Arrays, which are all flat, become {"dtype", "values"}, with null for NaN."""

    def plain(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value
        return {"dtype": value.dtype.name, "values": [one if one == one else None for one in value.tolist()]}

    return [
        {"step": step.name, "settings": asdict(step), "state": {name: plain(value) for name, value in state.items()}}
        for step, state in pipeline.steps
    ]


def from_plain(entries: list[dict[str, Any]], older_steps: Iterable[type[Step]] = ()) -> FittedPipeline:
    steps: dict[str, Any] = {getattr(step, "name", ""): step for step in (*Step.__subclasses__(), *older_steps)}

    def restored(value: Any) -> Any:
        return np.array(value["values"], value["dtype"]) if isinstance(value, dict) and "dtype" in value else value

    fitted = FittedPipeline()
    for entry in entries:
        state = {name: restored(value) for name, value in entry["state"].items()}
        settings = {name: tuple(one) if isinstance(one, list) else one for name, one in entry["settings"].items()}
        fitted = fitted.then(steps[entry["step"]](**settings), state)
    return fitted
