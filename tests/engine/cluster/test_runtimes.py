"""Apptainer and Podman, on the image of the sklearn plugin that Docker builds."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import psutil
import pytest

from harness.errors import MachineError
from harness.progress import Progress
from harness.workers.failure import FitFailure
from harness.workers.limits import Limits
from harness.workers.registry import Registry
from harness.workers.runtimes import archives, images
from harness.workers.runtimes.podman import PodmanRuntime
from harness.workers.startup import build_missing, open_pool
from tests.engine.cluster.support import assert_same_results, finish, record, run, start, write_study

pytestmark = pytest.mark.docker

[SVM] = Registry().matching("sklearn/svm", "learner")
EVERY_LIMIT = ["one_cpu", "memory", "no_network", "isolated_files"]


@pytest.fixture(scope="module", params=["apptainer", pytest.param("podman", marks=pytest.mark.slurm)])
def runtime(request, tmp_path_factory):
    """Built as on a cluster: from an exported image, with no Docker engine in reach."""
    if shutil.which(request.param) is None and not os.environ.get("CI"):
        pytest.skip(f"{request.param} is not installed")
    runtime = Registry().runtime(request.param)
    if not runtime.is_built(SVM.plugin):
        folder = tmp_path_factory.mktemp("images: exported")
        finish(start("plugin", "build", "sklearn", "--export", folder))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("HARNESS_IMAGES", str(folder))
            patch.setenv("DOCKER_HOST", f"unix://{folder}/no-engine")
            build_missing(runtime, [SVM.plugin], Progress())
        shutil.rmtree(folder)
    return runtime


def sees(process, inputs):
    with contextlib.suppress(OSError):
        return inputs.samefile(f"/proc/{process.pid}/root/exchange/inputs")


def test_the_tables_are_those_of_a_local_run(runtime, tmp_path, reference):
    flags = ["--runtime", runtime.name, "--jobs", "1", "--scratch", tmp_path / "my scratch, a:b"]
    run(write_study(tmp_path), tmp_path / "out", *flags)

    assert_same_results(tmp_path / "out", reference)
    assert (record(tmp_path / "out")["runtime"], record(tmp_path / "out")["enforced"]) == (runtime.name, EVERY_LIMIT)


def test_a_worker_is_confined_as_the_record_says(runtime, tmp_path, monkeypatch):
    (tmp_path / "private").touch()
    monkeypatch.setenv("APPTAINER_BIND", str(tmp_path))
    monkeypatch.setenv("PRIVATE_VARIABLE", "1")
    with open_pool(runtime, [SVM], 1, Limits(60, 1 << 30)) as pool:
        pool.call(SVM.plugin, lambda worker: None)
        [*_, worker] = (
            process
            for process in psutil.process_iter(["cmdline"])
            if "/opt/plugin" in (process.info["cmdline"] or ()) and sees(process, pool.exchange.folder)
        )
        process = Path(f"/proc/{worker.pid}")
        mounts = {line.split()[1]: line.split()[3][:2] for line in (process / "mounts").read_text().splitlines()}

        assert [line.split(":")[0].strip() for line in (process / "net/dev").read_text().splitlines()[2:]] == ["lo"]
        assert "CapEff:\t0000000000000000" in (process / "status").read_text()
        assert [mounts[name] for name in ("/", "/exchange/inputs", "/exchange/outputs")] == ["ro", "ro", "rw"]
        assert not Path(f"{process}/root{tmp_path}/private").exists()
        assert shutil.disk_usage(process / "root/tmp").total > 1 << 28
        assert "PRIVATE_VARIABLE" not in worker.environ()
        assert (worker.environ()["HOME"], worker.environ()["OMP_NUM_THREADS"]) == ("/tmp", "1")
        assert len(worker.cpu_affinity()) == 1 or runtime.name == "podman"  # which has a quota
    assert not [p for p in psutil.wait_procs([worker], timeout=30)[1] if p.status() != psutil.STATUS_ZOMBIE]


def test_a_worker_that_passes_the_memory_cap_is_stopped(runtime, tmp_path):
    study = write_study(tmp_path, {"algorithms": "sklearn/svm"}, iterations=1)
    run(study, tmp_path / "out", "--runtime", runtime.name, "--memory", "64M", status=1)
    assert list(pd.read_csv(tmp_path / "out" / "failures.tsv", sep="\t")["status"]) == ["out_of_memory"]


@pytest.mark.slurm
@pytest.mark.parametrize("runtime", ["podman"], indirect=True)
def test_without_cgroups_podman_is_limited_from_outside(runtime, monkeypatch):
    monkeypatch.setattr(PodmanRuntime, "_cgroups", set())
    assert runtime.enforced() == EVERY_LIMIT[1:]
    # Podman's own processes stay below this cap; with the worker they pass it.
    with open_pool(runtime, [SVM], 1, Limits(60, 150 << 20)) as pool, pytest.raises(FitFailure) as failure:
        pool.call(SVM.plugin, lambda worker: None)
    assert failure.value.status == "out_of_memory"
    assert not subprocess.check_output(["podman", "ps", "--all", "--quiet", "--filter", f"label={images.LABEL}"])


def test_a_missing_image_gives_the_command_that_makes_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("HARNESS_IMAGES", raising=False)
    with pytest.raises(MachineError, match="`harness plugin build sklearn --export DIR`") as error:
        build_missing(Registry().unchecked_runtime("apptainer"), [SVM.plugin], Progress())
    assert f"{archives.file_stem(SVM.plugin)}.tar" in str(error.value)
    assert not list((tmp_path / "images").iterdir())
