"""AnnData, as an object or an .h5ad file. The file is read with h5py, since the anndata package holds pandas back."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness.data import limits
from harness.data.layout import LayoutFlags
from harness.data.readers.containers import read_container
from harness.data.readers.measures import choose_measure
from harness.data.table import Contents
from harness.errors import InputError

_COMPRESSIONS = {32001: "Blosc", 32004: "LZ4", 32015: "Zstandard (zstd)"}  # by the number of their HDF5 filter


def read_object(label: str, data: Any, flags: LayoutFlags) -> Contents:
    present = {"X": data.X, **{name: data.layers[name] for name in data.layers if name}}
    matrices = {name: (matrix, data.var) for name, matrix in present.items() if matrix is not None}
    if data.raw is not None:
        matrices["raw"] = data.raw.X, data.raw.var
    measures = _measures(label, list(matrices), flags)

    def load() -> tuple[np.ndarray, pd.DataFrame]:
        matrix, genes = matrices[measures[0]]
        limits.check_limit(label, len(data.obs) * len(genes), limits.MAX_CELLS, "cells")
        matrix = matrix[:]  # reads one that is backed by a file
        return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix).T, genes

    return read_container(label, measures, load, data.obs, flags)


def read_h5ad(path: Path, flags: LayoutFlags) -> Contents:
    import h5py

    try:
        with h5py.File(path, "r", locking=False) as file:
            places = {"X": "X", **{name: f"layers/{name}" for name in file.get("layers", ())}, "raw": "raw/X"}
            stored = [name for name, place in places.items() if place in file and _shape(file[place])]
            measures = _measures(str(path), stored, flags)
            matrix = file[places[measures[0]]]
            rows, columns = _shape(matrix)
            limits.check_limit(str(path), max(rows, columns), limits.MAX_ROWS, "samples or genes")
            limits.check_limit(str(path), 0 if flags.clinical else rows * columns, limits.MAX_CELLS, "cells")
            _check_compression(path, matrix)
            genes = file["raw/var" if measures[0] == "raw" else "var"]
            return read_container(
                str(path), measures, lambda: (_dense(matrix).T, _frame(genes)), _frame(file["obs"]), flags
            )
    except (OSError, KeyError, ValueError, TypeError, IndexError, RuntimeError) as error:
        raise InputError(
            f"{path} is cut short, damaged or no AnnData file: {error}",
            "Copy it again, or save it with anndata 0.7 or later.",
        ) from None


def _measures(label: str, names: list[str], flags: LayoutFlags) -> tuple[str, ...]:
    """X is the data as their owner left them, so it is taken unless --measure names a layer."""
    if not names:
        raise InputError(f"{label} has no matrix in X or in its layers.", "Check how it was made.")
    return choose_measure(label, names, flags.measure or ("X" if "X" in names else None))


def _check_compression(path: Path, matrix: Any) -> None:
    """HDF5 knows gzip and LZF. Other compressions, such as Zstandard and Blosc, need a plugin."""
    from h5py import h5z

    properties = (matrix if hasattr(matrix, "shape") else matrix["data"]).id.get_create_plist()
    for code, _, _, name in map(properties.get_filter, range(properties.get_nfilters())):
        if not h5z.filter_avail(code):
            compression = _COMPRESSIONS.get(code) or name.decode(errors="replace").partition(";")[0] or f"filter {code}"
            raise InputError(
                f"{path} is compressed with {compression}, which is not read.",
                "Save it again in Python: import anndata, hdf5plugin; "
                "anndata.read_h5ad('old.h5ad').write_h5ad('new.h5ad', compression='gzip')",
            )


def _shape(matrix: Any) -> tuple[int, ...]:
    return (matrix.shape or ()) if hasattr(matrix, "shape") else tuple(map(int, matrix.attrs["shape"]))


def _dense(matrix: Any) -> np.ndarray:
    if hasattr(matrix, "shape"):
        return matrix[()]
    from scipy import sparse

    form = sparse.csr_array if matrix.attrs["encoding-type"] == "csr_matrix" else sparse.csc_array
    packed = form(tuple(matrix[part][()] for part in ("data", "indices", "indptr")), shape=_shape(matrix))
    packed.check_format(full_check=True)
    return packed.toarray()


def _frame(group: Any) -> pd.DataFrame:
    columns = {name: _column(group[name]) for name in group.attrs["column-order"]}
    return pd.DataFrame(columns, pd.Index(_column(group[group.attrs["_index"]])))


def _column(stored: Any) -> Any:
    if stored.attrs.get("encoding-type") == "categorical":
        return pd.Categorical.from_codes(stored["codes"][()], _column(stored["categories"]))
    if stored.attrs.get("encoding-type", "").startswith("nullable"):
        return np.where(stored["mask"][()], np.array(None), _column(stored["values"]).astype(object))
    if "categories" in stored.attrs:  # as anndata 0.7 wrote them
        return pd.Categorical.from_codes(stored[()], _column(stored.file[stored.attrs["categories"]]))
    return stored.asstr()[()] if stored.dtype.kind in "OS" else stored[()]
