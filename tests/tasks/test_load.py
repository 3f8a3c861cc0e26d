"""The task flags, cohorts to predict, and warnings."""

import numpy as np
import pandas as pd
import pytest

from harness.errors import InputError
from harness.options import TaskSpec
from harness.tasks.load import load_cohort
from harness.tasks.quality import quality_warnings

IDS = [f"S{number:02}" for number in range(40)]
RNG = np.random.default_rng(0)
GENES = pd.DataFrame(RNG.uniform(0, 9, (40, 60)), IDS, [f"g{number:02}" for number in range(60)])
CLINICAL = pd.DataFrame(
    {
        "y": ["a"] * 24 + ["b"] * 16,
        "kind": ["u"] * 20 + ["v"] * 16 + ["w"] * 3 + ["z"],
        "age": RNG.permutation(40) + 30,
        "site": ["north", "south"] * 20,
        "days": np.arange(40) * 10,
        "dead": [1, 0] * 20,
    },
    IDS,
)
SURVIVAL = {"time": ("days",), "event": "dead"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({}, "no outcome.*\n.*'kind'"),
        ({"target": "knid"}, "no column 'knid'.*\nDid you mean 'kind'.*'site'"),
        ({"target": "kind"}, "'z' .* has 1 sample.*\n.*--min-class-size"),
        ({"target": "age", "outcome": "class"}, "not of ids"),
        ({"target": "y", "keep": {"y": ("a",)}}, "two classes or more"),
        ({"target": "y", "keep": {"site": ("nroth",)}}, "Did you mean 'north'"),
        ({"target": "y", "keep": {"kind": ("z",), "y": ("a",)}}, "No sample is left"),
        ({"target": "y", "covariates": ("Y",)}, "is the outcome"),
        ({"target": "y", "group": "y"}, "is the outcome"),
        ({"target": "y", "positive": "c"}, "No sample has 'c'"),
        ({"target": "kind", "min_class_size": 2, "positive": "u"}, "for two classes"),
        ({"target": "y", "test_by": "site", "keep": {"site": ("north",)}}, "two or more"),
        ({"target": "y", "horizon": 5}, "needs survival"),
        ({"target": "y", **SURVIVAL}, "classes or survival"),
        ({"time": ("days",)}, "both --time and --event"),
        (SURVIVAL | {"covariates": ("days",)}, "is the outcome"),
        (SURVIVAL | {"keep": {"dead": ("0",)}}, "0 events in 20 samples"),
        (SURVIVAL | {"horizon": 1000.0}, "another --horizon"),
        (SURVIVAL | {"event_value": ("2",)}, "No sample has '2'"),
        ({"time": ("site",), "event": "dead"}, "'S00' has 'north'"),
    ],
)
def test_bad_flags_are_refused(flags, message, load):
    with pytest.raises(InputError, match=message):
        load(GENES, CLINICAL, **flags)


def test_the_order_of_samples_decides_nothing(load):
    flags = {"target": "y", "covariates": ("age", "site"), "group": "kind", "test_by": "site"}
    task = load(GENES, CLINICAL, **flags)
    other = load(GENES.sample(frac=1, random_state=1).T, CLINICAL.sample(frac=1, random_state=2), **flags)
    assert (task.samples, task.features, task.notices) == (other.samples, other.features, other.notices)
    assert task.covariates.equals(other.covariates)
    for field in ("expression", "groups", "cohorts"):
        assert getattr(task, field).tolist() == getattr(other, field).tolist()


def test_every_sample_is_in_the_task_or_accounted_for(load):
    clinical = CLINICAL[1:].assign(batch=[None, *range(38)])
    task = load(GENES, clinical, target="kind", min_class_size=3, group="batch", keep={"y": ("a", "b")})
    assert [left.names for left in task.left_out] == [("S00",), ("S01",), ("S39",)]
    assert task.samples == tuple(IDS[2:39])
    assert sum("1 sample was left out" in notice for notice in task.notices) == 3


