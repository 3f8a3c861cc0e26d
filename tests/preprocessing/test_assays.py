"""Any omics, alone or together, through the commands and with no flag for it."""

import numpy as np
import pandas as pd
import pytest

import harness
from tests.support import command, save_data

BLEND = {"algorithms": "native/blend", "iterations": 5}
SAMPLES = pd.Index([f"s{row:03}" for row in range(80)], name="sample")
CASE = np.arange(80) % 2
CLINICAL = pd.DataFrame({"Class": np.array(["control", "case"])[CASE]}, SAMPLES)


def table(values):
    return pd.DataFrame(values, SAMPLES, [f"g{gene}" for gene in range(values.shape[1])])


def amounts(genes=200, signal=0.0, seed=0):
    """The first five features, which are the faintest, are up in cases."""
    random = np.random.RandomState(seed)
    values = random.lognormal(np.sort(random.normal(3, 1.5, genes)), 0.4, (80, genes))
    values[:, :5] *= np.exp(signal * CASE)[:, None]
    return values


def counts(depth=1.0, **options):
    return np.random.RandomState(1).poisson(amounts(**options) * (depth**CASE)[:, None]).astype(float)


def methylation():
    return table(np.random.RandomState(2).beta(4 + 4 * np.outer(CASE, np.arange(30) < 5), 6))


def auroc(results):
    return results.leaderboard().set_index("algorithm")["mean"]["native/blend"]


def probabilities(results):
    return results.predictions().query("algorithm == 'native/blend'")["prob_case"].to_numpy()


def test_estimated_counts_do_not_give_depth_away(run):
    random, values = np.random.RandomState(0), counts(depth=2, genes=1500) / 1.0
    values *= np.where(random.rand(*values.shape) < 0.3, 1, random.uniform(0.9, 1.1, values.shape))
    results = run((table(values.round(3)), CLINICAL), **BLEND)
    assert abs(auroc(results) - 0.5) < 0.15
    assert any("depth goes with the outcome" in text for text in results.record["warnings"])


@pytest.mark.parametrize("kind", ["faint", "thinned", "narrow", "shares", "not detected"])
def test_a_signal_survives_and_no_prediction_depends_on_the_unit(run, kind):
    linear = amounts(signal=1.2)
    values = {
        "faint": linear,
        "thinned": counts(depth=3, signal=2.5),
        "narrow": amounts(genes=22, signal=1.2),
        "shares": linear / linear.sum(axis=1, keepdims=True),
        "not detected": np.where(linear > np.quantile(linear[:, :5], 0.5), linear, 0),
    }[kind]
    first, *others = (run((table(values * unit), CLINICAL), str(unit), **BLEND) for unit in (1, 0.001, 10_000))
    assert auroc(first) > 0.9
    for other in others:
        assert probabilities(other) == pytest.approx(probabilities(first), abs=0.01)


def test_a_random_depth_for_each_sample_changes_nothing(run):
    values, depths = amounts(signal=0.4), np.random.RandomState(0).lognormal(0, 1, (80, 1))
    plain, scaled = (run((table(v), CLINICAL), name, **BLEND) for name, v in (("a", values), ("b", values * depths)))
    assert probabilities(scaled) == pytest.approx(probabilities(plain), abs=0.01)


def test_a_narrow_table_of_whole_numbers_is_asked_about_only_if_its_total_follows_the_outcome(run):
    values = (100 * amounts(genes=30)).round()
    assert run((table(values), CLINICAL), **BLEND).record["tasks"]["main"]["assays"][0]["kept"] == 30
    raised = table(values * (1 + CASE)[:, None])
    with pytest.raises(harness.InputError, match="--normalize counts"):
        run((raised, CLINICAL), **BLEND)
    assert auroc(run((raised, CLINICAL), "amounts", **BLEND, normalize="log")) > 0.95


