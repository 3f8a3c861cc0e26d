"""Random data sets, written by other libraries where they can, read back equal; damaged ones are refused."""

import csv
import gzip

import h5py
import numpy as np
import pandas as pd
import pytest
import rdata

from harness.data import limits, table
from harness.errors import InputError

AWKWARD = ["NA", "1-2", "HLA-A", "a b", "x,y", "x;y", 'say "a"', "5'UTR", "β-cat", "?|1004", "#7", "007", "1e5", "EFS"]


def random_set(seed):
    rng = np.random.default_rng(seed)
    count, width = rng.integers(6, 30), rng.integers(5, 40)
    samples = [
        str(rng.choice(["S{}", "0{:03}", "Pé {}-a"] if seed % 2 else ["0{:03}"])).format(i) for i in range(count)
    ]
    genes = rng.permutation([f"g{i}" for i in range(width)] + list(rng.choice(AWKWARD, 4, replace=False))).tolist()
    values = rng.normal(size=(count, len(genes))) * 10.0 ** rng.integers(-8, 8, len(genes))
    values = np.array([[float(f"{value:.12g}") for value in row] for row in values])
    values[2:][rng.random(values[2:].shape) < 0.05] = np.nan
    names = [["01", "02"], ["ER+", "ER-"], ["très bien", "None"], ["1.50", "2.50"]][seed % 4]
    return pd.DataFrame(values, samples, genes), pd.Series(np.resize(names, count), samples, name="Class")


def as_text(suffix, turn=False, **options):
    def save(folder, genes, classes):
        paths = folder / f"e{suffix}", folder / f"c{suffix}"
        (genes.T if turn else genes).to_csv(paths[0], **options)
        classes[::-1].to_csv(paths[1], **options)
        return paths

    return save


def as_one_table(suffix, save):
    def write(folder, genes, classes):
        save(genes.assign(Class=classes), folder / f"d{suffix}")
        return folder / f"d{suffix}", ()

    return write


def save_arff(frame, path, sparse=False):
    def quote(text):
        return "'" + text.replace("'", "\\'") + "'"

    lines = ["@RELATION r", "@ATTRIBUTE ID string", *(f"@attribute {quote(name)} real" for name in frame.columns[:-1])]
    lines += [f"@attribute Class {{{','.join(map(quote, frame.Class.unique()))}}}", "@DATA"]
    for row in frame.itertuples():
        cells = [quote(cell) if isinstance(cell, str) else repr(cell).replace("nan", "?") for cell in row]
        lines.append("{" + ", ".join(f"{i} {c}" for i, c in enumerate(cells)) + "}" if sparse else ",".join(cells))
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def save_gct(frame, path):
    rows = frame.T.iloc[np.roll(np.arange(frame.shape[1]), 1)]
    rows.insert(0, "entrez", range(len(rows)))
    top = f"#1.3\n{frame.shape[1] - 1}\t{len(frame)}\t1\t1\n"
    path.write_text(top + rows.to_csv(sep="\t", index_label="id"), encoding="utf-8")


def save_geo(frame, path):
    top = pd.DataFrame([frame.index, "Class: " + frame.Class.to_numpy()], ["geo_accession", "characteristics_ch1"])
    values = frame.drop(columns="Class").T.to_csv(sep="\t", index_label="ID_REF", quoting=csv.QUOTE_NONNUMERIC)
    text = top.add_prefix("!Sample_", axis=0).to_csv(sep="\t", header=False)
    text = f'!Series_title\t"t"\n{text}!series_matrix_table_begin\n{values}!series_matrix_table_end\n'
    path.write_text(text, encoding="utf-8")


def save_soft(frame, path):
    accessions = list(frame.index)
    lines = ["^DATABASE = Geo", "^DATASET = GDS1"]
    for label, members in pd.Series(accessions).groupby(frame.Class.to_numpy()):
        lines += ["^SUBSET = s", f"!subset_description = {label}", f"!subset_sample_id = {','.join(members)}"]
        lines += ["!subset_type = Class"]
    values = frame.drop(columns="Class").set_axis(accessions).T
    values.insert(0, "IDENTIFIER", 7)
    table = values.to_csv(sep="\t", index_label="ID_REF", na_rep="null")
    path.write_text("\n".join([*lines, "!dataset_table_begin", f"{table}!dataset_table_end\n"]), encoding="utf-8")


def save_h5ad(frame, path):
    """The files that anndata itself wrote are in containers/."""
    with h5py.File(path, "w") as file:
        file["X"] = frame.drop(columns="Class").to_numpy()
        for name, index, columns in (("obs", frame.index, ["Class"]), ("var", frame.columns[:-1], [])):
            file[f"{name}/_index"] = list(index)
            file[name].attrs.update({"_index": "_index", "column-order": columns})
        file["obs/Class"] = list(frame.Class)


def save_rds(frame, path):
    plain = frame.astype({"Class": object}).set_axis(pd.Index(frame.index, dtype=object))
    rdata.write_rds(path, plain.set_axis(pd.Index(frame.columns, dtype=object), axis=1), compression=None)


def as_measures(two_lines):
    def save(folder, genes, classes):
        both = pd.concat({"Detection Pval": genes.T * 0, "Signal": genes.T}, axis=1).swaplevel(axis=1)
        if two_lines:
            both.columns.names = ["Hybridization REF", "Composite Element REF"]
        else:
            both.columns = both.columns.map(".".join)
        both.to_csv(folder / "e.txt", sep="\t")
        return folder / "e.txt", classes.to_frame()

    return save


