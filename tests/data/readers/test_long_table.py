"""Long tables and lists of mutations give the matrix that pandas pivots them to."""

import gzip

import numpy as np
import pandas as pd
import pytest

import harness
from harness.data import limits
from harness.errors import InputError

SAMPLES, GENES = [f"S{at:02}" for at in range(12)], [f"G{at}" for at in range(8)]
WIDE = pd.DataFrame(np.random.default_rng(0).normal(5, 2, (12, 8)).round(4), SAMPLES, GENES)
CLINICAL = pd.DataFrame({"y": ["case", "control"] * 6}, pd.Index(SAMPLES, name="sample"))
LONG = WIDE.rename_axis(index="SampleID", columns="Assay").stack().rename("NPX").reset_index()
# The columns of Olink Explore HT, in which the raw counts come before the values.
OLINK = LONG.assign(OlinkID="OID" + LONG.Assay, AssayType="assay", Count=7, LOD=0.5, NPX=LONG.NPX)
OLINK = OLINK[["SampleID", "OlinkID", "Assay", "AssayType", "Count", "NPX", "LOD"]]


def read(data, clinical=CLINICAL, **flags):
    return harness.inspect(data=data, clinical=clinical, target="y", **flags)


def assert_matrix(found, expected=WIDE):
    pd.testing.assert_frame_equal(found.expression, expected, check_names=False, check_dtype=False)


SAVED = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "numbered.csv": lambda frame, path: frame.to_csv(path),
    "european.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=",", lineterminator="\r\n"),
    "titled.tsv": lambda frame, path: path.write_text(
        "Run 7\n\n" + frame.to_csv(index=False, sep="\t") + "\nThe end\n"
    ),
    "joined.csv": lambda frame, path: path.write_text(frame[:50].to_csv(index=False) + frame[50:].to_csv(index=False)),
    "a.csv.gz": lambda frame, path: path.write_bytes(gzip.compress(frame.to_csv(index=False).encode())),
    "a.parquet": lambda frame, path: frame.astype({"Assay": "category"}).to_parquet(path),
    "a.feather": lambda frame, path: frame.reset_index(drop=True).to_feather(path),
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_form_and_order_of_rows_gives_the_matrix(name, tmp_path):
    SAVED[name](OLINK.sample(frac=1, random_state=len(name)).reset_index(drop=True), tmp_path / name)
    found = read(tmp_path / name)
    assert_matrix(found)
    assert found.layouts[str(tmp_path / name)]["--measure"] == "NPX (of NPX, Count)"


@pytest.mark.parametrize(
    "headings",
    [
        ("sample", "variable", "value"),  # melt
        ("name", "gene", "value"),  # pivot_longer
        ("Var1", "Var2", "value"),  # reshape2
        ("patient_id", "metabolite", "level"),
        ("Run", "Protein.Group", "PG.MaxLFQ"),  # DIA-NN
        ("R.FileName", "PG.ProteinGroups", "PG.Quantity"),  # Spectronaut
        ("Sample Name", "Target Name", "CT"),  # QuantStudio
    ],
)
@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2]])
def test_the_usual_headings(headings, order, write):
    frame = LONG.set_axis(headings, axis=1).iloc[:, order]
    assert_matrix(read(write("long.csv", frame.to_csv(index=False))))
    assert_matrix(read(frame))


def test_flags_overrule_each_guess():
    frame = OLINK.assign(tube=OLINK.SampleID.str.lower())
    assert_matrix(read(frame, measure="lod"), WIDE * 0 + 0.5)
    assert_matrix(read(frame, id_column="OlinkID"), WIDE.add_prefix("OID"))
    assert_matrix(read(frame, id_column=["Assay", "tube"]), WIDE.rename(str.lower))
    assert_matrix(read(frame, id_column="tube"), WIDE.rename(str.lower))
    with pytest.raises(InputError, match="same sample id more than once"):
        read(frame, genes_in="columns")
    unclear = LONG.rename(columns={"NPX": "first"}).assign(second=1.5)
    with pytest.raises(InputError, match=r"'first', 'second'.*\n.*--measure"):
        read(unclear)
    assert_matrix(read(unclear, measure="first"))


def test_a_matrix_with_a_column_of_genes_is_not_long():
    found = read(WIDE.rename_axis("sample").assign(gene=["KRAS", "BRAF"] * 6, mutation="V600E").reset_index())
    assert_matrix(found)


def test_columns_of_the_samples_are_clinical():
    frame = OLINK.assign(y=OLINK.SampleID.map(CLINICAL.y))
    found = read(frame, clinical=[])
    assert (list(found.clinical), found.clinical.y.tolist()) == (["y"], CLINICAL.y.tolist())
    with pytest.raises(InputError, match="'S00' disagree"):
        read(frame.assign(y=["control", *frame.y[1:]]), clinical=[])


