"""Matrices as the tools of proteomics, NanoString and sequencing pipelines deliver them."""

import numpy as np
import pandas as pd
import pytest

import harness
from harness.errors import InputError

SAMPLES = [f"S{at:02}" for at in range(10)]
VALUES = pd.DataFrame(np.random.default_rng(0).integers(100, 900, (14, 10)), [f"P{at:05}" for at in range(14)], SAMPLES)
CLINICAL = pd.DataFrame({"y": ["case", "control"] * 5}, pd.Index(SAMPLES, name="sample"))

# The kind of values that each source implies, by the first word of its measure. The values alone look like counts.
KINDS = dict.fromkeys(["lfq", "maxlfq", "intensity", "reporter", "pg"], "intensity")
KINDS |= {"npx": "log", "count": "counts", "counts": "counts", "est_counts": "counts"}


def assert_read(data, measure, /, expected=VALUES, clinical=CLINICAL, **flags):
    found = harness.inspect(data=data, clinical=clinical, target="y", **flags)
    pd.testing.assert_frame_equal(found.expression.T, expected, check_names=False, check_dtype=False)
    assert [*found.layouts.values()][-1].get("--measure", "").partition(" (of")[0] == measure
    if kind := KINDS.get(measure.lower().replace(".", " ").split(" ")[0]):
        assert found.task.assays[0].kind.name == kind
    return found


def headed(*forms):
    """The values under the first form of heading, and other numbers under the rest."""
    return pd.concat([(VALUES + at).rename(columns=form.format) for at, form in enumerate(forms)][::-1], axis=1)


@pytest.mark.parametrize(
    ("ids", "forms", "measure"),
    [
        ("Protein IDs", ("LFQ intensity {}", "Intensity {}", "iBAQ {}", "MS/MS count {}"), "LFQ intensity"),
        ("Protein.IDs", ("LFQ.intensity.{}", "Peptides.{}"), "LFQ.intensity"),  # by way of R
        ("Protein IDs", ("Intensity {}", "Peptides {}", "Sequence coverage {} [%]"), "Intensity"),
        (
            "Protein IDs",
            ("Reporter intensity corrected {}", "Reporter intensity {}", "Reporter intensity count {}"),
            "Reporter intensity corrected",
        ),
        ("Protein ID", ("{} MaxLFQ Intensity", "{} Intensity", "{} Total Spectral Count"), "MaxLFQ Intensity"),
        ("PG.ProteinGroups", ("[1] {}.PG.Quantity", "[1] {}.PG.NrOfPrecursors"), "PG.Quantity"),
    ],
)
def test_the_usual_measure_of_a_search_engine(ids, forms, measure, write):
    table = headed(*forms).assign(**{"Mol. weight [kDa]": 5.5, "Intensity": 7, "iBAQ peptides": 3, "Score": 9})
    assert_read(write("proteins.txt", table.rename_axis(ids).to_csv(sep="\t")), measure)


def test_decoys_and_contaminants_are_counted_out(write):
    table = headed("LFQ intensity {}", "Intensity {}").rename({"P00003": "CON__P00003"})
    marks = {"Reverse": ["+"] + [""] * 13, "Potential contaminant": ["", "+"] + [""] * 12}
    table = table.assign(**marks, **{"Only identified by site": ["", "", "+"] + [""] * 11})
    path = write("proteinGroups.txt", table.rename_axis("Protein IDs").to_csv(sep="\t"))
    found = assert_read(path, "LFQ intensity", VALUES[4:])
    assert [len(left.names) for left in found.task.left_out] == [1, 2, 1]
    assert_read(path, "Intensity", VALUES.set_axis(table.index) + 1, keep_flagged=True, measure="intensity")
    assert_read(path, "LFQ intensity", VALUES[4:], CLINICAL.rename("LFQ intensity {}".format).iloc[::-1])


@pytest.mark.parametrize("path", ["E:\\ms\\{}.d", "/data/{}.raw", "runs/{}.mzML.dia", "D:\\{}"])
def test_samples_named_by_their_raw_files(path, write):
    table = VALUES.rename(columns=path.format).assign(**{"N.Sequences": 4}).rename_axis("Protein.Group")
    assert_read(write("report.pg_matrix.tsv", table.to_csv(sep="\t")), "MaxLFQ intensity")


