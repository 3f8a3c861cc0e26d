"""The statistics behind the report's figures. Fixed values are from R's glm and its survival package, 3.8.12."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import harness
from harness.results import gene_sets
from harness.results.diagnostics import classes, regression, risk_groups, survival

pytestmark = pytest.mark.filterwarnings("error")

i = np.arange(60)
CHANCE = (0.5 + (i * 13) % 17 + 4 * (i % 3)) / 26
TIED = pd.DataFrame(
    {
        "time": (i * 7) % 11 + 1.0 + (2 - i % 3) * ((i * 5) % 4),
        "event": ((i * 3) % 7 < 5).astype(int),
        "risk_group": i % 3,
        "risk": CHANCE,
        "chance": CHANCE,
    }
)
CLASSES = pd.DataFrame({"split": 1, "is_class": (i * 11) % 26 < 20 * CHANCE, "chance": CHANCE})


def test_the_log_rank_test_and_hazard_ratios_equal_r_on_tied_times():
    assert risk_groups.log_rank(TIED) == pytest.approx(0.1058797377)
    table = risk_groups.hazard_ratios(TIED)
    assert table[["patients", "events", "median_time"]].to_numpy().tolist() == [[20, 15, 10], [20, 14, 9], [20, 14, 8]]
    np.testing.assert_allclose(
        table.loc[1:, "hazard_ratio":],
        [
            [1.752100931, 0.8123017059, 3.7792087, 0.15273989373],
            [2.311511217, 1.0485894115, 5.095496912, 0.03774550619],
        ],
        rtol=1e-6,
    )
    per_sd = risk_groups.hazard_ratio_per_sd(TIED)
    assert (per_sd.value, per_sd.standard_error) == pytest.approx((0.1736742431, 0.1591311889))


def test_kaplan_meier_and_survival_calibration_equal_r():
    assert survival.event_share(TIED, 8) == pytest.approx((0.4568617358, 0.3350013493, 0.5987806438))
    assert risk_groups.life_table(TIED).set_index("time").loc[8, "at_risk"] == 30
    assert risk_groups.median_time(TIED.assign(event=1 - TIED["event"])) == 13
    slope = survival.calibration_line(TIED, 8)["slope"]
    assert (slope.value, slope.standard_error) == pytest.approx((0.0765437028, 0.2200410475))


@pytest.mark.parametrize("seed", range(5))
def test_the_log_rank_test_of_two_groups_equals_scipy(seed):
    random = np.random.RandomState(seed)
    rows = pd.DataFrame(random.randint([1, 0, 0], [9, 2, 2], (30, 3)), columns=["time", "event", "risk_group"])
    samples = (stats.CensoredData.right_censored(own.time, own.event == 0) for _, own in rows.groupby("risk_group"))
    assert risk_groups.log_rank(rows) == pytest.approx(stats.logrank(*samples).pvalue)


def test_what_cannot_be_estimated_is_missing_and_spoils_nothing_else():
    ratios = risk_groups.hazard_ratios(TIED.assign(event=TIED["event"] * (TIED["risk_group"] > 0)))["hazard_ratio"]
    np.testing.assert_allclose(ratios, [np.nan, 1, 1.333174429], rtol=1e-6)
    for rows in (TIED.assign(event=0), TIED.assign(risk_group=1), TIED.head(1)):
        assert np.isnan(risk_groups.log_rank(rows)) and risk_groups.hazard_ratios(rows)["ci_low"].isna().all()
    assert np.isnan(risk_groups.hazard_ratio_per_sd(TIED.assign(time=i + 1.0, risk=-i)).value)
    for rows in (CLASSES.assign(is_class=CHANCE > 0.5), CLASSES.assign(chance=0.3), CLASSES.assign(is_class=True)):
        assert np.isnan(classes.calibration_line(rows)["slope"].value)


def test_risk_groups_count_each_patient_once_whatever_the_scale_of_each_split():
    samples = TIED.assign(sample=i, risk=i * 1.0).drop(columns="risk_group")
    splits = [samples.iloc[own % 2 :: 2].assign(split=own, risk=lambda t, own=own: t.risk * 9**own) for own in range(5)]
    groups = risk_groups.cross_validated_risk_groups(pd.concat(splits))
    expected = TIED.groupby(i // 20)["time"].agg(["size", "sum"])
    assert groups.groupby("risk_group")["time"].agg(["size", "sum"]).equals(expected)
    twice = pd.concat([samples.assign(group=i), samples.assign(group=i, sample=i + 60)])
    assert risk_groups.risk_groups_at(twice, [9, 29])[0]["risk_group"].value_counts().sort_index().tolist() == [
        10,
        20,
        30,
    ]


def test_class_calibration_equals_r_and_scipy():
    line = classes.calibration_line(CLASSES)
    assert (line["slope"].value, line["slope"].standard_error) == pytest.approx((0.2022479789, 0.2175083234))
    assert (line["intercept"].value, line["intercept"].standard_error) == pytest.approx((-0.4658992419, 0.2981125))
    for row in classes.calibration_curve(CLASSES, 4).itertuples():
        wilson = stats.binomtest(round(row.observed * row.predictions), row.predictions).proportion_ci(method="wilson")
        assert (row.ci_low, row.ci_high) == pytest.approx(tuple(wilson))
    curve = classes.roc_curve(CLASSES)
    assert np.trapezoid(*curve.to_numpy().T[::-1]) == pytest.approx(roc_auc_score(CLASSES["is_class"], CHANCE))


def test_net_benefit_follows_its_definition_and_without_censoring_survival_agrees():
    called, happened = CHANCE >= 0.2, CLASSES["is_class"]
    benefit = classes.net_benefit(CLASSES)
    assert benefit[19] == pytest.approx((called & happened).mean() - (called & ~happened).mean() / 4)
    uncensored = CLASSES.assign(event=1, time=np.where(happened, 1, 9))
    np.testing.assert_allclose(survival.net_benefit(uncensored, 5), benefit, atol=1e-12)


def test_the_regression_line_equals_scipy():
    rows = pd.DataFrame({"truth": TIED["time"], "predicted": CHANCE})
    line, fit = regression.calibration_line(rows), stats.linregress(CHANCE, TIED["time"])
    assert line["slope"].with_interval[1:] == pytest.approx(stats.t.interval(0.95, 58, fit.slope, fit.stderr))
    paired = stats.ttest_rel(TIED["time"], CHANCE).confidence_interval()
    assert line["intercept"].with_interval[1:] == pytest.approx(tuple(paired))


def test_overlaps_equal_fishers_exact_test_among_the_measured_genes():
    genes = [f"g{number}" for number in range(200)]
    sets = {"some": [*genes[5:35], "unmeasured"], "none": genes[100:120], "most": genes[:8], "absent": ["other"]}
    table = gene_sets.overlap_table(genes[:10], genes, sets)
    assert table[["gene_set", "size", "overlap"]].to_numpy().tolist() == [
        ["most", 8, 8],
        ["some", 30, 5],
        ["none", 20, 0],
    ]
    for row in table.itertuples():
        cells = [[row.overlap, 10 - row.overlap], [row.size - row.overlap, 190 - row.size + row.overlap]]
        assert row.p_value == pytest.approx(stats.fisher_exact(cells, "greater").pvalue)
    assert table["fdr"].tolist() == pytest.approx(table["p_value"] * [3, 1.5, 1])
    assert table["genes"][1] == "g5, g6, g7, g8, g9"
    assert gene_sets.name_mismatch(genes, sets) is None
    probes = [f"{number}_at" for number in range(200)]
    assert "--feature-map" in gene_sets.name_mismatch(probes, sets)
    assert gene_sets.overlap_table(probes[:10], probes, sets).empty


@pytest.mark.parametrize("members", [("TP53", "EGFR"), ("7157", "1956"), ("TP53|7157", "EGFR|1956")])
def test_gene_sets_match_either_half_of_a_tcga_name(members):
    measured = ["TP53|7157", "?|10357", "?|10431", "EGFR|1956"]
    table, _ = gene_sets.GeneSets("sets.gmt", {"set": members}, 1).overlaps(measured, measured, harness.Progress())
    assert table[["size", "genes", "p_value"]].values.tolist() == [[2, members[0], pytest.approx(0.5)]]


def test_the_borda_count_weighs_each_ranker_alike():
    rows = [("x", "a", 1), ("x", "b", 2), ("x", "c", 3), ("x", "d", 4)] * 3 + [
        ("y", "d", 1),
        ("z", "d", 1),
        ("z", "b", 2),
    ]
    assert gene_sets.borda_order(pd.DataFrame(rows, columns=["ranker", "feature", "rank"]), "rank") == [*"dbac"]
