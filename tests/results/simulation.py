"""Tasks whose fits are computed in this process, on the harness's own splits, so that hundreds can be simulated."""

import numpy as np
import pandas as pd

from harness.engine.planning.candidates import BASELINE_MODEL, Model
from harness.engine.planning.plan import AnalysisPlan, TaskPlan
from harness.engine.planning.resampling import Design, Resampler
from harness.engine.planning.task_data import TaskData
from harness.options import Analysis, TaskSpec
from harness.outcomes import METRICS
from harness.outcomes.classes.outcome import ClassOutcome, ClassPrediction
from harness.outcomes.survival.outcome import SurvivalOutcome, SurvivalPrediction
from harness.preprocessing.pipeline import Pipeline
from harness.results.standings import Standings, distinct_models
from harness.results.task_results import TaskResults
from harness.tasks.task import Task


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
        inputs = ("clinical" if name == "clinical" else "genes", Pipeline(), Pipeline())
        models = (BASELINE_MODEL, *(Model(algorithm, "", ()) for algorithm in features))
        plans.append(
            AnalysisPlan(Analysis(name=name), *inputs, models, METRICS[metric], splits, splits, Design(1), 0, 0)
        )
    resampler = Resampler(outcome, groups, None, seed, 2 / 3, folds)
    results = TaskResults(TaskPlan(TaskData(TaskSpec(), task, 0, ""), resampler, tuple(plans)))
    for split in results.plan.splits:
        fold = results.folds[split] = resampler.outer(split)
        truth = results.truths[split] = outcome.fixed_by(fold.train).truth(fold.train, fold.test)
        times = getattr(truth, "times", None)
        for (analysis, model), own in results.models.items():
            if split > analysis.splits:
                continue
            if model is BASELINE_MODEL:
                prediction = truth.training.baseline(len(fold.test))
            else:
                prediction = linear_prediction(analyses[analysis.name][1][model.algorithm], outcome, fold, times)
            own.packed[split] = prediction.packed()
    return results


def noise(random, models, samples, features=20):
    return {f"noise/{number:03}": random.normal(size=(samples, features)) for number in range(models)}


def contest_of(task):
    return Standings.among(distinct_models(task), task.metric)
