"""Files as GEO, GDC, Firehose, quantifiers, R and anndata publish them, and the flags that overrule a guess."""

import gzip
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import harness
from harness.data import limits
from harness.errors import InputError

HERE = Path(__file__).parents[1]
CASES, CONTAINERS = HERE / "cases", HERE / "containers"
GENES = pd.read_csv(HERE / "inputs/clean/expression.tsv", sep="\t", index_col=0).T.rename_axis("gene")
CLINICAL = pd.read_csv(HERE / "inputs/clean/clinical.tsv", sep="\t", index_col=0)
COUNTS = (GENES * 10).round().astype(int)


def value(task, sample, gene):
    [column] = [at for at, name in enumerate(task.samples) if name.startswith(sample)]
    return task.expression[task.features.index(gene), column]


def assert_equal(task, genes):
    pd.testing.assert_frame_equal(
        pd.DataFrame(task.expression, task.features, task.samples), genes, check_dtype=False, check_names=False
    )


def test_gdc_files_are_named_by_their_sample_sheet(load):
    folder = CASES / "file_per_sample"
    for data in (folder / "gdc/*/*.tsv", folder / "gdc"):
        task = load(data, folder / "gdc_sample_sheet.tsv", target="Sample Type")
        assert (task.expression.shape, np.bincount(task.outcome.codes).tolist()) == ((30, 24), [12, 12])
        assert value(task, "TCGA-ZZ-9200-01A", "ENSG90000000000.3") == 512
    flags = {"target": "Sample Type", "measure": "stranded_first", "id_column": ("gene_name",)}
    task = load(data, folder / "gdc_sample_sheet.tsv", **flags)
    assert (len(task.features), value(task, "TCGA-ZZ-9200-01A", "GN1")) == (30, 256)


TOOLS = {
    "{}.genes.results": "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n"
    "|{0}\tt1,t2\t900\t700.5\t{1}.00\t{2}\t3.5\n",
    "{}_quant/quant.sf": "Name\tLength\tEffectiveLength\tTPM\tNumReads\n|{0}\t900\t700.5\t{2}\t{1}\n",
    "{}/abundance.tsv": "target_id\tlength\teff_length\test_counts\ttpm\n|{0}\t900\t700.5\t{1}\t{2}\n",
    "{}.htseq.counts.gz": "|{0}\t{1}\n|__no_feature\t99\n",
    "GSM7_{}-tbl-1.txt": "|{0}\t{1}\n|no_feature\t99\nambiguous\t5\n",
    "{}_ReadsPerGene.out.tab": "N_unmapped\t9\t9\t9\n|{0}\t{1}\t1\t2\n",
    "{}_L001.txt": "# Program:featureCounts\nGeneid\tChr\tStart\tLength\tx.bam\n|{0}\tchr1\t5\t900\t{1}\n",
    "{}.csv": '"gene";"count"\r\n|"{0}";{1}\r\n',
}


def save_samples(folder, name, seed=0):
    top, row, end = [*TOOLS[name].split("|"), ""][:3]
    for at, sample in enumerate(COUNTS):
        genes = COUNTS.sample(frac=1, random_state=seed + at).index if at % 2 else COUNTS.index
        text = (top + "".join(row.format(g, COUNTS[sample][g], GENES[sample][g]) for g in genes) + end).encode()
        (path := folder / name.format(sample)).parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    return folder / name.format("*")


@pytest.mark.parametrize("name", TOOLS)
def test_a_file_for_each_sample(name, tmp_path, load):
    files = save_samples(tmp_path, name)
    assert_equal(load(files, CLINICAL, target="status"), COUNTS)
    if "{2}" in TOOLS[name]:
        assert_equal(load(files, CLINICAL, target="status", measure="tpm"), GENES)
    sheet = CLINICAL.assign(path=[f"/old/place/{name.format(sample)}" for sample in CLINICAL.index]).rename(str.lower)
    assert_equal(load(files, sheet, target="status"), COUNTS.rename(columns=str.lower))


