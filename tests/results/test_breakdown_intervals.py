"""How often the intervals at a time, in a subgroup and of a validated gain miss the truth, by simulation."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from harness.model.added_value import adjusted_table
from harness.outcomes import METRICS
from harness.outcomes.classes.outcome import ClassOutcome, ClassPrediction
from harness.outcomes.survival.outcome import SurvivalOutcome, SurvivalPrediction
from harness.outcomes.survival.time_metrics import metrics_at
from harness.results.bootstrap import CohortScorer
from harness.results.breakdowns import RunScorer
from tests.results.simulation import features_of, linear, made_up, predictor, simulated_task

pytestmark = pytest.mark.slow

MOST_MISSED, POPULATION = 0.07, 20_000
GRID, TIMES = np.linspace(0, 2, 21), (0.3, 1.0, 2.0)


def cohort(kind, random, samples):
    """The truth, the predictions of a model and of its clinical companion, and the covariate."""
    age, gene = random.normal(size=(2, samples))
    full = 0.6 * age + 0.6 * gene
    if kind == "class":
        truth = ClassOutcome(("a", "b"), (random.uniform(size=samples) < expit(full - 0.7)).astype(int), positive=1)
        models = [ClassPrediction(np.c_[expit(-score), expit(score)], (score > 0) * 1) for score in (full, 0.6 * age)]
    else:
        time, followed = random.exponential(np.exp(-full)), random.uniform(0.2, 4, samples)
        truth = SurvivalOutcome(np.minimum(time, followed), time <= followed, GRID)
        models = [SurvivalPrediction(score, np.exp(-np.outer(np.exp(score), GRID))) for score in (full, 0.6 * age)]
    return truth, *models, pd.DataFrame({"age": age}), full.std(ddof=1)


def check(intervals, truths):
    """`intervals` has a dict for each run, from a name to the ends of an interval."""
    runs = [{name: not low <= truths[name] <= high for name, (low, high) in run.items()} for run in intervals]
    missed = pd.DataFrame(runs).mean()
    print(f"\n{len(runs)} runs:", missed.round(3).to_dict())
    assert missed.max() <= MOST_MISSED


@pytest.mark.parametrize("kind", ["class", "survival"])
def test_the_intervals_of_a_validation(kind):
    random, samples = np.random.RandomState(1), 100
    at_times = [metric for time in TIMES for metric in metrics_at(time).values()] if kind == "survival" else []
    truth, model, clinical, *_ = cohort(kind, random, 10 * POPULATION if kind == "class" else POPULATION)
    compared = [METRICS[name] for name in truth.shown_metrics]
    truths = {metric.name: truth.scores(metric, [model])[0] for metric in at_times}
    truths |= {f"gain in {metric.name}": np.subtract(*truth.scores(metric, [model, clinical])) for metric in compared}
    truths |= {"subgroup": truth.scores(lead := METRICS["auroc" if kind == "class" else "c_index"], [model])[0]}
    intervals = []
    for _ in range(400):
        truth, model, clinical, covariates, spread = cohort(kind, random, samples)
        scorer = CohortScorer(truth, model)
        run = {metric.name: scorer.estimates(metric).iloc[0, 1:] for metric in at_times}
        run |= {f"gain in {metric.name}": scorer.difference(metric, clinical).with_interval[1:] for metric in compared}
        run["subgroup"] = scorer.within(np.arange(30)).estimates(lead).iloc[0, 1:]
        run["adjusted"] = np.log(adjusted_table(truth, model, covariates, {})[["ci_low", "ci_high"]].iloc[-1]) / spread
        intervals.append(run)
    check(intervals, truths | {"adjusted": 1.0})


@pytest.mark.parametrize("kind", ["class", "survival"])
def test_the_intervals_of_a_run(kind):
    """The truth is what the learner scores on fresh samples, on average over all runs' training sets."""
    random, samples = np.random.RandomState(2), 120
    lead = METRICS["auroc" if kind == "class" else "c_index"]
    at_times = [metric for time in TIMES[:2] for metric in metrics_at(time).values()] if kind == "survival" else []
    intervals, fresh_scores = [], []
    for seed in range(300):
        outcome, cause = made_up(kind, random, samples + 1000)
        features, study = features_of(random, cause, 0.4, 30), np.arange(samples)
        task = simulated_task(outcome.take(study), {"main": (20, {"linear": features[study]})}, lead.name, seed=seed)
        scorer = RunScorer(task, list(task.models.values())[1:])
        run = {metric.name: scorer.estimates(metric) for metric in at_times}
        run |= {f"subgroup of {size}": scorer.within(np.arange(size)).estimates(lead) for size in (20, 60)}
        intervals.append({name: table.loc[0, ["ci_low", "ci_high"]] for name, table in run.items()})

        train, fresh = task.folds[1].train, np.arange(samples, len(outcome))
        truth = outcome.with_time_grid(train).truth(train, fresh)
        targets, as_prediction = predictor(truth)
        prediction = as_prediction(linear(features, train, targets, fresh))
        scores = {metric.name: replace(truth, training=None).scores(metric, [prediction])[0] for metric in at_times}
        fresh_scores.append(scores | {f"subgroup of {size}": truth.score(lead.name, prediction) for size in (20, 60)})
    check(intervals, pd.DataFrame(fresh_scores).mean())
