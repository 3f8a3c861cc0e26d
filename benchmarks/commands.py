"""Whole commands in CPU seconds: against a plain script, and each one on a small and a large table of each outcome."""

import argparse
import shutil
import sys
from pathlib import Path

import pandas as pd
from measuring import (
    HARNESS,
    HERE,
    ONE_CORE,
    RUN,
    Cost,
    build,
    fresh_run,
    made_up_data,
    measure,
    median,
    report,
    workspace,
)

from harness import resources

LOGISTIC = ["-a", "sklearn/logistic_regression"]
SIZES = [(60, 2_000), (600, 20_000)]


def plain(manner: str, folder: Path = resources.EXAMPLE_DATA) -> Cost:
    return measure(*ONE_CORE, sys.executable, HERE / "bare" / "plain_script.py", manner, folder)


def quick(folder: Path) -> None:
    for argument, target in (("--help", 0.4), ("algorithms", 0.6)):
        took = median(lambda argument=argument: measure(HARNESS, argument), 5).cpu
        report(f"harness {argument}", f"{took:.2f} s", f"under {target} s", took < target)
    ours, script = median(lambda: fresh_run(*LOGISTIC, "--iterations", 20)).cpu, median(lambda: plain("plain")).cpu
    report("20 splits of logistic regression", f"{ours:.2f} s, a script {script:.2f} s", "no longer", ours <= script)


def default_run(folder: Path) -> None:
    run = [*RUN, "-o", folder / "default"]
    print(f"       the example with the default learners: {measure(*run).cpu:.1f} s")
    rerun = median(lambda: measure(*run)).cpu
    report("the same again", f"{rerun:.2f} s", "under 2 s", rerun < 2)
    drawn = measure(HARNESS, "report", folder / "default").cpu
    report("its report", f"{drawn:.1f} s", "under 5 s", drawn < 5)


def nested_selection(folder: Path) -> None:
    """On the example's first 1,000 genes, as the plain way would take an hour on all of them."""
    genes = pd.read_csv(resources.EXAMPLE_DATA / "expression.tsv.gz", sep="\t", dtype=str, usecols=range(1001))
    genes.to_csv(folder / "expression.tsv.gz", sep="\t", index=False)
    shutil.copy(resources.EXAMPLE_DATA / "clinical.tsv", folder)
    task = ["--data", folder / "expression.tsv.gz", "--clinical", folder / "clinical.tsv", "--target", "mol.biol"]
    task += ["--keep", "lineage=B", "--keep", "mol.biol=BCR/ABL,NEG", "--iterations", 1]
    nested = ["--ranker", "sklearn/mutual_info", "--num-features", "10,100,500"]
    ours = fresh_run(*task, *LOGISTIC, *nested, "--param", "sklearn/logistic_regression:C=0.1,1,10,100").cpu
    script = plain("nested", folder).cpu
    measured = f"{ours:.1f} s, GridSearchCV {script:.1f} s: {script / ours:.1f} times faster"
    report("nested selection, 1 x 5 splits", measured, "5 times", script / ours >= 5)


def every_command(folder: Path) -> None:
    """With the default learners and 3 splits. A command is its Python function, plus about a second of imports."""
    rankers = {"class": "sklearn/anova", "regression": "native/correlation", "survival": "native/cox.score"}
    for kind, ranker in rankers.items():
        for samples, genes in SIZES:
            data, out = made_up_data(folder, samples, genes, kind), folder / f"{kind}-{samples}"
            commands = {
                "inspect": data,
                "rank": [*data, "--ranker", ranker, "--runtime", "local"],
                "run": [*data, "--iterations", 3, "--runtime", "local", "--no-report", "-o", out / "run"],
                "report": [out / "run"],
                "train": [*data, "--runtime", "local", "-o", out / "model"],
                "predict": [out / "model", *data[:2], "--runtime", "local", "-o", out / "predicted"],
            }
            costs = {name: measure(*ONE_CORE, HARNESS, name, *flags) for name, flags in commands.items()}
            shown = ", ".join(f"{name} {cost.cpu:.1f} s" for name, cost in costs.items())
            peak = max(cost.megabytes for cost in costs.values())
            print(f"       {kind}, {samples} x {genes:,}: {shown}; at most {peak:.0f} MB", flush=True)


def main() -> None:
    known = {part.__name__: part for part in (quick, default_run, nested_selection, every_command)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(known), help=", ".join(known))
    parts = parser.parse_args().parts
    build("sklearn", "native")
    with workspace() as folder:
        for part in parts:
            known[part](folder)


if __name__ == "__main__":
    main()
