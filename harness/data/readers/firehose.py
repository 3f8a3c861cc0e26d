"""The tables of the Broad Institute's Firehose, whose samples are always columns."""

from collections.abc import Iterator

from harness.data.layout import LayoutFlags
from harness.data.readers.delimited import read_delimited
from harness.data.table import Line, Table

STARTS = ("Hybridization REF",)  # the matrices and the picked clinical tables
PATIENT_ROW = "patient.bcr_patient_barcode"  # holds the ids of a merged clinical table, which has no header


def read_firehose(label: str, lines: Iterator[Line], flags: LayoutFlags) -> Table:
    """The line under the barcodes says what each column measures, and starts with a name for the rows."""
    second_header = r"^(composite element ref|gene|gene_id|isoform_id|mirna_id|exon)$"
    return read_delimited(label, lines, flags, second_header).settled(genes_in="rows")
