"""native/blend beside its peers, on the same splits and the same normalised values.

    python benchmarks/blend.py [PART ...] [--splits N] [--keep FOLDER] [--automl PYTHON]

The parts are speed, noise, suite, prognosis, survival, regression and combine; the last five read HARNESS_TEST_DATA. By
default the first two run, in about a minute. The others take about ten minutes of CPU time a split, and --keep stores
the fits, so that a second run repeats only what has changed. --automl names an interpreter that has AutoGluon and
FLAML, which then take the suite's first two splits, at a quarter of an hour each.
"""

import argparse
import os
import tempfile
from pathlib import Path
from typing import Any

import blend_tasks
import numpy as np
import pandas as pd
import yaml
from blend_automl import AUTOML_PEERS, automl_scores
from measuring import report

import harness
from harness.conformance.bench import Bench, classes, open_bench
from harness.outcomes.base import Outcome
from harness.outcomes.regression.outcome import RegressionOutcome
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.workers.registry import Registry

BLEND = "native/blend"
AVERAGE = "combined/average"
FOREST = "sklearn/random_forest"
# For each part, the peers and the metrics. On the first metric, higher is better; on a second, lower.
COMPARISONS = {
    "suite": ([FOREST, "sklearn/logistic_regression", "sklearn/svm", "mlr/glmnet"], ["auroc", "brier"]),
    "prognosis": ([FOREST], ["auroc", "brier"]),
    "survival": (["native/ridge_cox", "mlr/glmnet", "mlr/ranger"], ["c_index", "ibs"]),
    "regression": (["sklearn/ridge", "sklearn/elastic_net", FOREST], ["r2"]),
}
SECONDS_ALLOWED = {(52, 12_625): 0.2, (667, 20_000): 10, (20_000, 50): 10}
MEMBERS, INNER_FOLDS = [BLEND, "mlr/ranger", "weka/SMO"], 3
NOISE_MEMBERS = [BLEND, "sklearn/logistic_regression", "sklearn/knn"]
NOISE_SETS, NOISE_SHAPE, NOISE_TRAINED = 20, (300, 500), 0.2
AUTOML_SPLITS = 2


def speed(bench: Bench, registry: Registry) -> None:
    random, [blend] = np.random.default_rng(1), registry.matching(BLEND)
    for (samples, genes), allowed in SECONDS_ALLOWED.items():
        x = random.normal(size=(samples, genes))
        signal = x[:, :5].sum(axis=1) / 2 + random.normal(size=samples)
        outcomes: list[Outcome] = [
            classes(signal > 0),
            SurvivalOutcome(np.exp(-signal), random.random(samples) < 0.6),
            RegressionOutcome(signal),
        ]
        for outcome in outcomes:
            seconds = np.inf
            for _ in range(3 if allowed < 1 else 1):  # a short fit's time is noisy, so take the least
                bench.predict(blend, x, outcome, x[:5])
                seconds = min(seconds, bench.usage.cpu_seconds or np.inf)
            report(f"{outcome.kind}, {samples} x {genes}", f"{seconds:.2f} s", f"under {allowed} s", seconds < allowed)


def noise(folder: Path) -> None:
    """Many small data sets, each with many test samples: splits of a single one would all share its luck."""
    random, tasks = np.random.default_rng(1), {}
    for name in (f"noise{number}" for number in range(NOISE_SETS)):
        table = pd.DataFrame(random.normal(size=NOISE_SHAPE).round(2)).add_prefix("g")
        table.insert(0, "class", np.resize(["a", "b"], len(table)))
        table.rename(index="s{}".format).to_csv(folder / f"{name}.tsv", sep="\t", index_label="sample")
        tasks[name] = {"data": f"{name}.tsv", "target": "class"}
    options = {"combine": "best,average", "inner_folds": INNER_FOLDS, "train_proportion": NOISE_TRAINED}
    scores = _scores(folder, "noise", tasks, ["auroc", "brier"], algorithms=NOISE_MEMBERS, iterations=1, **options)
    means = scores.groupby("algorithm").mean()
    for model in (BLEND, "combined/best", AVERAGE):
        auroc, brier = means.loc[model, ["auroc", "brier"]]
        report(f"{model} on noise", f"AUROC {auroc:.3f}, Brier {brier:.3f}", "AUROC 0.5", abs(auroc - 0.5) < 0.02)


