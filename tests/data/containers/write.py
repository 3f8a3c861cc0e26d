"""Writes the .h5ad files of this folder from ../inputs/clean. Run it here, with anndata installed."""

import anndata
import pandas as pd
from scipy import sparse

genes = pd.read_csv("../inputs/clean/expression.tsv", sep="\t", index_col=0)
obs = pd.read_csv("../inputs/clean/clinical.tsv", sep="\t", index_col=0).rename_axis(None)
obs["gappy"] = pd.array([None, *range(1, len(obs))], "Int64")
obs["flag"] = pd.array([None, True] + [False] * (len(obs) - 2), "boolean")
obs["note"] = [None] + ["très bien"] * (len(obs) - 1)
var = pd.DataFrame({"symbol": genes.columns.str.lower()}, genes.columns)
values = genes.to_numpy()

counts = sparse.csc_matrix((values * 10).round().astype("int32"))
dense = anndata.AnnData(values, obs, var, layers={"counts": counts})
dense.write_h5ad("dense.h5ad")
packed = anndata.AnnData(sparse.csr_matrix(values), obs, var)
packed.raw = packed[:, :5].copy()
packed.write_h5ad("sparse.h5ad", compression="gzip")
