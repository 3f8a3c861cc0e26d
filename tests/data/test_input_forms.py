"""One invented data set in the forms that users bring: each gives the clean result, or a clear refusal."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.errors import InputError
from harness.options import TaskSpec
from harness.tasks.load import load_task
from harness.tasks.quality import quality_warnings

INPUTS = Path(__file__).parent / "inputs"
EXPRESSION = pd.read_csv(INPUTS / "clean/expression.tsv", sep="\t", index_col=0)
CLINICAL = pd.read_csv(INPUTS / "clean/clinical.tsv", sep="\t", index_col=0)

FILES = {
    "arff": ("data.arff",),
    "cbioportal": ("data_mrna*", "data_clinical_patient.txt", "data_clinical_sample.txt"),
    "gct_1_3": ("data.gct",),
    "gct_cls": ("data.gct", "data.cls"),
    "gct_cls_ambiguous": ("data.gct", "data.cls"),
    "geo_no_values": ("*matrix*",),
    "geo_series_matrix": ("*matrix*",),
    "geo_supplementary": ("*values*", "*matrix*"),
    "single_table": ("data.tsv",),
    "xena": ("*fpkm*", "*survival*", "*clinical*"),
}
CLASS = {"target": "status", "covariates": ("age", "sex")}
SURVIVAL = {"time": ("os_time",), "event": "os_event"}
CLASS_FLAGS = {
    **{form: {} for form in ("arff", "gct_cls", "gct_cls_ambiguous", "single_table")},
    "cbioportal": {"target": "STATUS", "covariates": ("AGE", "SEX")},
    "gdc_clinical": {"target": "status", "covariates": ("demographic.age_at_index", "demographic.gender")},
    "paired_samples": {"target": "status"},
}
SURVIVAL_FLAGS = {
    "cbioportal": {"time": ("OS_MONTHS",), "event": "OS_STATUS"},
    "xena": {"time": ("OS.time",), "event": "OS"},
    "gdc_clinical": {
        "time": ("demographic.days_to_death", "diagnoses.days_to_last_follow_up"),
        "event": "demographic.vital_status",
    },
    "event_1_2": SURVIVAL | {"event_value": ("2",)},
}
REFUSED = {
    "geo_no_values": (CLASS, "no expression values.*supplementary"),
    "gct_cls_ambiguous": ({}, "by index or by first appearance.*disagree"),
    "singleton_class": (CLASS, "'metastasis'.* has 1 sample"),
    "event_1_2": (SURVIVAL, "(?s)which value.*--event-value 2"),
    "time_negative": (SURVIVAL, "'S05' has '-7'"),
    "no_overlap": (CLASS, "GSM99000001.*S01"),
    "conflicting_rows": (CLASS, "'S01' disagree in column 'status'"),
}
FORMS = {path.name for path in INPUTS.iterdir()}
AS_CLEAN = sorted(FORMS - {*REFUSED, "missing_values", "paired_samples"})
WITH_SURVIVAL = [form for form in AS_CLEAN if CLASS_FLAGS.get(form) != {}]


def load_form(form, flags=None):
    data, *clinical = (INPUTS / form / name for name in FILES.get(form, ("expression.*", "clinical.*")))
    flags = CLASS_FLAGS.get(form, CLASS) if flags is None else flags
    return load_task(TaskSpec(data=(data,), clinical=tuple(clinical), **flags))


@pytest.mark.parametrize("form", AS_CLEAN)
def test_classes_are_those_of_the_clean_form(form):
    task = load_form(form)
    assert task.expression.tolist() == EXPRESSION.T.to_numpy().tolist()
    assert task.outcome.labels == (("0", "1") if form == "labels_0_1" else ("normal", "tumor"))
    assert task.outcome.codes.tolist() == (CLINICAL.status == "tumor").tolist()
    if form not in ("awkward_gene_names", "xena"):
        assert task.features == tuple(EXPRESSION.columns)
    if task.covariates.shape[1]:
        assert task.covariates.to_numpy().tolist() == CLINICAL[["age", "sex"]].to_numpy().tolist()
    assert task.groups is None
    assert quality_warnings(task) == []


@pytest.mark.parametrize("form", [*WITH_SURVIVAL, "event_1_2"])
def test_survival_is_that_of_the_clean_form(form):
    task = load_form(form, SURVIVAL_FLAGS.get(form, SURVIVAL))
    assert task.outcome.time.tolist() == CLINICAL.os_time.tolist()
    assert task.outcome.event.tolist() == CLINICAL.os_event.tolist()
    assert f"There are {CLINICAL.os_event.sum()} events in 24 samples." in task.notices


@pytest.mark.parametrize("form", REFUSED)
def test_refusals_name_the_cause(form):
    flags, message = REFUSED[form]
    with pytest.raises(InputError, match=message):
        load_form(form, flags)


@pytest.mark.parametrize(
    ("form", "flags", "notice"),
    [
        ("r_x_prefix", CLASS, "R's renaming"),
        ("tcga_dots", CLASS, "TCGA barcodes"),
        ("featurecounts", CLASS, "folders and file endings"),
        ("featurecounts", CLASS, "'Chr', 'Start', 'End', 'Strand', 'Length'"),
        ("geo_supplementary", CLASS, "column 'title'"),
        ("labels_0_1", CLASS, "positive class is '1'"),
        ("event_words", SURVIVAL, "'Dead' means an event, and 'Alive' means censored"),
        ("missing_outcomes", CLASS, "6 samples were left out"),
        ("missing_outcomes", SURVIVAL, "6 samples were left out"),
    ],
)
def test_what_was_assumed_is_said(form, flags, notice):
    assert notice in " ".join(load_form(form, flags).notices)


def test_names_come_out_as_they_went_in():
    lines = (INPUTS / "awkward_gene_names/expression.tsv").read_text(encoding="utf-8").splitlines()[1:]
    assert set(load_form("awkward_gene_names").features) == {line.split("\t")[0] for line in lines}
    assert load_form("r_x_prefix").samples[0] == "0101"


def test_gaps_stay_gaps():
    task = load_form("missing_values")
    assert np.isnan(task.expression).sum() == 3
    assert (task.covariates.age.dtype, task.covariates.age.isna().sum()) == (float, 2)


def test_samples_of_one_patient_are_grouped():
    task = load_form("paired_samples")
    assert task.groups.tolist() == [sample[:12] for sample in task.samples]


REAL = {
    "all": ((111, 12625), {"target": "mol.biol", "min_class_size": 20, "covariates": ("sex", "age", "BT", "kinet")}),
    "khan": ((88, 2308), {}),
    "golub": ((72, 7129), {}),
    "singh": ((102, 12600), {}),
    "alon": ((62, 2000), {}),
    "nakayama": ((105, 22283), {}),
    "pomeroy": ((60, 7128), {}),
    "tcga_gbm": ((151, 20531), {"time": ("os_days",), "event": "os_event", "covariates": ("gender", "race")}),
    "gse1992": ((124, 15528), {"time": ("time",), "event": "event"}),
    "ovarian_gse51088": ((152, 8211), {"time": ("days_to_death",), "event": "vital_status"}),
    "dbcd": ((295, 4919), {"time": ("time",), "event": "event"}),
    "riboflavin": ((71, 4088), {"target": "log_production"}),
    "prostate_4cohorts": ((315, 1358), {}),
    "chop": ((414, 3833), {"time": ("time",), "event": "event"}),
    "gse7390": ((198, 76), {"time": ("t.tdm",), "event": "e.tdm", "covariates": ("age", "size", "grade", "er")}),
}


@pytest.mark.skipif("HARNESS_TEST_DATA" not in os.environ, reason="HARNESS_TEST_DATA names no folder of data sets")
@pytest.mark.parametrize("name", REAL)
def test_real_sets_load_without_false_alarms(name, load):
    shape, flags = REAL[name]
    folder = Path(os.environ["HARNESS_TEST_DATA"]) / name
    task = load(folder / "expression.tsv.gz", folder / "clinical.tsv", **flags)
    assert task.expression.T.shape == shape
    assert (task.groups is not None) == (name == "khan")  # its EWS-T13 and TEST-21 correlate at 1.0
    assert quality_warnings(task) == []
