import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import confusion_matrix

import harness
from harness.api.report import report
from harness.api.results import Results
from harness.cli.leaderboard import print_results
from harness.documents import schema_problem
from harness.errors import InputError
from harness.results.columns import NAME
from harness.results.tables import read_table
from tests.reporting.studies import HTML, LEARNERS, RANKERS, SURVIVAL, answer, figures, run_study, write_dataset

SURVIVAL_TASK = "выживание $1"
OF_ANY_TASK = {
    *("scores", "ranks", "time", "metric_ranks", "calibration", "agreement"),
    *("gain_clinical", "gain_genes", "gain_tuning", "gain_selection", "settings", "num_features", "ranker_learner"),
    *("top_features", "similarity", "stability", "components"),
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
    assert figures(full_run, f"{HTML}-") == OF_ANY_TASK | {"roc", "confusion", "decision_curve"}
    assert figures(full_run, f"{SURVIVAL_TASK}-") == OF_ANY_TASK | {
        "brier",
        "risk_groups",
        "roc",
        "decision_curve",
    }
    assert figures(many_tasks, "tasks_auroc_") == {"critical_difference", "heat_map", "mean_ranks", "wins", "relative"}
    assert figures(many_tasks, "grades-") == {"roc"}
    for path in [*full_run.glob("figures/*.svg"), *many_tasks.glob("figures/*.svg")]:
        assert ElementTree.parse(path).getroot().tag == "{http://www.w3.org/2000/svg}svg"
        assert len(read_table(path.with_suffix(".tsv")))


def test_a_small_run_draws_only_what_a_reader_acts_on(plain_run):
    assert {"roc", "calibration"} <= figures(plain_run, "main-") and len(figures(plain_run, "main-")) <= 5
    assert "figures/" not in (plain_run / "report.html").read_text("utf-8")


def test_the_terminal_prints_the_first_box_of_the_page(plain_run, capsys):
    print_results(Results(plain_run))
    printed = capsys.readouterr().out.split("\n\n")[1].splitlines()
    box = " ".join(answer(plain_run).split())
    assert len(printed) > 3 and all(line.removeprefix("- ") in box for line in printed)


def test_the_methods_describe_the_blend_and_name_no_step_that_did_not_happen(tmp_path):
    options = {"target": "status", "covariates": ["age"], "algorithms": "native/blend", "iterations": 2}
    results = harness.run(**write_dataset(tmp_path), **options, runtime="local", jobs=1, output_dir=tmp_path / "out")
    text = (results.folder / "methods.md").read_text("utf-8")
    assert "A weighted average of ridge regressions" in text and "It needs no tuning" not in text
    assert [words for words in ("indicator", "issing values", "inner loop", "ComBat") if words in text] == []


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
    assert "A test needs two splits" in answer(results.folder)
    means = results.leaderboard().set_index("algorithm")["mean"]
    for algorithm, curve in results.table("brier").groupby("algorithm"):
        assert np.trapezoid(curve["brier"], curve["time"]) / curve["time"].max() == pytest.approx(
            means[algorithm], abs=0.01
        )
    quarters = results.table("calibration").query("algorithm == @LEARNERS[0] and time == time.max()")
    assert quarters["expected"].is_monotonic_increasing and quarters["observed"].iloc[0] < quarters["observed"].iloc[-1]
    groups = read_table(results.folder / "figures" / "main-risk_groups.tsv").groupby("risk_group")
    assert groups["event_free"].last()["low risk"] > groups["event_free"].last()["high risk"]
    assert groups["at_risk"].first().sum() == results.predictions()["sample"].nunique()


def test_the_answer_covers_the_corrected_score_the_comparisons_and_the_failures(full_run):
    winner, text = Results(full_run).table("winner").iloc[0], answer(full_run)
    assert f"{winner['apparent']:.3f}" in text
    for words in ("better than chance", "control", "Adding the genes to age"):
        assert words in text
    page = (full_run / "report.html").read_text("utf-8")
    for detail in ("3 splits that all analyses share", "These data cannot tell"):
        assert detail in page and detail not in text
    assert re.search(r"broken/sometimes \(genes\) \(\d of 6\)", text)


def test_a_clear_signal_in_grouped_samples_passes_the_permutation_test(plain_run):
    rows = Results(plain_run).table("permutations").set_index("algorithm")
    assert rows.loc[LEARNERS[1], ["p_value", "p_adjusted"]].tolist() == [1 / 21, 1 / 21]
    assert rows.loc["baseline", "p_value"] == 1 and rows["null_mean"].between(0.4, 0.6).all()
    assert "permutation p = 0.048" in answer(plain_run)


def test_tasks_of_one_dataset_count_once_in_tests(many_tasks):
    first = Results(many_tasks).table("mean_ranks").iloc[0]
    assert first[["tasks", "datasets", "p_value"]].tolist() == [8, 7, 2 / 2**7]
    assert "are better than the baseline" in answer(many_tasks)
    assert "Friedman M (1937). The use of ranks" in (many_tasks / "methods.md").read_text("utf-8")


def test_the_page_reads_from_the_top_with_the_answer_first_and_timings_under_the_fold(tmp_path):
    files = write_dataset(tmp_path)
    clinical = pd.read_csv(files["clinical"], sep="\t")
    clinical.assign(copy=clinical["status"] + "!").to_csv(files["clinical"], sep="\t", index=False)
    sets = {"first": range(25), "last": range(60, 120)}
    gmt = tmp_path / "sets.gmt"
    gmt.write_text("".join(f"{name}\t\t" + "\t".join(f"G{n}" for n in genes) + "\n" for name, genes in sets.items()))
    tasks = {"main": files | {"target": "status", "covariates": ["age", "copy"]}}
    analysis = {
        "algorithms": LEARNERS[:2],
        "predictors": "genes",
        "rankers": RANKERS[:2],
        "num_features": [5],
        "iterations": 3,
    }
    folder = run_study(tmp_path, tasks, {"main": analysis}, gene_sets="sets.gmt", top_genes=10)
    page = (folder / "report.html").read_text("utf-8")
    parts = ["<title>Predicting status (yes against no)", 'class="answer"', 'class="warnings"']
    parts += [
        "<h4>ROC curve",
        "<h4>Calibration",
        "<h4>Top genes",
        "<h4>Gene sets",
        "<h3>Patients",
        '<details class="fold">',
        "<h4>Score against time",
    ]
    assert (places := [page.index(part) for part in parts]) == sorted(places)

    overlaps = Results(folder).table("gene_sets")
    top = Results(folder).table("rankings").groupby("feature")["mean_rank"].mean().nsmallest(10).index
    assert overlaps["gene_set"][0] == "first" and set(overlaps["genes"][0].split(", ")) == set(top) & {
        f"G{n}" for n in range(25)
    }
    ages = Results(folder).table("patients").query("variable == 'age'").set_index("subgroup")["median"]
    assert ages.to_dict() == {"": clinical["age"].median(), **clinical.groupby("status")["age"].median()}
    values = read_table(Path(files["data"])).set_index("gene").T
    scores, table = PCA(2).fit(values), Results(folder).table("components")
    np.testing.assert_allclose(table[["pc1_share", "pc2_share"]].iloc[0], scores.explained_variance_ratio_, atol=1e-4)
    assert abs(np.corrcoef(table["pc1"], scores.transform(values)[:, 0])[0, 1]) == pytest.approx(1)


def test_a_number_gets_its_own_figures_in_the_formats_asked_for(tmp_path):
    options = {"target": "age", "algorithms": "sklearn/ridge", "iterations": 2, "runtime": "local", "jobs": 1}
    results = harness.run(**write_dataset(tmp_path), **options, figure_format="pdf,png", output_dir=tmp_path / "out")
    dots = read_table(results.folder / "figures" / "main-residuals.tsv")
    means = results.predictions().query("algorithm != 'baseline'").groupby("sample")[["truth", "predicted"]].mean()
    assert sorted(dots["residual"]) == pytest.approx(sorted(means["truth"] - means["predicted"]))
    for suffix, start in ((".pdf", b"%PDF"), (".png", b"\x89PNG")):
        assert (results.folder / "figures" / f"main-observed{suffix}").read_bytes().startswith(start)
    with pytest.raises(InputError, match="no figure format 'gif'"):
        report(results.folder, figure_format="gif")


def test_the_methods_text_comes_from_the_record(plain_run, full_run):
    text = (plain_run / "methods.md").read_text("utf-8")
    for words in (
        "40 samples",
        "20 samples were left out",
        "5 Monte Carlo splits",
        "given by the column 'patient'",
        "20 shuffles",
        "numpy 2.",
        "Pearson (1895)",
    ):
        assert words in text
    assert "Friedman" not in text
    outside_code = re.sub("`[^`]*`", "", (full_run / "methods.md").read_text("utf-8"))
    assert "<" not in outside_code and "inner loop" in outside_code
    assert "| Task | Samples |" in outside_code and " = 1.0, 0.3 or 3.0." in outside_code
    assert schema_problem(json.loads((full_run / "run.json").read_bytes()), "run") is None


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"signal": 0.0}, "No model (is shown to predict|predicts) status"),
        ({"signal": 0.0, "task": SURVIVAL}, "No model is shown to predict survival"),
        ({"algorithms": ["baseline"]}, "Only the baseline ran"),
        (
            {"algorithms": ["broken/always"], "task": SURVIVAL, "rankers": RANKERS[:2], "num_features": [5]},
            "No model finished",
        ),
        ({"task": {"target": "grade", "test_by": "site"}, "metric": "mcc"}, "No model is shown to predict grade"),
    ],
    ids=["noise", "survival noise", "baseline only", "every fit failed", "three classes by cohort"],
)
@pytest.mark.filterwarnings("error")
def test_poor_runs_get_a_page_that_claims_nothing(tmp_path, options, words):
    text = answer(small_run(tmp_path, **options))
    assert re.search(words, text) and "A model of" not in text and "nan" not in text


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


def test_the_methods_call_nothing_tuned_when_learners_are_only_combined(tmp_path):
    methods = (small_run(tmp_path, combine="best", iterations=2) / "methods.md").read_text("utf-8")
    assert "gave held-out predictions" in methods and "chose parameter settings" not in methods
