"""The files that workers get for one training set. Each is written when first needed, and serves every fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.engine.planning.plan import AnalysisPlan, TaskPlan, View
from harness.engine.planning.resampling import Fold
from harness.engine.planning.task_data import TaskData
from harness.engine.storing.entries import Fit, Key
from harness.evaluation import preprocessing
from harness.workers.exchange import FeaturesFile, Files, OutcomeFile


@dataclass(frozen=True, eq=False)
class Predictors:
    """Imputed and coded, but not scaled. Features x samples, genes first."""

    train: np.ndarray
    test: np.ndarray
    genes: int
    codings: list[preprocessing.Coding]


def predictors(source: TaskData, fold: Fold, view: View) -> Predictors:
    train, test = np.empty((0, len(fold.train))), np.empty((0, len(fold.test)))
    if view.predictors != "clinical":
        matrix = source.matrix()
        values = matrix.ranks if view.scale == "rank" else matrix.values
        train, test = values.take(fold.train, axis=1), values.take(fold.test, axis=1)
        preprocessing.impute(train, test, matrix.incomplete)
    codings = [] if view.predictors == "genes" else preprocessing.fit_codings(source.covariates, fold.train)
    return Predictors(
        preprocessing.with_covariates(train, codings, source.covariates, fold.train),
        preprocessing.with_covariates(test, codings, source.covariates, fold.test),
        len(train),
        codings,
    )


def feature_names(source: TaskData, fold: Fold, view: View) -> list[str]:
    """The user's names for the rows of `predictors`. The levels of a category can differ between training sets."""
    genes = () if view.predictors == "clinical" else source.matrix().features
    codings = [] if view.predictors == "genes" else preprocessing.fit_codings(source.covariates, fold.train)
    return [*genes, *(name for coding in codings for name in coding.feature_names)]


def with_kept_covariates(ranked: np.ndarray, offered: int, features: int) -> np.ndarray:
    """Features that the ranker was not offered are covariates, which are always kept."""
    return np.concatenate([np.arange(offered, features), ranked])


class FoldInputs:
    def __init__(self, plan: TaskPlan, fold: Fold, files: Files) -> None:
        self._plan, self._fold, self._files = plan, fold, files
        self._features: dict[View, tuple[FeaturesFile, FeaturesFile]] = {}
        self._indexes: dict[tuple[Key, str], str] = {}

    @cached_property
    def outcome(self) -> OutcomeFile:
        """Of the training rows. Test outcomes never reach the scratch folder."""
        return self._files.outcome(self._plan.outcome.take(self._fold.train))

    def features(self, view: View) -> tuple[FeaturesFile, FeaturesFile]:
        """The training file and the test file."""
        if view not in self._features:
            given = predictors(self._plan.source, self._fold, view)
            train, test = given.train, given.test
            if view.scale != "none":
                centre, spread = preprocessing.fit_scaling(train, view.scale, given.genes)
                train, test = (preprocessing.scaled(values, centre, spread) for values in (train, test))
            covariates = len(train) - given.genes
            written = self._files.features(train, covariates)
            self._features[view] = written, self._files.features(test, covariates) if test.size else written
        return self._features[view]

    def index(self, analysis: AnalysisPlan, ranking: Fit) -> tuple[str, int]:
        """The index file for a ranking, and how many covariates stand before the ranked features in it."""
        assert ranking.order is not None
        features, name = self.features(analysis.view)[0].features, (ranking.key, analysis.view.predictors)
        if name not in self._indexes:
            self._indexes[name] = self._files.index(with_kept_covariates(ranking.order, len(ranking.order), features))
        return self._indexes[name], features - len(ranking.order)