def test_each_assay_keeps_its_kind_and_its_genes_from_the_run_to_new_patients(tmp_path):
    files = save_data(tmp_path, table(counts()), CLINICAL)
    methylation()[2:].to_csv(tmp_path / "betas.tsv", sep="\t")
    given = ["--data", "expression.tsv", "--data", "dna=betas.tsv", "--clinical", files["clinical"]]
    options = ["-a", "native/blend", "--ranker", "sklearn/anova", "--num-features", "10", "--iterations", "3"]
    done = command("run", *given, *options, "--runtime", "local", "--no-report", "-o", "run", cwd=tmp_path)
    assert "'dna' holds logs, ratios or calls" in done.stderr
    results = harness.Results(tmp_path / "run")
    assays = results.record["tasks"]["main"]["assays"]
    assert [(one["name"], one["kind"], one["lacking"]) for one in assays] == [
        ("dna", "log", 2),
        ("expression", "counts", 0),
    ]
    assert set(results.table("rankings")["assay"][:4]) == {"dna"}

    model = harness.train(results, output_dir=tmp_path / "model", runtime="local")
    assert model.table("importance").iloc[0]["assay"] == "dna"
    new = {"expression": table(counts()), "dna": methylation()}
    named = model.predict(new, runtime="local").predictions
    assert (named["predicted"] == CLINICAL["Class"].to_numpy()).mean() > 0.85
    pd.testing.assert_frame_equal(model.predict([new["dna"], new["expression"]], runtime="local").predictions, named)
    with pytest.raises(harness.InputError, match="own file"):
        model.predict(new["expression"], runtime="local")


def test_one_file_cannot_stand_for_two_assays_whose_genes_have_the_same_names(tmp_path):
    data = {"expression": table(counts()), "dna": methylation()}
    options = {"algorithms": "native/blend", "runtime": "local", "output_dir": tmp_path / "model"}
    model = harness.train(data=data, clinical=CLINICAL, **options)
    with pytest.raises(harness.InputError, match="own file"):
        model.predict(data["expression"], runtime="local")


def test_one_patient_has_a_file_for_each_assay_and_a_missing_one_is_named(tmp_path):
    data = {"rna": table(counts()), "dna": methylation().add_prefix("cg_")}
    model = harness.train(data=data, clinical=CLINICAL, runtime="local", output_dir=tmp_path / "model")
    files = [tmp_path / f"{name}_of_patient.tsv" for name in data]
    for file, values in zip(files, data.values(), strict=True):
        values[:1].T.rename_axis("gene").to_csv(file, sep="\t")
    among_all = model.predict(data, runtime="local").predictions
    alone = model.predict(files, runtime="local").predictions
    assert alone["sample"].tolist() == ["s000"]
    assert alone["prob_case"][0] == pytest.approx(among_all["prob_case"][0])
    with pytest.raises(harness.InputError, match="the data lack 'dna'"):
        model.predict(files[0], runtime="local")
    data["rna"].iloc[3] = 0
    model.predict(data, runtime="local", report=False, output_dir=tmp_path / "failed")
    assert "'rna' has no values for 's003'" in (tmp_path / "failed" / "prediction.json").read_text()


def test_a_library_without_reads_gets_no_call(tmp_path):
    values = table(counts(depth=2, signal=2))
    model = harness.train(data=values, clinical=CLINICAL, runtime="local", output_dir=tmp_path / "model")
    values.iloc[3] = 0
    called = model.predict(values, runtime="local").predictions["predicted"].notna()
    assert np.flatnonzero(~called).tolist() == [3]


def test_normalize_and_impute_overrule_the_guess_for_one_assay(run):
    data = {"rna": table(counts()), "dna": methylation().mask(np.eye(80, 30, dtype=bool))}
    assays = run((data, CLINICAL), **BLEND, normalize={"rna": "none"}, impute="low").record["tasks"]["main"]["assays"]
    assert [(one["kind"], one["fill"]) for one in assays] == [("log", "low"), ("log", "low")]
    with pytest.raises(harness.InputError, match="names the assay 'rma'"):
        run((data, CLINICAL), **BLEND, normalize="rma=counts")


def test_one_more_read_hardly_moves_a_prediction_of_a_model_that_was_trained_on_thinned_counts(tmp_path):
    values = counts(depth=4, signal=1.0)
    model = harness.train(data=table(values), clinical=CLINICAL, runtime="local", output_dir=tmp_path / "model")
    assert any("thinned" in sentence for sentence in model.record["preprocessing"])
    values_after = values + (np.arange(200) == 150)
    before, after = (model.predict(table(v), runtime="local").predictions["prob_case"] for v in (values, values_after))
    assert (before - after).abs().max() < 0.01
