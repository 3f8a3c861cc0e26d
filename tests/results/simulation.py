"""Tasks whose fits are computed in this process, on the harness's own splits, so that hundreds can be simulated."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from harness.engine.planning.candidates import BASELINE_MODEL, Model
from harness.engine.planning.plan import AnalysisPlan, TaskPlan
from harness.engine.planning.resampling import Design, Resampler
from harness.engine.planning.task_data import MatrixCache, TaskData
from harness.options import Analysis, TaskSpec
from harness.outcomes import METRICS
from harness.outcomes.classes.outcome import ClassOutcome, ClassPrediction
from harness.outcomes.regression.outcome import RegressionOutcome, RegressionPrediction
from harness.outcomes.survival.kaplan_meier import kaplan_meier
from harness.outcomes.survival.outcome import SurvivalOutcome, SurvivalPrediction
from harness.preprocessing.pipeline import Pipeline
from harness.preprocessing.recipe import Recipe
from harness.results.comparisons import comparison_table
from harness.results.standings import Standings, distinct_models
from harness.results.task_results import TaskResults
from harness.results.uncertainty import Uncertainty
from harness.results.winner import winner_table
from harness.tasks.task import Task


def two_classes(samples):
    return ClassOutcome(("a", "b"), np.arange(samples) % 2, positive=1)


def made_up(kind, random, samples):
    """An outcome, and the cause behind it, which has a variance of 1."""
    cause = random.normal(size=samples)
    if kind == "survival":
        time, followed = random.exponential(np.exp(-cause)), random.uniform(0.5, 4, samples)
        return SurvivalOutcome(np.minimum(time, followed), time <= followed), cause
    if kind == "regression":
        return RegressionOutcome(cause), cause
    pattern = {"class": [0, 1], "rare class": [0, 0, 0, 1], "three classes": [0, 1, 2]}[kind]
    codes, is_binary = np.resize(pattern, samples), max(pattern) == 1
    outcome = ClassOutcome(tuple("abc"[: max(pattern) + 1]), codes, 1 if is_binary else None)
    return outcome, (codes - codes.mean()) / codes.std()


def features_of(random, cause, strength, count, copies=1):
    """The first five carry the cause. Each patient gives `copies` samples that look alike."""
    patients = random.normal(size=(len(cause), count)) + strength * cause[:, None] * (np.arange(count) < 5)
    return patients if copies == 1 else patients.repeat(copies, 0) + random.normal(0, 0.5, (len(cause) * copies, count))


def noise(random, models, samples, features=20):
    return {f"noise/{number:03}": random.normal(size=(samples, features)) for number in range(models)}


# A learner takes the features, the training rows, their centred targets and the test rows, and predicts the targets.


def linear(features, train, targets, test, top=None):
    known = features[train]
    centre = known.mean(axis=0)
    weights = (known - centre).T @ targets / (len(train) + (top or features.shape[1]))
    if top:
        weights[np.abs(weights).sum(axis=1).argsort()[:-top]] = 0
    return (features[test] - centre) @ weights


def neighbours(features, train, targets, test):
    known = features[train]
    distances = (known**2).sum(axis=1) - 2 * features[test] @ known.T
    return targets[distances.argpartition(5, axis=1)[:, :5]].mean(axis=1)


LEARNERS = {"linear": linear, "neighbours": neighbours, "ranked": partial(linear, top=5)}


def predictor(truth):
    """The training rows' centred targets, and a function that makes a prediction of a learner's answer."""
    known = truth.training
    if isinstance(known, RegressionOutcome):
        mean = known.value.mean()
        return known.value[:, None] - mean, lambda answer: RegressionPrediction(mean + answer[:, 0])
    if isinstance(known, SurvivalOutcome):
        residuals = known.event - known.time * known.event.sum() / known.time.sum()
        curve = kaplan_meier(known.time, known.event, known.times)
        return residuals[:, None], lambda answer: SurvivalPrediction(answer[:, 0], curve ** np.exp(answer))
    shares = known.indicators.mean(axis=0)

    def of_classes(answer):
        odds = shares * np.exp(2 * answer)
        return ClassPrediction(odds / odds.sum(axis=1, keepdims=True), odds.argmax(axis=1))

    return known.indicators - shares, of_classes


def simulated_task(outcome, analyses, metric="auroc", groups=None, folds=None, seed=1, cohorts=None):
    """`analyses` is name -> (splits, algorithm -> samples x features). One named "clinical" has those predictors.

    An algorithm's name starts with its learner's, as in "neighbours/2". Any other name is the linear learner.
    """
    samples = tuple(f"s{number}" for number in range(len(outcome)))
    task = Task("main", samples, (), np.empty((0, len(samples))), pd.DataFrame(), outcome, groups)
    plans = []
    for name, (splits, features) in analyses.items():
        inputs = ("clinical" if name == "clinical" else "genes", Recipe(0), Pipeline(), Pipeline(), Pipeline())
        models = (BASELINE_MODEL, *(Model(algorithm, "", ()) for algorithm in features))
        plans.append(
            AnalysisPlan(Analysis(name=name), *inputs, models, METRICS[metric], splits, splits, Design(1), 0, 0)
        )
    resampler = Resampler(outcome, groups, cohorts, seed, 2 / 3, folds)
    results = TaskResults(
        TaskPlan(TaskData.of(TaskSpec(), task, MatrixCache(), keep_matrix=False), resampler, tuple(plans))
    )
    for split in results.plan.splits:
        fold = results.folds[split] = resampler.outer(split)
        truth = results.truths[split] = outcome.with_time_grid(fold.train).truth(fold.train, fold.test)
        targets, as_prediction = predictor(truth)
        for (analysis, model), results_of_model in results.models.items():
            if split > analysis.splits:
                continue
            if model is BASELINE_MODEL:
                prediction = truth.training.baseline(len(fold.test))
            else:
                features = analyses[analysis.name][1][model.algorithm]
                prediction = as_prediction(learner_of(model.algorithm)(features, fold.train, targets, fold.test))
            results_of_model.packed[split] = prediction.packed()
    return results


def learner_of(algorithm):
    return LEARNERS.get(algorithm.partition("/")[0], linear)


def judged_by(task, metric):
    """The same fits, ordered by another metric."""
    task.plan = replace(task.plan, analyses=tuple(replace(plan, metric=METRICS[metric]) for plan in task.plan.analyses))
    return task


def statistics(task, control="baseline"):
    """The table of comparisons, and the winner's."""
    uncertainty, standings = Uncertainty(task), Standings.among(distinct_models(task), task.metric)
    comparisons = comparison_table(uncertainty, standings, control)
    return comparisons, winner_table(uncertainty, standings, comparisons)
