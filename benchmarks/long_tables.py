"""Loading a long table in Olink's columns, against `pyarrow.csv` reading the same file in the same run.

python benchmarks/long_tables.py [--rows 10000000]
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from harness.options import TaskSpec
from harness.tasks.load import load_task

FEATURES = 5000
REPEATS = 3


def write_long_table(folder: Path, rows: int) -> tuple[Path, Path]:
    rng = np.random.default_rng(1)
    samples = [f"S{number:05}" for number in range(rows // FEATURES)]
    sample, feature = np.divmod(np.arange(len(samples) * FEATURES), FEATURES)
    columns = {
        "SampleID": pa.array(samples).take(sample),
        "OlinkID": pa.array([f"OID{number:05}" for number in range(FEATURES)]).take(feature),
        "Assay": pa.array([f"G{number}" for number in range(FEATURES)]).take(feature),
        "NPX": rng.normal(4, 1, len(sample)).round(4),
        "Panel": pa.array(["Oncology", "Neurology"]).take(feature % 2),
        "QC_Warning": pa.array(["PASS", "WARN"]).take((sample % 50 == 0).astype(int)),
        "LOD": rng.normal(0, 1, FEATURES).round(2)[feature],
    }
    csv.write_csv(pa.table(columns), folder / "npx.csv", csv.WriteOptions(quoting_style="none"))
    pd.DataFrame({"sample": samples, "Class": np.arange(len(samples)) % 2}).to_csv(folder / "c.csv", index=False)
    return folder / "npx.csv", folder / "c.csv"


def read(reader: str, table: Path, clinical: Path) -> tuple[float, float, int]:
    """Seconds, CPU seconds, and the peak memory of the process in kilobytes."""
    start, cpu = time.perf_counter(), time.process_time()
    if reader == "harness":
        load_task(TaskSpec(data=(table,), clinical=(clinical,)))
    else:
        csv.read_csv(table)
    return time.perf_counter() - start, time.process_time() - cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    most = parser.parse_args().rows
    context = multiprocessing.get_context("spawn")
    print("rows", "reader", "seconds", "CPU seconds", "peak MB", sep="\t")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for rows in (most // 10, most):
            files = pool.submit(write_long_table, Path(folder), rows).result()
            for reader in ("pyarrow.csv", "harness"):
                runs = [pool.submit(read, reader, *files).result() for _ in range(REPEATS)]
                seconds, cpu, peak = np.min(runs, axis=0)
                print(f"{rows:,}", reader, f"{seconds:.2f}", f"{cpu:.2f}", f"{peak / 1000:.0f}", sep="\t")


if __name__ == "__main__":
    main()
