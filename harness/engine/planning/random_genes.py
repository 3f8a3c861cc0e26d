"""Random sets of genes, fitted on a run's own splits as a signature is (Venet, Dumont and Detours 2011)."""

from dataclasses import replace

import numpy as np

from harness.digests import derive_seed
from harness.engine.planning.analysis_plan import AnalysisPlan
from harness.engine.planning.candidates import Model
from harness.engine.planning.plan import TaskPlan
from harness.preprocessing.pipeline import Pipeline
from harness.preprocessing.signature import KeepSignature

# Many sets are fitted on fewer splits. The test stays exact, as the model that they are compared with is judged on
# the same ones.
_FITS_FOR_A_MODEL, _FEWEST_SPLITS = 2000, 10


def with_random_sets(
    task: TaskPlan,
    analysis: AnalysisPlan,
    model: Model,
    *,
    learner: Model,
    genes: KeepSignature,
    pool: np.ndarray,
    sets: int,
) -> TaskPlan:
    """A plan whose first analysis holds the model alone. Each other one fits the learner to a set like `genes`."""
    analysis = replace(analysis, models=(model,), splits=_split_count(task, analysis, sets))
    shared = [step for step in analysis.pipeline.steps if not isinstance(step, KeepSignature)]
    analyses = [analysis]
    for number in range(1, sets + 1):
        pipeline = Pipeline((*shared, _random_set(genes, pool, derive_seed(task.resampler.seed, "genes", number))))
        analyses.append(replace(analysis, models=(learner,), pipeline=pipeline, scaled_pipeline=pipeline))
    return replace(task, analyses=tuple(analyses))


def _split_count(task: TaskPlan, analysis: AnalysisPlan, sets: int) -> int:
    """Whole rounds of folds or cohorts, so that every sample is tested."""
    per_round = task.resampler.split_count(1)
    return min(analysis.splits, per_round * max(max(_FITS_FOR_A_MODEL // sets, _FEWEST_SPLITS) // per_round, 1))


def _random_set(signature: KeepSignature, pool: np.ndarray, seed: int) -> KeepSignature:
    """As many genes, with the same weights if there are any."""
    random = np.random.RandomState(seed)
    genes = np.sort(random.choice(pool, len(signature.genes), replace=False))
    return KeepSignature(tuple(genes.tolist()), tuple(random.permutation(signature.weights).tolist()))
