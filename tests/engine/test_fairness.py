"""Results equal a direct use of the library, and nothing about a test row reaches training."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tests.support import make_data, requests


def sides(table):
    return (table["sample"][table["role"] == role].tolist() for role in ("train", "test"))


def test_refitting_on_the_listed_rows_gives_the_listed_probabilities(run):
    expression, clinical = make_data()
    expression.iloc[::7, 1], clinical.iloc[::9, 1], clinical.iloc[::11, 2] = np.nan, np.nan, np.nan
    algorithms = ["sklearn/logistic_regression", "sklearn/random_forest"]
    results = run(
        (expression, clinical), algorithms=algorithms, covariates=["age", "site"], scale="standard", iterations=3
    )
    table = expression.join(clinical)
    seeds = results.table("timings").set_index(["algorithm", "split"])["seed"]
    aurocs = results.metrics.query("metric == 'auroc'").set_index(["algorithm", "split"])["value"]
    for split, rows in results.table("splits").groupby("split"):
        train, test = sides(rows)
        forest = RandomForestClassifier(random_state=int(seeds[algorithms[1], split]))
        for name, learner in zip(algorithms, (LogisticRegression(), forest), strict=True):
            one_hot = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(sparse_output=False))
            columns = make_column_transformer(
                (SimpleImputer(strategy="median"), [*expression, "age"]), (one_hot, ["site"])
            )
            model = make_pipeline(columns, StandardScaler(), learner).fit(table.loc[train], table["Class"][train])
            ours = results.predictions().query(f"algorithm == '{name}' and split == {split}")
            assert ours["sample"].tolist() == test
            assert ours[["prob_a", "prob_b"]].to_numpy() == pytest.approx(
                model.predict_proba(table.loc[test]), abs=1e-6
            )
            assert aurocs[name, split] == pytest.approx(roc_auc_score(ours["truth"] == "a", ours["prob_a"]))


def test_an_interval_adds_a_jackknife_to_the_variance_between_splits(run):
    results = run(algorithms="debug/centroid", iterations=12, group="none")
    rows = results.predictions().query("algorithm == 'debug/centroid'")
    errors = (rows["prob_a"] - (rows["truth"] == "a")) ** 2
    scores = errors.groupby(rows["split"]).mean()
    without = [errors[rows["sample"] != one].groupby(rows["split"]).mean().mean() for one in make_data()[0].index]
    tested, trained = np.var(without) * 60, scores.var() * 20 / 40
    freedom = (tested + trained) ** 2 / (tested**2 / 59 + trained**2 / 11)
    margin = stats.t.ppf(0.975, freedom) * np.sqrt(tested + trained)
    [row] = results.summary.query("algorithm == 'debug/centroid' and metric == 'brier'").itertuples()
    assert [row.mean, row.ci_low, row.ci_high] == pytest.approx(scores.mean() + np.array([0, -margin, margin]))


def test_inner_scores_and_choices_equal_grid_search(run):
    expression, clinical = data = make_data(samples=72, genes=40, signal=0.7)
    costs, counts = [0.01, 1.0, 100.0], [2, 5, 20]
    results = run(
        data,
        algorithms="sklearn/logistic_regression",
        param={"sklearn/logistic_regression": {"C": costs}},
        rankers="sklearn/anova",
        num_features=counts,
        scale="standard",
        metric="log_loss",
        iterations=2,
        inner_folds=3,
    )
    pipeline = Pipeline(
        [("rank", SelectKBest(f_classif)), ("scale", StandardScaler()), ("learn", LogisticRegression())]
    )
    grid = [{"rank__k": [count], "learn__C": costs} for count in counts]
    for split, rows in results.table("splits").groupby("split"):
        train, test = sides(rows)
        inner = results.table("inner_splits").query(f"split == {split}").groupby("inner_split")
        cv = [[pd.Index(train).get_indexer(side) for side in sides(fold)] for _, fold in inner]
        search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=cv)
        search.fit(expression.loc[train], clinical["Class"][train])
        tuning = results.table("tuning").query(f"split == {split}")
        assert tuning["inner_score"].tolist() == pytest.approx(-search.cv_results_["mean_test_score"], abs=1e-6)
        [chosen] = tuning[tuning["chosen"]].itertuples()
        assert search.best_params_ == {"rank__k": chosen.num_features, "learn__C": json.loads(chosen.parameters)["C"]}
        ours = results.predictions().query(f"split == {split} and ranker != ''")[["prob_a", "prob_b"]]
        assert ours.to_numpy() == pytest.approx(search.predict_proba(expression.loc[test]), abs=1e-6)


def test_noise_scores_at_chance_unless_it_is_ranked_before_splitting(run):
    options = {
        "algorithms": "sklearn/logistic_regression",
        "param": "sklearn/logistic_regression:C=0.1,10",
        "iterations": 4,
        "inner_iterations": 2,
    }
    honest, leaky = [], []
    for seed in range(6):
        expression, clinical = make_data(samples=60, genes=5000, signal=0, seed=seed)
        ranked = run(
            (expression, clinical), f"honest{seed}", rankers="sklearn/anova", num_features=[10, 100], **options
        )
        honest.append(ranked.leaderboard().query("ranker != ''")["mean"].item())
        if seed < 2:
            chosen = SelectKBest(f_classif, k=100).fit(expression, clinical["Class"]).get_support()
            leaky.append(run((expression.loc[:, chosen], clinical), f"leaky{seed}", **options).leaderboard()["mean"][0])
    assert np.mean(honest) == pytest.approx(0.5, abs=0.08)
    assert min(leaky) > 0.9


@pytest.mark.parametrize("scale", ["standard", "rank"])
def test_a_test_sample_affects_no_other_prediction(run, scale):
    expression, clinical = make_data()
    expression.iloc[::5, 0] = np.nan
    options = {"algorithms": "debug/centroid", "tune": True, "rankers": "debug/difference", "num_features": [2, 5]}
    options |= {"covariates": ["age", "site"], "scale": scale, "iterations": 1}
    before = run((expression, clinical), "before", **options)
    _, (changed, *others) = sides(before.table("splits"))
    expression.loc[changed] *= -1000
    clinical.loc[changed, ["age", "site"]] = [1e6, "elsewhere"]
    after = run((expression, clinical), "after", **options)
    old, new = (results.predictions().query("ranker != ''").set_index("sample") for results in (before, after))
    pd.testing.assert_frame_equal(old.loc[others], new.loc[others], check_exact=True)
    pd.testing.assert_frame_equal(before.table("tuning"), after.table("tuning"), check_exact=True)
    assert old.loc[changed, "prob_a"] != new.loc[changed, "prob_a"]


def test_workers_get_training_rows_only_and_no_group_is_on_both_sides(run, tmp_path):
    expression, clinical = make_data()
    expression["g0"] = np.arange(60.0)  # so that the spy sees which rows it got
    spy = {"spy": str(tmp_path / "spy")}
    results = run(
        (expression, clinical),
        algorithms="debug/centroid",
        rankers="debug/difference",
        num_features=[2, 5],
        param={"debug/centroid": spy},
        ranker_param={"debug/difference": spy},
        group="patient",
        iterations=1,
    )
    folds = [results.table("splits"), *(fold for _, fold in results.table("inner_splits").groupby("inner_split"))]
    training_sets = set()
    for train, test in map(sides, folds):
        assert not set(clinical["patient"][train]) & set(clinical["patient"][test])
        training_sets.add(tuple(train))
    seen = set()
    for request in requests(tmp_path / "spy"):
        samples = expression.index[np.array(request["first_feature"], dtype=int)]
        assert request["outcome"] == (clinical["Class"][samples] == "b").astype(int).tolist()
        seen.add(tuple(samples))
    assert seen == training_sets
    assert len(seen) == 6


def test_leaving_a_cohort_out_keeps_shared_patients_out_of_training(run):
    _, clinical = data = make_data(samples=120)
    results = run(data, algorithms="debug/centroid", test_by="site", group="patient")
    tested = []
    for _, rows in results.table("splits").groupby("split"):
        train, test = sides(rows)
        tested += clinical["site"][test].unique().tolist()
        assert not set(clinical["patient"][train]) & set(clinical["patient"][test])
    assert tested == ["east", "north", "south"]
