import numpy as np
import pandas as pd
import pytest
from scipy import stats

from harness.results.across import across_tables
from harness.results.significance import friedman, holm, wilcoxon


def tables(scores, metric="auroc", datasets=None, failed=(), control="baseline"):
    """`scores` is algorithm -> a score for each task, or None where the task lacks it."""
    rows = [
        (f"t{task}", "main", algorithm, "", metric, score, int((algorithm, task) in failed))
        for algorithm, own in scores.items()
        for task, score in enumerate(own)
        if score is not None
    ]
    summary = pd.DataFrame(rows, columns=["task", "analysis", "algorithm", "ranker", "metric", "mean", "failed"])
    datasets = datasets or range(len(scores["baseline"]))
    tasks = {f"t{task}": {"metric": metric, "dataset": str(dataset)} for task, dataset in enumerate(datasets)}
    return dict(across_tables(summary, tasks, control))


@pytest.mark.parametrize("seed", range(5))
def test_rank_tests_match_scipy(seed):
    random = np.random.RandomState(seed)
    distinct, tied = random.normal(0.4, size=6 + 8 * seed), random.randint(-2, 4, 8) * 1.0
    assert wilcoxon(distinct) == pytest.approx(stats.wilcoxon(distinct, method="exact").pvalue)
    assert wilcoxon(tied) == pytest.approx(stats.wilcoxon(tied, method=stats.PermutationMethod()).pvalue)
    scores = random.randint(4, size=(7, 5))
    assert friedman(stats.rankdata(scores, axis=1)) == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))


def test_no_differences_are_no_evidence():
    assert wilcoxon(np.zeros(8)) == 1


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
    few = tables(scores, datasets="aaabcde")
    assert "friedman.tsv" not in few and few["mean_ranks.tsv"]["p_value"].isna().all()
    enough = tables(scores, datasets="aabcdef")
    assert enough["mean_ranks.tsv"].iloc[0][["p_value", "p_holm"]].tolist() == [2 / 2**6, 4 / 2**6]
    assert enough["friedman.tsv"].iloc[0][["models", "datasets"]].tolist() == [3, 6]


def test_failing_never_helps_and_absent_models_are_left_out():
    scores = {"baseline": [0.5, 0.5], "m/a": [0.99, np.nan], "m/b": [0.4, 0.6], "m/absent": [0.9, None]}
    ranks = tables(scores, failed={("m/a", 0), ("m/a", 1)}, control="m/b")["mean_ranks.tsv"].set_index("algorithm")
    assert ranks["mean_rank"].to_dict() == {"baseline": 1.5, "m/b": 1.5, "m/a": 3}
    assert ranks.loc["m/a", ["other_algorithm", "losses"]].tolist() == ["m/b", 2]
