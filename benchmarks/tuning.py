"""What the inner-product shortcut saves, in CPU seconds of whole commands with their workers.

Name some of the comparisons to run only those. The splits are a tuned run's default ones; all take over an hour.
"""

import argparse
import json
import os
import sys

import pandas as pd
from measuring import HERE, ONE_CORE, build, fresh_run, made_up_data, measure, report, workspace

from harness.workers.registry import Registry

TUNED = ["sklearn/svm", "weka/LibSVM", "weka/SMO", "mlr/svm"]


def against_no_shortcut(name: str, outer: int, inner: int) -> None:
    build(name.partition("/")[0])
    times, choices = {}, {}
    for shortcut in ("on", "off"):
        with workspace() as folder:
            flags = ["-a", name, *tuning_flags(outer, inner), "-o", folder / "out"]
            times[shortcut] = fresh_run(*flags, env=os.environ | {"HARNESS_SHORTCUT": shortcut}).cpu
            candidates = pd.read_csv(folder / "out" / "tuning" / "main.tsv", sep="\t")
        choices[shortcut] = candidates.query("chosen")[["split", "parameters"]].values.tolist()
    ratio, same = times["off"] / times["on"], choices["on"] == choices["off"]
    measured = f"{times['on']:.1f} s, {times['off']:.1f} s without the shortcut, {ratio:.1f} times faster"
    measured += ", the same choices" if same else ", other choices"
    report(f"{name} --tune", measured, "8 times, the same choices", ratio >= 8 and same)


def against_grid_search(samples: int, genes: int, outer: int, inner: int, target: int) -> None:
    [svm] = Registry().matching("sklearn/svm", "learner")
    with workspace() as folder:
        data = made_up_data(folder, samples, genes)
        ours = fresh_run(*data, "-a", svm.id, *tuning_flags(outer, inner)).cpu
        script = [sys.executable, HERE / "bare" / "grid_search.py", data[1], json.dumps(svm.grid), outer, inner]
        bare = measure(*ONE_CORE, *script).cpu
    measured = f"{ours:.1f} s, GridSearchCV {bare:.1f} s, {bare / ours:.1f} times faster"
    report(f"sklearn/svm --tune at {samples} x {genes:,}", measured, f"{target} times", bare / ours >= target)


def tuning_flags(outer: int, inner: int) -> list[object]:
    return ["--tune", "--iterations", outer, "--inner-iterations", inner]


def main() -> None:
    known = [*TUNED, "grid-search", "small-grid-search"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comparisons", nargs="*", default=known, help=", ".join(known))
    parser.add_argument("--outer", type=int, default=10, help="outer splits")
    parser.add_argument("--inner", type=int, default=5, help="inner splits")
    arguments = parser.parse_args()
    for name in arguments.comparisons:
        if name == "grid-search":
            against_grid_search(400, 20_000, arguments.outer, arguments.inner, target=10)
        elif name == "small-grid-search":
            against_grid_search(240, 7399, outer=3, inner=arguments.inner, target=5)
        else:
            against_no_shortcut(name, arguments.outer, arguments.inner)


if __name__ == "__main__":
    main()
