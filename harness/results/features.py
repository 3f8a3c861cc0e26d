"""The tables about features: combined rankings, selections, their stability, and the similarity of rankers."""

import itertools
from collections import defaultdict
from functools import cached_property

import numpy as np
import pandas as pd

from harness.digests import derive_seed
from harness.engine.planning.candidates import Candidate, Configuration, Model
from harness.engine.planning.plan import AnalysisPlan, TaskPlan
from harness.engine.planning.planner import SIMILARITY_DEPTH
from harness.engine.planning.resampling import Fold
from harness.engine.planning.task_data import LoadedData
from harness.engine.split import Split, selection
from harness.engine.storing.entries import LearnerFit, RankerFit
from harness.evaluation.stability import ordered_list_score, sma_counts
from harness.results.columns import RUN_TABLES
from harness.results.task_results import present
from harness.workers.parameters import label

_MOST_OUTER_SETS = 20  # whose 190 pairs give a stability that more would barely change


class FeatureTables:
    """Takes a task's splits one at a time. Features are counted by their place among all genes and covariate levels."""

    def __init__(self, plan: TaskPlan) -> None:
        self._plan = plan
        self._rank_sums: dict[tuple[AnalysisPlan, Configuration], np.ndarray] = {}  # the sums of ranks, and how many
        self._selections: dict[tuple[AnalysisPlan, Model], np.ndarray] = {}
        self._stability: dict[tuple[object, ...], tuple] = {}  # a row, and the key of its sets of features
        self._feature_sets: dict[tuple, list[np.ndarray]] = {}  # learners that chose the same selection share them
        self._similarities: dict[tuple[str, str, str], list[float]] = defaultdict(list)

    def add(self, split: Split) -> None:
        self._add_rankings(split)
        for analysis, model in split.models:
            if not model.ranker:
                continue
            for candidate in split.choice(analysis, model):
                if isinstance(split.result(split.outer, analysis, candidate), LearnerFit):
                    self._add_selection(split, analysis, model, candidate)

    def rankings(self) -> pd.DataFrame:
        parts = [RUN_TABLES["rankings"].of_rows()] if not self._rank_sums else []
        for (analysis, ranker), (sums, counts) in self._rank_sums.items():
            shuffled = np.random.RandomState(derive_seed(self._plan.resampler.seed)).permutation(np.flatnonzero(counts))
            order = shuffled[np.argsort(sums[shuffled] / counts[shuffled], kind="stable")]
            ranks, means = np.arange(1, len(order) + 1), sums[order] / counts[order]
            values = (analysis.name, ranker.algorithm.id, ranks, self._names[order], means, label(ranker.shown))
            parts.append(RUN_TABLES["rankings"].of_columns(*values).assign(**self._data.feature_columns(order)))
        return pd.concat(parts)

    def selected(self) -> pd.DataFrame:
        parts = [RUN_TABLES["selected"].of_rows()] if not self._selections else []
        for (analysis, model), times in self._selections.items():
            order = np.argsort(-times, kind="stable")[: np.count_nonzero(times)]
            values = (self._plan.name, analysis.name, model.algorithm, model.ranker, self._names[order], times[order])
            parts.append(RUN_TABLES["selected"].of_columns(*values).assign(**self._data.feature_columns(order)))
        return pd.concat(parts)

    def stability(self) -> pd.DataFrame:
        selections = list(self._feature_sets.values())
        counts = sma_counts(selections, self._data.predictors.values) if selections else []
        by_key = dict(zip(self._feature_sets, counts, strict=True))
        rows = [(*row, by_key.get(key, np.nan)) for row, key in self._stability.items()]
        return RUN_TABLES["stability"].of_rows(rows).astype({"split": "Int64"})

    def similarity(self) -> pd.DataFrame:
        rows = [(self._plan.name, *pair, float(np.mean(scores))) for pair, scores in self._similarities.items()]
        return RUN_TABLES["similarity"].of_rows(rows)

    @cached_property
    def _data(self) -> LoadedData:
        return self._plan.data.load()

    @property
    def _names(self) -> np.ndarray:
        return self._data.names

    def _add_rankings(self, split: Split) -> None:
        tops: dict[AnalysisPlan, dict[str, np.ndarray]] = defaultdict(dict)
        for job in split.outer_rankings():
            ranking = present(split.ranking(split.outer, job.analysis, job.ranker))
            if not isinstance(ranking, RankerFit):
                continue
            order = ranking.order
            ranks, scored = np.arange(1.0, len(order) + 1), min(ranking.scored, job.depth)
            ranks[scored:] = (scored + 1 + len(order)) / 2  # unscored features share the remaining ranks
            sums = self._rank_sums.setdefault((job.analysis, job.ranker), np.zeros((2, len(self._names))))
            sums[0, order] += ranks
            sums[1, order] += 1
            tops[job.analysis].setdefault(job.ranker.algorithm.id, order[:SIMILARITY_DEPTH])
        for analysis, top in tops.items():
            for first, second in itertools.combinations(top, 2):
                self._similarities[analysis.name, first, second].append(ordered_list_score(top[first], top[second]))

    def _add_selection(self, split: Split, analysis: AnalysisPlan, model: Model, candidate: Candidate) -> None:
        data = self._plan.data
        covariates = np.arange(data.genes, data.genes + (0 if analysis.predictors == "genes" else len(data.coded)))
        ranking = split.ranking(split.outer, analysis, candidate.ranker or model.rankers[0])
        used = ranking.order if isinstance(ranking, RankerFit) else np.arange(data.genes)
        if candidate.ranker:
            used = _selection(split, split.outer, analysis, candidate)
        if not analysis.options.rank_covariates:
            used = np.r_[covariates, used]
        self._selections.setdefault((analysis, model), np.zeros(len(self._names), dtype=np.int32))[used] += 1
        if analysis.predictors == "clinical":
            return
        name = (self._plan.name, analysis.name, model.algorithm, model.ranker)
        size = candidate.count or analysis.rankable
        if model.nested and analysis.inner.count > 1:
            key = (split.number, analysis, candidate.ranker, candidate.count)
            if candidate.ranker and key not in self._feature_sets:
                sets = [_selection(split, fold, analysis, candidate) for fold in split.inner_folds(analysis.inner)]
                self._feature_sets[key] = [places[places < data.genes] for places in sets]
            self._stability[*name, split.number, size] = key
        elif len(model.candidates) == 1 and split.number <= _MOST_OUTER_SETS:
            # With one size there is no inner loop, so one row compares the outer training sets' selections.
            self._feature_sets.setdefault(name, []).append(used[used < data.genes])
            self._stability[*name, None, size] = name


def _selection(split: Split, fold: Fold, analysis: AnalysisPlan, candidate: Candidate) -> np.ndarray:
    ranking = candidate.ranker and split.ranking(fold, analysis, candidate.ranker)
    assert isinstance(ranking, RankerFit)
    return selection(ranking, candidate)
