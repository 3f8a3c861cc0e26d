"""Fair, leak-free comparison of learners and feature rankers on gene-expression data."""

import importlib
from typing import Any

from harness.errors import require_posix

__version__ = "0.3.0"

# Imported on first use, so that `harness --help` does not wait for pandas.
_HOMES = {
    "HarnessError": "harness.errors",
    "InputError": "harness.errors",
    "Progress": "harness.progress",
    "Results": "harness.api.results",
    "algorithms": "harness.api.algorithms",
    "dry_run": "harness.api.run",
    "hookimpl": "harness.workers.hooks",
    "inspect": "harness.api.inspect",
    "predict": "harness.api.predict",
    "rank": "harness.api.rank",
    "report": "harness.api.report",
    "run": "harness.api.run",
    "run_shard": "harness.api.run",
    "train": "harness.api.train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'harness' has no attribute '{name}'")
    if _HOMES[name].startswith("harness.api"):
        require_posix()
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
