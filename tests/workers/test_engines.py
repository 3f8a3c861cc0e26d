"""An engine that answers is tried before it is trusted. The stand-ins put other engines' faults before a real one."""

import json
import os
import sys
import uuid
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import docker
import pytest

from harness import resources
from harness.api.algorithms import build_plugins
from harness.api.doctor import doctor
from harness.api.run import dry_run
from harness.errors import MachineError
from harness.workers.manifest import Plugin
from harness.workers.registry import Registry
from harness.workers.runtimes import images
from tests.support import command, flags, make_data, save_data
from tests.workers.stand_ins import PRIVATE_INPUTS, refusing, relay_to_engine, wrapped_command

pytestmark = pytest.mark.docker

ONLY_HOME = refusing('*"source=$HOME/"*', "bind source path does not exist", unless=True)
ENGINES = {
    "snap": "\n".join(
        [
            ONLY_HOME,
            refusing('*"source=$HOME/."*', "permission denied"),
            refusing("*no-new-privileges*", "exec /bin/sh: operation not permitted"),
        ]
    ),
    "colima": ONLY_HOME,
    "selinux": refusing("*label=disable*", "cat: /exchange/inputs/trial: Permission denied", unless=True),
}
BROKEN = refusing("*", "OCI runtime create failed: on demand")
ONE_FIT = {"algorithms": "debug/centroid", "iterations": 1, "runtime": "auto"}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, debug_plugin):
    """A new home folder and a cache that knows of no trial, but holds the local environments."""
    for runtime in ("docker", "local"):
        build_plugins([str(debug_plugin)], runtime)
    (tmp_path / "home").mkdir()
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "environments").symlink_to(resources.cache_dir() / "environments")
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("DOCKER_CONFIG", os.environ.get("DOCKER_CONFIG", str(Path.home() / ".docker")))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def use(monkeypatch):
    return lambda variables: [monkeypatch.setenv(name, value) for name, value in variables.items()]


@pytest.fixture
def own_dockerfile(tmp_path):
    """A plugin whose image is new, and quick to build."""
    (tmp_path / "plugin").mkdir()
    (tmp_path / "plugin" / "Dockerfile").write_text(f"FROM {images.base_image()}\nLABEL new={uuid.uuid4()}")
    return Plugin("own", tmp_path / "plugin")


def containers(folder):
    return [line for line in (folder / "docker.log").read_text().splitlines() if line.startswith("run ")]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_run_adapts_to_the_engine_and_gives_up_no_more_than_it_must(engine, run, use, home, tmp_path):
    use(wrapped_command(tmp_path, "docker", ENGINES[engine]))
    record = run(**ONE_FIT).record

    assert (record["runtime"], record["fits"]["failed"]) == ("docker", 0)
    worker = containers(tmp_path)[-1]
    assert ("no-new-privileges" in worker, "label=disable" in worker) == (engine != "snap", engine == "selinux")
    assert (f"source={home}" in worker) == (engine != "selinux")
    assert not list(home.iterdir())


@pytest.mark.parametrize(("script", "reason"), [(BROKEN, "create failed: on demand"), (PRIVATE_INPUTS, "No such file")])
def test_auto_falls_back_with_the_reason_and_docker_stops(script, reason, tmp_path, debug_plugin):
    variables = wrapped_command(tmp_path, "docker", script)
    options = {**save_data(tmp_path, *make_data()), "plugin": debug_plugin, "iterations": 1}
    arguments = ["run", "-a", "debug/centroid", "--no-report", *flags(options)]

    stopped = command(*arguments, "--runtime", "docker", cwd=tmp_path, env=variables)
    assert (stopped.returncode, reason in " ".join(stopped.stderr.split())) == (3, True), stopped.stderr
    assert not list(tmp_path.rglob("*.parquet"))

    done = command(*arguments, cwd=tmp_path, env=variables)
    assert done.returncode == 0, done.stderr
    assert "Runtime: local" in done.stderr
    assert reason in " ".join(done.stderr.split())


def test_a_scratch_folder_that_the_user_names_is_never_replaced(run, use, tmp_path):
    use(wrapped_command(tmp_path, "docker", ONLY_HOME))
    with pytest.raises(MachineError, match="elsewhere failed: bind source path does not exist"):
        run(**ONE_FIT | {"runtime": "docker", "scratch": tmp_path / "elsewhere"})


