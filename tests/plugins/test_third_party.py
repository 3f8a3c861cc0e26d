"""Plugins from outside the repository, through the command line as their authors use it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif

from harness import resources
from harness.api.scaffold import new_plugin
from harness.conformance.bench import classes, open_bench
from harness.conformance.checks import CHECKS
from harness.errors import InputError
from harness.progress import Progress
from harness.workers.manifest import read_manifest
from harness.workers.registry import Registry
from harness.workers.runtimes.images import image_name
from harness.workers.startup import build_missing

ROOT = Path(__file__).parents[2]
NODE = ROOT / "examples" / "plugins" / "node"
TUTORIAL = ROOT / "docs" / "plugins.md"
SCAFFOLDED = {"mine/centroid", "mine/mean_difference"}


def run(command, folder, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "HARNESS_PLUGIN_PATH": "", **{k: str(v) for k, v in variables.items()}}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def listed(folder, *flags, **variables):
    done = run(["harness", "algorithms", "--json", *flags], folder, **variables)
    assert done.returncode == 0, done.stderr
    return {algorithm["id"] for algorithm in json.loads(done.stdout)}


def assert_passes_check(plugin, runtime):
    done = run(["harness", "plugin", "check", plugin, "--runtime", runtime], plugin.parent)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"^ok .*\((\w+), class\)", done.stdout, re.MULTILINE) == ["learner", "ranker"]


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def mine(tmp_path):
    return new_plugin("mine", parent=tmp_path)


@pytest.mark.parametrize("language", ["python", "r"])
def test_a_scaffold_passes_the_check(tmp_path, language):
    assert run(["harness", "plugin", "new", "my-method", "--language", language], tmp_path).returncode == 0
    assert_passes_check(tmp_path / "my-method", "local")


def test_the_python_scaffold_shares_the_sklearn_environment(mine):
    ours, theirs = (read_manifest(folder)[0].plugin for folder in (mine, resources.PLUGINS / "sklearn"))
    assert ours.environment_digest == theirs.environment_digest


def test_a_path_makes_that_folder_and_its_last_part_is_the_name(tmp_path):
    folder = new_plugin("methods/mine/", parent=tmp_path)

    assert folder == tmp_path / "methods" / "mine"
    assert {algorithm.id for algorithm in read_manifest(folder)} == SCAFFOLDED


def test_scaffolding_never_overwrites(mine):
    (mine / "worker.py").write_text("a week of work")

    with pytest.raises(InputError, match="already exists"):
        new_plugin("mine", parent=mine.parent)
    assert (mine / "worker.py").read_text() == "a week of work"


@pytest.mark.parametrize(
    ("name", "language", "cause"),
    [
        ("My Method", "python", "cannot name a plugin"),
        ("mine\n", "python", "cannot name a plugin"),
        (".", "python", "cannot name a plugin"),
        ("2024", "r", "would not read it as text"),
        ("methods/weka", "python", "built-in family"),
        ("mine", "julia", "no plugin template"),
    ],
)
def test_a_refused_scaffold_leaves_nothing(tmp_path, name, language, cause):
    with pytest.raises(InputError, match=cause):
        new_plugin(name, language, tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_flag_registers_a_plugin(mine):
    assert listed(mine.parent, "--plugin", "mine") >= SCAFFOLDED


def test_the_path_variable_registers_plugins_and_folders_of_them(mine, tmp_path):
    other = new_plugin("collection/other", parent=tmp_path)

    found = listed(tmp_path, HARNESS_PLUGIN_PATH=f"{mine}{os.pathsep}{other.parent}")

    assert found >= {*SCAFFOLDED, "other/centroid"}


def install_package(site):
    """A package as pip leaves it, with the entry point and the module that the docs show."""
    new_plugin("mine", parent=site / "my_methods").rename(site / "my_methods" / "plugin")
    (site / "my_methods" / "__init__.py").write_text(re.findall(r"```python\n(.*?)```", TUTORIAL.read_text(), re.S)[0])
    record = site / "my_methods-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: my-methods\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[harness]\nmy_methods = my_methods\n")


def test_an_entry_point_registers_a_plugin(tmp_path):
    install_package(tmp_path / "site")
    assert listed(tmp_path, PYTHONPATH=tmp_path / "site") >= SCAFFOLDED


def test_nothing_is_loaded_from_the_working_directory(mine):
    install_package(mine)
    new_plugin("plugins/mine", parent=mine)

    assert not listed(mine, HARNESS_PLUGIN_PATH=os.pathsep) & SCAFFOLDED


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("    grid:", "    gird:", "unknown key 'gird'. Did you mean 'grid'"),
        ("role: ranker", "role: filter", "'filter' is not one of"),
        ("    outcomes: [class", "\toutcomes: [class", "line 7 is not valid YAML"),
        ("temperature: [", "heat: [", "'heat' without declaring it"),
        ("mine/centroid", "sklearn/svm", "sklearn/svm is declared twice"),
    ],
)
def test_a_bad_manifest_gets_a_clear_error(mine, old, new, cause):
    edit(mine / "plugin.yaml", old, new)

    done = run(["harness", "algorithms", "--plugin", "mine"], mine.parent)

    assert done.returncode == 2
    assert cause in done.stderr
    assert "mine/plugin.yaml" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_docs_list_every_check():
    section = TUTORIAL.read_text().partition("\n## The checks")[2]
    first_cells = "".join(re.findall(r"^\|(.*?)\|", section, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == {check.name for check in CHECKS}


@pytest.mark.slow
def test_the_r_tutorial_works_as_typed(tmp_path):
    section = TUTORIAL.read_text().partition("## Tutorial: R\n")[2].partition("\n## ")[0]

    done = run(["sh", "-ec", "".join(re.findall(r"```sh\n(.*?)```", section, re.S))], tmp_path)

    assert done.returncode == 0, done.stdout + done.stderr
    summary = pd.read_csv(tmp_path / "comparison-r" / "summary.tsv", sep="\t").set_index(["metric", "algorithm"])
    assert summary["mean"]["auroc"][["mine-r/pca_lda", "weka/LibSVM"]].min() > 0.6


@pytest.fixture(scope="module")
def node_image():
    plugin = read_manifest(NODE)[0].plugin
    build_missing(Registry().runtime("docker"), [plugin], Progress())
    return image_name(plugin)


@pytest.mark.docker
def test_a_plugin_with_only_a_dockerfile_passes_the_check():
    assert_passes_check(NODE, "docker")


@pytest.mark.docker
def test_a_ready_image_needs_only_a_manifest(node_image, tmp_path):
    (tmp_path / "plugin.yaml").write_text(f"image: {node_image}\n{(NODE / 'plugin.yaml').read_text()}")
    learner, ranker = read_manifest(tmp_path)
    codes = np.arange(30) % 3
    samples = np.random.RandomState(0).normal(size=(30, 8)) + np.outer(codes, np.linspace(0, 2, 8))

    with open_bench(Registry().runtime("docker"), [learner, ranker]) as bench:
        ranking = bench.rank(ranker, samples, classes(codes))
        prediction = bench.predict(learner, samples, classes(codes), samples)

    np.testing.assert_allclose(ranking.scores * 27 / 2, f_classif(samples, codes)[0][ranking.order])
    means = np.array([samples[codes == code].mean(axis=0) for code in range(3)])
    variances = ((samples - means[codes]) ** 2).sum(axis=0) / 27
    likelihoods = np.exp(-((samples[:, None] - means) ** 2 / variances).sum(axis=2) / 2)
    np.testing.assert_allclose(prediction.probabilities, likelihoods / likelihoods.sum(axis=1, keepdims=True))


@pytest.mark.docker
def test_the_example_exits_at_the_end_of_its_input(node_image):
    hello = {"type": "hello", "contract": 1, "input_dir": "/tmp", "output_dir": "/tmp", "algorithms": []}
    command = ["docker", "run", "--rm", "--interactive", "--network", "none", node_image]

    done = subprocess.run(command, input=json.dumps(hello) + "\n", capture_output=True, text=True, timeout=120)

    assert done.returncode == 0
    assert json.loads(done.stdout)["status"] == "ok"
