"""The throughput of the Parsl path beside the local pool's, on the same cores, with fits of about a second.

    python benchmarks/cluster.py

Each batch holds a single fit, which is the worst case for Parsl. Start-up is left out by counting from the moment at
which every core has finished two fits. The exit status is 1 if the target is missed.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

import harness
from harness.workers.limits import usable_cores

TARGET = 0.9
FITS_PER_CORE = 24
LEARNER = "sklearn/random_forest"
PILOT_TREES = 100
CONFIG = """
from parsl import Config, HighThroughputExecutor
from parsl.providers import LocalProvider

executor = HighThroughputExecutor(provider=LocalProvider(), address="127.0.0.1", max_workers_per_node={cores})
config = Config([executor], strategy_period=0.5)
"""


def fits(output: Path, trees: int, **options: Any) -> pd.DataFrame:
    """The stored fits of one run, in the order in which they finished, without the baseline's."""
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(100, 2000))).add_prefix("gene")
    table = table.assign(Class=["a", "b"] * 50).rename(index="s{}".format)
    learner = {"algorithms": LEARNER, "param": {LEARNER: {"n_estimators": trees}}}
    harness.run(data=table, runtime="local", output_dir=output, report=False, **learner, **options)
    columns = ["finished_at", "cpu_seconds"]
    stored = pd.concat(pq.read_table(file, columns=columns).to_pandas() for file in output.glob("store/*/*/*.parquet"))
    return stored.dropna().sort_values("finished_at")


def throughput(stored: pd.DataFrame, cores: int) -> float:
    warm = stored["finished_at"].to_numpy()[2 * cores - 1 :]
    return (len(warm) - 1) / (warm[-1] - warm[0])


def main() -> int:
    cores = min(usable_cores(), 8)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        trees = round(PILOT_TREES / fits(folder / "pilot", PILOT_TREES, iterations=3, jobs=1)["cpu_seconds"].min())
        (folder / "config.py").write_text(CONFIG.format(cores=cores))
        paths: dict[str, dict[str, Any]] = {
            "local": {"jobs": cores},
            "parsl": {"executor": "parsl", "cluster": {"config": folder / "config.py"}},
        }
        rates = {}
        for name, options in paths.items():
            stored = fits(folder / name, trees, iterations=FITS_PER_CORE * cores, **options)
            rates[name] = throughput(stored, cores)
            seconds = stored["cpu_seconds"].median()
            print(f"{name}: {rates[name]:.2f} fits a second on {cores} cores, at {seconds:.2f} CPU seconds a fit")
    ratio = rates["parsl"] / rates["local"]
    print(f"Parsl reaches {ratio:.0%} of the local pool's throughput (target: at least {TARGET:.0%})")
    return 0 if ratio >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
