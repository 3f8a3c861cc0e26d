"""The calculator, in a real browser, against `predict`."""

import re

import numpy as np
import pandas as pd
import pytest

import harness
from tests.support import make_data

NAMES = {"g0": "<img src=x onerror=alert(1)>", "g1": '</script>"&', "g2": "a,b"}
LOCAL = {"runtime": "local", "jobs": 1}
PANEL = {"algorithms": "native/panel", "param": "native/panel:size=5"}
SURVIVAL = {"time": "time", "event": "event", "times": "30,90"}


def study(values, classes=("a", "b")):
    expression, clinical = make_data(samples=80, genes=120 if values == "wide counts" else 12, classes=classes)
    if values != "logs":
        expression = (40 * np.exp(expression / 2 + np.linspace(0, 3, expression.shape[1]))).round()
    if values == "intensities":
        expression = expression.where(expression > 30, 0)
    clinical = clinical.assign(site=clinical["site"].replace("north", "<b>north</b>"), bmi=25 + expression["g0"].rank())
    return expression.rename(columns=NAMES), clinical


def paste(page, row, separator="\t"):
    page.locator("textarea").fill(row.to_csv(sep=separator))
    return page.locator("output").inner_text()


@pytest.mark.parametrize(
    ("data", "options", "columns"),
    [
        (study("wide counts"), {**PANEL, "sensitivity": 0.9, "positive": "b"}, ["prob_b"]),
        (study("counts", ("a", "b", "c")), {"normalize": "counts"}, ["prob_a", "prob_b", "prob_c"]),
        (study("wide counts"), {**PANEL, **SURVIVAL}, ["risk_at_30", "risk_at_90", "risk"]),
        (study("intensities"), {"target": "bmi", "normalize": "intensity"}, ["predicted"]),
        (
            study("counts"),
            {"algorithms": "sklearn/logistic_regression", "scale": "standard", "log2": True, "positive": "a"},
            ["prob_a"],
        ),
    ],
    ids=["classes", "three classes", "survival", "number", "scaled"],
)
def test_it_equals_predict(visit, tmp_path, data, options, columns):
    expression, clinical = data
    given = {"data": expression[:70], "clinical": clinical, "covariates": ["age", "site"]}
    model = harness.train(**given, **options, **LOCAL, output_dir=tmp_path)
    new = expression[70:].join(clinical[["age", "site"]]).astype({NAMES["g2"]: float})
    new.iloc[0, [2, -1]] = np.nan
    expected = model.predict(new.iloc[:, :-2], clinical=new.iloc[:, -2:], allow_scale_change=True, **LOCAL).predictions
    page = visit(tmp_path, "calculator.html")
    for row in range(len(new)):
        shown = paste(page, new.iloc[[row]], "\t,"[row % 2])
        exact = [float(number) for number in re.findall(r"-?\d+\.\d{7}", shown)]
        assert exact == pytest.approx(expected.loc[row, columns].tolist(), abs=1e-6)
        if columns != ["predicted"]:
            assert shown.splitlines()[0].endswith(expected.get("risk_group", expected.get("predicted"))[row])
    assert page.locator("img, b").count() == 0
    text = page.locator("body").inner_text()
    assert "research" in text and "70 samples" in text and "95% interval" in text
    assert expression.index[0] not in (tmp_path / "calculator.html").read_text()


def test_it_says_what_is_wrong_with_a_value(visit, tmp_path):
    expression, clinical = study("logs")
    harness.train(data=expression, clinical=clinical, **LOCAL, output_dir=tmp_path)
    page, row = visit(tmp_path, "calculator.html"), expression[:1]
    assert "g5 is outside the range of training" in paste(page, row.assign(g5=900))
    shown = paste(page, row.assign(g5="1,5"))
    assert "not a number" in shown and "Probability" not in shown
    assert "Too much" in paste(page, row[["g7"]])
    page.get_by_label(NAMES["g0"]).fill("x")
    assert f'{NAMES["g0"]}: "x" is not a number' in page.locator("output").inner_text()


def test_a_gene_that_two_assays_measure_is_taken_from_the_right_one(visit, tmp_path):
    expression, clinical = make_data(samples=80, genes=12, signal=2)
    assays = {"rna": expression, "protein": make_data(samples=80, genes=12, signal=0, seed=1)[0]}
    model = harness.train(
        data=assays,
        clinical=clinical,
        algorithms="native/panel",
        param="native/panel:size=2",
        **LOCAL,
        output_dir=tmp_path,
    )
    assert "(in rna)" in (tmp_path / "formula.md").read_text()
    page, rows = visit(tmp_path, "calculator.html"), [table[:1] for table in assays.values()]
    assert "in rna, " in page.locator("#inputs").inner_text()
    shown = paste(page, pd.concat(rows, axis="columns"))
    assert "No result" in shown and "takes the one of rna" in shown
    named = pd.concat([row.add_prefix(f"{assay}:") for assay, row in zip(assays, rows, strict=True)], axis="columns")
    expected = model.predict(assays, **LOCAL).predictions.iloc[0]
    assert f"{expected['prob_' + model.details.outcome['positive']]:.7f}" in paste(page, named)
