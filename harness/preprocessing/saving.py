"""A fitted pipeline as plain data, and back."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from harness.preprocessing import recipe  # noqa: F401  # it imports every step
from harness.preprocessing.normalizing import NormalizePanel
from harness.preprocessing.pipeline import FittedPipeline, State, Step


def to_plain(pipeline: FittedPipeline) -> list[dict[str, Any]]:
    return [
        {"step": step.name, "settings": asdict(step), "state": plain_state(state)} for step, state in pipeline.steps
    ]


def from_plain(entries: list[dict[str, Any]], older_steps: Iterable[type[Step]] = ()) -> FittedPipeline:
    steps: dict[str, Any] = {
        getattr(step, "name", ""): step for step in (*Step.__subclasses__(), NormalizePanel, *older_steps)
    }
    fitted = FittedPipeline()
    for entry in entries:
        settings = {
            name: tuple(value) if isinstance(value, list) else value for name, value in entry["settings"].items()
        }
        fitted = fitted.then(steps[entry["step"]](**settings), restored_state(entry["state"]))
    return fitted


def plain_state(state: State) -> dict[str, Any]:
    """Arrays become {"dtype", "values"}, with null for NaN."""
    return {
        name: {"dtype": value.dtype.name, "values": np.where(pd.isna(value), np.array(None), value).tolist()}
        if isinstance(value, np.ndarray)
        else value
        for name, value in state.items()
    }


def restored_state(plain: dict[str, Any]) -> State:
    return {
        name: np.array(value["values"], value["dtype"]) if isinstance(value, dict) and "dtype" in value else value
        for name, value in plain.items()
    }
