"""The one place where rows of different files are paired by sample id."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from harness.data.ids import PATIENT_LENGTH, Match, barcode, match_ids, r_name
from harness.data.matrix import Matrix
from harness.data.names import ANY_ID, PATIENT_ID, is_like
from harness.data.read_log import ReadLog, counted
from harness.data.sheet import Sheet
from harness.errors import InputError, listing

_ID_REMEDY = "Make the ids the same in both files, or say where they are with --id-column and --genes-in."
_STRAY_IDS = 3  # each column of a transposed table holds its own ids, which must not pass for a match
_MOSTLY_SAMPLES = 0.9  # the share of sample barcodes that makes a column one of samples, not patients


@dataclass(frozen=True, eq=False)
class Joined:
    sheet: Sheet
    rows: Sequence[Sequence[int]]  # for each sample, its rows of the sheet


class _Key(NamedTuple):
    """A column by which a sheet could be joined, and how its ids match the samples'."""

    sheet: Sheet
    column: int
    match: Match


def in_order(sheet: Sheet, offset: int, total: int) -> Joined:
    """A sheet with one row for each of the samples from `offset` on."""
    return Joined(
        sheet, [[sample - offset] if 0 <= sample - offset < len(sheet.cells) else [] for sample in range(total)]
    )


def join_matrices(matrices: Sequence[Matrix], log: ReadLog) -> list[np.ndarray]:
    """For each matrix, the positions of the samples that all of them have."""
    first = matrices[0]
    found = [{name: column for column, name in enumerate(first.samples)}]
    left_out: set[str] = set()
    for other in matrices[1:]:
        require_ids(first)
        require_ids(other)
        match = match_ids(first.samples, other.samples)
        if not match.keys:
            raise InputError(
                _mismatch(first.label, first.samples, other.label, other.samples),
                f"{_ID_REMEDY} To stack files of different samples, use --cohort NAME=FILE.",
            )
        claims = defaultdict(list)
        for name, keys in match.keys.items():
            for key in keys:
                claims[key].append(name)
        match.unclear.update({name: keys for name, keys in match.keys.items() if len(keys) > 1})
        match.unclear.update({name: [key] for key, names in claims.items() if len(names) > 1 for name in names})
        _report(match, other.label, log)
        position = {name: column for column, name in enumerate(other.samples)}
        found.append({name: position[keys[0]] for name, keys in match.keys.items()})
        _leave_out(set(first.samples) - set(match.keys), other.label, left_out, log)
        _leave_out(set(other.samples) - set(claims), first.label, left_out, log)
    shared = [name for name in first.samples if all(name in positions for positions in found)]
    if not shared:
        raise InputError(f"No sample is in all of {listing(matrix.label for matrix in matrices)}.", _ID_REMEDY)
    return [np.array([positions[name] for name in shared]) for positions in found]


def _leave_out(samples: set[str], lacking: str, already: set[str], log: ReadLog) -> None:
    """A sample that several files lack is counted once, so that the counts add up."""
    log.leave_out("samples", f"{lacking} lacks the id", samples - already)
    already |= samples


def require_ids(matrix: Matrix) -> None:
    if matrix.numbered:
        raise InputError(
            f"{matrix.label} has no sample ids, so it cannot be joined to another table.",
            "Name its column of ids with --id-column, or add a column 'sample'; samples are never paired by position.",
        )


