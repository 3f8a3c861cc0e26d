"""mlr3's own learners and filters, as mlr3/<key>."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from harness.api.scaffold import new_plugin
from harness.conformance.bench import classes
from harness.conformance.trial import numbers
from harness.errors import InputError
from harness.workers.registry import Registry
from tests.plugins import mlr_cases
from tests.plugins.mlr_cases import CODES, GROUPS, NUMBER, SEED, SURVIVAL, TEST, TIMES, TRAIN, same

oracle = mlr_cases.oracle


def test_a_classifier_takes_its_parameters_and_survives_saving(bench, oracle):
    setting = {"prior": [0.6, 0.2, 0.2]}
    prediction = bench.predict_after_saving("mlr3/classif.lda", TRAIN, classes(CODES[3]), TEST, setting=setting)
    same(prediction.probabilities, oracle("lda"))


def test_an_svm_follows_its_decision_values_with_a_parameter_that_has_a_condition(bench, oracle):
    second = bench.predict("mlr3/classif.svm", TRAIN, classes(CODES[2]), TEST, setting={"cost": 10}).probabilities[:, 1]
    np.testing.assert_array_equal(np.argsort(second), np.argsort(oracle("svm-cost")))
    np.testing.assert_array_equal(second > 0.5, oracle("svm-cost") > 0)


def test_glmnet_uses_a_penalty_beyond_its_own_path(bench, oracle):
    prediction = bench.predict("mlr3/classif.glmnet", TRAIN, classes(CODES[2]), TEST, setting={"alpha": 0, "s": 0.01})
    np.testing.assert_allclose(np.diff(np.log(prediction.probabilities))[:, 0], oracle("ridge-0.01"), rtol=0.01)


def test_cross_validation_within_a_regressor_keeps_groups_together(bench, oracle):
    prediction = bench.predict("mlr3/regr.cv_glmnet", TRAIN, NUMBER, TEST, seed=SEED, groups=GROUPS)
    same(prediction.estimate, oracle("cv_glmnet-number"))


def test_a_survival_learner_gives_its_library_s_curves(bench, oracle):
    same(numbers(bench.predict("mlr3/surv.coxph", TRAIN, SURVIVAL, TEST, times=TIMES)), oracle("stock-coxph"))


def test_a_survival_learner_of_mlr3extralearners_gives_its_library_s_curves(bench, oracle):
    setting = {"ntree": 50, "nodesize": int(SURVIVAL.event.sum()) // 10, "estimator": "kaplan"}
    prediction = bench.predict("mlr3/surv.rfsrc", TRAIN, SURVIVAL, TEST, times=TIMES, seed=SEED, setting=setting)
    same(prediction.curves, oracle("randomForestSRC-survival")[:, 1:])


def test_a_learner_that_only_ranks_gives_a_higher_risk_a_lower_curve(bench):
    prediction = bench.predict("mlr3/surv.rpart", TRAIN, SURVIVAL, TEST, times=TIMES)
    assert stats.spearmanr(prediction.risk, prediction.curves.mean(axis=1)).statistic == pytest.approx(-1)


def test_the_risk_from_a_tree_s_curves_does_not_depend_on_other_test_rows(bench):
    together, alone = (
        bench.predict("mlr3/surv.ctree", TRAIN, SURVIVAL, rows, times=TIMES) for rows in (TEST, TEST[:1])
    )
    same(alone.risk, together.risk[:1])


def test_filters_equal_independent_statistics(bench):
    wide = np.random.RandomState(0).normal(size=(60, 260))  # more than one block
    auc = bench.rank("mlr3/auc", wide, classes(CODES[2]))
    same(auc.scores, [abs(roc_auc_score(CODES[2], wide[:, column]) - 0.5) for column in auc.order])
    anova = bench.rank("mlr3/anova", wide, classes(CODES[3]))
    same(anova.p_values, stats.f_oneway(*(wide[CODES[3] == code] for code in range(3))).pvalue[anova.order])


def test_a_wrong_name_or_value_is_refused_before_any_fit():
    registry = Registry(runtime="local")
    [svm] = registry.matching("mlr3/classif.svm")
    for axes, message in [
        ({"cots": [1]}, "Did you mean 'cost'"),
        ({"cost": [-1]}, "Parameter 'cost'"),
        ({"kernel": ["linear"], "degree": [2]}, "refuses its parameters.*degree"),
    ]:
        with pytest.raises(InputError, match=message):
            registry.check_parameters(svm, axes)


def test_a_missing_package_is_named_and_a_copy_of_the_plugin_takes_over(tmp_path):
    with pytest.raises(InputError, match=r"lacks the package gbm.*plugin new more --copy mlr.*- r-gbm"):
        Registry(runtime="local").matching("mlr3/classif.gbm")
    registry = Registry([new_plugin("more", parent=tmp_path, copy="mlr")], "local")
    [svm], [curated] = registry.matching("mlr3/classif.svm"), registry.matching("more/glmnet")
    assert svm.plugin.name == curated.plugin.name == "more"
