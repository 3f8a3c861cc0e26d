"""Files with several measures for each sample, such as counts beside TPM, or signals beside detection p-values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from harness.data.cells import matches
from harness.data.layout import LayoutFlags
from harness.data.names import GENE_ID, PROTEIN_ID, is_like
from harness.data.table import Table
from harness.errors import InputError, did_you_mean, listing

# Patterns for the names of measures. In each list, the most preferred come first.
# Those of Olink, MaxQuant, FragPipe, DIA-NN, Spectronaut and Proteome Discoverer. Normalised ones lead.
_PROTEIN = (
    "npx",
    r"(max)?lfq[._ ]intensity|pg\.maxlfq|abundances?[._ ]+\(normalized\)",
    r"reporter[._ ]intensity[._ ]corrected|pg\.normalised",
    r"reporter[._ ]intensity|pg\.quantity",
)
_RAW_PROTEIN = ("intensity|abundance", "ibaq")  # outside a table of proteins, the first two can mean anything
# Counts lead because they can be normalised from scratch.
_EXPRESSION = (
    "unstranded|((raw|read|expected|est)[._ ]?)?counts?|(num|raw[._ ]?)?reads",
    "((avg|mean)[._ ]?)?(signal|intensity|beta)|g?processedsignal|(beta[._ ])?value|expression",
    "norm(ali[sz]ed)?[._ ]?counts?",
    "tpm(_unstranded)?|scaled_estimate",
    "[fr]pkm(_uq)?(_unstranded)?|[cr]pm|reads_per_million_mirna_mapped|stranded_(first|second)",
)
EXPRESSION = "|".join(_EXPRESSION)
_OTHER = ("(rel(ative)?[._ ]?)?abundance|ibaq|c[tq]|concentration|quantified[._ ]?value|(peak[._ ])?area|rfu|expr",)
_PREFERRED = (*_PROTEIN, *_EXPRESSION, *_OTHER)
# Measures that only qualify a value.
_QUALIFIER = (
    r"(detection[._ ]?)?p[-._ ]?val(ue)?s?|detection([._ ]?score)?|(abs[._ ]?|detection[._ ]?)?calls?|flags?"
    r"|(bead[._ ]?|array[._ ]?)?(stderr|stdev)|(avg[._ ]?)?n?beads|narrays|(min|max)[._ ]signal"
    r"|transcript_id|giswellabovebg"
)
_ANY = f"{EXPRESSION}|{_QUALIFIER}"
_FORMS = (
    rf"(?P<sample>)(?P<measure>{_QUALIFIER})([._ ]+\d+)?",  # R and pandas number a repeated heading
    r"(\[\d+\] )?(?P<sample>.+?)[-._ :(]+(?P<measure>MEASURE)\)?",  # Spectronaut numbers its runs
    r"(?P<measure>MEASURE)[-._ :]+(?P<sample>.+)",
)
# What the tools of proteomics add to a measure's name, to head a column that is no sample's.
_NO_SAMPLE = r"^(combined|total|average|mean|median|sum|peptides|[lmh])$|^count[._ ]|[._ ](unique|total|razor)$"
_MOST_MEASURES = 8  # so at least one heading in this many must name a known one
_PLAIN = "value"  # stands for the measure of a column that is headed by its sample alone
# Matrices whose headings are bare sample ids, but whose tool shows in their file's name or first lines.
_SOURCES = {
    r"\.merged\.(gene|transcript)_counts": "counts",  # nf-core/rnaseq
    r"\.merged\.(gene|transcript)_tpm": "TPM",
    r"\n# Program:featureCounts|\nGeneid\tChr\tStart\t": "counts",
    r"\nProtein\.Group[\t,;]": "MaxLFQ intensity",  # DIA-NN
    r"\nNPX data\b": "NPX",  # Olink's wide sheet
    r"\n\W?Code[._ ]?Class\W": "count",  # NanoString
}


def is_measure(name: str) -> bool:
    return is_like(name, f"^({'|'.join(_PREFERRED)})$")


def is_qualifier(name: str) -> bool:
    return is_like(name, f"^({_QUALIFIER})$")


def source_measure(label: str, first_lines: Iterable[str]) -> tuple[str, ...]:
    """The measure that a tool's matrix always holds, if the tool is known."""
    text = "\n".join([label, *(line[:100] for line in first_lines)])
    return tuple(measure for pattern, measure in _SOURCES.items() if is_like(text, pattern))[:1]


