"""The weka family against Weka's own command line."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from harness.conformance.bench import Bench, classes
from harness.outcomes.regression.outcome import RegressionOutcome
from harness.progress import Progress
from harness.workers.failure import FitFailure
from harness.workers.limits import Limits
from harness.workers.startup import build_missing, open_pool
from tests.plugins.weka_direct import (
    OLD,
    SEED,
    assert_equal_to,
    command_line,
    numbers,
    predicted_numbers,
    ranked,
    slow,
    task,
)


@pytest.fixture(scope="module")
def weka(bench, tmp_path_factory):
    return command_line(bench, tmp_path_factory.mktemp("weka"))


@pytest.mark.parametrize(
    ("name", "setting", "command"),
    [
        ("LibSVM", {"probabilityEstimates": True}, f"functions.LibSVM -B -seed {SEED}"),
        ("LibLINEAR", {"SVMType": 7, "cost": 10, "normalize": True}, "functions.LibLINEAR -P -S 7 -C 10 -Z"),
        ("J48", {"unpruned": True, "useLaplace": True, "useMDLcorrection": False}, "trees.J48 -U -A -J"),
        (
            "SMO",
            {"kernel": "RBFKernel", "gamma": 0.5, "buildCalibrationModels": True},
            f"functions.SMO -M -V 5 -W {SEED} -K 'weka.classifiers.functions.supportVector.RBFKernel -G 0.5'",
        ),
        slow("Bagging", {}, f"meta.Bagging -S {SEED}"),
        slow("Bagging", {"classifier": "J48"}, f"meta.Bagging -S {SEED} -W weka.classifiers.trees.J48"),
        slow("BayesNet", {}, "bayes.BayesNet"),
        slow("DecisionTable", {}, "rules.DecisionTable"),
        slow("HoeffdingTree", {}, "trees.HoeffdingTree"),
        slow("J48", {}, "trees.J48"),
        slow("JRip", {}, f"rules.JRip -S {SEED}"),
        slow("LibLINEAR", {}, "functions.LibLINEAR -P -S 0"),
        slow("MultilayerPerceptron", {}, f"functions.MultilayerPerceptron -S {SEED}"),
        slow("NaiveBayes", {}, "bayes.NaiveBayes"),
        slow("OneR", {}, "rules.OneR"),
        slow("RandomForest", {}, f"trees.RandomForest -S {SEED}"),
        slow("RandomTree", {}, f"trees.RandomTree -S {SEED}"),
        slow("RBFNetwork", {}, f"functions.RBFNetwork -S {SEED}"),
        slow("REPTree", {}, f"trees.REPTree -S {SEED}"),
        slow("SimpleLogistic", {}, "functions.SimpleLogistic"),
        slow("SMO", {"buildCalibrationModels": True}, f"functions.SMO -M -V 5 -W {SEED}"),
        slow("ZeroR", {}, "rules.ZeroR"),
    ],
)
def test_learner_equals_the_command_line_whatever_ran_before(bench, weka, name, setting, command):
    train, codes, test = task()
    bench.predict(f"weka/{name}", train[:30], classes(codes[:30]), test, seed=1, setting=setting)
    prediction = bench.predict(f"weka/{name}", train, classes(codes), test, seed=SEED, setting=setting)
    assert_equal_to(prediction, weka, command)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("SMO", "functions.SMOreg"),
        slow("Bagging", f"meta.Bagging -S {SEED}"),
        slow("DecisionTable", "rules.DecisionTable"),
        slow("MultilayerPerceptron", f"functions.MultilayerPerceptron -S {SEED}"),
        slow("RandomForest", f"trees.RandomForest -S {SEED}"),
        slow("RandomTree", f"trees.RandomTree -S {SEED}"),
        slow("RBFNetwork", f"functions.RBFNetwork -S {SEED}"),
        slow("REPTree", f"trees.REPTree -S {SEED}"),
        slow("ZeroR", "rules.ZeroR"),
    ],
)
def test_regressor_equals_the_command_line(bench, weka, name, command):
    train, _, test = task()
    prediction = bench.predict(f"weka/{name}", train, RegressionOutcome(numbers()), test, seed=SEED)
    np.testing.assert_allclose(prediction.estimate, predicted_numbers(weka, command), atol=1e-9)


@pytest.mark.parametrize(("name", "options"), [("LibSVM", "-S 3"), slow("LibLINEAR", "-S 11")])
def test_support_vector_regression_equals_the_command_line_on_a_standardised_outcome(bench, weka, name, options):
    train, _, test = task()
    prediction = bench.predict_after_saving(f"weka/{name}", train, RegressionOutcome(numbers()), test)
    standard = predicted_numbers(weka, f"functions.{name} {options}", "standard_train")
    np.testing.assert_allclose(prediction.estimate, standard * numbers().std(ddof=1) + numbers().mean(), atol=1e-9)


def test_correlation_with_a_number_ignores_the_sign(bench):
    train, _, _ = task()
    ranking = bench.rank("weka/Correlation", train, RegressionOutcome(numbers()))
    np.testing.assert_allclose(ranking.scores, np.abs(np.corrcoef(numbers(), train.T)[0, 1:])[ranking.order])


@pytest.mark.slow
def test_relief_for_a_number_equals_the_command_line(bench, weka):
    ranking = bench.rank("weka/ReliefF", task()[0], RegressionOutcome(numbers()))
    expected = ranked(weka, "ReliefFAttributeEval", data="numeric_train")
    np.testing.assert_allclose(ranking.scores, [expected[column] for column in ranking.order], atol=6e-4)


@pytest.mark.parametrize("name", ["VFI", "HyperPipes"])
def test_learner_of_the_old_release_equals_its_command_line_after_saving(bench, weka, name):
    train, codes, test = task()
    printed = weka(f"weka.classifiers.misc.{name} -t train.arff -T test.arff -p 0 -distribution", OLD)
    rows = [line.split()[-1].replace("*", "").split(",") for line in printed.splitlines() if "1:c0" in line]
    prediction = bench.predict_after_saving(f"weka/{name}", train, classes(codes), test)
    np.testing.assert_allclose(prediction.probabilities, np.array(rows, dtype=float), atol=6e-4)


@pytest.mark.parametrize(
    ("name", "evaluator"),
    [
        ("InfoGain", "InfoGainAttributeEval"),
        slow("Correlation", "CorrelationAttributeEval"),
        slow("GainRatio", "GainRatioAttributeEval"),
        slow("OneR", f"OneRAttributeEval -S {SEED}"),
        slow("ReliefF", "ReliefFAttributeEval"),
        slow("SymmetricalUncertainty", "SymmetricalUncertAttributeEval"),
    ],
)
def test_ranker_equals_the_command_line(bench, weka, name, evaluator):
    train, codes, _ = task()
    ranking = bench.rank(f"weka/{name}", train, classes(codes), seed=SEED)
    expected = ranked(weka, evaluator)
    np.testing.assert_allclose(ranking.scores, [expected[column] for column in ranking.order], atol=6e-4)


def test_features_without_information_are_tied(bench):
    train, codes, _ = task(features=30)
    first, second = (bench.rank("weka/InfoGain", train, classes(codes), seed=seed) for seed in (1, 2))
    assert (first.scores == 0).sum() > 20
    assert first.order[-20:].tolist() != second.order[-20:].tolist()


def test_elimination_equals_the_command_line(bench, weka):
    train, codes, _ = task()
    setting = {"percentToEliminatePerIteration": 50}
    ranking = bench.rank("weka/SVMRFE", train, classes(codes), setting=setting)
    assert ranking.order.tolist() == list(ranked(weka, "SVMAttributeEval -Y 50 -X 1", OLD))


def test_elimination_ignores_position_and_ties_constant_features(bench):
    train, codes, _ = task(levels=2, features=12)
    train = np.c_[train, np.ones((45, 3))]
    setting = {"percentToEliminatePerIteration": 50}
    forward = bench.rank("weka/SVMRFE", train, classes(codes), setting=setting)
    backward = bench.rank("weka/SVMRFE", train[:, ::-1], classes(codes), setting=setting)
    assert forward.order[:12].tolist() == (14 - backward.order[:12]).tolist()
    assert forward.scores[12:].tolist() == [0, 0, 0]


def test_libsvm_on_constant_features_favours_the_larger_class(bench):
    prediction = bench.predict("weka/LibSVM", np.zeros((8, 2)), classes([0, 0, 1, 1, 1, 1, 1, 1]), np.ones((1, 2)))
    np.testing.assert_allclose(prediction.probabilities, [[0.3, 0.7]])  # ZeroR starts each count at 1


def test_rbf_network_learns_a_class_with_one_row(bench):
    train, codes, _ = task(levels=2)
    train[0], codes[0] = 9, 2
    assert bench.predict("weka/RBFNetwork", train, classes(codes), train[:1]).predicted.tolist() == [2]


def test_smo_gives_graded_probabilities_on_separable_wide_data(bench):
    train, codes, test = task(levels=2, features=200)
    probabilities = bench.predict("weka/SMO", train, classes(codes), test).probabilities
    assert probabilities.min() > 0.001
    assert len(set(probabilities[:, 0])) == len(test)


@pytest.mark.parametrize("first_class", [0, 1])
@pytest.mark.parametrize(("name", "setting"), [("LibSVM", {}), ("LibSVM", {"normalize": True}), ("SMO", {})])
def test_an_svm_orders_samples_by_its_decision_values(bench, name, setting, first_class):
    """On so small and balanced a task, LIBSVM's own calibration reverses the order under most seeds."""
    train, codes, test = task(levels=2, features=1000)
    train, codes, test = train[:16], codes[:16] ^ first_class, test[:8]
    scale = MinMaxScaler().fit(train).transform if name == "SMO" or setting else np.asarray
    reference = SVC(kernel="linear" if name == "SMO" else "rbf", gamma="auto").fit(scale(train), codes)
    for seed in range(1, 4):
        prediction = bench.predict(f"weka/{name}", train, classes(codes), test, seed=seed, setting=setting)
        order = prediction.probabilities[:, 1].argsort()
        assert order.tolist() == reference.decision_function(scale(test)).argsort().tolist()


