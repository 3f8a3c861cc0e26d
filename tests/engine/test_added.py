"""The analyses that a run adds by itself: the technical control, and the blend on some of the assays."""

import numpy as np
import pandas as pd
import pytest

import harness
from harness.reporting.findings import task_answer
from harness.reporting.folder import RunFolder
from harness.reporting.task import TaskView
from tests.support import make_data

BLEND = {"algorithms": "native/blend", "iterations": 10, "group": "none", "jobs": 1}


def headlines(results):
    return " ".join(task_answer(TaskView(RunFolder(results.folder), "main")).headlines)


def confounded(by, signal=0.0):
    """Genes of noise, and something technical that goes with the class in four samples of five."""
    expression, clinical = make_data(samples=120, genes=200, signal=signal)
    random = np.random.RandomState(1)
    marked = ((clinical["Class"] == "b") ^ (random.uniform(size=120) < 0.2)).to_numpy()[:, None]
    if by == "batch":
        return expression + marked * random.normal(size=200), clinical.assign(batch=marked.astype(int))
    if by == "depth":
        counts = random.poisson(np.exp(random.normal(1, 2, 200) + 0.3 * expression.to_numpy() + 1.2 * marked))
        return expression * 0 + 1e6 * counts / counts.sum(axis=1, keepdims=True), clinical
    if by == "gaps":
        return expression.mask(marked & (random.uniform(size=(120, 200)) < 0.3)), clinical
    return expression + marked, clinical


@pytest.mark.parametrize(
    ("by", "named"), [("batch", "'batch'"), ("gaps", "missing values"), ("level", "level"), ("depth", "depth")]
)
def test_no_win_is_claimed_for_what_technique_alone_predicts(run, by, named):
    results = run(confounded(by), **BLEND)
    [winner] = results.table("winner").itertuples()
    assert winner.analysis == "main"
    assert "yes" not in (winner.beats_baseline, winner.recommended_beats_baseline)
    assert "no win is claimed" in headlines(results) and named in headlines(results)
    assert results.summary.query("analysis == 'technical' and metric == 'auroc'")["mean"].item() > 0.65
    assert set(results.leaderboard()["analysis"]) == {"main"}


def test_a_win_over_the_technical_model_stands_and_hides_it(run):
    results = run(confounded("batch", signal=3), **BLEND)
    assert results.record["fits"]["computed"] == 3 * 10
    assert results.table("winner")["beats_baseline"].item() == "yes"
    assert set(results.summary["analysis"]) == {"main"}
    assert "technical" not in headlines(results)


def test_neither_removed_depth_nor_a_signal_in_some_genes_is_technical(tmp_path):
    def fits(expression, clinical):
        return harness.dry_run(data=expression, clinical=clinical, **BLEND, output_dir=tmp_path).to_compute / 10

    expression, clinical = confounded("level")
    assert fits(expression, clinical) == 3
    assert fits((2 ** (8 + expression)).round(), clinical) == 2
    expression, clinical = make_data(samples=120, genes=200, signal=0)
    expression.iloc[:, :20] += (clinical["Class"] == "b").to_numpy()[:, None]
    assert fits(expression, clinical) == 2


def test_proteins_that_are_absent_from_one_class_are_a_signal_and_not_technical(run):
    expression, clinical = make_data(samples=60, genes=150, signal=0)
    gaps = np.random.RandomState(0).uniform(size=(60, 150)) < 0.2 * (np.arange(150) < 40)
    gaps[:, -8:] = (clinical["Class"] == "b").to_numpy()[:, None]
    expression.iloc[:, -8:] += 3 * ~gaps[:, -8:]
    assert "technical" not in run((expression.mask(gaps), clinical), **BLEND).record["tasks"]["main"]["analyses"]


def test_genes_of_noise_gain_nothing_over_many_useless_covariates(run, tmp_path):
    expression, _ = make_data(samples=100, genes=30, signal=0)
    random = np.random.RandomState(3)
    clinical = pd.DataFrame(random.normal(size=(100, 31)), expression.index).add_prefix("c")
    clinical["size"] = clinical["c0"] + random.normal(0, 0.7, 100)
    results = run((expression, clinical), target="size", covariates="c*", **BLEND)
    assert "is not shown to improve" in headlines(results)
    given = {"data": expression, "clinical": clinical, "predictors": "both", "runtime": "local"}
    model = harness.train(results, **given, output_dir=tmp_path / "model")
    assert model.companion.record["algorithm"] == "native/blend"


def test_each_assay_is_credited_with_what_it_adds(run):
    useful, clinical = make_data(samples=120, genes=30, signal=1.5)
    useless = make_data(samples=120, genes=150, signal=0, seed=1)[0].add_prefix("m")
    results = run(({"rna": useful, "methylation": useless}, clinical), **BLEND)
    gains = results.table("gains").set_index("gain")
    assert gains["verdict"].to_dict() == {"assay:rna": "better", "assay:methylation": "not shown"}
    assert set(gains["analysis"]) == set(results.summary["analysis"]) == {"main"}
    assert headlines(results).startswith("Of the assays, rna adds to the other assay; methylation is not shown to:")
    # The blend of some assays is what a run on those alone would give.
    alone = run((useful, clinical), "alone", **BLEND).leaderboard()["mean"][0]
    table = results.table("assays").set_index(["assay", "added_to"])
    assert table.loc[("rna", "baseline"), "with_it"] == pytest.approx(alone)
    assert table.loc[("methylation", "others"), "without_it"] == pytest.approx(alone)


def three_assays(seed):
    """Of 200 samples. The first predicts the class, the second adds about 0.10 of AUROC, and the third is noise."""
    random = np.random.RandomState(seed)
    ids, classes = [f"s{row:03}" for row in range(200)], np.arange(200) % 2
    assays = {}
    for name, features, shift in (("first", 200, 0.55), ("adding", 100, 0.59), ("useless", 200, 0)):
        values = random.normal(size=(200, features))
        values[:, :5] += shift * classes[:, None]
        assays[name] = pd.DataFrame(values, ids).add_prefix(name)
    return {"data": assays, "clinical": pd.DataFrame({"Class": classes}, ids)}


@pytest.mark.slow
def test_a_useful_assay_is_found_and_a_useless_one_is_not(run):
    study = {"tasks": {f"seed{seed}": three_assays(seed) for seed in range(40)}}
    gains = run(study=study, algorithms="native/blend", iterations=20, jobs=1).table("gains")
    found = gains.assign(found=gains["verdict"] == "better").groupby("gain")[["difference", "found"]].mean()
    print(found)
    assert found.loc["assay:adding", "difference"] == pytest.approx(0.1, abs=0.015)
    assert found.loc["assay:adding", "found"] >= 0.7
    assert found.loc["assay:useless", "found"] <= 0.05
