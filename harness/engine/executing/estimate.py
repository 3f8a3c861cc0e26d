"""How long a study will take and how much memory it needs, in numbers and in words."""

import math
from dataclasses import dataclass

from harness.engine.executing.timings import PREPROCESSING, Share
from harness.engine.planning.plan import Plan
from harness.errors import listing

LONG_RUN_SECONDS = 600
_CLOSING_SECONDS = 6  # to start workers, and to write the tables and the report
_MOST_NAMED = 3
_LEAST_NAMED_PART = 0.15
_UNITS = (("day", 86_400, 2), ("hour", 3600, 1.5), ("minute", 60, 1.5))  # each is used from that many on


@dataclass(frozen=True)
class Estimate:
    shares: list[Share]  # the largest first
    jobs: int
    memory_bytes: int  # of the harness and all its workers

    @property
    def core_seconds(self) -> float:
        return sum(share.core_seconds for share in self.shares)

    @property
    def seconds(self) -> float:
        return _CLOSING_SECONDS + self.core_seconds / self.jobs

    @property
    def is_surely_long(self) -> bool:
        """Guesses do not count toward this."""
        return sum(share.core_seconds - share.guessed_seconds for share in self.shares) / self.jobs > LONG_RUN_SECONDS

    def __str__(self) -> str:
        jobs = "1 job" if self.jobs == 1 else f"{self.jobs} jobs"
        memory = f"{self.memory_bytes / (1 << 30):.1f} GB"
        about = "at least" if any(share.is_lower_bound for share in self.shares) else "about"
        sentences = [f"It will take {about} {in_words(self.seconds)} with {jobs}, and about {memory} of memory."]
        if self.core_seconds:
            largest, *others = self.shares[:_MOST_NAMED]
            named = [
                largest,
                *(other for other in others if other.core_seconds >= _LEAST_NAMED_PART * self.core_seconds),
            ]
            *earlier, last = map(self._describe, named)
            joined = f"{', '.join(earlier)} and {last}" if earlier else last
            sentences.append(f"The most time goes to {joined}.")
        if guessed := [share.algorithm for share in self.shares if share.guessed_seconds > share.core_seconds / 2]:
            sentences.append(f"The time of {listing(guessed, _MOST_NAMED)} is a guess from the size of the data.")
        return " ".join(sentences)

    def _describe(self, share: Share) -> str:
        unit = "training set" if share.algorithm == PREPROCESSING.algorithm else "fit"
        count = f"1 {unit}" if share.fits == 1 else f"{share.fits:,} {unit}s"
        return f"{share.algorithm} ({share.core_seconds / self.core_seconds:.0%}, {count})"


def in_words(seconds: float) -> str:
    for unit, length, fewest in _UNITS:
        if seconds >= fewest * length:
            return f"{_rounded(seconds / length)} {unit}s"
    return f"{5 * math.ceil(seconds / 5)} seconds"


def _rounded(amount: float) -> str:
    """To two significant digits at most, and to a whole number."""
    return f"{round(float(f'{amount:.2g}')):,}"


def ways_to_shorten(plan: Plan, estimate: Estimate) -> str:
    """The flags that would shorten this study."""
    analyses = [analysis for task in plan.tasks for analysis in task.analyses]
    nested = [analysis for analysis in analyses if any(model.nested for model in analysis.models)]
    resampling, ways = plan.study.resampling, []
    if plan.study.permutations:
        ways.append(f"fewer --permutations (now {plan.study.permutations})")
    if (iterations := max(analysis.iterations for analysis in analyses)) > 1:
        ways.append(f"fewer --iterations (now {iterations})")
    elif resampling.folds and resampling.folds > 3:
        ways.append(f"fewer --folds (now {resampling.folds})")
    if (inner := max((analysis.inner.count for analysis in nested), default=0)) > 3:
        flag = "--inner-folds" if any(analysis.options.inner_folds for analysis in nested) else "--inner-iterations"
        ways.append(f"fewer {flag} (now {inner})")
    if any(analysis.options.tune for analysis in analyses):
        ways.append("a small --tune-budget")
    if any(analysis.options.rankers and len(analysis.options.num_features) > 3 for analysis in analyses):
        ways.append("fewer values of --num-features")
    slowest = [algorithm for algorithm in plan.algorithms if algorithm.id == estimate.shares[0].algorithm]
    if slowest and sum(algorithm.role == slowest[0].role for algorithm in plan.algorithms) > 1:
        ways.append(f"{'--ranker' if slowest[0].role == 'ranker' else '--algorithm'} without {slowest[0].id}")
    ways.append("a cluster with --executor or --shard")
    return f"To shorten it, use {', or '.join(ways)}."
