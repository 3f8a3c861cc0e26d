"""Synthetic studies of any size, run for real with the toy plugin. The report's benchmark uses them too."""

import html
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from harness import resources
from harness.api.run import run

LEARNERS = [f"{('ash', 'birch', 'cedar', 'douglas_fir')[number % 4]}/learner_{number:02}" for number in range(52)]
RANKERS = [f"filter/ranker_{number:02}" for number in range(14)]
FAILING = {"broken/sometimes": 40, "broken/always": 100}
SURVIVAL = {"time": "time", "event": "event"}
HTML = "<img src=x onerror=alert(1)>"


def toy_plugin(parent: Path) -> Path:
    folder = parent / "toy"
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parent / "toy" / "worker.py", folder)
    shutil.copy(resources.PLUGINS / "sklearn" / "environment.yml", folder)
    tunable = {"parameters": {"sharpness": {"type": "number", "default": 1.0}}, "grid": {"sharpness": [1.0, 0.3, 3.0]}}
    algorithms = [
        {
            "id": name,
            "role": "ranker" if name in RANKERS else "learner",
            "outcomes": ["class", "survival"],
            "description": "Weighs features by their correlation with the outcome.",
            "citation": "Pearson (1895), Proceedings of the Royal Society of London 58",
            "implementation": {"number": number, "failing_percent": FAILING.get(name, 0)},
            **({} if name in RANKERS else tunable),
        }
        for number, name in enumerate([*LEARNERS, *RANKERS, *FAILING])
    ]
    (folder / "plugin.yaml").write_text(json.dumps({"name": "toy", "contract": 1, "algorithms": algorithms}))
    return folder


def write_dataset(
    folder: Path,
    seed: int = 0,
    samples: int = 60,
    signal: float = 1.0,
    gene: str = "G{}",
    labels: tuple = ("no", "yes"),
) -> dict[str, str]:
    """Gives the task keys for its files. `status` and `grade` are classes; `time` and `event` are survival."""
    random = np.random.RandomState(seed)
    hidden = random.normal(size=samples)
    expression = random.normal(size=(120, samples)) + signal * np.linspace(1, -4, 120).clip(0)[:, None] * hidden
    ids = [f"<i>s{number:03}</i>" for number in range(samples)]
    blurred = pd.Series(hidden + 0.6 * random.normal(size=samples))
    time, followed = random.exponential(5 * np.exp(-hidden)), random.uniform(2, 15, samples)
    clinical = {
        "sample": ids,
        "status": pd.qcut(blurred, 2, labels=labels),
        "grade": pd.qcut(blurred, 3, labels=["I", "II", "III"]),
        "time": np.minimum(time, followed).round(3),
        "event": (time <= followed).astype(int),
        "age": (60 + 4 * hidden + 8 * random.normal(size=samples)).round(),
        "site": np.resize(["north", "south", "west"], samples),
        "patient": [f"p{number // 2}" for number in range(samples)],
    }
    folder.mkdir(parents=True, exist_ok=True)
    files = {"data": str(folder / f"expression{seed}.tsv"), "clinical": str(folder / f"clinical{seed}.tsv")}
    genes = pd.Index([gene.format(number) for number in range(len(expression))], name="gene")
    pd.DataFrame(expression.round(3), genes, ids).to_csv(files["data"], sep="\t")
    pd.DataFrame(clinical).to_csv(files["clinical"], sep="\t", index=False)
    return files


def run_study(folder: Path, tasks: dict, analyses: dict, report: bool = True, **settings) -> Path:
    """Gives the output folder."""
    folder.mkdir(parents=True, exist_ok=True)
    study = {"version": 1, "tasks": tasks, "analyses": analyses, **settings}
    (folder / "study.yaml").write_text(json.dumps(study, ensure_ascii=False), encoding="utf-8")
    options = {"plugin": [str(toy_plugin(folder))], "runtime": "local", "jobs": 1}
    return run(folder / "study.yaml", output_dir=folder / "out", report=report, **options).folder


def answer(folder):
    """The text of the page's first answer."""
    block = (folder / "report.html").read_text("utf-8").split('<div class="answer">')[1].split("</div>")[0]
    return html.unescape(re.sub("<[^>]*>", " ", block))


def figures(folder, prefix):
    return {
        path.stem.removeprefix(prefix) for path in (folder / "figures").glob("*.svg") if path.stem.startswith(prefix)
    }
