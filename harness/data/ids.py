"""Matching the sample ids of two files."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from harness.data.names import UNNAMED, is_like

_BARCODE = re.compile(r"TCGA[-._]\w\w[-._][A-Z0-9]{4}(?:[-._]\d\d[A-Z]?(?:[-._][A-Z0-9]+)*)?", re.IGNORECASE)
_FILE_ENDING = re.compile(
    r"([._]?Aligned.*|([._](sorted|sort|dedup|markdup))*)\.(bam|sam|cram|cel|fastq|fq|txt|counts?|rcc)(\.gz)?$"
    r"|(\.(d|raw|mzml|mzxml|wiff2?|dia|htrms))+[/\\]?$"  # the runs of a mass spectrometer
    r"|[._](counts?|tpm|[fr]pkm)$",
    re.IGNORECASE,
)
_ABSOLUTE_PATH = re.compile(r"([a-z]:)?[/\\]", re.IGNORECASE)
_MEASURE_FIRST = re.compile(r"^(lfq[._ ])?intensity[._ ]|^ibaq[._ ]", re.IGNORECASE)  # MaxQuant's headings
PATIENT_LENGTH = len("TCGA-00-0000")


def barcode(name: str) -> str | None:
    """A TCGA barcode in its standard spelling."""
    return name.upper().replace(".", "-").replace("_", "-") if _BARCODE.fullmatch(name) else None


def tcga_patient(name: str) -> str:
    code = barcode(name)
    return code[:PATIENT_LENGTH] if code else name


def r_name(name: str) -> str:
    """What R's `make.names` makes of a name."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


# Each task of a study matches the same ids again.
_remembered = lru_cache(maxsize=20_000)


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


@_remembered
def _fold_r(name: str) -> str:
    return r_name(_fold(name)).casefold()


@_remembered
def _fold_zeros(name: str) -> str:
    return re.sub(r"^x0+(?=\d+$)", "x", _fold_r(name))


@_remembered
def _fold_path(name: str) -> str:
    stem = _FILE_ENDING.sub("", name)
    is_path = stem != name or _ABSOLUTE_PATH.match(name)  # an id such as 12/345 is none
    return _fold_zeros(_MEASURE_FIRST.sub("", re.split(r"[/\\]", stem)[-1] if is_path else name))


_FOLDS: dict[str, Callable[[str], str]] = {
    "ignoring letter case": _fold,
    "allowing for R's renaming": _fold_r,
    "ignoring leading zeros": _fold_zeros,
    "ignoring folders and file endings": _fold_path,
}


@dataclass(frozen=True)
class Match:
    keys: dict[str, list[str]]  # id -> the other file's ids for it; several only where those are longer barcodes
    loosely: dict[str, list[str]]  # how -> the ids that were matched in that way
    unclear: dict[str, list[str]]  # id -> the other file's ids that it resembles, though not one to one

    @property
    def exact(self) -> int:
        return len(self.keys) - sum(map(len, self.loosely.values()))


def match_ids(ids: Iterable[str], others: Iterable[str]) -> Match:
    """Pair equal ids, then the rest by each of `_FOLDS` in turn, and last TCGA barcodes of other lengths."""
    wanted, offered = set(ids) - {""}, set(others) - {""}
    match = Match({name: [name] for name in wanted & offered}, {}, {})
    unmatched, unclaimed = sorted(wanted - offered), sorted(offered - wanted)
    for how, fold in _FOLDS.items():
        if not unmatched or not unclaimed:
            break
        candidates = _by_key(unclaimed, fold)
        for key, names in _by_key(unmatched, fold).items():
            if len(names) == 1 and len(candidates.get(key, ())) == 1:
                match.keys[names[0]] = candidates.pop(key)
                match.loosely.setdefault(how, []).append(names[0])
            elif key in candidates:
                match.unclear.update(dict.fromkeys(names, candidates[key]))
        unmatched = [name for name in unmatched if name not in match.keys]
        unclaimed = [name for names in candidates.values() for name in names]
    if codes := {name: code for name in unmatched if (code := barcode(name))}:
        by_patient = _by_key(sorted(filter(barcode, offered)), tcga_patient)
        for name, code in codes.items():
            known = {other: barcode(other) or "" for other in by_patient.get(code[:PATIENT_LENGTH], ())}
            longer = [other for other in known if known[other].startswith(code)]
            shorter = sorted((other for other in known if code.startswith(known[other])), key=len)
            if longer or shorter:
                match.keys[name] = longer or shorter[-1:]
                match.loosely.setdefault("as TCGA barcodes of another length", []).append(name)
                match.unclear.pop(name, None)
    return match


def _by_key(names: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for name in names:
        grouped[key(name)].append(name)
    return grouped


def rough_keys(names: Iterable[str]) -> set[str]:
    """Keys that are equal for any two ids that `match_ids` could pair."""
    return {_fold_path(tcga_patient(name)) for name in names}


def is_row_numbers(name: str, cells: Sequence[str], has_named_ids: bool) -> bool:
    """Whether a column holds the row numbers that R and pandas write. Beside real ids, they may have gaps."""
    plain = is_like(name, UNNAMED) and all(re.fullmatch(r"0|[1-9]\d{0,8}", cell) for cell in cells)
    return plain and (has_named_ids or counts_up(cells))


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2 and so on, or 1, 2, 3."""
    return any(
        all(cell.isdecimal() and int(cell) == number for number, cell in enumerate(cells, first)) for first in (0, 1)
    )
