"""A learner from each family: the CPU seconds of the whole command, and of a bare loop in its environment."""

import argparse
import os
from pathlib import Path

from measuring import HERE, ONE_CORE, build, fresh_run, measure, report, workspace

from harness import resources
from harness.workers.registry import Registry
from harness.workers.runtime import Sandbox
from harness.workers.runtimes.local import LocalRuntime

LEARNERS = ["sklearn/random_forest", "weka/LibSVM", "mlr/ranger", "keras/dnn", "native/ridge_cox"]
DATA = resources.EXAMPLE_DATA
SURVIVAL = [
    "--data",
    DATA / "expression.tsv.gz",
    "--clinical",
    DATA / "clinical.tsv",
    "--time",
    "rfs_days",
    "--event",
    "relapse",
]


def bare_loop(name: str, folder: Path) -> tuple[list[object], dict[str, str]]:
    """The command and the environment variables of the loop over this learner's library."""
    [learner] = Registry().matching(name, "learner")
    family, prefix = learner.plugin.name, LocalRuntime().prefix(learner.plugin)
    build(learner.plugin.folder)
    env = LocalRuntime().launch(learner.plugin, Sandbox(folder, folder, folder, 4 << 30)).environment
    env |= {"PYTHONPATH": os.pathsep.join(map(str, (resources.SDK, learner.plugin.folder))), "KERAS_BACKEND": "jax"}
    if family == "mlr":
        return [prefix / "bin" / "Rscript", HERE / "bare" / "loop.R", DATA], env
    return [prefix / "bin" / "python", HERE / "bare" / "loop.py", family, DATA], env


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learners", nargs="*", default=LEARNERS, help=", ".join(LEARNERS))
    parser.add_argument("--splits", type=int, default=50)
    arguments = parser.parse_args()
    for name in arguments.learners:
        with workspace() as folder:
            loop, env = bare_loop(name, folder)
            bare = measure(*ONE_CORE, *loop, arguments.splits, env=env).cpu
        task = SURVIVAL if name.startswith("native/") else []
        ours = fresh_run(*task, "-a", name, "--iterations", arguments.splits).cpu
        # LibSVM's calibration folds take the shortcut, which the bare loop does not have.
        allowed, target = (bare / 2, "half") if name == "weka/LibSVM" else (1.15 * bare + 1, "1.15 times plus 1 s")
        report(name, f"{ours:.1f} s, bare loop {bare:.1f} s", f"{target}, {allowed:.1f} s", ours <= allowed)


if __name__ == "__main__":
    main()
