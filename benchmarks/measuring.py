"""What the benchmarks of whole commands share."""

import ctypes
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from harness import resources

HARNESS = str(Path(sys.executable).with_name("harness"))
HERE = Path(__file__).parent
ONE_CORE = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
RUN = [HARNESS, "run", "--runtime", "local", "--no-report"]
_PR_SET_CHILD_SUBREAPER = 36


@contextmanager
def workspace() -> Iterator[Path]:
    """A temporary folder, with the tests' plugin of trivial learners in `debug`."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(HERE.parent / "tests" / "debug_plugin", Path(folder, "debug"))
        shutil.copy(resources.PLUGINS / "sklearn" / "environment.yml", Path(folder, "debug"))
        yield Path(folder)


class Cost(NamedTuple):
    cpu: float  # seconds of the command and of every process that it starts, which a busy machine hardly changes
    wall: float
    megabytes: float  # the peak of the largest process


def measure(*command: object, env: dict[str, str] | None = None) -> Cost:
    # Nobody waits for a worker that is killed. This process adopts it, so that its time is counted.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    _adopted_usages()  # of earlier commands
    Path("/proc/self/clear_refs").write_text("5")  # forget this process's peak memory, which a child would inherit
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, env=env)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall, usages = time.perf_counter() - started, [usage]
        if process.returncode:
            output.seek(0)
            sys.exit(output.read().decode())
    usages += _adopted_usages()
    return Cost(sum(own.ru_utime + own.ru_stime for own in usages), wall, max(own.ru_maxrss for own in usages) / 1024)


def _adopted_usages() -> list[resource.struct_rusage]:
    usages = []
    with suppress(ChildProcessError):
        while True:
            usages.append(os.wait3(0)[2])
    return usages


def median(measurement: Callable[[], Cost], repeats: int = 3) -> Cost:
    return Cost(*np.median([measurement() for _ in range(repeats)], axis=0))


def fresh_run(*flags: object, env: dict[str, str] | None = None) -> Cost:
    """`harness run` on one core, with an empty store and no report."""
    with tempfile.TemporaryDirectory() as out:
        return measure(*ONE_CORE, *RUN, "--jobs", 1, "-o", out, *flags, env=env)


def build(*plugins: object, runtime: str = "local") -> None:
    """So that no measurement includes making an environment."""
    measure(HARNESS, "plugin", "build", *plugins, "--runtime", runtime)


def made_up_data(folder: Path, samples: int, genes: int, kind: str = "class", seed: int = 1) -> list[object]:
    """The flags for a table of noise, in which the first gene tells something of the outcome."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(samples, genes)).round(3)
    cause = values[:, 0] + random.normal(size=samples)
    outcome, flags = {
        "class": ({"Class": np.where(cause > np.median(cause), "b", "a")}, []),
        "regression": ({"dose": cause}, ["--target", "dose"]),
        "survival": (
            {"time": random.exponential(np.exp(-cause / 2)), "event": random.binomial(1, 0.7, samples)},
            ["--time", "time", "--event", "event"],
        ),
    }[kind]
    columns = {"sample": [f"s{row}" for row in range(samples)]} | {f"g{n}": own for n, own in enumerate(values.T)}
    path = folder / f"{kind}-{samples}x{genes}-{seed}.csv"
    csv.write_csv(pa.table(columns | outcome), path, csv.WriteOptions(quoting_style="none"))
    return ["--data", path, *flags]


def trivial(folder: Path, settings: int) -> list[object]:
    """The flags for a learner that does nothing, with this many settings."""
    values = ",".join(map(str, range(settings)))
    return ["--plugin", folder / "debug", "-a", "debug/constant", "--param", f"debug/constant:tag={values}"]


def report(what: str, measured: str, target: str, met: bool) -> None:
    print(f"{'met   ' if met else 'MISSED'} {what}: {measured} (target: {target})", flush=True)
