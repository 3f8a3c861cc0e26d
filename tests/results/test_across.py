import numpy as np
import pandas as pd
import pytest
from scipy import stats

from harness.results.across import across_tables
from harness.results.record import TaskRecord
from harness.results.significance import holm


def tables(scores, metric="auroc", datasets=None, failed=(), control="baseline"):
    """`scores` is algorithm, or algorithm+ranker, -> a score for each task, or None where the task lacks it."""
    rows = [
        (f"t{task}", "main", *algorithm.partition("+")[::2], metric, score, int((algorithm, task) in failed))
        for algorithm, by_task in scores.items()
        for task, score in enumerate(by_task)
        if score is not None
    ]
    summary = pd.DataFrame(rows, columns=["task", "analysis", "algorithm", "ranker", "metric", "mean", "failed"])
    datasets = datasets or range(len(scores["baseline"]))
    tasks = {
        f"t{task}": TaskRecord.model_construct(metric=metric, dataset=str(dataset))
        for task, dataset in enumerate(datasets)
    }
    return dict(across_tables(summary, tasks, control))


@pytest.mark.parametrize("seed", range(2))
def test_rank_tests_match_scipy(seed):
    random = np.random.RandomState(seed)
    learners = {f"m/{number}": random.randint(4, 9, 8) / 10 for number in range(4)}
    found = tables({"baseline": [0.5] * 8, **learners})
    for row in found["mean_ranks.tsv"].query("algorithm != 'baseline'").itertuples():
        gaps = (learners[row.algorithm] - 0.5).round(1)
        assert row.p_value == pytest.approx(stats.wilcoxon(gaps, method=stats.PermutationMethod()).pvalue)
    friedman = found["friedman.tsv"].iloc[0][["statistic", "p_value"]].tolist()
    assert friedman == pytest.approx(list(stats.friedmanchisquare(*learners.values())))


def test_beating_the_baseline_does_not_make_learners_differ():
    learners = {f"m/{number}": np.roll(np.tile([0.7, 0.75, 0.8, 0.85], 4)[:14], number) for number in range(4)}
    found = tables({"baseline": [0.5] * 14, **learners})
    friedman, ranks = found["friedman.tsv"].iloc[0], found["mean_ranks.tsv"].set_index("algorithm")
    assert friedman["p_value"] > 0.5
    assert friedman["critical_difference"] == pytest.approx(1.25, abs=0.005)  # Demšar (2006), section 3.2.2
    assert ranks["verdict"].to_dict() == {"baseline": "not tested"} | dict.fromkeys(learners, "better")
    assert ranks["dataset_rank"].mean() == pytest.approx(2.5) and np.isnan(ranks.loc["baseline", "dataset_rank"])
    assert found["task_scores.tsv"].query("algorithm == 'baseline'")["rank"].tolist() == [5] * 14


def test_no_differences_are_no_evidence():
    found = tables(dict.fromkeys(["baseline", "m/a", "m/b", "m/c"], [0.5] * 8))
    assert "friedman.tsv" not in found and found["mean_ranks.tsv"]["p_value"].dropna().tolist() == [1, 1, 1]


def test_holm_steps_down_and_skips_missing_values():
    np.testing.assert_allclose(holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6])), [0.09, np.nan, 0.04, 0.09, 0.6])


def test_ranks_and_wins_follow_the_direction_of_the_metric():
    found = tables({"baseline": [0.25, 0.25, 0.25], "m/a": [0.1, 0.2, 0.25], "m/b": [0.2, 0.1, 0.3]}, "ibs")
    ranks = found["mean_ranks.tsv"].set_index("algorithm")
    assert ranks["mean_rank"].to_dict() == pytest.approx({"m/a": 1.5, "m/b": 2, "baseline": 2.5})
    assert ranks.loc["m/a", ["wins", "ties", "losses", "median_difference"]].tolist() == pytest.approx([2, 1, 0, -0.05])
    wins = found["wins.tsv"].set_index(["algorithm", "other_algorithm"])["wins"]
    assert (wins["m/a", "m/b"], wins["m/b", "m/a"], len(wins)) == (2, 1, 6)


def test_tests_need_six_datasets_however_many_tasks_there_are():
    scores = {"baseline": [0.5] * 7, "m/a": np.linspace(0.6, 0.9, 7), "m/b": np.linspace(0.42, 0.56, 7)}
    scores["m/c"] = scores["m/b"] + 0.01
    few = tables(scores, datasets="aaabcde")
    assert "friedman.tsv" not in few and few["mean_ranks.tsv"]["p_value"].isna().all()
    enough = tables(scores, datasets="aabcdef")
    assert enough["mean_ranks.tsv"].iloc[0][["p_value", "p_holm"]].tolist() == [2 / 2**6, 6 / 2**6]
    assert enough["friedman.tsv"].iloc[0][["models", "datasets"]].tolist() == [3, 6]


def test_failing_never_helps_and_absent_models_are_left_out():
    scores = {"baseline": [0.5, 0.5], "m/a": [0.99, np.nan], "m/b": [0.4, 0.6], "m/absent": [0.9, None]}
    ranks = tables(scores, failed={("m/a", 0), ("m/a", 1)}, control="m/b")["mean_ranks.tsv"].set_index("algorithm")
    assert ranks["mean_rank"].to_dict() == {"baseline": 1.5, "m/b": 1.5, "m/a": 3}
    assert ranks.loc["m/a", ["other_algorithm", "losses"]].tolist() == ["m/b", 2]


def test_a_ranker_as_the_control_is_compared_behind_the_same_learner():
    strong, weak = np.linspace(0.8, 0.9, 10), np.linspace(0.6, 0.7, 10)
    scores = {"m/a+r/mine": strong, "m/a+r/old": strong - 0.01, "m/b+r/mine": weak, "m/b+r/old": weak + 0.01}
    ranks = tables({"baseline": [0.5] * 10, **scores}, control="r/mine")["mean_ranks.tsv"].query("ranker == 'r/old'")
    assert ranks[["algorithm", "other_algorithm", "other_ranker", "verdict"]].to_numpy().tolist() == [
        ["m/a", "m/a", "r/mine", "worse"],
        ["m/b", "m/b", "r/mine", "better"],
    ]


def test_one_test_gives_the_verdicts_against_the_control_and_the_leader():
    """m/a wins every task narrowly, which tests of mean ranks miss among erratic learners."""
    leader = np.linspace(0.7, 0.9, 10)
    erratic = {f"m/{shift}": leader + np.roll([0.1, -0.1, -0.12, 0.08, -0.11] * 2, shift) for shift in range(3)}
    found = tables({"baseline": [0.5] * 10, "m/a": leader, "m/b": leader - 0.001, **erratic}, control="m/b")
    ranks = found["mean_ranks.tsv"].set_index("algorithm")
    assert found["friedman.tsv"]["p_value"].item() > 0.05 and ranks.loc["m/a", "verdict"] == "better"
    assert ranks.loc[["m/a", "m/b", "m/0"], "verdict_best"].tolist() == ["not tested", "worse", "not shown"]
