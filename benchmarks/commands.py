"""Whole commands against a plain script, and how soon the quick ones answer."""

import shutil
import sys
from pathlib import Path

import pandas as pd
from measuring import HARNESS, HERE, fresh_run, report, seconds, workspace

from harness import resources
from harness.workers.limits import usable_cores

DEMO = ["sklearn/logistic_regression", "sklearn/svm", "sklearn/random_forest", "weka/LibSVM", "weka/J48", "weka/ZeroR"]
LOGISTIC = ["-a", "sklearn/logistic_regression", "--runtime", "local"]


def plain(manner: str, jobs: int, repeats: int = 1, folder: Path = resources.EXAMPLE_DATA) -> float:
    script = HERE / "bare" / "plain_script.py"
    return seconds(sys.executable, script, manner, folder, jobs, repeats=repeats)


def nested_selection() -> None:
    """On the example's first 1,000 genes, as the plain way would take an hour on all of them."""
    jobs = min(2, usable_cores())
    with workspace() as folder:
        genes = pd.read_csv(resources.EXAMPLE_DATA / "expression.tsv.gz", sep="\t", dtype=str, usecols=range(1001))
        genes.to_csv(folder / "expression.tsv.gz", sep="\t", index=False)
        shutil.copy(resources.EXAMPLE_DATA / "clinical.tsv", folder)
        task = ["--data", folder / "expression.tsv.gz", "--clinical", folder / "clinical.tsv", "--target", "mol.biol"]
        task += ["--keep", "lineage=B", "--keep", "mol.biol=BCR/ABL,NEG", "--iterations", 2, "--jobs", jobs]
        nested = ["--ranker", "sklearn/mutual_info", "--num-features", "10,100,500"]
        ours = fresh_run(*task, *LOGISTIC, *nested, "--param", "sklearn/logistic_regression:C=0.1,1,10,100")
        script = plain("nested", jobs, folder=folder)
    measured = f"{ours:.0f} s, GridSearchCV {script:.0f} s: {script / ours:.1f} times faster"
    report("nested selection, 2 x 5 splits", measured, "5 times", script / ours >= 5)


def main() -> None:
    seconds(HARNESS, "plugin", "build", "sklearn", "weka", "--runtime", "local")
    ours, script = fresh_run(*LOGISTIC, "--iterations", 20, repeats=5), plain("plain", 1, repeats=5)
    report(
        "20 splits of logistic regression", f"{ours:.2f} s, plain script {script:.2f} s", "no longer", ours <= script
    )

    for arguments, target in ((["--help"], 0.3), (["algorithms"], 0.6)):
        took = seconds(HARNESS, *arguments, repeats=5)
        report(f"harness {arguments[0]}", f"{took:.2f} s", f"under {target} s", took < target)
    with workspace() as folder:
        demo = [HARNESS, "run", *(f"--algorithm={name}" for name in DEMO), "--runtime=local", "-o", folder / "out"]
        print(f"       the demo without its report: {seconds(*demo, '--no-report'):.1f} s")
        rerun = seconds(*demo, "--no-report", repeats=5)
        report("a rerun of the demo", f"{rerun:.2f} s", "under 2 s", rerun < 2)
        added = seconds(*demo, repeats=3) - rerun
        report("the demo's report", f"{added:.1f} s", "under 5 s", added < 5)

    nested_selection()


if __name__ == "__main__":
    main()
