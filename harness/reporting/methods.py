"""methods.md: a methods text for a paper, from the run's record."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from harness.options import BASELINE
from harness.outcomes import METRICS
from harness.reporting import words
from harness.reporting.words import counted, series
from harness.results.across import LEAST_DATASETS, tasks_by_metric

RunRecord = dict[str, Any]

_PREDICTORS = {
    "genes": "the expression features",
    "clinical": "the clinical predictors only",
    "both": "the expression features and the clinical predictors",
}
_SCALES = {
    "standard": "Features were standardised with the training rows' mean and standard deviation.",
    "robust": "Features were scaled with the training rows' median and interquartile range.",
    "minmax": "Features were scaled to the training rows' range.",
    "rank": "Expression values were replaced by their ranks within each sample.",
}
_REFERENCES = {  # by the words that cite them
    "Friedman 1937": "Friedman (1937), Journal of the American Statistical Association 32(200)",
    "Graf et al. 1999": "Graf, Schmoor, Sauerbrei and Schumacher (1999), Statistics in Medicine 18(17-18)",
    "Holm 1979": "Holm (1979), Scandinavian Journal of Statistics 6(2)",
    "Nadeau and Bengio 2003": "Nadeau and Bengio (2003), Machine Learning 52(3)",
    "Tsamardinos et al. 2018": "Tsamardinos, Greasidou and Borboudakis (2018), Machine Learning 107(12)",
    "Wilcoxon 1945": "Wilcoxon (1945), Biometrics Bulletin 1(6)",
}


def methods(record: RunRecord) -> str:
    tasks = record["tasks"]
    designs = defaultdict(list)  # most tasks of a study share theirs
    for name, task in tasks.items():
        designs[" ".join(_design(task))].append(name)
    paragraphs = [
        *(" ".join(_data(name if len(tasks) > 1 else None, task)) for name, task in tasks.items()),
        *(f"For {_names(names)}: {text}" if len(designs) > 1 else text for text, names in designs.items()),
        " ".join(_statistics(record)),
        " ".join(_software(record)),
    ]
    lists = {
        "Algorithms": [
            f"{_name(one['id'])} ({one['role']}): {_plain(one['description'])} {_plain(one['citation'])}".strip()
            for one in record["algorithms"]
        ],
        "References": [text for words, text in _REFERENCES.items() if any(words in part for part in paragraphs)],
    }
    for heading, items in lists.items():
        paragraphs += [f"## {heading}", "\n".join(f"- {item}" for item in items)] if items else []
    return "\n\n".join(["# Methods", *paragraphs]) + "\n"


def _data(name: str | None, task: RunRecord) -> Iterator[str]:
    subject = "The data" if name is None else f"The task {_name(name)}"
    yield f"{subject} had {counted(task['samples'], 'sample')} and {counted(task['features'], 'expression feature')}."
    if task["log2"]:
        yield "Expression values were transformed to log2(x + 1)."
    survival = f"time in {_names(task['time'])}" + (f", event in {_name(task['event'])}" if task["event"] else "")
    if task["outcome"] == "survival":
        yield f"The outcome was survival ({survival}), with {counted(task['events'], 'event')}."
    else:
        source = (
            _name(task["target"] or "Class")
            if task["horizon"] is None
            else f"the state at time {task['horizon']:g} ({survival})"
        )
        classes = series(f"{_name(label)} (n = {count:,})" for label, count in task["classes"].items())
        positive = "" if task["positive"] is None else f"; {_name(task['positive'])} was the positive class"
        yield f"The outcome was {source}, with the classes {classes}{positive}."
    if task["covariates"]:
        yield f"The clinical predictors were {_names(task['covariates'])}."
    for out in task["left_out"]:
        subject = f"{counted(out['count'], out['what'][:-1])} {'was' if out['count'] == 1 else 'were'}"
        yield f"{subject} left out because {_plain(out['reason'])}."
    if task["groups"]:
        yield f"No split divided any of the {counted(task['groups'], 'group')} given by {_name(task['group'])}."
    if task["outcome"] == "survival":
        ends = " to ".join(dict.fromkeys(f"{pick(task['cutoffs']):.4g}" for pick in (min, max)))
        yield (
            "The integrated Brier score (IBS; Graf et al. 1999) was weighted by the training rows' censoring "
            "distribution, up to the last training time at which the chance of still being followed was at least 0.2 "
            f"(time {ends})."
        )


def _design(task: RunRecord) -> Iterator[str]:
    is_class, resampling = task["outcome"] == "class", task["resampling"]
    for name, analysis in task["analyses"].items():
        subject = f"In the analysis {_name(name)}, models" if len(task["analyses"]) > 1 else "Models"
        if resampling["test_by"]:
            detail = f" ({_name(resampling['test_by'])}: {_names(resampling['test_cohorts'])})"
        else:
            detail = f", stratified by {'class' if is_class else 'event'}"
        predictors, design = _PREDICTORS[analysis["predictors"]], words.design(task, analysis)
        yield f"{subject} used {predictors}, and were evaluated by {design}{detail}."
        if analysis["scale"] in _SCALES:
            yield _SCALES[analysis["scale"]]
        yield from _selection(analysis)
    yield "Imputation, coding, scaling, ranking and tuning, where used, saw training rows only."
    baseline = "class frequencies" if is_class else "Kaplan-Meier curve"
    yield f"All models shared their splits, as did a baseline that predicts the training rows' {baseline}."
    yield f"They were compared by {METRICS[task['metric']].title}, computed on each test set and then averaged."


def _selection(analysis: RunRecord) -> Iterator[str]:
    counts = analysis["num_features"]
    if counts:
        sizes = (
            ", ".join(map(str, counts)) if len(counts) <= 8 else f"{len(counts)} sizes from {counts[0]} to {counts[-1]}"
        )
        pooled = "ranked among them" if analysis["rank_covariates"] else "always kept"
        clinical = f", and clinical predictors were {pooled}" if analysis["predictors"] == "both" else ""
        yield f"Models with a ranker took its top features ({sizes}){clinical}."
    if analysis["nested"]:
        chosen = ["parameter settings"] * (analysis["tuned"] or not counts[1:]) + ["the number of features"] * bool(
            counts[1:]
        )
        folds, repeats = analysis["inner_folds"], analysis["inner_iterations"]
        inner = words.cross_validation(folds, repeats) if folds else counted(repeats, "Monte Carlo split")
        metric = METRICS[analysis["metric"]].title
        yield f"An inner loop on each training set ({inner}) chose {series(chosen)} by {metric}."


def _statistics(record: RunRecord) -> Iterator[str]:
    yield (
        "Intervals for mean scores, and two-sided paired tests between models, used the corrected resampled t "
        "statistic (Nadeau and Bengio 2003), which is approximate. Within a task, p-values against the same reference "
        "were adjusted for their number (Holm 1979)."
    )
    if record["control"] != BASELINE:
        yield f"The control was {_name(record['control'])}."
    yield (
        "The best model's score was corrected by picking again without each sample (or group), on the splits that "
        "did not train on it, and scoring the pick on that sample."
    )
    if record["permutations"]:
        shuffles = counted(record["permutations"], "shuffle")
        yield f"For a permutation test, the whole procedure was repeated on {shuffles} of the outcome."
    groups = tasks_by_metric(record["tasks"]).values()
    if groups:
        yield "Across tasks, models were compared by mean rank and by counts of wins."
    if any(len({record["tasks"][name]["dataset"] for name in names}) >= LEAST_DATASETS for names in groups):
        yield (
            "Scores of tasks from the same dataset were averaged for Friedman's test (Friedman 1937) and for "
            f"signed-rank tests (Wilcoxon 1945) against {_name(record['control'])}, with Holm's adjustment."
        )
    if failed := record["fits"]["failed"]:
        yield f"{counted(failed, 'fit')} failed; a model with a failed outer split was ranked after all complete ones."


def _software(record: RunRecord) -> Iterator[str]:
    versions = dict.fromkeys(
        _plain(f"{name} {version}") for own in record["versions"].values() for name, version in own.items()
    )
    libraries = f", with {series(versions)}" if versions else ""
    yield f"The analysis used omics-harness {_plain(record['harness_version'])} (seed {record['seed']}){libraries}."
    yield "Parameters were at their defaults unless tuned or set in `study.yaml`, which repeats the study."


def _names(names: list[str]) -> str:
    return series(map(_name, names))


def _name(text: str) -> str:
    """As a code span, in which Markdown reads nothing as mark-up."""
    text = " ".join(text.splitlines())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&$~|])", r"\\\1", " ".join(text.split()))
