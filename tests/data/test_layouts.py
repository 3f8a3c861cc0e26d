"""Tables as people, Windows and spreadsheets save them, and ids as other programs change them."""

import re

import numpy as np
import pandas as pd
import pytest

from harness.errors import InputError

IDS = [f"S{number:02}" for number in range(1, 13)]
VALUES = np.random.default_rng(0).normal(5, 3, (5, 12)).round(2)
GENES = pd.DataFrame(VALUES, pd.Index(list("ABCDE"), name="gene"), IDS)
CLINICAL = pd.DataFrame({"Class": ["tumeur é", "sain"] * 6, "bmi": np.arange(12) + 20.25}, pd.Index(IDS, name="sample"))


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def after_line(count, extra):
    return lambda text: "".join([*(lines := text.splitlines(True))[:count], extra(lines), *lines[count:]])


SAVED = {
    "title rows": lambda text: "Table 1, final\nExported:\t2024-05-01\n\n" + text,
    "comments": lambda text: "# made by a pipeline\n# x\ty\n" + text + "# end\n",
    "header as a comment": lambda text: "#" + text,
    "footnote": lambda text: text + "\nValues are from the second run\n",
    "empty rows": after_line(3, lambda lines: "\n\t\t\n \n"),
    "repeated header": after_line(3, lambda lines: lines[0]),
    "biotab": after_line(1, lambda lines: lines[0].upper() + re.sub(r"[^\t\n]+", "CDE_ID:2003", lines[0])),
    "stray spaces": lambda text: text.replace("\t", " \t\xa0"),
    "trailing separators": each_line(lambda line: line + "\t\t"),
    "trailing separators under the header": lambda text: text.replace("\n", "\t\n").replace("\t\n", "\n", 1),
    "empty first column": each_line(lambda line: "\t" + line),
    "columns reversed": each_line(lambda line: "\t".join(line.split("\t")[::-1])),
    "no last line end": str.rstrip,
    "sep line": lambda text: "sep=;\n" + text.replace("\t", ";").replace(".", ","),
    "bars": lambda text: text.replace("\t", "|"),
    "aligned": each_line(lambda line: "".join(f"{chr(34) + cell + chr(34):>14}" for cell in line.split("\t"))),
    "typographic minus": lambda text: text.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("turned", [False, True])
def test_saving_again_changes_nothing(way, turned, write, load):
    matrix = GENES.T.rename_axis("sample") if turned else GENES
    files = (write(name, SAVED[way](frame.to_csv(sep="\t"))) for name, frame in (("e", matrix), ("c", CLINICAL)))
    task = load(*files, covariates=("bmi",))
    assert task.samples == tuple(IDS)
    assert dict(zip(task.features, task.expression.tolist(), strict=True)) == dict(
        zip("ABCDE", VALUES.tolist(), strict=True)
    )
    assert (task.outcome.labels, task.outcome.codes.tolist()) == (("sain", "tumeur é"), [1, 0] * 6)
    assert task.covariates.bmi.tolist() == CLINICAL.bmi.tolist()


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("about 6", "'about 6' on line 3, in column 'S02', which is not a number"),
        ("-Inf", "line 3.*infinite"),
        ("1,234", "unclear.*'1,234' on line 3"),
        ("1\t2", "14 cells on line 3"),
        ('"1', "quotation mark on line 3"),
    ],
)
def test_a_bad_cell_is_refused_by_its_place(cell, message, write, load):
    text = GENES.to_csv(sep="\t").replace(f"\t{VALUES[1, 1]}\t", f"\t{cell}\t")
    with pytest.raises(InputError, match=message):
        load(write("e.tsv", text), CLINICAL)


