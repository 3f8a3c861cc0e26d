"""Codes for missing values are refused until --missing names them, and real values that look like them are not."""

import numpy as np
import pandas as pd
import pytest

import harness
from harness.data.missing import suspected_code
from harness.errors import InputError
from harness.progress import Progress

RNG = np.random.default_rng(0)
IDS = pd.Index([str(number) for number in range(970, 1000)], name="sample")
GENES = pd.DataFrame(RNG.normal(8, 1, (30, 6)).round(2), IDS, [f"G{at}" for at in range(6)])
CLINICAL = pd.DataFrame({"bmi": RNG.normal(25, 3, 30).round(1), "y": [0, 1] * 15}, IDS)


@pytest.mark.parametrize(
    ("measured", "odd", "code"),
    [
        (range(18, 40), [-999], -999),
        (range(-5, 5), [-99, -9999], -9999),
        (range(20, 90), [999, 998], 999),
        ([0, 1, 2] * 9, [99], 99),
        ([1, 2] * 9, [-9, -9], -9),
        ([], [-999], -999),
        (range(-3000, 9000, 70), [-999], None),  # average differences of an old microarray
        (range(-600, 9000, 70), [-999], None),
        (range(900), [999], None),  # counts, or days
        (range(40, 90), [99], None),  # ages
        ([], [99], None),
        (range(-60, 50), [-99], None),  # percent change of a tumour
        (range(-1, 9), [-9], None),  # change in weight
        (range(-30_000, -12_000, 500), [-9999], None),  # GDC's days to birth
    ],
)
def test_only_a_code_far_from_all_else_is_suspected(measured, odd, code):
    assert suspected_code(np.array([*measured, *odd, np.nan], float)) == code


@pytest.mark.parametrize("flags", [{"target": "bmi"}, {"target": "y", "covariates": "bmi"}])
def test_a_code_in_a_clinical_column(flags):
    coded, blank = (CLINICAL.assign(bmi=[value, *CLINICAL.bmi[1:]]) for value in (-999, np.nan))
    with pytest.raises(InputError, match=r"'970' has '-999' in column 'bmi'.*\n.*--missing -999"):
        harness.inspect(data=GENES, clinical=coded, **flags)
    found, expected = (harness.inspect(data=GENES, clinical=table, missing=-999, **flags) for table in (coded, blank))
    pd.testing.assert_frame_equal(found.clinical, expected.clinical)
    assert harness.inspect(data=GENES, clinical=coded, missing="none", **flags).clinical.bmi.iloc[0] == "-999"


def test_a_code_is_no_class():
    with pytest.raises(InputError, match="--missing y=99"):
        harness.inspect(data=GENES, clinical=CLINICAL.assign(y=[99, 99, *CLINICAL.y[2:]]), target="y")


@pytest.mark.parametrize("code", ["-999.0", "999", "BLQ"])
def test_a_code_in_a_matrix(code, write):
    path = write("x.csv", GENES.astype(str).assign(G1=[code, *GENES.G1[1:]]).to_csv())
    with pytest.raises(InputError, match=r"line 2, in column 'G1'.*\n.*--missing"):
        harness.inspect(data=path)
    found = harness.inspect(data=path, missing=code.removesuffix(".0").lower()).expression
    pd.testing.assert_frame_equal(found, GENES.assign(G1=[np.nan, *GENES.G1[1:]]))  # the sample 999 keeps its id


def test_a_code_can_be_for_one_column_or_assay(write):
    data = write("x.csv", GENES.assign(G1=[99, 0, *GENES.G1[2:]]).to_csv())
    clinical = CLINICAL.assign(bmi=[99, *CLINICAL.bmi[1:]], age=99)

    def gaps(*missing):
        found = harness.inspect(data=data, clinical=clinical, missing=[*missing, "none"])
        return [name for name, column in found.expression.join(found.clinical).items() if column.isna().any()]

    assert (gaps("bmi=99"), gaps("x=99"), gaps("99")) == (["bmi"], ["G1"], ["G1", "bmi", "age"])
    assert gaps("0") == ["G1"], "in a clinical column, 0 is a value"
    with pytest.raises(InputError, match="Did you mean 'bmi'"):
        gaps("bmj=99")


def test_a_model_remembers_its_codes(tmp_path, write):
    coded = GENES.assign(G1=[-999, *GENES.G1[1:]], G2=[40, *GENES.G2[1:]])
    flags = {
        "clinical": CLINICAL,
        "target": "y",
        "algorithms": "sklearn/logistic_regression",
        "runtime": "local",
        "jobs": 1,
    }
    model = tmp_path / "model"
    harness.train(data=write("ct.csv", coded.to_csv()), missing=[-999, "ct=40"], output_dir=model, **flags)
    notices = []
    progress = Progress()
    progress.notice = notices.append
    harness.predict(model, data=tmp_path / "ct.csv", runtime="local", progress=progress)
    assert sum("taken as missing in 1 cell" in notice for notice in notices) == 2
    with pytest.raises(InputError, match="--data ct=FILE"):
        harness.predict(model, data=write("new.csv", coded.to_csv()), runtime="local")
