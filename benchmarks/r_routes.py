"""Each R route through its worker, against the bare call of its package in r_routes.R, at the example's full width.

python benchmarks/r_routes.py [GLOB ...]      such as svm '*:survival'
"""

import argparse
import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd

from harness import resources
from harness.conformance.bench import classes, open_bench
from harness.outcomes.base import Outcome
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.workers.manifest import Algorithm, read_manifest
from harness.workers.runtimes.local import LocalRuntime

TARGET = 1.5
TRAIN = 52


def example() -> tuple[np.ndarray, pd.DataFrame]:
    """B-lineage BCR/ABL against NEG, with made-up survival times that follow the class."""
    folder = Path(__file__).parents[1] / "examples" / "data" / "all"
    expression = pd.read_csv(folder / "expression.tsv.gz", sep="\t", dtype={"sample": str}, index_col=0)
    clinical = pd.read_csv(folder / "clinical.tsv", sep="\t", dtype=str, index_col=0)
    kept = clinical[(clinical["lineage"] == "B") & clinical["mol.biol"].isin(["BCR/ABL", "NEG"])]
    codes, random = (kept["mol.biol"] == "NEG").to_numpy(int), np.random.RandomState(1)
    outcomes = {
        "train": (np.arange(len(kept)) < TRAIN).astype(int),
        "class": codes,
        "time": random.exponential(1 + 3 * codes),
        "event": random.binomial(1, 0.7, len(kept)),
    }
    return expression.loc[kept.index].to_numpy(), pd.DataFrame(outcomes)


def route_usage(algorithm: Algorithm, values: np.ndarray, outcome: Outcome) -> tuple[float, int]:
    """CPU seconds and peak bytes of one fit in a new worker."""
    with open_bench(LocalRuntime(), [algorithm]) as bench:
        if algorithm.role == "ranker":
            bench.rank(algorithm, values[:TRAIN], outcome)
        else:
            bench.predict(algorithm, values[:TRAIN], outcome, values[TRAIN:])
        return bench.usage.cpu_seconds or 0.0, bench.usage.peak_memory_bytes


def bare_seconds(algorithm: Algorithm, name: str, folder: Path) -> float:
    programs = LocalRuntime().prefix(algorithm.plugin) / "bin"
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RF_CORES", "MC_CORES"), "1")
    command = [str(programs / "Rscript"), "--vanilla", str(Path(__file__).with_suffix(".R")), str(folder), name]
    done = subprocess.run(command, env={"PATH": f"{programs}:/usr/bin:/bin", **threads}, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return float(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("globs", nargs="*", default=["*"])
    globs = parser.parse_args().globs
    values, table = example()
    training = table[:TRAIN]
    outcomes: dict[str, Outcome] = {
        "class": classes(training["class"].to_numpy()),
        "survival": SurvivalOutcome(training["time"].to_numpy(), training["event"].to_numpy(bool)),
    }
    print(f"{TRAIN} x {values.shape[1]:,}; CPU seconds; the target is a ratio of at most {TARGET}")
    print(f"{'route':28}{'worker':>8}{'bare':>8}{'ratio':>8}{'peak MB':>9}")
    family = resources.PLUGINS / "mlr"
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        values.T.tofile(folder / "values.bin")
        table.to_csv(folder / "outcomes.csv", index=False)
        for algorithm in [*read_manifest(family), *read_manifest(family / "r44")]:
            for kind in (kind for kind in algorithm.outcomes if kind in outcomes):
                name = algorithm.id.removeprefix("mlr/") + (":survival" if kind == "survival" else "")
                if algorithm.id == "mlr/coxph" or not any(fnmatchcase(name, glob) for glob in globs):
                    continue  # coxph refuses data this wide
                seconds, peak = route_usage(algorithm, values, outcomes[kind])
                bare = bare_seconds(algorithm, name, folder)
                verdict = "" if seconds <= TARGET * bare else "  MISSED"
                print(f"{name:28}{seconds:8.2f}{bare:8.2f}{seconds / bare:8.2f}{peak >> 20:9}{verdict}", flush=True)


if __name__ == "__main__":
    main()
