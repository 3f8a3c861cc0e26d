"""What the report and the statistics cost. The study runs once, into a folder that later runs reuse.

python benchmarks/report.py [--folder results/report-benchmark] [--splits 50]
"""

import argparse
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.reporting.studies import LEARNERS, run_study, write_dataset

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("results/report-benchmark"))
    parser.add_argument("--splits", type=int, default=50)
    options = parser.parse_args()
    folder, splits = options.folder.absolute(), options.splits

    tasks = {f"set{seed}": write_dataset(folder / "data", seed, 79) | {"target": "status"} for seed in range(10)}
    many = run_study(folder / "many", tasks, {"main": {"algorithms": LEARNERS, "iterations": splits}}, report=False)
    time_report(f"52 algorithms x 10 tasks x {splits} splits", many, "under 60 s and 10 MB")


if __name__ == "__main__":
    main()