@pytest.mark.parametrize(("separator", "mark"), [("\t", ","), (";", "."), (";", " ")])
def test_thousands_separators_are_never_read_as_decimals(separator, mark, write, load):
    counts = (GENES.abs() * 300).astype(int).map(lambda count: f"{count:,}".replace(",", mark))
    with pytest.raises(InputError, match=r"e\.txt has '\d.\d{3}' on line"):
        load(write("e.txt", counts.to_csv(sep=separator)), CLINICAL)
    with pytest.raises(InputError, match="column 'days'"):
        load(GENES, write("c.txt", CLINICAL.assign(days=counts.iloc[0]).to_csv(sep=separator)), covariates=("days",))


def test_other_encodings_are_refused_with_the_line(tmp_path, load):
    CLINICAL.to_csv(tmp_path / "c.csv", encoding="cp1252")
    with pytest.raises(InputError, match=r"c\.csv is not UTF-8 text: see line 2"):
        load(GENES, tmp_path / "c.csv")


def test_a_cell_may_span_lines(write, load):
    task = load(GENES, write("c.csv", CLINICAL.assign(note='a "b",\nc').to_csv()), covariates=("note",))
    assert set(task.covariates.note) == {'a "b",\nc'}


def test_a_workbook_may_hold_both_tables(tmp_path, load):
    with pd.ExcelWriter(tmp_path / "b.xlsx") as book:
        GENES.to_excel(book, sheet_name="genes")
        CLINICAL.to_excel(book, sheet_name="people", startcol=1)
    task = load(tmp_path / "b.xlsx", tmp_path / "b.xlsx#people")
    assert task.expression.tolist() == VALUES.tolist()
    assert "'genes' was read" in task.notices[0]


def test_a_changed_file_is_read_again(write, load):
    first = load(write("e.csv", GENES.to_csv()), CLINICAL)
    first.expression[:] = 0
    assert load(write("e.csv", GENES.to_csv()), CLINICAL).expression.tolist() == VALUES.tolist()
    changed = load(write("e.csv", GENES[::-1].set_axis(GENES.index).to_csv()), CLINICAL)
    assert changed.expression.tolist() == VALUES[::-1].tolist()
    assert changed.input_hashes != first.input_hashes


def test_labels_keep_their_spelling_when_a_cached_table_gets_a_new_target(write, load):
    wide = pd.concat([GENES.T.add_suffix(str(i)) for i in range(3)], axis=1).assign(
        a=["x", "y"] * 6, b=["01", "02"] * 6
    )
    path = write("d.csv", wide.to_csv())
    assert load(path, target="a").outcome.labels == ("x", "y")
    assert load(path, target="b").outcome.labels == ("01", "02")


def test_repeated_and_blank_gene_names_stay_apart(write, load):
    task = load(write("e.csv", GENES.set_axis(["A", "", "A", "A#2", ""]).to_csv()), CLINICAL)
    expected = dict(zip(["A", "unnamed#1", "A#3", "A#2", "unnamed#2"], VALUES.tolist(), strict=True))
    assert dict(zip(task.features, task.expression.tolist(), strict=True)) == expected


def test_tallies_and_second_headers_are_no_genes(write, load):
    rows = [["gene", *IDS], ["gene_id", *["normalized_count"] * 12], ["A", *VALUES[0]], ["__no_feature", *VALUES[1]]]
    assert load(write("e.tsv", rows), CLINICAL).features == ("A",)


def test_several_data_files_are_joined_by_id(write, load):
    write("part1.tsv", GENES[:2].to_csv(sep="\t"))
    folder = write("part2.tsv", GENES[2:].T[:0:-1].to_csv(sep="\t")).parent
    task = load((folder / "part*.tsv", write("class.tsv", CLINICAL.Class.to_csv(sep="\t", index_label=""))))
    assert task.expression.tolist() == VALUES[:, 1:].tolist()
    assert [left.names for left in task.left_out] == [("S01",)]


def test_geo_characteristics_are_read_by_key(write, load):
    rows = [
        ["!Sample_geo_accession", *IDS],
        ["!Sample_characteristics_ch1", "Class: a", *["age: 50"] * 11],
        ["!Sample_characteristics_ch1", "", *["Class: b", "Class: a"] * 5, "Class: b"],
        ["!series_matrix_table_begin"],
    ]
    task = load(GENES, write("series.txt", rows), covariates=("age",))
    assert (task.outcome.codes.tolist(), task.covariates.age.isna().sum()) == ([0, 1] * 6, 1)


