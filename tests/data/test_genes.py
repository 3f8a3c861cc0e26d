"""Gene names: matching those of two files, and reading lists of them."""

import numpy as np
import pandas as pd
import pytest

import harness
from harness.data.genes import match_genes
from harness.data.readers.gene_lists import find_listed, read_gene_list, read_gmt
from harness.errors import InputError


def test_ensembl_ids_match_across_versions():
    match = match_genes(["ENSG01.5", "ENSG02", "ENSG03.1_PAR_Y", "AC1.1"], ["AC1.2", "ENSG02.9", "ENSG01.7", "ENSG03"])
    assert match.rows.tolist() == [2, 1, -1, -1]
    assert "2 Ensembl ids matched without the version" in match.notices[0]


@pytest.mark.parametrize("names", [["A", "B", "A#2", "B#2"], ["0", "1", "2", "3"], ["row1", "row2", "row3", "row4"]])
def test_order_pairs_genes_only_where_the_values_bear_it_out(names):
    means = np.array([1.0, 9, 5, 2])
    assert match_genes(names, names, (means, 2 * means + 1)).rows.tolist() == [0, 1, 2, 3]
    swapped = match_genes(names, names, (means, means[[2, 3, 0, 1]]))
    assert swapped.rows.tolist() == [-1] * 4
    with pytest.raises(InputError, match=r"(?s)never paired by their order.*--id-column"):
        swapped.require_clear(names[:1])


def test_scattered_repeats_pass_unless_the_values_contradict_them():
    names, means = ["A", *"BCDEFG", "A#2"], np.array([1.0, 2, 3, 4, 5, 6, 7, 1.1])
    assert not match_genes(names, names, (means, means + np.resize([0.3, -0.3], 8))).unclear
    assert match_genes(names, names, (means, means[[7, 1, 2, 3, 4, 5, 6, 0]])).unclear == ("A", "A#2")


def test_a_name_that_either_file_repeats_is_unclear():
    match = match_genes(["A", "B", "B#2", "C", "D", "D#2"], ["C", "A", "A#2", "B"])
    assert (match.rows.tolist(), match.unclear) == ([-1, -1, -1, 0, -1, -1], ("A", "B", "B#2"))
    match.require_clear(["C", "D"])


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nHLA-A\n7157",
        "\ufeffGene symbol\r\nTP53 \r\n\r\nHLA-A\r\nTP53\r\n7157\r\nNA\r\n",
        '"","x"\n"1","TP53"\n"2","HLA-A"\n"3","7157"\n',
        '"x"\n"1" "TP53"\n"2" "HLA-A"\n"3" "7157"\n',
        "Table 2\nrank;gene;weight\n1;TP53;0,5\n2;HLA-A;1\n3;7157;2\n;;\n",
        "# a signature\nTP53\t0.5\nHLA-A\t1\n7157\t2\n",
        "TP53, HLA-A, 7157\n",
    ],
)
def test_a_gene_list_is_read_as_people_save_it(text, write):
    assert read_gene_list(write("genes.txt", text)) == ("TP53", "HLA-A", "7157")


def test_a_listed_name_finds_its_repeats_and_versions():
    features = ["A", "ENSG01.2", "A#2", "B", "B#2"]
    assert find_listed(["A", "ENSG01.9", "B#2", "Z"], features) == {"A": [0, 2], "ENSG01.9": [1], "B#2": [4]}


def test_gene_sets(write):
    assert read_gmt(write("s.gmt", "a b\t\tA\tB,1.0\tA\t\t\r\n\r\nc\tna\tC")) == {"a b": ("A", "B"), "c": ("C",)}
    for text, message in (("a,na,A\n", "line 1 lacks"), ("a\t\tA\na\t\tB\n", "second set"), ("", "no gene set")):
        with pytest.raises(InputError, match=message):
            read_gmt(write("s.gmt", text))
    with pytest.raises(InputError, match="names no gene"):
        read_gene_list(write("genes.txt", "\n"))


def test_a_model_with_repeated_names_predicts_only_in_its_own_order(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(6, 20)) + 5 * np.arange(6)[:, None]
    genes = pd.DataFrame(values, ["A", "A", "B", "B", "ENSG01.1", "C"]).add_prefix("S").rename_axis("gene")
    clinical = pd.DataFrame({"Class": ["x", "y"] * 10}, genes.columns)
    local = {"runtime": "local", "jobs": 1}
    harness.train(data=genes, clinical=clinical, algorithms="sklearn/logistic_regression", output_dir=tmp_path, **local)
    assert len(harness.predict(tmp_path, data=genes.rename({"ENSG01.1": "ENSG01.2"}), **local).predictions) == 20
    for order in ([1, 0, 3, 2, 4, 5], [5, 4, 3, 2, 1, 0]):
        with pytest.raises(InputError, match="never paired by their order"):
            harness.predict(tmp_path, data=genes.iloc[order], **local)
