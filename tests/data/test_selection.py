"""Which samples, covariates and genes a task gets, and what `inspect` suggests."""

import shlex
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import harness
from harness.errors import InputError

CASES = Path(__file__).parent / "cases"
RNG = np.random.default_rng(0)
IDS = [f"S{number:02}" for number in range(40)]
GENES = pd.DataFrame(RNG.normal(7, 1, (40, 60)), IDS).add_prefix("g")
DAYS = RNG.permutation(40) * 70 + 9
CLINICAL = pd.DataFrame({"days": DAYS, "dead": [1, 0] * 20, "age": range(40, 80), "site": [1, 2, 3, 4] * 10}, IDS)
SURVIVAL = {"time": ("days",), "event": "dead"}


@pytest.mark.parametrize("flags", [SURVIVAL, SURVIVAL | {"horizon": 900.0}, {"target": "days"}])
def test_copies_of_the_time_go_and_mutations_stay(flags, load):
    copies = {"u": (DAYS / 365.25).round(1), "v": -np.log(DAYS)}
    mutations = {"KRAS": RNG.integers(2, size=40), "TP53_mutation_status": RNG.integers(2, size=40)}
    task = load(GENES.assign(**copies, **mutations).join(CLINICAL), **flags)
    assert task.features == (*GENES, *mutations)


@pytest.mark.parametrize(
    ("keep", "count"),
    [(["age>=60"], 20), (["age > 60", "age<70"], 9), (["site!=1,2", "age<=49"], 4), ({"age": "<50", "site": 1}, 3)],
)
def test_keep_compares(keep, count):
    assert len(harness.inspect(data=GENES, clinical=CLINICAL, keep=keep).expression) == count


def test_keep_takes_a_label_with_a_sign_as_it_is():
    clinical = CLINICAL.assign(band=[">60", "<=60"] * 20)
    assert len(harness.inspect(data=GENES, clinical=clinical, keep="band=>60").expression) == 20
    with pytest.raises(InputError, match="no number"):
        harness.inspect(data=GENES, clinical=clinical, keep="age>old")


def test_covariates_by_glob_and_as_categories(load):
    clinical = CLINICAL.assign(patient_id=IDS, blank=None, leak=DAYS)
    task = load(GENES, clinical, **SURVIVAL, covariates=("*",), categorical=("si*",), exclude=("leak",))
    assert (task.covariates.iloc[0].to_dict(), len(task.features)) == ({"age": 40, "site": "1"}, 60)
    with pytest.raises(InputError, match=r"No clinical column matches 'g\*'"):
        load(GENES, clinical, **SURVIVAL, covariates=("g*",))
    with pytest.raises(InputError, match="--covariate too"):
        load(GENES, clinical, **SURVIVAL, categorical=("site",))


def test_text_predictors_come_with_one_flag(load):
    data = CASES / "discrete_features/data.tsv"
    assert "--covariate 'CN*'" in " ".join(load(data).notices)
    for glob in ("CN*", "*"):
        task = load(data, covariates=(glob,))
        assert (len(task.features), task.covariates.shape) == (18, (36, 12))


def test_cohorts_match_across_ensembl_versions(load):
    folder = CASES / "ensembl_versions"
    task = load((), folder / "c.tsv", cohort={name: folder / f"{name}.tsv" for name in "ab"}, target="y")
    assert task.expression.shape == (30, 60)
    assert task.expression[task.features.index("ENSG90000000000"), task.samples.index("V01")] == 9.189
    names = pd.DataFrame({"id": ["ENSG90000000000.1", "ENSG90000000001"], "symbol": ["A", "B"]})
    task = load(folder / "b.tsv", folder / "c.tsv", target="y", feature_map=names)
    assert (task.features, task.expression[0, 0]) == (("A", "B"), 9.189)
    assert "2 Ensembl ids matched without the version" in " ".join(task.notices)


@pytest.mark.parametrize(
    ("case", "gene"), [("repeated_names_by_position", "900000_at"), ("gct_row_numbers", "ENSG90000000000.1")]
)
def test_genes_are_named_by_the_unique_id_that_the_file_has(case, gene, load):
    cohorts = {name: CASES / case / f"{name}.*" for name in ("train", "new")}
    task = load((), CASES / case / "c.*", cohort=cohorts, target="y")
    assert task.expression.shape == (30, 60)
    assert task.expression[task.features.index(gene), task.samples.index("V01")] == 9.189


def test_cohorts_are_never_paired_by_order(load):
    def stacked(names):
        genes = (GENES + np.arange(60)).T
        cohorts = {"a": genes.iloc[:, :20].set_axis(names), "b": genes.iloc[::-1, 20:].set_axis(names[::-1])}
        return load((), CLINICAL, cohort=cohorts, **SURVIVAL)

    assert len(stacked(["x", *GENES.columns[1:-1], "x"]).features) == 58
    with pytest.raises(InputError, match="never paired by their order"):
        stacked([f"n{at // 2}" for at in range(60)])


def test_python_callers_give_anndata_and_series():
    dead = CLINICAL.dead.rename(None)
    obs, var = CLINICAL[["age"]], pd.DataFrame(index=GENES.columns)
    annotated = SimpleNamespace(X=sparse.csr_matrix(GENES), obs=obs, var=var, layers={}, raw=None)
    numbered = GENES.reset_index(names="sample")
    for data, target in ((annotated, dead[::-1]), (GENES, dead), (numbered, dead.reset_index(drop=True))):
        task = harness.inspect(data=data, target=target).task
        assert (task.expression.tolist(), task.outcome.codes.tolist()) == (GENES.T.to_numpy().tolist(), [1, 0] * 20)
    assert harness.inspect(data=annotated, target=obs.age > 49).task.outcome.codes.sum() == 30
    for options in ({"data": GENES.to_numpy()}, {"data": dead}, {"data": GENES, "target": [1, 0] * 20}):
        with pytest.raises(InputError, match="should be"):
            harness.inspect(**options)
    with pytest.raises(InputError, match="row numbers"):
        harness.inspect(data=numbered[::-1], target=dead.reset_index(drop=True))


def test_inspect_shows_the_layout_and_suggests_outcomes(monkeypatch):
    monkeypatch.chdir(CASES.parent / "inputs/clean")
    found = harness.inspect(data="expression.tsv", clinical="clinical.tsv", keep="age>=20")
    start = "harness run --data expression.tsv --clinical clinical.tsv"
    assert [shlex.split(command.removeprefix(start))[:-2] for command in found.suggestions[:2]] == [
        ["--time", "os_time", "--event", "os_event"],
        ["--target", "status"],
    ]
    assert found.suggestions[0].endswith("--keep 'age>=20'")
    text = " ".join(" ".join(found.lines()).split())
    assert "--separator tab --header-row 1 --genes-in columns --id-column sample --value-columns 12 (GXA1" in text
