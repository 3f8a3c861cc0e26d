"""A saved model's prediction for a new cohort, unless the model would misread that cohort."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from harness.errors import InputError, listing
from harness.model.cohort import ModelInput, PredictOptions, model_input
from harness.model.folder import SavedModel
from harness.model.scale_change import disagreement
from harness.outcomes.base import Prediction
from harness.preprocessing.aligning import FEWEST_TO_ALIGN
from harness.preprocessing.pipeline import Predictors
from harness.progress import Progress
from harness.tasks.task import Cohort

_MOST_LACKING = 0.5  # of the model's importance
_UNLIKE = "The data are not on the scale that the model was trained on"


@dataclass(frozen=True, eq=False)
class CohortPrediction:
    prediction: Prediction
    inputs: Sequence[ModelInput]  # of each member of an average, or else of the model itself
    called: np.ndarray  # a mask of the samples that have enough values to be given a result

    @property
    def is_aligned(self) -> bool:
        return any(member_input.aligned for member_input in self.inputs)

    @property
    def class_mix(self) -> np.ndarray | None:
        """The estimated share of each class among the aligned samples, by the assay that tells the classes best."""
        parts = [part for member_input in self.inputs for part in member_input.aligned if part.shares is not None]
        best = [part for part in parts if part.separation == max(other.separation for other in parts)]
        if not best:
            return None
        return np.average(
            np.array([part.shares for part in best]), axis=0, weights=[part.samples.sum() for part in best]
        )

    def columns(self, results: dict[str, np.ndarray]) -> dict[str, Any]:
        """`results`, which are blank where there is no call, and how unlike the training samples each sample is."""
        furthest = max(self.inputs, key=lambda member_input: member_input.unusual.sum())
        table = pd.DataFrame(results)[self.called].reindex(range(len(self.called)))
        return {**dict(table.items()), "distance": furthest.distances.round(3), "unusual": furthest.unusual}

    def scorable(self, cohort: Cohort) -> Cohort:
        """The cohort without the outcomes of the samples that got no call."""
        kept = np.flatnonzero(self.called[cohort.scored])
        outcome = cohort.outcome.take(kept) if cohort.outcome else None
        return replace(cohort, outcome=outcome, scored=cohort.scored[kept])


def predict_cohort(
    model: SavedModel,
    cohort: Cohort,
    options: PredictOptions,
    predict_with_learner: Callable[[SavedModel, Predictors], Prediction],
    progress: Progress,
) -> CohortPrediction:
    """`predict_with_learner` gives the learner's prediction for its inputs."""
    members, weights = model.members or (model,), [member.weight for member in model.details.members] or [1.0]

    def predicted(inputs: Sequence[ModelInput]) -> Prediction:
        answers = [
            predict_with_learner(member, member_input.predictors)
            for member, member_input in zip(members, inputs, strict=True)
        ]
        joined = type(answers[0]).average(answers, weights) if model.members else answers[0]
        return model.outcome.decided(joined, model.details.decision)

    inputs = [model_input(member, cohort, options, progress) for member in members]
    unlike = [part for member_input in inputs for part in member_input.unlike]
    if too_few_to_align := [part for part in unlike if part.samples.sum() < FEWEST_TO_ALIGN]:
        names = listing(np.array(cohort.samples)[too_few_to_align[0].samples], 5)
        cause = f"{_UNLIKE}. These are far outside its training samples: {names}.\n{too_few_to_align[0].description}"
        _refuse_unless_allowed(
            cause, f"Aligning takes {FEWEST_TO_ALIGN} samples of a platform, with --align.", options, progress
        )
    prediction = predicted(inputs)
    if unlike and not too_few_to_align:
        trial = replace(options, align_unlike=True)
        aligned = predicted([model_input(member, cohort, trial, Progress()) for member in members])
        rows = np.flatnonzero(np.any([part.samples for part in unlike], axis=0))
        if change := disagreement(prediction.take(rows), aligned.take(rows)):
            remedy = "For a cohort from another platform, add --align (or --batch COL, for several)."
            _refuse_unless_allowed(f"{_UNLIKE}.\n{unlike[0].description}\n{change}", remedy, options, progress)
        else:
            progress.notice(
                "The cohort is unlike the training samples, but aligning it would hardly change the predictions, so "
                "it is predicted as it is."
            )
    lacking = np.average([member_input.lacking for member_input in inputs], axis=0, weights=weights) > _MOST_LACKING
    return CohortPrediction(prediction, inputs, _called(model, np.array(cohort.samples), lacking, progress))


def _refuse_unless_allowed(cause: str, aligning: str, options: PredictOptions, progress: Progress) -> None:
    if not options.scale_change:
        raise InputError(
            cause,
            "Give the same measure as in training. If only a logarithm differs, use --log2, --no-log2 or --normalize.\n"
            f"{aligning}\n--allow-scale-change predicts from the values as they are.",
        )
    progress.warning(cause)


def _called(model: SavedModel, samples: np.ndarray, lacking: np.ndarray, progress: Progress) -> np.ndarray:
    if not lacking.any():
        return ~lacking
    cause = f"most of the values that the model relies on are missing for {listing(samples[lacking], 20)}"
    if model.details.is_legacy:
        progress.warning(f"{cause}, so training's medians decide for them.")
        return np.ones(len(samples), bool)
    progress.warning(f"{cause}, so they get no prediction.")
    return ~lacking
