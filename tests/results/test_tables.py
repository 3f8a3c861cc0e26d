import pandas as pd

from harness.results.tables import append_table, read_table

FORMULAS = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", " =A1", "'=quoted"]
PLAIN = ["+", "-", "ER-", "+/-", "-1", "+2.5", "-1e-3", "'tis", "a=b"]


def test_a_name_that_a_spreadsheet_would_run_stays_text_and_comes_back_as_it_was(tmp_path):
    table = pd.DataFrame({"feature": FORMULAS + PLAIN, "=class": -1.5})
    append_table(tmp_path / "table.tsv", table)
    cells = [line.split("\t") for line in (tmp_path / "table.tsv").read_text().splitlines()]
    assert cells == [["feature", "'=class"], *([name, "-1.5"] for name in [*(f"'{one}" for one in FORMULAS), *PLAIN])]
    assert read_table(tmp_path / "table.tsv").to_dict("list") == table.to_dict("list")
