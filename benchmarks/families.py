"""50 splits of a learner from each family, whole command, against a bare loop in its environment, on one core."""

import os
import sys
from pathlib import Path

from measuring import HARNESS, HERE, ONE_CORE, fresh_run, report, seconds, workspace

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
    seconds(HARNESS, "plugin", "build", learner.plugin.folder, "--runtime", "local")
    env = LocalRuntime().launch(learner.plugin, Sandbox(folder, folder, folder, 4 << 30)).environment
    env |= {"PYTHONPATH": os.pathsep.join(map(str, (resources.SDK, learner.plugin.folder))), "KERAS_BACKEND": "jax"}
    if family == "mlr":
        return [prefix / "bin" / "Rscript", HERE / "bare" / "loop.R", DATA], env
    return [prefix / "bin" / "python", HERE / "bare" / "loop.py", family, DATA], env


def main() -> None:
    for name in sys.argv[1:] or LEARNERS:
        with workspace() as folder:
            loop, env = bare_loop(name, folder)
            bare = seconds(*ONE_CORE, *loop, env=env)
        task = SURVIVAL if name.startswith("native/") else []
        ours = fresh_run(*task, "-a", name, "--runtime", "local", "--jobs", 1, before=ONE_CORE)
        allowed = 1.15 * bare + 1
        report(name, f"{ours:.1f} s, bare loop {bare:.1f} s", f"1.15 times plus 1 s, {allowed:.1f} s", ours <= allowed)


if __name__ == "__main__":
    main()