def test_a_trial_is_remembered_until_the_engine_changes_and_no_algorithm_is_blamed(run, use, tmp_path):
    use(wrapped_command(tmp_path, "docker", f'if [ -e "{tmp_path}/changed" ]; then {PRIVATE_INPUTS}\nfi'))
    run(**ONE_FIT)
    run(**ONE_FIT, seed=2)
    assert ["harness-trial" in line for line in containers(tmp_path)] == [True, False, False]

    (tmp_path / "changed").touch()
    with pytest.raises(MachineError, match="docker runtime stopped working"):
        run(**ONE_FIT, seed=3)
    record = run(**ONE_FIT, seed=3).record
    assert (record["runtime"], record["fits"]["failed"]) == ("local", 0)


def test_doctor_tries_the_engine_itself(use, home, tmp_path):
    use(wrapped_command(tmp_path, "docker", f'{ENGINES["snap"]}\nif [ -e "{tmp_path}/changed" ]; then {BROKEN}\nfi'))
    found = {finding.subject: finding for finding in doctor()}
    assert found["docker"].text.startswith("works without no-new-privileges")
    assert found["scratch"].text.startswith(str(home))

    (tmp_path / "changed").touch()
    found = {finding.subject: finding for finding in doctor()}
    assert (found["docker"].status, found["auto"].text) == ("note", "runs use local")


def test_a_dry_run_needs_no_engine(use, tmp_path):
    use(wrapped_command(tmp_path, "docker", BROKEN))
    options = {**save_data(tmp_path, *make_data()), "algorithms": "baseline", "iterations": 2}
    assert dry_run(**options, runtime="docker", output_dir=tmp_path / "out").total == 2
    assert not (tmp_path / "docker.log").exists()


def test_an_engine_that_cannot_pull_the_base_image_is_passed_over(run, use):
    def offline(line):
        return "/images/" in line and "no route to the registry"

    with relay_to_engine(offline) as variables:
        use(variables)
        assert run(**ONE_FIT).record["runtime"] == "local"
        with pytest.raises(MachineError, match=r"cannot pull .*no route to the registry"):
            Registry().runtime("docker")


def test_jobs_and_memory_come_from_an_engine_in_a_virtual_machine(run, use):
    with relay_to_engine(NCPU=1, MemTotal=2 << 30) as variables:
        use(variables)
        record = run(**ONE_FIT).record
    assert (record["jobs"], record["memory_bytes"]) == (1, int(0.8 * (2 << 30)))


def test_an_engine_that_remaps_users_builds_and_runs(run, use, tmp_path, own_dockerfile):
    def no_host_network(line):
        return "networkmode=host" in line and "cannot share the host's network namespace"

    with relay_to_engine(no_host_network, SecurityOptions=["name=userns"]) as variables:
        use(variables | wrapped_command(tmp_path, "docker", refusing('*"--userns host"*', "denied", unless=True)))
        runtime = Registry().runtime("docker")
        assert not runtime.is_built(own_dockerfile)
        runtime.build(own_dockerfile, print)
        assert runtime.is_built(own_dockerfile)
        docker.from_env().images.remove(images.image_name(own_dockerfile))
        record = run(**ONE_FIT).record

    assert (record["runtime"], record["fits"]["failed"]) == ("docker", 0)
    assert "--userns host" in containers(tmp_path)[-1]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every engine is in a virtual machine")
@pytest.mark.parametrize(("system", "host"), [("Debian", "127.0.0.1"), ("Docker Desktop", "host.docker.internal")])
def test_a_build_gets_the_proxy_by_a_name_that_the_engine_can_reach(system, host, use, own_dockerfile):
    builds = []

    def note_builds(line):
        return "/build?" in line and (builds.append(parse_qs(urlsplit(line.split()[1]).query)) or "noted")

    with relay_to_engine(note_builds, OperatingSystem=system) as variables, pytest.raises(MachineError):
        use(variables | {"https_proxy": "http://127.0.0.1:3128"})
        Registry().unchecked_runtime("docker").build(own_dockerfile, print)
    assert json.loads(builds[0]["buildargs"][0])["HTTPS_PROXY"] == f"http://{host}:3128"