@pytest.mark.parametrize("name", ["LibSVM", "SMO"])
def test_an_svm_tells_classes_apart_in_whatever_order_they_come(bench, name):
    codes = np.tile([2, 0, 3, 1], 8)
    values = 3 * np.eye(4)[codes] + np.random.RandomState(0).normal(scale=0.3, size=(32, 4))
    prediction = bench.predict_after_saving(f"weka/{name}", values[:24], classes(codes[:24]), values[24:])
    assert prediction.predicted.tolist() == codes[24:].tolist()


@pytest.mark.parametrize(
    ("name", "setting", "tolerance"),
    [
        ("LibSVM", {"normalize": True}, 1e-8),
        ("LibSVM", {"kernelType": 1}, 1e-8),
        # Rounding steers SMO's search, so two fits agree only to the solver's own tolerance.
        ("SMO", {}, 0.1),
        ("SMO", {"filterType": 1}, 0.1),
    ],
)
def test_the_shortcut_keeps_the_scaling_of_features_and_outcome(bench, name, setting, tolerance):
    train, _, test = task(features=200)
    train[:, -1] = 0
    plain, short = (
        bench.predict(f"weka/{name}", train, RegressionOutcome(numbers()), test, setting=setting, inner=inner).estimate
        for inner in (False, True)
    )
    np.testing.assert_allclose(short, plain, atol=tolerance)


