"""What the report and the statistics cost. The studies run once, into a folder that later runs reuse.

python benchmarks/report.py [--folder results/report-benchmark] [--splits 50]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import harness
from harness.results.write import write_statistics

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.report.studies import LEARNERS, run_study, write_dataset
from tests.results.simulation import noise, simulated_task, two_classes

DEMO = ["sklearn/logistic_regression", "sklearn/svm", "sklearn/random_forest", "weka/LibSVM", "weka/J48", "weka/ZeroR"]
# In a new process that has imported what a run has, so that matplotlib's import counts.
TIMER = """
import sys, time
import harness.api.run
wall, cpu = time.perf_counter(), time.process_time()
from harness.api.report import report
report(sys.argv[1])
print(time.perf_counter() - wall, time.process_time() - cpu)
"""


def time_report(title: str, folder: Path, target: str) -> None:
    wall, cpu = map(float, subprocess.check_output([sys.executable, "-c", TIMER, folder], text=True).split())
    size = (folder / "report.html").stat().st_size / 1e6
    print(f"report, {title}: {wall:.1f} s ({cpu:.1f} s CPU), {size:.2f} MB  (target: {target})", flush=True)


def time_statistics(models: int, splits: int, target: str) -> None:
    task = simulated_task(two_classes(79), {"main": (splits, noise(np.random.RandomState(1), models, 79))})
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        write_statistics(task, "baseline", Path(folder))
        seconds = time.process_time() - start
    print(
        f"winner and comparisons, {models} models x {splits} splits: {seconds:.2f} s CPU  (target: {target})",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("results/report-benchmark"))
    parser.add_argument("--splits", type=int, default=50)
    options = parser.parse_args()
    folder, splits = options.folder.absolute(), options.splits

    demo = harness.run(algorithms=DEMO, iterations=splits, output_dir=folder / "demo", report=False)
    time_report(f"the demo with {splits} splits", demo.folder, "under 5 s")
    tasks = {f"set{seed}": write_dataset(folder / "data", seed, 79) | {"target": "status"} for seed in range(10)}
    many = run_study(folder / "many", tasks, {"main": {"algorithms": LEARNERS, "iterations": splits}}, report=False)
    time_report(f"52 algorithms x 10 tasks x {splits} splits", many, "under 60 s and 10 MB")
    time_statistics(2, 20, "under 0.15 s")
    time_statistics(7, 50, "under 0.4 s")
    time_statistics(800, 50, "a few seconds")


if __name__ == "__main__":
    main()
