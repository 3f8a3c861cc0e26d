"""From an analysis's options and a task's data to the analysis's plan, and the checks of the names that it uses."""

from dataclasses import replace
from fnmatch import fnmatchcase

from harness.engine.planning import candidates
from harness.engine.planning.added import Added
from harness.engine.planning.analysis_plan import AnalysisPlan
from harness.engine.planning.candidates import Lineup, Model
from harness.engine.planning.resampling import ALL_SAMPLES, Design, Resampler, check_inner_splits
from harness.engine.planning.task_data import TaskData
from harness.errors import InputError, did_you_mean, listing
from harness.options import BASELINE, NO_RANKER, Analysis, Study
from harness.outcomes import METRICS
from harness.outcomes.base import Outcome
from harness.preprocessing.recipe import Recipe
from harness.workers.manifest import Algorithm
from harness.workers.registry import Registry

SIMILARITY_DEPTH = 100
_ITERATIONS, _ITERATIONS_WITH_INNER_LOOP, _INNER_ITERATIONS = 50, 10, 5  # the defaults for Monte Carlo splits


class Planner:
    """Remembers what tasks have in common: with hundreds of them, most share their list of models."""

    def __init__(self, study: Study, registry: Registry, final: bool) -> None:
        self.study, self.registry, self.final = study, registry, final
        self._lineups: dict[tuple[Analysis, str], Lineup] = {}
        self._models: dict[tuple[object, ...], tuple[Model, ...]] = {}

    def check_names_exist(self) -> None:
        """A mistyped name is found before any file is read."""
        for analysis in self.study.analyses.values():
            for role, patterns in (("learner", analysis.algorithms), ("ranker", analysis.rankers)):
                for pattern in patterns:
                    if pattern not in (BASELINE, NO_RANKER):
                        self.registry.matching(pattern, role)
            if analysis.metric and analysis.metric not in METRICS:
                raise InputError(
                    f"There is no metric '{analysis.metric}'. {did_you_mean(analysis.metric, METRICS)}".strip(),
                    f"Choose from {listing(METRICS, 40)}.",
                )

    def lineup(self, analysis: Analysis, outcome: Outcome) -> Lineup:
        key = analysis, outcome.kind
        if key not in self._lineups:
            self._lineups[key] = candidates.lineup(analysis, outcome, self.registry, self.study.seed)
        return self._lineups[key]

    def algorithms(self) -> tuple[Algorithm, ...]:
        firsts = (
            settings[0] for entered in self._lineups.values() for settings in (*entered.learners, *entered.rankers)
        )
        return tuple({first.algorithm.digest: first.algorithm for first in firsts}.values())

    def check_names_are_used(self) -> None:
        ids = {
            role: sorted({algorithm.id for algorithm in self.algorithms() if algorithm.role == role})
            for role in ("learner", "ranker")
        }
        wanted = [("--control", self.study.control, [BASELINE, *ids["learner"], *ids["ranker"]])]
        for analysis in self.study.analyses.values():
            wanted += [("--param", pattern, ids["learner"]) for pattern in analysis.param]
            wanted += [("--ranker-param", pattern, ids["ranker"]) for pattern in analysis.ranker_param]
        for flag, pattern, present in wanted:
            if not any(fnmatchcase(name, pattern) if flag != "--control" else name == pattern for name in present):
                remedy = (
                    f"Add it, or choose from {listing(present)}." if present else "Add it with --algorithm or --ranker."
                )
                raise InputError(f"{flag} names '{pattern}', which is not in this run.", remedy)

    def why_not(self, analysis: Analysis, data: TaskData) -> tuple[str, str] | None:
        """The cause and the remedy, if the analysis does not suit the task."""
        outcome, predictors = data.task.outcome, _predictors(analysis, data)
        entered = self.lineup(analysis, outcome)
        if predictors != "genes" and not data.covariates:
            return "it uses clinical predictors, and none is named", "Name them with --covariate."
        if predictors != "clinical" and not data.genes:
            return "it uses genes, and there are none", "Give --data, or name clinical predictors with --covariate."
        no_learner = not entered.learners and set(analysis.algorithms) != {BASELINE}
        if no_learner or not (entered.rankers or entered.unranked):
            return (
                f"none of its algorithms handles a {outcome.kind} outcome",
                "`harness algorithms` shows those that do.",
            )
        if analysis.metric and analysis.metric not in outcome.metrics:
            return (
                f"{analysis.metric} is no metric for a {outcome.kind} outcome",
                f"Choose from {listing(outcome.metrics, 20)}.",
            )
        return None

    def added(self, added: Added, data: TaskData, resampler: Resampler) -> AnalysisPlan:
        planned = self.analysis(added.options, data, resampler, added.recipe)
        planned = replace(planned, role=added.role, signature=added.signature)
        return replace(planned, pipeline=added.pipeline, scaled_pipeline=added.pipeline) if added.pipeline else planned

    def analysis(self, analysis: Analysis, data: TaskData, resampler: Resampler, recipe: Recipe) -> AnalysisPlan:
        outcome, predictors = data.task.outcome, _predictors(analysis, data)
        entered = self.lineup(analysis, outcome)
        ranked = predictors if analysis.rank_covariates else "genes"
        rankable = (0 if predictors == "clinical" else recipe.genes) + (0 if ranked == "genes" else len(data.coded))
        if not rankable:  # covariates are always kept, so rankers have nothing to choose among
            entered = replace(entered, rankers=[], unranked=True)
        counts = candidates.feature_counts(analysis.num_features, rankable) if entered.rankers else ()
        held_out = outcome.needs_held_out(analysis, self.final)
        key = analysis, outcome.kind, counts, held_out
        if key not in self._models:
            baseline, *learned = candidates.models(entered, counts, analysis.combine)
            self._models[key] = (baseline, *(replace(model, needs_held_out=held_out) for model in learned))
        models = self._models[key]

        nested = any(model.nested for model in models)
        monte_carlo_splits = _ITERATIONS_WITH_INNER_LOOP if nested or analysis.tune else _ITERATIONS
        iterations = analysis.iterations or (1 if resampler.folds else monte_carlo_splits)
        inner_iterations = analysis.inner_iterations or (1 if analysis.inner_folds else _INNER_ITERATIONS)
        inner = Design(inner_iterations, analysis.inner_folds)
        chooses = any(len(model.candidates) > 1 for model in models)
        if held_out and self.final and not (chooses or analysis.inner_iterations or analysis.inner_folds):
            inner = resampler.near_final_design()
        splits = resampler.split_count(iterations)
        metric = outcome.metrics[analysis.metric or next(iter(outcome.metrics))]
        if nested:
            # Without groups or cohorts, all training sets have the same size and balance.
            alike = resampler.groups is None and resampler.cohorts is None
            last_checked = (resampler.folds or 1) if alike else splits
            checked = [ALL_SAMPLES] if self.final else range(1, last_checked + 1)
            check_inner_splits(resampler, inner, metric, checked, data.task.name)
        # Comparing rankers needs their top lists, however few features are selected.
        depths = [*filter(None, counts), SIMILARITY_DEPTH if len(entered.rankers) > 1 else 1]
        return AnalysisPlan(
            options=analysis,
            predictors=predictors,
            recipe=recipe,
            pipeline=recipe.pipeline(predictors, "none" if analysis.scale == "auto" else analysis.scale),
            scaled_pipeline=recipe.pipeline(predictors, "standard" if analysis.scale == "auto" else analysis.scale),
            ranker_pipeline=recipe.pipeline(ranked, "rank" if analysis.scale == "rank" else "none"),
            models=models,
            metric=metric,
            iterations=iterations,
            splits=splits,
            inner=inner,
            rankable=rankable,
            depth=min(max(depths), rankable),
        )


def _predictors(analysis: Analysis, data: TaskData) -> str:
    """Unless the analysis chooses, it uses all that the task has."""
    if analysis.predictors:
        return analysis.predictors[0]
    if not data.covariates:
        return "genes"
    return "both" if data.genes else "clinical"
