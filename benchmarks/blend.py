"""native/blend and native/panel beside their peers, on the same splits and the same normalised values.

    python benchmarks/blend.py [PART ...] [--splits N] [--keep FOLDER] [--automl PYTHON]

The parts noise and ranker make up their data, and run by default. The parts suite, prognosis, survival, regression,
combine, panel and assays read HARNESS_TEST_DATA, and take about ten minutes of CPU time a split in all. --keep stores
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

BLEND, PANEL = "native/blend", "native/panel"
LASSO = "mlr3/classif.glmnet"
AVERAGE = "combined/average"
FOREST = "sklearn/random_forest"
# For each part, the peers and the metrics. On the first metric, higher is better; on a second, lower.
COMPARISONS = {
    "suite": ([FOREST, "sklearn/logistic_regression", "sklearn/svm", "mlr/glmnet"], ["auroc", "brier"]),
    "prognosis": ([FOREST], ["auroc", "brier"]),
    "survival": (["native/ridge_cox", "mlr/glmnet", "mlr/ranger"], ["c_index", "ibs"]),
    "regression": (["sklearn/ridge", "sklearn/elastic_net", FOREST], ["r2"]),
}
MEMBERS, INNER_FOLDS = [BLEND, "mlr/ranger", "weka/SMO"], 3
NOISE_MEMBERS = [BLEND, "sklearn/logistic_regression", "sklearn/knn"]
NOISE_SETS, NOISE_SHAPE, NOISE_TRAINED = 20, (300, 500), 0.2
AUTOML_SPLITS = 2


def _noise_tasks(folder: Path) -> blend_tasks.Tasks:
    """Many small data sets, each with many test samples: splits of a single one would all share its chance effects."""
    random, tasks = np.random.default_rng(1), {}
    for name in (f"noise{number}" for number in range(NOISE_SETS)):
        table = pd.DataFrame(random.normal(size=NOISE_SHAPE).round(2)).add_prefix("g")
        table.insert(0, "class", np.resize(["a", "b"], len(table)))
        table.rename(index="s{}".format).to_csv(folder / f"{name}.tsv", sep="\t", index_label="sample")
        tasks[name] = {"data": f"{name}.tsv", "target": "class"}
    return tasks


def noise(folder: Path) -> None:
    options = {"combine": "best,average", "inner_folds": INNER_FOLDS, "train_proportion": NOISE_TRAINED}
    tasks = _noise_tasks(folder)
    scores = _scores(folder, "noise", tasks, ["auroc", "brier"], algorithms=NOISE_MEMBERS, iterations=1, **options)
    means = scores.groupby("algorithm").mean()
    for model in (BLEND, "combined/best", AVERAGE):
        auroc, brier = means.loc[model, ["auroc", "brier"]]
        report(f"{model} on noise", f"AUROC {auroc:.3f}, Brier {brier:.3f}", "AUROC 0.5", abs(auroc - 0.5) < 0.02)


def ranker(folder: Path) -> None:
    """Learners that calibrate themselves claim nothing of noise, with or without a ranker before them."""
    learners, tasks = [BLEND, PANEL, "sklearn/svm"], _noise_tasks(folder)
    options = {"algorithms": learners, "iterations": 3, "train_proportion": NOISE_TRAINED}
    for name, ranking in {"unranked": {}, "ranked": {"rankers": "sklearn/anova", "num_features": 10}}.items():
        means = _scores(folder, name, tasks, ["brier"], **options, **ranking)["brier"].groupby("algorithm").mean()
        for learner in learners:
            excess = means[learner] - means["baseline"]
            report(f"{learner} on noise, {name}, Brier above the baseline's", f"{excess:.4f}", "0.01", excess <= 0.01)


def panel(data: Path, splits: int, folder: Path) -> None:
    suite = blend_tasks.suite(data)
    for part, tasks, allowed in (("suite", suite, 0.012), ("survival", blend_tasks.survival(data), 0.015)):
        _, metrics = COMPARISONS[part]
        scores = _scores(folder, part, tasks, metrics, algorithms=[BLEND, PANEL], iterations=splits)
        means = _show(f"{part}, {splits} splits", scores, tasks)
        lower, higher = (means.loc[BLEND, metrics] - means.loc[PANEL, metrics]) * [1, -1]
        report(f"the panel's {metrics[0]} below the blend's", f"{lower:.4f}", str(allowed), lower <= allowed)
        report(f"its {metrics[1]} above the blend's", f"{higher:.4f}", "0.01", higher <= 0.01)

    tasks = {name: task for name, task in suite.items() if name not in blend_tasks.MANY_CLASSES}
    # glmnet ends its path one penalty after it has passed dfmax genes, and then predicts at the last that it reached.
    settings = {PANEL: {"size": 10}, LASSO: {"dfmax": 20, "s": 0}}
    options = {"algorithms": [BLEND, PANEL, LASSO], "param": settings, "iterations": splits}
    means = _show("two classes, ten genes", _scores(folder, "suite", tasks, ["auroc", "brier"], **options), tasks)
    ten, every, lasso = means["auroc"][[PANEL, BLEND, LASSO]]
    report("ten genes, auroc", f"{ten:.4f}", f"within 0.01 of the blend's {every:.4f}", ten >= every - 0.01)
    report("ten genes, auroc", f"{ten:.4f}", f"the lasso's with twenty, {lasso:.4f}", ten >= lasso)


def assays(data: Path, splits: int, folder: Path) -> None:
    """The blend of all assays against its best single assay in hindsight, and a small assay beside unrelated genes."""
    parts = {
        "multi-omics": (blend_tasks.multi_omics(data), 0.01),
        "drowned": (blend_tasks.drowned(data, folder), 0.015),
    }
    for part, (tasks, allowed) in parts.items():
        losses = []
        for name, task in tasks.items():
            metric = "c_index" if "time" in task else "auroc"
            singles = [[number] for number in range(len(task["data"]) if part == "multi-omics" else 1)]
            together, *alone = (
                _scores(folder, name, {name: task}, [metric], algorithms=BLEND, iterations=splits, param=param)[metric]
                .xs(BLEND, level="algorithm")
                .mean()
                for param in [{}, *({BLEND: {"assays": [single]}} for single in singles)]
            )
            print(f"       {name}: {together:.3f} together, and {np.round(alone, 3)} alone")
            losses.append(max(alone) - together)
        loss = np.mean(losses)
        report(f"{part}, the mean loss to the best assay", f"{loss:.4f}", f"at most {allowed}", loss <= allowed)


def combine(data: Path, splits: int, folder: Path) -> None:
    tasks = blend_tasks.suite(data)
    options = {"algorithms": MEMBERS, "combine": "best,average", "inner_folds": INNER_FOLDS, "iterations": splits}
    scores = _scores(folder, "combine", tasks, ["auroc", "brier"], **options)
    means = _show(f"combine, {splits} splits", scores, tasks)["auroc"]
    mean, best = means[AVERAGE], means[MEMBERS].max()
    report(f"{AVERAGE}, auroc", f"{mean:.4f}", f"within 0.005 of the best member's {best:.4f}", mean >= best - 0.005)


def compare(part: str, data: Path, splits: int, folder: Path, automl: str | None) -> None:
    peers, metrics = COMPARISONS[part]
    tasks = getattr(blend_tasks, part)(data)
    scores = _scores(folder, part, tasks, metrics, algorithms=[BLEND, *peers], iterations=splits)
    means = _show(f"{part}, {splits} splits", scores, tasks)

    for metric, sign in zip(metrics, (1, -1), strict=False):
        score, best = means[metric][BLEND], sign * (sign * means[metric][peers]).max()
        report(f"{part}, {metric}", f"{score:.4f}", f"the best peer's {best:.4f}", sign * score >= sign * best)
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
    if len(results.failures):
        report(f"{part}, failed fits", str(len(results.failures)), "0", met=False)
    keys = ["task", "algorithm", "split"]
    scores = results.metrics.query("analysis == 'main'").pivot(index=keys, columns="metric", values="value")[metrics]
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
    parser.add_argument("parts", nargs="*", default=["noise", "ranker"])
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--automl")
    arguments = parser.parse_args()
    made_up, real = {"noise": noise, "ranker": ranker}, {"combine": combine, "panel": panel, "assays": assays}
    if unknown := set(arguments.parts) - {*made_up, *real, *COMPARISONS}:
        parser.error(f"there is no part '{min(unknown)}'")
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for part in arguments.parts:
            if part in made_up:
                made_up[part](folder)
            else:
                data = Path(os.environ.get("HARNESS_TEST_DATA") or parser.error("set HARNESS_TEST_DATA")).absolute()
                if part in real:
                    real[part](data, arguments.splits, folder)
                else:
                    compare(part, data, arguments.splits, folder, arguments.automl)


if __name__ == "__main__":
    main()
