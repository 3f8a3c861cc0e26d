"""The tables of how each outer fit came about: tuning, inner splits, timings and failures."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from harness.engine.planning.candidates import Candidate, Model
from harness.engine.planning.plan import AnalysisPlan
from harness.engine.planning.resampling import Fold
from harness.engine.split import Split
from harness.engine.storing.entries import Failure, Success
from harness.errors import printable
from harness.results.task_results import present
from harness.workers.parameters import label

Row = tuple[Any, ...]


def tuning_rows(split: Split) -> Iterator[Row]:
    for analysis, model in split.models:
        if model.nested or model.ranker or model.candidates[0].label != "{}":
            weights = {candidate.key: weight for candidate, weight in split.choice(analysis, model).items()}
            name = _name(split, analysis, model)
            scores = split.inner_scores(analysis, model) if model.nested else [None]
            for candidate, score in zip(model.candidates, scores, strict=True):
                yield (
                    *name,
                    _label(model, candidate),
                    _num_features(analysis, model, candidate),
                    score,
                    candidate.key in weights,
                    weights.get(candidate.key, 0.0),
                )


def inner_split_rows(split: Split) -> Iterator[Row]:
    samples = split.plan.data.task.samples
    for analysis in dict.fromkeys(analysis for analysis, model in split.models if model.nested):
        for fold in split.inner_folds(analysis.inner):
            for role, members in (("train", fold.train), ("test", fold.test)):
                yield from ((analysis.name, split.number, fold.inner, samples[row], role) for row in members)


def timing_rows(split: Split) -> Iterator[Row]:
    """Each model is charged in full for the fits and rankings that it shares, as if it had run alone."""
    for analysis, model in split.models:
        choice = split.choice(analysis, model)
        fits = _fits(split, [split.outer], analysis, choice)
        if not choice or len(fits) < len(choice):
            continue
        folds = split.inner_folds(analysis.inner) if model.nested else []
        inner = _rankings(split, folds, analysis, model.candidates) + _fits(split, folds, analysis, model.candidates)
        rankings, learner = _rankings(split, [split.outer], analysis, choice), next(iter(choice)).learner
        yield (
            *_name(split, analysis, model),
            *(
                round(sum(entry.train_seconds + entry.predict_seconds for entry in part), 6)
                for part in (inner, rankings)
            ),
            round(sum(fit.train_seconds for fit in fits), 6),
            round(sum(fit.predict_seconds for fit in fits), 6),
            round(sum(entry.cpu_seconds or 0.0 for entry in (*inner, *rankings, *fits)), 6),
            max(entry.peak_memory_bytes for entry in (*rankings, *fits)) >> 20,
            split.seed(split.outer, learner) if learner and len(choice) == 1 else None,
        )


def fit_warnings(split: Split) -> Iterator[Row]:
    """Each model's name with each warning of its outer fit and ranking. A combined model's are those of its members."""
    for analysis, model in split.models:
        if model.members:
            continue
        choice = split.choice(analysis, model)
        used = _rankings(split, [split.outer], analysis, choice) + _fits(split, [split.outer], analysis, choice)
        for text in dict.fromkeys(text for fit in used for text in fit.warnings):
            yield *_name(split, analysis, model)[:-1], printable(text)


def failure_rows(split: Split) -> Iterator[Row]:
    for analysis, model in split.models:
        name = _name(split, analysis, model)
        failures: list[tuple[int | None, Candidate, Failure]] = []
        for candidate in model.candidates if model.nested else ():
            results = split.inner_results(analysis, candidate)
            if isinstance(last := present(results[-1]), Failure):
                failures.append((len(results), candidate, last))
        chosen = split.choice(analysis, model)
        for candidate in chosen:
            if isinstance(outer := present(split.result(split.outer, analysis, candidate)), Failure):
                failures.append((None, candidate, outer))
        for inner, candidate, fit in failures:
            message = f"ranking failed: {fit.message}" if fit.depth else fit.message
            count = _num_features(analysis, model, candidate)
            yield *name, inner, _label(model, candidate), count, fit.status, printable(message), printable(fit.log)
        if not chosen and len(failures) == len(model.candidates):
            yield *name, None, "", None, failures[0][2].status, "every candidate failed in the inner loop", ""
        elif not chosen:
            message = (
                f"{analysis.metric.name} is undefined on every inner split; the training set is too small to tune on"
            )
            yield *name, None, "", None, "error", message, ""


def _fits(split: Split, folds: list[Fold], analysis: AnalysisPlan, candidates: Iterable[Candidate]) -> list[Success]:
    entries = (split.result(fold, analysis, candidate) for candidate in candidates for fold in folds)
    return [entry for entry in entries if isinstance(entry, Success)]


def _rankings(
    split: Split, folds: list[Fold], analysis: AnalysisPlan, candidates: Iterable[Candidate]
) -> list[Success]:
    rankers = dict.fromkeys(candidate.ranker for candidate in candidates)
    entries = (split.ranking(fold, analysis, ranker) for fold in folds for ranker in rankers if ranker)
    return [entry for entry in entries if isinstance(entry, Success)]


def _name(split: Split, analysis: AnalysisPlan, model: Model) -> Row:
    return split.plan.name, analysis.name, model.algorithm, model.ranker, split.number


def _label(model: Model, candidate: Candidate) -> str:
    """A candidate's parameters as JSON. Those of a combined model also say which learner and ranker it is."""
    if not model.members or not candidate.learner:
        return candidate.label
    named = {"algorithm": candidate.learner.algorithm.id}
    if candidate.ranker:
        named["ranker"] = candidate.ranker.algorithm.id
    return label({**json.loads(candidate.label), **named})


def _num_features(analysis: AnalysisPlan, model: Model, candidate: Candidate) -> int | None:
    return (candidate.count or analysis.rankable) if model.ranker or candidate.ranker else None
