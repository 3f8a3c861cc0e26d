"""Which steps an analysis applies before its learners, and before its rankers."""

from harness.preprocessing.basic import CodeCovariates, Impute, RankWithinSamples, Scale, Select
from harness.preprocessing.pipeline import Pipeline, Step


def pipeline(predictors: str, scale: str = "none") -> Pipeline:
    steps: list[Step] = [Select()] if predictors == "clinical" else []
    if predictors != "clinical":
        steps += [RankWithinSamples(), Impute()] if scale == "rank" else [Impute()]
    if predictors != "genes":
        steps.append(CodeCovariates())
    if scale != "none":
        steps.append(Scale("covariates" if scale == "rank" else scale))
    return Pipeline(tuple(steps))
