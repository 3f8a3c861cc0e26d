"""The analyses that a run adds by itself, to answer what a reviewer would ask of the user's.

Each function of `_ADDERS` looks at a task and the analyses planned so far, and yields those that its question needs.
They get the same splits, store and paired tests as any other.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from harness.data.readers.signatures import read_signature
from harness.engine.planning.analysis_plan import AnalysisPlan, Role
from harness.engine.planning.signatures import CALIBRATING, REFITTING, Signature, find_signature, measured_genes
from harness.errors import InputError, listing
from harness.options import Analysis, Study
from harness.preprocessing.basic import CodeCovariates
from harness.preprocessing.pipeline import Pipeline, Predictors
from harness.preprocessing.recipe import Recipe, RecipeOptions, recipe_for
from harness.preprocessing.substituting import Substitute
from harness.tasks.task import Task
from harness.tasks.technical import technical_variables

BLEND = "native/blend"
# A plain logistic, Cox or linear model, which is what a clinician would fit.
_CLINICAL = Analysis(name="clinical", predictors=("clinical",), algorithms=("native/glm",))
# The blend leaves three covariates unpenalised, or one for ten events. A training set has about half of those or more.
_FEW_COVARIATES, _EVENTS_PER_COVARIATE = 3, 20
_TECHNICAL = Analysis(name="technical", predictors=("clinical",), algorithms=(BLEND,))
ALL_ASSAYS, NO_ASSAY, ONLY, WITHOUT = "all_assays", "no_assay", "only:{}", "without:{}"
PANEL, ALL_GENES = "native/panel", "all_genes"
PANEL_OF = {size: f"panel_of:{size}" for size in (1, 2, 3, 5, 10, 20)}
UNMARKED = "unmarked_assays"  # those that no technical variable leaves its mark on


@dataclass(frozen=True)
class Added:
    options: Analysis
    role: Role
    recipe: Recipe
    pipeline: Pipeline | None = None  # in place of the recipe's
    signature: Signature | None = None


def _clinical(study: Study, task: Task, planned: Sequence[AnalysisPlan]) -> Iterator[Added]:
    """Naming covariates asks whether the genes add anything to them, unless the user has chosen the predictors."""
    asking = [plan for plan in _with_genes(planned) if plan.predictors == "both" and not plan.options.predictors]
    if asking and not _is_taken(_CLINICAL.name, study) and not _has_clinical(planned):
        yield Added(_comparable(_clinical_analysis(task), planned), Role.CONTENDER, planned[0].recipe)


def _clinical_analysis(task: Task) -> Analysis:
    """A plain model of too many covariates overfits, and any model that shrinks them would seem to gain from its genes.

    The blend is the plain model as long as the training set can afford that, and otherwise shrinks the covariates.
    """
    terms = sum(1 if column.dtype.kind == "f" else column.nunique() - 1 for _, column in task.covariates.items())
    if terms <= max(_FEW_COVARIATES, task.outcome.effective_sample_size / _EVENTS_PER_COVARIATE):
        return _CLINICAL
    return replace(_CLINICAL, algorithms=(BLEND,))


def _technical(study: Study, task: Task, planned: Sequence[AnalysisPlan]) -> Iterator[Added]:
    """Could batch, depth or gaps explain the win? Depth counts only where no step has removed it."""
    if not (asking := _with_genes(planned)):
        return
    unranked = [assay for plan in asking if plan.options.scale != "rank" for assay in plan.recipe.assays]
    variables = technical_variables(
        task.expression,
        task.outcome,
        assays=[assay.assay for assay in asking[0].recipe.assays],
        with_depth={assay.assay.name for assay in unranked if not assay.has_size_factors},
        rescaled={assay.assay.name for plan in asking for assay in plan.recipe.assays if assay.may_hide_depth},
        batches=task.batch_columns,
    )
    if not variables:
        return
    # Where the question is what the genes add to the covariates, it is also what these variables add to them.
    with_covariates = _has_clinical(planned) and all(plan.predictors == "both" for plan in asking)
    step = Substitute.of({variable.name: variable.values for variable in variables}, with_covariates)
    name = "technical_variables" if _is_taken(_TECHNICAL.name, study) else _TECHNICAL.name
    options = _comparable(replace(_TECHNICAL, name=name), planned)
    yield Added(options, Role.TECHNICAL, asking[0].recipe, Pipeline((step, CodeCovariates())))
    marked = {assay for variable in variables for assay in variable.assays}
    if unmarked := [number for number, assay in enumerate(task.assays) if assay.name not in marked]:
        yield _blend(UNMARKED, unmarked, with_covariates, planned)


def _assays(study: Study, task: Task, planned: Sequence[AnalysisPlan]) -> Iterator[Added]:
    """What does each assay add?"""
    if len(task.assays) < 2 or not (asking := _with_genes(planned)):
        return
    with_covariates = any(plan.predictors == "both" for plan in asking)
    subsets: dict[str, list[int] | None] = {ALL_ASSAYS: None}
    if with_covariates:
        subsets[NO_ASSAY] = []
    for number, assay in enumerate(task.assays):
        subsets[ONLY.format(assay.name)] = [number]
        subsets[WITHOUT.format(assay.name)] = [other for other in range(len(task.assays)) if other != number]
    for name, numbers in subsets.items():
        yield _blend(name, numbers, with_covariates, planned)


def _blend(name: str, assays: list[int] | None, with_covariates: bool, planned: Sequence[AnalysisPlan]) -> Added:
    """The blend of some assays. It gets the files of all, so that a worker fits each assay only once."""
    template = _with_genes(planned)[0]
    options = Analysis(
        name=name,
        predictors=("both",) if with_covariates else ("genes",),
        scale=template.options.scale,
        algorithms=(BLEND,),
        param={BLEND: {"assays": [assays]}},
    )
    return Added(_comparable(options, planned), Role.ASSAYS, template.recipe)


def _signatures(study: Study, task: Task, planned: Sequence[AnalysisPlan]) -> Iterator[Added]:
    """Is a published signature as good? It is prepared as the user's genes are, with the covariates if those are."""
    if not study.signature or not task.features:
        return
    contenders = list(_contenders(planned))
    template = max(contenders, key=lambda plan: (plan.predictors == "both", plan.predictors == "genes"))
    predictors: Any = "both" if template.predictors == "both" else "genes"
    scale, recipe = template.options.scale, template.recipe
    if template.options.features is not None:
        spec = study.tasks[task.name]
        recipe = recipe_for(task, RecipeOptions.of(spec, normalize=template.options.normalize, scale=scale))
    shared = recipe.pipeline(predictors, "none" if scale == "auto" else scale)
    places = np.arange(len(task.features))
    measured = measured_genes(Predictors(task.expression, places, np.ones(len(places), bool)), task.outcome, recipe)
    for name, source in study.signature.items():
        if any(plan.name.casefold() == name.casefold() for plan in planned):
            raise InputError(f"The run has an analysis called '{name}' already.", "Give the signature another name.")
        listed = read_signature(source)
        if signature := find_signature(listed, task, measured):
            learner = CALIBRATING if listed.weights else REFITTING
            options = Analysis(name=name, predictors=(predictors,), scale=scale, algorithms=(learner,))
            pipeline = replace(shared, steps=(*shared.steps, signature.step))
            yield Added(_comparable(options, planned), Role.SIGNATURE, recipe, pipeline, signature)
        elif len(study.tasks) == 1:
            raise InputError(
                f"No gene of the signature '{name}' is in the data: it has {listing(listed.names, 3)}, "
                f"and the data have {listing(task.features, 3)}.",
                "Use the data's names, or rename the data's genes with --feature-map.",
            )


