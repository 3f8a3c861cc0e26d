"""Turn scikit-learn-style objects into plugins, which run on the caller's own Python."""

import io
import json
import math
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from harness import resources
from harness.digests import digest
from harness.errors import InputError, MachineError
from harness.workers.manifest import MANIFEST
from harness.workers.user_code import dependencies, imported_modules, module_name

PREFIX = "python"
_CODE = ("python/worker.py", "sklearn/learners.py", "sklearn/estimators.py", "sklearn/explanations.py")
_EXAMPLE = 'For example: estimators={"pca_svm": make_pipeline(PCA(10), SVC())}.'


def estimator_plugins(estimators: object) -> dict[str, Path]:
    """For each object, its algorithm's id and the folder of its plugin, which is named after its content."""
    if not isinstance(estimators, Mapping):
        raise InputError(
            f"`estimators` must be a dict of names and objects, not {type(estimators).__name__}.", _EXAMPLE
        )
    return {f"{PREFIX}/{name}": _written(_files(name, estimator)) for name, estimator in estimators.items()}


def _files(name: object, estimator: Any) -> dict[str, bytes]:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9_.-]+", name):
        raise InputError(f"{name!r} cannot name an estimator.", "Use letters, digits, and the signs _ . and -.")
    if isinstance(estimator, type):
        raise InputError(f"The estimator '{name}' is a class.", f"Pass an object: {estimator.__name__}().")
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError(f"The estimator '{name}', a {type(estimator).__name__}, lacks `fit` or `predict`.", _EXAMPLE)
    pickled = io.BytesIO()
    pickler = _Pickler(pickled)
    try:
        pickler.dump(estimator)
    except Exception as error:
        raise InputError(
            f"The estimator '{name}' cannot be sent to a worker: {error}.",
            "It must pickle, so let it open files and connections in `fit`.",
        ) from None
    packages, sources = dependencies(pickler.modules)
    entry = {
        "id": f"{PREFIX}/{name}",
        "role": "learner",
        "outcomes": _outcomes(estimator),
        "description": f"The user's own {type(estimator).__name__}.",
        "implementation": {"packages": packages, "sources": sources},
        "parameters": _parameters(estimator),
        "explains": True,
    }
    plugin_name = "-".join([PREFIX, *re.findall("[a-z0-9]+", name.lower())])
    manifest = {"name": plugin_name, "contract": 1, "own_python": True, "algorithms": [entry]}
    return {
        MANIFEST: json.dumps(manifest, indent=2, ensure_ascii=False).encode(),
        "estimator.pickle": pickled.getvalue(),
        **{Path(file).name: (resources.PLUGINS / file).read_bytes() for file in _CODE},
    }


class _Pickler(cloudpickle.Pickler):
    """Notes the modules that the object needs, and gives the same bytes in every session, so that fits are reused."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        self.modules.add(module_name(value))
        if isinstance(value, CodeType):  # of a function in a script or a notebook
            self.modules.update(imported_modules(value))
        reduced = super().reducer_override(value)
        if isinstance(value, type) and isinstance(reduced, tuple):
            # cloudpickle tags each class of a script or notebook with a random id, and accepts None in its place.
            untagged = tuple(None if isinstance(a, str) and re.fullmatch("[0-9a-f]{32}", a) else a for a in reduced[1])
            return (reduced[0], untagged, *reduced[2:])
        return reduced


def _outcomes(estimator: Any) -> list[str]:
    if hasattr(estimator, "predict_survival_function"):
        return ["survival"]
    if hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function"):
        return ["class"]
    try:
        declared = estimator.__sklearn_tags__().estimator_type
    except AttributeError:
        declared = getattr(estimator, "_estimator_type", None)
    return {"classifier": ["class"], "regressor": ["regression"]}.get(declared, ["class", "regression"])


def _parameters(estimator: Any) -> dict[str, dict[str, Any]]:
    """Those whose values are plain, so that `param` can vary them."""
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return {
        name: {"default": value}
        for name, value in parameters.items()
        if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    }


def _written(files: dict[str, bytes]) -> Path:
    folder = resources.cache_dir() / "estimators" / digest(*files.values())[:16]
    if folder.exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
            (staged := Path(temporary, "plugin")).mkdir()
            for name, content in files.items():
                (staged / name).write_bytes(content)
            staged.rename(folder)
    except OSError as error:
        if not folder.exists():  # else another run has just written the same
            raise MachineError(
                f"Cannot write to {folder.parent}: {error.strerror}.", "Name another folder in HARNESS_CACHE."
            ) from None
    return folder
