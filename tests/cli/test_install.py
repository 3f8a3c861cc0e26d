"""The package works outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = ["harness", "plugins", "containers", "schemas", "examples", "pyproject.toml", "README.md", "LICENSE"]


def call(*arguments, **options):
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.ci)])
def test_an_install_elsewhere_runs_the_example(source, tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if source == "wheel":
        call(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        [package] = tmp_path.glob("*.whl")
        names = zipfile.ZipFile(package).namelist()
        assert {name.split("/")[0] for name in names if "dist-info" not in name} == {"harness"}
    else:
        repository = tmp_path / "repository"
        shutil.copytree(
            ROOT,
            repository,
            ignore=lambda folder, names: set(names) - set(SOURCES) if folder == str(ROOT) else {"__pycache__"},
        )
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for arguments in (["init"], ["add", "."], ["commit", "-m", "test"]):
            call(*git, *arguments)
        package = f"git+file://{repository}"
    call(*pip, "install", "--no-deps", "--target", tmp_path / "site", package)
    installed = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(tmp_path / "site")}}
    run = [tmp_path / "site" / "bin" / "harness", "run", "-a", "weka/LibSVM", "--iterations", 2, "--runtime", "local"]
    assert "weka/LibSVM" in call(*run, "-o", "out", **installed)
    assert str(tmp_path / "site") in (tmp_path / "out" / "study.yaml").read_text()
    assert (tmp_path / "out" / "report.html").exists()
