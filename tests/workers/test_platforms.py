"""On Arm, only the algorithms whose packages are not built for it are lost. Windows is sent to WSL."""

import platform
import subprocess
import sys
import tarfile

import pytest

from harness.errors import InputError
from harness.workers.registry import Registry
from harness.workers.runtimes import archives
from harness.workers.runtimes.docker import DockerRuntime
from harness.workers.runtimes.images import build_context
from tests.support import Notes


class Notices(Notes):
    def notice(self, text):
        self.warnings.append(text)


@pytest.fixture(params=["Linux", "Darwin"])
def arm(request, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: request.param)
    monkeypatch.setattr(platform, "machine", lambda: "arm64" if request.param == "Darwin" else "aarch64")
    return request.param


def test_a_glob_skips_them_with_a_notice_and_a_name_is_refused(arm):
    progress = Notices()
    registry = Registry(runtime="local", progress=progress)
    kept = {algorithm.id for algorithm in registry.select(["mlr/*", "mlr/*"], "learner", "class")}
    lost = {"mlr/C50", "mlr/earth", "mlr/randomForestSRC", "mlr/RRF", *(["mlr/mlp"] if arm == "Darwin" else [])}
    assert kept == {a.id for a in registry.matching("mlr/*", "learner") if "class" in a.outcomes} - lost
    assert sorted(text.split()[0] for text in progress.warnings) == sorted(lost)
    with pytest.raises(InputError, match=r"mlr/earth cannot run here: conda-forge has no r-earth for \S+(arm|aarch)64"):
        registry.select(["mlr/earth"], "learner", "class")


@pytest.mark.parametrize(
    ("name", "kept", "lost"), [("mlr/svm", "r-randomforest=", "r-rrf"), ("mlr/mlp", "r-rsnns", "none")]
)
def test_an_image_leaves_out_what_linux_on_arm_lacks(arm, name, kept, lost):
    [algorithm] = Registry().matching(name)
    with tarfile.open(fileobj=build_context(algorithm.plugin, "aarch64")) as context:
        environment = context.extractfile("environment/environment.yml").read().decode()
    assert kept in environment
    assert lost not in environment


def test_an_intel_python_on_apple_silicon_goes_by_the_engines_processor(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    engine = DockerRuntime()
    engine._engine = {"Architecture": "aarch64"}  # as `docker info` gives it
    registry = Registry()
    monkeypatch.setattr(registry, "runtime", lambda name: engine)
    with pytest.raises(InputError, match="no r-earth for linux-aarch64"):
        registry.select(["mlr/earth"], "learner", "class")
    [svm] = registry.select(["mlr/svm"], "learner", "class")
    assert archives.file_stem(svm.plugin, engine.processor()).endswith("-arm64")


AS_ON_WINDOWS = "import signal, sys; del signal.SIGHUP; sys.modules['fcntl'] = sys.modules['resource'] = None; "


@pytest.mark.parametrize(
    "code",
    [
        "from harness.cli.main import main; main()",
        "import harness\ntry: harness.run\nexcept harness.HarnessError as error: sys.exit(error)",
    ],
)
def test_native_windows_gets_one_sentence_about_wsl(code):
    done = subprocess.run([sys.executable, "-c", AS_ON_WINDOWS + code, "run"], capture_output=True, text=True)
    assert done.returncode != 0
    [line] = done.stderr.splitlines()
    assert "WSL" in line
