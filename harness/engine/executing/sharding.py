"""Divide a study among the shards of a job array, or among nodes. Every machine arrives at the same division."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from harness.engine.planning.candidates import Model
from harness.engine.planning.plan import AnalysisPlan, Plan, TaskPlan
from harness.errors import InputError

Item = TypeVar("Item")

MAX_SHARDS = 100_000
# With several pieces each, those who get a slow one do not finish far behind the others.
_PIECES_EACH = 4
# What a fit costs whatever its size, counted in cells of the matrix.
_FIT_CELLS = 100_000


@dataclass(frozen=True)
class Shard:
    number: int
    count: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", str(text).strip())
        if not match or not 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS:
            raise InputError(
                f"'{text}' is not a shard.",
                f"Write --shard I/N, with I from 1 to N and N at most {MAX_SHARDS:,}. Number a job array from 1.",
            )
        return cls(int(match[1]), int(match[2]))


@dataclass(frozen=True, eq=False)
class Piece:
    """One outer split of one task, or a part of it that has no fit in common with its other parts."""

    task: TaskPlan
    split: int
    part: frozenset[str] | None
    weight: int


def shard_pieces(plan: Plan, shard: Shard) -> list[Piece]:
    """The pieces that are this shard's. They are in the study's order, so that each task's matrix is read once."""
    pieces = divide(((task, split) for task in plan.with_permutations() for split in task.splits), shard.count)

    def kind(piece: Piece) -> tuple[tuple[str, ...], str, int]:
        # Tasks of one key can have fits in common, so they stay together. The part comes first so that, among
        # equal weights, the splits of a slow learner are assigned in a row and reach different shards.
        return tuple(sorted(piece.part or ())), piece.task.key, piece.split

    weights: dict[tuple[tuple[str, ...], str, int], int] = defaultdict(int)
    for piece in pieces:
        weights[kind(piece)] += piece.weight
    assigned = set(_balanced(dict(sorted(weights.items())), shard.count)[shard.number - 1])
    return [piece for piece in pieces if kind(piece) in assigned]


def divide(splits: Iterable[tuple[TaskPlan, int]], machines: int) -> list[Piece]:
    """Cut splits into pieces for `machines`. A split stays whole unless it is too heavy to spread evenly."""
    known: dict[tuple[AnalysisPlan, ...], dict[frozenset[str], int]] = {}
    weighed = []
    for task, split in splits:
        active = tuple(analysis for analysis in task.analyses if split <= analysis.splits)
        if active not in known:
            known[active] = _independent_work(task, active)
        weighed.append((task, split, known[active]))
    total = sum(sum(groups.values()) for _, _, groups in weighed)
    pieces = []
    for task, split, groups in weighed:
        weight = sum(groups.values())
        parts = min(weight * machines * _PIECES_EACH // total + 1, len(groups)) if machines > 1 else 1
        for chosen in _balanced(groups, parts):
            part = frozenset[str]().union(*chosen) if parts > 1 else None
            pieces.append(Piece(task, split, part, sum(groups[group] for group in chosen)))
    return pieces


def _independent_work(task: TaskPlan, analyses: Sequence[AnalysisPlan]) -> dict[frozenset[str], int]:
    """Sets of work groups that have no fit in common, each with its weight."""
    weights: dict[str, int] = defaultdict(int)
    joined: dict[object, set[str]] = defaultdict(set)
    for analysis in analyses:
        for model in analysis.models:
            weights[model.work_group] += _weight(task, analysis, model)
            joined[model].update(member.work_group for member in (model, *model.members))
            if model.candidates[-1].ranker is None:
                # Every ranker's "all features" candidate is the same fit.
                joined[analysis.pipeline.key, model.algorithm].add(model.work_group)
    return {group: sum(weights[name] for name in group) for group in _merged(weights, joined.values())}


def _merged(names: Iterable[str], links: Iterable[set[str]]) -> Iterator[frozenset[str]]:
    groups = {name: frozenset([name]) for name in names}
    for linked in links:
        union = frozenset[str]().union(*(groups[name] for name in linked))
        groups.update(dict.fromkeys(union, union))
    yield from dict.fromkeys(groups.values())


def _weight(task: TaskPlan, analysis: AnalysisPlan, model: Model) -> int:
    """A guess at its cost in one split. It is a whole number, so that no two machines round it differently."""
    if model.candidates[0].learner is None:
        return 1
    samples, genes = len(task.outcome), 0 if analysis.predictors == "clinical" else task.data.genes
    all_candidates = sum(_FIT_CELLS + samples * (candidate.count or genes) for candidate in model.candidates)
    return (
        all_candidates * analysis.inner.count + all_candidates // len(model.candidates)
        if model.nested
        else all_candidates
    )


def _balanced(weights: Mapping[Item, int], count: int) -> list[list[Item]]:
    """Put items in `count` bins of about equal weight, by the longest-processing-time rule (Graham 1969).

    The heaviest item goes first, each to the bin that is then the lightest.
    """
    bins: list[list[Item]] = [[] for _ in range(count)]
    loads = [(0, number) for number in range(count)]
    for item in sorted(weights, key=lambda item: -weights[item]):
        load, lightest = loads[0]
        bins[lightest].append(item)
        heapq.heapreplace(loads, (load + weights[item], lightest))
    return bins
