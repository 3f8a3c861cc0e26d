"""What an analysis compares: models, each a list of candidates for the inner loop to choose among."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from fractions import Fraction
from functools import cached_property

import numpy as np

from harness.digests import derive_seed, digest
from harness.errors import InputError
from harness.option_types import Parameters
from harness.options import BASELINE, NO_RANKER, Analysis
from harness.outcomes.base import Outcome
from harness.workers import parameters
from harness.workers.manifest import Algorithm
from harness.workers.parameters import Setting
from harness.workers.registry import Registry

COMBINED = "combined/"
MAX_CANDIDATES = 1_000_000


@dataclass(frozen=True, eq=False)
class Configuration:
    """An algorithm with one complete parameter setting."""

    algorithm: Algorithm
    parameters: Setting
    shown: Setting  # those that are tuned or that the user set

    @cached_property
    def key(self) -> str:
        return digest(self.algorithm.digest, self.parameters)


@dataclass(frozen=True, eq=False)
class Candidate:
    learner: Configuration | None  # None is the baseline
    ranker: Configuration | None = None  # None where all features are used, so that rankers share that fit
    count: int = 0

    @cached_property
    def key(self) -> str:
        if self.learner is None:
            return BASELINE
        return digest(self.learner.key, self.ranker.key, self.count) if self.ranker else self.learner.key

    @cached_property
    def label(self) -> str:
        """Its parameters as JSON. The ranker's are prefixed."""
        of_ranker = {f"ranker:{name}": value for name, value in self.ranker.shown.items()} if self.ranker else {}
        return parameters.label({**(self.learner.shown if self.learner else {}), **of_ranker})


@dataclass(frozen=True, eq=False)
class Model:
    algorithm: str
    ranker: str  # empty without one
    candidates: tuple[Candidate, ...]  # in the order in which ties are broken: fewer features, then grid order
    rankers: tuple[Configuration, ...] = ()
    members: tuple["Model", ...] = ()  # the models that this one combines
    needs_held_out: bool = False  # whether it needs inner predictions even with one candidate, for a decision rule

    @property
    def nested(self) -> bool:
        return len(self.candidates) > 1 or self.needs_held_out

    @property
    def averages(self) -> bool:
        return self.algorithm == COMBINED + "average"

    @property
    def work_group(self) -> str:
        """Models behind the same ranker reuse its rankings, so they are best computed in the same place."""
        return self.ranker or self.algorithm


BASELINE_MODEL = Model(BASELINE, "", (Candidate(None),))


@dataclass(frozen=True)
class Lineup:
    """An analysis's algorithms for one kind of outcome, each with its settings."""

    learners: list[list[Configuration]]
    rankers: list[list[Configuration]]
    unranked: bool  # whether each learner also runs on all features


def lineup(analysis: Analysis, outcome: Outcome, registry: Registry, seed: int) -> Lineup:
    named = [pattern for pattern in analysis.algorithms or outcome.default_learners if pattern != BASELINE]
    ranker_names = [pattern for pattern in analysis.rankers if pattern != NO_RANKER]
    learners = registry.select(named, "learner", outcome.kind)
    rankers = registry.select(ranker_names, "ranker", outcome.kind)
    return Lineup(
        [
            _configurations(registry, learner, analysis.param, analysis.tune, analysis.tune_budget, seed)
            for learner in learners
        ],
        [
            _configurations(registry, ranker, analysis.ranker_param, tune=False, budget=None, seed=seed)
            for ranker in rankers
        ],
        unranked=not ranker_names or NO_RANKER in analysis.rankers,
    )


def models(entered: Lineup, counts: tuple[int | None, ...], combine: Sequence[str] = ()) -> tuple[Model, ...]:
    """The baseline, then each learner alone and behind each ranker. A count of None means all features."""
    found = [BASELINE_MODEL]
    for learners in entered.learners:
        name = learners[0].algorithm.id
        if entered.unranked:
            found.append(Model(name, "", tuple(Candidate(learner) for learner in learners)))
        for rankers in entered.rankers:
            if len(learners) * len(rankers) * len(counts) > MAX_CANDIDATES:
                raise InputError(
                    f"{name} has over {MAX_CANDIDATES:,} candidates.", "Use --tune-budget, or fewer values."
                )
            candidates = [
                Candidate(learner, ranker, count or 0)
                for count in counts
                for learner in learners
                for ranker in (rankers if count else [None])
            ]
            found.append(Model(name, rankers[0].algorithm.id, tuple(candidates), tuple(rankers)))
    members = tuple(found[1:])
    if combine and len(members) < 2:
        raise InputError("--combine needs at least two models.", "Name more learners with --algorithm.")
    all_candidates = tuple({candidate.key: candidate for member in members for candidate in member.candidates}.values())
    return (*found, *(Model(COMBINED + way, "", all_candidates, members=members) for way in combine))


def feature_counts(wanted: tuple[str, ...], features: int) -> tuple[int | None, ...]:
    """The counts that --num-features asks for, ascending and distinct. None stands for all features."""
    counts = set()
    for text in wanted:
        if text == "all":
            counts.add(features)
        elif re.fullmatch(r"\d{1,12}", text) and int(text) > 0:
            counts.add(int(text))
        elif re.fullmatch(r"\d*\.?\d+%", text) and 0 < Fraction(text[:-1]) <= 100:
            counts.add(round(Fraction(text[:-1]) * features / 100))  # exact, so that halves round to even
        else:
            raise InputError(
                f"'{text}' in --num-features is not a number of features.",
                "Give counts from 1, percentages up to 100%, or all: --num-features 10,5%,all.",
            )
    clipped = sorted({min(max(count, 1), features) for count in counts})
    return tuple(count if count < features else None for count in clipped)


def _configurations(
    registry: Registry, algorithm: Algorithm, given: Parameters, tune: bool, budget: int | None, seed: int
) -> list[Configuration]:
    axes = {
        name: values
        for pattern, values_by_name in given.items()
        if fnmatchcase(algorithm.id, pattern)
        for name, values in values_by_name.items()
    }
    registry.check_parameters(algorithm, axes)
    settings = parameters.settings(algorithm, axes, tune)
    if budget and budget < len(settings):
        # The first is the default. A larger budget keeps the settings of a smaller one, and so their fits.
        others = 1 + np.random.RandomState(derive_seed(seed, algorithm.id)).permutation(len(settings) - 1)
        settings = [settings[place] for place in [0, *sorted(others[: budget - 1])]]
    shown = [*(algorithm.grid if tune else ()), *axes]
    return [Configuration(algorithm, setting, {name: setting[name] for name in shown}) for setting in settings]
