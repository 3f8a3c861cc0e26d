"""Tasks whose fits are computed in this process, on the harness's own splits, so that hundreds can be simulated."""

import numpy as np
import pandas as pd

from harness.data.spec import TaskSpec
from harness.data.task import ClassOutcome, SurvivalOutcome, Task
from harness.engine.planning.candidates import BASELINE_MODEL, Model
from harness.engine.planning.plan import AnalysisPlan, TaskPlan, View
from harness.engine.planning.resampling import Design, Resampler
from harness.engine.planning.task_data import Source
from harness.engine.storing.entries import Fit
from harness.evaluation.metrics import METRICS
from harness.evaluation.predictions import ClassPrediction, SurvivalPrediction
from harness.evaluation.scoring import baseline_prediction, score
from harness.evaluation.survival import time_grid
from harness.results.standings import Standings, distinct_models
from harness.results.task_results import TaskResults


def two_classes(samples):
    return ClassOutcome(("a", "b"), np.arange(samples) % 2, positive=1)


def survival(random, samples):
    time, followed = random.exponential(size=samples), random.uniform(0.5, 3, samples)
    return SurvivalOutcome(np.minimum(time, followed), time <= followed)


def linear_prediction(features, outcome, fold, times):
    """Weighs each feature by its covariance with the outcome in the training rows. A lone vector is a ready score."""
    train = outcome.take(fold.train)
    if isinstance(train, ClassOutcome):
        target = train.codes - train.codes.mean()
    else:
        target = train.event - train.time * train.event.sum() / train.time.sum()
    centred = features - features[fold.train].mean(axis=0)
    weights = centred[fold.train].T @ target * 4 / len(target)
    scores = features[fold.test] if features.ndim == 1 else centred[fold.test] @ weights
    if isinstance(train, ClassOutcome):
        chance = 1 / (1 + np.exp(-scores))
        return ClassPrediction(np.c_[1 - chance, chance], (chance > 0.5).astype(int))
    return SurvivalPrediction(scores, np.exp(-np.exp(scores / 4)[:, None] * times))


def simulated_task(outcome, analyses, metric="auroc", groups=None, folds=None, seed=1):
    """`analyses` is name -> (splits, algorithm -> samples x features). One named "clinical" has those predictors."""
    samples = tuple(f"s{number}" for number in range(len(outcome.strata)))
    task = Task("main", samples, (), np.empty((0, len(samples))), pd.DataFrame(), outcome, groups)
    plans = []
    for name, (splits, features) in analyses.items():
        view = View("clinical" if name == "clinical" else "genes")
        models = (BASELINE_MODEL, *(Model(algorithm, "", ()) for algorithm in features))
        plans.append(AnalysisPlan(name, view, view, models, METRICS[metric], splits, splits, Design(1), 0, 0))
    resampler = Resampler(outcome, groups, None, seed, 2 / 3, folds)
    results = TaskResults(TaskPlan(Source(TaskSpec(), task, 0, ""), resampler, tuple(plans)))
    for split in results.plan.splits:
        fold = results.folds[split] = resampler.outer(split)
        train, test, times = outcome.take(fold.train), outcome.take(fold.test), None
        if outcome.kind == "survival":
            times = results.times[split] = time_grid(train)
        for (analysis, model), own in results.models.items():
            if split > analysis.splits:
                continue
            if model is BASELINE_MODEL:
                prediction = baseline_prediction(train, len(fold.test), times)
            else:
                prediction = linear_prediction(analyses[analysis.name][1][model.algorithm], outcome, fold, times)
            own.fits[split] = Fit(("", ""), scores=score(train, test, prediction, times), prediction=prediction)
    return results


def noise(random, models, samples, features=20):
    return {f"noise/{number:03}": random.normal(size=(samples, features)) for number in range(models)}


def contest_of(task):
    return Standings.among(distinct_models(task), task.metric)
