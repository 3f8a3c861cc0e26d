"""Runs and models record their exact packages, and other versions never slip in unannounced."""

import json
import shutil

import pytest

import harness
from harness.api.run import dry_run
from harness.workers.packages import differences
from harness.workers.registry import Registry
from tests.support import RUNTIMES, Notes, make_data

DATA = dict(zip(("data", "clinical"), make_data(), strict=True))
# While this file exists, the worker reports the packages of a build at a later date.
LATER_BUILD = """
import harness_worker.server as server
if Path({!r}).exists():
    now = ["numpy=9.0=later" if line.startswith("numpy=") else line for line in server.installed_packages()]
    server.installed_packages = lambda: now
"""


@pytest.fixture
def plugin(debug_plugin, tmp_path):
    folder = shutil.copytree(debug_plugin, tmp_path / "plugin")
    with (folder / "worker.py").open("a") as worker:
        worker.write(LATER_BUILD.format(str(tmp_path / "rebuilt")))
    return folder


def train(plugin, folder, runtime="local"):
    harness.train(**DATA, algorithms="debug/centroid", plugin=plugin, runtime=runtime, output_dir=folder)
    return json.loads((folder / "model.json").read_text())


def predict(folder, runtime="local"):
    notes = Notes()
    predictions = harness.predict(folder, data=DATA["data"], runtime=runtime, progress=notes).predictions
    return predictions["prob_a"].tolist(), [text for text in notes.warnings if "packages" in text]


def test_a_run_records_each_package_with_no_address(run, debug_plugin):
    [environment] = run(algorithms="debug/centroid", iterations=2).record["environments"]
    [algorithm] = Registry([debug_plugin]).matching("debug/centroid")
    [record] = Registry().runtime("local").prefix(algorithm.plugin).glob("conda-meta/scikit-learn-*.json")

    assert (environment["plugin"], environment["fits"]) == ("debug", 2)
    assert "{name}={version}={build}".format(**json.loads(record.read_text())) in environment["packages"]
    assert not [line for line in environment["packages"] if "/" in line or line.count("=") != 2]


@pytest.mark.parametrize("more", [{"iterations": 3}, {"permutations": 1}])
def test_fits_of_two_builds_are_reported_at_every_run(more, run, plugin, tmp_path):
    options = {"algorithms": "debug/centroid", "plugin": plugin, "iterations": 2}
    first = run(**options).record
    (tmp_path / "rebuilt").touch()

    stored = run(**options).record
    assert (stored["fits"]["computed"], stored["environments"]) == (0, first["environments"])
    assert stored["warnings"] == first["warnings"]
    assert dry_run(**DATA, **options, output_dir=tmp_path / "out").to_compute == 0

    for _ in range(2):
        mixed = run(**options | more).record
        [warning] = (text for text in mixed["warnings"] if "mix library versions" in text)
        assert "9.0 later" in warning
        assert len(mixed["environments"]) == 2


@pytest.mark.docker
def test_runtimes_with_the_same_builds_share_fits_without_a_warning(run):
    run(algorithms="debug/centroid", iterations=1, runtime="local")
    record = run(algorithms="debug/centroid", iterations=2, runtime="docker").record
    assert record["fits"]["reused"] == 2
    # The two may have been built months apart, but the installers that only an image has make no difference.
    mixed = [text for text in record["warnings"] if "mix library" in text]
    assert not [text for text in mixed if "absent" in text]
    assert len(record["environments"]) == 1 + len(mixed)


def test_a_model_whose_packages_cannot_be_had_says_so_and_predicts(plugin, tmp_path):
    (tmp_path / "rebuilt").touch()
    assert "numpy=9.0=later" in train(plugin, tmp_path / "model")["packages"]
    expected, warnings = predict(tmp_path / "model")
    assert not warnings

    (tmp_path / "rebuilt").unlink()
    predicted, [warning] = predict(tmp_path / "model")
    assert predicted == expected
    assert "cannot be had here" in warning
    assert "numpy 9.0 later / 2." in warning


@pytest.mark.ci
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_model_gets_the_packages_that_trained_it_after_the_pins_have_drifted(runtime, plugin, tmp_path):
    """A tighter pin at training stands for the earlier date, when that version was the newest."""
    loose = "dependencies: [python=3.12, numpy=2.4, pyarrow-core=24.0, pip: [six]]"
    (plugin / "environment.yml").write_text(loose.replace("six", "six==1.15.0"))
    with (plugin / "worker.py").open("a") as worker:
        worker.write("import six\nassert six.__version__ == '1.15.0'\n")
    assert "six==1.15.0" in train(plugin, tmp_path / "model", runtime)["packages"]

    (tmp_path / "model" / "plugin" / "environment.yml").write_text(loose)
    assert predict(tmp_path / "model", runtime)[1] == []


def test_changed_versions_are_named_before_rebuilds():
    before = ["a=1=x", "b=1=x", "gone=1=x", "same=1=x", "z==1"]
    after = ["a=1=y", "b=2=x", "new==1", "same=1=x", "z==2"]
    assert differences(before, after) == "b 1 x / 2 x, z 1 / 2, a 1 x / 1 y, gone 1 x / absent and 1 more"
    assert differences(before, before) == ""