def combine(data: Path, splits: int, folder: Path) -> None:
    tasks = blend_tasks.suite(data)
    options = {"algorithms": MEMBERS, "combine": "best,average", "inner_folds": INNER_FOLDS, "iterations": splits}
    scores = _scores(folder, "combine", tasks, ["auroc", "brier"], **options)
    means = _show(f"combine, {splits} splits", scores, tasks)["auroc"]
    own, best = means[AVERAGE], means[MEMBERS].max()
    report(f"{AVERAGE}, auroc", f"{own:.4f}", f"within 0.005 of the best member's {best:.4f}", own >= best - 0.005)


def compare(part: str, data: Path, splits: int, folder: Path, automl: str | None) -> None:
    peers, metrics = COMPARISONS[part]
    tasks = getattr(blend_tasks, part)(data)
    scores = _scores(folder, part, tasks, metrics, algorithms=[BLEND, *peers], iterations=splits)
    means = _show(f"{part}, {splits} splits", scores, tasks)

    for metric, sign in zip(metrics, (1, -1), strict=False):
        own, best = means[metric][BLEND], sign * (sign * means[metric][peers]).max()
        report(f"{part}, {metric}", f"{own:.4f}", f"the best peer's {best:.4f}", sign * own >= sign * best)
    if part == "suite":
        auroc, brier = means.loc[BLEND, metrics]
        report("suite, auroc", f"{auroc:.4f}", "at least 0.875", auroc >= 0.875)
        report("suite, brier", f"{brier:.4f}", "at most 0.140", brier <= 0.140)
        by_task = scores["brier"].groupby(["algorithm", "task"]).mean()
        excess = (by_task[BLEND] - by_task["baseline"]).max()
        report("suite, brier above the baseline's on the worst task", f"{excess:.4f}", "at most 0.01", excess <= 0.01)
        if automl:
            count = min(splits, AUTOML_SPLITS)
            theirs = automl_scores(automl, folder / "suite.yaml", count, folder / "automl", metrics)
            _compare_automl(pd.concat([scores.query("split <= @count"), theirs]), tasks)


def _scores(folder: Path, part: str, tasks: blend_tasks.Tasks, metrics: list[str], **options: Any) -> pd.DataFrame:
    """Run the tasks. Gives the metrics and the CPU seconds, by task, algorithm and split."""
    study = folder / f"{part}.yaml"
    study.write_text(yaml.safe_dump({"version": 1, "tasks": tasks}))
    results = harness.run(study, output_dir=folder / part, report=False, jobs=1, runtime="local", **options)
    report(f"{part}, failed fits", str(len(results.failures)), "0", len(results.failures) == 0)
    keys = ["task", "algorithm", "split"]
    scores = results.metrics.pivot(index=keys, columns="metric", values="value")[metrics]
    return scores.assign(seconds=results.table("timings").groupby(keys)["cpu_seconds"].sum())


def _compare_automl(scores: pd.DataFrame, tasks: blend_tasks.Tasks) -> None:
    means = _show("suite, the splits that AutoML ran on", scores, tasks)
    for peer in AUTOML_PEERS:
        lead, times = means["auroc"][BLEND] - means["auroc"][peer], means["seconds"][peer] / means["seconds"][BLEND]
        report(f"AUROC above that of {peer}", f"{lead:.4f}", "at least 0.03", lead >= 0.03)
        report(f"the time of {peer}", f"{times:.0f} times as long", "over 50", times > 50)


def _show(title: str, scores: pd.DataFrame, tasks: blend_tasks.Tasks) -> pd.DataFrame:
    """Print each learner's means over all tasks and over each half. Gives the first."""
    by_task = scores.groupby(["task", "algorithm"]).mean()
    halves = by_task.index.get_level_values("task").map(lambda name: blend_tasks.half(tasks[name]))
    parts = {"all": by_task} | dict(list(by_task.groupby(halves)))
    means = pd.concat({name: part.groupby("algorithm").mean() for name, part in parts.items()}, axis=1)
    print(f"\n{title}\n{means.round(4).to_string()}")
    return means["all"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["speed", "noise"])
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--automl")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {"speed", "noise", "combine", *COMPARISONS}:
        parser.error(f"there is no part '{min(unknown)}'")
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for part in arguments.parts:
            if part == "speed":
                registry = Registry()
                with open_bench(registry.runtime("local"), registry.matching(BLEND)) as bench:
                    speed(bench, registry)
            elif part == "noise":
                noise(folder)
            else:
                data = Path(os.environ.get("HARNESS_TEST_DATA") or parser.error("set HARNESS_TEST_DATA")).absolute()
                if part == "combine":
                    combine(data, arguments.splits, folder)
                else:
                    compare(part, data, arguments.splits, folder, arguments.automl)


if __name__ == "__main__":
    main()
