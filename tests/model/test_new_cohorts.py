"""A saved model meets patients who are, or are not, like those that trained it."""

import json

import numpy as np
import pandas as pd
import pytest

import harness
from tests.support import Notes

GENES = [f"g{gene}" for gene in range(120)]
LEVELS = np.random.RandomState(0).normal(8, 2, len(GENES))


def study(cases, controls, seed, shifts=(0,), genes=slice(None)):
    """Ten genes are up in cases. Samples take turns among plates, whose effects have the seeds `shifts` (0 is none)."""
    random, is_case = np.random.RandomState(seed), np.repeat([1, 0], [cases, controls])
    values = LEVELS + random.normal(size=(len(is_case), len(GENES))) + 1.8 * np.outer(is_case, np.arange(120) < 10)
    plates = np.arange(len(is_case)) % len(shifts)
    for plate, shift in enumerate(shifts):
        values[plates == plate, genes] += np.random.RandomState(shift).normal(0, 2 * bool(shift), len(GENES))[genes]
    ids = pd.Index([f"s{seed}_{row:03}" for row in range(len(is_case))], name="sample")
    clinical = pd.DataFrame({"Class": np.array(["control", "case"])[is_case], "plate": plates + 1}, ids)
    return pd.DataFrame(values, ids, GENES), clinical.assign(dose=values[:, :10].mean(axis=1))


def train(folder, data, **options):
    return harness.train(data=data[0], clinical=data[1], runtime="local", output_dir=folder / "model", **options)


def predict(model, data, **options):
    return harness.predict(model, data=data[0], clinical=data[1], runtime="local", **options).predictions


def accuracy(predictions):
    return (predictions["predicted"] == predictions["truth"]).mean()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(tmp_path_factory.mktemp("plain"), study(40, 40, 1), algorithms="native/blend")


@pytest.fixture(scope="module")
def plates_model(tmp_path_factory):
    return train(tmp_path_factory.mktemp("plates"), study(40, 40, 1, shifts=(1, 2)), batch="plate")


def test_a_cohort_of_one_class_is_typical_and_a_foreign_sample_is_named(model, tmp_path):
    expression, clinical = study(40, 0, 2)
    expression.iloc[3] = expression.iloc[3].to_numpy()[::-1]
    table = predict(model, (expression, clinical), output_dir=tmp_path / "out")
    assert table["unusual"][3] and table["unusual"].sum() <= 2 and 0.8 < table["distance"].median() < 1.2
    assert "unlike the training samples: s2_003" in (tmp_path / "out" / "report.html").read_text()
    with pytest.raises(harness.InputError, match="far outside"):
        predict(model, (expression[3:4], clinical[3:4]))


def test_a_shift_stops_the_prediction_only_if_it_changes_it(model):
    with pytest.raises(
        harness.InputError, match=r"(?s)would change \d+ of the 40 calls.*--align.*--allow-scale-change"
    ):
        predict(model, (study(20, 20, 2)[0] + 3.0 * (np.arange(120) % 3 == 0), study(20, 20, 2)[1]))
    table = predict(model, study(20, 20, 2, shifts=(3,), genes=slice(60, None)))
    assert table["distance"].median() > 2 and accuracy(table) > 0.95


def test_natural_logarithms_are_named_for_a_model_of_log2_values(model):
    expression, clinical = study(20, 20, 2)
    with pytest.raises(harness.InputError, match="natural logarithms"):
        predict(model, (expression * np.log(2), clinical))


@pytest.mark.parametrize("cases", [6, 34])
def test_aligning_respects_the_class_mix_and_reports_it(model, cases, tmp_path):
    table = predict(model, study(cases, 40 - cases, 2, shifts=(3,)), align=True, output_dir=tmp_path, report=False)
    assert accuracy(table) >= 0.95
    mix = json.loads((tmp_path / "prediction.json").read_text())["cohort"]["class_mix"]
    assert mix["case"] == pytest.approx(cases / 40, abs=0.05)


