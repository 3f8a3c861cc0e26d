"""Jobs follow the memory, and a fit that runs out beside others gets the machine to itself."""

import shutil

import pytest

from harness.workers import allocation
from harness.workers.registry import Registry

GIGABYTE = 1 << 30
EXAMPLE_BYTES = 8 * 79 * 12_625
HUNGRY = """
plain_train = train

def train(fit):
    if fit.parameters["tag"]:
        held = np.ones(fit.parameters["tag"] << 17)  # that many megabytes
        time.sleep(0.5)
    return plain_train(fit)
"""


@pytest.fixture
def allocate(monkeypatch):
    """As on an 8 GB Mac, whose Docker has 8 cores and 4 GB."""
    monkeypatch.setattr(allocation, "capacity", lambda runtime: (8, 4 * GIGABYTE))
    monkeypatch.setattr(allocation, "usable_memory", lambda: 8 * GIGABYTE)
    registry = Registry()

    def call(algorithm, matrix_bytes=EXAMPLE_BYTES, jobs=None, memory_bytes=None):
        plugins = [found.plugin for found in registry.matching(algorithm)]
        return allocation.allocate(None, plugins, matrix_bytes, timeout=1, jobs=jobs, memory_bytes=memory_bytes)

    return call


@pytest.mark.parametrize(
    ("algorithm", "matrix_bytes", "failed_with_mb"),
    [("keras/dnn", EXAMPLE_BYTES, 410), ("mlr/h2o*", EXAMPLE_BYTES, 410), ("mlr/svm", 8 * 400 * 20_000, 655)],
)
def test_each_worker_gets_well_over_what_it_is_known_to_fail_with(allocate, algorithm, matrix_bytes, failed_with_mb):
    allocated = allocate(algorithm, matrix_bytes)
    assert allocated.limits.memory_bytes > 2 * failed_with_mb << 20
    assert allocated.jobs * allocated.limits.memory_bytes < 4 * GIGABYTE
    assert "as the memory allows" in str(allocated)


def test_light_learners_keep_every_core_until_the_matrix_is_large(allocate):
    assert [allocate("sklearn/svm", size).jobs for size in (EXAMPLE_BYTES, GIGABYTE // 8, 5 * GIGABYTE)] == [8, 4, 1]


def test_the_users_jobs_and_memory_hold(allocate):
    assert allocate("keras/dnn", jobs=8).jobs == 8
    assert allocate("sklearn/svm", memory_bytes=GIGABYTE).jobs == 3
    limits = allocate("sklearn/svm", jobs=8, memory_bytes=GIGABYTE).limits
    assert (limits.memory_bytes, limits.memory_alone_bytes) == (GIGABYTE, GIGABYTE)


def test_a_fit_fails_for_memory_only_if_it_does_so_alone(run, debug_plugin, tmp_path, monkeypatch):
    plugin = shutil.copytree(debug_plugin, tmp_path / "hungry")
    with (plugin / "worker.py").open("a") as worker:
        worker.write(HUNGRY)
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "600")  # 240 MB for each of two jobs, and 480 MB alone
    options = {"plugin": plugin, "algorithms": ["debug/centroid", "debug/other", "debug/constant"], "iterations": 1}
    options["param"] = ["debug/centroid:tag=250", "debug/other:tag=500"]

    failures = run(**options, jobs=2).failures

    assert failures[["algorithm", "status"]].to_numpy().tolist() == [["debug/other", "out_of_memory"]]
    assert run(**options, jobs=1).record["fits"]["computed"] == 0  # one job has no more than it has already had
