"""The clinical tables of the Genomic Data Commons."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from harness.data.cells import matches, number_text, parse_cells, strings
from harness.data.names import position_of
from harness.data.read_log import ReadLog, counted
from harness.data.sheet import Sheet

_PATIENT = ("cases.submitter_id", "case_submitter_id", "cases.case_id", "case_id")
_VISIT = ("follow_ups.days_to_follow_up", "days_to_follow_up")
_CONTACT = (*_VISIT, "diagnoses.days_to_last_follow_up", "days_to_last_follow_up")
_IS_PRIMARY = ("diagnoses.diagnosis_is_primary_disease", "diagnosis_is_primary_disease")


def with_primary_diagnosis(sheet: Sheet, log: ReadLog) -> Sheet:
    """clinical.tsv also has rows for a patient's earlier cancers and recurrences, with their own age and stage."""
    primary, patient = position_of(_IS_PRIMARY, sheet.names), position_of(_PATIENT, sheet.names)
    if primary is None or patient is None:
        return sheet
    is_primary, patients = matches(sheet.cells[:, primary], "^true$"), pd.Series(sheet.cells[:, patient])
    is_other = ~is_primary & patients.isin(patients[is_primary]).to_numpy()
    if is_other.any():
        log.notice(
            f"In {sheet.label}, the primary diagnosis was taken for {counted(patients[is_other].nunique(), 'patient')} "
            "with several; --keep-flagged keeps the rows of the others."
        )
    return replace(sheet, cells=sheet.cells[~is_other])


def with_latest_contact(sheets: list[Sheet], log: ReadLog) -> list[Sheet]:
    """GDC keeps a row for each visit in follow_up.tsv. Every column of follow-up gets its patient's latest day."""
    visits = [sheet for sheet in sheets if position_of(_VISIT, sheet.names) is not None]
    if not visits or (key := position_of(_PATIENT, visits[0].names)) is None:
        return sheets
    patient = visits[0].names[key]
    latest: dict[str, float] = {}
    for sheet in sheets:
        for column in _contact_columns(sheet, patient):
            days, _ = parse_cells(strings(sheet.cells[:, column]))
            for name, day in zip(sheet.cells[:, sheet.names.index(patient)], days.tolist(), strict=True):
                latest[name] = float(np.fmax(day, latest.get(name, np.nan)))
    log.notice(f"The days to follow-up are each patient's latest contact, counting the visits in {visits[0].label}.")

    def filled(sheet: Sheet) -> Sheet:
        cells = sheet.cells.copy()
        for column in _contact_columns(sheet, patient):
            cells[:, column] = [number_text(latest[name]) for name in cells[:, sheet.names.index(patient)]]
        return replace(sheet, cells=cells)

    return list(map(filled, sheets))


def _contact_columns(sheet: Sheet, patient: str) -> Sequence[int]:
    return [column for column, name in enumerate(sheet.names) if name in _CONTACT and patient in sheet.names]
