"""Features and mutations that their own source flags as no part of the result. --keep-flagged keeps them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from harness.data.cells import matches

OVERRULE = "--keep-flagged keeps them"
CONTROLS = "control probes"


class Marker(NamedTuple):
    heading: str  # a pattern for the column that holds the mark
    mark: str  # a pattern for its cells
    what: str


_YES = r"^(\+|true|yes)$"
# The classes of the MAF specification and the Sequence Ontology's terms that leave the protein as it is.
_SILENT = (
    r"^(silent|intron(ic)?|[35]'(utr|flank)|igr|(linc)?rna|targeted_region|splice_region|synonymous[_ ](variant|snv)"
    r"|(intron|intergenic|[35]_prime_utr|(up|down)stream_gene|non_coding_transcript(_exon)?|splice_region)_variant)$"
)
EFFECT = r"^(variant[._ ]classification|mutation[._ ]?type|effect|(one_)?consequence|exonicfunc\.refgene)$"
CONTROL_CLASSES = r"^(positive|negative|ligation|spikein|binding|purification)\d?$"  # NanoString's
_MARKERS = (
    Marker(r"^(reverse|(eg\.is)?decoy)$", _YES, "decoys"),  # MaxQuant, Spectronaut
    Marker(r"^(potential[._ ])?contaminant$", _YES, "contaminants"),  # MaxQuant, Proteome Discoverer
    Marker(r"^only[._ ]identified[._ ]by[._ ]site$", _YES, "only identified by a modified site"),
    Marker(r"^(code[._ ]?class|class[._ ]name)$", CONTROL_CLASSES, CONTROLS),
    Marker(r"^assay[._ ]?type$", r"ctrl$", CONTROLS),  # Olink
    Marker(EFFECT, _SILENT, "silent or non-coding mutations"),
)
_ACCESSION = r"(sp\||tr\||[a-z]\d[a-z0-9]{3}\d)"  # UniProt's
_NAMES = {
    "decoys": rf"^(rev__|rev_{_ACCESSION})",
    "contaminants": rf"^(con__|(cont|contam)_{_ACCESSION})",
    CONTROLS: r"^((pos|neg)_[a-h]( ?\(.*\))?|(inc|det|ext|amp) ctrl( \d)?|qc deviation from median"
    r"|(incubation|detection|extension|amplification) control( \d+)?)$",
}


def marker_columns(header: Sequence[str]) -> dict[int, Marker]:
    """The first column that holds each kind of mark."""
    found = ((np.flatnonzero(matches(header, marker.heading)), marker) for marker in _MARKERS)
    return {int(columns[0]): marker for columns, marker in found if len(columns)}


def flagged_by_name(features: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
    for what, pattern in _NAMES.items():
        yield what, matches(features, pattern)
