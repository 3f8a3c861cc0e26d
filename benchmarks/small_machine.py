"""Each family on the example, with no flag for jobs or memory, on what seems a machine of 8 cores and 4 GB."""

import argparse
import os
import tempfile

from measuring import report

import harness
from harness.workers import machine

ALGORITHMS = ["native/blend", "sklearn/svm", "weka/SMO", "mlr/svm", "mlr/kknn", "keras/dnn", "mlr/h2o.gbm"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithms", nargs="*", default=ALGORITHMS)
    parser.add_argument("--iterations", type=int, default=8)
    arguments = parser.parse_args()
    machine.usable_cores = lambda: 8
    os.environ["SLURM_MEM_PER_NODE"] = "4096"
    for algorithm in arguments.algorithms:
        with tempfile.TemporaryDirectory() as folder:
            results = harness.run(
                algorithms=algorithm, iterations=arguments.iterations, report=False, output_dir=folder
            )
            record, peak = results.record, results.table("timings")["worker_peak_mb"].max()
        cap = record["memory_bytes"] >> 20
        measured = f"{record['jobs']} jobs of {cap} MB, a peak of {peak} MB, {record['fits']['failed']} failed"
        report(algorithm, measured, "none fails or needs to run alone", not record["fits"]["failed"] and peak < cap)


if __name__ == "__main__":
    main()
