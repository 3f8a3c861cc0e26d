"""Finding a saved model's genes in a new cohort, and checking that the cohort has what the model needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from harness.data.features import IN_MEMORY
from harness.data.genes import gene_means, match_genes, stem
from harness.data.names import make_unique
from harness.errors import InputError, listing
from harness.model.folder import SavedModel
from harness.progress import Progress
from harness.tasks.assays import Assay
from harness.tasks.task import Cohort

_NEARLY_ALL = 0.9
_LEAST_SHARE_OF_OTHERS = 0.25  # of a profile's genes outside the model's own, which alone are a biased guide
_FEWEST_SAMPLES_FOR_ABSENCE = 5  # in fewer, a gene that is listed but blank is an ordinary gap
_CLEARLY_BETTER = 0.9  # a file that shares under this much of the best one's genes with an assay is no rival


@dataclass(frozen=True, eq=False)
class MatchedGenes:
    values: np.ndarray  # every gene of the model's genes.tsv x the cohort's samples; NaN where the cohort has none
    sources: tuple[Assay, ...]  # for each of the model's assays, the cohort's that it was found in


def matched_genes(model: SavedModel, cohort: Cohort, allow_missing: bool, progress: Progress) -> MatchedGenes:
    values, listed = np.full((len(model.genes), len(cohort.samples)), np.nan), np.zeros(len(model.genes), bool)
    if not len(values):
        return MatchedGenes(values, ())
    names, used, sources = model.genes["feature"].to_numpy(), model.used_genes, _sources(model, cohort, allow_missing)
    for assay, source in zip(model.assays, sources, strict=True):
        found = cohort.expression[source.rows]
        means = model.genes["mean"].to_numpy()[assay.rows], gene_means(found)
        match = match_genes(names[assay.rows].tolist(), make_unique(cohort.features[source.rows]), means)
        match.require_clear(() if allow_missing else names[used[(assay.start <= used) & (used < assay.stop)]])
        for notice in match.notices:
            progress.notice(notice)
        listed[assay.rows] = match.rows >= 0
        values[assay.rows][match.rows >= 0] = found[match.rows[match.rows >= 0]]
        if source.omits_zeros and (unlisted := int((match.rows < 0).sum())):
            values[assay.rows][match.rows < 0], listed[assay.rows] = 0, True
            progress.notice(
                f"{source.name!r} lists only what was found, so the {unlisted:,} of the model's {assay.size:,} "
                "features that it does not list were taken as 0."
            )
        if assay.kind.is_linear and source.is_wide and not model.details.is_legacy:
            values[assay.rows, ~(found > 0).any(axis=0)] = np.nan  # a library without a single read measured nothing
        unmeasured = np.array(cohort.samples)[np.isnan(values[assay.rows]).all(axis=0)]
        if len(unmeasured) and source.size and len(model.assays) > 1:
            progress.warning(
                f"The assay {assay.name!r} has no values for {listing(unmeasured, 20)}, so any prediction for them is "
                "less sure."
            )
    blank = np.isnan(values).all(axis=1)
    absent = blank.copy() if len(cohort.samples) >= _FEWEST_SAMPLES_FOR_ABSENCE else ~listed
    for assay, trained in zip(model.assays, model.details.assays, strict=True):
        if trained.missing and not blank[assay.rows].all():  # a protein can go undetected in a whole group of patients
            absent[assay.rows] = ~listed[assay.rows]
    if len(used):
        _check_used_genes(np.isnan(values[used]), absent[used], pd.Series(names[used]), cohort, allow_missing, progress)
    _check_profiles(model, blank, progress)
    return MatchedGenes(values, sources)


def _sources(model: SavedModel, cohort: Cohort, allow_missing: bool) -> tuple[Assay, ...]:
    """An assay is found by its name, else by its genes. One that the cohort lacks gets a source without features."""
    nothing = replace(model.assays[0], start=0, stop=0)
    if not cohort.assays:
        return (nothing,) * len(model.assays)
    if model.details.is_legacy:  # it was trained on all files, joined
        return (replace(cohort.assays[0], stop=len(cohort.features)),)
    if len(model.assays) == len(cohort.assays) == 1:
        return cohort.assays
    trained = {assay.name for assay in model.assays if stem(assay.name) != IN_MEMORY}
    by_name = {assay.name: assay for assay in cohort.assays if assay.name in trained}
    free = [assay for assay in cohort.assays if assay.name not in trained]
    used = model.genes["feature"].iloc[model.used_genes]
    genes = [set(used[(assay.start <= used.index) & (used.index < assay.stop)]) for assay in model.assays]
    sources = [
        by_name.get(assay.name) or _best_source(model, assay, cohort, free) if needed else None
        for assay, needed in zip(model.assays, genes, strict=True)
    ]
    for first, second in combinations(range(len(sources)), 2):
        if (source := sources[first]) and source is sources[second]:
            pair, listed = (model.assays[first], model.assays[second]), cohort.features[source.rows]
            _require_distinct_genes(model, pair, (genes[first], genes[second]), listed)
    lacking = [
        assay.name for assay, needed, source in zip(model.assays, genes, sources, strict=True) if needed and not source
    ]
    if lacking and any(sources) and not allow_missing:
        flags = " ".join(f"--data {name}=FILE" for name in lacking)
        raise InputError(
            f"Of the model's assays, the data lack {listing(lacking)}.",
            f"Add {flags}. If the features have other names, rename them with --feature-map. --allow-missing-genes "
            "fills in training's values.",
        )
    return tuple(source or nothing for source in sources)


def _require_distinct_genes(
    model: SavedModel, assays: tuple[Assay, Assay], used: tuple[set[str], set[str]], listed: Sequence[str]
) -> None:
    """One file can hold what a model uses of two assays, unless it has genes that could be of either."""
    first, second = (set(model.genes["feature"][assay.rows]) for assay in assays)
    if shared := (used[0] & used[1]) or first.intersection(second, listed) - used[0] - used[1]:
        names = [assay.name for assay in assays]
        raise InputError(
            f"The model's assays {listing(names)} both have {listing(sorted(shared), 3)}, so one file cannot "
            "stand for both.",
            f"Give each assay its own file: --data {names[0]}=FILE --data {names[1]}=FILE.",
        )


def _best_source(model: SavedModel, assay: Assay, cohort: Cohort, candidates: list[Assay]) -> Assay | None:
    genes = set(map(stem, model.genes["feature"][assay.rows]))
    shared = [len(genes.intersection(map(stem, cohort.features[other.rows]))) for other in candidates]
    rivals = [other for other, count in zip(candidates, shared, strict=True) if count > _CLEARLY_BETTER * max(shared)]
    for fitting in (lambda other: other.kind == assay.kind, lambda other: assay.name in other.name):
        rivals = list(filter(fitting, rivals)) or rivals
    if len(rivals) > 1:
        raise InputError(
            f"The model's assay {assay.name!r} could be any of {listing(other.name for other in rivals)}.",
            f"Say which with --data {assay.name}=FILE.",
        )
    return rivals[0] if rivals else None


def _check_used_genes(
    gaps: np.ndarray, absent: np.ndarray, names: pd.Series, cohort: Cohort, allow_missing: bool, progress: Progress
) -> None:
    cause = f"{absent.sum():,} of the model's {len(names):,} genes are not in the data: {listing(names[absent], 5)}."
    if absent.all():
        raise InputError(
            cause, f"The data has {listing(cohort.features, 3) or 'none'}. Rename them with --feature-map."
        )
    if absent.any() and not allow_missing:
        raise InputError(
            cause,
            "Give every assay of training. Or train again with --features, naming the genes of this data set; or "
            "rename genes with --feature-map; or fill in training's values with --allow-missing-genes.",
        )
    if absent.any():
        progress.warning(f"{cause} Their training medians stand in.")
    if count := int(gaps[~absent].sum()):
        progress.notice(f"Missing values filled as in training: {count:,}.")


def _check_profiles(model: SavedModel, blank: np.ndarray, progress: Progress) -> None:
    """Depth and ranks come from many of a sample's genes, so a table of the model's genes alone gives wrong ones."""
    for profile in model.pipeline.profiles(len(blank)):
        present, others = ~blank[profile.genes], ~blank[np.setdiff1d(profile.genes, model.used_genes)]
        assay = next(assay for assay in model.assays if profile.genes[0] < assay.stop)
        is_used = ((assay.start <= model.used_genes) & (model.used_genes < assay.stop)).any()
        if not is_used or not len(others) or present.mean() >= _NEARLY_ALL:
            continue
        cause = f"The model {profile.purpose} among {len(present):,} genes, and the data have only {present.sum():,}."
        if present.sum() < min(profile.enough, len(present) / 2) or others.mean() < _LEAST_SHARE_OF_OTHERS:
            raise InputError(
                cause, "Give the samples' whole profiles, or train native/panel, which needs only its own genes."
            )
        progress.warning(cause)
