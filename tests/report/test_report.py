import html
import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from harness.api.report import report
from harness.api.results import Results
from harness.documents import schema_problem
from harness.errors import InputError
from harness.results.tables import NAME, read_table
from tests.report.studies import HTML, LEARNERS, RANKERS, SURVIVAL, run_study, write_dataset

SURVIVAL_TASK = "выживание $1"
OF_ANY_TASK = {
    *("scores", "ranks", "running_mean", "time", "metric_ranks", "calibration", "agreement"),
    *("gain_clinical", "gain_genes", "gain_tuning", "gain_selection", "settings", "num_features", "ranker_learner"),
    *("top_features", "similarity", "stability"),
}


def answer(folder):
    """The text of the page's first answer."""
    block = (folder / "report.html").read_text("utf-8").split('<div class="answer">')[1].split("</div>")[0]
    return html.unescape(re.sub("<[^>]*>", " ", block))


def figures(folder, prefix):
    return {
        path.stem.removeprefix(prefix) for path in (folder / "figures").glob("*.svg") if path.stem.startswith(prefix)
    }


def small_run(folder, task=None, signal=1.0, settings=None, report=True, **analysis):
    task = write_dataset(folder, signal=signal) | (task or {"target": "status"})
    analyses = {"main": {"algorithms": LEARNERS[:2], "iterations": 3} | analysis}
    return run_study(folder, {"main": task}, analyses, report, **settings or {})


@pytest.fixture(scope="module")
def plain_run(tmp_path_factory):
    task = {"target": "status", "group": "patient", "keep": {"site": ["north", "south"]}}
    return small_run(tmp_path_factory.mktemp("plain"), task, 2.0, {"permutations": 20}, iterations=5)


def test_every_figure_that_applies_is_a_valid_svg_beside_its_table(full_run, many_tasks):
    assert figures(full_run, f"{HTML}-") == OF_ANY_TASK | {"roc", "precision_recall", "confusion"}
    assert figures(full_run, f"{SURVIVAL_TASK}-") == OF_ANY_TASK | {"brier", "risk_groups"}
    assert figures(many_tasks, "tasks_auroc_") == {"mean_ranks", "wins", "relative"}
    assert figures(many_tasks, "grades-") == {"scores", "roc"}
    for path in [*full_run.glob("figures/*.svg"), *many_tasks.glob("figures/*.svg")]:
        assert ElementTree.parse(path).getroot().tag == "{http://www.w3.org/2000/svg}svg"
        assert len(read_table(path.with_suffix(".tsv")))


def test_class_figures_agree_with_the_scores_and_predictions(full_run):
    results = Results(full_run)
    winner = results.table("winner").iloc[0]
    rows = results.predictions(HTML).merge(winner[NAME].to_frame().T)
    cells = read_table(full_run / "figures" / f"{HTML}-confusion.tsv").pivot(index="truth", columns="predicted")
    np.testing.assert_array_equal(cells, confusion_matrix(rows["truth"], rows["predicted"]))
    means = read_table(full_run / "figures" / f"{HTML}-scores.tsv").set_index("label")["mean"]
    for label, curve in read_table(full_run / "figures" / f"{HTML}-roc.tsv").groupby("label"):
        assert np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"]) == pytest.approx(
            means[label], abs=0.01
        )


def test_survival_tables_agree_with_the_scores(tmp_path):
    results = Results(small_run(tmp_path, SURVIVAL, iterations=1))
    assert "one split cannot show" in answer(results.folder)
    means = results.leaderboard().set_index("algorithm")["mean"]
    for algorithm, curve in results.table("brier").groupby("algorithm"):
        assert np.trapezoid(curve["brier"], curve["time"]) / curve["time"].max() == pytest.approx(
            means[algorithm], abs=0.01
        )
    quarters = results.table("calibration").query("algorithm == @LEARNERS[0]")
    assert quarters["expected"].is_monotonic_increasing and quarters["observed"].iloc[0] < quarters["observed"].iloc[-1]
    areas = read_table(results.folder / "figures" / "main-risk_groups.tsv").groupby("risk")["event_free"].last()
    assert areas["low risk"] > areas["high risk"]


def test_the_answer_covers_the_corrected_score_the_comparisons_and_the_failures(full_run):
    winner, text = Results(full_run).table("winner").iloc[0], answer(full_run)
    assert f"AUROC is {winner['apparent']:.3f}" in text
    for words in (
        "3 splits that all analyses share",
        "Against the baseline",
        "control",
        "clinical-only",
        "cannot tell it",
    ):
        assert words in text
    assert re.search(r"broken/sometimes \(genes\) \(\d of 6\)", text)


