"""The toy task and the checks of each kind of outcome."""

from harness.conformance.kinds import classes, regression, survival
from harness.conformance.trial import Toy

KINDS = {"class": classes.KIND, "survival": survival.KIND, "regression": regression.KIND}


def toy(kind: str) -> Toy:
    return KINDS[kind].toy(0)
