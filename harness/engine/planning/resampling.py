"""A task's outer and inner splits, by number."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.digests import derive_seed, digest
from harness.errors import InputError, listing
from harness.evaluation import splits
from harness.outcomes.base import Outcome
from harness.outcomes.metric import Metric

ALL_SAMPLES = 0  # the number of the split that trains on everything, as a final model does
# With this many samples, four fifths of them already give nearly the final model, so half of the folds will do.
_NEAR_FINAL_FOLDS, _MANY_SAMPLES = 10, 300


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
        rows = np.arange(len(self.outcome))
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

    def near_final_design(self) -> Design:
        """Folds that train on nearly all samples, so that their held-out predictions spread as a final model's do."""
        folds = _NEAR_FINAL_FOLDS if len(self.outcome) < _MANY_SAMPLES else _NEAR_FINAL_FOLDS // 2
        return Design(1, max(min(folds, *self.spans().values()), 2))

    def spans(self) -> dict[str, int]:
        """In how many samples, or groups, each part of the outcome occurs that must be trained on and tested."""
        units, strata = np.arange(len(self.outcome)) if self.groups is None else self.groups, self.outcome.strata
        spans = {name: len(set(units[strata == code])) for code, name in self.outcome.required_strata.items()}
        return spans or {"the outcome": len(set(units))}

    def _test_mask(self, rows: np.ndarray, folds: int | None, number: int, *within: int) -> np.ndarray:
        strata, groups = self.outcome.take(rows).strata, None if self.groups is None else self.groups[rows]
        if folds is None:
            return splits.holdout(strata, groups, self.train_proportion, derive_seed(self.seed, *within, number))
        repeat, fold = divmod(number - 1, folds)
        return splits.folds(strata, groups, folds, derive_seed(self.seed, *within, repeat + 1)) == fold


def check_outer_splits(resampler: Resampler, task: str) -> list[str]:
    """Refuse a design that cannot be carried out. Gives warnings about one that can, but poorly."""
    outcome = resampler.outcome
    if resampler.cohorts is not None:
        return _check_cohorts(resampler, task)
    units = np.arange(len(outcome)) if resampler.groups is None else resampler.groups
    noun = "samples" if resampler.groups is None else "groups"
    spans = resampler.spans()
    rarest = min(spans, key=spans.__getitem__)
    if spans[rarest] < 2:
        raise InputError(
            f"In task '{task}', {rarest} occurs in only 1 of the {noun}, so it cannot be both trained on and tested.",
            "Choose a finer --group or --group none, or leave those samples out with --keep.",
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
        if not resampler.outcome.take(fold.train).is_informative:
            raise InputError(
                f"In task '{task}', leaving out cohort '{cohort}' leaves nothing to learn from: "
                f"{resampler.outcome.take(fold.train).summary() if len(fold.train) else 'no samples'}.",
                "Choose another column for --test-by, or use --group in its place.",
            )
        if shared := len(resampler.outcome) - len(fold.train) - len(fold.test):
            warnings.append(f"{shared} samples share a group with cohort '{cohort}', and are left out of its training.")
        metrics = resampler.outcome.metrics
        if missing := [name for name in metrics if not _can_score(resampler, fold, [fold], metrics[name])]:
            warnings.append(
                f"The cohort '{cohort}' has {resampler.outcome.take(fold.test).summary()}, so it is left out of the "
                f"mean {metrics[missing[0]].title} and of any other mean that it cannot give."
            )
    return warnings


def check_metric(resampler: Resampler, metric: Metric, count: int, task: str) -> None:
    """Refuse a design if none of its test sets can give the metric. Pooling them is no remedy, as it is biased."""

    def is_given(metric: Metric) -> bool:
        outer = map(resampler.outer, range(1, min(count, resampler.folds or count) + 1))
        return any(_can_score(resampler, fold, [fold], metric) for fold in outer)

    if not is_given(metric):
        others = [name for name, other in resampler.outcome.metrics.items() if is_given(other)]
        larger = "Use fewer --folds" if resampler.folds else "Lower --train-proportion, or choose a finer --group"
        raise InputError(
            f"In task '{task}', no test set can give {metric.title}, which needs {metric.needs} in each.",
            ("Choose another column for --test-by" if resampler.cohort_names else larger)
            + (f", or use --metric with one of {listing(others, len(others))}." if others else "."),
        )


def _can_score(resampler: Resampler, outer: Fold, folds: Iterable[Fold], metric: Metric) -> bool:
    """Whether a score is defined depends on the truth alone, so the baseline's stands for every model's."""
    outcome = resampler.outcome.with_time_grid(outer.train)
    for fold in folds:
        if len(fold.test) and len(fold.train):
            guess = outcome.take(fold.train).baseline(len(fold.test))
            if not np.isnan(outcome.truth(fold.train, fold.test).scores(metric, [guess])[0]):
                return True
    return False


def check_inner_splits(resampler: Resampler, design: Design, metric: Metric, splits: Iterable[int], task: str) -> None:
    """Refuse an inner loop if any of the outer training sets cannot be split again, or scored."""
    for split in splits:
        outer, cohorts = resampler.outer(split), resampler.cohort_names
        which = f"without cohort '{cohorts[split - 1]}'" if cohorts and split else f"of split {split or 1}"
        # The inner splits of one training set differ only by chance, so its first round shows whether they exist.
        first = resampler.inner(outer, Design(1, design.folds))
        if not all(len(fold.test) and len(fold.train) for fold in first):
            raise InputError(
                f"In task '{task}', the training set {which} has too few samples or groups for an inner loop.",
                "Choose a finer --group, lower --inner-folds, or give each parameter and --num-features one value.",
            )
        if not (
            _can_score(resampler, outer, first, metric)
            or _can_score(resampler, outer, resampler.inner(outer, design), metric)
        ):
            raise InputError(
                f"In task '{task}', no inner test set of the training set {which} can give {metric.title}, "
                f"which needs {metric.needs} in each.",
                "Choose a finer --group or another --metric, lower --inner-folds, "
                "or give each parameter and --num-features one value.",
            )
