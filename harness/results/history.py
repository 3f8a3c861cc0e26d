"""The tables of how each outer fit came about: tuning, inner splits, timings and failures."""

from collections.abc import Iterator
from typing import Any

from harness.engine.planning.candidates import Candidate, Model
from harness.engine.planning.plan import AnalysisPlan
from harness.engine.split import Split
from harness.engine.storing.entries import Fit
from harness.results.tables import MODEL
from harness.results.task_results import present

Row = tuple[Any, ...]

TUNING = [*MODEL, "split", "parameters", "num_features", "inner_score", "chosen"]
INNER_SPLITS = ["analysis", "split", "inner_split", "sample", "role"]
TIMINGS = [
    *MODEL,
    *("split", "tune_seconds", "rank_seconds", "train_seconds", "predict_seconds", "cpu_seconds"),
    *("worker_peak_mb", "seed"),
]
FAILURES = [*MODEL, "split", "inner_split", "parameters", "num_features", "status", "message", "log"]


def tuning_rows(split: Split) -> Iterator[Row]:
    for analysis, model in split.models:
        if model.nested or model.ranker or model.candidates[0].label != "{}":
            chosen, name = split.choice(analysis, model), _name(split, analysis, model)
            for candidate in model.candidates:
                score = split.inner_score(analysis, candidate) if model.nested else None
                yield *name, candidate.label, _num_features(analysis, model, candidate), score, candidate is chosen


def inner_split_rows(split: Split) -> Iterator[Row]:
    samples = split.plan.source.task.samples
    for analysis in dict.fromkeys(analysis for analysis, model in split.models if model.nested):
        for fold in split.inner_folds(analysis.inner):
            for role, members in (("train", fold.train), ("test", fold.test)):
                yield from ((analysis.name, split.number, fold.inner, samples[row], role) for row in members)


def timing_rows(split: Split) -> Iterator[Row]:
    """Each model is charged in full for a ranking that it shares, as if it had run alone."""
    for analysis, model in split.models:
        candidate = split.choice(analysis, model)
        if not candidate or not (fit := present(split.result(split.outer, analysis, candidate))).ok:
            continue
        inner = _inner_fits(split, analysis, model) if model.nested else []
        ranking = [present(split.ranking(split.outer, analysis, candidate.ranker))] if candidate.ranker else []
        yield (
            *_name(split, analysis, model),
            *(round(sum(one.train_seconds + one.predict_seconds for one in part), 6) for part in (inner, ranking)),
            round(fit.train_seconds, 6),
            round(fit.predict_seconds, 6),
            round(sum(one.cpu_seconds or 0.0 for one in (*inner, *ranking, fit)), 6),
            max(one.peak_memory_bytes for one in (*ranking, fit)) >> 20,
            split.seed(split.outer, candidate.learner) if candidate.learner else None,
        )


def failure_rows(split: Split) -> Iterator[Row]:
    for analysis, model in split.models:
        name = _name(split, analysis, model)
        failures: list[tuple[int | None, Candidate, Fit]] = []
        for candidate in model.candidates if model.nested else ():
            results = split.inner_results(analysis, candidate)
            if not (last := present(results[-1])).ok:
                failures.append((len(results), candidate, last))
        chosen = split.choice(analysis, model)
        if chosen and not (fit := present(split.result(split.outer, analysis, chosen))).ok:
            failures.append((None, chosen, fit))
        for inner, candidate, fit in failures:
            message = f"ranking failed: {fit.message}" if fit.depth else fit.message
            count = _num_features(analysis, model, candidate)
            yield *name, inner, candidate.label, count, fit.status, _one_line(message), _one_line(fit.log)
        if not chosen and len(failures) == len(model.candidates):
            yield *name, None, "", None, failures[0][2].status, "every candidate failed in the inner loop", ""
        elif not chosen:
            message = f"{analysis.metric.name} is undefined on every inner split; a class is too rare to tune on"
            yield *name, None, "", None, "error", message, ""


def _inner_fits(split: Split, analysis: AnalysisPlan, model: Model) -> list[Fit]:
    rankers = dict.fromkeys(candidate.ranker for candidate in model.candidates)
    rankings = (split.ranking(fold, analysis, r) for fold in split.inner_folds(analysis.inner) for r in rankers if r)
    learners = (fit for candidate in model.candidates for fit in split.inner_results(analysis, candidate))
    return [fit for fit in (*rankings, *learners) if fit]


def _name(split: Split, analysis: AnalysisPlan, model: Model) -> Row:
    return split.plan.name, analysis.name, model.algorithm, model.ranker, split.number


def _num_features(analysis: AnalysisPlan, model: Model, candidate: Candidate) -> int | None:
    return candidate.count or analysis.rankable if model.ranker else None


def _one_line(text: str) -> str:
    """So that each failure is one line of the table."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)
