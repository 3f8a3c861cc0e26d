"""Kills, interrupts and faults of the machine lose nothing and leave nothing behind."""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from harness import resources
from harness.api.algorithms import build_plugins
from harness.engine.storing.store import FLUSH_SECONDS
from tests.support import AS_IN_A_TERMINAL, HARNESS, RUNTIMES, command, eventually, flags, make_data, save_data, tables
from tests.workers.leftovers import leftovers
from tests.workers.stand_ins import relay_to_engine


class Study:
    """A nested study of 72 fits, most of which sleep for `seconds`."""

    def __init__(self, folder, plugin, runtime, seconds=0.03, iterations=8):
        self.folder, self.scratch, self.runtime = folder, folder / "scratch", runtime
        options = {**save_data(folder, *make_data()), "plugin": plugin, "runtime": runtime, "scratch": self.scratch}
        options |= {"algorithm": "debug/centroid", "param": f"debug/centroid:seconds={seconds}", "jobs": 2}
        options |= {
            "ranker": "debug/difference",
            "num_features": "2,5",
            "iterations": iterations,
            "inner_iterations": 2,
        }
        self.arguments = ["run", "--no-report", *flags(options)]
        build_plugins([str(plugin)], runtime)

    @contextlib.contextmanager
    def start(self, out, *more, env=None):
        arguments = [*HARNESS, *self.arguments, "-o", str(self.folder / out), *more]
        streams = {"stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL, "text": True}
        with subprocess.Popen(arguments, env=env, **streams, **AS_IN_A_TERMINAL) as process:
            try:
                yield process
            finally:
                process.kill()  # a failed assertion must not wait for a fit that never ends

    def finish(self, out, *more):
        done = command(*self.arguments, "-o", self.folder / out, *more)
        assert done.returncode == 0, done.stderr
        return json.loads((self.folder / out / "run.json").read_text())["fits"]

    def wait_for_stored_fits(self, out):
        assert eventually(lambda: list((self.folder / out).glob("store/*/*/*.parquet")))

    def assert_clean(self):
        assert eventually(lambda: not leftovers(self.scratch, self.runtime)), leftovers(self.scratch, self.runtime)


@pytest.mark.parametrize("moments", [3, pytest.param(20, marks=pytest.mark.slow)])
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_rerun_after_kill_9_gives_identical_tables(runtime, moments, tmp_path, debug_plugin):
    study, started = Study(tmp_path, debug_plugin, runtime), time.monotonic()
    study.finish("whole")
    duration, seeded = time.monotonic() - started, random.Random(moments)
    for number in range(moments):
        with study.start(f"killed{number}") as process:
            time.sleep(duration * (0.2 + 0.8 * (number + seeded.random()) / moments))
            process.kill()
        study.assert_clean()
        study.finish(f"killed{number}")
        assert tables(tmp_path / f"killed{number}") == tables(tmp_path / "whole")
        assert not list(tmp_path.rglob("*.tmp"))


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_kill_9_ends_a_hung_worker_and_keeps_what_had_finished(runtime, tmp_path, debug_plugin):
    """The split never completes, so only the timed flush can have stored its fits."""
    study = Study(tmp_path, debug_plugin, runtime, iterations=1)
    assert FLUSH_SECONDS <= 30
    with study.start("out", "-a", "fault/children", "-a", "fault/hang") as process:
        study.wait_for_stored_fits("out")
        process.kill()
    study.assert_clean()
    assert study.finish("out")["reused"] >= 3


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_ctrl_c_stops_in_mid_fit_and_says_how_to_resume(runtime, tmp_path, debug_plugin):
    study = Study(tmp_path, debug_plugin, runtime, seconds=1000)
    with study.start("out") as process:
        assert eventually(lambda: list(study.scratch.glob("*/inputs/index-*")))
        process.send_signal(signal.SIGINT)
        assert "run the same command to resume" in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert list((tmp_path / "out").glob("store/*/*/*.parquet"))
    study.assert_clean()


# As in macOS once a request has arrived, a call of this poll misses any hang-up that comes after its start.
MACOS_POLL = """
import runpy, select, time

class Poll:
    def register(self, descriptor, events):
        self.real = real_poll()
        self.real.register(descriptor, events)

    def poll(self, milliseconds=1e9):
        return self.real.poll(0) or time.sleep(milliseconds / 1000) or []

real_poll, select.poll = select.poll, Poll
runpy.run_module("harness_worker", run_name="__main__")
"""


def test_a_worker_ends_with_its_input_where_poll_behaves_as_on_macos(tmp_path):
    (tmp_path / "worker.py").touch()
    hello = {"type": "hello", "contract": 1, "input_dir": ".", "output_dir": ".", "algorithms": []}
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-c", MACOS_POLL, tmp_path], cwd=resources.SDK, **options) as worker:
        try:
            print(json.dumps(hello), file=worker.stdin, flush=True)
            assert json.loads(worker.stdout.readline())["status"] == "ok"
            worker.stdin.close()
            assert eventually(lambda: worker.poll() is not None)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)