def bayes_by_logarithms(train, codes, test, precision):
    """Weka's naive Bayes as John and Langley define it, with values rounded to `precision`."""
    train, test = (np.rint(values / precision) * precision for values in (train, test))
    logs = []
    for code in range(codes.max() + 1):
        own = train[codes == code]
        below = stats.norm(own.mean(axis=0), np.maximum(own.std(axis=0), precision / 6)).cdf
        density = (below(test + precision / 2) - below(test - precision / 2)) / precision
        logs.append(np.log(len(own) + 1) + np.log(np.maximum(density, 1e-75)).sum(axis=1))
    return special.softmax(logs, axis=0).T


@pytest.mark.parametrize("name", ["NaiveBayes", "HoeffdingTree"])
def test_naive_bayes_does_not_overflow_on_genes_of_little_spread(bench, name):
    train, codes, test = task(levels=2, features=1000)
    train[:, :100] += codes[:, None]
    train, test = 5 + train / 30, 5 + test / 30
    precision = 0.01 if name == "HoeffdingTree" else np.ptp(train, axis=0) / (len(train) - 1)
    expected = bayes_by_logarithms(train, codes, test, precision)
    prediction = bench.predict(f"weka/{name}", train, classes(codes), test)
    np.testing.assert_allclose(np.log(prediction.probabilities), np.log(expected), atol=1e-3)


def test_neighbours_in_an_ensemble_do_not_learn_from_test_samples(bench):
    train, codes, test = task()
    extreme = 1000 * np.eye(8)[:3]

    def probabilities(rows):
        return bench.predict("weka/Bagging", train, classes(codes), rows, setting={"classifier": "IBk"}).probabilities

    np.testing.assert_array_equal(probabilities(np.r_[extreme, test])[3:], probabilities(test))


def test_perceptron_is_narrowed_on_wide_data_unless_its_size_is_given(bench):
    train, codes, test = task(features=4000)

    def probabilities(**setting):
        setting["trainingTime"] = 2
        return bench.predict("weka/MultilayerPerceptron", train, classes(codes), test, setting=setting).probabilities

    np.testing.assert_array_equal(probabilities(), probabilities(hiddenLayers=5))
    assert not np.array_equal(probabilities(), probabilities(hiddenLayers=6))


def test_a_full_heap_is_reported_as_out_of_memory(bench):
    [network] = bench.registry.matching("weka/BayesNet", "learner")
    train, codes, test = task(features=12000)
    runtime = bench.registry.runtime("local")
    build_missing(runtime, [network.plugin], Progress())
    with open_pool(runtime, [network], 1, Limits(120, 400 << 20)) as pool, pytest.raises(FitFailure) as raised:
        Bench(pool).predict(network, train, classes(codes), test)
    assert raised.value.status == "out_of_memory"
    assert "Weka ran out of memory" in raised.value.message
