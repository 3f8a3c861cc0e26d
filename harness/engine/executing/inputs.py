"""The files that workers get for one training set. Each is written when first needed, and serves every fit."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from harness.engine.planning.resampling import ALL_SAMPLES, Fold
from harness.engine.split import Split
from harness.engine.storing.entries import RankerFit
from harness.preprocessing.pipeline import FittedPipeline, Pipeline, Predictors, apply_step, fit_step
from harness.workers.exchange import FeaturesFile, Files, OutcomeFile


@dataclass(frozen=True, eq=False)
class Prepared:
    fitted: FittedPipeline
    train: Predictors
    test: Predictors


class FoldData:
    """The predictors of one training set and its test set, after each pipeline that is asked for."""

    def __init__(self, split: Split, fold: Fold) -> None:
        self._split, self._fold, self._trained_on = split, fold, split.outcome.take(fold.train)
        self._prepared: dict[tuple[str, ...], Prepared] = {}

    def prepared(self, pipeline: Pipeline) -> Prepared:
        """Fit the pipeline on the training rows, and apply it to both sides. Common first steps are done once."""
        keys = tuple(step.key for step in pipeline.steps)
        fixed = tuple(itertools.takewhile(lambda step: not step.learns, pipeline.steps))
        starts = [start for start in self._prepared if keys[: len(start)] == start and len(start) >= len(fixed)]
        if starts:
            done = self._prepared[max(starts, key=len)]
        else:
            data = self._split.data.after(fixed)
            if self._fold.split == ALL_SAMPLES:  # a saved model may meet a gap in any gene
                data = replace(data, may_be_missing=np.ones_like(data.may_be_missing))
            fitted = FittedPipeline(tuple((step, {}) for step in fixed))
            done = Prepared(fitted, data.take(self._fold.train), data.take(self._fold.test))
        for step in pipeline.steps[len(done.fitted.steps) :]:
            if step is pipeline.steps[-1]:  # often the scaling, which another learner goes without
                self._prepared[keys[:-1]] = done
            state, train = fit_step(step, done.train, self._trained_on)
            done = Prepared(done.fitted.then(step, state), train, apply_step(step, state, done.test))
        self._prepared[keys] = done
        return done

    def places(self, pipeline: Pipeline) -> np.ndarray:
        return self._split.plan.data.places(self.prepared(pipeline).train)

    def ranked_rows(self, pipeline: Pipeline, ranking: RankerFit) -> tuple[np.ndarray, int]:
        """The rows of the unranked covariates and then of the ranked features, and the number of the former."""
        places = self.places(pipeline)
        ranked = np.searchsorted(places, ranking.order)
        return np.concatenate([np.arange(len(ranked), len(places)), ranked]), len(places) - len(ranked)


def write_features(files: Files, data: Predictors, labels: Sequence[str] | None = None) -> FeaturesFile:
    return files.features(data.values, len(data.coded), labels, assays=data.assay_numbers, relative=data.is_relative)


class FoldInputs(FoldData):
    def __init__(self, split: Split, fold: Fold, files: Files) -> None:
        super().__init__(split, fold)
        self._files = files
        self._features: dict[tuple[str, bool, bool], FeaturesFile] = {}
        self._indexes: dict[tuple[object, ...], tuple[str, int]] = {}

    @cached_property
    def outcome(self) -> OutcomeFile:
        """Of the training rows. Test outcomes never reach the scratch folder."""
        groups = self._split.plan.resampler.groups
        return self._files.outcome(self._trained_on, None if groups is None else groups[self._fold.train])

    def features(self, pipeline: Pipeline, of_test: bool = False, named: bool = False) -> FeaturesFile:
        if (key := (pipeline.key, of_test, named)) not in self._features:
            data = self.prepared(pipeline).test if of_test else self.prepared(pipeline).train
            labels = self._split.data.labels(self.places(pipeline)) if named else None
            self._features[key] = write_features(self._files, data, labels)
        return self._features[key]

    def index(self, pipeline: Pipeline, ranking: RankerFit) -> tuple[str, int]:
        """`ranked_rows` as an index file."""
        if (pipeline.key, ranking.key) not in self._indexes:
            rows, kept = self.ranked_rows(pipeline, ranking)
            self._indexes[pipeline.key, ranking.key] = self._files.index(rows), kept
        return self._indexes[pipeline.key, ranking.key]