def test_controls_go_and_an_assay_on_two_panels_stays_apart():
    wells = pd.concat([OLINK[:8].assign(SampleID="CONTROL", NPX=plate) for plate in (1.0, 2.0)])
    probe = OLINK[OLINK.Assay == "G0"].assign(Assay="Ext 1", OlinkID="OID1", AssayType="ext_ctrl")
    again = OLINK[OLINK.Assay == "G7"].assign(OlinkID="OIDX", NPX=1.0)
    frame = pd.concat([OLINK, wells, probe, again])
    assert_matrix(read(frame), WIDE.rename(columns={"G7": "G7_OIDG7"}).assign(G7_OIDX=1.0))
    assert "Ext 1" in read(frame, keep_flagged=True).expression


def test_repeated_rows_merge_only_if_they_agree():
    assert_matrix(read(pd.concat([LONG, LONG])))
    repeated = pd.concat([LONG, LONG[:1].assign(NPX=0.0)])
    with pytest.raises(InputError, match=r"several different values.*'S00'"):
        read(repeated)
    assert_matrix(read(repeated, exclude="S00"), WIDE[1:])


def test_an_absent_row_is_missing_but_an_absent_count_is_zero():
    assert np.isnan(read(LONG[1:]).expression.G0.S00)
    counts = LONG.assign(reads=range(len(LONG))).drop(columns="NPX")
    assert read(counts[1:]).expression.G0.S00 == 0
    assert np.isnan(read(counts[:-1]).expression.G7.S11), "a table that lists its zeros has left out no zero"


def test_faults_are_named(write, monkeypatch):
    text = LONG.astype(str).assign(NPX=["Undetermined", *LONG.NPX[1:]]).to_csv(index=False)
    with pytest.raises(InputError, match=r"'Undetermined' for 'G0' in sample 'S00'.*\n.*--missing"):
        read(write("ct.csv", text))
    assert read(write("ct.csv", text), missing="undetermined").expression.isna().to_numpy().sum() == 1
    many = pd.concat([LONG] * 20).to_csv(index=False)
    with pytest.raises(InputError, match=r"cut\.csv.*S11,G"):
        read(write("cut.csv", many[: many.rindex(",")]))
    for limit, size in (("MAX_LONG_ROWS", 1500), ("MAX_CELLS", 50)):
        monkeypatch.setattr(limits, limit, size)
        with pytest.raises(InputError, match="too large"):
            read(write(f"{limit}.csv", many))


MUTATED = (WIDE > 5).astype(int).assign(G0=1).mul([0] + [1] * 11, axis=0)
HITS = MUTATED.stack()[lambda cells: cells > 0].index.to_frame(
    index=False, name=["Tumor_Sample_Barcode", "Hugo_Symbol"]
)
MAF = pd.concat(
    [
        pd.concat([HITS, HITS[:5]]).assign(Variant_Classification="Missense_Mutation"),
        pd.DataFrame({"Tumor_Sample_Barcode": SAMPLES, "Hugo_Symbol": "G1", "Variant_Classification": "Silent"}),
    ]
).assign(Matched_Norm_Sample_Barcode="N", Start_Position=5, t_alt_count=9, t_depth=40)


def test_a_list_of_mutations_gives_their_presence(write):
    path = write("m.maf", "#version 2.4\n" + MAF.to_csv(sep="\t", index=False))
    found = read(path)
    assert_matrix(found, MUTATED)
    assert any("12 rows were left out as silent" in notice for notice in found.notices)
    assert_matrix(read(path, keep_flagged=True), MUTATED.assign(G1=1))
    assert_matrix(read(HITS), MUTATED[1:])
    xena = MAF.iloc[:, :3].set_axis(["sample", "gene", "effect"], axis=1).assign(DNA_VAF=0.3)
    assert_matrix(read(xena.replace("Silent", "synonymous_variant")), MUTATED)


def test_a_list_for_each_patient(tmp_path):
    for sample, rows in MAF.groupby("Tumor_Sample_Barcode"):
        (tmp_path / sample).mkdir()
        rows.to_csv(tmp_path / sample / "masked.maf.gz", sep="\t", index=False)
    assert_matrix(read(tmp_path), MUTATED)


def test_a_gene_that_a_new_patients_list_lacks_is_not_mutated(tmp_path):
    flags = {"algorithms": "sklearn/logistic_regression", "runtime": "local", "jobs": 1}
    harness.train(data=MAF, clinical=CLINICAL, target="y", output_dir=tmp_path / "model", **flags)
    alone, together = (
        harness.predict(tmp_path / "model", data=rows, runtime="local").predictions.set_index("sample").loc["S01"]
        for rows in (MAF[MAF.Tumor_Sample_Barcode == "S01"], MAF)
    )
    assert not MUTATED.loc["S01"].all()
    assert alone.to_dict() == pytest.approx(together.to_dict())
