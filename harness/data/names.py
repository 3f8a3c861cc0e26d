"""What the names of rows and columns say about them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import translate

import numpy as np

from harness.data.cells import matches

UNNAMED = r"^(|x|v1|\.\.\.1|unnamed: 0|index|row|row[._ ]?names?|#|no\.|s\.?no\.?)$"
SAMPLE_ID = r"^#?(.*[._ ])?((sample|specimen|aliquot|array)s?[._ ]?(id|name|barcode)?|geo_accession)$"
PATIENT_ID = r"^#?(.*[._ ])?(patient|subject|case|donor|participant|individual|submitter)[._ ]?(id|barcode)?$"
PERSON_ID = f"{SAMPLE_ID}|{PATIENT_ID}"
ANY_ID = rf"{PERSON_ID}|^#?(id|name|barcode|instance|accession)$|[._ ]id$"
GENE_SYMBOL = r"^(gene|hugo|hgnc)?[._ ]?(symbol|name)s?$"
PROTEIN_ID = r"^(majority[._ ]|pg\.)?protein[._ ]?(id|group|accession)s?$"
GENE_ID = (
    r"^#?((gene|probe|probe[._ ]?set|feature|transcript|ensembl|hugo|entrez)s?([._ ]?(id|name|symbol).*)?|id_ref)$"
    rf"|{PROTEIN_ID}"
)
# The headings of a long table's columns of samples and of features.
LONG_SAMPLE = rf"{SAMPLE_ID}|^run$"
LONG_FEATURE = (
    rf"{GENE_ID}|^(gene|hugo|hgnc)?[._ ]?symbol$|^(assay|olink|uniprot|analyte|(bio)?marker|protein|peptide|metabolite"
    r"|compound|lipid|mirna|cpg|otu|asv|taxon|taxa)([._ ]?(id|name))?$|^(target|detector)[._ ]?(id|name)$"
)
GENE_ANNOTATION = (
    rf"{GENE_ID}|{GENE_SYMBOL}|^(entrez|ensembl).*id$|^(gene[._ ]?)?(chr|chrom|chromosome|start|end|stop|strand|length"
    r"|width|description|biotype|type|locus[._ ]?id|cytoband|gc|gweight|eff(ective)?[._ ]?length)$"
    r"|^(n(\.proteotypic)?\.sequences|proteotypic|precursor\.charge)$"  # DIA-NN's
)
# Mutations and Affymetrix probes are features, even as `TP53_mutation_status` or `DEAD_at`.
MOLECULAR = r"(^|[-._ ])mut(ations?|ated|ant)?($|[-._ ])|_at$"
# Rows that HTSeq, STAR and spreadsheets add to the genes.
TALLY = (
    r"^(__[a-z_]+|no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique"
    r"|n_(unmapped|multimapping|nofeature|ambiguous)|(grand )?totals?|sum|mean|average)$"
)
# Rows that Olink's wide sheets add to the samples.
ASSAY_LIMIT = r"^((max|plate) ?)?(lod|[lu]loq|lql|lowest quantifiable level|missing data freq\.?)$"

_CLINICAL_WORD = (
    "(age|sex|gender|race|stage|grade|batch|site|cohort|group|class|label|target|outcome|response|responder|subtype"
    "|diagnosis|status|vital|event|censor|censored|dead|death|died|alive|relapse|recurrence|progression|metastasis"
    "|survival|surv|time|futime|fustat|follow|followup|days?|months?|years?|os|rfs|dfs|pfs|pfi|dfi|dss|dmfs|tdm"
    "|treatment|purity|size|weight|bmi|patient|subject)"
)
_FILLER = "(to|at|of|last|up|overall|free|disease|tumou?r|id|efs)"  # EFS alone is a gene
_ONLY_CLINICAL = rf"^({_FILLER}[._ ]?)*{_CLINICAL_WORD}([._ ]?({_CLINICAL_WORD}|{_FILLER}))*$"
_PARTLY_CLINICAL = rf"^([a-z0-9]*[-._ (]+){{0,3}}{_CLINICAL_WORD}([-._ ()]+[a-z0-9]*){{0,3}}$"


def is_like(name: str, pattern: str) -> bool:
    return re.search(pattern, name, re.IGNORECASE) is not None


def id_rank(name: str) -> int:
    """Lower for a heading that is likelier to be that of the sample ids."""
    return next((rank for rank, like in enumerate((SAMPLE_ID, "^(id)?$", PATIENT_ID)) if is_like(name, like)), 3)


def position_of(wanted: Iterable[str], names: Sequence[str]) -> int | None:
    return next((names.index(name) for name in wanted if name in names), None)


def globbed(names: Sequence[str], globs: Sequence[str]) -> np.ndarray:
    """Which names match a glob such as `CN*`, or are the glob itself, as `size [cm]` is."""
    if not globs:
        return np.zeros(len(names), bool)
    pattern = re.compile("|".join(f"{re.escape(glob)}$|{translate(glob)}" for glob in globs))
    return np.array([pattern.match(name) is not None for name in names], bool)


def split_comparison(key: str) -> tuple[str, str]:
    """A key of --keep as its column and its sign, which may be empty."""
    name = re.sub(r"\s*([<>]=?|!=)$", "", key)
    return name, key[len(name) :].strip()


def sound_clinical(names: Sequence[str], loosely: bool) -> np.ndarray:
    """Which names are made of clinical words (`os_time`) or, `loosely`, have one among their few words (`t.tdm`)."""
    return matches(names, f"{_ONLY_CLINICAL}|{_PARTLY_CLINICAL}" if loosely else _ONLY_CLINICAL)


def repeated(names: Sequence[str]) -> list[str]:
    return sorted(name for name, count in Counter(names).items() if count > 1)


def make_unique(names: Sequence[str]) -> list[str]:
    """The second `TP53` becomes `TP53#2`, and blank names `unnamed#1` and on."""
    taken = set(names)
    if len(taken) == len(names) and "" not in taken:
        return list(names)
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        if seen[name] > 1 or not name:
            while (numbered := f"{name or 'unnamed'}#{seen[name]}") in taken:
                seen[name] += 1
            taken.add(numbered)
            name = numbered
        unique.append(name)
    return unique