def choose_measure(label: str, measures: Sequence[str], wanted: str | None) -> tuple[str, ...]:
    """The measures, with the one to take first: `wanted`, or else the most preferred."""

    def preference(name: str) -> int:
        ranks = (rank for rank, like in enumerate(_PREFERRED) if is_like(name, f"^({like})$"))
        return next(ranks, len(_PREFERRED) + 1 if is_qualifier(name) else len(_PREFERRED))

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
    asked = [re.escape(flags.measure)] if flags.measure else []
    if not second_header and (columns := _protein_columns(header, asked)):
        # Such a table has dozens of other columns of numbers, about its proteins.
        return _with_measure(table, columns, flags.measure, others_are_samples=False)
    if second_header:
        columns = {
            column: pair for column, pair in enumerate(zip(header, second_header, strict=False)) if column and all(pair)
        }
    elif asked or _MOST_MEASURES * matches(header, _ANY).sum() >= len(header):
        columns = _split_headings(header, "|".join([*asked, _ANY]))
    else:
        return table
    measures = {measure for _, measure in columns.values()}
    if (flags.measure or "").casefold() in map(str.casefold, measures) and len(columns) > 1:
        return _with_measure(table, columns, flags.measure, others_are_samples=False)
    if len(measures) > 1 and len({sample for sample, _ in columns.values()}) < len(columns):
        return _with_measure(table, columns, flags.measure, others_are_samples=True)
    # 'CD4_count' can be a feature, so one measure is believed only where the rows are known to be genes.
    if len(measures) == 1 and 2 * len(columns) >= len(header) and (second_header or is_like(header[0], GENE_ID)):
        return table.settled(measures=tuple(measures))
    return table


def _with_measure(
    table: Table, columns: dict[int, tuple[str, str]], wanted: str | None, others_are_samples: bool
) -> Table:
    """`others_are_samples` says whether a heading that names no measure may still be a sample's."""
    measures = choose_measure(table.label, list(dict.fromkeys(measure for _, measure in columns.values())), wanted)
    taken = {column: sample for column, (sample, measure) in columns.items() if measure == measures[0]}
    others = tuple(
        column for column in (columns if others_are_samples else range(len(table.header))) if column not in taken
    )
    renamed = tuple(taken.get(column, name) for column, name in enumerate(table.header))
    return replace(table, header=renamed).settled(genes_in="rows", measures=measures, not_values=others)


def _protein_columns(header: Sequence[str], asked: Sequence[str]) -> dict[int, tuple[str, str]]:
    """The sample and measure of each column, if the table is one of proteins or peptides and its headings name them."""
    has_proteins = matches(header, f"{PROTEIN_ID}|^proteins$").any()
    if not has_proteins and not matches(header, "|".join(_PROTEIN[1:])).any():
        return {}
    columns = _split_headings(header, "|".join([*_PROTEIN[1:], *_RAW_PROTEIN, *asked]))
    return {
        column: (sample, measure)
        for column, (sample, measure) in columns.items()
        if measure != _PLAIN and not is_qualifier(measure) and not is_like(sample, _NO_SAMPLE)
    }


def _split_headings(header: Sequence[str], measures: str) -> dict[int, tuple[str, str]]:
    """The sample and measure of each column that has both. A heading without a sample goes with the one before it."""
    forms = [re.compile(form.replace("MEASURE", measures), re.IGNORECASE) for form in _FORMS]
    found = [next(filter(None, (form.fullmatch(name) for form in forms)), None) for name in header]
    columns: dict[int, tuple[str, str]] = {}
    for column, match in enumerate(found):
        if match and (match["sample"] or column > 1):
            before = columns[column - 1][0] if column - 1 in columns else header[column - 1]
            columns[column] = (match["sample"] or before, match["measure"])
    samples = {sample for sample, _ in columns.values()}
    plain = {column: (name, _PLAIN) for column, name in enumerate(header) if name in samples and column not in columns}
    return dict(sorted((plain | columns).items()))