@pytest.mark.parametrize(
    ("labels", "flag", "positive"),
    [
        *[("ab", None, "b"), ("ab", "a", "a"), ("10", None, "1"), ("+-", None, "+"), ("tn", None, "t")],
        *[(pair, None, pair[0]) for pair in (("TRUE", "FALSE"), ("Tumor", "Normal"), ("MUT", "WT"), ("ER+", "ER-"))],
        *[(("AML", label), None, "AML") for label in ("healthy_donor", "HealthyControl", "non-AML", "Wild type")],
        (("other", "triple negative"), None, "triple negative"),
    ],
)
def test_the_positive_class(labels, flag, positive, load):
    task = load(GENES, CLINICAL.assign(y=[labels[0]] * 24 + [labels[1]] * 16), target="y", positive=flag)
    assert task.outcome.labels[task.outcome.positive] == positive
    assert f"The positive class is {positive!r}" in task.notices[-1]


def test_spellings_of_a_label_merge_but_genotypes_do_not(load):
    labels = ["Tumor"] * 30 + ["tumor ", "TUMOR", "AA", "AA", "Aa", "Aa", "-", "unknown", "N/A", "[Not Available]"]
    task = load(GENES, CLINICAL.assign(y=labels), target="y")
    assert (task.outcome.labels, len(task.samples)) == (("AA", "Aa", "Tumor"), 36)


def test_covariates_are_numbers_or_categories(load):
    clinical = CLINICAL.assign(grade=["1", "2", "2b", None] * 10, capped=[">89", *range(39)])
    task = load((), clinical, target="y", covariates=("age", "grade", "dead"), categorical=("dead",))
    assert task.expression.shape == (0, 40)
    assert task.covariates.iloc[3].tolist() == [CLINICAL.age.iloc[3], None, "0"]
    with pytest.raises(InputError, match="'S00' has '>89'"):
        load(GENES, clinical, target="y", covariates=("capped",))


def test_the_horizon_makes_classes(load):
    task = load(GENES, CLINICAL, **SURVIVAL, horizon=100.0)
    assert task.left_out[0].names == ("S01", "S03", "S05", "S07", "S09")
    assert (task.outcome.labels, task.outcome.positive) == (("event", "event_free"), 0)
    assert task.outcome.codes.tolist() == [0] * 6 + [1] * 29
    assert load(GENES, CLINICAL, **SURVIVAL, horizon=90.0).left_out[0].names == ("S01", "S03", "S05", "S07")


def test_survival_that_would_be_misread_is_refused(load):
    with pytest.raises(InputError, match="--event-value"):
        load(GENES, CLINICAL.assign(censored=CLINICAL.dead), time=("days",), event="censored")
    with pytest.raises(InputError, match="--time twice"):
        load(GENES, CLINICAL.assign(days=CLINICAL.days.where(CLINICAL.dead == 1)), **SURVIVAL)
    assert load(GENES, CLINICAL, **SURVIVAL).outcome.time[0] == 0


@pytest.mark.parametrize("turned", [False, True])
def test_clinical_columns_in_one_table_never_become_genes(turned, write, load):
    table = GENES.join(CLINICAL).assign(**{"t.tdm": RNG.random(40), "q": RNG.integers(9, size=40)})
    table.insert(0, "silent", 0)
    table.insert(1, "k", RNG.integers(9, size=40))
    table.insert(len(table.columns) - 3, "psa", RNG.random(40))
    table["recoded"] = np.where(table.y == "a", 0.5, 1.5)
    task = load(write("d.csv", (table.T if turned else table).to_csv()), target="y", covariates=("q",))
    assert task.features == ("silent", *GENES.columns)
    assert all(repr(name) in " ".join(task.notices) for name in (*CLINICAL, "t.tdm", "k", "psa", "recoded"))


def test_genes_of_whole_numbers_stay_genes_beside_the_outcome(load):
    rounded = (GENES * 300).assign(ACTB=RNG.integers(20_000, 90_000, 40))
    counts = GENES.join(GENES.iloc[:, :25].round().add_prefix("rare_"))
    for genes in (rounded, counts, GENES.round()):
        assert set(load(genes.join(CLINICAL.y), target="y").features) == set(genes)


def test_log2(load):
    assert load(GENES, CLINICAL, target="y", log2=True).expression.tolist() == np.log2(GENES.T.to_numpy() + 1).tolist()
    with pytest.raises(InputError, match="-8 for 'g07' in sample 'S00'"):
        load(GENES.assign(g07=-8.0), CLINICAL, target="y", log2=True)


