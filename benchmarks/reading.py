"""Loading a large text matrix, and a GDC file for each sample, against pandas and Arrow in the same run.

python benchmarks/reading.py [--samples 200] [--genes 60000]
"""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow import csv

from harness.options import TaskSpec
from harness.tasks.load import load_task


def write_matrix(path: Path, samples: list[str], genes: int, genes_in: str) -> None:
    rng = np.random.default_rng(1)
    names = [f"ENSG{number:011}" for number in rng.permutation(genes)]
    rows, columns = (names, samples) if genes_in == "rows" else (samples, names)
    values = np.array([f"{value:.4f}" for value in rng.gamma(4, 1.5, 100_000)], object)
    with path.open("w") as file:
        print("id", *columns, sep="\t", file=file)
        for name in rows:
            print(name, "\t".join(rng.choice(values, len(columns)).tolist()), sep="\t", file=file)
    os.sync()  # or the kernel would write the file out while it is read


def write_sample_files(folder: Path, samples: list[str], genes: int) -> Path:
    """Ten different files, linked under the names of all the samples."""
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"gene_id": [f"ENSG{number:011}.1" for number in range(genes)]})
    table = table.assign(gene_name=table.gene_id.str[-8:], gene_type="protein_coding")
    for at, sample in enumerate(samples):
        if at < 10:
            counts = rng.lognormal(3, 3, genes).astype(int)
            table = table.assign(unstranded=counts, stranded_first=counts // 2, stranded_second=counts // 2)
            table = table.assign(tpm_unstranded=counts / 9, fpkm_unstranded=counts / 30, fpkm_uq_unstranded=counts / 28)
            table.to_csv(folder / f"{sample}.counts.tsv", sep="\t", index=False, float_format="%.4f")
        else:
            os.link(folder / f"{samples[at % 10]}.counts.tsv", folder / f"{sample}.counts.tsv")
    return folder / "*.counts.tsv"


def read(reader: str, matrix: Path, clinical: Path) -> tuple[float, int]:
    """Seconds, and the peak memory of the whole process in bytes."""
    start = time.perf_counter()
    if reader == "harness":
        load_task(TaskSpec(data=(matrix,), clinical=(clinical,)))
    elif reader == "arrow":
        csv.read_csv(matrix, csv.ReadOptions(block_size=16 << 20), csv.ParseOptions(delimiter="\t")).to_pandas()
    elif matrix.exists():
        pd.read_csv(matrix, sep="\t", index_col=0)
    else:
        paths = matrix.parent.glob(matrix.name)
        pd.concat([pd.read_csv(path, sep="\t", index_col=0, usecols=[0, 3]) for path in paths], axis=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, peak


def measure(reader: str, matrix: Path, clinical: Path) -> tuple[float, int]:
    """The reading of median time among three, each in a new process."""
    readings = []
    for _ in range(3):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh_process:
            readings.append(fresh_process.submit(read, reader, matrix, clinical).result())
    return sorted(readings)[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--genes", type=int, default=60_000)
    options = parser.parse_args()
    samples = [f"S{number}" for number in range(options.samples)]
    with tempfile.TemporaryDirectory() as folder:
        matrix, clinical = Path(folder, "expression.tsv"), Path(folder, "clinical.tsv")
        pd.DataFrame({"sample": samples, "Class": np.arange(len(samples)) % 2}).to_csv(clinical, sep="\t", index=False)
        for genes_in in ("rows", "columns"):
            write_matrix(matrix, samples, options.genes // 10, genes_in)
            tenth, _ = measure("harness", matrix, clinical)
            write_matrix(matrix, samples, options.genes, genes_in)
            ours, peak = measure("harness", matrix, clinical)
            theirs, _ = measure("pandas", matrix, clinical)
            print(f"{options.samples:,} x {options.genes:,}, genes in {genes_in}: {ours:.1f} s, pandas {theirs:.1f} s")
            print(f"  time / pandas.read_csv    {ours / theirs:5.2f}  (target: under 1)")
            print(f"  time / pyarrow.csv        {ours / measure('arrow', matrix, clinical)[0]:5.2f}")
            print(f"  peak memory / matrix      {peak / (8 * len(samples) * options.genes):5.2f}  (target: at most 3)")
            print(f"  time / that of a tenth    {ours / tenth:5.2f}  (target: about 10)")
        files = write_sample_files(Path(folder), samples, options.genes)
        (ours, peak), (theirs, _) = (measure(reader, files, clinical) for reader in ("harness", "pandas"))
        print(f"{options.samples:,} files of {options.genes:,} rows: {ours:.1f} s, pandas {theirs:.1f} s")
        print(f"  time / pandas.read_csv    {ours / theirs:5.2f}  (target: under 1)")
        print(f"  peak memory / matrix      {peak / (8 * len(samples) * options.genes):5.2f}  (at 1,000: at most 3)")


if __name__ == "__main__":
    main()
