"""A run says which genes a panel picked, which could stand in for them, and how many are needed."""

import pandas as pd

from tests.support import make_data


def test_planted_genes_are_picked_and_a_twin_stands_in(run):
    expression, clinical = make_data(samples=90, genes=40, signal=1.5)
    expression["twin"] = expression["g0"] + 0.4 * expression["g39"]
    results = run((expression, clinical), algorithms="native/panel", iterations=4, report=True)
    genes, curve = (pd.read_csv(results.folder / name / "main.tsv", sep="\t") for name in ("panels", "size_curve"))
    genes = genes.set_index("feature")
    assert genes.loc[["g1", "g2"], "times_selected"].tolist() == [4, 4]
    assert genes.loc["g0", "stand_ins"].startswith("twin (0.9")
    by_size = curve.set_index(curve["genes"].fillna(0))["value"]
    assert by_size[1] < by_size[3] > by_size[0] - 0.03
    assert set(results.summary["analysis"]) == {"main"}
    assert "A panel of " in (results.folder / "report.html").read_text()
