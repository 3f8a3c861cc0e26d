"""The features that a learner picked reach the store as places among the task's."""

import pyarrow.parquet as pq

from tests.support import make_data


def test_the_panels_genes_are_stored_by_their_place_even_behind_a_ranker(run, tmp_path):
    expression, clinical = make_data(samples=60)
    expression, clinical = expression[expression.columns[::-1]], clinical.assign(dose=expression["g7"])
    options = {"algorithms": "native/panel", "rankers": "native/correlation", "num_features": 5, "iterations": 2}
    run((expression, clinical), target="dose", **options)
    stored = [row for path in tmp_path.rglob("*.parquet") for row in pq.read_table(path).to_pylist()]
    picked = [row["selected"] for row in stored if row.get("selected") is not None]
    assert picked and all(expression.columns.get_loc("g7") in places for places in picked)
    assert picked.count([expression.columns.get_loc("g7")]) >= 2
