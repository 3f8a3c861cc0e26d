"""The sklearn family against direct calls of scikit-learn."""

import shutil

import harness_worker
import numpy as np
import pytest
from scipy.stats import f_oneway, rankdata
from sklearn import ensemble, feature_selection, linear_model
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from harness import resources
from harness.conformance.bench import classes, open_bench
from harness.conformance.kinds import toy
from harness.conformance.kinds.classes import follows_sums
from harness.workers.failure import FitFailure
from harness.workers.manifest import read_manifest

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::sklearn.exceptions.ConvergenceWarning")

SEED = 7


def task(levels=2, features=20):
    random = np.random.RandomState(0)
    codes = np.arange(60) % levels
    values = random.normal(size=(60, features))
    values[:, :3] += codes[:, None] * [1.2, 0.9, 0.6]
    return values[:42], codes[:42], values[42:]


def assert_equal_to(prediction, estimator, train, codes, test):
    estimator.fit(train, codes)
    np.testing.assert_allclose(prediction.probabilities, estimator.predict_proba(test), atol=1e-8)
    np.testing.assert_array_equal(prediction.predicted, estimator.predict(test))


@pytest.mark.parametrize(
    ("name", "setting", "estimator"),
    [
        ("adaboost", {}, ensemble.AdaBoostClassifier(random_state=SEED)),
        (
            "adaboost",
            {"estimator": "logistic_regression"},
            ensemble.AdaBoostClassifier(linear_model.LogisticRegression(), random_state=SEED),
        ),
        ("decision_tree", {}, DecisionTreeClassifier(random_state=SEED)),
        ("extra_trees", {}, ensemble.ExtraTreesClassifier(random_state=SEED)),
        ("gradient_boosting", {}, ensemble.GradientBoostingClassifier(random_state=SEED)),
        ("knn", {}, KNeighborsClassifier()),
        ("lda", {}, LinearDiscriminantAnalysis()),
        ("logistic_regression", {}, linear_model.LogisticRegression(max_iter=1000)),
        (
            "logistic_regression",
            {"solver": "liblinear", "C": 10},
            OneVsRestClassifier(linear_model.LogisticRegression(solver="liblinear", C=10, random_state=SEED)),
        ),
        ("multilayer_perceptron", {}, MLPClassifier(random_state=SEED)),
        ("random_forest", {}, ensemble.RandomForestClassifier(random_state=SEED)),
        ("sgd", {}, linear_model.SGDClassifier("modified_huber", random_state=SEED)),
        ("svm", {"probability": True}, SVC(probability=True, random_state=SEED)),
    ],
)
def test_learner_equals_the_library_on_three_classes(bench, name, setting, estimator):
    train, codes, test = task(levels=3)
    prediction = bench.predict(f"sklearn/{name}", train, classes(codes), test, seed=SEED, setting=setting)
    assert_equal_to(prediction, estimator, train, codes, test)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_svm_follows_the_library_s_decision_values_on_a_small_wide_task(bench, kernel):
    task = toy("class").widened(samples=16, features=500)
    prediction = bench.predict("sklearn/svm", task.train, task.outcome, task.test, setting={"kernel": kernel})
    decisions = SVC(kernel=kernel).fit(task.train, task.outcome.codes).decision_function(task.test)
    np.testing.assert_array_equal(rankdata(prediction.probabilities[:, 1]), rankdata(decisions))
    assert task.truth.score("accuracy", prediction) > 0.8


def test_a_linear_svm_on_a_few_raw_counts_stops_and_says_so(bench):
    counts = np.random.RandomState(0).negative_binomial(5, 1e-4, size=(80, 10)).astype(float)
    [algorithm] = bench.registry.matching("sklearn/svm")
    with open_bench(bench.registry.runtime("local"), [algorithm]) as worker:
        worker.predict(algorithm, counts, classes(np.arange(80) % 2), counts, setting={"kernel": "linear", "C": 100})
        assert any("--scale standard" in text for text in worker.usage.warnings)


def test_every_fit_that_stops_short_warns_and_no_other(bench):
    train, codes, _ = task()
    [algorithm] = bench.registry.matching("sklearn/logistic_regression")
    with open_bench(bench.registry.runtime("local"), [algorithm]) as worker:
        for max_iter, count in ((1, 1), (1, 1), (1000, 0)):
            worker.predict(algorithm, train, classes(codes), train, setting={"max_iter": max_iter})
            assert ["converged" in text for text in worker.usage.warnings] == [True] * count


@pytest.mark.parametrize(
    ("name", "levels", "setting", "has_coefficients"),
    [
        ("logistic_regression", 2, {}, True),
        ("logistic_regression", 3, {}, True),
        ("lda", 3, {}, True),
        ("sgd", 2, {"alpha": 1}, False),
        ("svm", 2, {"kernel": "linear"}, False),
    ],
)
def test_coefficients_are_offered_only_where_they_give_the_probabilities(
    bench, name, levels, setting, has_coefficients
):
    train, codes, test = task(levels)
    model = bench.save(f"sklearn/{name}", train, classes(codes), setting=setting)
    explanation = model.explain()
    if has_coefficients:
        assert follows_sums(model.predict(test), test @ explanation.coefficients + explanation.intercepts)
    else:
        assert explanation.coefficients is None
        assert explanation.importance.argmax() < 3


@pytest.mark.parametrize("name", ["adaboost", "lda"])
def test_constant_features_give_the_class_frequencies(bench, name):
    prediction = bench.predict(f"sklearn/{name}", np.ones((10, 2)), classes(np.arange(10) % 2), np.zeros((1, 2)))
    assert prediction.probabilities.tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize("rows", [1, 2])