def test_a_clear_signal_in_grouped_samples_passes_the_permutation_test(plain_run):
    rows = Results(plain_run).table("permutations").set_index("algorithm")
    assert rows.loc[LEARNERS[1], ["p_value", "p_adjusted"]].tolist() == [1 / 21, 1 / 21]
    assert rows.loc["baseline", "p_value"] == 1 and rows["null_mean"].between(0.4, 0.6).all()
    assert "permutation p = 0.048" in answer(plain_run)


def test_tasks_of_one_dataset_count_once_in_tests(many_tasks):
    first = Results(many_tasks).table("mean_ranks").iloc[0]
    assert first[["tasks", "datasets", "p_value"]].tolist() == [8, 7, 2 / 2**7]
    assert "Better than the baseline by Wilcoxon's test" in answer(many_tasks)
    assert "Friedman (1937)" in (many_tasks / "methods.md").read_text("utf-8")


def test_the_methods_text_comes_from_the_record(plain_run, full_run):
    text = (plain_run / "methods.md").read_text("utf-8")
    for words in (
        "40 samples",
        "20 samples were left out",
        "5 Monte Carlo splits",
        "`patient`",
        "20 shuffles",
        "numpy 2.",
        "Pearson (1895)",
    ):
        assert words in text
    assert "Friedman" not in text
    outside_code = re.sub("`[^`]*`", "", (full_run / "methods.md").read_text("utf-8"))
    assert "<" not in outside_code and "inner loop" in outside_code
    assert schema_problem(json.loads((full_run / "run.json").read_bytes()), "run") is None


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"signal": 0.0}, "not shown to beat the baseline|No model did better than the baseline"),
        ({"signal": 0.0, "task": SURVIVAL}, "No model did better than the baseline"),
        ({"algorithms": ["baseline"]}, "Only the baseline ran"),
        (
            {"algorithms": ["broken/always"], "task": SURVIVAL, "rankers": RANKERS[:2], "num_features": [5]},
            "No model finished",
        ),
        ({"task": {"target": "grade", "test_by": "site"}, "metric": "mcc"}, "not shown to beat"),
    ],
    ids=["noise", "survival noise", "baseline only", "every fit failed", "three classes by cohort"],
)
@pytest.mark.filterwarnings("error")
def test_poor_runs_get_a_page_that_claims_nothing(tmp_path, options, words):
    text = answer(small_run(tmp_path, **options))
    assert re.search(words, text) and "beats the baseline" not in text and "nan" not in text


def test_a_copy_of_the_tables_gives_the_same_files(plain_run, tmp_path):
    made = ["report.html", "methods.md", "figures"]
    copy = shutil.copytree(plain_run, tmp_path / "copy", ignore=shutil.ignore_patterns("store", ".harness", *made))
    assert report(copy) == copy / "report.html"
    for path in [plain_run / "report.html", plain_run / "methods.md", *plain_run.glob("figures/*")]:
        assert (copy / path.relative_to(plain_run)).read_bytes() == path.read_bytes()


def test_a_folder_that_is_no_run_is_refused_and_left_alone(tmp_path):
    with pytest.raises(InputError, match="is no run"):
        report(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("run.json", lambda text: text[:200]),
        ("run.json", lambda text: text.replace('"format_version": 1', '"format_version": 2')),
        ("run.json", lambda text: text.replace('"analyses"', '"other"')),
        ("summary.tsv", lambda text: ""),
        ("summary.tsv", lambda text: text.replace("\t", ";")),
        ("summary.tsv", lambda text: text.replace("0.", "0,")),
        ("summary.tsv", lambda text: text[: len(text) // 2]),
        ("winner.tsv", lambda text: text.splitlines()[0]),
        ("comparisons.tsv", lambda text: text[:200]),
        ("metrics.tsv", lambda text: text[: len(text) // 2]),
        ("predictions/main.tsv", lambda text: text[: len(text) // 2]),
        ("timings.tsv", None),
    ],
)
def test_a_damaged_file_is_named_and_the_earlier_report_is_kept(plain_run, tmp_path, file, damage):
    copy = shutil.copytree(plain_run, tmp_path / "copy", ignore=shutil.ignore_patterns("store"))
    if damage:
        (copy / file).write_text(damage((copy / file).read_text("utf-8")), "utf-8")
    else:
        (copy / file).unlink()
    with pytest.raises(InputError, match=f"{file}.*\n.*Run the study again"):
        report(copy)
    assert (copy / "report.html").read_bytes() == (plain_run / "report.html").read_bytes()
