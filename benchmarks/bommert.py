"""The CPU seconds of one training set of examples/bommert2022.yaml, by ranker, and of its ridge Cox fits.

With --before and the folder of another checkout, that one is timed too.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import yaml
from measuring import HERE, build, measure, report

GREEDY = ["native/mrmr", "native/jmi", "native/jmim", "native/disr", "native/njmim", "native/cmim"]
STUDY = HERE.parent / "examples" / "bommert2022.yaml"
TRAINING_SETS = 2  # one inner and one outer


def seconds_per_training_set(checkout: Path, rankers: list[str]) -> tuple[float, float]:
    """Of the rankers, and of the learner's fits behind them in the inner training set."""
    study = yaml.safe_load(STUDY.read_text())
    [task] = study["tasks"].values()
    task |= {key: str(STUDY.parent / task[key]) for key in ("data", "clinical")}
    study["analyses"]["filters"]["rankers"] = rankers
    study["resampling"] = {"iterations": 1, "inner_iterations": 1, "train_proportion": 0.9}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.yaml").write_text(yaml.safe_dump(study))
        command = [sys.executable, "-P", "-m", "harness", "run", Path(folder, "study.yaml"), "-o", Path(folder, "out")]
        measure(
            *command, "--jobs", 1, "--runtime", "local", "--no-report", env=os.environ | {"PYTHONPATH": str(checkout)}
        )
        files = Path(folder).glob("out/store/*/*/*.parquet")
        fits = [row for file in files for row in pq.read_table(file, columns=["depth", "cpu_seconds"]).to_pylist()]
    ranking = sum(fit["cpu_seconds"] or 0 for fit in fits if fit["depth"])
    return ranking / TRAINING_SETS, sum(fit["cpu_seconds"] or 0 for fit in fits if not fit["depth"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", type=Path, help="a checkout of an earlier release")
    before = parser.parse_args().before
    build("native", "mlr")
    others = [
        name for name in yaml.safe_load(STUDY.read_text())["analyses"]["filters"]["rankers"] if name not in GREEDY
    ]
    others.remove("mlr/boosting")
    totals = []
    for checkout in filter(None, (HERE.parent, before)):
        totals.append(0.0)
        for name, rankers in {"greedy filters": GREEDY, "mlr/boosting": ["mlr/boosting"], "others": others}.items():
            ranking, fitting = seconds_per_training_set(checkout, rankers)
            totals[-1] += ranking + fitting
            print(f"{checkout}, {name}: ranking {ranking:.1f} s, ridge Cox {fitting:.1f} s", flush=True)
    if before:
        ratio = totals[1] / totals[0]
        report("a training set of bommert2022", f"{totals[0]:.0f} s, {ratio:.1f} times faster", "2 times", ratio >= 2)


if __name__ == "__main__":
    main()
