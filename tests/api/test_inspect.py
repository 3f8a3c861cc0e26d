import numpy as np
import pandas as pd
import pytest

from harness.api.inspect import inspect_task
from harness.errors import InputError
from harness.options import TaskSpec

IDS = [f"0{number}" for number in range(10, 22)]
GENES = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 4)) ** 9, IDS, ["A", 'b "c"', "d\te", "é"])
GENES.iloc[0, 0] = np.nan
CLINICAL = pd.DataFrame({"y": ["01", "b\x1b"] * 5 + [None] * 2, "age": range(40, 52)}, IDS)
SPEC = TaskSpec(data=(GENES,), clinical=(CLINICAL,), target="y")


def test_without_an_outcome_the_columns_are_shown():
    text = "\n".join(inspect_task(TaskSpec(data=(GENES.T,), clinical=(CLINICAL,))).lines())
    for words in ("12 (010, 011, 012, ...)", "1 missing", r"01 (5), b\x1b (5); 2 missing", "from 40 to 51", "--target"):
        assert words in text


def test_with_an_outcome_the_task_is_shown():
    text = "\n".join(inspect_task(SPEC).lines())
    for words in ("Classes   01 5", "2 samples were left out because 'y' is missing", "positive class is '01'"):
        assert words in text


def test_an_export_reads_back_exactly(tmp_path, load):
    task = inspect_task(SPEC, tmp_path).task
    again = load(tmp_path / "expression.tsv", tmp_path / "clinical.tsv", target="y")
    assert (again.samples, again.features, again.outcome.labels) == (task.samples, task.features, task.outcome.labels)
    np.testing.assert_array_equal(again.expression, GENES[:10].T)
    assert (tmp_path / "clinical.tsv").read_text().startswith("sample\ty\tage\n010\t01\t40\n")


def test_an_export_replaces_only_an_untouched_export(tmp_path):
    expression, clinical = inspect_task(SPEC, tmp_path).exported
    assert inspect_task(SPEC, tmp_path).exported == (expression, clinical)
    with pytest.raises(InputError, match="is an input"):
        inspect_task(TaskSpec(data=(expression,)), tmp_path)
    clinical.write_text("edited")
    with pytest.raises(InputError, match="there already"):
        inspect_task(SPEC, tmp_path)
    assert clinical.read_text() == "edited"
