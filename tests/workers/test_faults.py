"""A misbehaving algorithm gets its status and log, and harms nothing else."""

import json
import os
import shutil
import socket

import pytest

from tests.support import RUNTIMES, command, eventually, flags, make_data, requests, save_data
from tests.workers.leftovers import leftovers

EXPECTED = {
    "raise": ("error", "raised on demand"),
    "segfault": ("crashed", "signal 11"),
    "exit": ("crashed", "status 7"),
    "memory": ("out_of_memory", "--memory"),
    "garbage": ("invalid_output", "not one line of JSON"),
    "flood_replies": ("invalid_output", "flooded"),
    "nan": ("invalid_output", "missing or infinite"),
    "rows": ("invalid_output", "one row for each sample"),
    "sums": ("invalid_output", "sum to 1"),
    "link": ("invalid_output", "not a plain"),
    "pipe": ("invalid_output", "not a plain"),
}
REMEMBERING_NAMES = """
def once_for_each_name(write, names=set()):
    def checked(path, *arguments):
        if path in names:
            raise FileNotFoundError(path)
        names.add(path)
        write(path, *arguments)
    return checked

write_prediction, files.write_ranking = map(once_for_each_name, (write_prediction, files.write_ranking))
"""
HARMLESS = ["threads", "children", "flood"]


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_each_fault_gets_its_status_and_log_and_the_run_completes(run, runtime, tmp_path):
    algorithms = ["debug/centroid", *(f"fault/{name}" for name in (*EXPECTED, *HARMLESS))]
    results = run(algorithms=algorithms, runtime=runtime, iterations=1, memory="400M", scratch=tmp_path / "scratch")
    failures = results.failures.set_index("algorithm")
    assert len(failures) == len(EXPECTED)
    for name, (status, message) in EXPECTED.items():
        failure = failures.loc[f"fault/{name}"]
        assert (name, failure["status"]) == (name, status)
        assert message in failure["message"]
        assert f"about to {name}" in failure["log"]
    timings = results.table("timings").set_index("algorithm")
    assert set(timings.index) == {"baseline", "debug/centroid", *(f"fault/{name}" for name in HARMLESS)}
    threads = timings.loc["fault/threads"]
    assert threads["cpu_seconds"] < 1.3 * (threads["train_seconds"] + threads["predict_seconds"])
    assert eventually(lambda: not leftovers(tmp_path / "scratch", runtime)), leftovers(tmp_path / "scratch", runtime)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_hang_times_out_and_is_reported_once_with_a_count(runtime, tmp_path, debug_plugin):
    options = {**save_data(tmp_path, *make_data()), "plugin": debug_plugin, "runtime": runtime, "iterations": 2}
    options |= {"timeout": 2, "scratch": tmp_path / "scratch"}
    done = command("run", "-a", "fault/hang", "-a", "debug/centroid", "--no-report", *flags(options), cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    assert done.stderr.count("fault/hang") == 1
    assert "2 x fault/hang, timeout" in done.stderr
    assert "debug/centroid" in done.stdout
    assert eventually(lambda: not leftovers(tmp_path / "scratch", runtime))


def test_a_worker_that_cannot_start_fails_its_fits_and_is_tried_again(run, debug_plugin, tmp_path):
    plugin = shutil.copytree(debug_plugin, tmp_path / "broken")
    (plugin / "worker.py").write_text("import no_such_library")
    options = {"algorithms": "debug/centroid", "plugin": plugin, "iterations": 6}
    failures = run(**options).failures
    assert failures["message"].str.contains("did not start.*no_such_library").tolist() == [True] * 6
    assert run(**options).record["fits"]["computed"] == 6


def test_fits_succeed_where_a_deleted_name_is_remembered(run, debug_plugin, tmp_path):
    """Docker Desktop for macOS cannot make a file under a name that the host has deleted."""
    plugin = shutil.copytree(debug_plugin, tmp_path / "plugin")
    with (plugin / "worker.py").open("a") as worker:
        worker.write(REMEMBERING_NAMES)
    options = {"algorithms": "debug/centroid", "rankers": "debug/difference", "num_features": 2, "iterations": 2}
    assert run(**options, plugin=plugin, jobs=1).record["fits"]["failed"] == 0


@pytest.mark.docker
def test_a_container_reads_its_inputs_and_reaches_nothing_else(run, tmp_path):
    (tmp_path / "private").write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        given = {"file": str(tmp_path / "private"), "port": server.getsockname()[1]}
        results = run(
            algorithms="probe/confinement", param={"probe/confinement": given}, runtime="docker", iterations=1
        )
    assert json.loads(results.failures["message"].item().removeprefix("ValueError: ")) == ["read inputs"]
    assert results.record["enforced"] == ["one_cpu", "memory", "no_network", "isolated_files"]


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs CPU affinity")
def test_a_local_worker_is_pinned_to_one_core(run, tmp_path):
    run(algorithms="debug/centroid", param={"debug/centroid": {"spy": str(tmp_path / "spy")}}, iterations=4, jobs=2)
    assert [len(request["cores"]) for request in requests(tmp_path / "spy")] == [1] * 4
