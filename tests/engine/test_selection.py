"""The rules of nested tuning and feature selection."""

import json
from collections import Counter

import numpy as np
import pytest

from harness import InputError
from harness.engine.planning.candidates import feature_counts
from tests.support import make_data, requests

RANKED = {"algorithms": "debug/centroid", "rankers": "debug/difference", "iterations": 2}


@pytest.mark.parametrize(
    ("wanted", "counts"),
    [
        ("100,10,10", (10, None)),
        ("5%,15%,25%,35%", (2, 8, 12, 18)),
        ("0.01%,1", (1,)),
        ("all,100%,50", (None,)),
    ],
)
def test_counts_round_half_to_even_and_are_clipped(wanted, counts):
    assert feature_counts(tuple(wanted.split(",")), 50) == counts


@pytest.mark.parametrize("text", ["0", "-3", "1.5", "0%", "101%", "ten", ""])
def test_a_bad_count_is_refused(text):
    with pytest.raises(InputError, match="--num-features"):
        feature_counts((text,), 50)


def test_one_ranking_serves_every_learner_count_and_analysis(run, tmp_path):
    results = run(
        **{**RANKED, "algorithms": ["debug/centroid", "debug/other"]},
        ranker_param={"debug/difference": {"spy": str(tmp_path / "spy")}},
        num_features=[1, 2, 5],
        tune=True,
        covariates="age",
        predictors="genes,both",
        scale="standard",
    )
    training_sets = Counter(tuple(request["first_feature"]) for request in requests(tmp_path / "spy"))
    assert list(training_sets.values()) == [1] * 2 * 6
    assert set(results.table("rankings").query("rank <= 3")["feature"]) == {"g0", "g1", "g2"}


def test_covariates_are_kept_unless_they_are_ranked(run):
    options = {**RANKED, "num_features": 2, "covariates": ["site", "patient"], "data": make_data(signal=3)}
    kept = set(run(out="kept", **options).table("selected")["feature"])
    assert {"site=north", "site=south", "site=east"} <= kept
    pooled = run(out="pooled", rank_covariates=True, **options)
    assert set(pooled.table("selected")["feature"]) <= {"g0", "g1", "g2"}
    assert "site=north" in set(pooled.table("rankings")["feature"])


def test_ties_go_to_fewer_features_then_to_grid_order(run):
    results = run(**{**RANKED, "algorithms": "debug/constant"}, param="debug/constant:tag=7,3", num_features="5,2,all")
    chosen = results.table("tuning").query("chosen")
    assert chosen[["parameters", "num_features"]].to_numpy().tolist() == [['{"tag": 7}', 2]] * 2


def test_tied_features_are_in_seeded_order_not_by_name(run):
    results = run(**{**RANKED, "rankers": "debug/ties", "iterations": 20}, num_features=2)
    assert results.table("selected")["times_selected"].max() < 8


def test_a_ranker_may_limit_selection_to_what_it_scored(run):
    selected = run(**{**RANKED, "rankers": "debug/sparse"}, num_features=10).table("selected")
    assert selected["times_selected"].sum() == 2 * 3


def test_rankings_are_combined_by_mean_rank(run):
    expression, clinical = data = make_data()
    results = run(data, **{**RANKED, "iterations": 4}, num_features=2)
    ranks = []
    for _, rows in results.table("splits").query("role == 'train'").groupby("split"):
        means = expression.loc[rows["sample"]].groupby(clinical["Class"]).mean()
        ranks.append((means.max() - means.min()).rank(ascending=False))
    table = results.table("rankings").set_index("feature")
    assert table["mean_rank"].to_dict() == pytest.approx((sum(ranks) / 4).to_dict())
    assert table["mean_rank"].is_monotonic_increasing


