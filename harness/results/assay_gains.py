"""What each assay adds: by itself to the baseline or the covariates, and to all the other assays."""

import pandas as pd

from harness.engine.planning.added import ALL_ASSAYS, BLEND, NO_ASSAY, ONLY, WITHOUT
from harness.engine.planning.analysis_plan import Role
from harness.outcomes.metric import Metric
from harness.results.columns import MODEL, OTHER, RUN_TABLES
from harness.results.paired import Pair, paired_tests
from harness.results.standings import distinct_models
from harness.results.task_results import ModelResults
from harness.results.uncertainty import Uncertainty


class AssayGains:
    """Whether an assay adds is a one-sided question of its own, so no test is adjusted for the others.

    A useless assay gets next to no weight in the blend, and is called a gain far less often than the level allows.
    """

    def __init__(self, uncertainty: Uncertainty) -> None:
        self._uncertainty = uncertainty
        self._baseline, *self._models = distinct_models(uncertainty.task)
        self._blends = {model.analysis.name: model for model in self._models if model.analysis.role == Role.ASSAYS}
        self.assays = [assay.name for assay in uncertainty.task.plan.data.task.assays] if self._blends else []

    def gains(self) -> pd.DataFrame:
        """Rows of gains.tsv, for each of the metrics that get a verdict."""
        pairs = [(self._blend_of_all(), self._blends[WITHOUT.format(assay)]) for assay in self.assays]
        names = pd.DataFrame([(*model.name, *other.name[1:]) for model, other in pairs], columns=[*MODEL, *OTHER])
        names["gain"] = [f"assay:{assay}" for assay in self.assays]
        table = pd.concat([names.join(self._tests(pairs, metric)) for metric in self._metrics()], ignore_index=True)
        return table[list(RUN_TABLES["gains"].columns)]

    def table(self) -> pd.DataFrame:
        """The task's file in assays/."""
        table = pd.concat([self._rows(metric) for metric in self._metrics()], ignore_index=True)
        return table[list(RUN_TABLES["assays"].columns)]

    def _metrics(self) -> list[Metric]:
        task = self._uncertainty.task
        return [task.plan.outcome.metrics[name] for name in (task.metric.name, task.metric.secondary_metric) if name]

    def _rows(self, metric: Metric) -> pd.DataFrame:
        no_assay, all_assays = self._blends.get(NO_ASSAY, self._baseline), self._blends[ALL_ASSAYS]
        families = {
            "clinical" if NO_ASSAY in self._blends else "baseline": [
                (self._blends[ONLY.format(assay)], no_assay) for assay in self.assays
            ],
            "others": [(all_assays, self._blends[WITHOUT.format(assay)]) for assay in self.assays],
        }
        tables = []
        for added_to, pairs in families.items():
            scores = [self._uncertainty.scores(metric, side).mean for side in zip(*pairs, strict=True)]
            tests = self._tests(pairs, metric)
            tables.append(tests.assign(assay=self.assays, added_to=added_to, with_it=scores[0], without_it=scores[1]))
        return pd.concat(tables)

    def _tests(self, pairs: list[Pair], metric: Metric) -> pd.DataFrame:
        tests = [paired_tests(self._uncertainty, [pair], metric, one_sided=True) for pair in pairs]
        return pd.concat(tests, ignore_index=True)

    def _blend_of_all(self) -> ModelResults:
        """The blend of all assays, under the name of the user's own analysis if that has the same fits."""
        all_assays = self._blends[ALL_ASSAYS]
        for model in self._models:
            if (model.model.algorithm, model.analysis.role) == (BLEND, Role.CONTENDER) and _fits(model) == _fits(
                all_assays
            ):
                return model
        return all_assays


def _fits(results: ModelResults) -> tuple[object, ...]:
    candidates = [candidate.key for candidate in results.model.candidates]
    return candidates, results.analysis.pipeline.key, results.analysis.splits, results.model.needs_held_out
