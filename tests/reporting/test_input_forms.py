"""Every form of input reaches the report's text. Only the baseline runs and nothing is drawn, to keep this cheap."""

import re

import pytest

import harness
from harness.reporting.folder import RunFolder
from harness.reporting.gallery import Gallery
from harness.reporting.methods import run_methods
from harness.reporting.run_page import run_page
from tests.data.test_input_forms import CLASS, CLASS_FLAGS, FILES, FORMS, INPUTS, REFUSED, SURVIVAL, SURVIVAL_FLAGS


class Undrawn(Gallery):
    def draw(self, *parts):
        return []


CASES = [(form, CLASS_FLAGS.get(form, CLASS)) for form in sorted(FORMS - set(REFUSED))]
CASES += [*SURVIVAL_FLAGS.items(), ("missing_outcomes", SURVIVAL), ("clean", SURVIVAL | {"horizon": 65})]
CASES += [
    ("clean", {"target": "age", "outcome": "regression", "keep": "sex=female"}),
    ("singleton_class", CLASS | {"min_class_size": 2}),
]
WORDS = {
    "paired_samples": "groups given by the TCGA barcodes",
    "missing_values": "Missing values (`age` in 2 samples",
    "missing_outcomes": "6 samples were left out",
}


@pytest.mark.parametrize(("form", "flags"), CASES, ids=[f"{form} {next(iter(flags), '')}" for form, flags in CASES])
def test_a_form_gets_a_page_and_a_methods_text_without_flags_or_paths(form, flags, tmp_path):
    data, *clinical = (INPUTS / form / name for name in FILES.get(form, ("expression.*", "clinical.*")))
    options = {"algorithms": "baseline", "iterations": 2, "runtime": "local", "report": False}
    run = RunFolder(harness.run(data=data, clinical=clinical, **flags, **options, output_dir=tmp_path).folder)
    page, text = run_page(run, Undrawn(tmp_path)).html(), run_methods(run)
    assert "<title>Predicting " in page and f'"nan">{run.record.tasks["main"].samples}</td>' in page
    assert WORDS.get(form, "The outcome was") in text
    assert not re.search(r"--[a-z]|\bNone\b|\bnan\b|where used", text) and str(INPUTS) not in text
