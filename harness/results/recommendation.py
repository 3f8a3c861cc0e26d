"""Which model to train. The first place often falls by chance, so a dependable learner keeps it until it is beaten."""

from harness.engine.planning.added import BLEND
from harness.results.paired import paired_tests
from harness.results.significance import BETTER
from harness.results.task_results import ModelResults
from harness.results.uncertainty import Uncertainty

SCORED_BEST, NOT_BEATEN, BEATS_BLEND = "scored best", "not beaten", "beats the blend"
EXPLANATIONS = {
    SCORED_BEST: "it scored best",
    NOT_BEATEN: "no model is shown to be better, and the blend is more dependable than one that leads by chance",
    BEATS_BLEND: f"it is shown to be better than {BLEND}",
}


def recommended(uncertainty: Uncertainty, learners: list[ModelResults]) -> tuple[ModelResults, str]:
    """The model and the reason, from the learners in the order of their scores."""
    blend = next((model for model in learners if model.model.algorithm == BLEND), learners[0])
    if blend is learners[0]:
        return blend, SCORED_BEST
    rivals = [model for model in learners if model is not blend]
    tests = paired_tests(uncertainty, [(rival, blend) for rival in rivals], uncertainty.task.metric)
    better = [rival for rival, verdict in zip(rivals, tests["verdict"], strict=True) if verdict == BETTER]
    return (better[0], BEATS_BLEND) if better else (blend, NOT_BEATEN)
