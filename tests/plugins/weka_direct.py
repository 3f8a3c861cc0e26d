"""A small task, and what Weka's own command line makes of it."""

import csv
import re
import shlex
import subprocess

import numpy as np
import pytest

from harness.progress import Progress
from harness.workers.startup import build_missing

SEED = 7
OLD = "3.6"


def task(levels=3, features=8):
    random = np.random.RandomState(0)
    codes = np.arange(60) % levels
    values = random.normal(size=(60, features))
    values[:, :3] += codes[:, None] * [1.5, 1.0, 0.6]
    # Weka's neighbour search learns from test values beyond the training range, which the harness prevents.
    return values[:45], codes[:45], values[45:].clip(values[:45].min(axis=0), values[:45].max(axis=0))


def numbers():
    """A numeric outcome for the training rows of `task()`. It falls with the first feature."""
    train, _, _ = task()
    return 50 - 10 * train[:, 0] + 5 * train[:, 4] + np.random.RandomState(1).normal(size=len(train))


def write_arff(path, values, outcome, declared):
    genes = [f"@attribute gene{column} numeric" for column in range(values.shape[1])]
    rows = [",".join(map(str, [*row, last])) for row, last in zip(values.tolist(), outcome, strict=True)]
    path.write_text("\n".join(["@relation task", *genes, f"@attribute y {declared}", "@data", *rows]))


def command_line(bench, folder):
    """A function that runs a command line beside the task's files, in a JVM of its own, and gives what it prints."""
    train, codes, test = task()
    write_arff(folder / "train.arff", train, [f"c{code}" for code in codes], "{c0,c1,c2}")
    write_arff(folder / "test.arff", test, ["c0"] * len(test), "{c0,c1,c2}")
    write_arff(folder / "numeric_train.arff", train, numbers(), "numeric")
    write_arff(folder / "standard_train.arff", train, (numbers() - numbers().mean()) / numbers().std(ddof=1), "numeric")
    write_arff(folder / "numeric_test.arff", test, [0] * len(test), "numeric")
    runtime = bench.registry.runtime("local")
    plugin = bench.registry.matching("weka/ZeroR", "learner")[0].plugin
    build_missing(runtime, [plugin], Progress())
    prefix = runtime.prefix(plugin)

    def run(command, release=""):
        flags = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dweka.packageManager.offline=true"]
        jars = prefix / "share" / "jars" / release / "*"
        java = [prefix / "lib" / "jvm" / "bin" / "java", *flags, f"-Duser.home={folder}", "-cp", jars]
        done = subprocess.run([*java, *shlex.split(command)], cwd=folder, env={}, capture_output=True, text=True)
        assert done.stdout, done.stderr
        return done.stdout

    return run


def predicted_rows(weka, command, train, test):
    scheme, _, options = command.partition(" ")
    output = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 12"
    printed = weka(f"weka.classifiers.{scheme} -t {train}.arff -T {test}.arff -classifications '{output}' {options}")
    return [row for row in csv.reader(printed.splitlines()) if row and row[0].isdigit()]


def predicted_numbers(weka, command, train="numeric_train"):
    return np.array([float(row[2]) for row in predicted_rows(weka, command, train, "numeric_test")])


def assert_equal_to(prediction, weka, command):
    rows = predicted_rows(weka, command, "train", "test")
    expected = [[float(cell.lstrip("*")) for cell in row[4:]] for row in rows]
    np.testing.assert_allclose(prediction.probabilities, expected, atol=1e-9)
    assert prediction.predicted.tolist() == [int(row[2].split(":")[0]) - 1 for row in rows]


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


def ranked(weka, evaluator, release="", data="train"):
    printed = weka(f"weka.attributeSelection.{evaluator} -i {data}.arff -s weka.attributeSelection.Ranker", release)
    found = re.findall(r"^\s*(\S+)\s+\d+ gene(\d)$", printed, re.MULTILINE)
    return {int(gene): float(score) for score, gene in found}