def test_a_worker_killed_from_outside_is_no_failure_of_the_algorithm(tmp_path, debug_plugin):
    study = Study(tmp_path, debug_plugin, "local", seconds=0.1)
    with study.start("out") as process:
        study.wait_for_stored_fits("out")
        next(child for child in psutil.Process(process.pid).children() if "harness_worker" in child.cmdline()).kill()
        process.communicate()
    assert process.returncode == 0
    assert study.finish("out")["failed"] == 0


def test_a_second_run_on_the_same_folder_is_refused(tmp_path, debug_plugin):
    study = Study(tmp_path, debug_plugin, "local", seconds=1000)
    with study.start("out") as first:
        assert eventually(lambda: list(study.scratch.glob("*/inputs/*")))
        second = command(*study.arguments, "-o", tmp_path / "out")
        first.terminate()
        first.communicate()
    assert (second.returncode, first.returncode) == (2, 130)
    assert "Another run is writing to" in second.stderr


def test_a_build_that_is_killed_is_never_used(tmp_path, debug_plugin):
    plugin = shutil.copytree(debug_plugin, tmp_path / "plugin")
    (plugin / "environment.yml").write_text("dependencies: [python=3.12, numpy=2.4, pyarrow-core=24.0]\n")
    cache = {"HARNESS_CACHE": str(tmp_path / "cache")}
    arguments = ["run", "--no-report", "-a", "debug/centroid", "--iterations", "1", "--runtime", "local"]
    arguments += flags({**save_data(tmp_path, *make_data()), "plugin": plugin, "output_dir": tmp_path / "out"})
    with subprocess.Popen([*HARNESS, *arguments], env={**os.environ, **cache}, stderr=subprocess.DEVNULL) as process:
        assert eventually(lambda: list(tmp_path.glob("cache/environments/*/lib")), 300)
        builders = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert builders
    assert eventually(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in builders), 10)
    done = command(*arguments, env=cache)
    assert (done.returncode, "Building 'debug'" in done.stderr) == (0, True), done.stderr
    shutil.rmtree(tmp_path / "cache")


@contextlib.contextmanager
def small_disk(folder, size):
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("mounting a small file system needs root")
    try:
        yield lambda: subprocess.run(["mount", "-o", "remount,size=50m", folder], check=True)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.parametrize(("folder", "size"), [("out", "48k"), ("out", "120k"), ("scratch", "16k")])
def test_a_full_disk_stops_the_run_and_blames_no_algorithm(folder, size, tmp_path, debug_plugin):
    study = Study(tmp_path, debug_plugin, "local", seconds=0)
    with small_disk(tmp_path / folder, size) as enlarge:
        done = command(*study.arguments, "-o", tmp_path / "out")
        assert done.returncode == 3, done.stderr
        assert str(tmp_path / folder) in done.stderr
        assert "Traceback" not in done.stderr
        stored = len(list((tmp_path / "out").glob("store/*/*/*.parquet")))
        enlarge()
        fits = study.finish("out")
        assert fits["failed"] == 0
        assert fits["reused"] >= stored


@pytest.mark.docker
def test_the_engine_stopping_blames_no_algorithm(tmp_path, debug_plugin):
    study = Study(tmp_path, debug_plugin, "docker", seconds=0.2)
    with contextlib.ExitStack() as running:
        with relay_to_engine() as variables:
            process = running.enter_context(study.start("out", env={**os.environ, **variables}))
            study.wait_for_stored_fits("out")
        assert "The docker runtime stopped working" in process.communicate(timeout=60)[1]
    assert process.returncode == 3
    fits = study.finish("out")
    assert fits["failed"] == 0
    assert fits["reused"] > 0
    study.assert_clean()
