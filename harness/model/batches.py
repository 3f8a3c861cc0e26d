"""A new cohort's batches: which are training's, and which are aligned from their own values."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from harness.errors import InputError, listing
from harness.preprocessing.aligning import FEWEST_TO_ALIGN, Align, Target, is_another_batch
from harness.preprocessing.flat_state import rebuilt
from harness.preprocessing.pipeline import Predictors, State, apply_step
from harness.progress import Progress

Aligners = list[tuple[Align, State]]  # a model's fitted steps, one for each assay that training aligned

_FEWEST_IN_A_NEW_BATCH = 4  # unless training's batches were as small
_SLIGHT_EFFECT = 0.1  # batch effects whose variance is under this share of the samples' may go uncorrected


@dataclass(frozen=True, eq=False)
class Aligned:
    """Some samples of one assay that were aligned from their own values."""

    assay: int
    samples: np.ndarray  # a mask
    shares: np.ndarray | None = None  # of the classes, as estimated
    separation: float = 0.0  # of the classes in this assay, which says how far to trust the shares

    @classmethod
    def of(cls, assay: int, target: Target, values: np.ndarray, samples: np.ndarray) -> "Aligned":
        if target.classes is None or samples.sum() < FEWEST_TO_ALIGN:
            return cls(assay, samples)
        return cls(assay, samples, target.class_mix(values[:, samples]), float(target.classes.centres.var()))


def with_training_steps(
    aligners: Aligners, data: Predictors, allow_scale_change: bool, progress: Progress
) -> tuple[Predictors, list[Aligned]]:
    """As in a run: a batch of training gets the correction that was learned, and any other is aligned by itself."""
    assert data.batches is not None
    _require_batches(data.batches)
    batches, new, namesakes = data.batches.copy(), [], []
    spans = [step.span for step, _ in aligners if step.span]
    blocks = [data.values[data.rows_of(span)] for span in spans]
    for name in sorted(set(batches)):
        members = data.batches == name
        pairs = zip(aligners, blocks, strict=True)
        evidence = [step.evidence_against(state, name, block[:, members]) for (step, state), block in pairs]
        if not is_another_batch(np.concatenate(evidence)):
            continue
        if name in aligners[0][1]["batches"] or name in aligners[0][0].pooled:
            namesakes.append(name)
        if _is_too_small(aligners, name, members.sum(), allow_scale_change, progress):
            batches[members] = None
        else:
            batches[members] = f"{name}\n"  # no batch of training has this name
            new.append(name)
    if namesakes:
        progress.notice(f"Training had batches called {listing(namesakes, 5)} too, but their values show other ones.")
    if any(new):
        progress.notice(f"Batches that training did not see are aligned from their own values: {listing(new, 5)}.")
    aligned = [
        Aligned.of(data.assays.index(span), rebuilt(Target, state), block, data.batches == name)
        for (_, state), span, block in zip(aligners, spans, blocks, strict=True)
        for name in new
    ]
    return _applied(aligners, data, batches), aligned


def with_format_2_steps(aligners: Aligners, data: Predictors, align: bool) -> tuple[Predictors, list[Aligned]]:
    """Such a model knows its batches by their names alone, and aligns others only when asked."""
    assert data.batches is not None
    is_new = np.array([batch not in aligners[0][1]["batches"] for batch in data.batches])
    if not align:
        return _applied(aligners, data, np.where(is_new, np.array(None), data.batches)), []
    require_enough_samples(data.batches[is_new])
    return _applied(aligners, data, data.batches), [Aligned(0, is_new)] if is_new.any() else []


def cohorts_of(data: Predictors, assay: int, aligned: list[Aligned]) -> Iterator[np.ndarray]:
    """Masks of the samples that are judged together: each batch that is large enough, and then all the others.

    A large batch that was aligned from its own values needs no judging.
    """
    batches, others = data.batches, np.ones(data.values.shape[1], bool)
    for part in aligned:
        if part.assay == assay and part.samples.sum() >= FEWEST_TO_ALIGN:
            others = others & ~part.samples
    for name, size in sorted(Counter(() if batches is None else filter(None, batches[others])).items()):
        if size >= FEWEST_TO_ALIGN:
            yield (members := (batches == name) & others)
            others = others & ~members
    if others.any():
        yield others


def require_enough_samples(batches: np.ndarray) -> None:
    _require_batches(batches)
    for batch, size in Counter(batches).items():
        if size < FEWEST_TO_ALIGN:
            raise InputError(
                f"Aligning takes at least {FEWEST_TO_ALIGN} samples, and {repr(batch) if batch else 'the cohort'} has "
                f"{size}: with fewer, it would remove the differences between patients.",
                "Give more samples of the same platform, or train with --scale rank, which needs no aligning.",
            )


def _require_batches(batches: np.ndarray) -> None:
    if count := sum(batch is None for batch in batches):
        raise InputError(f"{count} samples have no batch.", "Fill in their batch, or leave them out with --keep.")


def _is_too_small(aligners: Aligners, name: str, size: int, allow_scale_change: bool, progress: Progress) -> bool:
    """Whether a new batch has too few samples to align. Where batch effects are more than slight, that is refused."""
    fewest = min(_FEWEST_IN_A_NEW_BATCH, int(np.median(aligners[0][1]["sizes"])))
    if size >= fewest:
        return False
    if max(state["ratio"].mean() for _, state in aligners) > _SLIGHT_EFFECT:
        cause = f"The batch {name!r} is not one of training's, and aligning it takes {fewest} samples, not {size}."
        if not allow_scale_change:
            raise InputError(cause, "Give more samples of that batch, or predict regardless with --allow-scale-change.")
        progress.warning(f"{cause} It is predicted as it is.")
    return True


def _applied(aligners: Aligners, data: Predictors, batches: np.ndarray) -> Predictors:
    named = replace(data, batches=batches)
    for step, state in aligners:
        named = apply_step(step, state, named)
    return replace(named, batches=data.batches)