def test_faulty_sample_files_are_refused_by_name(tmp_path, load, monkeypatch):
    files = save_samples(tmp_path, "{}/abundance.tsv")
    path = tmp_path / "S05/abundance.tsv"
    text = path.read_text()
    for damaged, message in ((text[:-12], "cut short"), (text[: text.rindex("GX")], "differ in their genes")):
        path.write_text(damaged)
        with pytest.raises(InputError, match=f"S05.*{message}"):
            load(files, CLINICAL, target="status")
    with pytest.raises(InputError, match=r"no measure 'fpkm'.*\n.*'est_counts', 'tpm'"):
        load(files, CLINICAL, target="status", measure="fpkm")
    monkeypatch.setattr(limits, "MAX_CELLS", 80)
    with pytest.raises(InputError, match="too large"):
        load(files, CLINICAL, target="status")


@pytest.mark.parametrize(
    ("headings", "measure"),
    [
        (("{}.AVG_Signal", "{}.Detection Pval"), "Detection Pval"),
        (("counts_{}", "TPM_{}"), "tpm"),
        (("{}", "{}.Detection.Pval"), "Detection.Pval"),
        (("{}_raw_count", "{}_FPKM"), "FPKM"),
        (("{}_count", "{}_TMM"), "TMM"),
    ],
)
def test_several_columns_for_each_sample(headings, measure, write, load):
    sides = zip((COUNTS, GENES), headings, strict=True)
    path = write("e.csv", pd.concat([side.rename(columns=form.format) for side, form in sides], axis=1).to_csv())
    assert_equal(load(path, CLINICAL, target="status"), COUNTS)
    assert_equal(load(path, CLINICAL, target="status", measure=measure), GENES)


def test_measures_on_a_second_header_line(write, load):
    both = pd.concat({"scaled_estimate": GENES, "raw_count": COUNTS}, axis=1).swaplevel(axis=1).sort_index(axis=1)
    text = both.rename_axis(None).rename_axis(["Hybridization REF", "gene_id"], axis=1).to_csv(sep="\t")
    for saved in (text, text.replace("Hybridization REF", "")):
        assert_equal(load(write("e.txt", saved), CLINICAL, target="status"), COUNTS)


def test_detection_p_values_are_no_samples(load):
    task = load(CASES / "columns_per_sample/non_normalized.txt", CASES / "columns_per_sample/c.tsv", target="y")
    assert (task.expression.shape, value(task, "S01", "ILMN_9000")) == ((40, 30), 558.73)


@pytest.mark.parametrize(
    ("case", "prefix", "gene", "expected"),
    [("firehose_array", "", "GN1", -1.466), ("firehose_merged_clinical", "patient.", "GN1|9000", 46.334)],
)
def test_firehose(case, prefix, gene, expected, load):
    time = (f"{prefix}days_to_death", f"{prefix}days_to_last_followup")
    task = load(CASES / case / "*data.txt", CASES / case / "clin*", time=time, event=f"{prefix}vital_status")
    assert (task.expression.shape, task.outcome.event.sum()) == ((30, 40), 27)
    assert value(task, "TCGA-ZZ-9100", gene) == expected


def test_a_transposed_table_may_have_its_ids_in_any_row(write):
    turned = CLINICAL.reset_index()[["age", "sample", "status"]].T
    found = harness.inspect(data=GENES, clinical=write("c.tsv", turned.to_csv(sep="\t", header=False)))
    assert found.clinical.status.tolist() == CLINICAL.status.tolist()


def test_geo_dataset(write, load):
    task = load(CASES / "geo_dataset_soft/GDS99999.soft", target="disease state")
    assert (task.expression.shape, task.outcome.codes.tolist()) == ((30, 36), [1, 0] * 18)
    assert value(task, "GSM9900000", "900000_at") == 9.346
    with pytest.raises(InputError, match="series matrix"):
        load(write("family.soft", "^DATABASE = GeoMiame\n^SERIES = GSE1\n"))


