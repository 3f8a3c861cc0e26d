"""A small nested study, and the means to run it as a user would."""

import json
import subprocess
import sys

import pyarrow.parquet as pq
import yaml

from tests.support import make_data, save_data, tables

ANALYSIS = {
    "algorithms": ["sklearn/logistic_regression", "sklearn/svm"],
    "param": {"sklearn/logistic_regression": {"C": [0.1, 1.0]}},
    "rankers": ["none", "sklearn/anova"],
    "num_features": [5, 20],
}
LOCAL_PROVIDER = """
from parsl import Config, HighThroughputExecutor
from parsl.providers import LocalProvider

executor = HighThroughputExecutor(provider=LocalProvider(), max_workers_per_node=2, {})
config = Config([executor], strategy_period=0.2)
"""


def write_study(folder, analysis=ANALYSIS, iterations=4, **settings):
    files = save_data(folder, *make_data(samples=40, genes=60))
    study = {
        "version": 1,
        "runtime": "local",
        "resampling": {"iterations": iterations, "inner_iterations": 2},
        "tasks": {"small": {key: file.name for key, file in files.items()}},
        "analyses": {"main": analysis},
        **settings,
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return folder / "study.yaml"


def start(*arguments, **options):
    command = [sys.executable, "-m", "harness", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def start_run(study, output, *flags, **options):
    return start("run", study, "-o", output, "--no-report", *flags, **options)


def finish(process, status=0):
    try:
        printed = process.communicate(timeout=1200)[0]
    finally:
        process.kill()
    assert process.returncode == status, printed
    assert "Traceback" not in printed
    return printed


def run(study, output, *flags, status=0, **options):
    return finish(start_run(study, output, *flags, **options), status)


def record(output):
    return json.loads((output / "run.json").read_text())


def stored_keys(output):
    """One for each time that a fit was stored."""
    tables = (pq.read_table(file).to_pydict() for file in output.glob("store/*/*/*.parquet"))
    return [key for table in tables for key in zip(table["data_key"], table["fit_key"], strict=True)]


def assert_same_results(output, reference):
    assert {"summary.tsv", "predictions/small.tsv", "tuning/small.tsv"} <= tables(reference).keys()
    assert tables(output) == tables(reference)
    assert record(output)["fits"]["failed"] == 0
