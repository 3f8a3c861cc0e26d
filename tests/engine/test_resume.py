"""Results depend on the study alone, and no work is done twice."""

import json
import shutil

import pytest

import harness
from harness import InputError
from tests.support import Notes, make_data, tables

NESTED = {"algorithms": "debug/centroid", "tune": True, "rankers": ["debug/difference", "none"], "iterations": 3}
NESTED |= {"num_features": "2,5,all", "inner_iterations": 2, "group": "patient", "covariates": ["age", "site"]}


def computed(results):
    return results.record["fits"]["computed"]


def test_tables_are_the_same_for_any_jobs_and_any_row_order(run, tmp_path):
    expression, clinical = make_data()
    run(out="one", jobs=1, **NESTED)
    run((expression.sample(frac=1, random_state=1), clinical.sample(frac=1, random_state=2)), "three", jobs=3, **NESTED)
    assert tables(tmp_path / "one") == tables(tmp_path / "three")
    assert "tuning/main.tsv" in tables(tmp_path / "one")


def test_a_rerun_computes_nothing(run, tmp_path):
    first = run(**NESTED)
    fits, before = computed(first), tables(first.folder)
    assert run(**NESTED).record["fits"] == {"computed": 0, "reused": fits, "failed": 0}
    assert tables(first.folder) == before
    assert not (tmp_path / "out" / "history").exists()


def test_more_algorithms_or_splits_compute_only_what_is_new(run, tmp_path):
    first = run(algorithms="debug/centroid", iterations=3).predictions()
    assert computed(run(algorithms=["debug/centroid", "debug/other"], iterations=3)) == 3
    longer = run(algorithms="debug/centroid", iterations=5)
    assert computed(longer) == 2 * 2
    assert longer.predictions().query("split <= 3").reset_index(drop=True).equals(first)
    assert (tmp_path / "out" / "history" / "2" / "summary.tsv").exists()


@pytest.mark.parametrize("change", ["value", "label", "covariate", "scale", "seed", "parameter", "code"])
def test_nothing_stale_is_reused(run, change, debug_plugin, tmp_path):
    expression, clinical = make_data()
    plugin = shutil.copytree(debug_plugin, tmp_path / "plugin")
    options = {
        "algorithms": "debug/centroid",
        "iterations": 2,
        "predictors": "both",
        "covariates": "age",
        "plugin": plugin,
    }
    run((expression, clinical), **options)
    if change == "value":
        expression.iloc[5, 7] += 1e-9
    if change == "label":
        clinical["Class"] = clinical["Class"].to_numpy()[::-1]
    if change == "covariate":
        clinical.loc["s003", "age"] += 1
    if change == "code":
        (plugin / "worker.py").write_text((plugin / "worker.py").read_text() + "\n")
    options |= {"scale": {"scale": "minmax"}, "seed": {"seed": 2}, "parameter": {"param": "debug/centroid:tag=1"}}.get(
        change, {}
    )
    assert computed(run((expression, clinical), **options)) == (4 if change in ("value", "label", "seed") else 2)


def test_a_dry_run_counts_what_a_run_computes(run, tmp_path, debug_plugin):
    options = dict(
        zip(("data", "clinical"), make_data(), strict=True), plugin=debug_plugin, output_dir=tmp_path / "out"
    )
    plain = {**NESTED, "rankers": "debug/difference", "predictors": "genes,clinical,both", "permutations": 1}
    before = harness.dry_run(**options, **plain)
    assert not (tmp_path / "out").exists()
    assert (before.stored, before.to_compute) == (0, computed(run(**plain)))
    assert harness.dry_run(**options, **plain) == type(before)(stored=before.total, to_compute=0)
    more = {**plain, "algorithms": ["debug/centroid", "debug/other"]}
    assert harness.dry_run(**options, **more).to_compute == computed(run(**more))


def test_a_failure_is_tried_again_when_its_limit_rises_or_on_request(run):
    options = {"algorithms": ["debug/centroid", "fault/raise"], "param": "debug/centroid:seconds=0.5", "iterations": 1}
    assert run(timeout=0.3, **options).record["fits"] == {"computed": 3, "reused": 0, "failed": 2}
    assert computed(run(timeout=0.3, **options)) == 0
    assert run(timeout=60, **options).record["fits"]["failed"] == 1
    assert computed(run(retry_failed=True, **options)) == 1


@pytest.mark.parametrize(
    "damage", [lambda content: content[:100], lambda content: content[:200] + b"?" + content[201:]]
)
def test_a_damaged_file_is_set_aside_and_computed_again(run, tmp_path, damage):
    before = tables(run(algorithms="debug/centroid", iterations=3).folder)
    stored = next((tmp_path / "out" / "store").rglob("*.parquet"))
    stored.write_bytes(damage(stored.read_bytes()))
    notes = Notes()
    results = run(algorithms="debug/centroid", iterations=3, progress=notes)
    assert (computed(results), tables(results.folder)) == (2, before)
    assert [text for text in notes.warnings if str(stored) in text]
    assert stored.with_suffix(".damaged").exists()


def test_a_store_of_a_later_format_is_refused(run, tmp_path):
    run(algorithms="baseline", iterations=1)
    (tmp_path / "out" / "store" / "store.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="format 99"):
        run(algorithms="baseline", iterations=1)


def test_the_users_files_in_an_output_folder_are_never_lost(run, tmp_path):
    out = run(algorithms="baseline", iterations=2).folder
    (out / "notes.txt").write_text("mine")
    (out / "summary.tsv").write_text("edited")
    (out / "stability.tsv").write_text("mine too")
    run(algorithms="debug/centroid", rankers="debug/difference", iterations=2)
    assert (out / "notes.txt").read_text() == "mine"
    assert (out / "history" / "1" / "summary.tsv").read_text() == "edited"
    assert (out / "history" / "1" / "stability.tsv").read_text() == "mine too"
    run(algorithms="baseline", iterations=2)
    assert not (out / "rankings").exists()
