"""Which model to train. The first place often falls by chance, so a dependable learner keeps it until it is beaten."""

from harness.results.paired import paired_tests
from harness.results.significance import BETTER
from harness.results.standings import Standings, is_baseline
from harness.results.task_results import ModelResults
from harness.results.uncertainty import Uncertainty

BLEND = "native/blend"
# The reasons: the model scored best; it is the blend, and none is shown to be better; it is shown to beat the blend.
SCORED_BEST, NOT_BEATEN, BEATS_BLEND = "scored best", "not beaten", "beats the blend"


def recommended(uncertainty: Uncertainty, standings: Standings) -> tuple[ModelResults, str] | None:
    """The model and the reason, unless no learner has a score."""
    learners = [model for model in standings.models if not is_baseline(model)]
    if not learners:
        return None
    blend = next((model for model in learners if model.model.algorithm == BLEND), learners[0])
    if blend is learners[0]:
        return blend, SCORED_BEST
    rivals = [model for model in learners if model is not blend]
    tests = paired_tests(uncertainty, [(rival, blend) for rival in rivals], uncertainty.task.metric)
    better = [rival for rival, verdict in zip(rivals, tests["verdict"], strict=True) if verdict == BETTER]
    return (better[0], BEATS_BLEND) if better else (blend, NOT_BEATEN)
