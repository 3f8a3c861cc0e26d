"""Disjoint samples of one large data set are independent studies, whose spread is the true error of a difference."""

import itertools
import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import ExtraTreeRegressor

from harness.outcomes.classes.outcome import ClassOutcome
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.results.intervals import estimate, paired_test
from harness.results.uncertainty import Uncertainty
from tests.results import simulation

DATA = os.environ.get("HARNESS_TEST_DATA", "")
STUDY = 100  # samples
CLASSES = [
    *(("mo_brca_jive", assay) for assay in ("expression", "methylation", "mirna")),
    *((name, "expression") for name in ("autism", "tcga_lgg_grade", "tcga_kirc_grade", "prostate_4cohorts")),
    ("metabolome_crc_yachida", "metabolite"),
]
SURVIVAL = [(name, "expression") for name in ("chop", "dbcd", "breast_hatzis", "mo_tcga_gbmlgg", "mo_tcga_kirc")]


def kernel_ridge(features, train, targets, test, radial=False):
    kernel = (features - features[train].mean(axis=0)) @ (features - features[train].mean(axis=0)).T / features.shape[1]
    if radial:
        kernel = np.exp(kernel - np.add.outer(kernel.diagonal(), kernel.diagonal()) / 2)
    return kernel[np.ix_(test, train)] @ np.linalg.solve(kernel[np.ix_(train, train)] + np.eye(len(train)) / 5, targets)


def forest(features, train, targets, test):
    tree = ExtraTreeRegressor(max_features="sqrt", min_samples_leaf=2, random_state=np.random.RandomState(train.sum()))
    known, asked = features[train].astype(np.float32), features[test].astype(np.float32)
    answers = [tree.fit(known, targets, check_input=False).predict(asked, check_input=False) for _ in range(20)]
    return np.mean(answers, axis=0).reshape(len(test), -1)


LEARNERS = {
    "ridge": kernel_ridge,
    "radial": partial(kernel_ridge, radial=True),
    "forest": forest,
    "neighbours": simulation.neighbours,
    "ranked": partial(simulation.linear, top=10),
}


def read(name, assay):
    table = pd.read_csv(Path(DATA, name, f"{assay}.tsv.gz"), sep="\t", index_col=0)
    clinical = pd.read_csv(Path(DATA, name, "clinical.tsv"), sep="\t", index_col=0).loc[table.index]
    table = np.log1p(table) if assay == "metabolite" else table
    table = table[table.var().nlargest(1000).index]
    values = ((table - table.mean()) / table.std()).fillna(0).clip(-4, 4).to_numpy()
    if "time" in clinical:
        return values, SurvivalOutcome(clinical["time"].to_numpy(float) + 1e-3, clinical["event"].to_numpy() == 1)
    return values, ClassOutcome(("a", "b"), (clinical["class"] == clinical["class"].mode()[0]).to_numpy(int), 1)


def differences(values, outcome, metric, splits, seed):
    """For each pair of learners: the difference, its margin, and its margin if it were estimated as a single score."""
    task = simulation.simulated_task(outcome, {"main": (splits, dict.fromkeys(LEARNERS, values))}, metric, seed=seed)
    uncertainty = Uncertainty(task)
    first, second = zip(*itertools.combinations(list(task.models.values())[1:], 2), strict=True)
    paired, bounds = uncertainty.differences(task.metric, first, second), uncertainty.bounds(task.metric)
    scores = [uncertainty._jackknifed(task.metric)[uncertainty._rows(side)] for side in (first, second)]
    plain = estimate(scores[0] - scores[1], task.test_to_train(splits), STUDY)
    ends = paired_test(paired, bounds), paired_test(plain, bounds, with_baseline=True)
    return paired.mean, *((high - low) / 2 for low, high, _ in ends)


@pytest.mark.slow
@pytest.mark.skipif(not DATA, reason="HARNESS_TEST_DATA names no folder of data sets")
@pytest.mark.parametrize("splits", [10, 50])
@pytest.mark.parametrize(("metric", "sets"), [("auroc", CLASSES), ("c_index", SURVIVAL), ("ibs", SURVIVAL)])
def test_intervals_of_differences_are_narrow_and_rarely_miss(monkeypatch, metric, sets, splits):
    monkeypatch.setattr(simulation, "LEARNERS", LEARNERS)
    found = []
    for (values, outcome), seed in itertools.product(itertools.starmap(read, sets), (11, 12, 13)):
        count = len(values) // STUDY
        studies = np.random.default_rng(seed).permutation(len(values))[: count * STUDY].reshape(count, STUDY)
        runs = [differences(values[rows], outcome.take(rows), metric, splits, int(rows[0])) for rows in studies]
        means, margins, plain_margins = np.transpose(runs, (1, 0, 2))
        errors = (means - means.mean(axis=0)) * np.sqrt(count / (count - 1))  # as each study is part of the mean
        found.append([errors, margins, plain_margins])
    errors, margins, plain_margins = np.concatenate(found, axis=1)
    narrowing, missed = 1 - margins.mean() / plain_margins.mean(), np.mean(np.abs(errors) > margins)
    print(f"\n{metric}, {splits} splits, {len(errors)} studies: {narrowing:.1%} narrower, {missed:.1%} missed", end="")
    assert narrowing > (0.12 if splits == 50 else 0.08) and missed <= 0.05
