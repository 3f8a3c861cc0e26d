"""The tables about small panels: the genes that were picked, those that could stand in, and the score by size."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from harness.engine.planning.added import ALL_GENES, PANEL_OF
from harness.engine.planning.analysis_plan import AnalysisPlan, Role
from harness.engine.planning.candidates import Model
from harness.engine.planning.plan import TaskPlan
from harness.engine.split import Split
from harness.engine.storing.entries import LearnerFit
from harness.numerics import unit_rows
from harness.outcomes import discrimination_for
from harness.outcomes.base import Outcome
from harness.preprocessing.pipeline import Predictors
from harness.results.columns import RUN_TABLES
from harness.results.overview import centred_blocks, normalized
from harness.results.uncertainty import Uncertainty

LISTED_GENES, _STAND_INS = 20, 3
_LEAST_CORRELATION = 0.7  # a gene then shares half of its variance with the one that it stands in for


@dataclass
class _Picks:
    times: Counter[int] = field(default_factory=Counter)  # by a gene's place
    sizes: list[int] = field(default_factory=list)  # of each split's panel


class PanelTables:
    """Takes a task's splits one at a time, for the learners that say which features they picked."""

    def __init__(self, plan: TaskPlan) -> None:
        self._plan = plan
        self._picks: dict[tuple[AnalysisPlan, Model], _Picks] = defaultdict(_Picks)

    def add(self, split: Split) -> None:
        for analysis, model in split.models:
            if model.members or analysis.predictors == "clinical":
                continue
            for candidate in split.choice(analysis, model):
                fit = split.result(split.outer, analysis, candidate)
                if isinstance(fit, LearnerFit) and fit.selected is not None:
                    self._picks[analysis, model].times.update(fit.selected)
                    self._picks[analysis, model].sizes.append(len(fit.selected))

    def sizes(self) -> pd.DataFrame:
        rows = [
            (*self._name(*key), float(np.median(picks.sizes)), min(picks.sizes), max(picks.sizes), len(picks.sizes))
            for key, picks in self._picks.items()
        ]
        return RUN_TABLES["panel_sizes"].of_rows(rows)

    def genes(self, describe: bool) -> pd.DataFrame:
        """Every gene that was ever picked. With `describe`, the first ones get a direction and their stand-ins."""
        tables = []
        for (analysis, model), picks in self._picks.items():
            if not picks.times:
                continue
            loaded = self._plan.data.load()
            places, times = np.array(sorted(picks.times.items(), key=lambda item: (-item[1], item[0]))).T
            table = RUN_TABLES["panels"].of_columns(*self._name(analysis, model), "", times, "", "")
            if describe:
                data = normalized(loaded.predictors, analysis.recipe.steps, self._plan.outcome)
                for row, described in _described(data, places[:LISTED_GENES], loaded.names, self._plan.outcome).items():
                    table.loc[row, ["direction", "stand_ins"]] = described
            tables.append(table.assign(**loaded.feature_columns(places)))
        return pd.concat(tables) if tables else RUN_TABLES["panels"].of_rows()

    def _name(self, analysis: AnalysisPlan, model: Model) -> tuple[str, ...]:
        return self._plan.name, analysis.name, model.algorithm, model.ranker


def _described(data: Predictors, places: np.ndarray, names: np.ndarray, outcome: Outcome) -> dict[int, tuple[str, str]]:
    """By position in `places`: a gene's direction, and the genes of its assay that correlate most with it."""
    positions = np.flatnonzero(np.isin(places, data.genes))
    rows = np.searchsorted(data.genes, places[positions])
    if not len(rows):
        return {}
    [picked] = map(unit_rows, centred_blocks(data.values[rows]))
    correlations = np.vstack([unit_rows(block) @ picked.T for block in centred_blocks(data.values)])
    directions, described = outcome.directions(outcome.correlations(picked)), {}
    assays = data.assay_numbers
    for column, (position, row) in enumerate(zip(positions.tolist(), rows, strict=True)):
        closeness = np.where(assays == assays[row], correlations[:, column].round(6), 0)
        closeness[row] = 0
        closest = np.argsort(-closeness, kind="stable")[:_STAND_INS]
        found = (
            f"{names[data.genes[other]]} ({closeness[other]:.2f})"
            for other in closest
            if closeness[other] >= _LEAST_CORRELATION
        )
        described[position] = directions[column], ", ".join(found)
    return described


def size_curve(uncertainty: Uncertainty) -> pd.DataFrame:
    """The score of a panel of each size, and of the blend of all genes, whose `genes` is blank."""
    task, sizes = uncertainty.task, {name: size for size, name in PANEL_OF.items()} | {ALL_GENES: None}
    models = [
        results for results in task.models.values() if results.analysis.role == Role.PANEL_SIZES and results.packed
    ]
    if not (models := [results for results in models if results.model is not results.analysis.models[0]]):
        return RUN_TABLES["size_curve"].of_rows()
    metric = discrimination_for(task.metric)
    scores = uncertainty.scores(metric, models)
    genes = pd.array([sizes[results.analysis.name] for results in models], "Int64")
    return RUN_TABLES["size_curve"].of_columns(
        genes, metric.name, scores.mean, *uncertainty.intervals(metric, models, scores)
    )
