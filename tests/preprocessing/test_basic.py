import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn import preprocessing as sk
from sklearn.impute import SimpleImputer

from harness.preprocessing.basic import CodeCovariates, Impute, RankWithinSamples, Scale
from tests.support import fit_steps, predictors

SCALERS = {"standard": sk.StandardScaler, "robust": sk.RobustScaler, "minmax": sk.MinMaxScaler}


@pytest.mark.parametrize("method", SCALERS)
@pytest.mark.parametrize("seed", range(5))
def test_imputing_and_scaling_equal_scikit_learns(seed, method):
    random = np.random.RandomState(seed)
    values = random.lognormal(size=(30, 8))
    values[:, 0] = 0.1
    values[random.rand(30, 8) < 0.2] = np.nan
    values[:20, 1] = np.nan
    imputer = SimpleImputer(strategy="median", keep_empty_features=True).fit(values[:20])
    expected = SCALERS[method]().fit(imputer.transform(values[:20])).transform(imputer.transform(values[20:]))

    fitted = fit_steps([Impute(), Scale(method)], predictors(values[:20].T))
    np.testing.assert_allclose(fitted.apply(predictors(values[20:].T)).values.T, expected, atol=1e-9)


def test_categories_are_coded_from_training_rows_alone():
    site = np.array(["b", "a", "b", None, "unseen", None, "a"], dtype=object)
    data = predictors(np.empty((0, 7)), covariates={"site": site})
    coded = fit_steps([CodeCovariates()], data.take(np.arange(4))).apply(data.take(np.arange(4, 7)))
    assert coded.coded == ("site=a", "site=b")
    assert coded.values.T.tolist() == [[0, 0], [0, 1], [1, 0]]


def test_ranks_are_within_each_sample():
    genes = np.random.RandomState(0).randint(5, size=(12, 4)).astype(float)
    assert RankWithinSamples().apply({}, predictors(genes)).values == pytest.approx(rankdata(genes, axis=0) / 12)