def as_sample_files(folder, genes, classes):
    for at, (_, values) in enumerate(genes.iterrows()):
        shuffled = values.sample(frac=1, random_state=at) if at else values
        shuffled.to_frame("TPM").assign(length=5).to_csv(folder / f"f{at:02}.tsv", sep="\t", index_label="gene_id")
    return folder / "f*.tsv", classes.to_frame().assign(file=[f"f{at:02}.tsv" for at in range(len(genes))]).rename_axis(
        "sample"
    )


FORMATS = {
    "tsv": as_text(".tsv", sep="\t"),
    "tsv turned": as_text(".tsv.gz", turn=True, sep="\t", na_rep="null"),
    "csv": as_text(".csv", lineterminator="\r\n", encoding="utf-8-sig"),
    "csv all quoted": as_text(".csv", turn=True, quoting=csv.QUOTE_ALL, decimal=","),
    "semicolons": as_text(".csv", turn=True, sep=";", decimal=",", lineterminator="\r"),
    "pandas spaces": as_text(".txt", sep=" "),
    "R": as_text(".txt", turn=True, sep=" ", index_label=False, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC),
    "ttsv": as_one_table(".ttsv", lambda frame, path: frame.T.to_csv(path, sep="\t")),
    "tcsv": as_one_table(".tcsv.gz", lambda frame, path: frame.T.to_csv(path)),
    "xlsx": as_one_table(".xlsx", lambda frame, path: frame.to_excel(path, startrow=2, index_label="sample")),
    "parquet": as_one_table(".parquet", lambda frame, path: frame.to_parquet(path)),
    "feather": as_one_table(".feather", lambda frame, path: frame.reset_index(names="id").to_feather(path)),
    "arff": as_one_table(".arff", save_arff),
    "sparse arff": as_one_table(".arff", lambda frame, path: save_arff(frame, path, sparse=True)),
    "gct": as_one_table(".gct", save_gct),
    "geo": as_one_table(".txt", save_geo),
    "soft": as_one_table(".soft", save_soft),
    "h5ad": as_one_table(".h5ad", save_h5ad),
    "rds": as_one_table(".rds", save_rds),
    "measures": as_measures(two_lines=False),
    "firehose": as_measures(two_lines=True),
    "sample files": as_sample_files,
    "frames": lambda folder, genes, classes: (genes.T, classes.rename_axis("who").reset_index()),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", FORMATS)
def test_a_data_set_reads_back_equal(form, seed, tmp_path, load, monkeypatch):
    if seed % 4 == 3:
        monkeypatch.setattr(table, "_BLOCK_CHARACTERS", 1500)
    genes, classes = random_set(seed)
    if form == "soft":
        genes, classes = (side.set_axis([f"GSM{at}" for at in range(len(side))]) for side in (genes, classes))
    task = load(*FORMATS[form](tmp_path, genes, classes))
    assert (task.samples, task.features) == (tuple(sorted(genes.index)), tuple(genes.columns))
    np.testing.assert_array_equal(task.expression.T, genes.loc[list(task.samples), list(task.features)])
    assert task.expression.flags.c_contiguous
    assert [task.outcome.labels[code] for code in task.outcome.codes] == classes[list(task.samples)].tolist()


@pytest.mark.parametrize("form", sorted(set(FORMATS) - {"frames", "sample files"}))
def test_a_truncated_file_is_refused_by_name(form, tmp_path, load):
    data, clinical = FORMATS[form](tmp_path, *random_set(2))
    content = data.read_bytes()
    data.write_bytes(content[: len(content) * 3 // 4])
    place = "damaged" if form in ("xlsx", "parquet", "feather", "h5ad", "rds") else r"line \d+"
    with pytest.raises(InputError, match=rf"{data.name}.*{place}"):
        load(data, clinical)


@pytest.mark.parametrize("form", sorted(set(FORMATS) - {"frames", "sample files"}))
def test_random_damage_never_crashes(form, tmp_path, load):
    data, clinical = FORMATS[form](tmp_path, *random_set(4))
    content, rng = data.read_bytes(), np.random.default_rng(0)
    for _ in range(6):
        at = int(rng.random() ** 3 * len(content))
        data.write_bytes(
            content[:at] + rng.choice([b"", b"\n", b'"', b"\t,", b"\xff"]) + content[at + rng.integers(60) :]
        )
        try:
            assert load(data, clinical).expression.size
        except InputError as error:
            assert "\n" in str(error), "a refusal comes with a remedy"


@pytest.mark.parametrize(("unit", "limit"), [(b"0\t", "on a line"), (b"g\t" * 999 + b"0\n", "packed size")])
def test_a_small_gzip_that_unpacks_to_too_much_is_refused(unit, limit, tmp_path, load):
    path = tmp_path / "bomb.tsv.gz"
    path.write_bytes(gzip.compress(b"h\t" * 999 + b"h\n") + gzip.compress(unit * ((1 << 20) // len(unit))) * 100)
    with pytest.raises(InputError, match=rf"bomb.tsv.gz.* too large.*({limit})"):
        load(path)


@pytest.mark.parametrize("form", ["tsv", "parquet", "frames", "xlsx", "firehose", "rds", "sample files"])
def test_too_many_cells_are_refused(form, tmp_path, load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_CELLS" if form == "xlsx" else "MAX_CELLS", 80)
    with pytest.raises(InputError, match="too large: the limit is 80 cells"):
        load(*FORMATS[form](tmp_path, *random_set(1)))
