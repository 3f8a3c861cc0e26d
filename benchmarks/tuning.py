"""What the inner-product shortcut saves, in CPU seconds of whole commands with their workers.

Name some of the comparisons to run only those. Start-up weighs less with more splits than the default.
"""

import argparse
import json
import os
import sys

import pandas as pd
from families import bare_loop
from measuring import HARNESS, HERE, ONE_CORE, cpu_seconds, made_up_data, report, workspace

from harness.workers.registry import Registry

TUNED = ["sklearn/svm", "weka/LibSVM", "weka/SMO", "mlr/svm"]
RUN = [*ONE_CORE, HARNESS, "run", "--runtime", "local", "--jobs", 1, "--no-report"]


def against_no_shortcut(name: str, outer: int, inner: int) -> None:
    times, choices = {}, {}
    for shortcut in ("on", "off"):
        with workspace() as folder:
            flags = ["-a", name, *tuning_flags(outer, inner), "-o", folder / "out"]
            times[shortcut] = cpu_seconds(*RUN, *flags, env=os.environ | {"HARNESS_SHORTCUT": shortcut})
            candidates = pd.read_csv(folder / "out" / "tuning" / "main.tsv", sep="\t")
        choices[shortcut] = candidates.query("chosen")[["split", "parameters"]].values.tolist()
    ratio, same = times["off"] / times["on"], choices["on"] == choices["off"]
    measured = f"{times['on']:.1f} s, {times['off']:.1f} s without the shortcut, {ratio:.1f} times faster"
    measured += ", the same choices" if same else ", other choices"
    report(f"{name} --tune", measured, "8 times, the same choices", ratio >= 8 and same)


def against_grid_search(outer: int, inner: int) -> None:
    [svm] = Registry().matching("sklearn/svm", "learner")
    with workspace() as folder:
        data = made_up_data(folder, 400, 20_000)
        ours = cpu_seconds(*RUN, *data, "-a", svm.id, *tuning_flags(outer, inner), "-o", folder / "out")
        script = [sys.executable, HERE / "bare" / "grid_search.py", data[1], json.dumps(svm.grid), outer, inner]
        bare = cpu_seconds(*ONE_CORE, *script)
    measured = f"{ours:.1f} s, GridSearchCV {bare:.1f} s, {bare / ours:.1f} times faster"
    report("sklearn/svm --tune at 400 x 20,000", measured, "10 times", bare / ours >= 10)


def against_bare_weka() -> None:
    with workspace() as folder:
        loop, env = bare_loop("weka/LibSVM", folder)
        bare = cpu_seconds(*ONE_CORE, *loop, env=env)
        ours = cpu_seconds(*RUN, "-a", "weka/LibSVM", "-o", folder / "out")
    measured = f"{ours:.1f} s, bare loop {bare:.1f} s, {bare / ours:.1f} times faster"
    report("50 splits of weka/LibSVM", measured, "2 times", bare / ours >= 2)


def tuning_flags(outer: int, inner: int) -> list[object]:
    return ["--tune", "--iterations", outer, "--inner-iterations", inner]


def main() -> None:
    known = [*TUNED, "grid-search", "bare-weka"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comparisons", nargs="*", default=known, help=", ".join(known))
    parser.add_argument("--outer", type=int, default=1, help="outer splits")
    parser.add_argument("--inner", type=int, default=3, help="inner splits")
    arguments = parser.parse_args()
    for name in arguments.comparisons:
        if name == "bare-weka":
            against_bare_weka()
        elif name == "grid-search":
            against_grid_search(arguments.outer, arguments.inner)
        else:
            against_no_shortcut(name, arguments.outer, arguments.inner)


if __name__ == "__main__":
    main()