def _panel_sizes(study: Study, task: Task, planned: Sequence[AnalysisPlan]) -> Iterator[Added]:
    """How many genes are needed? A user who names the panel asks that. `study.yaml` names it among the defaults."""
    defaults = set(task.outcome.default_learners)
    with_panel = (plan for plan in _with_genes(planned) if PANEL in plan.options.algorithms)
    template = next((plan for plan in with_panel if set(plan.options.algorithms) != defaults), None)
    if template is None:
        return
    predictors: Any = template.predictors
    options = _comparable(Analysis(name=ALL_GENES, predictors=(predictors,), scale=template.options.scale), planned)
    yield Added(replace(options, algorithms=(BLEND,)), Role.PANEL_SIZES, template.recipe)
    for size, name in PANEL_OF.items():
        if size <= template.recipe.genes:
            sized = replace(options, name=name, algorithms=(PANEL,), param={PANEL: {"size": [size]}})
            yield Added(sized, Role.PANEL_SIZES, template.recipe)


_ADDERS = (_clinical, _assays, _technical, _panel_sizes, _signatures)


def added_analyses(study: Study, task: Task, planned: Sequence[AnalysisPlan]) -> Iterator[Added]:
    """The caller plans each and appends it to `planned`, so that later ones see the earlier."""
    for adder in _ADDERS:
        yield from list(adder(study, task, planned))


def companion_analysis(analysis: Analysis, task: Task) -> Analysis:
    """The clinical-only model that is saved beside a final model. It sets its threshold by the same rule."""
    return replace(_clinical_analysis(task), sensitivity=analysis.sensitivity, specificity=analysis.specificity)


def with_added(study: Study, planned: Iterable[AnalysisPlan]) -> Study:
    """The study with the added analyses that can win, so that `harness train` finds them in `study.yaml`."""
    added = (plan.options for plan in planned if plan.role == Role.CONTENDER and plan.name not in study.analyses)
    return replace(study, analyses=study.analyses | {new.name: replace(new, iterations=None) for new in added})


def _with_genes(planned: Sequence[AnalysisPlan]) -> list[AnalysisPlan]:
    return [plan for plan in _contenders(planned) if plan.predictors != "clinical" and len(plan.models) > 1]


def _has_clinical(planned: Sequence[AnalysisPlan]) -> bool:
    return any(plan.predictors == "clinical" for plan in _contenders(planned))


def _contenders(planned: Sequence[AnalysisPlan]) -> Iterator[AnalysisPlan]:
    return (plan for plan in planned if plan.role == Role.CONTENDER)


def _is_taken(name: str, study: Study) -> bool:
    return any(other.casefold() == name for other in study.analyses)


def _comparable(options: Analysis, planned: Sequence[AnalysisPlan]) -> Analysis:
    """With the task's metric, and as many splits as the analyses that it is compared with."""
    iterations = max(plan.iterations for plan in _with_genes(planned) or planned)
    return replace(options, metric=planned[0].options.metric, iterations=iterations)