@pytest.mark.parametrize("header", ["probe\tgene\n", ""])
def test_the_feature_map_averages_repeats(header, write, load):
    genes = GENES.copy()
    genes.loc["S00", "g00"] = np.nan
    mapping = write("map.tsv", header + "g00\tB\ng01\tB\ng02\tA\ng03\t---\nother\tC\n")
    task = load(genes, CLINICAL, target="y", feature_map=mapping)
    assert (task.features, len(task.left_out[0].names)) == (("A", "B"), 57)
    np.testing.assert_allclose(task.expression, [genes.g02, genes[["g00", "g01"]].mean(axis=1)])


def test_cohorts_are_stacked_on_their_shared_genes(load):
    cohorts = {"odd": GENES.iloc[1::2, :50].T, "even": GENES.iloc[::2, :9:-1]}
    task = load((), (CLINICAL[:15], CLINICAL[15:]), cohort=cohorts, target="y", test_by="cohort")
    assert task.expression.tolist() == GENES.iloc[:, 10:50].T.to_numpy().tolist()
    assert (task.cohorts.tolist(), len(task.left_out[0].names)) == (["even", "odd"] * 20, 20)
    with pytest.raises(InputError, match="more than one cohort: 'S20'"):
        load((), CLINICAL, cohort={"a": GENES[:21], "b": GENES[20:]}, target="y")


def test_a_cohort_keeps_samples_without_an_outcome():
    cohort = load_cohort(TaskSpec(data=(GENES,), clinical=(CLINICAL[3:6],), target="y", covariates=("age",)))
    assert (cohort.samples, cohort.scored.tolist(), cohort.outcome.labels) == (tuple(IDS), [3, 4, 5], ("a",))
    assert cohort.covariates.age.notna().sum() == 3
    cohort = load_cohort(TaskSpec(data=(GENES,), clinical=(CLINICAL,), **SURVIVAL, horizon=100.0))
    assert (len(cohort.samples), len(cohort.scored), len(cohort.outcome.codes)) == (40, 35, 35)


@pytest.mark.parametrize("count", [1, 40])
def test_a_cohort_needs_no_outcome_but_its_covariates(count, write):
    data = (write("e.csv", GENES[:count].T.to_csv()),)
    cohort = load_cohort(TaskSpec(data=data, **SURVIVAL))
    assert (cohort.outcome, cohort.expression.shape) == (None, (60, count))
    assert "cannot be scored" in cohort.notices[-1]
    with pytest.raises(InputError, match="no column 'age'"):
        load_cohort(TaskSpec(data=data, target="y", covariates=("age",)))


@pytest.mark.parametrize(
    ("genes", "flags", "warning"),
    [
        (GENES, {"target": "y", "covariates": ("days",)}, "'days' all but gives"),
        (GENES, SURVIVAL | {"covariates": ("site",)}, "'site' all but gives"),
        (GENES, SURVIVAL | {"covariates": ("weeks",)}, "'weeks' all but gives"),
        (GENES, {"target": "y", "covariates": ("dose",)}, "'dose' all but gives"),
    ],
)
def test_what_would_spoil_a_result_is_pointed_out(genes, flags, warning, load):
    extra = {"weeks": CLINICAL.days / 7, "dose": CLINICAL.age.where(CLINICAL.y == "a")}
    (given,) = quality_warnings(load(genes, CLINICAL.assign(**extra), **flags))
    assert warning in given


def test_replicates_that_are_grouped_spoil_nothing(load):
    genes, clinical = GENES.iloc[np.arange(40) // 2].set_axis(IDS), CLINICAL.assign(patient=np.arange(40) // 2)
    assert quality_warnings(load(genes, clinical, target="y", group="patient", covariates=("age", "site"))) == []


@pytest.mark.parametrize(
    ("text", "samples"),
    [
        (",TP53,ENSG1.2\na,1,2\nb,3,4\nc,5,6\n", ("a", "b", "c")),
        ("TP53,ENSG1\n1,2\n3,4\n5,6\n", ("row1", "row2", "row3")),
        (",a,b,c\nTP53,1,3,5\nENSG1,2,4,6\n", ("a", "b", "c")),
        ("probe,symbol,a,b,c\np1,TP53,1,3,5\np2,ENSG1,2,4,6\n", ("a", "b", "c")),
    ],
)
def test_a_models_genes_show_the_layout_of_a_small_panel(text, samples, write):
    cohort = load_cohort(TaskSpec(data=(write("new.csv", text),), target="y"), ["ENSG1.1", "MYC", "TP53"])
    assert (cohort.samples, cohort.features[0]) == (samples, "TP53")
    assert cohort.expression.tolist() == [[1, 3, 5], [2, 4, 6]]
