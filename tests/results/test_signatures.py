"""Published signatures and random genes, through a whole run."""

import itertools

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import harness
from harness.cli.leaderboard import print_results
from harness.errors import InputError
from tests.support import make_data

CENTROID = {"algorithms": "debug/centroid", "group": "none"}
TRUE, USELESS = ["g0", "g1", "g2"], ["g10", "g11", "g12"]


@pytest.fixture
def files(write):
    data, clinical = make_data(samples=90, genes=200, signal=1.3)
    return write("x.tsv", data.to_csv(sep="\t")), write("c.tsv", clinical.to_csv(sep="\t"))


def test_signatures_are_compared_with_everything_and_never_win(run, files, write, capsys, tmp_path):
    true, useless = write("true.txt", "gene\ng0\ng1\ng2\nABSENT"), write("useless.txt", " ".join(USELESS))
    signatures = [f"true={true}", f"useless={useless}"]
    results = run(files, **CENTROID, covariates="age", signature=signatures, iterations=6, report=True)
    tests = results.table("comparisons").query("analysis == 'true'").set_index("against")
    assert set(tests.index) == {"baseline", "best", "clinical", "signature"}
    assert tests.loc[["baseline", "clinical", "signature"], "verdict"].tolist() == ["better"] * 3
    assert results.leaderboard()["analysis"][0] == "true" != results.table("winner")["analysis"].item()
    print_results(results)
    assert "The data have 3 of the 4 genes of 'true'" in capsys.readouterr().out
    assert "4 genes of the signature `true`, 3 were" in (results.folder / "methods.md").read_text("utf-8")

    alone = run(files, **CENTROID, covariates="age", iterations=6, out="alone")
    assert alone.table("winner").equals(results.table("winner"))
    again = run(study=results.folder / "study.yaml")
    assert again.record["fits"]["computed"] == 0 and again.summary.equals(results.summary)
    model = harness.train(results.folder, output_dir=tmp_path / "model", runtime="local")
    assert model.record["algorithm"] != "native/blend"


def test_published_weights_are_only_calibrated(run):
    data, clinical = make_data(signal=1.5)
    weights = {"g0": 2.0, "g1": 0.1, "g7": -1.0}
    results = run((data, clinical), algorithms="baseline", signature={"score": weights}, iterations=3, report=True)
    score = data[list(weights)] @ list(weights.values())
    for _, rows in results.predictions().query("analysis == 'score' and algorithm != 'baseline'").groupby("split"):
        log_odds = np.log(rows["prob_b"] / rows["prob_a"])
        assert np.corrcoef(log_odds, score[rows["sample"]])[0, 1] == pytest.approx(1)
        assert roc_auc_score(rows["truth"] == "b", rows["prob_b"]) == roc_auc_score(
            rows["truth"] == "b", score[rows["sample"]]
        )


def test_a_signature_of_counts_is_normalised_by_the_whole_library(run):
    """Its genes all rise with the class, which scaling by their own total would cancel."""
    random, (data, clinical) = np.random.RandomState(0), make_data(genes=1200, signal=0)
    means = np.exp(random.normal(4, 1, 1200)) * random.uniform(0.3, 3, (60, 1))
    means[clinical["Class"] == "b", :3] *= 2
    means[:, 3] = 0
    data[:] = random.poisson(means)
    results = run(
        (data, clinical), algorithms="baseline", signature={"up": dict.fromkeys([*TRUE, "g3"], 1)}, iterations=3
    )
    assert results.leaderboard()["mean"][0] > 0.97
    assert results.details.tasks["main"].analyses["up"].signature.absent == ["g3"]


def test_a_true_signature_and_the_best_panel_beat_random_genes(run, files, capsys):
    options = {**CENTROID, "rankers": "debug/difference", "num_features": 3, "iterations": 2}
    options["signature"] = {"true": TRUE, "useless": USELESS}
    results = run(files, **options, random_genes=20, report=True)
    tests = results.table("random_genes").set_index("analysis")
    assert tests["genes"].tolist() == [3, 3, 3] and tests.loc["main", "ranker"] == "debug/difference"
    assert tests.loc[["true", "main"], "p_value"].tolist() == [1 / 21] * 2 and tests.loc["useless", "p_value"] > 0.1
    means = results.leaderboard().query("algorithm != 'baseline'").set_index("analysis")["mean"]
    assert tests["observed"].to_dict() == pytest.approx(means.to_dict())
    assert (results.folder / "figures" / "main-random_genes.svg").exists()
    print_results(results)
    assert "\n\nThe signature 'true' predicts better than random genes: 0 of 20" in capsys.readouterr().out
    assert run(files, **options, random_genes=21).record["fits"]["computed"] == 2


def test_random_genes_say_when_there_is_no_panel(run):
    results = run(**CENTROID, random_genes=20, iterations=2)
    assert any("--random-genes found nothing to compare" in warning for warning in results.record["warnings"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"signature": {"other": ["TP53"]}}, "No gene of the signature 'other' is in the data"),
        ({"signature": {"main": TRUE}}, "'main' is used twice"),
        ({"signature": {"clinical": TRUE}, "covariates": "age"}, "analysis called 'clinical' already"),
        ({"signature": ["genes.txt"]}, "Write --signature NAME=FILE"),
        ({"signature": ["a=x.txt", "a=y.txt"]}, "same name"),
        ({"signature": ["a=absent.txt"]}, "absent.txt"),
        ({"signature": {"a": {"g0": "high"}}}, "each gene to a number"),
    ],
)
def test_a_signature_that_cannot_be_used_is_refused_before_any_fit(run, tmp_path, options, words):
    with pytest.raises(InputError, match=words):
        run(**CENTROID, **options)
    assert not (tmp_path / "out").exists()


def test_an_analysis_of_a_study_has_its_own_features(run, files, write, tmp_path):
    write("true.txt", "\n".join(TRUE))
    study = write(
        "study.yaml",
        "tasks: {main: {data: x.tsv, clinical: c.tsv}}\n"
        "analyses:\n"
        "  all: {algorithms: debug/centroid}\n"
        "  listed: {algorithms: debug/centroid, features: true.txt}\n"
        "  inline: {algorithms: debug/centroid, features: [g10, g11]}\n",
    )
    results = run(study=study, iterations=4)
    assert {name: entry.genes for name, entry in results.details.tasks["main"].analyses.items()} == {
        "all": 200,
        "listed": 3,
        "inline": 2,
    }
    flagged = run(files, algorithms="debug/centroid", features=TRUE, iterations=4, out="flag")
    assert results.leaderboard().iloc[0][["analysis", "mean"]].tolist() == ["listed", flagged.leaderboard()["mean"][0]]
    model = harness.train(results.folder, output_dir=tmp_path / "model", runtime="local")
    assert len(model.used_genes) == 3


@pytest.mark.parametrize("weighted", [False, True])
def test_a_signature_scores_exactly_as_the_same_genes_drawn_at_random(run, weighted):
    """So a random signature is exchangeable with the random sets, and its p-value is uniform."""
    data = make_data(genes=4, signal=0.7)
    pairs = {first + second: [first, second] for first, second in itertools.combinations(data[0].columns, 2)}
    signatures = {name: dict.fromkeys(genes, 1) if weighted else genes for name, genes in pairs.items()}
    results = run(data, algorithms="baseline", covariates="age", signature=signatures, random_genes=40, iterations=2)
    observed, drawn = results.table("random_genes")["observed"], results.table("random_sets")["value"]
    assert set(drawn) == set(observed) and observed.nunique() > 3
