"""Counts and cohorts through the commands, with no flag for them."""

import numpy as np
import pandas as pd
import pytest

import harness
from tests.support import Notes, make_data

LEARNER = {"algorithms": "debug/centroid"}


def counts(seed=0, signal=1.0, depth=1.0, samples=60, genes=300):
    """Class b has `depth` times the reads, and its first ten genes are up by `signal`."""
    random, codes = np.random.RandomState(seed), np.arange(samples) % 2
    means = np.exp(np.random.RandomState(0).normal(3.5, 1.7, genes)) * random.lognormal(0, 0.4, (samples, 1))
    means[:, :10] *= np.exp(signal * codes)[:, None]
    values = random.negative_binomial(8, 8 / (8 + means * (depth**codes)[:, None]))
    ids = pd.Index([f"r{seed}_{row:03}" for row in range(samples)], name="sample")
    clinical = pd.DataFrame({"Class": np.array(["a", "b"])[codes]}, ids)
    return pd.DataFrame(values, ids, [f"g{gene}" for gene in range(genes)]), clinical


def two_platforms():
    expression, clinical = make_data(samples=80, genes=40, signal=2.0)
    clinical["lab"] = np.repeat(["x", "y"], 40)
    expression.iloc[40:] = expression.iloc[40:] * 2 + np.random.RandomState(1).normal(9, 3, 40)
    return expression, clinical


def score(results, metric):
    return results.leaderboard(metric=metric).set_index("algorithm")["mean"]["debug/centroid"]


def test_depth_alone_predicts_nothing(run):
    data = counts(signal=0, depth=4)
    assert score(run(data, **LEARNER, iterations=10, normalize="none"), "auroc") > 0.85
    assert abs(score(run(data, **LEARNER, iterations=10), "auroc") - 0.5) < 0.12


def test_a_changed_test_sample_changes_no_other_prediction(run):
    expression, clinical = counts()
    first = run((expression, clinical), **LEARNER, iterations=1).predictions().query("algorithm != 'baseline'")
    changed = expression.astype(float)
    changed.loc[first["sample"].iloc[0]] = np.random.RandomState(0).lognormal(8, 2, 300)
    again = run((changed, clinical), "other", **LEARNER, iterations=1).predictions().query("algorithm != 'baseline'")
    assert (first["prob_a"] == again["prob_a"]).tolist() == [False] + [True] * (len(first) - 1)


def test_cohorts_on_different_scales_are_aligned_without_their_outcomes(run):
    expression, clinical = two_platforms()
    aligned = run((expression, clinical), **LEARNER, test_by="lab")
    assert score(aligned, "balanced_accuracy") > 0.85
    assert "unlabelled" in " ".join(aligned.record["tasks"]["main"]["analyses"]["main"]["preprocessing"])
    assert score(run((expression, clinical), "raw", **LEARNER, test_by="lab", batch="none"), "balanced_accuracy") < 0.7
    clinical.iloc[40:, 0] = np.roll(clinical["Class"].to_numpy()[40:], 1)
    again = run((expression, clinical), "shuffled", **LEARNER, test_by="lab")
    first, second = (one.predictions().query("split == 2")["prob_a"].tolist() for one in (aligned, again))
    assert first == second


def test_counts_and_log_values_are_each_brought_to_a_log_scale(run):
    (first, clinical), (second, more) = counts(0), counts(1)
    cohorts = {"seq": first, "array": np.log2(second + 1.5)}
    results = run((None, pd.concat([clinical, more])), **LEARNER, cohort=cohorts, test_by="cohort")
    assert score(results, "balanced_accuracy") > 0.75


def test_a_batch_that_coincides_with_the_outcome_is_named(run):
    expression, clinical = make_data()
    clinical["plate"] = np.where((clinical["Class"] == "a") & (np.arange(60) < 30), "p1", "p2")
    results = run((expression, clinical), **LEARNER, batch="plate", iterations=2)
    assert any("coincides" in text and "'p1'" in text for text in results.record["warnings"])


@pytest.fixture
def model(tmp_path, debug_plugin):
    def train(data, **options):
        given = {"data": data[0], "clinical": data[1], "runtime": "local", "plugin": debug_plugin}
        return harness.train(**given, **LEARNER, **options, output_dir=tmp_path / "model")

    return train


def predict(model, expression, **options):
    return harness.predict(model, data=expression, runtime="local", **options).predictions


def test_a_model_of_counts_takes_counts_one_at_a_time_but_not_its_panel_alone(model, tmp_path):
    (tmp_path / "panel.txt").write_text("\n".join(f"g{gene}" for gene in range(12)))
    saved, (new, truth) = model(counts(), features=tmp_path / "panel.txt"), counts(1, depth=3)
    assert set(saved.features["feature"]) <= {f"g{gene}" for gene in range(12)}
    together = predict(saved, new)
    assert (together["predicted"] == truth["Class"].to_numpy()).mean() > 0.95
    assert predict(saved, new[:1])["prob_a"][0] == pytest.approx(together["prob_a"][0])
    with pytest.raises(harness.InputError, match="whole profiles"):
        predict(saved, new.iloc[:, :12])
    with pytest.raises(harness.InputError, match="logarithms"):
        predict(saved, np.log2(new + 1))


def test_a_model_of_counts_takes_counts_per_million_but_not_tpm(model):
    saved, (new, truth) = model(counts()), counts(1)
    per_length = new / np.random.RandomState(0).lognormal(0, 1, new.shape[1])
    cpm, tpm = (table.div(table.sum(axis=1), axis=0) * 1e6 for table in (new, per_length))
    assert (predict(saved, cpm)["predicted"] == truth["Class"].to_numpy()).mean() > 0.95
    with pytest.raises(harness.InputError, match="TPM or FPKM"):
        predict(saved, tpm)


def test_a_model_of_ranks_refuses_its_panel_alone(model):
    expression, clinical = make_data()
    saved = model((expression, clinical), scale="rank", rankers="debug/difference", num_features=5)
    with pytest.raises(harness.InputError, match="ranks each sample's genes"):
        predict(saved, expression[saved.features["feature"]], allow_missing_genes=True)


def test_another_platform_is_aligned_when_asked_and_only_with_enough_samples(model):
    expression, clinical = two_platforms()
    saved, new = model((expression[:40], clinical[:40])), expression[40:]
    with pytest.raises(harness.InputError, match="--align"):
        predict(saved, new)
    for asked in ({"align": True}, {"batch": "lab", "clinical": clinical[40:]}):
        assert (predict(saved, new, **asked)["predicted"] == clinical["Class"].to_numpy()[40:]).mean() > 0.85
    with pytest.raises(harness.InputError, match="at least 8 samples"):
        predict(saved, new[:5], align=True)


def test_a_covariate_in_other_units_is_refused_and_one_old_patient_is_not(model):
    expression, clinical = make_data()
    saved = model((expression, clinical), covariates="age")
    for factor in (365, 12, 1 / 12):
        with pytest.raises(harness.InputError, match="covariate 'age' is not on the scale"):
            predict(saved, expression, clinical=clinical.assign(age=clinical["age"] * factor))
    notes = Notes()
    predict(saved, expression[:1], clinical=clinical[:1].assign(age=104).drop(columns="Class"), progress=notes)
    assert not notes.warnings
