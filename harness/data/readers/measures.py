"""Files with several measures for each sample, such as counts beside TPM, or signals beside detection p-values."""

import re
from collections.abc import Sequence
from dataclasses import replace

from harness.data.cells import matches
from harness.data.layout import LayoutFlags
from harness.data.names import is_like
from harness.data.table import Table
from harness.errors import InputError, did_you_mean, listing

# Measures of expression, the most preferred first. Counts lead because they can be normalised from scratch.
_EXPRESSION = (
    "unstranded|((raw|read|expected|est)[._ ]?)?counts?|(num|raw[._ ]?)?reads",
    "((avg|mean)[._ ]?)?(signal|intensity|beta)|g?processedsignal|(beta[._ ])?value|expression",
    "norm(ali[sz]ed)?[._ ]?counts?",
    "tpm(_unstranded)?|scaled_estimate",
    "[fr]pkm(_uq)?(_unstranded)?|[cr]pm|reads_per_million_mirna_mapped|stranded_(first|second)",
)
EXPRESSION = "|".join(_EXPRESSION)
# Measures that only qualify a value.
_QUALIFIER = (
    r"(detection[._ ]?)?p[-._ ]?val(ue)?s?|detection([._ ]?score)?|(abs[._ ]?|detection[._ ]?)?calls?|flags?"
    r"|(bead[._ ]?|array[._ ]?)?(stderr|stdev)|(avg[._ ]?)?n?beads|narrays|(min|max)[._ ]signal"
    r"|transcript_id|giswellabovebg"
)
_ANY = f"{EXPRESSION}|{_QUALIFIER}"
_FORMS = (
    rf"(?P<sample>)(?P<measure>{_QUALIFIER})([._ ]+\d+)?",  # R and pandas number a repeated heading
    r"(?P<sample>.+?)[-._ :(]+(?P<measure>MEASURE)\)?",
    r"(?P<measure>MEASURE)[-._ :]+(?P<sample>.+)",
)
_MOST_MEASURES = 8  # so at least one heading in this many must name a known one
_PLAIN = "value"  # stands for the measure of a column that is headed by its sample alone


def choose_measure(label: str, measures: Sequence[str], wanted: str | None) -> tuple[str, ...]:
    """The measures, with the one to take first: `wanted`, or else the most preferred."""

    def preference(name: str) -> int:
        ranks = (rank for rank, like in enumerate(_EXPRESSION) if is_like(name, f"^({like})$"))
        return next(ranks, len(_EXPRESSION) + is_like(name, f"^({_QUALIFIER})$"))

    if wanted is None or len(measures) == 1:
        return tuple(sorted(measures, key=preference))
    if not any(name.casefold() == wanted.casefold() for name in measures):
        raise InputError(
            f"{label} has no measure {wanted!r} (--measure).",
            f"{did_you_mean(wanted, measures)}It has {listing(measures)}.",
        )
    return tuple(sorted(measures, key=lambda name: (name.casefold() != wanted.casefold(), name != wanted)))


def names_measures(cells: Sequence[str]) -> bool:
    """Whether the line under a header says what each column measures."""
    return len(cells) > 1 and matches(cells[1:], f"^({_ANY})$").mean() > 0.5


def take_measure(table: Table, flags: LayoutFlags, second_header: Sequence[str] = ()) -> Table:
    """The table with one column of values for each sample, headed by the sample's id."""
    header = table.header
    if flags.clinical or flags.genes_in == "columns" or flags.named & table.folded_header:
        return table
    if second_header:
        columns = {at: pair for at, pair in enumerate(zip(header, second_header, strict=False)) if at and all(pair)}
    elif flags.measure or _MOST_MEASURES * matches(header, _ANY).sum() >= len(header):
        columns = _split_headings(header, f"{re.escape(flags.measure)}|{_ANY}" if flags.measure else _ANY)
    else:
        return table
    measures = list(dict.fromkeys(measure for _, measure in columns.values()))
    asked = flags.measure and flags.measure.casefold() in map(str.casefold, measures) and len(columns) > 1
    if not asked and (len(measures) < 2 or len({sample for sample, _ in columns.values()}) == len(columns)):
        return table
    measures = list(choose_measure(table.label, measures, flags.measure))
    # A heading that names no measure may still be a sample's, unless the user asked for a measure.
    taken = {at: sample for at, (sample, measure) in columns.items() if measure == measures[0]}
    others = tuple(at for at in (range(len(header)) if asked else columns) if at not in taken)
    renamed = tuple(taken.get(at, name) for at, name in enumerate(header))
    return replace(table, header=renamed).settled(genes_in="rows", measures=tuple(measures), not_values=others)


def _split_headings(header: Sequence[str], measures: str) -> dict[int, tuple[str, str]]:
    """The sample and measure of each column that has both. A heading without a sample goes with the one before it."""
    forms = [re.compile(form.replace("MEASURE", measures), re.IGNORECASE) for form in _FORMS]
    found = [next(filter(None, (form.fullmatch(name) for form in forms)), None) for name in header]
    columns: dict[int, tuple[str, str]] = {}
    for at, match in enumerate(found):
        if match and (match["sample"] or at > 1):
            before = columns[at - 1][0] if at - 1 in columns else header[at - 1]
            columns[at] = (match["sample"] or before, match["measure"])
    samples = {sample for sample, _ in columns.values()}
    plain = {at: (name, _PLAIN) for at, name in enumerate(header) if name in samples and at not in columns}
    return dict(sorted((plain | columns).items()))
