"""A task's outer and inner splits, by number."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.data.task import ClassOutcome, Outcome
from harness.digests import derive_seed, digest
from harness.errors import InputError, listing
from harness.evaluation import splits

ALL_SAMPLES = 0  # the number of the split that trains on everything, as a final model does


@dataclass(frozen=True, eq=False)
class Fold:
    """The rows of one training set, and of the test set that goes with it."""

    split: int
    inner: int  # from 1; 0 for the outer split itself
    train: np.ndarray
    test: np.ndarray

    @cached_property
    def digest(self) -> str:
        return digest(self.split, self.inner, self.train.astype("<i4").data, self.test.astype("<i4").data)


@dataclass(frozen=True)
class Design:
    """Monte Carlo splits, or repeated k-fold."""

    iterations: int
    folds: int | None = None

    @property
    def count(self) -> int:
        return self.iterations * (self.folds or 1)


@dataclass(frozen=True, eq=False)
class Resampler:
    outcome: Outcome
    groups: np.ndarray | None
    cohorts: np.ndarray | None
    seed: int
    train_proportion: float
    folds: int | None

    @property
    def cohort_names(self) -> list[str]:
        return [] if self.cohorts is None else sorted(set(self.cohorts))

    def split_count(self, iterations: int) -> int:
        return len(self.cohort_names) or Design(iterations, self.folds).count

    def outer(self, split: int) -> Fold:
        rows = np.arange(len(self.outcome.strata))
        if split == ALL_SAMPLES:
            return Fold(split, 0, rows, rows[:0])
        if self.cohorts is None:
            in_test = self._test_mask(rows, self.folds, split)
            return Fold(split, 0, rows[~in_test], rows[in_test])
        in_test = self.cohorts == self.cohort_names[split - 1]
        # A group that spans cohorts must not be trained on while it is tested.
        held_out = in_test if self.groups is None else np.isin(self.groups, self.groups[in_test])
        return Fold(split, 0, rows[~held_out], rows[in_test])

    def inner(self, outer: Fold, design: Design) -> list[Fold]:
        masks = (self._test_mask(outer.train, design.folds, n, outer.split) for n in range(1, design.count + 1))
        return [Fold(outer.split, n, outer.train[~mask], outer.train[mask]) for n, mask in enumerate(masks, 1)]

    def _test_mask(self, rows: np.ndarray, folds: int | None, number: int, *within: int) -> np.ndarray:
        strata, groups = self.outcome.strata[rows], None if self.groups is None else self.groups[rows]
        if folds is None:
            return splits.holdout(strata, groups, self.train_proportion, derive_seed(self.seed, *within, number))
        repeat, fold = divmod(number - 1, folds)
        return splits.folds(strata, groups, folds, derive_seed(self.seed, *within, repeat + 1)) == fold


def check_outer_splits(resampler: Resampler, task: str) -> list[str]:
    """Refuse a design that cannot be carried out. Gives warnings about one that can, but poorly."""
    outcome = resampler.outcome
    if resampler.cohorts is not None:
        return _check_cohorts(resampler, task)
    units = np.arange(len(outcome.strata)) if resampler.groups is None else resampler.groups
    noun = "samples" if resampler.groups is None else "groups"
    names = [f"class '{label}'" for label in outcome.labels] if isinstance(outcome, ClassOutcome) else ["", "the event"]
    spans = {name: len(set(units[outcome.strata == code])) for code, name in enumerate(names) if name}
    rarest = min(spans, key=spans.__getitem__)
    if spans[rarest] < 2:
        raise InputError(
            f"In task '{task}', {rarest} occurs in only 1 of the {noun}, so it cannot be both trained on and tested.",
            "Choose a finer --group, or leave those samples out with --keep.",
        )
    if resampler.folds and resampler.folds > len(set(units)):
        raise InputError(
            f"Task '{task}' has {len(set(units))} {noun}, too few for {resampler.folds} folds.", "Lower --folds."
        )
    if resampler.folds and resampler.folds > spans[rarest]:
        return [
            f"{rarest} occurs in only {spans[rarest]} {noun}, so some of the {resampler.folds} folds do not test it, "
            "and scores that need it are missing there."
        ]
    if not resampler.folds and not len(resampler.outer(1).test):
        raise InputError(f"The groups of task '{task}' leave no samples to test on.", "Choose a finer --group.")
    return []


def _check_cohorts(resampler: Resampler, task: str) -> list[str]:
    warnings = []
    if len(resampler.cohort_names) < 2:
        raise InputError(
            f"In task '{task}', the --test-by column has only {listing(resampler.cohort_names)}.",
            "Name a column with at least two cohorts.",
        )
    for split, cohort in enumerate(resampler.cohort_names, 1):
        fold = resampler.outer(split)
        trained = set(resampler.outcome.strata[fold.train])
        if len(trained) < 2 if isinstance(resampler.outcome, ClassOutcome) else 1 not in trained:
            raise InputError(
                f"In task '{task}', leaving out cohort '{cohort}' leaves one class, or no event, to train on.",
                "Choose another column for --test-by, or use --group in its place.",
            )
        if shared := len(resampler.outcome.strata) - len(fold.train) - len(fold.test):
            warnings.append(f"{shared} samples share a group with cohort '{cohort}', and are left out of its training.")
        if isinstance(resampler.outcome, ClassOutcome) and len(set(resampler.outcome.strata[fold.test])) < 2:
            warnings.append(f"cohort '{cohort}' has one class, so AUROC and the like are missing there.")
    return warnings


def check_inner_splits(resampler: Resampler, design: Design, task: str) -> None:
    if any(not len(fold.test) for fold in resampler.inner(resampler.outer(1), design)):
        raise InputError(
            f"A training set of task '{task}' has too few samples or groups to be split again for the inner loop.",
            "Lower --inner-folds, or give each parameter and --num-features one value.",
        )
