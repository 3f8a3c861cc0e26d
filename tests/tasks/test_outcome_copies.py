"""The number that a class was cut from is no feature, but a perfect marker is."""

import numpy as np
import pandas as pd
import pytest

RNG = np.random.default_rng(0)
GENES = (
    pd.DataFrame(RNG.normal(8, 1, (60, 20)), [f"S{at:02}" for at in range(60)]).add_prefix("G").rename_axis("sample")
)
CHANGE = RNG.normal(0, 20, 60).round(1)


@pytest.mark.parametrize("cuts", [[0], [-10, 10]])
def test_a_source_with_the_name_of_its_classes_is_left_out(cuts, load):
    table = GENES.assign(**{"Shrinkage, percent": [np.nan, *CHANGE[1:]], "shrinks": np.digitize(CHANGE, cuts)})
    task = load(table, target="shrinks")
    assert task.features == tuple(GENES)
    assert "--exclude 'Shrinkage, percent'" in task.warnings[0]


def test_a_source_of_another_name_is_pointed_out(load):
    task = load(GENES.assign(BMX=CHANGE, y=CHANGE > 0), target="y")
    assert ("BMX" in task.features, "--exclude BMX" in task.warnings[0]) == (True, True)


def test_markers_stay_without_a_warning(load):
    female = np.arange(60) % 2
    rare = np.where(np.arange(60) == 1, 2.5, 0)  # one class has none, so the ranges only touch
    task = load(GENES.assign(XIST=GENES.G0 + 8 * female, female_rare=rare, female=female), target="female")
    assert (task.features[-2:], task.warnings) == (("XIST", "female_rare"), ())