def join_sheets(
    label: str, samples: tuple[str, ...], sheets: Sequence[Sheet], joined: list[Joined], log: ReadLog
) -> dict[str, str]:
    """Add the sheets to `joined`. Returns the original spelling of ids that R or a path had changed."""
    spelling: dict[str, str] = {}
    for sheet, column, match in sorted((_best_key(sheet, samples) for sheet in sheets), key=_joining_order):
        ids: Sequence[str] = samples
        for shared in [column] if match.keys else sheet.id_columns:
            through = _linking_ids(sheet.names[shared], joined, len(samples), any_patients=not match.keys)
            linked = match_ids(through, sheet.cells[:, shared])
            # Patients and samples may both be numbered 1, 2, 3: a column of the same name then decides.
            differs = any(link not in ("", name) for name, link in zip(samples, through, strict=True))
            if linked.keys and (not match.keys or (differs and not match.loosely)):
                ids, column, match = through, shared, linked
                log.notice(f"{sheet.label} was joined through the column {sheet.names[column]!r}.")
                break
        if not match.keys and not match.unclear:
            raise InputError(
                _mismatch(label, samples, sheet.label, sheet.cells[:, column]),
                f"{_ID_REMEDY} If a sample has several columns, choose with --measure; "
                "if it has its own file, add the sample sheet with --clinical.",
            )
        _report(match, sheet.label, log)
        rows = defaultdict(list)
        for row, key in enumerate(sheet.cells[:, column]):
            rows[key].append(row)
        joined.append(Joined(sheet, [[row for key in match.keys.get(name, ()) for row in rows[key]] for name in ids]))
        if unused := set(rows) - {key for keys in match.keys.values() for key in keys} - {""}:
            log.notice(f"{sheet.label} has {counted(len(unused), 'id')} without data ({listing(sorted(unused), 3)}).")
        log.layouts.get(sheet.label, {}).setdefault("--id-column", sheet.names[column] or "(the first)")
        if ids is samples:
            if column > 0 and sheet.names[0]:
                log.notice(f"The sample ids were found in the column {sheet.names[column]!r} of {sheet.label}.")
            for how, names in match.loosely.items():
                for name in names:
                    original = match.keys[name][0]
                    if name == r_name(original) or ("folders" in how and len(original) < len(name)):
                        spelling.setdefault(name, original)
    return spelling if len({spelling.get(name, name) for name in samples}) == len(samples) else {}


def _joining_order(key: _Key) -> tuple[bool, bool, int]:
    """A table of patients is reached through a table of samples, so the closest matches go first."""
    return not key.match.keys, is_like(key.sheet.names[key.column], "patient|subject"), -key.match.exact


def _best_key(sheet: Sheet, samples: tuple[str, ...]) -> _Key:
    """The sheet, turned if its samples are columns, with its column of sample ids and how they match."""

    def fitness(key: _Key) -> tuple[bool, int, int]:
        # A sample must not get the row of its patient's other sample while the sheet has ids of samples.
        codes = [barcode(cell) or "" for cell in sheet.cells[:, key.column]] if key.match.keys else []
        by_sample = sum(len(code) > PATIENT_LENGTH for code in codes) > _MOSTLY_SAMPLES * len(sheet.cells)
        return by_sample, len(key.match.keys), key.match.exact

    def best_of(table: Sheet) -> _Key:
        keys = [_Key(table, column, match_ids(samples, table.cells[:, column])) for column in table.id_columns]
        return max(keys, key=fitness, default=_Key(table, 0, Match({}, {}, {})))

    best = best_of(sheet)
    if len(best.match.keys) > _STRAY_IDS or sheet.layout.id_column is not None:
        return best
    return max(best, best_of(sheet.flipped()), key=lambda key: len(key.match.keys))


def _linking_ids(name: str, joined: Sequence[Joined], count: int, any_patients: bool) -> list[str]:
    """For each sample, its value in a joined id column of that name, or else in any column of patients."""
    ids = [""] * count
    if not is_like(name, ANY_ID) or name.casefold() in ("id", "name"):
        return ids
    columns = [(table, column, heading) for table in joined for column, heading in enumerate(table.sheet.names)]
    alike = [(table, column) for table, column, heading in columns if heading.casefold() == name.casefold()]
    if not alike and any_patients and is_like(name, PATIENT_ID):
        alike = [(table, column) for table, column, heading in columns if is_like(heading, PATIENT_ID)]
    for table, column in alike:
        for sample, rows in enumerate(table.rows):
            if len(values := {table.sheet.cells[row, column] for row in rows}) == 1:
                ids[sample] = ids[sample] or values.pop()
    return ids


def _report(match: Match, label: str, log: ReadLog) -> None:
    if match.unclear:
        name = min(match.unclear)
        raise InputError(
            f"The sample id {name!r} does not match one to one in {label}, which has {listing(match.unclear[name])}.",
            _ID_REMEDY,
        )
    for how, names in match.loosely.items():
        example = f"{names[0]!r} is {match.keys[names[0]][0]!r}"
        log.notice(f"In {label}, {counted(len(names), 'sample id')} matched {how} ({example}).")


def _mismatch(label: str, ids: Sequence[str], other: str, other_ids: Sequence[str] | np.ndarray) -> str:
    return (
        f"The sample ids do not match: {label} has {listing(sorted(set(ids)), 4)}, "
        f"but {other} has {listing(sorted(set(other_ids)), 4)}."
    )
