"""The statistics as a user meets them: refusals, cohorts, --max-time and the terminal."""

import pytest
from sklearn.linear_model import LogisticRegression

from harness.api.winner import study_of_winner
from harness.cli.leaderboard import print_results
from harness.errors import InputError
from harness.progress import Progress
from tests.support import make_data

CENTROID = {"algorithms": "debug/centroid"}
TUNED = {**CENTROID, "param": "debug/centroid:sharpness=1,2"}
SURVIVAL = {**CENTROID, "time": "time", "event": "event"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({**CENTROID, "folds": 60}, "AUROC, which needs both classes.*\n.*--folds.*'accuracy'"),
        ({**CENTROID, "folds": 60, "metric": "f1"}, "F1, which needs both classes"),
        ({**CENTROID, "folds": 60, "target": "age"}, "RMSE, which needs two samples.*\n.*'mae'"),
        ({**SURVIVAL, "folds": 60, "metric": "c_index"}, "C-index, which needs an event.*\n.*'ibs'"),
        ({**TUNED, "inner_folds": 40}, "no inner test set.*AUROC"),
        ({**SURVIVAL, "max_time": 1e6}, "follow-up ends at"),
        ({**CENTROID, "max_time": 10}, "for survival"),
    ],
)
def test_a_design_that_cannot_give_its_metric_is_refused_before_any_fit(run, tmp_path, options, words):
    with pytest.raises(InputError, match=words):
        run(**options, group="none")
    assert not (tmp_path / "out").exists()


def test_a_cohort_that_drops_out_of_a_metric_is_named(run):
    expression, clinical = make_data()
    clinical.loc[clinical.index[clinical["Class"] == "a"][:6], "site"] = "007"
    results = run((expression, clinical), **CENTROID, test_by="site")
    assert any("cohort '007'" in text and "mean AUROC" in text for text in results.record["warnings"])
    rows = results.table("cohorts").query("algorithm != 'baseline' and metric == 'auroc'").set_index("cohort")
    assert rows["value"].isna().to_dict() == {"007": True, "east": False, "north": False, "south": False}
    assert rows["value"].mean() == pytest.approx(results.leaderboard()["mean"][0])


def test_another_max_time_does_not_reuse_the_curves_of_the_last(run):
    run(**SURVIVAL, iterations=2, max_time=20)
    later, fresh = (run(**SURVIVAL, iterations=2, max_time=50, out=out) for out in ("out", "fresh"))
    assert later.record["tasks"]["main"]["cutoffs"] == [50, 50] and later.summary.equals(fresh.summary)


def test_naming_covariates_adds_a_plain_clinical_model_on_the_same_splits(run, capsys):
    results, clinical = run(**TUNED, covariates="age", inner_iterations=1), make_data()[1]
    analyses = results.record["tasks"]["main"]["analyses"]
    assert {name: own["splits"] for name, own in analyses.items()} == {"main": 10, "clinical": 10}
    rows = results.predictions().query("algorithm == 'native/glm' and split == 1").set_index("sample")
    train = clinical.drop(rows.index)
    plain = LogisticRegression(C=1e12, tol=1e-10).fit(train[["age"]], train["Class"])
    expected = plain.predict_proba(clinical.loc[rows.index, ["age"]])[:, 1]
    assert rows["prob_b"].to_numpy() == pytest.approx(expected, abs=1e-3)
    print_results(results)
    assert "features to age" in capsys.readouterr().out
    chosen = run(**CENTROID, covariates="age", predictors="both", iterations=1, out="chosen")
    assert list(chosen.record["tasks"]["main"]["analyses"]) == ["main"]


def test_the_terminal_gives_the_verdict_and_the_corrected_score(run, capsys):
    results = run(**CENTROID, rankers=["none", "debug/difference"], num_features="3", iterations=10)
    print_results(results)
    text, winner = capsys.readouterr().out, results.table("winner").iloc[0]
    assert "better than chance" in text and f"optimism-corrected AUROC {winner['corrected']:.3f} (95%" in text
    gain = results.table("gains").iloc[0]
    means = results.leaderboard().set_index(["algorithm", "ranker"])["mean"]["debug/centroid"]
    assert (gain["gain"], gain["difference"]) == ("selection", pytest.approx(means["debug/difference"] - means[""]))


def test_a_single_panel_size_has_a_stability_too(run):
    results = run(**CENTROID, rankers="debug/difference", num_features="3", iterations=6)
    [row] = results.table("stability").itertuples()
    assert row.num_features == 3 and 0.5 < row.sma_count <= 1


def test_a_ranker_can_be_the_control(run):
    rankers = ["none", "debug/difference", "debug/greedy"]
    results = run(**CENTROID, rankers=rankers, num_features="3", iterations=3, control="debug/greedy")
    rows = results.table("comparisons").query("against == 'control'")
    assert set(rows["ranker"]) == {"", "debug/difference"} and set(rows["other_ranker"]) == {"debug/greedy"}


def test_a_score_has_one_interval_in_the_terminal(run, capsys):
    results = run(**CENTROID, rankers=["none", "debug/difference"], num_features="3", iterations=10)
    print_results(results)
    text, winner, plain = capsys.readouterr().out, results.table("winner").iloc[0], results.leaderboard().iloc[0]
    assert text.count(f"{winner['ci_low']:.3f} to") == 2 and f"{plain['ci_low']:.3f} to" not in text


def test_survival_gets_a_verdict_on_discrimination_and_one_on_error(run, capsys):
    """Sharp curves put the patients in the right order, with far too much confidence."""
    results = run(make_data(samples=120, signal=2), **SURVIVAL, param="debug/centroid:sharpness=50", iterations=10)
    print_results(results)
    text, by_c_index = capsys.readouterr().out, results.table("secondary_comparisons").iloc[0]
    assert by_c_index[["metric", "against", "verdict"]].tolist() == ["c_index", "baseline", "better"]
    assert "predicts survival better than chance: C-index" in text
    assert "risks are not shown to be more accurate" in text


def test_train_takes_the_blend_when_another_leads_by_chance(run, write):
    data, clinical = make_data()
    files = write("x.tsv", data.to_csv(sep="\t")), write("c.tsv", clinical.to_csv(sep="\t"))
    results = run(
        files,
        algorithms=["native/blend", "debug/centroid"],
        rankers=["none", "debug/difference"],
        num_features="3",
        iterations=4,
    )
    winner = results.table("winner").iloc[0]
    assert winner[["algorithm", "recommended_because"]].tolist() == ["debug/centroid", "not beaten"]
    study, _ = study_of_winner(results, None, {}, Progress())
    assert study["analyses"]["main"]["algorithms"] == "native/blend"
