"""Samples that belong together stay together, and no others do."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.options import TaskSpec
from harness.tasks.duplicates import duplicate_pairs, sample_profiles
from harness.tasks.load import load_task

ROWS = np.arange(48)


def task_of(sources, shared=1.0, classes=None, columns=(), **flags):
    """Samples of one source have this share of their variance in common, beside a strong class effect."""
    random = np.random.default_rng(0)
    classes = sources % 2 if classes is None else classes
    values = random.normal(size=(len(sources), 300)) * np.sqrt(1 - shared)
    values += random.normal(size=(sources.max() + 1, 300))[sources] * np.sqrt(shared)
    values += random.normal(size=(classes.max() + 1, 300))[classes]
    ids = [f"S{row:03}" for row in range(len(sources))]
    clinical = pd.DataFrame({"y": [f"c{code}" for code in classes], **dict(columns)}, ids)
    genes = pd.DataFrame(values, ids).add_prefix("g")
    return load_task(TaskSpec(data=(genes,), clinical=(clinical,), target="y", **flags))


def partition(labels):
    return None if labels is None else pd.factorize(labels)[0].tolist()


@pytest.mark.parametrize(
    ("sources", "shared", "classes"),
    [
        (ROWS // 2, 0.9, None),
        (ROWS // 4, 0.8, None),
        (ROWS // 2, 0.5, ROWS % 2),  # tumour and normal tissue of one patient
        (np.r_[ROWS[:12] // 2, ROWS[6:42]], 0.9, None),  # only some were measured twice
        (np.r_[0, ROWS[:47]], 1.0, None),  # a single copy
    ],
)
def test_the_values_show_replicates(sources, shared, classes):
    task = task_of(sources, shared, classes)
    assert partition(task.groups) == sources.tolist()
    assert "nearly equal values" in task.notices[-1]


@pytest.mark.parametrize(("name", "shared"), [("Patient ID", 0.0), ("donor", 0.0), ("vial", 0.25)])
def test_a_column_shows_them_by_its_name_or_by_its_samples_being_alike(name, shared):
    task = task_of(ROWS // 2, shared, columns={name: ROWS // 2})
    assert partition(task.groups) == (ROWS // 2).tolist()
    assert task.grouped_by == (f"the column {name!r}",)


def test_replicates_in_one_assay_are_found_beside_assays_that_do_not_show_them():
    random, ids = np.random.default_rng(0), [f"S{row:03}" for row in ROWS]
    replicated = random.normal(size=(24, 300))[ROWS // 2] + random.normal(size=(48, 300))
    assays = [replicated, *random.normal(size=(3, 48, 300))]
    data = tuple(pd.DataFrame(values, ids).add_prefix(f"a{at}_") for at, values in enumerate(assays))
    task = load_task(TaskSpec(data=data, clinical=(pd.DataFrame({"y": ROWS // 2 % 2}, ids),), target="y"))
    assert partition(task.groups) == (ROWS // 2).tolist()


def test_ages_sites_and_small_classes_are_no_groups():
    columns = {"age_of_donor": ROWS % 20, "site": ROWS // 8, "donor": ROWS % 2}
    assert task_of(ROWS // 8, 0.5, ROWS % 2, columns).groups is None
    assert task_of(ROWS, classes=ROWS // 3).groups is None


def test_group_none_declines():
    assert task_of(ROWS // 2, columns={"patient": ROWS // 2}, group="none").groups is None


def test_a_named_group_is_joined_with_replicates_unless_too_few_groups_would_remain():
    joined = task_of(np.r_[ROWS[:47], 0], columns={"plate": ROWS // 6}, group="plate")
    assert partition(joined.groups) == (ROWS // 6 % 7).tolist()
    crossed = task_of(ROWS // 2, columns={"plate": ROWS % 2 + 2 * (ROWS // 24)}, group="plate")
    assert len(set(crossed.groups)) == 4
    assert "too few groups would remain" in crossed.warnings[0]


def test_patients_who_are_numbered_within_cohorts_are_not_joined_across_them():
    task = task_of(ROWS, columns={"patient": ROWS % 24, "study": ROWS // 24}, test_by="study")
    assert task.groups is None


def test_only_copies_are_duplicates():
    def copies(values):
        return duplicate_pairs(sample_profiles([values]))

    random = np.random.default_rng(0)
    counts = random.poisson(random.lognormal(3, 2, (400, 1)) * random.lognormal(0, 0.3, (400, 40))).astype(float)
    counts[:, 9] = 2 * counts[:, 8]
    assert copies(counts) == [(8, 9)]
    platforms = random.normal(size=(300, 60)) + np.repeat(random.normal(0, 30, (300, 3)), 20, axis=1)
    platforms[:, 7] = platforms[:, 3]
    assert copies(platforms) == [(3, 7)]
    many = random.normal(size=(50, 6500))
    many[:, 6400] = 2 * many[:, 5] + random.normal(0, 0.02, 50)
    assert copies(many) == [(5, 6400)]
    assert copies(random.binomial(1, 0.1, (12, 200)).astype(float)) == []  # patients with the same mutations
    shallow = Path(__file__).parents[1] / "data" / "cases" / "shallow_not_duplicate"
    assert load_task(TaskSpec(data=(shallow / "counts.tsv",), clinical=(shallow / "c.tsv",), target="y")).groups is None


@pytest.mark.skipif("HARNESS_TEST_DATA" not in os.environ, reason="HARNESS_TEST_DATA names no folder of data sets")
@pytest.mark.parametrize(("name", "groups"), [("cervical_counts", 29), ("stemcells_4studies", None), ("sorlie", None)])
def test_real_sets_are_grouped_only_where_they_are_paired(name, groups):
    folder = Path(os.environ["HARNESS_TEST_DATA"]) / name
    task = load_task(TaskSpec(data=(folder / "expression.tsv.gz",), clinical=(folder / "clinical.tsv",)))
    assert (None if task.groups is None else len(set(task.groups))) == groups
