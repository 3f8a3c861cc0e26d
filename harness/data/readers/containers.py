"""What AnnData and Bioconductor's containers share: several matrices, with a table for each of their sides."""

from collections.abc import Callable, Sequence

import pandas as pd

from harness.data.ids import counts_up
from harness.data.layout import LayoutFlags
from harness.data.names import ANY_ID, id_rank, is_like
from harness.data.readers.frames import read_frame
from harness.data.table import Contents


def read_container(
    label: str,
    measures: Sequence[str],
    load: Callable[[], tuple[object, pd.DataFrame]],
    samples: pd.DataFrame,
    flags: LayoutFlags,
) -> Contents:
    """`load` gives the first of the measures, with genes in rows, and the table of its genes."""
    samples = samples.set_axis(_sample_ids(samples, flags))
    heading = next((name for name in ("sample", "id") if name not in samples), "sample_name")
    samples = samples.set_axis(samples.index.rename(heading))
    annotations = read_frame(label, samples) if samples.shape[1] else None
    if flags.clinical and annotations:
        return Contents(None, annotations)
    values, genes = load()
    column = next((name for name in flags.id_column if name in genes), None)
    names = pd.Index(genes[column]) if column else genes.index.rename("gene")
    table = read_frame(label, pd.DataFrame(values, names, samples.index, copy=False))
    return Contents(table.settled(genes_in="rows", id_column=0, measures=tuple(measures)), annotations)


def _sample_ids(samples: pd.DataFrame, flags: LayoutFlags) -> pd.Index:
    """Samples that were given no names are numbered from 0, which must not be taken for another table's ids."""
    ids = samples.index.astype(str)
    numbered = "0" in ids[:1] and counts_up(list(ids))
    alike = sorted((name for name in map(str, samples) if numbered and is_like(name, ANY_ID)), key=id_rank)
    for name in (*flags.id_column, *alike):
        if name in samples and samples[name].nunique() == len(samples):
            return pd.Index(samples[name].astype(str))
    return "row" + (pd.RangeIndex(len(ids)) + 1).astype(str).str.zfill(len(str(len(ids)))) if numbered else ids