def test_an_olink_sheet_with_its_limits_and_repeated_controls(write):
    wells = [[name, *values, "plate1", 0.1] for name, values in VALUES.T.iterrows()]
    rows = [["study", "NPX Signature"], ["NPX data"], ["Panel", *["Immune"] * 16]]
    rows += [["Assay", *VALUES.index, "Plate ID", "QC Deviation from median"], ["OlinkID", *"OID" + VALUES.index]]
    rows += [*wells, *[["POOL", *[1] * 14, "plate1", 0]] * 2, [], ["LOD", *[2] * 14]]
    rows += [["Missing Data freq.", *["0%"] * 14]]
    path = write("npx.csv", [row + [""] * (17 - len(row)) for row in rows], ",")
    assert_read(path, "NPX")
    with pytest.raises(InputError, match=r"'POOL'.*\n.*--exclude"):
        harness.inspect(data=path)
    assert harness.inspect(data=path, exclude="PO?L").expression.index.tolist() == SAMPLES


def test_a_repeated_id_that_the_clinical_table_lists_is_refused():
    with pytest.raises(InputError, match="more than once: 'S00'"):
        harness.inspect(data=pd.concat([VALUES, VALUES.S00], axis=1), clinical=CLINICAL)


@pytest.mark.parametrize("ids", [SAMPLES, [str(158_000 + at) for at in range(10)]])
def test_classes_above_the_ids(ids, write):
    rows = [["y", *CLINICAL.y], ["site", *["gut"] * 10], ["subject_id", *ids], *VALUES.itertuples()]
    found = assert_read(write("lefse.tsv", rows), "", VALUES.set_axis(ids, axis=1), clinical=[])
    assert found.clinical.y.tolist() == CLINICAL.y.tolist()


def test_nanostring_files(write, tmp_path):
    for sample, counts in VALUES.items():
        classes = ["Endogenous"] * 12 + ["Housekeeping"] * 2
        probes = [f"{kind},{gene},NM_1,{counts[gene]}" for kind, gene in zip(classes, VALUES.index, strict=True)]
        probes[3:3] = ["Positive,POS_A(128),ERCC_1,9000", "Ligation,LIG_NEG_A,nmiR_1,3"]
        lines = ["<Header>", "FileVersion,1.7", "</Header>", "", "<Code_Summary>", "CodeClass,Name,Accession,Count"]
        text = "\r\n".join([*lines, *probes, "</Code_Summary>", "", "<Messages>", "</Messages>"])
        path = write(f"20240101_run_{sample}_01.RCC", text)
    assert len(assert_read(tmp_path, "Count").task.left_out[0].names) == 2
    write(path.name, text[:200])
    with pytest.raises(InputError, match=r"S09_01\.RCC lacks a whole section"):
        harness.inspect(data=tmp_path)


def test_a_pipelines_folder_is_read_once(write, tmp_path):
    for sample, counts in VALUES.items():
        (tmp_path / sample).mkdir()
        write(f"{sample}/abundance.tsv", (counts + 1).rename("est_counts").rename_axis("target_id").to_csv(sep="\t"))
    assert_read(tmp_path, "est_counts", VALUES + 1)
    for name in ("gene_counts", "transcript_counts", "gene_tpm", "gene_counts_scaled"):
        write(f"kallisto.merged.{name}.tsv", VALUES.rename_axis("gene_id").to_csv(sep="\t"))
    assert_read(tmp_path, "counts")


def test_htseq_with_a_header(write, tmp_path):
    for sample, counts in VALUES.items():
        write(f"{sample}.counts.txt", [["", f"{sample}.bam"], *counts.items(), ["__no_feature", 5]])
    write("all_counts.txt", VALUES.to_csv(sep="\t"))
    assert_read(tmp_path, "count")


def test_bare_files_do_not_claim_to_hold_counts(write, tmp_path):
    for sample, values in (VALUES / 8).items():
        write(f"{sample}.txt", values.items())
    assert_read(tmp_path / "*.txt", "value", VALUES / 8)


def test_samples_with_thousands_separators_are_refused_and_not_set_aside(write):
    table = VALUES.astype(str).assign(**{name: (VALUES[name] * 9000.5).map("{:,}".format) for name in SAMPLES[:4]})
    with pytest.raises(InputError, match=r"in column 'S00'.*\n.*thousands separators"):
        harness.inspect(data=write("x.tsv", table.to_csv(sep="\t")), clinical=CLINICAL)
