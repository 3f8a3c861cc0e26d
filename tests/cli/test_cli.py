import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from sklearn.feature_selection import f_classif

from harness import resources
from tests.support import command, flags, make_data, save_data

EXAMPLE = [
    "--data",
    resources.EXAMPLE_DATA / "expression.tsv.gz",
    "--clinical",
    resources.EXAMPLE_DATA / "clinical.tsv",
]


def test_the_headline_command_runs_without_an_engine(tmp_path):
    no_engine = {"DOCKER_HOST": f"unix://{tmp_path}/absent"}
    done = command("run", "--algorithm", "weka/LibSVM", cwd=tmp_path, env=no_engine)
    assert done.returncode == 0, done.stderr
    assert "bundled example" in done.stderr
    assert "Runtime: local" in done.stderr
    assert "79 samples, 12,625 features" in done.stdout
    [folder] = tmp_path.glob("results/example-*")
    summary = pd.read_csv(folder / "summary.tsv", sep="\t").query("metric == 'auroc'").set_index("algorithm")
    assert summary["mean"]["weka/LibSVM"] > 0.7
    assert summary["splits"].tolist() == [50, 50]
    assert (folder / "report.html").exists()


@pytest.mark.docker
def test_docker_is_used_when_an_engine_answers(tmp_path):
    done = command("run", "-a", "weka/LibSVM", "--iterations", 2, "--no-report", "-o", tmp_path)
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "run.json").read_text())["runtime"] == "docker"


@pytest.mark.parametrize(
    ("arguments", "phrases"),
    [
        (["-a", "weka/libsvm"], ["Did you mean 'weka/LibSVM'"]),
        (["-a", "weka/ReliefF"], ["is a ranker", "--ranker"]),
        (["-a", "native/ridge_cox"], ["cannot handle a class outcome"]),
        (["-a", "sklearn/svm", "--param", "sklearn/svm:C=-1"], ["'C' of sklearn/svm"]),
        ([*EXAMPLE, "--target", "molbiol"], ["molbiol", "'mol.biol'", "'sex'"]),
        ([*EXAMPLE, "--target", "mol.biol"], ["p15/p16", "1 sample", "--min-class-size"]),
        ([*EXAMPLE[:2], "--clinical", "other/clinical.tsv"], ["01005", "s000"]),
        (["-o", "other"], ["other", "did not write"]),
        (["--num-features", "10"], ["no ranker"]),
        (["--folds", "100"], ["too few for 100 folds"]),
        (["--memory", "4"], ["--memory 4G"]),
        (["--runtime", "lokal"], ["no runtime 'lokal'"]),
        (["absent.yaml"], ["absent.yaml"]),
    ],
)
def test_bad_input_is_refused_before_anything_is_built(arguments, phrases, tmp_path):
    save_data(tmp_path / "other", *make_data())
    done = command("run", *arguments, cwd=tmp_path, env={"HARNESS_CACHE": str(tmp_path / "cache")})
    assert done.returncode == 2
    assert [phrase for phrase in ["Error: ", *phrases] if phrase not in done.stderr] == [], done.stderr
    assert "Traceback" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["other"]


def test_rank_prints_the_librarys_scores(tmp_path):
    expression, clinical = make_data()
    files = flags(save_data(tmp_path, expression, clinical))
    done = command("rank", *files, "--ranker", "sklearn/anova", "--num-features", 5, "--runtime", "local")
    table = pd.read_csv(io.StringIO(done.stdout), sep="\t")
    expected = pd.Series(f_classif(expression, clinical["Class"])[0], expression.columns).nlargest(5)
    assert list(table.columns) == ["ranker", "rank", "feature", "score", "direction", "p_value", "fdr"]
    assert table["feature"].tolist() == list(expected.index)
    assert table["score"].tolist() == pytest.approx(expected.tolist())


def test_inspect_describes_the_example():
    done = command("inspect")
    assert "BCR/ABL 37, NEG 42" in done.stdout


def test_algorithms_are_listed_and_described(tmp_path):
    no_cache = {"HARNESS_CACHE": str(tmp_path / "cache")}
    listed = json.loads(command("algorithms", "weka/OneR", "--json", env=no_cache).stdout)
    assert [(one["role"], one["outcomes"]) for one in listed] == [("learner", ["class"]), ("ranker", ["class"])]
    assert "rbf, linear, poly, sigmoid" in command("algorithms", "sklearn/svm", env=no_cache).stdout
    assert not (tmp_path / "cache").exists()


def test_doctor_says_how_to_mend_a_bad_cache(tmp_path):
    (tmp_path / "file").touch()
    done = command("doctor", env={"HARNESS_CACHE": str(tmp_path / "file" / "cache")})
    assert done.returncode == 1
    assert "Set HARNESS_CACHE" in done.stdout


def test_the_command_line_loads_without_heavy_libraries():
    script = "import sys, harness.cli.main; print(*{'numpy', 'pandas', 'pyarrow', 'docker'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_accented_names_are_printed_in_an_ascii_locale(tmp_path):
    files = save_data(tmp_path, *make_data(classes=("bénin", "malin")))
    done = command("inspect", *flags(files), env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert done.returncode == 0, done.stderr
    assert "bénin" in done.stdout
