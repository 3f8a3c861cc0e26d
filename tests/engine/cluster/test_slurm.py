"""Against the real one-node SLURM that .ci/with-cluster starts."""

import os
import signal
import subprocess
import sysconfig

import pytest

from tests.engine.cluster.support import (
    ANALYSIS,
    assert_same_results,
    finish,
    record,
    run,
    start_run,
    stored_keys,
    write_study,
)
from tests.support import AS_IN_A_TERMINAL, eventually

pytestmark = pytest.mark.slurm

CLUSTER = {"partition": "test", "nodes": 2, "cores": 1, "walltime": "00:30:00", "address": "127.0.0.1"}
SLOWER = {**ANALYSIS, "algorithms": ["sklearn/logistic_regression", "sklearn/random_forest"]}


@pytest.fixture(autouse=True)
def private_cluster():
    """These tests cancel whatever is in the queue."""
    assert "omics-harness-cluster" in os.environ.get("SLURM_CONF", ""), "Run these under .ci/with-cluster."
    yield
    assert eventually(lambda: not jobs())


def jobs():
    return subprocess.check_output(["squeue", "--noheader", "--format=%i"], text=True).split()


def start_until_midway(folder):
    study = write_study(folder, SLOWER, iterations=8, cluster={**CLUSTER, "nodes": 1, "cores": 2})
    controller = start_run(study, folder / "out", "--executor", "slurm", **AS_IN_A_TERMINAL)
    eventually(lambda: stored_keys(folder / "out") or controller.poll() is not None, seconds=300)
    assert controller.poll() is None, controller.communicate()[0]
    return study, controller


def test_slurm_gives_the_local_tables_and_records_the_limits_of_the_nodes(tmp_path, reference):
    output = tmp_path / "my results"
    run(write_study(tmp_path, cluster=CLUSTER), output, "--executor", "slurm", "--runtime", "auto")

    assert_same_results(output, reference)
    assert record(output)["fits"] == record(reference)["fits"]
    assert (record(output)["runtime"], record(output)["jobs"]) == ("local", 2)
    assert record(output)["memory_bytes"] == 1200 << 20  # of the 1,500 MB that this SLURM gives a core


def test_a_job_cancelled_midway_changes_neither_tables_nor_counts(tmp_path):
    study, controller = start_until_midway(tmp_path)
    subprocess.run(["scancel", *jobs()], check=True)
    assert "A job was cancelled" in finish(controller)

    run(study, tmp_path / "local")
    assert_same_results(tmp_path / "out", tmp_path / "local")
    assert record(tmp_path / "out")["fits"] == record(tmp_path / "local")["fits"]
    assert sorted(stored_keys(tmp_path / "out")) == sorted(stored_keys(tmp_path / "local"))


def test_ctrl_c_cancels_the_jobs(tmp_path):
    _, controller = start_until_midway(tmp_path)
    [job] = jobs()
    os.killpg(controller.pid, signal.SIGINT)
    assert "Interrupted" in finish(controller, status=130)
    state = subprocess.check_output(["squeue", "--noheader", "--states=all", "--format=%T", "--job", job], text=True)
    assert state.strip() in ("CANCELLED", "COMPLETING")


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"cluster": {**CLUSTER, "partition": "absent"}}, "invalid partition"), ({"memory": "1T"}, "--mem=")],
)
def test_what_slurm_refuses_is_said_before_any_fit(tmp_path, settings, message):
    study = write_study(tmp_path, **{"cluster": CLUSTER, **settings})
    assert message in run(study, tmp_path / "out", "--executor", "slurm", status=2)
    assert not stored_keys(tmp_path / "out")


def test_a_job_array_and_a_last_run_give_the_local_tables(tmp_path, reference):
    write_study(tmp_path)
    command = "harness run study.yaml -o out --jobs 1 --shard $SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
    environment = {**os.environ, "PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"}
    subprocess.run(["sbatch", "--wait", "--array=1-3", "--wrap", command], cwd=tmp_path, env=environment, check=True)

    run(tmp_path / "study.yaml", tmp_path / "out")
    assert_same_results(tmp_path / "out", reference)
    assert record(tmp_path / "out")["fits"]["computed"] == 0