def test_numeric_ids_on_both_sides_need_the_override(load):
    ids = [str(number) for number in range(11, 23)]
    square, clinical = pd.DataFrame(np.arange(144).reshape(12, 12) + 0.5, ids, ids), CLINICAL.set_axis(ids)
    with pytest.raises(InputError, match="--genes-in"):
        load(square, clinical)
    assert load(square, clinical, genes_in="rows").expression.tolist() == square.to_numpy().tolist()
    assert load(square, clinical, genes_in="columns").expression.tolist() == square.T.to_numpy().tolist()


@pytest.mark.parametrize(("index", "first"), [(True, "0"), (False, "row01")])
def test_one_table_needs_no_ids(index, first, write, load):
    task = load(write("d.csv", GENES.T.join(CLINICAL.Class).reset_index(drop=True).to_csv(index=index)))
    assert (task.samples[0], task.features, task.expression[:, 0].tolist()) == (
        first,
        tuple("ABCDE"),
        GENES.S01.tolist(),
    )


def test_row_numbers_never_pair_samples(write, load):
    genes, clinical = GENES.T.reset_index(drop=True), CLINICAL.reset_index(drop=True)
    others = clinical.assign(sample=[f"P{number}" for number in range(12)])
    for pair in ((genes, clinical), (GENES.T.reset_index(names="sample"), others)):
        for sources in (pair, [write(name, frame.to_csv()) for name, frame in zip("ec", pair, strict=True)]):
            with pytest.raises(InputError, match=r"no sample ids|do not match"):
                load(*sources)


@pytest.mark.parametrize(
    ("ours", "theirs"), [("s{}", "S{}"), ("X{}.a", "{}-a"), ("00{}", "{}"), ("a/P{}.CEL.gz", "P{}")]
)
def test_changed_ids_match_with_a_notice(ours, theirs, load):
    numbers = range(11, 23)
    clinical = CLINICAL.set_axis(pd.Index(map(theirs.format, numbers), name="sample"))[::-1]
    task = load(GENES.set_axis(list(map(ours.format, numbers)), axis=1), clinical)
    assert task.outcome.codes.tolist() == [1, 0] * 6
    assert "12 sample ids matched" in task.notices[0]


def test_a_loose_match_must_be_one_to_one(load):
    with pytest.raises(InputError, match=r"'a\.1' does not match one to one.*'a 1', 'a-1'"):
        load(GENES.rename(columns={"S01": "a.1"}), CLINICAL.rename({"S01": "a-1", "S02": "a 1"}))


def test_a_sample_never_gets_the_row_of_its_patients_other_sample(load):
    samples = [f"TCGA-AA-{number // 2:04}-{('01', '11')[number % 2]}" for number in range(12)]
    rows = [0, 2, 4, 6, 9, 11]
    clinical = (
        CLINICAL.assign(patient=[name[:12] for name in samples], sample=samples).iloc[rows].reset_index(drop=True)
    )
    task = load(GENES.set_axis([f"{name}A" for name in samples], axis=1), clinical)
    assert task.samples == tuple(f"{samples[row]}A" for row in rows)


def test_patients_are_reached_through_the_table_of_samples(load):
    samples = pd.DataFrame({"PATIENT_ID": [6, 5, 4, 3, 2, 1] * 2, "SAMPLE_ID": range(1, 13)})
    patients = pd.DataFrame({"PATIENT_ID": range(1, 7), "Class": list("aaabbb")})
    task = load(GENES.set_axis(range(1, 13), axis=1), (patients, samples))
    by_sample = dict(zip(map(int, task.samples), task.outcome.codes, strict=True))
    assert [by_sample[number] for number in range(1, 13)] == [1, 1, 1, 0, 0, 0] * 2
