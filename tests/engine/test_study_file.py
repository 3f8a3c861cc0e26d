import pytest

import harness
from harness import InputError, resources
from harness.documents import schema_problem
from harness.option_types import parse_parameters
from tests.support import make_data, save_data, tables

STUDY = """
version: 1
resampling: {iterations: 3, inner_iterations: 2}
tasks:
  yes: &files {data: data/expression.tsv, clinical: data/clinical.tsv, target: Class, positive: TRUE, covariates: [age]}
  2024: {<<: *files, keep: {site: [north, south]}, covariates: []}
  time: {data: data/expression.tsv, clinical: data/clinical.tsv, time: time, event: event}
analyses:
  plain: {predictors: [genes, clinical], algorithms: ['debug/cen*']}
  selected: {algorithms: debug/centroid, rankers: [debug/difference], num_features: [2, 25%], iterations: 2,
             param: {debug/centroid: {sharpness: [1e-2, 1]}}}
"""


@pytest.fixture
def study(tmp_path):
    save_data(tmp_path / "data", *make_data(classes=("FALSE", "TRUE")))
    (tmp_path / "study.yaml").write_text(STUDY)
    return tmp_path / "study.yaml"


def test_tasks_and_analyses_cross_where_they_suit(run, study):
    results = run(study=study)
    ran = results.summary.groupby(["task", "analysis"], sort=False)["splits"].max()
    assert ran.to_dict() == {
        ("yes", "plain_genes"): 3,
        ("yes", "plain_clinical"): 3,
        ("yes", "selected"): 2,
        ("2024", "plain_genes"): 3,
        ("2024", "selected"): 2,
        ("time", "plain_genes"): 3,
        ("time", "selected"): 2,
    }
    assert results.record["tasks"]["yes"]["positive"] == "TRUE"
    assert set(results.table("tuning", "yes")["num_features"]) == {2, 5}
    assert schema_problem(results.record, "run") is None


def test_the_written_study_repeats_the_run_and_takes_additions(run, study):
    first = run(study=study)
    before = tables(first.folder)
    again = run(study=first.folder / "study.yaml")
    assert (again.record["fits"]["computed"], tables(again.folder)) == (0, before)
    assert not (first.folder / "history").exists()
    added = run(study=first.folder / "study.yaml", algorithms="debug/other")
    assert set(added.summary["algorithm"]) == {"baseline", "debug/centroid", "debug/other"}
    assert added.record["fits"]["reused"] == again.record["fits"]["reused"]


def test_flags_override_the_file(run, study):
    assert run(study=study, iterations=1, num_features=3).summary["splits"].max() == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rankers:", "ranker:", "unknown key 'ranker'. Did you mean 'rankers'"),
        ("iterations: 3", "iterations: 0", "resampling.iterations"),
        ("  2024:", "  yes:", "line 6.*'yes' repeats"),
        ("  2024:", "  ../up:", "cannot be part of a file's name"),
        ("['debug/cen*']", "[*", "not valid YAML"),
        ("sharpness", "sharpnes", "Did you mean 'sharpness'"),
        ("1e-2", "soft", "'soft' is not of type 'number'"),
        ("{debug/centroid: {", "{debug/other: {", "debug/other', which is not in this run"),
        ("version: 1", "version: 2", "version"),
        (STUDY, "", "not a valid study"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(run, study, tmp_path, old, new, message):
    study.write_text(STUDY.replace(old, new))
    with pytest.raises(InputError, match=message):
        run(study=study)
    assert not (tmp_path / "out").exists()


def test_parameter_values_are_yaml():
    parsed = parse_parameters(["a/b:C=1e-3,1", "a/b:layers=[16,16]", "a/b:weight=null,balanced", "a/b:x=no,true"])
    assert parsed == {"a/b": {"C": [0.001, 1], "layers": [[16, 16]], "weight": [None, "balanced"], "x": ["no", True]}}


@pytest.mark.parametrize("name", ["piccolo2022", "bommert2022"])
def test_the_example_studies_are_ready_to_run(name, tmp_path):
    count = harness.dry_run(resources.EXAMPLE_DATA.parents[1] / f"{name}.yaml", output_dir=tmp_path / "out")
    assert count.to_compute > 100_000
