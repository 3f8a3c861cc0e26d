"""A small model needs only its own genes, and says how it reaches its result."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import harness
from tests.preprocessing.test_defaults import counts

LOCAL = {"runtime": "local", "jobs": 1}


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    expression, clinical = counts(signal=0.7)
    options = {"algorithms": "native/panel", "param": "native/panel:size=6", **LOCAL}
    return harness.train(data=expression, clinical=clinical, output_dir=tmp_path_factory.mktemp("panel"), **options)


def test_a_panel_of_counts_takes_its_own_raw_counts_for_one_patient_at_any_depth(panel):
    (new, truth), genes = counts(1, signal=0.7), panel.features["feature"].tolist()
    whole = panel.predict(new, **LOCAL).predictions
    assert len(genes) == 6 and (whole["predicted"] == truth["Class"].to_numpy()).mean() > 0.75
    assert panel.predict(new[genes], **LOCAL).predictions["prob_a"].tolist() == pytest.approx(whole["prob_a"].tolist())
    assert panel.predict(new[genes][:1], **LOCAL).predictions["prob_a"][0] == pytest.approx(whole["prob_a"][0])
    assert (panel.predict(4 * new[genes], **LOCAL).predictions["prob_a"] - whole["prob_a"]).abs().max() < 1e-9


def test_the_worked_example_is_what_predict_gives(panel):
    text = (panel.folder / "formula.md").read_text()
    header, _, _, *rows = ([cell.strip() for cell in line.split("|")] for line in text.splitlines() if line[:1] == "|")
    example = pd.DataFrame({row[1]: [float(row[header.index("Example x")])] for row in rows}, index=["made-up"])
    [(probability, label)] = re.findall(r"a probability of ([\d.]+) for (\w+)", text)
    predicted = panel.predict(example, **LOCAL).predictions
    assert predicted[f"prob_{label}"][0] == pytest.approx(float(probability), abs=1e-6)


def test_one_patients_page_opens_with_the_result_and_contributions_add_up(panel, tmp_path):
    new = counts(1, signal=0.7)[0][:3]
    predicted = panel.predict(new, output_dir=tmp_path, **LOCAL).predictions
    contributions = pd.read_csv(tmp_path / "contributions.tsv", sep="\t").groupby("sample")["contribution"].sum()
    positive = panel.record["outcome"]["positive"]
    assert np.ptp(logit(predicted[f"prob_{positive}"]).to_numpy() - contributions.to_numpy()) < 1e-6
    page = (tmp_path / "report.html").read_text()
    assert f"the model gives {predicted['predicted'][0]}:" in page and f"the probability of {positive} is" in page
    assert "held out from training" in page


def test_a_model_of_whole_profiles_has_no_calculator_but_writes_the_values_that_its_coefficients_take(tmp_path):
    expression, clinical = counts()
    model = harness.train(data=expression, clinical=clinical, output_dir=tmp_path / "model", **LOCAL)
    assert not (model.folder / "calculator.html").exists()
    predicted = model.predict(counts(1)[0], output_dir=tmp_path / "new", write_normalized=True, report=False, **LOCAL)
    values = pd.read_csv(tmp_path / "new" / "normalized.tsv", sep="\t", index_col=0)
    slopes = model.table("coefficients").set_index("feature")["coefficient"]
    by_hand = expit(slopes["(intercept)"] + values @ slopes[values.columns])
    assert by_hand.tolist() == pytest.approx(
        predicted.predictions[f"prob_{model.record['outcome']['positive']}"].tolist()
    )
