"""From a run to a model that can be read, thresholded and applied by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, softmax

import harness
from harness.outcomes.classes.threshold import threshold_for
from tests.support import command, flags, make_data, save_data

SURVIVAL = {"time": "time", "event": "event"}
PLANTED = {"g0", "g1", "g2"}


@pytest.fixture
def train(tmp_path, debug_plugin):
    def call(data=None, **options):
        given = dict(zip(("data", "clinical"), data or make_data(), strict=True))
        return harness.train(**given, **options, runtime="local", plugin=debug_plugin, output_dir=tmp_path / "model")

    return call


def predictions(model, data):
    return model.predict(data[0], clinical=data[1], runtime="local").predictions


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        (None, {"positive": "a", "covariates": ["age", "site"]}),
        (None, {"target": "site", "rankers": "debug/difference", "num_features": 5}),
        (None, {"target": "dose", "scale": "minmax"}),
        ("native/blend", {**SURVIVAL, "covariates": "age"}),
        ("native/ridge_cox", {**SURVIVAL, "scale": "robust"}),
        ("sklearn/logistic_regression", {"positive": "b", "scale": "standard"}),
        ("mlr/glmnet", {"positive": "a", "scale": "standard"}),
        pytest.param("mlr/coxph", {**SURVIVAL, "scale": "standard"}, marks=pytest.mark.slow),
    ],
)
def test_arithmetic_on_the_coefficients_gives_the_predictions(train, algorithm, options):
    (expression, clinical), new = make_data(genes=8), make_data(genes=8, seed=1)
    clinical["dose"], clinical["site"] = 3 * expression["g0"], pd.qcut(expression["g1"], 3, ["east", "north", "south"])
    model = train((expression, clinical.astype({"site": str})), algorithms=algorithm, **options)
    table, predicted = model.table("coefficients").set_index("feature"), predictions(model, new)
    values = new[0].join([new[1]["age"], pd.get_dummies(new[1][["site"]], prefix_sep="=")]).assign(**{"(intercept)": 1})
    sums = values[table.index].to_numpy(float) @ table.filter(like="coefficient").to_numpy()
    if "risk" in predicted:
        assert table["hazard_ratio"][1:].tolist() == pytest.approx(np.exp(table["coefficient"][1:]).tolist())
        by_hand, given = sums, predicted[["risk"]]
    elif "positive" in options:
        by_hand, given = expit(sums), predicted[[f"prob_{options['positive']}"]]
    elif sums.shape[1] > 1:
        by_hand, given = softmax(sums, axis=1), predicted.filter(like="prob_")
    else:
        by_hand, given = sums, predicted[["predicted"]]
    np.testing.assert_allclose(by_hand, given, atol=1e-6)


@pytest.mark.parametrize(
    "algorithm",
    ["native/blend", "sklearn/knn", "mlr/ranger", "weka/SMO", pytest.param("keras/snn", marks=pytest.mark.slow)],
)
def test_planted_genes_lead_the_importances_with_their_direction(train, algorithm):
    expression, clinical = make_data(samples=120, genes=15, signal=1.8)
    expression["g1"] *= -1
    top = train((expression, clinical), algorithms=algorithm, positive="b").table("importance").head(3)
    assert dict(zip(top["feature"], top["direction"], strict=True)) == {"g0": "up", "g1": "down", "g2": "up"}


@pytest.mark.parametrize(("patients", "rate"), [(15, 0.9), (40, 0.9), (40, 0.7)])
def test_a_threshold_gives_the_rate_asked_for_on_new_patients(patients, rate):
    draws = np.random.RandomState(0).uniform(size=(2000, patients))
    assert np.mean([1 - threshold_for(own, patients, rate, True) for own in draws]) == pytest.approx(rate, abs=0.01)
    assert np.mean([threshold_for(own, patients, rate, False) for own in draws]) == pytest.approx(rate, abs=0.01)


def test_the_winner_of_a_run_is_trained_by_the_printed_command_and_keeps_its_threshold(tmp_path, debug_plugin):
    files = save_data(tmp_path, *make_data(samples=90))
    options = {
        "ranker": "debug/difference",
        "num_features": "3,6",
        "sensitivity": 0.9,
        "positive": "b",
        "iterations": 6,
    }
    machine = ["--runtime", "local", "--plugin", debug_plugin, "-a", "debug/centroid", "-a", "debug/constant"]
    ran = command("run", *flags(files | options), *machine, "--no-report", "-o", "my run", cwd=tmp_path)
    assert ran.stdout.splitlines()[-1].endswith("harness train 'my run' -o model"), ran.stderr
    results = harness.Results(tmp_path / "my run")
    reached = results.table("thresholds").query("algorithm == 'debug/centroid'")["sensitivity"].mean()
    assert 0.8 < reached < 0.98
    assert results.leaderboard(metric="recall").set_index("algorithm")["mean"]["debug/centroid"] == pytest.approx(
        reached
    )

    trained = command("train", "my run", "-o", "model", "--runtime", "local", cwd=tmp_path)
    assert "Trained debug/centroid" in trained.stdout, trained.stderr
    new = make_data(samples=600, seed=1)
    called = harness.predict(tmp_path / "model", data=new[0], clinical=new[1], runtime="local").predictions
    assert 0.8 < (called.query("truth == 'b'")["predicted"] == "b").mean() < 0.98
    assert set(pd.read_csv(tmp_path / "model" / "features.tsv", sep="\t")["feature"]) >= PLANTED

    other = command("train", "my run", "-a", "debug/constant", "-o", "flat", "--runtime", "local", cwd=tmp_path)
    assert (other.returncode, "ignores its input" in other.stderr) == (1, True)
    assert not (tmp_path / "flat" / "model.json").exists()
    with pytest.raises(harness.InputError, match="no such model"):
        harness.train(results, algorithms="sklearn/svm", output_dir=tmp_path / "none")


def test_risk_groups_part_new_patients_into_about_thirds(train):
    groups = predictions(train(make_data(samples=200), **SURVIVAL), make_data(samples=600, seed=1)).groupby(
        "risk_group"
    )
    assert groups.size().between(130, 270).all()
    assert groups["time"].median().sort_values().index.tolist() == ["high", "middle", "low"]


@pytest.mark.parametrize("way", ["average", "best"])
def test_a_combined_model_is_saved_and_predicts_as_its_members_do(train, way, tmp_path):
    data, new = make_data(samples=90), make_data(seed=1)
    model = train(
        data, algorithms=["debug/centroid", "sklearn/knn", "native/blend"], combine=way, param="debug/*:sharpness=8"
    )
    assert model.record["combined"] == f"combined/{way}"
    assert set(model.table("importance")["feature"][:2]) <= PLANTED
    assert len(model.members) > 1 if way == "average" else model.table("tuning")["chosen"].sum() == 1
    if way == "average":
        weights = [member["weight"] for member in model.record["members"]]
        by_hand = np.dot(weights, [predictions(member, new)["prob_a"] for member in model.members])
        assert predictions(model, new)["prob_a"].tolist() == pytest.approx(by_hand)
        model.predict(new[0], clinical=new[1], runtime="local", align=True, output_dir=tmp_path / "validation")
        methods = (tmp_path / "validation" / "methods.md").read_text()
        assert "It averaged `" in methods and "aligned to those of the training samples" in methods


def test_rank_gives_directions_and_for_a_test_p_values_and_fdr():
    expression, clinical = make_data(signal=2)
    expression["g1"] *= -1
    given = {"data": expression, "clinical": clinical, "positive": "b", "runtime": "local"}
    table = harness.rank(**given, rankers="sklearn/anova", num_features=3).set_index("feature")
    p_values = stats.f_oneway(*(rows for _, rows in expression.groupby(clinical["Class"]))).pvalue
    assert table["direction"].to_dict() == {"g0": "up", "g1": "down", "g2": "up"}
    assert table["p_value"].sort_index().tolist() == pytest.approx(p_values[:3])
    assert table["fdr"].sort_index().tolist() == pytest.approx(stats.false_discovery_control(p_values)[:3])


def test_gene_sets_come_from_the_best_models_importances_or_from_rank(tmp_path, debug_plugin):
    files, sets = save_data(tmp_path, *make_data(genes=200, signal=2)), tmp_path / "sets.gmt"
    sets.write_text("planted\t\tg0\tg1\tg2\tg50\nother\t\tg60\tg61\tabsent\n")
    options = {**files, "gene_sets": sets, "top_genes": 3, "runtime": "local"}
    run = harness.run(**options, algorithms="native/blend", iterations=2, output_dir=tmp_path / "run")
    ranked = harness.rank(**options, rankers="debug/difference", plugin=debug_plugin, output_dir=tmp_path / "ranks")
    for table in (run.table("gene_sets"), ranked):
        assert table[["gene_set", "size", "overlap"]].to_numpy().tolist() == [["planted", 4, 3], ["other", 2, 0]]
        assert table["p_value"][0] == pytest.approx(stats.hypergeom.sf(2, 200, 4, 3))
    assert set(run.table("associations")["feature"][:3]) == PLANTED
    assert {"main-importance.svg", "main-gene_sets.svg"} <= {path.name for path in run.folder.glob("figures/*")}
    assert all((tmp_path / "ranks" / name).exists() for name in ("ranking.tsv", "figures/gene_sets.svg"))


def test_a_validation_says_how_far_each_gene_lies_from_training(train, tmp_path):
    model, (expression, clinical) = train(), make_data(seed=1)
    expression["g5"] += 3
    model.predict(expression, clinical=clinical, runtime="local", output_dir=tmp_path / "validation")
    shift, trained_on = pd.read_table(tmp_path / "validation" / "shift.tsv", index_col="feature"), make_data()[0]
    expected = (expression.mean() - trained_on.mean()) / trained_on.std()
    assert shift["shift"].to_dict() == pytest.approx(expected.to_dict())
    assert {"shift.svg", "importance.svg"} <= {path.name for path in tmp_path.glob("validation/figures/*")}


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["native/blend", "sklearn/logistic_regression", "sklearn/random_forest"])
def test_a_saved_threshold_keeps_its_sensitivity_on_new_samples(train, algorithm):
    new, reached = make_data(samples=1000, genes=200, seed=99), []
    for seed in range(25):
        model = train(make_data(samples=80, genes=200, seed=seed), algorithms=algorithm, sensitivity=0.9, positive="b")
        reached.append((predictions(model, new).query("truth == 'b'")["predicted"] == "b").mean())
    print(f"{algorithm}: {np.mean(reached):.3f}")
    assert 0.87 <= np.mean(reached) <= 0.93


@pytest.mark.docker
def test_an_average_of_members_in_different_containers_predicts_as_it_does_locally(tmp_path):
    (genes, clinical), new = make_data(), make_data(seed=1)[0]
    members = {"algorithms": ["native/blend", "mlr/ranger", "weka/SMO"], "combine": "average", "inner_folds": 3}
    model = harness.train(data=genes, clinical=clinical, **members, runtime="docker", output_dir=tmp_path / "model")
    assert len(model.members) > 1
    inside, outside = (model.predict(new, runtime=runtime).predictions["prob_a"] for runtime in ("docker", "local"))
    assert inside.tolist() == pytest.approx(outside.tolist())
    assert inside.std() > 0.1