def test_a_greedy_ranker_goes_only_as_deep_as_needed(run, tmp_path):
    options = {**RANKED, "rankers": "debug/greedy", "ranker_param": {"debug/greedy": {"spy": str(tmp_path / "spy")}}}
    for count in (4, 8, 6):
        run(**options, num_features=count)
    assert [request["depth"] for request in requests(tmp_path / "spy")] == [4, 4, 8, 8]


def test_a_candidate_that_fails_an_inner_split_is_out(run):
    results = run(algorithms="debug/centroid", tune=True, param="debug/centroid:fail_above=5", iterations=2)
    tuning = results.table("tuning")
    failing = np.array([json.loads(text)["sharpness"] > 5 for text in tuning["parameters"]])
    assert tuning["inner_score"].isna().tolist() == failing.tolist()
    assert not tuning["chosen"][failing].any()
    assert not results.summary["failed"].any()
    assert results.failures["inner_split"].tolist() == [1] * 4


def test_the_outer_fit_fails_when_every_candidate_is_out(run):
    results = run(algorithms="debug/centroid", tune=True, param="debug/centroid:fail_above=0", iterations=2)
    assert results.leaderboard()[["algorithm", "failed"]].to_numpy().tolist() == [
        ["baseline", 0],
        ["debug/centroid", 2],
    ]
    assert set(results.metrics["algorithm"]) == {"baseline"}


def test_a_model_with_a_failed_split_is_ranked_after_complete_ones(run):
    seed = run(out="first", algorithms="debug/centroid", iterations=3).table("timings")["seed"].dropna().iloc[0]
    board = run(
        algorithms="debug/centroid", iterations=3, param=f"debug/centroid:fail_with_seed={seed:.0f}"
    ).leaderboard()
    assert board[["algorithm", "splits", "failed"]].to_numpy().tolist() == [
        ["baseline", 3, 0],
        ["debug/centroid", 2, 1],
    ]
    assert board["mean"][1] > board["mean"][0]


def test_a_failed_ranking_fails_its_models_only(run):
    results = run(**{**RANKED, "rankers": ["fault/repeats", "none"]}, num_features=2)
    assert results.leaderboard().set_index(["algorithm", "ranker"])["failed"].to_dict() == {
        ("baseline", ""): 0,
        ("debug/centroid", ""): 0,
        ("debug/centroid", "fault/repeats"): 2,
    }
    assert set(results.failures["message"]) == {"ranking failed: the ranking repeats a feature"}


def test_a_larger_budget_keeps_the_default_and_a_smaller_budgets_settings(run):
    small, large = (
        set(run(algorithms="debug/centroid", tune_budget=budget, iterations=1).table("tuning")["parameters"])
        for budget in (2, 3)
    )
    assert (len(small), len(large)) == (2, 3)
    assert {'{"sharpness": 1.0}'} < small < large


def test_ranker_parameters_are_tuned_with_the_learners(run):
    tuning = run(**RANKED, ranker_param="debug/difference:tag=1,2", num_features=3).table("tuning")
    assert tuning.query("split == 1")["parameters"].tolist() == ['{"ranker:tag": 1}', '{"ranker:tag": 2}']


def test_survival_has_all_of_it_too(run):
    options = {"time": "time", "event": "event", "num_features": [1, 3], "tune": True, "folds": 3, "inner_folds": 3}
    results = run(**{**RANKED, "iterations": 1, "rankers": ["debug/difference", "debug/greedy"]}, **options)
    tuning = results.table("tuning")
    best = tuning.groupby(["ranker", "split"])["inner_score"].transform("min")
    assert tuning["inner_score"][tuning["chosen"]].tolist() == best[tuning["chosen"]].tolist()
    assert set(results.summary["metric"]) == {"ibs", "c_index", "uno_c"}
    assert list(results.predictions().columns[-6:-2]) == ["time", "event", "risk", "risk_at_20"]
    assert results.table("similarity")["ordered_list"].tolist() == pytest.approx([1])
    assert len(results.table("stability").dropna()) == 6
