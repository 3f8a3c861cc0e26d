"""What AnnData and Bioconductor's containers share: several matrices, with a table for each of their sides."""

from collections.abc import Callable, Sequence

import pandas as pd

from harness.data.layout import LayoutFlags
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
    heading = next((name for name in ("sample", "id") if name not in samples), "sample_name")
    samples = samples.set_axis(samples.index.astype(str).rename(heading))
    annotations = read_frame(label, samples) if samples.shape[1] else None
    if flags.clinical and annotations:
        return Contents(None, annotations)
    values, genes = load()
    column = next((name for name in flags.id_column if name in genes), None)
    names = pd.Index(genes[column]) if column else genes.index.rename("gene")
    table = read_frame(label, pd.DataFrame(values, names, samples.index, copy=False))
    several = tuple(measures) if len(measures) > 1 else ()
    return Contents(table.settled(genes_in="rows", id_column=0, measures=several), annotations)
