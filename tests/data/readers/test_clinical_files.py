"""Clinical tables from Stata, SPSS, Excel and GDC."""

import openpyxl
import pandas as pd
import pyreadstat
import pytest

import harness
from harness.errors import InputError

CODED = pd.DataFrame({"sample": ["A", "B", "C", "D"], "y": [1, 2, 1, 2], "bmi": [20.5, 31.0, 25.0, 99.0]})
LABELS = {"y": {1: "case", 2: "control"}}


@pytest.mark.parametrize("name", ["c.sav", "c.dta"])
def test_labels_and_declared_missing_codes(name, tmp_path):
    path = tmp_path / name
    if name == "c.sav":
        labels = LABELS | {"bmi": {99: "refused"}}
        pyreadstat.write_sav(CODED, str(path), variable_value_labels=labels, missing_ranges={"bmi": [99]})
    else:
        coded = CODED.assign(bmi=[20.5, 31.0, 25.0, "a"])
        pyreadstat.write_dta(coded, str(path), variable_value_labels=LABELS, missing_user_values={"bmi": ["a"]})
    found = harness.inspect(clinical=path).clinical
    assert (found.y.tolist(), found.bmi.tolist()) == (["case", "control"] * 2, ["20.5", "31", "25", None])
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match=name):
        harness.inspect(clinical=path)


def test_a_far_cell_makes_a_workbook_too_large_only_if_it_has_a_value(tmp_path):
    book = openpyxl.Workbook()
    for row in [list(CODED), *CODED.to_numpy().tolist()]:
        book.active.append(row)
    book.active["XFD90000"].font = openpyxl.styles.Font(bold=True)
    book.save(tmp_path / "formatted.xlsx")
    assert len(harness.inspect(clinical=tmp_path / "formatted.xlsx").clinical) == 4
    book.active["XFD90000"] = "stray"
    book.save(tmp_path / "stray.xlsx")
    with pytest.raises(InputError, match="XFD90000, is too large"):
        harness.inspect(clinical=tmp_path / "stray.xlsx")


def test_gdc_patients_get_their_primary_diagnosis(write):
    rows = [["cases.submitter_id", "diagnoses.diagnosis_is_primary_disease", "stage"]]
    rows += [["A", "false", "IV"], ["A", "true", "I"], ["A", "true", "I"], ["B", "'--", "II"], ["C", "false", "III"]]
    path = write("clinical.tsv", rows)
    assert harness.inspect(clinical=path).clinical.stage.tolist() == ["I", "II", "III"]
    assert harness.inspect(clinical=path, keep_flagged=True).clinical.stage.tolist() == [None, "II", "III"]