def test_svm_is_calibrated_although_a_class_is_too_small_for_five_folds(bench, rows):
    train, codes, _ = task()
    train[:rows], codes[:rows] = 4, 2
    rare = bench.predict("sklearn/svm", train, classes(codes), train).probabilities[:, 2]
    assert rare[0] > rare[rows:].max()


def test_anova_scores_are_f_statistics(bench):
    train, codes, _ = task()
    ranking = bench.rank("sklearn/anova", train, classes(codes))
    np.testing.assert_allclose(ranking.scores, feature_selection.f_classif(train, codes)[0][ranking.order], atol=1e-12)
    np.testing.assert_allclose(ranking.p_values, f_oneway(train[codes == 0], train[codes == 1]).pvalue[ranking.order])


def test_mutual_information_equals_the_library_and_keeps_its_ties(bench):
    train, codes, _ = task()
    ranking = bench.rank("sklearn/mutual_info", train, classes(codes), seed=SEED, setting={"n_neighbors": 5})
    expected = feature_selection.mutual_info_classif(train, codes, n_neighbors=5, random_state=SEED)
    np.testing.assert_allclose(ranking.scores, expected[ranking.order], atol=1e-12)
    assert (ranking.scores == 0).sum() > 1


@pytest.mark.parametrize("name", ["anova", "mutual_info", "svm_rfe", "forward_svm"])
def test_constant_features_come_last_and_unscored(bench, name):
    train, codes, _ = task(features=4)
    ranking = bench.rank(f"sklearn/{name}", np.c_[np.full((42, 2), 0.1), train], classes(codes))
    assert len(ranking.scores) == 4
    assert set(ranking.order[4:]) == {0, 1}


@pytest.mark.parametrize("levels", [2, 3])
def test_elimination_follows_the_library_s_rounds_and_then_the_weights(bench, levels):
    train, codes, _ = task(levels)
    ranking = bench.rank("sklearn/svm_rfe", train, classes(codes), setting={"step": 0.25})
    rounds = feature_selection.RFE(SVC(kernel="linear"), n_features_to_select=1, step=0.25).fit(train, codes).ranking_
    expected = []
    for number in np.unique(rounds):
        present = np.flatnonzero(rounds <= number)
        weights = np.square(SVC(kernel="linear").fit(train[:, present], codes).coef_).sum(axis=0)
        expected += [column for column in present[np.argsort(-weights)] if rounds[column] == number]
    assert ranking.order.tolist() == expected


def test_features_that_a_forest_never_used_are_tied_and_leave_regardless_of_position(bench):
    train, codes, _ = task(features=400)
    setting = {"n_estimators": 5, "step": 0.25}
    ranking = bench.rank("sklearn/random_forest_rfe", train, classes(codes), setting=setting)
    assert len(set(ranking.scores[-100:])) == 1
    assert 150 < ranking.order[-100:].mean() < 250


@pytest.mark.parametrize(("name", "estimator"), [("forward_svm", SVC()), ("forward_knn", KNeighborsClassifier())])
def test_forward_selection_adds_the_best_of_the_shortlist_and_then_follows_f(bench, name, estimator):
    train, codes, _ = task()
    by_f = np.argsort(-feature_selection.f_classif(train, codes)[0]).tolist()
    folds = PredefinedSplit(harness_worker.folds(harness_worker.Classes(("a", "b"), codes), 5, SEED))

    def auroc(columns):
        return cross_val_score(estimator, scale(train)[:, columns], codes, cv=folds, scoring="roc_auc").mean().round(9)

    picked = []
    for _ in range(3):
        picked.append(max((c for c in by_f[:6] if c not in picked), key=lambda c: auroc([*picked, c])))
    expected = picked + [column for column in by_f if column not in picked]
    assert expected != by_f

    for depth in (2, 5, 20):
        setting = {"shortlist": 6, "max_features": 3}
        ranking = bench.rank(f"sklearn/{name}", train, classes(codes), depth=depth, seed=SEED, setting=setting)
        assert ranking.order[: len(ranking.scores)].tolist() == expected[:depth]


NEW_ENTRIES = """
name: more
contract: 1
algorithms:
  - {id: more/bayes, role: learner, outcomes: [class], description: A stock model.,
     implementation: {class: sklearn.naive_bayes.GaussianNB}}
  - id: more/linear_svm
    role: learner
    outcomes: [class]
    description: A model around another.
    implementation:
      class: sklearn.calibration.CalibratedClassifierCV
      arguments: {estimator: {class: sklearn.svm.LinearSVC}}
    parameters: {estimator__C: {type: number, default: 0.1}}
  - {id: more/typo, role: learner, outcomes: [class], description: No such class.,
     implementation: {class: sklearn.svm.SVM}}
"""


def test_another_stock_model_needs_only_a_manifest_entry(bench, tmp_path):
    folder = shutil.copytree(resources.PLUGINS / "sklearn", tmp_path / "more")
    (folder / "plugin.yaml").write_text(NEW_ENTRIES)
    bayes, linear_svm, typo = algorithms = read_manifest(folder)
    train, codes, test = task()
    with open_bench(bench.registry.runtime("local"), algorithms) as more:
        calibrated = CalibratedClassifierCV(LinearSVC(C=0.1, random_state=SEED))
        for algorithm, estimator in ((bayes, GaussianNB()), (linear_svm, calibrated)):
            prediction = more.predict(algorithm, train, classes(codes), test, seed=SEED)
            assert_equal_to(prediction, estimator, train, codes, test)
        with pytest.raises(FitFailure, match="Check its spelling"):
            more.predict(typo, train, classes(codes), test)
