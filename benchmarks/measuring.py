"""What the benchmarks of whole commands share."""

import ctypes
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd

from harness import resources

HARNESS = str(Path(sys.executable).with_name("harness"))
HERE = Path(__file__).parent
ONE_CORE = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
_PR_SET_CHILD_SUBREAPER = 36


@contextmanager
def workspace() -> Iterator[Path]:
    """A temporary folder, with the tests' plugin of trivial learners in `debug`."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(HERE.parent / "tests" / "debug_plugin", Path(folder, "debug"))
        shutil.copy(resources.PLUGINS / "sklearn" / "environment.yml", Path(folder, "debug"))
        yield Path(folder)


def measure(*command: object, env: dict[str, str] | None = None) -> tuple[float, float]:
    """Wall seconds, and the peak megabytes of the largest process."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, env=env)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        if status:
            output.seek(0)
            sys.exit(output.read().decode())
    return seconds, usage.ru_maxrss / 1024


def seconds(*command: object, repeats: int = 1, env: dict[str, str] | None = None) -> float:
    return statistics.median(measure(*command, env=env)[0] for _ in range(repeats))


def cpu_seconds(*command: object, env: dict[str, str] | None = None) -> float:
    """The CPU time of a command and of every process that it starts."""
    # Nobody waits for a worker that is killed. This process adopts it, so that its time is counted.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    before = os.times()
    measure(*command, env=env)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def fresh_run(*flags: object, before: list[str] | None = None, repeats: int = 1) -> float:
    """The median seconds of `harness run` with an empty store and no report."""
    times = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as out:
            times.append(seconds(*(before or ()), HARNESS, "run", "--no-report", "-o", out, *flags))
    return statistics.median(times)


def made_up_data(folder: Path, samples: int, genes: int) -> list[object]:
    """The flags for a table of noise with two classes."""
    values = np.random.default_rng(1).normal(size=(samples, genes)).round(3)
    table = pd.DataFrame(values, [f"s{row}" for row in range(samples)]).add_prefix("g")
    path = folder / f"{samples}x{genes}.tsv"
    table.assign(Class=["ab"[row % 2] for row in range(samples)]).to_csv(path, sep="\t", index_label="sample")
    return ["--data", path]


def trivial(folder: Path, settings: int) -> list[object]:
    """The flags for a learner that does nothing, with this many settings."""
    values = ",".join(map(str, range(settings)))
    return ["--plugin", folder / "debug", "-a", "debug/constant", "--param", f"debug/constant:tag={values}"]


def report(what: str, measured: str, target: str, met: bool) -> None:
    print(f"{'met   ' if met else 'MISSED'} {what}: {measured} (target: {target})", flush=True)
