"""What R users really save: lists, cluttered workspaces, other classes of matrix and column, and newer compressions."""

from pathlib import Path

import pandas as pd
import pytest

import harness
from harness.errors import InputError

DATA = Path(__file__).parents[1]
FILES = DATA / "containers"
VALUES = pd.read_csv(DATA / "inputs/clean/expression.tsv", sep="\t", index_col=0)
CLINICAL = pd.read_csv(DATA / "inputs/clean/clinical.tsv", sep="\t", index_col=0)


@pytest.mark.parametrize("name", ["dense_matrix.rds", "triplets.rds", "cluttered.RData", "study.rds"])
def test_the_matrix_is_found(name):
    found = harness.inspect(data=FILES / name, clinical=CLINICAL, target="status")
    pd.testing.assert_frame_equal(found.expression, VALUES, check_names=False)


def test_vectors_beside_a_matrix_are_its_clinical_columns():
    found = harness.inspect(data=FILES / "study.rds", time="os.time", event="os.status", covariates="age")
    assert found.task.outcome.time.tolist() == CLINICAL.os_time.tolist()
    assert found.task.covariates.age.tolist() == CLINICAL.age.tolist()
    assert (found.clinical.status.tolist(), "symbol" in found.clinical) == (CLINICAL.status.tolist(), False)


def test_a_clinical_table_overrules_the_vectors():
    swapped = CLINICAL.assign(status=CLINICAL.status.tolist()[::-1])
    found = harness.inspect(data=FILES / "study.rds", clinical=swapped, target="status")
    assert found.clinical.status.tolist() == swapped.status.tolist()


@pytest.mark.parametrize(("measure", "expected"), [(None, (VALUES * 10).round()), ("abundance", VALUES)])
def test_tximport_gives_its_counts_and_not_its_bootstraps(measure, expected):
    found = harness.inspect(data=FILES / "tximport.rds", clinical=CLINICAL, measure=measure)
    pd.testing.assert_frame_equal(found.expression, expected, check_names=False)


def test_large_numbers_stay_as_they_were():
    found = harness.inspect(data=FILES / "entrez.rds", clinical=FILES / "int64.rds")
    assert (list(found.expression)[:2], found.clinical.reads.S01) == (["100000", "100000000"], "3010000001")


def test_assays_as_frames_and_columns_of_other_classes():
    frames, others = (harness.inspect(data=FILES / name) for name in ("assay_frames.rds", "se_rle.rds"))
    pd.testing.assert_frame_equal(frames.expression, others.expression)
    assert others.clinical[["batch", "os.time", "os.status"]].notna().all(axis=None)
    assert "not read: 'treatments'" in " ".join(harness.inspect(data=FILES / "ranged.RData").notices)


def test_zstandard_is_read_or_named():
    assert harness.inspect(data=FILES / "zstd.rds").expression.shape == (4, 100)
    with pytest.raises(InputError, match=r"compressed with Zstandard.*\n.*gzip"):
        harness.inspect(data=FILES / "zstd.h5ad")
