"""Where the overall score hides something: at each time, in each class and in each subgroup."""

from collections.abc import Iterator

from harness.outcomes.survival.time_points import in_words
from harness.reporting import words
from harness.reporting.breakdowns import Breakdowns
from harness.reporting.findings.finding import MOST_NAMED, Finding, Prominence
from harness.reporting.task import TaskView
from harness.reporting.validation import Validation
from harness.results.diagnostics.scorer import ESTIMATE

_MOST_LEVELS_NAMED = 3  # Of a column with more subgroups, only the lowest and the highest are named.
_MOST_CLASSES_NAMED = 10
_POOR_RECALL = 0.5


def findings(source: TaskView | Validation) -> Iterator[Finding]:
    model = "the clinical model" if isinstance(source, TaskView) and _leads_without_genes(source) else "the model"
    for ask in (_classes, _times, _subgroups):
        yield from ask(source.breakdowns, model)


def _leads_without_genes(task: TaskView) -> bool:
    first = task.learners["analysis"][task.learners["label"].isin(task.leaders[:1])]
    return any(task.analyses[name].predictors == "clinical" for name in first)


def _classes(breakdowns: Breakdowns, model: str) -> Iterator[Finding]:
    classes = breakdowns.classes[breakdowns.classes["samples"] > 0]
    if len(classes) < 2:
        return
    sentences = []
    if len(never := classes[classes["called"] == 0]):
        names = words.series((f"'{name}'" for name in never["class"]), _MOST_CLASSES_NAMED, last="or")
        sentences.append(f"{model} never calls {names} ({words.counted(never['samples'].sum(), 'sample')}).")
    if len(poor := classes[(classes["called"] > 0) & (classes["recall"] < _POOR_RECALL)].sort_values("recall")):
        rates = (f"{recall:.0%} of '{name}'" for name, recall in zip(poor["class"], poor["recall"], strict=True))
        sentences.append(f"{'It' if sentences else model} finds only {words.series(rates, _MOST_CLASSES_NAMED)}.")
    yield Finding(words.capitalised(" ".join(sentences)), Prominence.CAUTION)


def _times(breakdowns: Breakdowns, model: str) -> Iterator[Finding]:
    areas, unit = breakdowns.at_times("auc"), breakdowns.record.time_unit
    parts = [
        f"{words.estimate(areas.loc[time, ESTIMATE], named=place == 0)} at {in_words(time, unit)}"
        for place, time in enumerate(areas.index)
    ]
    if parts:
        yield Finding(f"The time-dependent AUC of {model} is {words.series(parts, MOST_NAMED)}.")


def _subgroups(breakdowns: Breakdowns, model: str) -> Iterator[Finding]:
    title = breakdowns.discrimination.title
    for column, levels in breakdowns.discrimination_in_subgroups().groupby("column", sort=False):
        scored = levels.dropna(subset="value")
        parts = [f"{words.estimate(row[ESTIMATE])} for {row['value_name']}" for _, row in scored.iterrows()]
        if len(parts) > _MOST_LEVELS_NAMED:
            lowest, highest = parts[scored["value"].argmin()], parts[scored["value"].argmax()]
            yield Finding(f"By {column}, {model}'s {title} runs from {lowest} to {highest}.")
        elif parts:
            yield Finding(f"By {column}, {model}'s {title} is {words.series(parts)}.")
        else:
            yield Finding(f"The {title} is undefined within each subgroup of {column}, as outcomes do not vary there.")