def test_a_carriage_return_within_a_geo_cell(tmp_path, load):
    text = gzip.decompress(next((HERE / "inputs/geo_series_matrix").glob("*.gz")).read_bytes())
    (tmp_path / "s.txt").write_bytes(text.replace(b"status: tumor", b"status: tumor\r").replace(b"sex: f", b"sex:\rf"))
    task = load(tmp_path / "s.txt", target="status", covariates=("sex",))
    assert task.outcome.codes.tolist() == (CLINICAL.status == "tumor").tolist()
    assert task.covariates.sex.tolist() == CLINICAL.sex.tolist()


def test_gdc_follow_up_gives_the_latest_contact(write, load):
    dead, days = CLINICAL.os_event == 1, CLINICAL.os_time
    cases = pd.DataFrame(
        {
            "demographic.vital_status": dead.map({True: "Dead", False: "Alive"}),
            "demographic.days_to_death": days.where(dead),
            "diagnoses.days_to_last_follow_up": days[:2],
        }
    )
    visits = pd.concat([days[2:], days // 2, days * np.nan]).to_frame("follow_ups.days_to_follow_up")
    files = tuple(
        write(name, frame.to_csv(sep="\t", index_label="cases.submitter_id", na_rep="'--"))
        for name, frame in (("clinical.tsv", cases), ("follow_up.tsv", visits))
    )
    for contact in (cases.columns[2], visits.columns[0]):
        task = load(GENES, files, time=(cases.columns[1], contact), event=cases.columns[0])
        assert task.outcome.time.tolist() == days.tolist()
    with pytest.raises(InputError, match=r"follow_up\.tsv"):
        load(GENES, files[0], time=tuple(cases.columns[1:]), event=cases.columns[0])


@pytest.mark.parametrize(
    "row", ["{},{},{} % a note", "{}\t{}\t{}", "{}, {}, {}, {{0.5}}", "{} {} {}%", "{{0 {}, 1 {}, 2 {}}}, {{2}}"]
)
def test_arff_comments_tabs_and_weights(row, write, load):
    top = "@relation r % x\n@attribute ID string\n@attribute g real % y\n@attribute Class {a,'5% b'} % z\n@data\n"
    rows = [row.format(f"S{at}", at + 0.5, "a" if at % 2 else "'5% b'") for at in range(6)]
    task = load(write("d.arff", top + "\n".join(rows) + "\n"))
    assert (task.outcome.labels, task.expression.tolist()) == (("5% b", "a"), [[at + 0.5 for at in range(6)]])
    assert ("weights" in " ".join(task.notices)) == row.endswith("}}")


def test_gct_missing_values_and_lone_quotes(write, load):
    rows = [["#1.3"], [2, 5, 1, 2], ["id", "about", *"ABCDE"], ["Class", "na", *"xxyy", -666]]
    rows += [["age", -666, -666, 1, 2, 3, 4], ["g", '"5 prime', -666, 2, 3, 4, 5], ["h", 'end"', 1, -500, 3, 4, 5]]
    task = load(write("d.gct", rows), covariates=("age",))
    assert (task.outcome.labels, task.expression[:, 0].tolist()) == (("x", "y"), [-666, 1])
    assert task.covariates.age.isna().tolist() == [True, False, False, False]


@pytest.mark.parametrize(
    "name", ["frame.rds", "eset.rds", "geoquery.rds", "se.rds", "ranged.RData", "dge.rds", "dense.h5ad", "sparse.h5ad"]
)
def test_containers_hold_their_own_annotations(name, load):
    task = load(CONTAINERS / name, target="status", covariates=("age", "sex", "gappy", "flag", "note"))
    assert_equal(task, COUNTS if name in ("se.rds", "dge.rds") else GENES)
    assert task.outcome.codes.tolist() == (CLINICAL.status == "tumor").tolist()
    assert task.covariates[["age", "sex"]].to_numpy().tolist() == CLINICAL[["age", "sex"]].to_numpy().tolist()
    assert task.covariates.iloc[0].isna().tolist() == [False, False, True, True, True]
    assert [str(cell).lower() for cell in task.covariates.iloc[1, 2:]] == ["1.0", "true", "très bien"]


@pytest.mark.parametrize(
    ("data", "clinical", "flags", "expected"),
    [
        ("matrix.rds", "clinical.rds", {}, GENES),
        ("workspace.RData", "workspace.RData", {}, GENES),
        ("several.RData", "several.RData", {}, COUNTS),
        ("workspace.RData#values", "dense.h5ad", {}, GENES),
        ("se.rds", "eset.rds", {"measure": "sparse"}, GENES),
        ("dense.h5ad", "clinical.rds", {"measure": "counts", "id_column": ("symbol",)}, COUNTS.rename(str.lower)),
        ("sparse.h5ad", "se.rds", {"measure": "raw"}, GENES[:5]),
    ],
)
def test_parts_of_containers(data, clinical, flags, expected, load):
    assert_equal(load(CONTAINERS / data, CONTAINERS / clinical, target="status", **flags), expected)


def test_the_row_numbers_of_anndata_are_no_ids(load):
    def unnamed(obs):
        obs = obs.set_axis(map(str, range(len(obs))))
        return SimpleNamespace(X=GENES.T.to_numpy(), obs=obs, var=GENES[[]], layers={}, raw=None)

    assert_equal(load(unnamed(CLINICAL.reset_index()), target="status"), GENES)
    numbered = CLINICAL.set_axis(pd.Index(range(1, 25), name="sample"))
    with pytest.raises(InputError, match="ids do not match"):
        load(unnamed(CLINICAL[[]]), numbered, target="status")


@pytest.mark.parametrize("name", ["eset.rds", "frame.rds", "ranged.RData", "dense.h5ad", "sparse.h5ad"])
def test_damaged_and_oversized_containers_are_refused(name, tmp_path, load, monkeypatch):
    content, path = (CONTAINERS / name).read_bytes(), tmp_path / name
    for damaged in (content[: len(content) // 2], b"gene\tS01\n", b""):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=name):
            load(path, target="status")
    path.write_bytes(content)
    monkeypatch.setattr(limits, "MAX_CELLS", 280)
    with pytest.raises(InputError, match="too large"):
        load(path, target="status")


def test_an_r_file_without_a_table_is_refused(load):
    with pytest.raises(InputError, match="holds no table"):
        load(CONTAINERS / "vector.rds")
    with pytest.raises(InputError, match="Did you mean 'values'"):
        load(CONTAINERS / "workspace.RData#value")


def test_flags_overrule_each_guess(write, load):
    matrix = GENES.rename(index=str.lower).assign(id=range(100, 112), probe=GENES.index, mean=1.5)
    data = write("e.txt", "a|b|c\n" * 99 + matrix.to_csv(sep=";"))
    clinical = write("c.txt", 'a "title\n' + CLINICAL.assign(other=CLINICAL.index[::-1]).to_csv(sep="|"))
    flags = {"separator": "semicolon", "header_row": 100, "clinical_separator": "bar", "clinical_header_row": 2}
    task = load(data, clinical, target="status", id_column=("probe", "other"), value_columns=("S*",), **flags)
    assert_equal(task, GENES)
    assert task.outcome.codes.tolist() == (CLINICAL.status == "tumor").tolist()[::-1]
    with pytest.raises(InputError, match=r"--header-row and --separator"):
        load(data, CLINICAL, target="status")


def test_exclude_and_value_columns_in_one_table(load):
    table = GENES.T.assign(psa=0.5, SIZE=1.5, status=CLINICAL.status)
    assert load(table, target="status", exclude=("p?a",)).features == tuple(GENES.index)
    assert load(table, target="status", value_columns=("SIZE", "GXA1")).features == ("GXA1", "SIZE")
    with pytest.raises(InputError, match=r"No column matches 'pas' \(--exclude\)"):
        load(table, target="status", exclude=("pas",))
