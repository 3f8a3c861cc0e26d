"""native/blend beside its peers, on the same splits and the same normalised values.

    python benchmarks/blend.py [PART ...] [--splits N] [--keep FOLDER] [--automl PYTHON]

The parts are speed, noise, suite, prognosis, survival and regression; the last four read HARNESS_TEST_DATA. By default
the first two run, in under a minute. All of them at ten splits take about an hour of CPU time, and --keep stores the
fits, so that a second run repeats only what has changed. --automl names an interpreter that has AutoGluon and FLAML,
which then take the suite's first two splits, for another half hour.
"""

import argparse
import os
import tempfile
from pathlib import Path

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
FOREST = "sklearn/random_forest"
# For each part, the peers and the metrics. On the first metric, higher is better; on a second, lower.
COMPARISONS = {
    "suite": ([FOREST, "sklearn/logistic_regression", "sklearn/svm", "mlr/glmnet"], ["auroc", "brier"]),
    "prognosis": ([FOREST], ["auroc", "brier"]),
    "survival": (["native/ridge_cox", "mlr/glmnet", "mlr/ranger"], ["c_index", "ibs"]),
    "regression": (["sklearn/ridge", "sklearn/elastic_net", FOREST], ["r2"]),
}
SECONDS_ALLOWED = {(52, 12_625): 0.2, (667, 20_000): 10, (20_000, 50): 10}
NOISE_SHAPE, NOISE_REPEATS, NEW_SAMPLES = (60, 2000), 40, 500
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
            bench.predict(blend, x, outcome, x[:5])
            seconds = bench.usage.cpu_seconds or 0
            report(f"{outcome.kind}, {samples} x {genes}", f"{seconds:.2f} s", f"under {allowed} s", seconds < allowed)


def noise(bench: Bench, registry: Registry) -> None:
    random, [blend] = np.random.default_rng(1), registry.matching(BLEND)
    samples, genes = NOISE_SHAPE
    outcome = classes(np.arange(samples + NEW_SAMPLES) % 2)
    train, test = np.split(np.arange(len(outcome)), [samples])
    scores = []
    for _ in range(NOISE_REPEATS):
        x = random.normal(size=(len(outcome), genes))
        prediction = bench.predict(blend, x[train], outcome.take(train), x[test])
        scores.append([outcome.truth(train, test).score(metric, prediction) for metric in ("auroc", "brier")])
    auroc, brier = np.mean(scores, axis=0)
    report("AUROC on noise", f"{auroc:.3f}", "0.5", abs(auroc - 0.5) < 0.02)
    report("Brier score on noise", f"{brier:.4f}", "within 0.01 of 0.25", brier < 0.26)


def compare(part: str, data: Path, splits: int, folder: Path, automl: str | None) -> None:
    peers, metrics = COMPARISONS[part]
    tasks = getattr(blend_tasks, part)(data)
    study = folder / f"{part}.yaml"
    study.write_text(yaml.safe_dump({"version": 1, "tasks": tasks}))
    results = harness.run(
        study, algorithms=[BLEND, *peers], iterations=splits, output_dir=folder / part, report=False, jobs=1
    )
    keys = ["task", "algorithm", "split"]
    scores = results.metrics.pivot(index=keys, columns="metric", values="value")[metrics]
    scores["seconds"] = results.table("timings").set_index(keys)["cpu_seconds"]
    means = _show(f"{part}, {splits} splits, {len(results.failures)} failed fits", scores, tasks)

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
            theirs = automl_scores(automl, study, count, folder / "automl", metrics)
            _compare_automl(pd.concat([scores.query("split <= @count"), theirs]), tasks)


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
    for part in arguments.parts:
        if part in COMPARISONS:
            data = Path(os.environ.get("HARNESS_TEST_DATA") or parser.error("set HARNESS_TEST_DATA")).absolute()
            with tempfile.TemporaryDirectory() as temporary:
                folder = arguments.keep or Path(temporary)
                folder.mkdir(parents=True, exist_ok=True)
                compare(part, data, arguments.splits, folder, arguments.automl)
        elif part in ("speed", "noise"):
            registry = Registry()
            with open_bench(registry.runtime("local"), registry.matching(BLEND)) as bench:
                (speed if part == "speed" else noise)(bench, registry)
        else:
            parser.error(f"there is no part '{part}'")


if __name__ == "__main__":
    main()
