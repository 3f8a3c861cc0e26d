import os
import re
import sys

import pytest

import harness
from harness.errors import InputError
from tests.engine.cluster.support import LOCAL_PROVIDER, assert_same_results, record, run, write_study

CLUSTER = {"config": "parsl_config.py", "address": "127.0.0.1"}
BASELINE = {"algorithms": "baseline"}


def parsl_study(folder, arguments="", **settings):
    (folder / "parsl_config.py").write_text(LOCAL_PROVIDER.format(arguments))
    return write_study(folder, executor="parsl", cluster=CLUSTER, **settings)


def test_parsl_gives_the_local_tables_and_counts(tmp_path, reference):
    output = tmp_path / "my results; $(touch ran) {0}"
    run(parsl_study(tmp_path), output, cwd=tmp_path.parent)

    assert_same_results(output, reference)
    assert record(output)["fits"] == record(reference)["fits"]
    assert record(output)["executor"] == "parsl"
    assert record(output)["memory_bytes"] == pytest.approx(record(reference)["memory_bytes"] / 2, rel=0.01)
    assert not (tmp_path.parent / "ran").exists()
    assert not list(output.glob("store/.*"))


def test_a_configuration_gets_encryption_an_address_and_no_tracking(tmp_path, monkeypatch):
    def no_network(*arguments, **options):
        pytest.fail("Parsl looked for its address")

    for name in ("address_by_query", "address_by_route"):
        monkeypatch.setattr(f"parsl.addresses.{name}", no_network)
    monkeypatch.setattr("parsl.DataFlowKernel", lambda config: sys.exit(config))
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path))
    study = parsl_study(tmp_path, "encrypted=False", analysis=BASELINE)
    with (tmp_path / "parsl_config.py").open("a") as file:
        file.write("config.usage_tracking = 3\n")

    with pytest.raises(SystemExit) as started:
        harness.run(study, output_dir=tmp_path / "out")
    config = started.value.code
    [executor] = config.executors
    assert (config.usage_tracking, executor.encrypted) == (0, True)
    assert (executor.address, executor.all_addresses) == ("127.0.0.1", {"127.0.0.1"})


@pytest.mark.slow
def test_jobs_that_cannot_start_end_the_run_with_their_log(tmp_path):
    study = parsl_study(tmp_path, "launch_cmd='echo no such module >&2; exit 1'", analysis=BASELINE)
    printed = run(study, tmp_path / "out", status=3, env={**os.environ, "HARNESS_CACHE": str(tmp_path / "cache")})
    assert "| no such module" in printed


@pytest.mark.parametrize(
    ("executor", "cluster", "message"),
    [
        ("slurm", {"partiton": "x"}, "Did you mean 'partition'"),
        ("slurm", {"partition": "x\nreboot"}, "cluster.partition"),
        ("slurm", {"account": "$(id)"}, "cluster.account"),
        ("slurm", {"options": ["--qos=a b"]}, "cluster.options"),
        ("slurm", {"walltime": "soon"}, "cluster.walltime"),
        ("slurm", {"walltime": "00:00:00", "address": "127.0.0.1"}, "walltime under `cluster:` is zero"),
        ("slurm", {"cores": 0}, "cluster.cores"),
        ("slurm", {"address": "no-such-interface"}, "names no address of this machine"),
        ("slurm", {"options": ["--clusters=a,b"], "address": "127.0.0.1"}, "names several clusters"),
        ("slurm", {"config": "x.py"}, "is for --executor parsl"),
        ("parsl", {}, "needs a Parsl configuration"),
        ("parsl", {"config": "absent.py"}, "no Parsl configuration at"),
        ("parsl", {"config": "empty.py"}, "must set `config`"),
        ("parsl", {"config": "broken.py"}, "failed: NameError"),
        ("parsl", {"config": "empty.py", "nodes": 2}, "does not read 'nodes'"),
    ],
)
def test_a_bad_setting_is_refused_before_any_fit(tmp_path, executor, cluster, message):
    (tmp_path / "empty.py").touch()
    (tmp_path / "broken.py").write_text("config = Config()")
    with pytest.raises(InputError, match=re.escape(message)):
        harness.run(write_study(tmp_path, cluster=cluster), executor=executor, output_dir=tmp_path / "out")
    assert not list(tmp_path.rglob("*.parquet"))


def test_jobs_on_another_cluster_are_watched_and_cancelled_there(tmp_path, monkeypatch):
    for name in ("sbatch", "sacct", "scancel"):
        answer = "echo Submitted batch job 7 on cluster other" if name == "sbatch" else ""
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >>"{tmp_path}/calls"\n{answer}')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("parsl.DataFlowKernel", lambda config: sys.exit(config))
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path))
    study = write_study(tmp_path, BASELINE, cluster={"options": ["--clusters=other"], "address": "127.0.0.1"})
    with pytest.raises(SystemExit) as started:
        harness.run(study, executor="slurm", output_dir=tmp_path / "out")

    provider = started.value.code.executors[0].provider
    provider.script_dir = str(tmp_path)
    jobs = [provider.submit("true", 1)]
    provider.status(jobs)
    provider.cancel(jobs)
    watched, cancelled = (tmp_path / "calls").read_text().splitlines()[-2:]
    assert watched.startswith("sacct --clusters=other")
    assert cancelled == "scancel --clusters=other 7"


def test_without_parsl_the_error_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "parsl", None)
    with pytest.raises(InputError, match="pip install parsl"):
        harness.run(write_study(tmp_path), executor="slurm", output_dir=tmp_path / "out")


def test_a_cache_path_that_a_shell_would_split_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path / "my cache"))
    with pytest.raises(InputError, match="HARNESS_CACHE"):
        harness.run(parsl_study(tmp_path), output_dir=tmp_path / "out")