def test_aligning_for_a_number_says_what_it_assumed(tmp_path):
    saved = train(tmp_path, study(40, 40, 1), target="dose")
    with pytest.raises(harness.InputError, match="The mean estimate is"):
        predict(saved, (study(20, 20, 2)[0] + 2, study(20, 20, 2)[1]))
    predict(saved, study(20, 20, 2, shifts=(3,)), align=True, output_dir=tmp_path / "out")
    assert "Aligning assumed that these patients are similar" in (tmp_path / "out" / "report.html").read_text()


def test_a_sample_that_lacks_what_the_model_relies_on_gets_no_call(model):
    (expression, clinical), notes = study(10, 10, 2), Notes()
    expression.iloc[0, :10] = expression.iloc[1, 3:] = expression.iloc[2] = expression.iloc[3, 100:] = np.nan
    made = harness.predict(model, data=expression, clinical=clinical, runtime="local", progress=notes)
    assert made.predictions[["predicted", "prob_case"]].isna().all(axis=1).tolist() == [True] * 3 + [False] * 17
    assert set(made.scores["samples"]) == {17} and "'s2_000', 's2_001', 's2_002'" in notes.warnings[0]


def test_a_protein_that_no_new_sample_has_is_undetected_and_not_absent(tmp_path):
    def detected(data):
        return data[0].where(data[0] > 6).assign(g0=data[0]["g0"].where(data[1]["Class"] == "case")), data[1]

    saved = train(tmp_path, detected(study(40, 40, 1)))
    assert accuracy(predict(saved, detected(study(0, 20, 2)))) > 0.9
    assert accuracy(predict(saved, detected(study(0, 1, 2)))) == 1


def test_a_plate_is_trainings_only_if_its_values_say_so(plates_model):
    same, other = study(20, 20, 2, shifts=(1, 2)), study(20, 20, 2, shifts=(3, 4))
    together = predict(plates_model, same)
    assert accuracy(together) > 0.95
    assert predict(plates_model, (same[0][:1], same[1][:1]))["prob_case"][0] == pytest.approx(together["prob_case"][0])
    namesakes, renamed = (
        predict(plates_model, other),
        predict(plates_model, (other[0], other[1].replace({"plate": {1: 3, 2: 4}}))),
    )
    assert accuracy(namesakes) > 0.95 and namesakes.equals(renamed)
    with pytest.raises(harness.InputError, match="not one of training's"):
        predict(plates_model, (other[0][:1], other[1][:1]))


def test_a_model_of_aligned_plates_asks_for_their_column(plates_model):
    expression, clinical = study(20, 20, 2, shifts=(3,))
    with pytest.raises(harness.InputError, match=r"batches of 'plate'"):
        predict(plates_model, (expression, clinical.drop(columns="plate")))
    assert accuracy(predict(plates_model, (expression, clinical.drop(columns="plate")), align=True)) > 0.95


def test_only_the_assay_that_moved_is_aligned(tmp_path):
    def assays(data):
        return {"rna": data[0][GENES[::2]], "protein": data[0][GENES[1::2]]}, data[1]

    saved, moved = train(tmp_path, assays(study(40, 40, 1))), study(8, 32, 2, shifts=(3,), genes=slice(1, None, 2))
    moved[0][GENES[1:10:2]] += 3
    with pytest.raises(harness.InputError, match="distance in 'protein'"):
        predict(saved, assays(moved))
    assert accuracy(predict(saved, assays(moved), align=True)) > 0.95


def test_a_run_aligns_a_held_out_cohort_at_its_own_class_mix(run):
    parts = {"a": study(5, 45, 1), "b": study(45, 5, 2), "c": study(8, 42, 3, shifts=(3,))}
    cohorts, clinical = {name: part[0] for name, part in parts.items()}, pd.concat(part[1] for part in parts.values())
    predictions = run((None, clinical), cohort=cohorts, test_by="cohort", algorithms="native/blend").predictions()
    blend = predictions[predictions["algorithm"] == "native/blend"]
    assert min(accuracy(split) for _, split in blend.groupby("split")) > 0.9
